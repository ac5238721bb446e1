#include "tools/report/cause.h"

#include "record/log.h"
#include "tools/model/commands.h"
#include "tools/report/call_lines.h"
#include "tools/report/repeats.h"
#include "tools/report/routes.h"

#include <stdio.h>

void cause_begin(struct cause *cause, const char *rule, const struct place *place)
{
    cause->rule = rule;
    cause->place = place;
    cause->is_warning = false;
    cause->kernel = NULL;
    cause->in_kernel = (struct kernel_line){0};
    cause->related_count = 0;
    text_init(&cause->message);
}

void cause_discard(struct cause *cause)
{
    text_free(&cause->message);
}

void cause_say(struct cause *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&cause->message, format, arguments);
    va_end(arguments);
}

void cause_point_to(struct cause *cause, const struct place *place, const char *label, ...)
{
    if (!place || cause->related_count == MOST_RELATED_PLACES)
        return;
    struct related_place *related = &cause->related[cause->related_count++];
    va_list arguments;
    va_start(arguments, label);
    vsnprintf(related->label, sizeof related->label, label, arguments);
    va_end(arguments);
    related->place = place;
    related->in_kernel = (struct kernel_line){0};
}

void cause_point_to_kernel_line(struct cause *cause, struct kernel_line line, const char *label)
{
    if (cause->related_count == MOST_RELATED_PLACES)
        return;
    struct related_place *related = &cause->related[cause->related_count++];
    *related = (struct related_place){.in_kernel = line};
    snprintf(related->label, sizeof related->label, "%s", label);
}

void cause_point_to_object(struct cause *cause, const struct object *object)
{
    const char *kind = object_kind_name(object->kind);
    unsigned long long number = object->number;
    cause_point_to(cause, object->made_at, "%s#%llu was made", kind, number);
    cause_point_to(cause, object->released_at, "%s#%llu was released", kind, number);
}

bool cause_say_commands(struct cause *cause, struct object *queue)
{
    struct command *commands[16];
    bool has_more;
    size_t count = commands_in_flight(queue, commands, COUNT_OF(commands), &has_more);
    for (size_t i = 0; i < count; i++) {
        struct text name;
        text_init(&name);
        command_add_name(&name, commands[i]);
        cause_say(cause, "%s%s", i ? ", " : "", name.data);
        cause_point_to(cause, commands[i]->place ? commands[i]->place : place_of_address(commands[i]->caller),
                       "%.70s was enqueued", name.data);
        text_free(&name);
        command_unpin(commands[i]);
    }
    if (has_more)
        cause_say(cause, count ? " and others" : "commands that were not recorded");
    return count || has_more;
}

/* A line of a kernel comes before the frames of the host. */
static void put_frames(struct json_writer *json, const struct kernel_line *line, const struct place *place)
{
    json_begin_array(json, "frames");
    if (line->line) {
        json_begin_object(json, NULL);
        json_put_string(json, "symbol", line->symbol);
        json_put_string(json, "file", line->file);
        json_put_unsigned(json, "line", line->line);
        json_put_bool(json, "kernel", true);
        json_put_string(json, "text", line->text ? line->text : "");
        json_end_object(json);
    }
    place_put_frames(json, place);
    json_end_array(json);
}

static void put_places(struct json_writer *json, const struct cause *cause)
{
    put_frames(json, &cause->in_kernel, cause->place);
    json_begin_array(json, "places");
    for (unsigned i = 0; i < cause->related_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "what", cause->related[i].label);
        put_frames(json, &cause->related[i].in_kernel, cause->related[i].place);
        json_end_object(json);
    }
    json_end_array(json);
}

static void log_place_as_text(const char *label, const struct kernel_line *line, const struct place *place)
{
    if (line->line)
        log_for_people("note", "%s in %s at %s:%u:  %s", label, line->symbol, line->file, line->line,
                       line->text ? line->text : "");
    struct text frames;
    text_init(&frames);
    place_add_text(&frames, place, ", called from ");
    if (place)
        log_for_people("note", "%s in %s", label, frames.data);
    text_free(&frames);
}

void cause_write(const struct cause *cause, const struct call *call)
{
    struct log_line line;
    const struct object *launched = call ? CALL_OBJECT(call, kernel) : NULL;
    const char *kernel = cause->kernel ? cause->kernel : launched ? launched->name : NULL;
    log_begin(&line, "cause", cause->rule);
    log_say(&line, cause->message.data);
    log_aside(&line, cause->is_warning ? " [%s] (a warning)" : " [%s]", cause->rule);
    json_put_string(&line.fields, "rule", cause->rule);
    json_put_string(&line.fields, "function", call ? call->row->name : "");
    if (kernel)
        json_put_string(&line.fields, "kernel", kernel);
    if (cause->is_warning)
        json_put_word(&line.fields, "severity", "warning");
    put_places(&line.fields, cause);
    log_finish(&line);
    if (!routes_show(LOG_ERRORS))
        return;
    log_place_as_text("this happened", &cause->in_kernel, cause->place);
    for (unsigned i = 0; i < cause->related_count; i++)
        log_place_as_text(cause->related[i].label, &cause->related[i].in_kernel, cause->related[i].place);
}

void cause_log(struct cause *cause, struct call *call)
{
    if (repeats_admit(cause, call, false))
        cause_write(cause, call);
    if (call)
        call->has_cause = true;
    cause_discard(cause);
}

void cause_withdraw(const char *rule, const char *reason)
{
    log_event("withdrawn", &(struct log_field){"rule", rule, 0}, 1, "%s was no mistake: %s", rule, reason);
}

void cause_refuse(struct cause *cause, struct call *call, cl_int status)
{
    call_answer(call, status, NULL);
    if (repeats_admit(cause, call, false)) {
        trace_log_error(call, false);
        cause_write(cause, call);
    }
    call->has_cause = call->is_explained = true;
    cause_discard(cause);
}
