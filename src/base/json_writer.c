#include "base/json_writer.h"

#include "base/escape.h"

static void begin_value(struct json_writer *json, const char *key, bool starts_line)
{
    struct text *out = json->out;
    if (json->style == JSON_ROOMY && (starts_line || json->depth == 1))
        text_format(out, "%s\n%*s", json->needs_comma ? "," : "", 2 * (int)json->depth, "");
    else if (json->needs_comma && json->style == JSON_COMPACT)
        text_add(out, ",");
    else if (json->needs_comma)
        text_add(out, ", ");
    json->needs_comma = true;
    if (key && json->style == JSON_PLAIN) {
        text_add(out, key);
        text_add(out, "=");
    } else if (key) {
        text_add(out, "\"");
        text_add(out, key);
        text_add_bytes(out, "\": ", json->style == JSON_ROOMY ? 3 : 2);
    }
}

bool json_begin_value(struct json_writer *json, const char *key)
{
    if (json->out)
        begin_value(json, key, false);
    return json->out != NULL;
}

void json_pair_with_next(struct json_writer *json)
{
    if (!json->out || json->style != JSON_PLAIN)
        return;
    text_add_char(json->out, '=');
    json->needs_comma = false;
}

static void open_with(struct json_writer *json, const char *key, char bracket)
{
    if (!json->out)
        return;
    begin_value(json, key, bracket == '{' && !key && json->depth);
    text_add_char(json->out, bracket);
    json->depth++;
    json->needs_comma = false;
}

static void close_with(struct json_writer *json, char bracket)
{
    if (!json->out)
        return;
    if (--json->depth == 0 && json->style == JSON_ROOMY)
        text_add_char(json->out, '\n');
    text_add_char(json->out, bracket);
    json->needs_comma = true;
}

void json_begin_object(struct json_writer *json, const char *key)
{
    open_with(json, key, '{');
}

void json_end_object(struct json_writer *json)
{
    close_with(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
    open_with(json, key, '[');
}

void json_end_array(struct json_writer *json)
{
    close_with(json, ']');
}

void json_put_string(struct json_writer *json, const char *key, const char *string)
{
    if (!string) {
        json_put_null(json, key);
    } else if (json_begin_value(json, key)) {
        text_add_char(json->out, '"');
        escape_string(json->out, string, json->style == JSON_PLAIN ? ESCAPE_QUOTED : ESCAPE_JSON);
        text_add_char(json->out, '"');
    }
}

void json_put_word(struct json_writer *json, const char *key, const char *word)
{
    if (!json_begin_value(json, key))
        return;
    json_quote_word(json);
    text_add(json->out, word);
    json_quote_word(json);
}

void json_put_unsigned(struct json_writer *json, const char *key, uint64_t number)
{
    if (json_begin_value(json, key))
        text_add_unsigned(json->out, number);
}

void json_put_signed(struct json_writer *json, const char *key, int64_t number)
{
    if (json_begin_value(json, key))
        text_add_signed(json->out, number);
}

void json_put_decimal(struct json_writer *json, const char *key, int64_t scaled, unsigned decimals)
{
    if (!json_begin_value(json, key))
        return;
    if (scaled < 0)
        text_add_char(json->out, '-');
    text_add_decimal(json->out, scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled, decimals);
}

void json_put_bool(struct json_writer *json, const char *key, bool truth)
{
    json_put_raw(json, key, truth ? "true" : "false");
}

void json_put_null(struct json_writer *json, const char *key)
{
    json_put_raw(json, key, json->style == JSON_PLAIN ? "NULL" : "null");
}

void json_put_raw(struct json_writer *json, const char *key, const char *value)
{
    if (json_begin_value(json, key))
        text_add(json->out, value);
}
