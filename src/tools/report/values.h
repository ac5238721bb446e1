/* Writes single values, as text or as JSON. */
#ifndef CLUTCH_TOOLS_REPORT_VALUES_H
#define CLUTCH_TOOLS_REPORT_VALUES_H

#include "tools/call.h"

enum { LONGEST_STRING_SHOWN = 200, MOST_BYTES = 32 };

struct writer {
    struct text *out;
    const struct call *call;
    bool is_json;
};

/* A word that JSON needs in quotes. */
void write_word(const struct writer *writer, const char *word);
/* Cut short if it is long. */
void write_string(const struct writer *writer, const char *string, size_t length);
/* Any kind below ARG_FIRST_INPUT. */
void write_value(const struct writer *writer, enum api_kind kind, uint64_t value);
/* `object` is what the model knows of the handle, or NULL. */
void write_object(const struct writer *writer, enum api_kind kind, const void *handle,
                  const struct object *object);
void write_bytes(const struct writer *writer, const unsigned char *bytes, size_t size);
/* `name=` or `"name":`, after a comma unless it is the first. */
void write_key(const struct writer *writer, const char *name, bool is_first);

#endif
