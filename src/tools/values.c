#include "tools/values.h"

#include "base/digits.h"
#include "base/escape.h"
#include "tools/names.h"

enum { LONGEST_STRING_SHOWN = 200 };

static void quote(const struct writer *writer)
{
    if (writer->is_json)
        text_add_char(writer->out, '"');
}

void write_word(const struct writer *writer, const char *word)
{
    quote(writer);
    text_add(writer->out, word);
    quote(writer);
}

void write_key(const struct writer *writer, const char *name, size_t length, bool is_first)
{
    if (writer->is_json) {
        text_add(writer->out, is_first ? "\"" : ",\"");
        text_add_bytes(writer->out, name, length);
        TEXT_ADD_LITERAL(writer->out, "\":");
        return;
    }
    if (!is_first)
        TEXT_ADD_LITERAL(writer->out, ", ");
    text_add_bytes(writer->out, name, length);
    text_add_char(writer->out, '=');
}

void write_string(const struct writer *writer, const char *string, size_t length)
{
    text_add_char(writer->out, '"');
    escape_bytes(writer->out, string, length < LONGEST_STRING_SHOWN ? length : LONGEST_STRING_SHOWN,
                 writer->is_json ? ESCAPE_JSON : ESCAPE_QUOTED);
    text_add(writer->out, length > LONGEST_STRING_SHOWN ? "...\"" : "\"");
}

void write_bytes(const struct writer *writer, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    quote(writer);
    char *at = text_reserve(writer->out, strlen("bytes:") + 2 * size);
    if (!at)
        return;
    at = PUT_LITERAL(at, "bytes:");
    for (size_t i = 0; i < size; i++) {
        *at++ = digits[bytes[i] >> 4];
        *at++ = digits[bytes[i] & 15];
    }
    text_end_at(writer->out, at);
    quote(writer);
}

static void add_label(const struct writer *writer, const char *label)
{
    if (!label || !*label)
        return;
    text_add(writer->out, writer->is_json ? " \\\"" : " \"");
    escape_string(writer->out, label, writer->is_json ? ESCAPE_JSON : ESCAPE_QUOTED);
    text_add(writer->out, writer->is_json ? "\\\"" : "\"");
}

static void add_number(struct text *out, const struct object_facts *facts)
{
    char *at = text_reserve(out, TEXT_SHORT + DIGITS_ROOM);
    if (!at)
        return;
    for (const char *letter = object_kind_name(facts->kind); *letter; letter++)
        *at++ = *letter;
    *at = '#';
    text_end_at(out, put_unsigned(at + 1, facts->number));
}

static bool add_object(const struct writer *writer, enum api_kind kind, const void *handle)
{
    const struct call *call = writer->call;
    struct object_facts found;
    const struct object_facts *facts = NULL;
    if (call->released && handle == call_pointer(call, call->row->parameter_count - 1U))
        facts = objects_facts(call->released);
    else if (objects_find(handle, &found))
        facts = &found;

    if (facts) {
        add_number(writer->out, facts);
        if (facts->label[0])
            add_label(writer, facts->label);
    } else if (kind == ARG_SVM) {
        text_add(writer->out, "ptr");
    } else {
        text_format(writer->out, "%s@0x%llx", object_kind_name(kind), (unsigned long long)(uintptr_t)handle);
        add_label(writer, kind == ARG_KERNEL ? writer->kernel_name : NULL);
    }
    return facts != NULL;
}

static void write_null(const struct writer *writer)
{
    text_add_bytes(writer->out, writer->is_json ? "null" : "NULL", 4);
}

bool write_object(const struct writer *writer, enum api_kind kind, const void *handle)
{
    if (!handle) {
        write_null(writer);
        return false;
    }
    quote(writer);
    bool is_tracked = add_object(writer, kind, handle);
    quote(writer);
    return is_tracked;
}

static void add_execution_status(struct text *out, cl_int status)
{
    static const char names[][13] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
    if (status >= 0 && status <= CL_QUEUED)
        text_add(out, names[status]);
    else if (api_status_is_named(status))
        text_add(out, api_status_name(status));
    else
        text_add_signed(out, status);
}

static void add_named(const struct writer *writer, enum api_kind kind, uint64_t value)
{
    switch (kind) {
    /* An address would differ between runs, and tells nothing without a debugger. */
    case ARG_POINTER: text_add(writer->out, "ptr"); break;
    case ARG_HEX: text_add_hex(writer->out, value); break;
    case ARG_BOOL: text_add(writer->out, value ? "CL_TRUE" : "CL_FALSE"); break;
    case ARG_ENUM: names_add_enum(writer->out, value); break;
    case ARG_EXECUTION_STATUS: add_execution_status(writer->out, (cl_int)value); break;
    default: names_add_bits(writer->out, kind, value);
    }
}

void write_value(const struct writer *writer, enum api_kind kind, uint64_t value)
{
    if (kind <= ARG_SVM) {
        write_object(writer, kind, (const void *)(uintptr_t)value);
    } else if (kind <= ARG_POINTER && !value) {
        write_null(writer);
    } else if (kind == ARG_UNSIGNED) {
        text_add_unsigned(writer->out, value);
    } else if (kind == ARG_SIGNED) {
        text_add_signed(writer->out, (cl_int)value);
    } else {
        quote(writer);
        add_named(writer, kind, value);
        quote(writer);
    }
}
