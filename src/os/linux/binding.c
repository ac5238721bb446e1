/* Opens a driver so that a function which it needs and lacks is a reason, and not the end of the program.
 *
 * With lazy binding the dynamic linker looks for a function at its first call, and exits if it finds none.
 * RTLD_NOW looks for all of them at once, but also for those of every library that the driver needs. That
 * is slow for LLVM, and it refuses a driver for a gap in another library, which ocl-icd would never meet. */
#include "base/span.h"
#include "os/linux/dynamic.h"
#include "os/linux/locate.h"

#include <dlfcn.h>

enum { TRIAL_LIMIT_MS = 10000, LONGEST_NAME = 256 };

#ifdef __GLIBC__
#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF_RELOCATION ELF64_R_SYM
#else
#define SYMBOL_OF_RELOCATION ELF32_R_SYM
#endif

/* The version that the module asks for under this number, such as "GLIBC_2.34", or NULL for any. */
static const char *version_name(const char *needs, const char *strings, unsigned number)
{
    for (const char *at = needs; at;) {
        const ElfW(Verneed) *file = (const void *)at;
        const char *next = at + file->vn_aux;
        for (unsigned i = 0; i < file->vn_cnt; i++) {
            const ElfW(Vernaux) *version = (const void *)next;
            if (version->vna_other == number)
                return strings + version->vna_name;
            next += version->vna_next;
        }
        at = file->vn_next ? at + file->vn_next : NULL;
    }
    return NULL;
}

/* dlopen has checked that each version is there, and the GNU runtimes never add a symbol to a version once it
 * is released. LLVM has one version for all its symbols, so that proves nothing of them. */
static bool is_implied_by(const char *version)
{
    return starts_with(version, "GLIBC") || starts_with(version, "CXXABI_") || starts_with(version, "GCC_");
}

/* dlsym knows only the default version of a symbol, so an older one must be asked for by name. */
static bool is_defined(void *library, const char *name, const char *version)
{
    bool is_found = (version && is_implied_by(version)) || dlsym(library, name) ||
                    dlsym(RTLD_DEFAULT, name) ||
                    (version && (dlvsym(library, name, version) || dlvsym(RTLD_DEFAULT, name, version)));
    dlerror();
    return is_found;
}

/* Only calls are bound lazily, and their relocations have a table of their own. */
static const char *first_missing_function(void *library)
{
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return NULL;
    const struct dynamic dynamic = {map->l_addr, map->l_ld};
    const char *strings = dynamic_address(dynamic, DT_STRTAB), *table = dynamic_address(dynamic, DT_JMPREL);
    const elf_symbol *symbols = dynamic_address(dynamic, DT_SYMTAB);
    const ElfW(Versym) *versions = dynamic_address(dynamic, DT_VERSYM);
    const char *needs = dynamic_address(dynamic, DT_VERNEED);
    size_t size = table ? dynamic_value(dynamic, DT_PLTRELSZ) : 0;
    size_t step = dynamic_value(dynamic, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    for (size_t at = 0; at < size; at += step) {
        size_t number = SYMBOL_OF_RELOCATION(((const ElfW(Rel) *)(table + at))->r_info);
        const char *name = strings + symbols[number].st_name;
        if (number && symbols[number].st_shndx == SHN_UNDEF &&
            ELF32_ST_BIND(symbols[number].st_info) != STB_WEAK &&
            !is_defined(library, name, versions ? version_name(needs, strings, versions[number]) : NULL))
            return name;
    }
    return NULL;
}

static void *open_lazily(const char *path, bool allows_unresolved, struct text *message)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const char *error = library ? NULL : dlerror();
    const char *missing = library && !allows_unresolved ? first_missing_function(library) : NULL;
    if (!library)
        text_add(message, error ? error : "dlopen failed");
    if (missing)
        text_format(message, "%s: undefined symbol: %s", path, missing);
    return missing ? NULL : library;
}

static void try_lazily(struct os_trial_progress *progress, void *path)
{
    struct text message;
    text_init(&message);
    progress->step = 1;
    *(bool *)progress->results = open_lazily(path, false, &message) != NULL;
}

/* A constructor that calls a missing function would end the process before any check could run. */
static bool opens_lazily_in_child(const char *path)
{
    bool is_open = false;
    return os_run_trial(try_lazily, (void *)path, TRIAL_LIMIT_MS, &is_open, sizeof is_open).end ==
               OS_TRIAL_FINISHED &&
           is_open;
}

static bool is_available(const char *library, const char *name)
{
    struct text path;
    text_init(&path);
    bool is_found =
        locate_on_run_path(library, name, &path) || os_library_locate(name, &path) != OS_SEARCH_NOTHING;
    text_free(&path);
    return is_found;
}

static bool is_compiler(const char *name, void *unused)
{
    (void)unused;
    return strstr(name, "LLVM") || strstr(name, "clang");
}

static bool is_unavailable(const char *name, void *library)
{
    return !is_available(library, name);
}

/* Such a library was linked with -z now: whatever the flags of dlopen, its own functions are bound at once.
 */
static bool binds_itself(const char *path)
{
    struct elf_file elf;
    struct os_library_file verdict;
    uint64_t flags = 0, more_flags = 0;
    if (!elf_open(&elf, path, &verdict))
        return false;
    elf_dynamic_value(&elf, DT_FLAGS, 0, &flags);
    elf_dynamic_value(&elf, DT_FLAGS_1, 0, &more_flags);
    elf_close(&elf);
    return flags & DF_BIND_NOW || more_flags & DF_1_NOW;
}

void *os_driver_open(const char *path, bool allows_unresolved, struct text *message)
{
    if (allows_unresolved || binds_itself(path))
        return open_lazily(path, true, message);
    if (os_library_any_needed(path, is_compiler, NULL))
        return open_lazily(path, false, message);
    void *library = os_library_open(path, message);
    if (library || os_library_any_needed(path, is_unavailable, (void *)path) || !opens_lazily_in_child(path))
        return library;
    text_truncate(message, 0);
    return open_lazily(path, false, message);
}
#else
/* musl binds all that it can at once, and RTLD_LAZY only makes it tolerate what is missing. */
void *os_driver_open(const char *path, bool allows_unresolved, struct text *message)
{
    void *library = allows_unresolved ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    return library ? library : os_library_open(path, message);
}
#endif

bool os_library_any_needed(const char *path, bool (*test)(const char *name, void *context), void *context)
{
    struct elf_file elf;
    struct os_library_file verdict;
    char name[LONGEST_NAME];
    bool is_found = false;
    if (!elf_open(&elf, path, &verdict))
        return false;
    for (unsigned i = 0; !is_found && elf_dynamic_string(&elf, DT_NEEDED, i, name, sizeof name); i++)
        is_found = test(name, context);
    elf_close(&elf);
    return is_found;
}
