/* What the examining child tells its parent. Messages share a pipe with whatever the drivers print, which
 * thereby falls between the messages of the stage that printed it.
 *
 * A message is a kind and some named fields. It is not JSON, because a path need not be UTF-8 and must
 * arrive unchanged. examine.c sends these kinds, and transcript.c reads them:
 *
 * - stage: a step is about to begin. Its `id` numbers the entries of discovery, and its `device` is -1
 *   except during a kernel test.
 * - handlers: the signal handlers that were replaced in the stage that has just ended.
 * - record: the verdict on one entry.
 * - platform; device, of the last platform; property and result, of the last device.
 * - done. */
#ifndef CLUTCH_CLI_MESSAGES_H
#define CLUTCH_CLI_MESSAGES_H

#include "cli/common.h"

/* The hidden flag that makes `clutch` the child, and the child's main function. */
#define EXAMINE_COMMAND "--examine"
int command_examine(char **arguments);

struct message_field {
    const char *name, *value;
};

struct message {
    const char *kind;
    struct list fields; /* of struct message_field */
};

/* The last of `fields` has no name. */
void message_send(FILE *channel, const char *kind, const struct message_field *fields);

struct message_sink {
    void (*take_message)(void *context, const struct message *message);
    void (*take_printed)(void *context, struct span printed);
    void *context;
};
/* Takes all that is whole off the front of `pending`, and hands it to the sink in order. */
void messages_digest(struct text *pending, const struct message_sink *sink);

/* A field that is missing gives "" and 0. */
const char *message_text(const struct message *message, const char *name);
int message_integer(const struct message *message, const char *name);

#endif
