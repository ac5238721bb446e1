/* The programs and libraries that are in memory. */
#include "base/span.h"
#include "os/isolation/isolation.h"
#include "os/linux/dynamic.h"
#include "os/path.h"

#include <dlfcn.h>
#include <sys/auxv.h>

/* Questions about addresses and files concern the isolated drivers too. Those about names do not. */
static int in_all_namespaces(module_visitor visit, void *context)
{
    int result = dl_iterate_phdr(visit, context);
    return result ? result : isolation_each_module(visit, context);
}

static void describe(const struct dl_phdr_info *info, struct os_module *module)
{
    const char *path =
        info->dlpi_name && *info->dlpi_name ? info->dlpi_name : (const char *)getauxval(AT_EXECFN);
    module->path = path ? path : "";
    module->soname = dynamic_soname(dynamic_of(info));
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
    const struct address_search *search = context;
    (void)size;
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
    return in_all_namespaces(match_address, &search) != 0;
}

bool os_library_path(void *library, struct text *path)
{
#ifdef __BIONIC__ /* Android cannot be asked. */
    (void)library, (void)path;
    return false;
#else
    struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 || path_is_bare(map->l_name))
        return false;
    text_add(path, map->l_name);
    return true;
#endif
}

struct module_visit {
    void (*visit)(const char *path, void *context);
    void *context;
};

static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct module_visit *visit = context;
    (void)size;
    /* The bridge has no file, and its name differs from run to run. */
    if (info->dlpi_name && !path_is_bare(info->dlpi_name) && !starts_with(info->dlpi_name, "/proc/"))
        visit->visit(info->dlpi_name, visit->context);
    return 0;
}

void os_each_library(void (*visit)(const char *path, void *context), void *context)
{
    in_all_namespaces(visit_module, &(struct module_visit){visit, context});
}

struct name_search {
    const char *name;
    struct text *path;
};

static int match_soname(struct dl_phdr_info *info, size_t size, void *context)
{
    const struct name_search *search = context;
    (void)size;
    if (strcmp(dynamic_soname(dynamic_of(info)), search->name) != 0)
        return 0;
    text_add(search->path, info->dlpi_name);
    return 1;
}

bool os_soname_is_loaded(const char *soname, struct text *loaded)
{
    return *soname && dl_iterate_phdr(match_soname, &(struct name_search){soname, loaded}) != 0;
}

struct needer_search {
    const char *name;
    unsigned count;
    const char *path, *soname; /* of the last */
};

static int match_needer(struct dl_phdr_info *info, size_t size, void *context)
{
    struct needer_search *search = context;
    (void)size;
    if (dynamic_needs(dynamic_of(info), search->name))
        *search =
            (struct needer_search){search->name, search->count + 1, info->dlpi_name ? info->dlpi_name : "",
                                   dynamic_soname(dynamic_of(info))};
    return 0;
}

unsigned os_count_needers(const char *soname)
{
    struct needer_search search = {.name = soname};
    dl_iterate_phdr(match_needer, &search);
    return search.count;
}

/* Goes from a module to the one module that needs it, and so on, which is how it came to be loaded. */
bool os_is_part_of(const void *address, const char *library)
{
    enum { MOST_STEPS = 16 };
    struct os_module module;
    if (!os_module_at(address, &module))
        return false;
    struct needer_search search = {.count = 1, .path = module.path, .soname = module.soname};
    for (unsigned step = 0; step < MOST_STEPS && search.count == 1; step++) {
        if (strcmp(search.path, library) == 0)
            return true;
        search = (struct needer_search){.name = *search.soname ? search.soname : path_leaf(search.path)};
        dl_iterate_phdr(match_needer, &search);
    }
    return false;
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
