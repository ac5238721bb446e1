/* The --system form of add, disable and enable. It changes the folder that every loader reads, and so writes
 * only what they all understand. Each function gives the exit status. */
#ifndef CLUTCH_CLI_SYSTEM_FOLDER_H
#define CLUTCH_CLI_SYSTEM_FOLDER_H

#include "cli/common.h"

/* The driver's .icd file there; NULL on a system that has no such folder. */
const char *system_folder_file(const char *name);

int system_folder_add(const char *name, const char *library);
int system_folder_disable(const char *name);
int system_folder_enable(const char *name);

#endif
