/* The distribution's packages. */
#ifndef CLUTCH_CLI_DOCTOR_MACHINE_DISTRIBUTION_H
#define CLUTCH_CLI_DOCTOR_MACHINE_DISTRIBUTION_H

#include "cli/doctor/fix/fix.h"

enum distribution { UBUNTU, DEBIAN, RHEL, FEDORA, ARCH, OPENSUSE, DISTRIBUTION_COUNT };

struct package {
    const char *in_words;
    /* NULL where none is known. For apt, there may be alternatives, separated by commas. A remark says what
     * must be turned on first. */
    const char *names[DISTRIBUTION_COUNT], *remarks[DISTRIBUTION_COUNT];
    /* Globs for the releases, such as debian-13, that are taken to lack it when apt cannot be asked. */
    const char *lacking_releases;
    const char *other_source; /* a sentence on where else to get it, or NULL */
};

/* Never NULL. Where no command would work, the fix is only a remark. */
struct fix *fix_installing(const struct package *package);
/* The version that apt would install; "" if it has none, and NULL if it cannot tell. */
const char *apt_candidate(const char *name);

#endif
