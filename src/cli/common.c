#include "cli/common.h"

#include "base/escape.h"

#include <errno.h>
#include <stdlib.h>

PRINTF_LIKE(1, 0) static void complain(const char *format, va_list arguments)
{
    fflush(stdout);
    fprintf(stderr, "clutch: %s\n", printable(keep_format_list(format, arguments)));
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return EXIT_FAILED;
}

int usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fputs("Try `clutch --help`.\n", stderr);
    return EXIT_USAGE;
}

void *allocate(size_t size)
{
    void *memory = keep_bytes(size);
    if (!memory)
        exit(fail("out of memory"));
    return memory;
}

const char *printable(const char *text)
{
    struct text escaped;
    text_init(&escaped);
    escape_string(&escaped, text, ESCAPE_PROSE);
    return keep_text(&escaped);
}

static bool is_unprintable(const char *word)
{
    return strpbrk(word, "\t\n") || strcmp(printable(word), word) != 0;
}

const char *as_printf_format(struct span bytes)
{
    struct text text;
    text_init(&text);
    for (size_t i = 0; i < bytes.length; i++) {
        unsigned char byte = (unsigned char)bytes.start[i];
        bool is_special = byte < ' ' || byte > '~' || strchr("'\"\\!%`$()", byte) || (byte == '-' && !i);
        text_format(&text, byte == '\n' ? "\\n" : is_special ? "\\%03o" : "%c", byte);
    }
    return keep_format("'%s'", keep_text(&text));
}

/* A fix must stay one line that shows what it does, and sh has no $'...'. But $(...) drops the newlines at
 * the end, so only those are written that way. */
static const char *quoted_with_escapes(const char *word)
{
    struct span body = span_of(word);
    const char *end = "";
    for (; body.length && body.start[body.length - 1] == '\n'; body.length--)
        end = keep_format("%s$'\\n'", end);
    return keep_format("\"$(printf %s)\"%s", as_printf_format(body), end);
}

