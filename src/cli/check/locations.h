/* Where in the user's repository a CI service should show a finding. */
#ifndef CLUTCH_CLI_CHECK_LOCATIONS_H
#define CLUTCH_CLI_CHECK_LOCATIONS_H

#include "cli/check/sighting.h"

/* `path` starts at the repository's root if the file lies below that, and is NULL if no line is known. The
 * root is GITHUB_WORKSPACE, or else the working folder. */
struct location {
    const char *path;
    uint64_t line;
};

/* The kernel's line if its source is a file of the repository, or else the innermost line of the host that
 * is. Failing that, it is the innermost line of any file. */
struct location location_of_place(const struct place *place);
struct location location_of(const struct sighting *sighting);

#endif
