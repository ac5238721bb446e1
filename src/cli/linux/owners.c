#include "cli/linux/owners.h"

#include "cli/json.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "cli/linux/python.h"

enum { LARGEST_LISTING = 64 * 1024 * 1024, QUERY_LIMIT_S = 60 };

/* A RECORD is CSV, and its first field is a path from the site folder. */
static const char *first_field(struct span line)
{
    struct text field;
    bool is_quoted = false;
    text_init(&field);
    for (size_t i = 0; i < line.length && (is_quoted || line.start[i] != ','); i++) {
        if (line.start[i] == '"')
            is_quoted = !is_quoted;
        if (line.start[i] != '"' || (is_quoted && i && line.start[i - 1] == '"'))
            text_add_char(&field, line.start[i]);
    }
    return keep_text(&field);
}

static const char *site_of(const char *record)
{
    return path_folder(path_folder(record));
}

static bool is_line_for(struct span line, const char *record, const char *file)
{
    const char *leaf = path_leaf(file);
    if (!memmem(line.start, line.length, leaf, strlen(leaf)))
        return false;
    const char *field = first_field(line);
    const char *listed = os_path_is_absolute(field) ? field : path_join(site_of(record), field);
    const char *folder = path_real(path_folder(listed)), *wanted = path_real(path_folder(file));
    return strcmp(path_leaf(listed), leaf) == 0 && folder && wanted && strcmp(folder, wanted) == 0;
}

static bool record_lists(const char *record, const char *file)
{
    struct text content;
    struct span line;
    bool is_listed = false;
    text_init(&content);
    os_read_file(record, LARGEST_LISTING, &content);
    for (const char *rest = content.data; !is_listed && span_next(&rest, '\n', &line);)
        is_listed = is_line_for(line, record, file);
    text_free(&content);
    return is_listed;
}

const char *record_listing(const char *environment, const char *file)
{
    struct list sites = python_sites(environment);
    const char *site, *name;
    LIST_EACH (site, &sites) {
        struct list names = folder_names(site);
        LIST_EACH (name, &names) {
            const char *record = path_join(path_join(site, name), "RECORD");
            if (span_ends_with(span_of(name), ".dist-info") && record_lists(record, file))
                return record;
        }
    }
    return NULL;
}

const char *record_with(const char *record, const char *file)
{
    const char *content = file_text(record), *path = path_from(site_of(record), file);
    const char *quote = strpbrk(path, ",\"") ? "\"" : "";
    struct text line;
    text_init(&line);
    for (; *path; path++)
        text_add_bytes(&line, *path == '"' ? "\"\"" : path, *path == '"' ? 2 : 1);
    return record_lists(record, file) ? content
                                      : keep_format("%s%s%s,,%s%s", quote, keep_text(&line), quote,
                                                    strstr(content, "\r\n") ? "\r\n" : "\n", content);
}

const char *record_without(const char *record, const char *file)
{
    struct text kept;
    struct span line;
    text_init(&kept);
    for (const char *rest = file_text(record); span_next(&rest, '\n', &line);)
        if (!is_line_for(line, record, file))
            text_add_bytes(&kept, line.start, line.length + (line.start[line.length] == '\n'));
    return keep_text(&kept);
}

static struct json *read_json(const char *path)
{
    struct text content;
    text_init(&content);
    struct json *value =
        os_read_file(path, LARGEST_LISTING, &content) == 0 ? json_parse(content.data, content.length) : NULL;
    text_free(&content);
    return value;
}

static bool conda_package_has(const char *listing, const char *inner_path)
{
    struct json *package = read_json(listing);
    bool has_it = false;
    JSON_EACH (file, json_member(package, "files"))
        has_it |= file->type == JSON_STRING && strcmp(file->text, inner_path) == 0;
    json_free(package);
    return has_it;
}

/* An environment's listings come to many megabytes, so only those that mention the file's name are parsed. A
 * name that JSON may have escaped cannot be looked for that way. */
static bool may_mention(const char *listing, const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\')
            return true;
    return file_contains(listing, name);
}