const char *quoted(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";
    if (*word && *word != '=' && !word[strspn(word, plain)]) /* zsh expands =WORD */
        return word;
    if (is_unprintable(word))
        return quoted_with_escapes(word);
    struct text text;
    text_init(&text);
    text_add_char(&text, '\'');
    for (; *word; word++)
        text_add_bytes(&text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add_char(&text, '\'');
    return keep_text(&text);
}

const char *absolute(const char *path)
{
    const char *folder = os_path_is_absolute(path) ? NULL : system_working_folder();
    return folder ? path_join(folder, path) : path;
}

const char *find_program(const char *name)
{
    struct span folder;
    for (const char *list = system_variable("PATH"); span_next(&list, os_list_separator, &folder);) {
        const char *path = path_join(folder.length ? keep_span(folder.start, folder.length) : ".", name);
        if (system_is_program(path))
            return path;
    }
    return NULL;
}

static void collect_name(const char *name, void *names)
{
    list_append(names, keep_string(name));
}

struct list folder_names(const char *folder)
{
    struct list names = {.capacity = 0};
    os_list_folder(folder, collect_name, &names);
    list_sort_strings(&names);
    return names;
}

const char *read_user_file(const char *path, size_t limit, struct text *content)
{
    static const char mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(path, "rb");
    if (!file)
        return strerror(errno);
    char block[16384];
    for (size_t count; content->length <= limit && (count = fread(block, 1, sizeof block, file));) {
        size_t skipped = !content->length && count >= strlen(mark) && memcmp(block, mark, strlen(mark)) == 0
                             ? strlen(mark)
                             : 0;
        text_add_bytes(content, block + skipped, count - skipped);
    }
    int error = ferror(file) ? errno : content->failed ? ENOMEM : 0;
    fclose(file);
    if (error)
        return strerror(error);
    if (content->length > limit)
        return keep_format("it is larger than %zu bytes", limit);
    return strlen(content->data) < content->length ? "it has zero bytes, as UTF-16 has; save it as UTF-8"
                                                   : NULL;
}

int writing_error(const char *path)
{
    enum os_file_kind kind = os_file_kind(path);
    if (kind == OS_SPECIAL) /* opening a pipe would wait for its reader, and closing it would end that */
        return 0;
    FILE *file = fopen(path, "ab");
    if (!file)
        return errno;
    fclose(file);
    if (kind == OS_MISSING)
        system_remove(path);
    return 0;
}

void extend_variable(const char *name, const char *element, bool in_front)
{
    const char *rest = system_variable(name);
    system_set_variable(name, rest ? keep_format("%s%c%s", in_front ? element : rest, os_list_separator,
                                                 in_front ? rest : element)
                                   : element);
}

static const char *wanted_name, *found_value;

static void take_if_wanted(const char *assignment)
{
    if (starts_with(assignment, wanted_name) && assignment[strlen(wanted_name)] == '=')
        found_value = keep_string(assignment + strlen(wanted_name) + 1);
}

const char *exact_variable(const char *name)
{
    wanted_name = name;
    found_value = NULL;
    os_each_variable(take_if_wanted);
    return found_value;
}

static struct list collected;

static void collect(const char *assignment)
{
    list_append(&collected, keep_string(assignment));
}

struct list all_variables(void)
{
    collected = (struct list){.capacity = 0};
    os_each_variable(collect);
    return collected;
}

const char *name_in(const char *change)
{
    return keep_span(change, strcspn(change, "="));
}

struct list undoing_of(const struct list *changes)
{
    struct list undoing = {.capacity = 0};
    const char *change;
    LIST_EACH (change, changes) {
        const char *name = name_in(change), *before = exact_variable(name);
        list_append(&undoing, before ? keep_format("%s=%s", name, before) : name);
    }
    return undoing;
}

struct list change_variables(const struct list *changes)
{
    struct list undoing = undoing_of(changes);
    const char *change;
    LIST_EACH (change, changes)
        system_set_variable(name_in(change), strchr(change, '=') ? strchr(change, '=') + 1 : NULL);
    return undoing;
}

void append_all(struct list *list, const struct list *more)
{
    const void *item;
    LIST_EACH (item, more)
        list_append(list, item);
}

const char *output_of(const char *const *words, const char *const *variables, unsigned limit_s,
                      struct os_trial *end)
{
    struct child child;
    struct text output;
    struct os_trial ended = {.end = OS_TRIAL_IMPOSSIBLE};
    text_init(&output);
    if (system_spawn(&child, words, variables) == 0) {
        for (uint64_t began = os_monotonic_ns(); system_read(&child, &output);)
            if ((os_monotonic_ns() - began) / 1000000000 >= limit_s)
                break;
        ended = system_finish(&child);
    }
    if (end)
        *end = ended;
    return keep_text(&output);
}

bool has_string(const struct list *strings, const char *string)
{
    const char *other;
    LIST_EACH (other, strings)
        if (strcmp(other, string) == 0)
            return true;
    return false;
}

const char *joined(const struct list *strings, const char *separator)
{
    struct text text;
    const char *string;
    text_init(&text);
    LIST_EACH (string, strings)
        text_format(&text, "%s%s", string_at ? separator : "", string);
    return keep_text(&text);
}

/* Where it is installed, where it is built or bundled, and beside the command, as on Windows. */
const char *own_loader(void)
{
    static const char *const folders[] = {CLUTCH_LIBRARY_FROM_COMMAND, "../lib", "."};
    const char *own_folder = path_folder(system_own_program());
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = path_real(path_join(own_folder, folders[i]));
        if (folder && os_file_kind(path_join(folder, CLUTCH_LIBRARY_NAME)) == OS_REGULAR)
            return path_join(folder, CLUTCH_LIBRARY_NAME);
    }
    return path_join(path_join(path_folder(own_folder), "lib"), CLUTCH_LIBRARY_NAME);
}

const char *own_command(void)
{
    const char *on_path = find_program("clutch");
    return on_path && path_is_same_file(on_path, system_own_program()) ? "clutch"
                                                                       : quoted(system_own_program());
}
