/* The search path. These add entries in search order, and open no library. `loader_file` is the file to
 * search beside, or NULL. */
#ifndef CLUTCH_DISCOVER_SEARCH_H
#define CLUTCH_DISCOVER_SEARCH_H

#include "record/entries.h"

void search_drivers(struct entries *entries, const char *loader_file);
/* The path that applies when no variable names drivers. */
void search_default_path(struct entries *entries, const char *loader_file);
/* A folder, an .icd file or a library. */
void search_location(struct entries *entries, const char *location, enum origin origin,
                     const char *loader_file);
void search_layers(struct entries *entries);

#endif
