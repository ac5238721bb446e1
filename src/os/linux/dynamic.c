#include "os/linux/dynamic.h"

struct dynamic dynamic_of(const struct dl_phdr_info *info)
{
    struct dynamic dynamic = {info->dlpi_addr, NULL};
    for (unsigned i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            dynamic.entries = (const elf_dynamic *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    return dynamic;
}

uintptr_t dynamic_value(struct dynamic dynamic, int tag)
{
    for (const elf_dynamic *entry = dynamic.entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc adds the module's base to some entries as it loads the module, and musl to none. */
const void *dynamic_address(struct dynamic dynamic, int tag)
{
    uintptr_t address = dynamic_value(dynamic, tag);
    return (const void *)(address && address < dynamic.base ? dynamic.base + address : address);
}

const char *dynamic_soname(struct dynamic dynamic)
{
    const char *strings = dynamic_address(dynamic, DT_STRTAB);
    uintptr_t offset = dynamic_value(dynamic, DT_SONAME);
    return strings && offset ? strings + offset : "";
}

bool dynamic_needs(struct dynamic dynamic, const char *name)
{
    const char *strings = dynamic_address(dynamic, DT_STRTAB);
    for (const elf_dynamic *entry = dynamic.entries; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(strings + entry->d_un.d_val, name) == 0)
            return true;
    return false;
}
