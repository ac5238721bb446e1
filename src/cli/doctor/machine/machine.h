/* What the machine has, whatever the drivers make of it. This is all that the portable parts ask;
 * machine/linux has more. */
#ifndef CLUTCH_CLI_DOCTOR_MACHINE_H
#define CLUTCH_CLI_DOCTOR_MACHINE_H

#include "cli/examine/survey.h"

enum hardware {
    HARDWARE_UNKNOWN, /* It is no GPU driver that we know. */
    HARDWARE_ABSENT,
    HARDWARE_SERVED, /* A driver offers its GPUs. */
    HARDWARE_IDLE,   /* A GPU for it is there, and no driver offers that. */
};
enum hardware hardware_for(const struct survey *survey, const clutch_record *driver);

/* A library of that name, for this machine, in a folder where libraries tend to lie; or NULL. */
const char *find_stray_file(const char *name, const char *near);

#endif
