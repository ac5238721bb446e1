/* The loaders that programs get unless they choose one. See also other_loader_in_use in drivers.h. */
#ifndef CLUTCH_CLI_IN_USE_H
#define CLUTCH_CLI_IN_USE_H

#include "cli/common.h"

/* The copies that the environment's wheels carry. */
struct list wheels_loaders(const char *environment);
/* The one that conda's packages link, or NULL. In a venv's lib, only a program that asks for it would get
 * one. */
const char *condas_loader(const char *environment);
/* The one that the dynamic linker finds, or NULL. */
const char *systems_loader(void);

#endif
