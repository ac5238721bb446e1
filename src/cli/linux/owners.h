/* Which package a file belongs to. */
#ifndef CLUTCH_CLI_OWNERS_H
#define CLUTCH_CLI_OWNERS_H

#include "cli/common.h"

/* A wheel's RECORD lists the files that pip removes with it. This gives the path of the first RECORD in the
 * environment that lists `file`, or NULL. The file need not exist, but its folder must. */
const char *record_listing(const char *environment, const char *file);
/* The RECORD's text with a line for `file`, or without any. Adding and then removing changes no byte. */
const char *record_with(const char *record, const char *file);
const char *record_without(const char *record, const char *file);

/* The file in conda-meta of the package that lists `file`, or NULL. */
const char *conda_listing(const char *environment, const char *file);

struct owner {
    const char *file;
    const char *package; /* its name and version, or NULL if none is known */
    const char *licence; /* a file with its terms, or NULL */
};
/* Asks conda, pip, dpkg, rpm and pacman about each of these owners' files. */
void find_owners(const struct list *owners);

#endif
