/* The search path. These add findings in search order, and open no library. `loader_file` is the file to
 * search beside, or NULL. */
#ifndef CLUTCH_DISCOVER_SEARCH_H
#define CLUTCH_DISCOVER_SEARCH_H

#include "record/finding.h"

void search_drivers(struct findings *findings, const char *loader_file);
/* The path that applies when no variable names drivers. */
void search_default_path(struct findings *findings, const char *loader_file);
/* A folder, an .icd file or a library. */
void search_location(struct findings *findings, const char *location, enum origin origin,
                     const char *loader_file);
void search_layers(struct findings *findings);

#endif
