#include "cli/linux/linking.h"

#include "cli/linux/files.h"
#include "discover/library.h"
#include "os/companion.h"
#include "os/linux/elf_file.h"

#include <clutch/clutch.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { LISTING_LIMIT_S = 20 };

const char *dynamic_linker_of(const char *program)
{
    struct elf_file elf;
    struct os_library_file verdict;
    elf_segment segment;
    char path[512] = "";
    if (!elf_open(&elf, program, &verdict))
        return "";
    if (elf_find_segment(&elf, PT_INTERP, &segment))
        elf_read_string(&elf, segment.p_offset, path, sizeof path);
    elf_close(&elf);
    return keep_string(path);
}

const char *interpreter_of(const char *script)
{
    char line[512] = "";
    FILE *file = os_file_kind(script) == OS_REGULAR ? fopen(script, "re") : NULL;
    bool is_script = file && fgets(line, sizeof line, file) && starts_with(line, "#!");
    if (file)
        fclose(file);
    const char *program = is_script ? strtok(line + 2, " \t\r\n") : NULL;
    if (!program || strcmp(path_leaf(program), "env") != 0)
        return program ? keep_string(program) : NULL;
    do
        program = strtok(NULL, " \t\r\n");
    while (program && (*program == '-' || strchr(program, '=')));
    return !program ? NULL : path_is_bare(program) ? find_program(program) : keep_string(program);
}

/* The lines are "NAME => PATH (ADDRESS)", "NAME => not found" and "PATH (ADDRESS)". */
static void parse_line(struct span line, struct list *libraries)
{
    const char *text = keep_span(span_trim(line).start, span_trim(line).length);
    const char *arrow = strstr(text, " => "), *address = strrchr(text, '(');
    struct needed_library *library = allocate(sizeof *library);
    const char *path = arrow ? arrow + strlen(" => ") : text;
    if (!line.length || line.start[0] != '\t' || (!arrow && !strchr(text, '/')))
        return;
    library->path = address && address > path && !span_ends_with(span_of(text), "not found")
                        ? keep_span(path, (size_t)(address - 1 - path))
                        : NULL;
    library->name = path_leaf(arrow           ? keep_span(text, (size_t)(arrow - text))
                              : library->path ? library->path
                                              : text);
    list_append(libraries, library);
}

struct list needed_libraries(const char *file, const char *extra)
{
    struct list libraries = {.capacity = 0};
    /* Ours, not the one that the file names, which could be any program. */
    const char *linker = dynamic_linker_of(system_own_program()), *real = path_real(file);
    /* glibc's --list gives up at a missing library, and its variable does not; musl has only --list. */
    bool is_musl = strstr(linker, "musl") != NULL;
    const char *words[] = {linker, is_musl ? "--list" : real, is_musl ? real : NULL, NULL};
    const char *preloaded = system_variable("LD_PRELOAD");
    const char *variables[] = {
        "LD_TRACE_LOADED_OBJECTS=1",
        extra ? keep_format("LD_PRELOAD=%s %s", preloaded ? preloaded : "", extra) : NULL, NULL};
    struct span line;
    for (const char *rest = real ? output_of(words, variables, LISTING_LIMIT_S, NULL) : NULL;
         span_next(&rest, '\n', &line);)
        parse_line(line, &libraries);
    return libraries;
}

/* With these variables glibc's linker binds every symbol, as for `ldd -r`, and reports those that are
 * missing. */
static size_t count_link_faults(const char *program, const char *preloads)
{
    const char *words[] = {dynamic_linker_of(system_own_program()), path_real(program), NULL};
    const char *variables[] = {"LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1",
                               keep_format("LD_PRELOAD=%s", preloads), NULL};
    size_t count = 0;
    if (!words[1] || strstr(words[0], "musl")) /* whose linker would run the program */
        return 0;
    const char *rest = output_of(words, variables, LISTING_LIMIT_S, NULL);
    for (struct span line; span_next(&rest, '\n', &line);)
        count += line.length && line.start[0] != '\t';
    return count;
}

bool links_as_well_with(const char *program, const char *preloads)
{
    return count_link_faults(program, preloads) <= count_link_faults(program, "");
}

const char *needed_path(const struct list *libraries, const char *name)
{
    const struct needed_library *library;
    LIST_EACH (library, libraries)
        if (strcmp(library->name, name) == 0)
            return library->path;
    return NULL;
}

bool is_part_of_c_library(const char *name)
{
    return any_glob_matches(
        "libc.so*, libm.so*, libmvec.so*, libdl.so*, libpthread.so*, librt.so*, libutil.so*, "
        "libresolv.so*, libanl.so*, ld-*, ld64.so*, libc.musl*",
        name);
}

const char *own_loader_fault(void)
{
    struct os_library_file file;
    os_library_inspect(own_loader(), &file);
    if (file.state == OS_LIBRARY_MISSING)
        return keep_format("the loader is missing: %s", own_loader());
    if (file.state != OS_LIBRARY_FINE)
        return keep_format("the loader %s %s; install Clutch again", own_loader(), file.fault);
    return library_is_clutch(own_loader())
               ? NULL
               : keep_format("%s is not Clutch: something has replaced it; install Clutch again",
                             own_loader());
}

struct list own_companions(void)
{
    struct list companions = {.capacity = 0};
#ifdef CLUTCH_TOOLS_ON_DEMAND
    static const char *const names[] = {TOOLS_LAYER_FILE, COMPANION_BRIDGE};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *fault, *path = companion_find(own_loader(), names[i], &fault);
        if (path)
            list_append(&companions, path);
    }
#endif
    return companions;
}

static bool is_definition_of(struct elf_file *elf, const elf_symbol *symbol, uint64_t name, void *wanted)
{
    char spelling[64];
    return symbol->st_shndx != SHN_UNDEF && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC &&
           elf_read_string(elf, name, spelling, sizeof spelling) && strcmp(spelling, wanted) == 0;
}

bool library_defines(const char *path, const char *symbol)
{
    struct elf_file elf;
    struct os_library_file verdict;
    if (!elf_open(&elf, path, &verdict))
        return false;
    bool is_defined = elf_each_symbol(&elf, SHT_DYNSYM, is_definition_of, (void *)symbol);
    elf_close(&elf);
    return is_defined;
}

/* A loader may be renamed, and exports nothing of its own, but it must hold this name to offer it. */
bool library_is_clutch(const char *path)
{
    return file_contains(path, CLUTCH_GET_RECORD_NAME);
}

bool library_is_loader(const char *path)
{
    struct os_library_file file;
    os_library_inspect(path, &file);
    return file.state == OS_LIBRARY_FINE && file_is_of_a_loader(path, file.soname);
}

bool gains_rights(const char *program)
{
    struct stat status;
    struct statvfs mount;
    if (stat(program, &status) != 0 || (statvfs(program, &mount) == 0 && (mount.f_flag & ST_NOSUID)))
        return false;
    return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(program, "security.capability", NULL, 0) > 0);
}
