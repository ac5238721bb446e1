/* The programs and libraries that are in memory. */
#include "os/linux/elf_file.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

static const char *soname_of(const struct dl_phdr_info *info)
{
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        uintptr_t strings = 0, offset = 0;
        const elf_dynamic *entry = (const elf_dynamic *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_STRTAB)
                strings = entry->d_un.d_ptr;
            if (entry->d_tag == DT_SONAME)
                offset = entry->d_un.d_val;
        }
        /* glibc has relocated the entry, except where it is read-only; musl never does. */
        if (strings && offset)
            return (const char *)(strings < info->dlpi_addr ? info->dlpi_addr + strings : strings) + offset;
    }
    return "";
}

static void describe(const struct dl_phdr_info *info, struct os_module *module)
{
    const char *path =
        info->dlpi_name && *info->dlpi_name ? info->dlpi_name : (const char *)getauxval(AT_EXECFN);
    module->path = path ? path : "";
    module->soname = soname_of(info);
    module->base = info->dlpi_addr;
    module->segment_count = 0;
    for (unsigned i = 0; i < info->dlpi_phnum && module->segment_count < COUNT_OF(module->segments); i++) {
        const elf_segment *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            module->segments[module->segment_count++] =
                (struct os_segment){start, start + segment->p_memsz, (segment->p_flags & PF_X) != 0};
    }
}

struct address_search {
    uintptr_t address;
    struct os_module *module;
};

static int match_address(struct dl_phdr_info *info, size_t size, void *context)
{
    enum { LARGEST_MODULE_BITS = 34 };
    const struct address_search *search = context;
    (void)size;
    /* Most modules are ruled out without touching their pages. */
    if (search->address < info->dlpi_addr ||
        (info->dlpi_addr && (uint64_t)(search->address - info->dlpi_addr) >> LARGEST_MODULE_BITS))
        return 0;
    for (unsigned i = 0; i < info->dlpi_phnum; i++) {
        const elf_segment *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            describe(info, search->module);
            return 1;
        }
    }
    return 0;
}

bool os_module_at(const void *address, struct os_module *module)
{
    struct address_search search = {(uintptr_t)address, module};
    return dl_iterate_phdr(match_address, &search) != 0;
}

bool os_library_module_at(void *library, const void *address, struct os_module *module)
{
    enum { REQUEST_PROGRAM_HEADERS = 11 }; /* RTLD_DI_PHDR, which glibc has had since 2.36 */
    struct dl_phdr_info info = {0};
    struct link_map *map = NULL;
    int count = dlinfo(library, RTLD_DI_LINKMAP, &map) == 0
                    ? dlinfo(library, REQUEST_PROGRAM_HEADERS, &info.dlpi_phdr)
                    : -1;
    if (count <= 0) {
        dlerror();
        return os_module_at(address, module);
    }
    info.dlpi_addr = map->l_addr;
    info.dlpi_name = map->l_name;
    info.dlpi_phnum = (uint16_t)count;
    describe(&info, module);
    return os_module_segment(module, address) || os_module_at(address, module);
}

struct soname_search {
    const char *soname;
    struct text *path;
    unsigned modules_left;
};

static int match_soname(struct dl_phdr_info *info, size_t size, void *context)
{
    struct soname_search *search = context;
    (void)size;
    if (search->modules_left-- == 0)
        return -1;
    if (strcmp(soname_of(info), search->soname) != 0)
        return 0;
    text_add(search->path, info->dlpi_name);
    return 1;
}

static int count_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size;
    ++*(unsigned *)context;
    return 0;
}

/* Only the modules that were there at the first question are searched. Discovery knows the ones
 * that it loads itself, and searching those too would make its time grow with their square. */
bool os_soname_is_loaded(const char *soname, struct text *loaded)
{
    static unsigned modules_at_first;
    if (!modules_at_first)
        dl_iterate_phdr(count_module, &modules_at_first);
    struct soname_search search = {soname, loaded, modules_at_first};
    return *soname && dl_iterate_phdr(match_soname, &search) > 0;
}

static bool mapped_file_at(uintptr_t address, struct text *path)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t room = 0;
    while (maps && !path->length && getline(&line, &room, maps) > 0) {
        char *rest;
        unsigned long long start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        const char *name = strchr(rest, '/');
        if (name && start <= address && address < end)
            text_add_bytes(path, name, strcspn(name, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    return path->length > 0;
}

/* A relative name is relative to the working folder at load time, which may have changed since. */
bool os_own_path(struct text *path)
{
    struct os_module own;
    if (!os_module_at((const void *)os_own_path, &own))
        return false;
    if (own.path[0] != '/' && mapped_file_at((uintptr_t)os_own_path, path))
        return true;
    text_add(path, own.path);
    return own.path[0] == '/';
}

struct symbol_search {
    uintptr_t address;
    struct text *name;
    size_t *offset;
};

static bool match_symbol(struct elf_file *elf, const elf_symbol *symbol, uint64_t name, void *context)
{
    const struct symbol_search *search = context;
    char spelling[256];
    if (ELF32_ST_TYPE(symbol->st_info) != STT_FUNC || search->address - symbol->st_value >= symbol->st_size ||
        !elf_read_string(elf, name, spelling, sizeof spelling))
        return false;
    text_add(search->name, spelling);
    *search->offset = search->address - symbol->st_value;
    return true;
}

/* The file is read instead of asking dladdr, which knows exported functions alone (so none of most
 * programs) and waits for any dlopen in progress. */
bool os_symbol_at(const void *address, struct text *name, size_t *offset)
{
    struct os_module module;
    struct os_library_file verdict;
    struct elf_file elf;
    if (!os_module_at(address, &module))
        return false;
    bool is_program = os_module_segment(&module, (const void *)getauxval(AT_PHDR)) != NULL;
    if (!elf_open(&elf, is_program && getauxval(AT_BASE) ? "/proc/self/exe" : module.path, &verdict))
        return false;
    struct symbol_search search = {(uintptr_t)address - module.base, name, offset};
    bool found = elf_each_symbol(&elf, SHT_DYNSYM, match_symbol, &search) ||
                 elf_each_symbol(&elf, SHT_SYMTAB, match_symbol, &search);
    elf_close(&elf);
    return found;
}
