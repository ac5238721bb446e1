#include "trace/line.h"

#include "base/escape.h"
#include "os/os.h"
#include "report/log.h"
#include "trace/arguments.h"

/* Each function's parameter names, as "first, second, third". */
#define SPELL(...) #__VA_ARGS__
#define SPELL_NAMES(...) API_INVOKE(SPELL, API_ARGUMENTS(__VA_ARGS__))
static const struct parameter_names {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    char name[sizeof SPELL_NAMES(__VA_ARGS__)];
#include "api/functions.h"
} parameter_names = {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) SPELL_NAMES(__VA_ARGS__),
#include "api/functions.h"
};

static const uint16_t parameter_name_offsets[] = {
#define API_FUNCTION(slot, name, ...) offsetof(struct parameter_names, name),
#include "api/functions.h"
};

enum selection { OBJECTS, INPUTS, OUTPUTS };

static bool is_selected(const struct call *call, unsigned i, enum selection selection)
{
    enum api_kind kind = call->row->kinds[i];
    if (selection == OUTPUTS)
        return kind >= ARG_FIRST_OUTPUT && kind != ARG_ERRCODE && call->words[i];
    return kind < (selection == OBJECTS ? ARG_SVM : ARG_FIRST_OUTPUT);
}

static void write_parameters(const struct writer *writer, enum selection selection, bool is_first)
{
    const struct call *call = writer->call;
    const char *names = (const char *)&parameter_names + parameter_name_offsets[call->slot];
    for (unsigned i = 0; i < call->row->parameter_count; i++) {
        char name[32];
        size_t length = 0;
        for (; *names && *names != ','; names++)
            if (*names != ' ')
                name[length++] = *names;
        name[length] = '\0';
        names += *names == ',';
        if (is_selected(call, i, selection)) {
            write_key(writer, name, is_first);
            write_argument(writer, i);
            is_first = false;
        }
    }
}

static void write_invocation(const struct writer *writer, enum selection selection)
{
    text_add(writer->out, writer->is_json ? ",\"function\":\"" : "");
    text_add(writer->out, api_name(writer->call->slot));
    text_add(writer->out, writer->is_json ? "\",\"args\":{" : "(");
    write_parameters(writer, selection, true);
    text_add_char(writer->out, writer->is_json ? '}' : ')');
}

static const char *status_word(const struct call *call)
{
    if (!call->has_failed)
        return "CL_SUCCESS";
    return call->status == CL_SUCCESS          ? "FAILED"
           : api_status_is_named(call->status) ? api_status_name(call->status)
                                               : "UNKNOWN_ERROR";
}

static void write_outcome(const struct writer *writer)
{
    const struct call *call = writer->call;
    text_add(writer->out, writer->is_json ? ",\"status\":" : " = ");
    write_word(writer, status_word(call));
    if (writer->is_json || call->status != CL_SUCCESS) {
        text_add(writer->out, writer->is_json ? ",\"code\":" : " (");
        text_add_signed(writer->out, call->status);
        text_add(writer->out, writer->is_json ? "" : ")");
    }
    if (call->row->made != ARG_NONE) {
        write_key(writer, "result", false);
        write_value(writer, call->row->made, call->result);
    }
    text_add(writer->out, writer->is_json ? ",\"out\":{" : "");
    if (!call->has_failed)
        write_parameters(writer, OUTPUTS, writer->is_json);
    text_add(writer->out, writer->is_json ? "}" : "");
}

void line_log_entry(const struct call *call, uint64_t time_ns)
{
    struct text line;
    const struct writer writer = {&line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(&line, "enter", api_name(call->slot), 'B', time_ns);
    write_invocation(&writer, OBJECTS);
    log_line_finish(&line);
}

void line_log_call(const struct call *call)
{
    struct text line;
    const struct writer writer = {&line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(&line, "call", api_name(call->slot), 'E', call->began_ns + call->duration_ns);
    write_invocation(&writer, INPUTS);
    write_outcome(&writer);
    text_add(&line, writer.is_json ? ",\"duration_ns\":" : " <");
    text_add_fixed(&line, call->duration_ns, writer.is_json ? 0 : 3);
    text_add(&line, writer.is_json ? "" : " us>");
    log_line_finish(&line);
}

void place_find(struct place *place, const void *return_address)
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

void line_log_error(const struct call *call, const char *kernel_name)
{
    struct text line;
    struct place place;
    const struct writer writer = {&line, call, settings.format != FORMAT_TEXT, kernel_name};
    place_find(&place, call->caller);
    log_line_begin(&line, "error", status_word(call), 'i', os_monotonic_ns());
    write_invocation(&writer, INPUTS);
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
    place_free(&place);
}
