#include "cli/linux/linking.h"

#include "os/linux/elf_file.h"

#include <clutch/clutch.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LISTING_LIMIT_S = 20, LARGEST_LOADER = 16 * 1024 * 1024 };

/* Ours, not the one that the file names, which could be any program. */
static const char *own_dynamic_linker(void)
{
    struct elf_file elf;
    struct os_library_file verdict;
    elf_segment segment;
    char path[512] = "";
    if (!elf_open(&elf, system_own_program(), &verdict))
        return "";
    if (elf_find_segment(&elf, PT_INTERP, &segment))
        elf_read_string(&elf, segment.p_offset, path, sizeof path);
    elf_close(&elf);
    return keep_string(path);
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
    const char *linker = own_dynamic_linker(), *real = path_real(file);
    /* glibc's --list gives up at a missing library, and its variable does not; musl has only --list. */
    bool is_musl = strstr(linker, "musl") != NULL;
    const char *words[] = {linker, is_musl ? "--list" : real, is_musl ? real : NULL, NULL};
    const char *variables[] = {"LD_TRACE_LOADED_OBJECTS=1",
                               extra ? keep_format("LD_PRELOAD=%s", extra) : NULL, NULL};
    struct child child;
    struct text output;
    if (!real || system_spawn(&child, words, variables) != 0)
        return libraries;
    text_init(&output);
    for (uint64_t began = os_monotonic_ns(); system_read(&child, &output);)
        if ((os_monotonic_ns() - began) / 1000000000 > LISTING_LIMIT_S)
            break;
    system_finish(&child);
    struct span line;
    for (const char *rest = keep_text(&output); span_next(&rest, '\n', &line);)
        parse_line(line, &libraries);
    return libraries;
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
    struct text content;
    text_init(&content);
    bool is_clutch =
        os_read_file(path, LARGEST_LOADER, &content) == 0 &&
        memmem(content.data, content.length, CLUTCH_GET_RECORD_NAME, strlen(CLUTCH_GET_RECORD_NAME));
    text_free(&content);
    return is_clutch;
}

static int pour(int from, int to)
{
    static char block[1 << 20];
    for (ssize_t count; (count = read(from, block, sizeof block)) != 0;) {
        ssize_t written = count > 0 ? write(to, block, (size_t)count) : -1;
        if (count < 0 || written != count)
            return written < 0 ? errno : ENOSPC;
    }
    return 0;
}

int copy_file(const char *from, const char *to)
{
    struct stat status;
    const char *draft = keep_format("%s.%ld.tmp", to, (long)getpid());
    int error = os_make_folders(path_folder(to));
    int source = error ? -1 : open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error ? error : errno;
    int target = fstat(source, &status) == 0
                     ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & 0777) | 0644)
                     : -1;
    error = target < 0 ? errno : pour(source, target);
    close(source);
    if (target >= 0 && (close(target) != 0 || (!error && rename(draft, to) != 0)))
        error = errno;
    if (error && target >= 0)
        unlink(draft);
    return error;
}
