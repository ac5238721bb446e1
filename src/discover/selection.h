/* What drivers' names decide: OCL_ICD_SELECT, OCL_ICD_DISABLE, and files that hide their namesakes. A name
 * alone never makes two drivers the same. */
#ifndef CLUTCH_DISCOVER_SELECTION_H
#define CLUTCH_DISCOVER_SELECTION_H

#include "discover/state.h"

/* Decides the candidates that the user has turned off. */
void selection_apply(struct discovery *discovery, struct entries *entries);
/* Adds a complaint for each element of OCL_ICD_SELECT or OCL_ICD_ISOLATE that matches no driver. */
void selection_check_matches(struct entries *entries);

/* For each entry in turn. The first gives false if it has decided the candidate. */
bool selection_before_start(const struct discovery *discovery, struct entry *entry);
void selection_after_start(struct discovery *discovery, struct entry *entry);

/* Whether both are .icd files of one name. */
bool selection_are_namesakes(const struct entry *first, const struct entry *second);

#endif
