#include "rewrite/sources.h"

#include "base/index.h"
#include "os/os.h"
#include "rewrite/macros.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct file {
    const char *path, *content; /* the content is NULL if only a #line names the file */
    struct list lines;          /* made when first needed */
};

struct source {
    const char *path, *headers, *text;
    struct list options;
};

static const char *request_folder;
static struct list sources, files;
static struct index files_by_path;

void sources_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *why = keep_format_list(format, arguments);
    va_end(arguments);
    printf("refused\t%.*s\n\n", (int)strcspn(why, "\t\n"), why);
}

/* True if the file is new. */
static bool read_file(const char *name, const char *path)
{
    if (index_find_name(&files_by_path, name))
        return false;
    struct file *file = front_allocate(sizeof *file);
    file->path = name;
    file->content = front_read(path);
    index_add_name(&files_by_path, name, file);
    list_append(&files, file);
    if (file->content)
        macros_read_source(file->content);
    return true;
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return *at ? at + 1 : at;
}

static bool is_marker(const char *line)
{
    return starts_with(line, "# ") && isdigit((unsigned char)line[2]);
}

/* The file of a marker such as `# 1 "a.h" 1`, if it is one that enters a file. */
static const char *entered_file(const char *line)
{
    const char *end = line + strcspn(line, "\n"), *open = is_marker(line) ? strchr(line, '"') : NULL;
    const char *close = open && open < end ? memrchr(open + 1, '"', (size_t)(end - open - 1)) : NULL;
    if (!close || !starts_with(close, "\" 1") || open[1] == '<')
        return NULL;
    /* clang writes a byte that is not plain ASCII in octal. */
    struct text path;
    text_init(&path);
    for (const char *at = open + 1; at < close; at++) {
        bool is_octal = *at == '\\' && isdigit((unsigned char)at[1]) && at + 3 < close;
        at += *at == '\\';
        text_add_char(&path, (char)(is_octal ? strtol(keep_span(at, 3), NULL, 8) : *at));
        at += is_octal ? 2 : 0;
    }
    return keep_text(&path);
}

static bool read_included_files(const char *text)
{
    bool has_new = false;
    for (; *text; text = next_line(text)) {
        const char *path = entered_file(text);
        has_new |= path && read_file(path, path);
    }
    return has_new;
}

static bool read_named_files(const char *errors)
{
    static const char includer[] = "In file included from ";
    bool has_new = false;
    for (; *errors; errors = next_line(errors)) {
        const char *start = errors + (starts_with(errors, includer) ? strlen(includer) : 0);
        const char *path = keep_span(start, strcspn(start, ":\n"));
        has_new |= os_file_kind(path) == OS_REGULAR && read_file(path, path);
    }
    return has_new;
}

/* What is included depends on the macros, and which macros matter on what is included. A first attempt may
 * even fail on an #error in a file that has not been read yet. */
static bool preprocess(struct source *source)
{
    for (;;) {
        struct list arguments = {.capacity = 0};
        const char *errors;
        if (macros_ask())
            return false;
        macros_add_language(&arguments);
        macros_add_arguments(&arguments);
        list_append(&arguments, keep_format("-I%s", source->headers));
        source->text = front_preprocess(source->path, &arguments, &source->options, &errors);
        /* clang leaves no text behind if it fails, but it names the files that it was in. */
        if (source->text ? read_included_files(source->text) : read_named_files(errors))
            continue;
        if (!source->text)
            sources_refuse("clang could not preprocess it: %s", errors);
        return source->text != NULL;
    }
}

static void write_dependency(const char *path)
{
    if (!starts_with(path, request_folder) && !strpbrk(path, "\t\n"))
        printf("depends\t%" PRIu64 "\t%s\n", os_file_stamp(path), path);
}

/* A file of the same name in another of the folders might hide one that was included. */
static void write_dependencies(const struct source *source)
{
    struct list folders = {.capacity = 0};
    const char *option, *folder, *other;
    const struct file *file;
    LIST_EACH (option, &source->options)
        if (starts_with(option, "-I"))
            list_append(&folders,
                        keep_format("%s%s", option + 2, span_ends_with(span_of(option), "/") ? "" : "/"));
    list_append(&folders, "./");
    LIST_EACH (file, &files) {
        if (*file->path == '<')
            continue;
        write_dependency(file->path);
        LIST_EACH (folder, &folders)
            LIST_EACH (other, &folders)
                if (other != folder && starts_with(file->path, folder))
                    write_dependency(keep_format("%s%s", other, file->path + strlen(folder)));
    }
}

