/* The one writer of JSON. It adds to a `struct text`, and sets the commas, quotes and escapes.
 *
 *     struct json_writer json = {.out = &text, .style = JSON_COMPACT};
 *     json_begin_object(&json, NULL);
 *     json_put_string(&json, "name", name);
 *     json_end_object(&json);
 *
 * `key` names a member of an object, and is NULL for an item of an array or for the outermost value. Keys are
 * our own words, and are not escaped. A writer whose `out` is NULL writes nothing. */
#ifndef CLUTCH_BASE_JSON_WRITER_H
#define CLUTCH_BASE_JSON_WRITER_H

#include "base/text.h"

enum json_style {
    JSON_COMPACT, /* one line, with no blanks */
    JSON_ROOMY,   /* a line for each member of the outermost object, and for each object in an array */
    JSON_PLAIN, /* not JSON, but the same values for people: `{flags=CL_MAP_READ, sizes=[1, 2], ptr=NULL}` */
};

struct json_writer {
    struct text *out;
    enum json_style style;
    /* These two start as 0. */
    unsigned depth;
    bool needs_comma;
};

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

/* Any bytes are safe. A NULL string is written as null. */
void json_put_string(struct json_writer *json, const char *key, const char *string);
/* A string that needs no escape, such as a constant's name. JSON_PLAIN gives it no quotes. */
void json_put_word(struct json_writer *json, const char *key, const char *word);
void json_put_unsigned(struct json_writer *json, const char *key, uint64_t number);
void json_put_signed(struct json_writer *json, const char *key, int64_t number);
/* Writes 1234 with 3 decimals as 1.234, whatever the locale. */
void json_put_decimal(struct json_writer *json, const char *key, int64_t scaled, unsigned decimals);
void json_put_bool(struct json_writer *json, const char *key, bool truth);
void json_put_null(struct json_writer *json, const char *key);
/* A value that is JSON already. */
void json_put_raw(struct json_writer *json, const char *key, const char *value);

/* Writes only the comma and the key, for a caller that adds the value to `out` itself. False if there is no
 * `out`. */
bool json_begin_value(struct json_writer *json, const char *key);
/* In an array of names and values: JSON_PLAIN joins the last item and the next with `=`. */
void json_pair_with_next(struct json_writer *json);
/* Opens or closes a word that is added to `out` in pieces. */
static inline void json_quote_word(struct json_writer *json)
{
    if (json->style != JSON_PLAIN && json->out)
        text_add_char(json->out, '"');
}

#endif
