/* Writes single values of a call, in any style of base/json_writer.h. `key` is as there. */
#ifndef CLUTCH_TOOLS_REPORT_VALUES_H
#define CLUTCH_TOOLS_REPORT_VALUES_H

#include "base/json_writer.h"
#include "tools/call.h"
#include "tools/report/peek.h"

enum { LONGEST_STRING_SHOWN = 200, MOST_BYTES = 32 };

struct writer {
    struct json_writer *json;
    const struct call *call;
    struct peeker peeker;
};

/* Cut short if it is long. */
void write_string(struct writer *writer, const char *key, const char *string, size_t length);
/* Any kind below ARG_FIRST_INPUT. */
void write_value(struct writer *writer, const char *key, enum api_kind kind, uint64_t value);
/* `object` is what the model knows of the handle, or NULL. */
void write_object(struct writer *writer, const char *key, enum api_kind kind, const void *handle,
                  const struct object *object);
void write_bytes(struct writer *writer, const char *key, const unsigned char *bytes, size_t size);

#endif
