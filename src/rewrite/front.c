#include "rewrite/front.h"

#include "os/os.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20 };

void *front_allocate(size_t size)
{
    void *memory = keep_bytes(size);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

const char *front_string(CXString string)
{
    const char *bytes = clang_getCString(string), *copy = keep_string(bytes ? bytes : "");
    clang_disposeString(string);
    return copy;
}

const char *front_read(const char *path)
{
    struct text content;
    text_init(&content);
    if (os_read_file(path, LARGEST_FILE, &content) == 0)
        return keep_text(&content);
    text_free(&content);
    return NULL;
}

bool front_is_for_preprocessor(const char *word)
{
    return starts_with(word, "-D") || starts_with(word, "-U") || starts_with(word, "-I");
}

/* Double quotes keep a word together, and are dropped unless a backslash comes before them. */
static const char *take_word(const char **options)
{
    const char *at = *options;
    struct text word;
    text_init(&word);
    while (isspace((unsigned char)*at))
        at++;
    for (bool is_quoted = false; *at && (is_quoted || !isspace((unsigned char)*at)); at++) {
        if (at[0] == '\\' && at[1] == '"')
            text_add_char(&word, *++at);
        else if (*at == '"')
            is_quoted = !is_quoted;
        else
            text_add_char(&word, *at);
    }
    *options = at;
    return keep_text(&word);
}

void front_split_options(const char *options, struct list *words)
{
    while (*options) {
        const char *word = take_word(&options);
        if (front_is_for_preprocessor(word) && !word[2])
            word = keep_format("%s%s", word, take_word(&options));
        if (*word)
            list_append(words, word);
    }
}

static void append_all(struct list *list, const struct list *more)
{
    const char *item;
    LIST_EACH (item, more)
        list_append(list, item);
}

/* libclang's places are unreliable inside a macro's arguments, so none may be left for the parser. */
static void define_reinterpretations(struct list *command)
{
    static const char *const types[] = {"char", "uchar", "short", "ushort", "int", "uint",
                                        "long", "ulong", "float", "double", "half"};
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    for (size_t i = 0; i < COUNT_OF(types) * COUNT_OF(widths); i++) {
        const char *type = keep_format("%s%s", types[i / COUNT_OF(widths)], widths[i % COUNT_OF(widths)]);
        list_append(command, keep_format("-Das_%s(x)=__builtin_astype((x),%s)", type, type));
    }
}

static bool run_clang(const struct list *command, const char *input, const char *output, const char *errors)
{
    char **arguments = front_allocate((command->count + 1) * sizeof *arguments);
    for (size_t i = 0; i < command->count; i++)
        arguments[i] = list_at(command, i);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int status = 1;
    if (posix_spawn(&child, arguments[0], &files, NULL, arguments, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&files);
    return status == 0;
}

const char *front_clang = CLUTCH_CLANG, *front_clang_headers = CLUTCH_CLANG_HEADERS;

/* clang's preprocessor leaves the macros in a loop's hint as they are, and their definitions are gone. */
static void drop_hints_with_macros(char *text)
{
    static const char hint[] = "\n#pragma unroll";
    while ((text = strstr(text, hint))) {
        const char *count = ++text + strlen(hint) - 1;
        if (count[strspn(count, " ()0123456789")] != '\n')
            memset(text, ' ', strcspn(text, "\n"));
    }
}

const char *front_preprocess(const char *path, const struct list *arguments, const struct list *options,
                             const char **errors)
{
    const char *const start[] = {front_clang,
                                 "-E",
                                 "-w",
                                 "-xcl",
                                 "--target=spir64",
                                 "-cl-no-stdinc",
                                 "-nostdinc",
                                 "-fno-caret-diagnostics"};
    struct list command = {.capacity = 0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        list_append(&command, start[i]);
    define_reinterpretations(&command);
    append_all(&command, arguments);
    const char *option;
    LIST_EACH (option, options)
        if (front_is_for_preprocessor(option))
            list_append(&command, option);
    list_append(&command, "-I.");
    list_append(&command, "-");

    const char *output = keep_format("%s.preprocessed", path), *messages = keep_format("%s.errors", path);
    const char *text = run_clang(&command, path, output, messages) ? front_read(output) : NULL;
    if (text)
        drop_hints_with_macros((char *)text);
    *errors = text ? "" : front_read(messages);
    if (!text && (!*errors || !**errors))
        *errors = keep_format("%s could not be run", front_clang);
    return text;
}

CXTranslationUnit front_parse(const char *text, const struct list *arguments)
{
    const char *const start[] = {"-xcl", "--target=spir64", "-isystem", front_clang_headers,
                                 "-fno-spell-checking"};
    struct list command = {.capacity = 0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        list_append(&command, start[i]);
    append_all(&command, arguments);
    struct CXUnsavedFile file = {"program.cl", text, strlen(text)};
    /* Like all else, these stay until the exit. */
    struct parsed {
        CXIndex index;
        CXTranslationUnit unit;
    } *parsed = front_allocate(sizeof *parsed);
    parsed->index = clang_createIndex(0, 0);
    parsed->unit =
        clang_parseTranslationUnit(parsed->index, file.Filename, (const char *const *)command.items,
                                   (int)command.count, &file, 1, CXTranslationUnit_None);
    return parsed->unit;
}

const char *front_first_error(CXTranslationUnit unit)
{
    const char *error = NULL;
    for (unsigned i = 0, count = clang_getNumDiagnostics(unit); !error && i < count; i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            CXString file;
            unsigned line;
            clang_getPresumedLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, NULL);
            error = keep_format("%s:%u: %s", front_string(file), line,
                                front_string(clang_getDiagnosticSpelling(diagnostic)));
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return error;
}
