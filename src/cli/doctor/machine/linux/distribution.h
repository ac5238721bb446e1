/* The distribution's packages. */
#ifndef CLUTCH_CLI_DOCTOR_MACHINE_DISTRIBUTION_H
#define CLUTCH_CLI_DOCTOR_MACHINE_DISTRIBUTION_H

#include "cli/doctor/fix/fix.h"

enum distribution { UBUNTU, DEBIAN, RHEL, FEDORA, ARCH, OPENSUSE, DISTRIBUTION_COUNT };

struct package {
    const char *in_words;
    /* NULL where none is known. A remark says what must be turned on first. */
    const char *names[DISTRIBUTION_COUNT], *remarks[DISTRIBUTION_COUNT];
};

/* Never NULL. Where no command would work, the fix is only a remark. */
struct fix *fix_installing(const struct package *package);

#endif