const char *conda_listing(const char *environment, const char *file)
{
    const char *folder = path_join(environment, "conda-meta"), *name;
    struct list names = folder_names(folder);
    LIST_EACH (name, &names) {
        const char *listing = path_join(folder, name);
        if (span_ends_with(span_of(name), ".json") && may_mention(listing, path_leaf(file)) &&
            conda_package_has(listing, path_from(environment, file)))
            return listing;
    }
    return NULL;
}

static const char *without_extension(const char *path)
{
    const char *leaf = path_leaf(path);
    return keep_span(leaf, (size_t)(strrchr(leaf, '.') - leaf));
}

/* conda keeps a package's licences in its cache, and only their names in the environment. */
static const char *conda_licence(const char *listing)
{
    struct json *package = read_json(listing);
    const char *licence = keep_string(json_string(package, "license"));
    json_free(package);
    return *licence ? keep_format(", %s", licence) : "";
}

static void ask_environment(struct owner *owner)
{
    const char *environment = python_environment_around(owner->file);
    const char *listing = environment ? conda_listing(environment, owner->file) : NULL;
    if (listing)
        owner->package = keep_format("%s (conda%s)", without_extension(listing), conda_licence(listing));
    else if (environment && (listing = record_listing(environment, owner->file)))
        owner->package = keep_format("%s (pip)", without_extension(path_folder(listing)));
}

/* The first line of the answer, or NULL if the program is missing or fails. */
static const char *ask(const char *program, const char *option, const char *format, const char *subject)
{
    const char *words[] = {find_program(program), option, format, subject, NULL};
    struct os_trial end;
    const char *answer = words[0] ? output_of(words, NULL, QUERY_LIMIT_S, &end) : NULL;
    return answer && end.end == OS_TRIAL_EXITED && !end.detail ? keep_span(answer, strcspn(answer, "\n"))
                                                               : NULL;
}

/* dpkg knows a file by the path that its package used, which may lack the leading /usr. */
static const char *without_usr(const char *path)
{
    return starts_with(path, "/usr/") ? path + strlen("/usr") : path;
}

/* The line is "PACKAGE[:ARCHITECTURE][, ...]: PATH". */
static void note_dpkg_line(const char *line, const struct list *owners)
{
    static struct owner previous = {.file = ""};
    const char *path = strstr(line, ": /"), *name = keep_span(line, strcspn(line, ", "));
    struct owner *owner;
    if (!path || starts_with(line, "dpkg") || strstr(line, "diversion "))
        return;
    name = keep_span(name, strlen(name) - 1);
    if (strcmp(previous.file, name) != 0)
        previous = (struct owner){
            name, ask("dpkg-query", "-W", "-f${Package} ${Version} (dpkg)", name),
            path_real(keep_format("/usr/share/doc/%.*s/copyright", (int)strcspn(name, ":"), name))};
    LIST_EACH (owner, owners)
        if (!owner->package && strcmp(without_usr(owner->file), without_usr(path + strlen(": "))) == 0)
            *owner = (struct owner){owner->file, previous.package, previous.licence};
}

/* One call serves all, since each takes long. */
static void ask_dpkg(const struct list *owners)
{
    const char **words = allocate((2 * owners->count + 3) * sizeof *words), **next = words;
    const struct owner *owner;
    struct span line;
    *next++ = find_program("dpkg-query");
    *next++ = "-S";
    LIST_EACH (owner, owners) {
        *next++ = owner->file;
        if (starts_with(owner->file, "/usr/lib"))
            *next++ = without_usr(owner->file);
    }
    for (const char *rest = *words ? output_of(words, NULL, QUERY_LIMIT_S, NULL) : NULL;
         span_next(&rest, '\n', &line);)
        note_dpkg_line(keep_span(line.start, line.length), owners);
}

void find_owners(const struct list *owners)
{
    struct owner *owner;
    LIST_EACH (owner, owners)
        ask_environment(owner);
    ask_dpkg(owners);
    LIST_EACH (owner, owners) {
        if (!owner->package)
            owner->package = ask("rpm", "-qf", "--qf=%{NAME} %{VERSION} (rpm, %{LICENSE})\\n", owner->file);
        if (!owner->package)
            owner->package = ask("pacman", "-Qo", "--quiet", owner->file);
    }
}
