/* Reads one folder of .icd or .lay files. */
#ifndef CLUTCH_DISCOVER_FOLDER_H
#define CLUTCH_DISCOVER_FOLDER_H

#include "record/entries.h"

struct folder_search {
    struct entries *entries;
    clutch_kind kind;
    const char *only; /* if set, the one file name to look for */
};

/* Reads a vendors folder, and the folders that links in it lead to. It also explains misnamed files. */
void folder_read(const struct folder_search *search, const char *path, struct source source);
/* For a folder in which other files belong too. */
void folder_read_shared(const struct folder_search *search, const char *path, struct source source);

#endif
