#include "tools/line.h"

#include "base/digits.h"
#include "base/escape.h"
#include "os/os.h"
#include "record/log.h"
#include "tools/arguments.h"

static void write_argument(const struct writer *writer, unsigned i)
{
    const struct call *call = writer->call;
    enum api_kind kind = call->row->kinds[i];
    if (call->named >> i & 1)
        text_add_bytes(writer->out, call->entry.data + call->names[i].start, call->names[i].length);
    else if (kind < ARG_FIRST_INPUT || !call->words[i])
        write_value(writer, kind < ARG_FIRST_INPUT ? kind : ARG_POINTER, call->words[i]);
    else
        write_pointee(writer, i);
}

static void write_json_key(const struct writer *writer, unsigned i, bool is_first)
{
    const struct name_place *place = &writer->call->form->places[i];
    write_key(writer, form_parameter_names + place->start, place->length, is_first);
}

/* Most of a line is names, NULLs and small numbers, so those are put down without a call. */
static void write_text_parameters(const struct writer *writer, unsigned parameters, bool is_first)
{
    const struct call *call = writer->call;
    const struct name_place *places = call->form->places;
    struct text *out = writer->out;
    for (size_t comma = is_first ? 0 : strlen(", "); parameters; comma = strlen(", ")) {
        unsigned i = form_take_next(&parameters);
        enum api_kind kind = call->row->kinds[i];
        uint64_t word = call->words[i];
        char *at = text_reserve(out, TEXT_SHORT + 1 + DIGITS_ROOM);
        if (!at)
            return;
        at = put_short(at, form_parameter_names + places[i].start - comma, places[i].length + comma);
        *at++ = '=';
        if (kind == ARG_UNSIGNED) {
            text_end_at(out, put_unsigned(at, word));
        } else if (!word && (kind <= ARG_POINTER || kind >= ARG_FIRST_INPUT)) {
            text_end_at(out, PUT_LITERAL(at, "NULL"));
        } else {
            text_end_at(out, at);
            write_argument(writer, i);
        }
    }
}

static void write_parameters(const struct writer *writer, unsigned parameters, bool is_first)
{
    if (!writer->is_json) {
        write_text_parameters(writer, parameters, is_first);
        return;
    }
    for (; parameters; is_first = false) {
        unsigned i = form_take_next(&parameters);
        write_json_key(writer, i, is_first);
        write_argument(writer, i);
    }
}

static inline void begin_invocation(const struct writer *writer)
{
    const struct form *form = writer->call->form;
    if (writer->is_json)
        TEXT_ADD_LITERAL(writer->out, ",\"function\":\"");
    text_add_bytes(writer->out, form->name, form->name_length);
    if (writer->is_json)
        TEXT_ADD_LITERAL(writer->out, "\",\"args\":{");
    else
        text_add_char(writer->out, '(');
}

static void write_invocation(const struct writer *writer)
{
    begin_invocation(writer);
    write_parameters(writer, writer->call->form->inputs, true);
    text_add_char(writer->out, writer->is_json ? '}' : ')');
}

static unsigned outputs_asked_for(const struct call *call)
{
    unsigned asked = 0;
    for (unsigned outputs = call->form->outputs; outputs;) {
        unsigned i = form_take_next(&outputs);
        asked |= (unsigned)(call->words[i] != 0) << i;
    }
    return asked;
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
    else if (!call->has_failed)
        TEXT_ADD_LITERAL(writer->out, " = CL_SUCCESS");
    else
        text_format(writer->out, call->status ? " = %s (%d)" : " = %s", status_word(call), call->status);
    if (call->row->made != ARG_NONE) {
        write_key(writer, "result", strlen("result"), false);
        write_value(writer, call->row->made, call->result);
    }
    if (writer->is_json)
        TEXT_ADD_LITERAL(writer->out, ",\"out\":{");
    unsigned outputs = call->has_failed ? 0 : outputs_asked_for(call);
    if (outputs)
        write_parameters(writer, outputs, writer->is_json);
    if (writer->is_json)
        text_add_char(writer->out, '}');
}

/* Only objects are shown: nothing says yet that the pointers may be read. */
void line_of_entry(struct call *call, uint64_t time_ns)
{
    struct text *line = &call->entry;
    const struct writer writer = {line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(line, "enter", call->form->name, 'B', time_ns);
    begin_invocation(&writer);
    bool is_first = true;
    for (unsigned objects = call->form->objects; objects; is_first = false) {
        unsigned i = form_take_next(&objects);
        if (writer.is_json)
            write_json_key(&writer, i, is_first);
        else if (!is_first) /* a list of objects explains itself */
            TEXT_ADD_LITERAL(line, ", ");
        size_t start = line->length;
        bool is_tracked = write_object(&writer, call->row->kinds[i], call_pointer(call, i));
        call->named |= (unsigned)(is_tracked && !line->failed) << i;
        call->names[i].start = (uint16_t)start;
        call->names[i].length = (uint16_t)(line->length - start);
    }
    text_add_char(line, writer.is_json ? '}' : ')');
}

void line_of_call(struct text *line, const struct call *call)
{
    const struct writer writer = {line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(line, "call", call->form->name, 'E', call->began_ns + call->duration_ns);
    write_invocation(&writer);
    write_outcome(&writer);
    if (writer.is_json) {
        TEXT_ADD_LITERAL(line, ",\"duration_ns\":");
        text_add_unsigned(line, call->duration_ns);
    } else {
        TEXT_ADD_LITERAL(line, " <");
        text_add_thousandths(line, call->duration_ns);
        TEXT_ADD_LITERAL(line, " us>");
    }
}

__attribute__((cold)) void place_find(struct place *place, const void *return_address)
{
    const char *instruction = (const char *)return_address - 1; /* a call may be a function's last */
    struct os_module module;
    size_t offset = 0;
    text_init(&place->module);
    text_init(&place->symbol);
    text_init(&place->description);
    place->offset = 0;
    if (!os_module_at(instruction, &module)) {
        text_add(&place->description, "code outside any library");
        return;
    }
    text_add(&place->module, module.path);
    place->offset = (uintptr_t)instruction - module.base;
    if (os_symbol_at(instruction, &place->symbol, &offset))
        text_format(&place->description, "%s+0x%lx in ", place->symbol.data, (unsigned long)offset);
    text_format(&place->description, "%s+0x%lx", module.path, (unsigned long)place->offset);
}

void place_free(struct place *place)
{
    text_free(&place->module);
    text_free(&place->symbol);
    text_free(&place->description);
}

__attribute__((cold)) void line_log_error(const struct call *call, const char *kernel_name)
{
    struct text line;
    struct place place;
    const struct writer writer = {&line, call, settings.format != FORMAT_TEXT, kernel_name};
    place_find(&place, call->caller);
    log_line_begin(&line, "error", status_word(call), 'i', os_monotonic_ns());
    write_invocation(&writer);
    write_outcome(&writer);
    if (writer.is_json) {
        text_add(&line, ",\"module\":");
        escape_json_string(&line, place.module.data);
        text_add(&line, ",\"symbol\":");
        escape_json_string(&line, place.symbol.data);
        text_format(&line, ",\"offset\":%lu", (unsigned long)place.offset);
    } else {
        text_add(&line, ", called from ");
        escape_string(&line, place.description.data, ESCAPE_PROSE);
    }
    log_line_finish(&line);
    text_free(&line);
    place_free(&place);
}
