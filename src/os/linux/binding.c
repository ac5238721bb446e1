/* Opens a driver so that a function which it needs and lacks is a reason, and not the end of the program.
 *
 * With lazy binding the dynamic linker looks for a function at its first call, and exits if it finds none.
 * RTLD_NOW looks for all of them at once, but also for those of every library that the driver needs. That
 * is slow for LLVM, and it refuses a driver for a gap in another library, which ocl-icd would never meet. */
#include "base/span.h"
#include "os/linux/dynamic.h"
#include "os/linux/locate.h"
#include "os/restraint.h"

#include <dlfcn.h>

enum { TRIAL_LIMIT_MS = 10000, LONGEST_NAME = 256 };

#ifdef __GLIBC__
#if __ELF_NATIVE_CLASS == 64
#define SYMBOL_OF_RELOCATION ELF64_R_SYM
#else
#define SYMBOL_OF_RELOCATION ELF32_R_SYM
#endif

enum { MOST_VERSIONS = 128 };

/* A symbol version that the library asks for, such as "GLIBC_2.34". */
struct version {
    const char *name;
    /* dlopen has checked that the version is there, and the GNU runtimes never add a symbol to a version once
     * it is released. LLVM has one version for all its symbols, so that proves nothing of them. */
    bool implies_its_symbols;
};

/* Fills in the versions by the numbers that the library's symbols refer to them with. */
static void read_versions(struct dynamic dynamic, struct version *versions)
{
    const char *strings = dynamic_address(dynamic, DT_STRTAB);
    for (const char *at = dynamic_address(dynamic, DT_VERNEED); at;) {
        const ElfW(Verneed) *file = (const void *)at;
        const char *next = at + file->vn_aux;
        for (unsigned i = 0; i < file->vn_cnt; i++) {
            const ElfW(Vernaux) *version = (const void *)next;
            const char *name = strings + version->vna_name;
            if (version->vna_other < MOST_VERSIONS)
                versions[version->vna_other] =
                    (struct version){name, starts_with(name, "GLIBC") || starts_with(name, "CXXABI_") ||
                                               starts_with(name, "GCC_")};
            next += version->vna_next;
        }
        at = file->vn_next ? at + file->vn_next : NULL;
    }
}

/* dlsym knows only the default version of a symbol, so an older one must be asked for by name. */
static bool is_defined(void *library, const char *name, const struct version *version)
{
    return version->implies_its_symbols || dlsym(library, name) || dlsym(RTLD_DEFAULT, name) ||
           (version->name &&
            (dlvsym(library, name, version->name) || dlvsym(RTLD_DEFAULT, name, version->name)));
}

/* Only calls are bound lazily, and their relocations have a table of their own. */
static const char *first_missing_function(void *library)
{
    struct link_map *map;
    struct version versions[MOST_VERSIONS] = {0};
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return NULL;
    const struct dynamic dynamic = {map->l_addr, map->l_ld};
    const char *strings = dynamic_address(dynamic, DT_STRTAB), *table = dynamic_address(dynamic, DT_JMPREL);
    const elf_symbol *symbols = dynamic_address(dynamic, DT_SYMTAB);
    const ElfW(Versym) *version_numbers = dynamic_address(dynamic, DT_VERSYM);
    size_t size = table ? dynamic_value(dynamic, DT_PLTRELSZ) : 0;
    size_t step = dynamic_value(dynamic, DT_PLTREL) == DT_RELA ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    read_versions(dynamic, versions);
    for (size_t at = 0; at < size; at += step) {
        size_t number = SYMBOL_OF_RELOCATION(((const ElfW(Rel) *)(table + at))->r_info);
        const elf_symbol *symbol = &symbols[number];
        if (!number || symbol->st_shndx != SHN_UNDEF || ELF32_ST_BIND(symbol->st_info) == STB_WEAK)
            continue;
        size_t version =
            version_numbers && version_numbers[number] < MOST_VERSIONS ? version_numbers[number] : 0;
        if (!is_defined(library, strings + symbol->st_name, &versions[version]))
            return strings + symbol->st_name;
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
    dlerror(); /* or the host's next dlerror would report a look-up of ours */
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

/* The dynamic linker begins its message with the file that has the gap. Without a trial, a gap in another
 * file is risked, as it is by ocl-icd. */
static bool is_worth_opening_lazily(const char *path, const char *refusal)
{
    return os_trials_are_allowed() ? opens_lazily_in_child(path) : !starts_with(refusal, path);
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
    if (library || os_library_any_needed(path, is_unavailable, (void *)path) ||
        !is_worth_opening_lazily(path, message->data))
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
