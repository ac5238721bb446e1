#include "tools/report/values.h"

#include "base/escape.h"
#include "tools/report/names.h"

static enum escape_style style_of(const struct json_writer *json)
{
    return json->style == JSON_PLAIN ? ESCAPE_QUOTED : ESCAPE_JSON;
}

/* Gives the text to add the word to. json_quote_word ends it. */
static struct text *begin_word(struct json_writer *json, const char *key)
{
    json_begin_value(json, key);
    json_quote_word(json);
    return json->out;
}

void write_string(struct writer *writer, const char *key, const char *string, size_t length)
{
    struct text *out = writer->json->out;
    json_begin_value(writer->json, key);
    text_add_char(out, '"');
    escape_bytes(out, string, length < LONGEST_STRING_SHOWN ? length : LONGEST_STRING_SHOWN,
                 style_of(writer->json));
    text_add(out, length > LONGEST_STRING_SHOWN ? "...\"" : "\"");
}

void write_bytes(struct writer *writer, const char *key, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    struct text *out = begin_word(writer->json, key);
    text_add(out, "bytes:");
    for (size_t i = 0; i < size; i++)
        text_add_bytes(out, (char[]){digits[bytes[i] >> 4], digits[bytes[i] & 15]}, 2);
    json_quote_word(writer->json);
}

void write_object(struct writer *writer, const char *key, enum api_kind kind, const void *handle,
                  const struct object *object)
{
    struct json_writer *json = writer->json;
    if (!handle) {
        json_put_null(json, key);
        return;
    }
    struct text *out = begin_word(json, key);
    if (object) {
        text_add(out, object_kind_name(object->kind));
        text_add_char(out, '#');
        text_add_unsigned(out, object->number);
    } else if (kind >= ARG_SVM) {
        text_add(out,
                 "ptr"); /* An address would differ between runs, and tells nothing without a debugger. */
    } else {
        text_format(out, "%s@0x%llx", object_kind_name(kind), (unsigned long long)(uintptr_t)handle);
    }
    if (object && object->name) {
        const char *quote = json->style == JSON_PLAIN ? "\"" : "\\\"";
        text_add_char(out, ' ');
        text_add(out, quote);
        escape_string(out, object->name, style_of(json));
        text_add(out, quote);
    }
    json_quote_word(json);
}

void write_value(struct writer *writer, const char *key, enum api_kind kind, uint64_t value)
{
    if (kind <= ARG_POINTER) {
        const void *handle = (const void *)(uintptr_t)value;
        struct object *object = kind <= ARG_SVM ? objects_find(handle) : NULL;
        write_object(writer, key, kind, handle,
                     object && (kind != ARG_SVM || object->kind == kind) ? object : NULL);
        object_unpin(object);
    } else if (kind == ARG_UNSIGNED) {
        json_put_unsigned(writer->json, key, value);
    } else if (kind == ARG_SIGNED) {
        json_put_signed(writer->json, key, (cl_int)value);
    } else {
        names_add_value(begin_word(writer->json, key), kind, value);
        json_quote_word(writer->json);
    }
}