/* The twins' source is preprocessed already, and its warnings are nobody's concern. */
static void write_options(const struct source *source)
{
    const char *option;
    fputs("options\t-w", stdout);
    LIST_EACH (option, &source->options)
        if (!front_is_for_preprocessor(option) && !has_word("-Werror -w", option) && !strpbrk(option, "\t\n"))
            printf(strchr(option, ' ') ? " \"%s\"" : " %s", option);
    putchar('\n');
}

/* Sources that are linked become one text. What two of them took from the same header must appear once, so a
 * stretch of a header is left out if an earlier source had the very same. */
static const char *join_sources(void)
{
    static struct index stretches;
    struct text joined;
    const struct source *source;
    text_init(&joined);
    LIST_EACH (source, &sources) {
        const char *file = FRONT_OWN_SOURCE;
        for (const char *start = source->text, *end; *start; start = end) {
            for (end = next_line(start); *end && !is_marker(end);)
                end = next_line(end);
            const char *quote = is_marker(start) ? strchr(start, '"') : NULL;
            if (quote)
                file = sources_file_name(keep_span(quote + 1, strcspn(quote + 1, "\"")));
            const char *key = keep_format("%s %ld\n%s", file, strtol(start + 1, NULL, 10),
                                          keep_span(next_line(start), (size_t)(end - next_line(start))));
            const struct source *first = *file == '<' ? source : index_find_name(&stretches, key);
            if (!first)
                index_add_name(&stretches, key, source);
            if (*file == '<' && quote)
                text_format(&joined, "# %ld \"<source %zu>\"\n%s", strtol(start + 1, NULL, 10), source_at,
                            next_line(key));
            else if (!first || first == source)
                text_add_bytes(&joined, start, (size_t)(end - start));
        }
    }
    return keep_text(&joined);
}

const char *sources_preprocess(const char *folder)
{
    const char *facts = front_read(keep_format("%s/facts", folder)), *options;
    struct source *source;
    request_folder = folder;
    macros_begin(facts ? facts : "", !front_read(keep_format("%s/doubt", folder)));
    while ((options = front_read(keep_format("%s/%zu/options", folder, sources.count)))) {
        source = front_allocate(sizeof *source);
        source->path = keep_format("%s/%zu/source", folder, sources.count);
        source->headers = keep_format("%s/%zu/headers/", folder, sources.count);
        front_split_options(options, &source->options);
        macros_read_options(&source->options);
        read_file(keep_format("<source %zu>", sources.count), source->path);
        list_append(&sources, source);
    }
    if (!(source = list_at(&sources, 0))) {
        sources_refuse("the request has no source");
        return NULL;
    }
    write_options(source);
    LIST_EACH (source, &sources)
        if (!preprocess(source))
            return NULL;
    LIST_EACH (source, &sources)
        write_dependencies(source);
    return join_sources();
}

const char *sources_file_name(const char *file)
{
    const char *headers =
        starts_with(file, request_folder) ? strstr(file + strlen(request_folder), "/headers/") : NULL;
    return headers ? headers + strlen("/headers/") : starts_with(file, "./") ? file + 2 : file;
}

/* After a #line, a number no longer counts from the top. A last one that says 1 only moves the top. */
static void find_lines(struct file *file)
{
    for (const char *line = file->content; *line; line = next_line(line)) {
        const char *directive = line + strspn(line, " \t");
        list_append(&file->lines, line);
        if (*directive != '#')
            continue;
        directive += 1 + strspn(directive + 1, " \t");
        if (starts_with(directive, "line 1\n")) {
            file->lines = (struct list){.capacity = 0};
        } else if (starts_with(directive, "line") || isdigit((unsigned char)*directive)) {
            file->lines = (struct list){.capacity = 0};
            file->content = NULL;
            return;
        }
    }
}

const char *sources_line(const char *path, unsigned line)
{
    struct file *file = index_find_name(&files_by_path, path);
    if (file && file->content && !file->lines.count)
        find_lines(file);
    const char *start = file ? list_at(&file->lines, line - 1) : NULL;
    return start ? keep_span(start, strcspn(start, "\r\n")) : NULL;
}
