/* The dynamic section of a program or library that is in memory. */
#ifndef CLUTCH_OS_LINUX_DYNAMIC_H
#define CLUTCH_OS_LINUX_DYNAMIC_H

#include "os/linux/elf_file.h"

struct dynamic {
    uintptr_t base;
    const elf_dynamic *entries; /* NULL if the module has none */
};

struct dynamic dynamic_of(const struct dl_phdr_info *info);

/* The value of the first entry with this tag, as a number or as an address; 0 if there is none. */
uintptr_t dynamic_value(struct dynamic dynamic, int tag);
const void *dynamic_address(struct dynamic dynamic, int tag);

/* "" if the module has no SONAME. */
const char *dynamic_soname(struct dynamic dynamic);
/* Whether the module asks the dynamic linker for a library of this name. */
bool dynamic_needs(struct dynamic dynamic, const char *name);

#endif
