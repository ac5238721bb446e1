#include "cli/check/frames.h"

#include <stdlib.h>

enum { BUCKETS = 1024, ADDRESSES_AT_ONCE = 200, RESOLVER_LIMIT_S = 60 };

struct module {
    const char *path;
    struct list frames;
};

static struct list modules;
static struct list native_frames[BUCKETS];

static struct module *module_named(const char *path)
{
    struct module *module;
    LIST_EACH (module, &modules)
        if (strcmp(module->path, path) == 0)
            return module;
    module = allocate(sizeof *module);
    module->path = keep_string(path);
    list_append(&modules, module);
    return module;
}

static struct source_frame *new_frame(const struct json *logged)
{
    struct source_frame *frame = allocate(sizeof *frame);
    struct span text = span_trim(span_of(json_string(logged, "text")));
    *frame = (struct source_frame){.module = "",
                                   .text = keep_span(text.start, text.length),
                                   .symbol = keep_string(json_string(logged, "symbol")),
                                   .file = keep_string(json_string(logged, "file")),
                                   .offset = json_unsigned(logged, "offset"),
                                   .line = json_unsigned(logged, "line")};
    return frame;
}

/* Each address is one frame, however many findings have it, so that it is resolved once. */
static struct source_frame *native_frame(const struct json *logged)
{
    struct module *module = module_named(json_string(logged, "module"));
    uint64_t offset = json_unsigned(logged, "offset");
    struct list *bucket = &native_frames[offset % BUCKETS];
    struct source_frame *frame;
    LIST_EACH (frame, bucket)
        if (frame->module == module->path && frame->offset == offset)
            return frame;
    frame = new_frame(logged);
    frame->module = module->path;
    list_append(bucket, frame);
    list_append(&module->frames, frame);
    return frame;
}

void place_read(struct place *place, const struct json *logged)
{
    JSON_EACH (item, logged)
        if (json_member(item, "kernel"))
            place->in_kernel = new_frame(item);
        else
            list_append(&place->frames, json_member(item, "module") ? native_frame(item) : new_frame(item));
}

const char *frames_test(const struct json *logged)
{
    JSON_EACH (item, logged)
        if (*json_string(item, "test"))
            return json_string(item, "test");
    return "";
}

static const char *resolver(void)
{
    const char *program = find_program("addr2line");
    return program ? program : find_program("llvm-addr2line");
}

bool frames_lack_a_resolver(void)
{
    return modules.count && !resolver();
}

static void run_resolver(const struct list *words, struct text *output)
{
    static const char *const untraced[] = {"OCL_ICD_DEBUG=", "LD_PRELOAD=", "DEBUGINFOD_URLS=", NULL};
    uint64_t deadline_ns = os_monotonic_ns() + (uint64_t)RESOLVER_LIMIT_S * 1000000000;
    struct child child;
    if (system_spawn(&child, (const char *const *)words->items, untraced) != 0)
        return;
    while (system_read(&child, output) && os_monotonic_ns() < deadline_ns)
        continue;
    system_finish(&child);
}

/* A location is "FILE:LINE", perhaps followed by " (discriminator N)". An unknown part is "?" or 0. */
static void take_location(struct source_frame *frame, struct span function, struct span location)
{
    char *file = (char *)keep_span(location.start, location.length), *remark = strstr(file, " (discr");
    if (remark)
        *remark = '\0';
    char *colon = strrchr(file, ':');
    if (colon && (frame->line = strtoull(colon + 1, NULL, 10))) {
        *colon = '\0';
        const char *real = strstr(file, "/../") ? path_real(file) : NULL;
        frame->file = real ? real : file;
    }
    /* Without debugging information the resolver names the nearest symbol, which may be another function. */
    if (!span_is(function, "??") && (frame->line || starts_with(frame->symbol, "_Z")))
        frame->symbol = keep_span(function.start, function.length);
}

/* For each address the resolver prints the address, and then a function and a location for each level of
 * inlining. Its complaints come in between, and start with its own name. */
static void take_answers(const struct module *module, size_t next, const char *output)
{
    struct source_frame *frame = NULL;
    bool is_first = false;
    for (struct span line, location; span_next(&output, '\n', &line) && line.length;) {
        if (starts_with(line.start, "0x")) {
            frame = list_at(&module->frames, next++);
            is_first = true;
        } else if (frame && !starts_with(line.start, resolver()) && span_next(&output, '\n', &location)) {
            if (!is_first) {
                frame->inlined_into = allocate(sizeof *frame);
                *frame->inlined_into =
                    (struct source_frame){frame->module, "", "", "", frame->offset, 0, NULL};
                frame = frame->inlined_into;
            }
            take_location(frame, span_trim(line), span_trim(location));
            is_first = false;
        }
    }
}

static void resolve_some(const struct module *module, size_t first)
{
    const char *options[] = {resolver(), "-a", "-f", "-i", "-C", "-e", module->path};
    struct list words = {.capacity = 0};
    struct text output;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        list_append(&words, options[i]);
    const struct source_frame *frame;
    for (size_t i = first; i < first + ADDRESSES_AT_ONCE && (frame = list_at(&module->frames, i)); i++)
        list_append(&words, keep_format("0x%llx", (unsigned long long)frame->offset));
    list_append(&words, NULL);
    text_init(&output);
    run_resolver(&words, &output);
    take_answers(module, first, output.data);
    text_free(&output);
}

void frames_resolve(void)
{
    const struct module *module;
    LIST_EACH (module, &modules) {
        if (!resolver() || os_file_kind(module->path) != OS_REGULAR)
            continue;
        for (size_t first = 0; first < module->frames.count; first += ADDRESSES_AT_ONCE)
            resolve_some(module, first);
    }
}

struct list host_frames(const struct place *place)
{
    struct list shown = {.capacity = 0};
    const struct source_frame *frame;
    LIST_EACH (frame, &place->frames) {
        for (; frame; frame = frame->inlined_into) {
            list_append(&shown, frame);
            if (*frame->module && strcmp(frame->symbol, "main") == 0)
                return shown;
        }
    }
    return shown;
}

const char *name_without_parameters(const char *symbol)
{
    size_t length = strcspn(symbol, "(");
    return length && symbol[length] && symbol[length - 1] != ':' ? keep_span(symbol, length) : symbol;
}

const char *path_below(const char *folder, const char *path)
{
    bool is_below = folder && starts_with(path, folder) && path[strlen(folder)] == os_path_separator;
    return is_below ? path + strlen(folder) + 1 : NULL;
}
