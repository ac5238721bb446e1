#include "cli/common.h"

#include "base/escape.h"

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

/* A fix must stay one line that shows what it does. A shell that lacks $'...' still sees one harmless word.
 */
static const char *quoted_with_escapes(const char *word)
{
    struct text text;
    text_init(&text);
    text_add(&text, "$'");
    for (; *word; word++) {
        unsigned char byte = (unsigned char)*word;
        text_format(&text, byte < ' ' || byte > '~' || strchr("'\\!", byte) ? "\\%03o" : "%c", byte);
    }
    text_add_char(&text, '\'');
    return keep_text(&text);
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

void extend_variable(const char *name, const char *element, bool in_front)
{
    const char *rest = system_variable(name);
    system_set_variable(name, rest ? keep_format("%s%c%s", in_front ? element : rest, os_list_separator,
                                                 in_front ? rest : element)
                                   : element);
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

bool take_flag(char ***arguments, const char *name)
{
    bool is_there = **arguments && strcmp(**arguments, name) == 0;
    *arguments += is_there;
    return is_there;
}

bool take_option(char ***arguments, const char *name, const char **value)
{
    if (take_flag(arguments, name))
        *value = **arguments;
    else if (**arguments && starts_with(**arguments, name) && (**arguments)[strlen(name)] == '=')
        *value = **arguments + strlen(name) + 1;
    else
        return false;
    if (!*value || !**value)
        exit(usage_error("%s needs a value", name));
    ++*arguments;
    return true;
}
