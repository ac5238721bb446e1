#include "tools/observe/trace.h"

#include "base/escape.h"
#include "record/log.h"
#include "tools/report/arguments.h"

enum selection { OBJECTS, INPUTS, OUTPUTS };

static bool is_selected(const struct call *call, unsigned i, enum selection selection)
{
    enum api_kind kind = call->row->kinds[i];
    if (i < call->row->first_given)
        return false;
    if (selection != OUTPUTS)
        return kind < (selection == OBJECTS ? ARG_SVM : ARG_FIRST_OUTPUT);
    /* A failed call writes no output, except to say which binary it did not accept. */
    return kind >= ARG_FIRST_OUTPUT && kind != ARG_ERRCODE && call->words[i] &&
           (!call->has_failed || (kind == ARG_OUT_STATUSES && call->status == CL_INVALID_BINARY));
}

static void write_parameters(const struct writer *writer, enum selection selection, bool is_first)
{
    const struct call *call = writer->call;
    for (unsigned i = 0; i < call->row->parameter_count; i++) {
        enum api_kind kind = call->row->kinds[i];
        if (!is_selected(call, i, selection))
            continue;
        if (writer->is_json || selection != OBJECTS) /* a list of objects explains itself */
            write_key(writer, api_parameter_name(call->row->names[i]), is_first);
        else
            text_add(writer->out, is_first ? "" : ", ");
        if (kind <= ARG_SVM || (kind >= ARG_FIRST_INPUT && !call->words[i]))
            write_object(writer, kind, call_pointer(call, i), call->objects[i]);
        else if (kind < ARG_FIRST_INPUT)
            write_value(writer, kind, call->words[i]);
        else
            write_pointee(writer, i);
        is_first = false;
    }
}

static void write_invocation(const struct writer *writer, enum selection selection)
{
    text_format(writer->out, writer->is_json ? ",\"function\":\"%s\",\"args\":{" : "%s(",
                writer->call->row->name);
    write_parameters(writer, selection, true);
    text_add_char(writer->out, writer->is_json ? '}' : ')');
}

static const char *status_word(const struct call *call)
{
    if (call->status == CL_SUCCESS)
        return call->has_failed ? "FAILED" : "CL_SUCCESS";
    return api_status_is_named(call->status) ? api_status_name(call->status) : "UNKNOWN_ERROR";
}

static void write_outcome(const struct writer *writer)
{
    const struct call *call = writer->call;
    if (writer->is_json)
        text_format(writer->out, ",\"status\":\"%s\",\"code\":%d", status_word(call), call->status);
    else
        text_format(writer->out, call->status ? " = %s (%d)" : " = %s", status_word(call), call->status);
    if (call->row->made != ARG_NONE) {
        write_key(writer, "result", false);
        write_value(writer, call->row->made, call->result);
    }
    text_add(writer->out, writer->is_json ? ",\"out\":{" : "");
    write_parameters(writer, OUTPUTS, writer->is_json);
    text_add(writer->out, writer->is_json ? "}" : "");
}

/* This line is written before the driver is called, so that a crash or a hang leaves it as the thread's last.
 */
static void log_entry(struct call *call)
{
    struct text line;
    log_line_begin(&line, "enter", call->row->name, 'B', call->began_ns);
    write_invocation(&(struct writer){&line, call, log_options.format != FORMAT_TEXT}, OBJECTS);
    log_line_finish(&line);
    call->began_ns = os_monotonic_ns();
    call_proceed(call);
}

uint64_t trace_duration_ns(const struct call *call, atomic_bool *is_charged)
{
    return call->duration_ns +
           (*is_charged || atomic_exchange(is_charged, true) ? 0 : tools_host.start_up_ns);
}

static void log_result(struct call *call)
{
    static atomic_bool is_charged;
    struct text line;
    const struct writer writer = {&line, call, log_options.format != FORMAT_TEXT};
    unsigned long long duration_ns = trace_duration_ns(call, &is_charged);
    log_line_begin(&line, "call", call->row->name, 'E', call->began_ns + call->duration_ns);
    write_invocation(&writer, INPUTS);
    write_outcome(&writer);
    if (writer.is_json)
        text_format(&line, ",\"duration_ns\":%llu", duration_ns);
    else
        text_format(&line, " <%llu.%03llu us>", duration_ns / 1000, duration_ns % 1000);
    log_line_finish(&line);
}

void trace_log_error(struct call *call, bool is_harmless)
{
    struct text line, place;
    const struct writer writer = {&line, call, log_options.format != FORMAT_TEXT};
    const char *event = is_harmless && !writer.is_json ? "probe" : "error";
    log_line_begin(&line, event, status_word(call), 'i', os_monotonic_ns());
    write_invocation(&writer, INPUTS);
    write_outcome(&writer);
    if (writer.is_json) {
        struct code_place code = place_of_code(call->caller);
        const struct log_field fields[] = {
            {"module", code.module, 0}, {"symbol", code.symbol, 0}, {"offset", NULL, code.offset}};
        log_line_add_fields(&line, fields, COUNT_OF(fields));
        text_add(&line, is_harmless ? ",\"harmless\":true" : "");
    } else {
        text_init(&place);
        place_add_brief(&place, call_place(call));
        text_add(&line, ", called from ");
        escape_string(&line, place.data, ESCAPE_PROSE);
        text_free(&place);
    }
    log_line_finish(&line);
}

const struct tool trace_tool = {
    .topics = LOG_CALLS, .timed_topics = LOG_CALLS, .around = log_entry, .after = log_result};
