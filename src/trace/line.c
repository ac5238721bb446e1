#include "trace/line.h"

#include "base/escape.h"
#include "base/keep.h"
#include "os/os.h"
#include "report/log.h"
#include "trace/arguments.h"

/* Each function's parameter names, as "first, second, third". */
#define SPELL(...) #__VA_ARGS__
#define SPELL_NAMES(...) API_INVOKE(SPELL, API_ARGUMENTS(__VA_ARGS__))
static const char parameter_names[] = {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    SPELL_NAMES(__VA_ARGS__) "\0"
#include "api/functions.h"
    "                                " /* for text_add_short to read into */
};

/* Where each name is in that. */
static struct name_place {
    uint16_t start, length;
} (*name_places)[API_MOST_PARAMETERS];

bool line_prepare(void)
{
    name_places = keep_bytes(API_SLOT_COUNT * sizeof *name_places);
    const char *names = parameter_names;
    for (unsigned slot = 0; name_places && slot < API_SLOT_COUNT; slot++, names++) {
        for (struct name_place *place = name_places[slot]; *names; place++) {
            names += strspn(names, ", ");
            *place = (struct name_place){(uint16_t)(names - parameter_names), (uint16_t)strcspn(names, ", ")};
            names += place->length;
        }
    }
    return name_places != NULL;
}

/* Those whose kinds lie from `first` up to, but without, `end`. */
static void write_parameters(const struct writer *writer, enum api_kind first, enum api_kind end,
                             bool is_first)
{
    const struct call *call = writer->call;
    for (unsigned i = 0; i < call->row->parameter_count; i++) {
        enum api_kind kind = call->row->kinds[i];
        if (kind < first || kind >= end || (kind >= ARG_FIRST_OUTPUT && !call->words[i]))
            continue;
        const struct name_place *place = &name_places[call->slot][i];
        if (writer->is_json) {
            write_key(writer, parameter_names + place->start, place->length, is_first);
        } else {
            if (!is_first)
                TEXT_ADD_LITERAL(writer->out, ", ");
            if (end != ARG_SVM) { /* a list of objects explains itself */
                text_add_short(writer->out, parameter_names + place->start, place->length);
                text_add_char(writer->out, '=');
            }
        }
        if (kind < ARG_FIRST_INPUT || !call->words[i])
            write_value(writer, kind < ARG_FIRST_INPUT ? kind : ARG_POINTER, call->words[i]);
        else
            write_pointee(writer, i);
        is_first = false;
    }
}

static void write_invocation(const struct writer *writer, enum api_kind end)
{
    if (writer->is_json)
        TEXT_ADD_LITERAL(writer->out, ",\"function\":\"");
    text_add(writer->out, api_name(writer->call->slot));
    if (writer->is_json)
        TEXT_ADD_LITERAL(writer->out, "\",\"args\":");
    text_add_char(writer->out, writer->is_json ? '{' : '(');
    write_parameters(writer, ARG_PLATFORM, end, true);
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
    if (!call->has_failed)
        write_parameters(writer, ARG_FIRST_OUTPUT, ARG_ERRCODE, writer->is_json);
    if (writer->is_json)
        text_add_char(writer->out, '}');
}

/* Only objects are shown: nothing says yet that the pointers may be read. */
void line_of_entry(struct text *line, const struct call *call, uint64_t time_ns)
{
    const struct writer writer = {line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(line, "enter", api_name(call->slot), 'B', time_ns);
    write_invocation(&writer, ARG_SVM);
}

void line_of_call(struct text *line, const struct call *call)
{
    const struct writer writer = {line, call, settings.format != FORMAT_TEXT, NULL};
    log_line_begin(line, "call", api_name(call->slot), 'E', call->began_ns + call->duration_ns);
    write_invocation(&writer, ARG_FIRST_OUTPUT);
    write_outcome(&writer);
    if (writer.is_json) {
        TEXT_ADD_LITERAL(line, ",\"duration_ns\":");
        text_add_unsigned(line, call->duration_ns);
    } else {
        TEXT_ADD_LITERAL(line, " <");
        text_add_fixed(line, call->duration_ns, 3);
        TEXT_ADD_LITERAL(line, " us>");
    }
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
    write_invocation(&writer, ARG_FIRST_OUTPUT);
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
