/* A small JSON reader, for the logs of a job and for reports that were saved earlier. */
#ifndef CLUTCH_CLI_JSON_H
#define CLUTCH_CLI_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum json_type { JSON_NULL, JSON_FALSE, JSON_TRUE, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

struct json {
    enum json_type type;
    const char *key;    /* if it is a member of an object */
    const char *text;   /* a string without its escapes, or a number as it was written */
    struct json *first; /* the first item or member */
    struct json *next;  /* the one after this in its array or object */
};

/* NULL unless the text is exactly one value. The result does not point into `text`. */
struct json *json_parse(const char *text, size_t length);
/* The same, and with NULL it gives the offset of the first byte that is wrong. */
struct json *json_parse_to_fault(const char *text, size_t length, size_t *fault_at);
void json_free(struct json *value);

/* These take NULL, and treat a member that is missing or of another type as absent. */
const struct json *json_member(const struct json *object, const char *key);
/* "" if it is absent. */
const char *json_string(const struct json *object, const char *key);
/* 0 if it is absent or negative. */
uint64_t json_unsigned(const struct json *object, const char *key);
/* 0 if it is absent. */
double json_number(const struct json *object, const char *key);

static inline const struct json *json_first(const struct json *container)
{
    return container ? container->first : NULL;
}

#define JSON_EACH(item, container) \
    for (const struct json *item = json_first(container); item; item = item->next)

#endif
