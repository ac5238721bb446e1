#include "cli/examine/messages.h"

#include <stdlib.h>

/* ASCII's separators frame a message: START KIND SEPARATOR NAME=VALUE ... END. */
static const char start_mark[] = "\036clutch\037";
enum { SEPARATOR = '\037', END = '\035' };

void message_send(FILE *channel, const char *kind, const struct message_field *fields)
{
    struct text message;
    text_init(&message);
    text_format(&message, "%s%s", start_mark, kind);
    for (; fields->name; fields++) {
        text_format(&message, "%c%s=", SEPARATOR, fields->name);
        for (const char *c = fields->value; *c; c++)
            text_add_bytes(&message, *c >= END && *c <= SEPARATOR ? "?" : c, 1);
    }
    text_add_char(&message, END);
    fflush(NULL); /* What a driver has printed belongs before this. */
    fwrite(message.data, 1, message.length, channel);
    fflush(channel);
    text_free(&message);
}

static struct message parse(const char *rest)
{
    struct message message = {.kind = ""};
    struct span part;
    if (span_next(&rest, SEPARATOR, &part))
        message.kind = keep_span(part.start, part.length);
    while (span_next(&rest, SEPARATOR, &part)) {
        const char *equals = memchr(part.start, '=', part.length);
        if (!equals)
            continue;
        struct message_field *field = allocate(sizeof *field);
        size_t name_length = (size_t)(equals - part.start);
        field->name = keep_span(part.start, name_length);
        field->value = keep_span(equals + 1, part.length - name_length - 1);
        list_append(&message.fields, field);
    }
    return message;
}

void messages_digest(struct text *pending, const struct message_sink *sink)
{
    const size_t mark_length = strlen(start_mark);
    const char *at = pending->data, *end = at + pending->length;
    while (at < end) {
        const char *start = memchr(at, start_mark[0], (size_t)(end - at));
        sink->take_printed(sink->context, (struct span){at, (size_t)((start ? start : end) - at)});
        at = start ? start : end;
        if ((size_t)(end - at) < mark_length)
            break;
        if (memcmp(at, start_mark, mark_length) != 0) {
            at++;
            continue;
        }
        const char *stop = memchr(at, END, (size_t)(end - at));
        if (!stop)
            break;
        struct message message = parse(keep_span(at + mark_length, (size_t)(stop - at) - mark_length));
        sink->take_message(sink->context, &message);
        at = stop + 1;
    }
    memmove(pending->data, at, (size_t)(end - at));
    text_truncate(pending, (size_t)(end - at));
}

const char *message_text(const struct message *message, const char *name)
{
    const struct message_field *field;
    LIST_EACH (field, &message->fields)
        if (strcmp(field->name, name) == 0)
            return field->value;
    return "";
}

int message_integer(const struct message *message, const char *name)
{
    return (int)strtol(message_text(message, name), NULL, 10);
}
