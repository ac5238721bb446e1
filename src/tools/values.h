/* Writes single values, as text or as JSON. */
#ifndef CLUTCH_TOOLS_VALUES_H
#define CLUTCH_TOOLS_VALUES_H

#include "base/text.h"
#include "tools/call.h"

struct writer {
    struct text *out;
    const struct call *call;
    bool is_json;
    const char *kernel_name; /* for the call's kernel, when objects are not being tracked */
};

/* A word that JSON needs in quotes. */
void write_word(const struct writer *writer, const char *word);
/* Cut short if it is long. */
void write_string(const struct writer *writer, const char *string, size_t length);
/* Any kind below ARG_FIRST_INPUT. */
void write_value(const struct writer *writer, enum api_kind kind, uint64_t value);
/* Says whether it is one that is being tracked, and so has a name. */
bool write_object(const struct writer *writer, enum api_kind kind, const void *handle);
enum { MOST_BYTES = 32 };
void write_bytes(const struct writer *writer, const unsigned char *bytes, size_t size);

/* `name=` or `"name":`, after a comma unless it is the first. */
void write_key(const struct writer *writer, const char *name, size_t length, bool is_first);

#endif
