#include "tools/device/kernels/rewriting.h"

#include "base/index.h"
#include "base/span.h"
#include "os/os.h"

#include <stdlib.h>

/* Takes the next field off a record. A missing one is "". */
static const char *take_text(char **record)
{
    char *field = *record, *end = field + strcspn(field, "\t");
    *record = end + (*end != '\0');
    *end = '\0';
    return field;
}

static uint64_t take_wide_number(char **record)
{
    return strtoull(take_text(record), NULL, 10);
}

static unsigned take_number(char **record)
{
    return (unsigned)take_wide_number(record);
}

static void take_kernel(struct rewriting *rewriting, char *record)
{
    struct rewritten_kernel *kernel = &rewriting->kernels[rewriting->kernel_count++];
    kernel->name = take_text(&record);
    kernel->traits = take_number(&record);
    kernel->site_count = take_number(&record);
    kernel->blind_count = take_number(&record);
    kernel->watched_count = take_number(&record);
    kernel->locals = rewriting->locals + rewriting->local_count;
    kernel->why_not = *record ? record : NULL;
    kernel->parameters = rewriting->parameters + rewriting->parameter_count;
}

static void take_parameter(struct rewriting *rewriting, char *record)
{
    struct rewritten_parameter *parameter = &rewriting->parameters[rewriting->parameter_count++];
    parameter->kind = (enum parameter_kind)take_number(&record);
    parameter->access = take_number(&record);
    parameter->allowed = take_number(&record);
    parameter->size = take_wide_number(&record);
    parameter->name = take_text(&record);
    parameter->type = take_text(&record);
    parameter->declaration = take_text(&record);
    rewriting->kernels[rewriting->kernel_count - 1].parameter_count++;
}

static void take_local(struct rewriting *rewriting, char *record)
{
    struct rewritten_local *local = &rewriting->locals[rewriting->local_count++];
    local->access = take_number(&record);
    local->size = take_wide_number(&record);
    rewriting->kernels[rewriting->kernel_count - 1].local_count++;
}

static void take_variable(struct rewriting *rewriting, char *record)
{
    struct rewritten_variable *variable = &rewriting->variables[rewriting->variable_count++];
    variable->space = (enum parameter_kind)take_number(&record);
    variable->element_size = take_wide_number(&record);
    variable->declarator = take_text(&record);
}

static void take_site(struct rewriting *rewriting, char *record)
{
    struct rewritten_site *site = &rewriting->sites[rewriting->site_count++];
    site->access = take_number(&record);
    site->size = take_wide_number(&record);
    site->alignment = take_number(&record);
    site->line = take_number(&record);
    site->file = take_text(&record);
    site->function = take_text(&record);
    site->text = take_text(&record);
}

static void take_record(struct rewriting *rewriting, char *record)
{
    const char *kind = take_text(&record);
    if (strcmp(kind, "site") == 0) {
        take_site(rewriting, record);
    } else if (strcmp(kind, "variable") == 0) {
        take_variable(rewriting, record);
    } else if (strcmp(kind, "parameter") == 0 && rewriting->kernel_count) {
        take_parameter(rewriting, record);
    } else if (strcmp(kind, "local") == 0 && rewriting->kernel_count) {
        take_local(rewriting, record);
    } else if (strcmp(kind, "kernel") == 0) {
        take_kernel(rewriting, record);
    } else if (strcmp(kind, "depends") == 0) {
        uint64_t stamp = take_wide_number(&record);
        rewriting->is_stale |= os_file_stamp(record) != stamp;
    } else if (strcmp(kind, "options") == 0) {
        rewriting->options = record;
    } else if (strcmp(kind, "ask") == 0) {
        rewriting->question = record;
    } else if (strcmp(kind, "refused") == 0) {
        rewriting->why_not = record;
    } else if (strcmp(kind, "guessed") == 0) {
        rewriting->is_guessed = true;
    }
}

/* Room for every record of a kind. */
static void *room_for(const char *records, const char *kind, size_t size)
{
    size_t count = 1;
    for (const char *line = records; *line; line = strchr(line, '\n') + 1)
        count += starts_with(line, kind);
    return calloc(count, size);
}

static void free_rewriting(struct rewriting *rewriting)
{
    free((char *)rewriting->answer);
    free(rewriting->fields);
    free(rewriting->kernels);
    free(rewriting->parameters);
    free(rewriting->locals);
    free(rewriting->variables);
    free(rewriting->sites);
    free(rewriting);
}

struct rewriting *rewriting_parse(const char *answer)
{
    if (!starts_with(answer, PROTOCOL_GREETING) || !strstr(answer, "\n\n"))
        answer = PROTOCOL_GREETING "refused\tclutch-rewrite is of another version than the loader\n\n";
    const char *gap = strstr(answer, "\n\n");
    struct rewriting *rewriting = calloc(1, sizeof *rewriting);
    if (!rewriting)
        return NULL;
    size_t length = (size_t)(gap - answer) + 1;
    char *fields = rewriting->fields = calloc(length + 1, 1);
    rewriting->pins = 1;
    rewriting->answer = strdup(answer);
    if (fields) {
        memcpy(fields, answer, length);
        rewriting->kernels = room_for(fields, "kernel", sizeof *rewriting->kernels);
        rewriting->parameters = room_for(fields, "parameter", sizeof *rewriting->parameters);
        rewriting->locals = room_for(fields, "local", sizeof *rewriting->locals);
        rewriting->variables = room_for(fields, "variable", sizeof *rewriting->variables);
        rewriting->sites = room_for(fields, "site", sizeof *rewriting->sites);
    }
    if (!rewriting->answer || !rewriting->kernels || !rewriting->parameters || !rewriting->locals ||
        !rewriting->variables || !rewriting->sites) {
        free_rewriting(rewriting);
        return NULL;
    }
    rewriting->source = rewriting->answer + length + 1;
    rewriting->salt = (uint32_t)hash_string(HASH_SEED, rewriting->source);
    for (char *end; (end = strchr(fields, '\n')); fields = end + 1) {
        *end = '\0';
        take_record(rewriting, fields);
    }
    return rewriting;
}

struct rewriting *rewriting_refuse(const char *why)
{
    struct text answer;
    text_init(&answer);
    text_format(&answer, PROTOCOL_GREETING "refused\t%.*s\n\n", (int)strcspn(why, "\n"), why);
    struct rewriting *rewriting = answer.failed ? NULL : rewriting_parse(answer.data);
    text_free(&answer);
    return rewriting;
}

struct rewriting *rewriting_pin(struct rewriting *rewriting)
{
    if (rewriting)
        rewriting->pins++;
    return rewriting;
}

void rewriting_unpin(struct rewriting *rewriting)
{
    if (rewriting && !--rewriting->pins)
        free_rewriting(rewriting);
}

struct rewritten_kernel *rewriting_kernel(const struct rewriting *rewriting, const char *name)
{
    for (size_t i = 0; rewriting && name && i < rewriting->kernel_count; i++)
        if (strcmp(rewriting->kernels[i].name, name) == 0)
            return &rewriting->kernels[i];
    return NULL;
}
