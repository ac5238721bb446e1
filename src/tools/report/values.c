#include "tools/report/values.h"

#include "base/escape.h"
#include "tools/report/names.h"

static void quote(const struct writer *writer)
{
    text_add(writer->out, writer->is_json ? "\"" : "");
}

void write_word(const struct writer *writer, const char *word)
{
    text_format(writer->out, writer->is_json ? "\"%s\"" : "%s", word);
}

void write_key(const struct writer *writer, const char *name, bool is_first)
{
    text_add(writer->out, is_first ? "" : writer->is_json ? "," : ", ");
    text_format(writer->out, writer->is_json ? "\"%s\":" : "%s=", name);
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
    quote(writer);
    text_add(writer->out, "bytes:");
    for (size_t i = 0; i < size; i++)
        text_format(writer->out, "%02x", bytes[i]);
    quote(writer);
}

void write_object(const struct writer *writer, enum api_kind kind, const void *handle,
                  const struct object *object)
{
    if (!handle) {
        text_add(writer->out, writer->is_json ? "null" : "NULL");
        return;
    }
    quote(writer);
    if (object)
        text_format(writer->out, "%s#%llu", object_kind_name(object->kind),
                    (unsigned long long)object->number);
    else if (kind >=
             ARG_SVM) /* An address would differ between runs, and tells nothing without a debugger. */
        text_add(writer->out, "ptr");
    else
        text_format(writer->out, "%s@0x%llx", object_kind_name(kind), (unsigned long long)(uintptr_t)handle);
    if (object && object->name) {
        text_add(writer->out, writer->is_json ? " \\\"" : " \"");
        escape_string(writer->out, object->name, writer->is_json ? ESCAPE_JSON : ESCAPE_QUOTED);
        text_add(writer->out, writer->is_json ? "\\\"" : "\"");
    }
    quote(writer);
}

void write_value(const struct writer *writer, enum api_kind kind, uint64_t value)
{
    if (kind <= ARG_POINTER) {
        const void *handle = (const void *)(uintptr_t)value;
        struct object *object = kind <= ARG_SVM ? objects_find(handle) : NULL;
        write_object(writer, kind, handle,
                     object && (kind != ARG_SVM || object->kind == kind) ? object : NULL);
        object_unpin(object);
    } else if (kind == ARG_UNSIGNED || kind == ARG_SIGNED) {
        names_add_value(writer->out, kind, value);
    } else {
        quote(writer);
        names_add_value(writer->out, kind, value);
        quote(writer);
    }
}
