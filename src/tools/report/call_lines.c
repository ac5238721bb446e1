/* Text shows a call as `f(a=1) = STATUS, b=2`, and the other formats as the fields "function", "args",
 * "status" and "out". The values are the same in both. */
#include "tools/report/call_lines.h"

#include "record/log.h"
#include "tools/report/arguments.h"

enum selection { OBJECTS, INPUTS, OUTPUTS };

static bool is_text(const struct writer *writer)
{
    return writer->json->style == JSON_PLAIN;
}

static unsigned positions_of(const struct call *call, enum selection selection)
{
    const struct parameter_sets *sets = &call_parameters[call->slot];
    return sets->given & (selection == OBJECTS  ? sets->objects
                          : selection == INPUTS ? ~sets->outputs
                                                : sets->outputs);
}

/* A failed call writes no output, except to say which binary it did not accept. */
static bool has_written(const struct call *call, unsigned i)
{
    enum api_kind kind = call->row->kinds[i];
    return kind != ARG_ERRCODE && call->words[i] &&
           (!call->has_failed || (kind == ARG_OUT_STATUSES && call->status == CL_INVALID_BINARY));
}

static void write_parameters(struct writer *writer, enum selection selection)
{
    const struct call *call = writer->call;
    POSITIONS_EACH (i, positions_of(call, selection)) {
        enum api_kind kind = call->row->kinds[i];
        if (selection == OUTPUTS ? !has_written(call, i) : selection == OBJECTS && kind == ARG_SVM)
            continue;
        /* To a person, a list of objects explains itself. */
        const char *key =
            is_text(writer) && selection == OBJECTS ? NULL : api_parameter_name(call->row->names[i]);
        if (kind <= ARG_SVM || (kind >= ARG_FIRST_INPUT && !call->words[i]))
            write_object(writer, key, kind, call_pointer(call, i), call->objects[i]);
        else if (kind < ARG_FIRST_INPUT)
            write_value(writer, key, kind, call->words[i]);
        else
            write_pointee(writer, key, i);
    }
}

static void write_invocation(struct writer *writer, enum selection selection)
{
    /* The words lie on the stack just below the caller's variables, which most arguments point to. */
    peeker_trust(&writer->peeker, writer->call->words);
    struct json_writer *json = writer->json;
    if (is_text(writer)) {
        text_add(json->out, writer->call->row->name);
        text_add_char(json->out, '(');
        write_parameters(writer, selection);
        text_add_char(json->out, ')');
    } else {
        json_put_word(json, "function", writer->call->row->name);
        json_begin_object(json, "args");
        write_parameters(writer, selection);
        json_end_object(json);
    }
}

static const char *status_word(const struct call *call)
{
    if (call->status == CL_SUCCESS)
        return call->has_failed ? "FAILED" : "CL_SUCCESS";
    return api_status_is_named(call->status) ? api_status_name(call->status) : "UNKNOWN_ERROR";
}

static void write_outcome(struct writer *writer)
{
    const struct call *call = writer->call;
    struct json_writer *json = writer->json;
    if (is_text(writer)) {
        text_add(json->out, " = ");
        text_add(json->out, status_word(call));
        if (call->status)
            text_format(json->out, " (%d)", call->status);
        json->needs_comma = true;
    } else {
        json_put_word(json, "status", status_word(call));
        json_put_signed(json, "code", call->status);
    }
    if (call->row->made != ARG_NONE)
        write_value(writer, "result", call->row->made, call->result);
    if (!is_text(writer))
        json_begin_object(json, "out");
    write_parameters(writer, OUTPUTS);
    if (!is_text(writer))
        json_end_object(json);
}

void trace_log_entry(const struct call *call)
{
    struct log_line line;
    log_begin_at(&line, "enter", call->row->name, 'B', call->began_ns);
    write_invocation(&(struct writer){.json = log_values(&line), .call = call}, OBJECTS);
    log_finish(&line);
}

void trace_log_result(const struct call *call, uint64_t duration_ns)
{
    struct log_line line;
    log_begin_at(&line, "call", call->row->name, 'E', call->began_ns + call->duration_ns);
    struct writer writer = {.json = log_values(&line), .call = call};
    write_invocation(&writer, INPUTS);
    write_outcome(&writer);
    json_put_unsigned(&line.fields, "duration_ns", duration_ns);
    if (is_text(&writer)) {
        text_add(&line.text, " <");
        text_add_thousandths(&line.text, duration_ns);
        text_add(&line.text, " us>");
    }
    log_finish(&line);
}

void trace_log_error(struct call *call, bool is_harmless)
{
    struct log_line line;
    struct text place;
    log_begin(&line, is_harmless && log_options.format == FORMAT_TEXT ? "probe" : "error", status_word(call));
    if (!line.destinations)
        return;
    struct writer writer = {.json = log_values(&line), .call = call};
    write_invocation(&writer, INPUTS);
    write_outcome(&writer);

    text_init(&place);
    place_add_brief(&place, call_place(call));
    log_aside(&line, ", called from %s", place.data);
    text_free(&place);

    const struct code_place code = place_of_code(call->caller);
    json_put_string(&line.fields, "module", code.module);
    json_put_string(&line.fields, "symbol", code.symbol);
    json_put_unsigned(&line.fields, "offset", code.offset);
    if (is_harmless)
        json_put_bool(&line.fields, "harmless", true);
    log_finish(&line);
}
