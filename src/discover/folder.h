/* Reads one folder of .icd or .lay files. */
#ifndef CLUTCH_DISCOVER_FOLDER_H
#define CLUTCH_DISCOVER_FOLDER_H

#include "record/finding.h"

struct folder_search {
    struct findings *findings;
    clutch_kind kind;
    const char *only; /* if set, the one file name to look for */
};

enum folder_flag {
    FOLDER_OPTIONAL = 1, /* it need not exist */
    FOLDER_SHARED = 2,   /* other files belong there too */
};

void folder_read(const struct folder_search *search, const char *path, const char *origin, unsigned flags);

#endif
