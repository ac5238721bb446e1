/* The search path. These add findings in search order and open no library. */
#ifndef CLUTCH_DISCOVER_SEARCH_H
#define CLUTCH_DISCOVER_SEARCH_H

#include "record/finding.h"

#define ORIGIN_USER "the user's folder"
#define ORIGIN_SYSTEM "the system"
#define ORIGIN_BUILT_IN "built in"

void search_drivers(struct findings *findings);
/* The path that applies when no variable names drivers. */
void search_default_path(struct findings *findings);
/* A folder, an .icd file or a library. */
void search_location(struct findings *findings, const char *location, const char *origin);
void search_layers(struct findings *findings);

#endif
