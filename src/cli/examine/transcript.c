#include "cli/examine/transcript.h"

#include "cli/examine/messages.h"
#include "discover/stage.h"

#include <stdlib.h>

enum { MOST_FIELDS = 16, LONGEST_PRINTED = 2000, KERNEL_PATIENCE = 3, PROGRESS_AFTER_MS = 500 };

/* What a candidate did before its record came. */
struct conduct {
    int id;
    const char *printed, *handlers;
    uint64_t device_ns;
};

struct reader {
    struct transcript transcript;
    const struct survey_plan *plan;
    struct list conducts;
    struct seen_platform *platform;
    struct seen_device *device;
    uint64_t stage_began;
    bool shows_progress;
};

static int integer(const char *field)
{
    return (int)strtol(field, NULL, 10);
}

static struct conduct *conduct_of(struct reader *reader, int id)
{
    struct conduct *conduct;
    LIST_EACH (conduct, &reader->conducts)
        if (conduct->id == id)
            return conduct;
    conduct = allocate(sizeof *conduct);
    *conduct = (struct conduct){id, "", "", 0};
    list_append(&reader->conducts, conduct);
    return conduct;
}

static const char *extended(const char *text, struct span more)
{
    size_t room = strlen(text) < LONGEST_PRINTED ? LONGEST_PRINTED - strlen(text) : 0;
    return room && more.length
               ? keep_format("%s%.*s", text, (int)(more.length < room ? more.length : room), more.start)
               : text;
}

static void note_printed(struct reader *reader, struct span printed)
{
    struct transcript *transcript = &reader->transcript;
    transcript->last_words = extended(transcript->last_words, printed);
    if (transcript->device < 0 && printed.length) {
        struct conduct *conduct = conduct_of(reader, transcript->id);
        conduct->printed = extended(conduct->printed, printed);
    }
}

static void note_stage(struct reader *reader, char **fields)
{
    struct transcript *transcript = &reader->transcript;
    uint64_t now = os_monotonic_ns();
    if (strcmp(transcript->phrase, stage_phrase(STAGE_DEVICES)) == 0)
        conduct_of(reader, transcript->id)->device_ns += now - reader->stage_began;
    reader->stage_began = now;
    transcript->id = integer(fields[0]);
    transcript->device = integer(fields[1]);
    transcript->phrase = fields[2];
    transcript->last_words = "";
    transcript->limit_s = reader->plan->limit_s * (transcript->device < 0 ? 1 : KERNEL_PATIENCE);
}

static void note_record(struct reader *reader, char **fields)
{
    struct seen_record *seen = allocate(sizeof *seen);
    clutch_verdict verdict = (clutch_verdict)integer(fields[2]);
    *seen = (struct seen_record){.id = integer(fields[0]),
                                 .origin = (enum origin)integer(fields[12]),
                                 .is_plain = integer(fields[13]),
                                 .file = fields[8]};
    seen->record = (clutch_record){sizeof seen->record,
                                   (clutch_kind)integer(fields[1]),
                                   verdict,
                                   verdict_name(verdict),
                                   fields[4],
                                   fields[5],
                                   fields[6],
                                   fields[7],
                                   fields[9],
                                   (cl_bool)integer(fields[3]),
                                   (cl_uint)integer(fields[10]),
                                   strtoull(fields[11], NULL, 10)};
    list_append(&reader->transcript.survey.records, seen);
}

static void note_platform(struct reader *reader, char **fields)
{
    struct survey *survey = &reader->transcript.survey;
    reader->platform = allocate(sizeof *reader->platform);
    *reader->platform = (struct seen_platform){
        .driver = survey_record(survey, integer(fields[0])), .name = fields[1], .version = fields[2]};
    if (reader->platform->driver)
        list_append(&survey->platforms, reader->platform);
}

static void note_device(struct reader *reader, char **fields)
{
    reader->device = allocate(sizeof *reader->device);
    *reader->device =
        (struct seen_device){reader->platform->driver, fields[0],  fields[1], fields[2], fields[4], fields[5],
                             integer(fields[3]) != 0,  "untested", ""};
    list_append(&reader->platform->devices, reader->device);
    if (reader->device->driver)
        list_append(&reader->transcript.survey.devices, reader->device);
}

static void note_message(struct reader *reader, struct span message)
{
    char *fields[MOST_FIELDS];
    const char *rest = keep_span(message.start, message.length);
    struct span field;
    for (size_t i = 0; i < MOST_FIELDS; i++)
        fields[i] =
            (char *)(span_next(&rest, MESSAGE_SEPARATOR, &field) ? keep_span(field.start, field.length) : "");
    struct transcript *transcript = &reader->transcript;
    if (strcmp(fields[0], "stage") == 0) {
        note_stage(reader, fields + 1);
    } else if (strcmp(fields[0], "record") == 0) {
        note_record(reader, fields + 1);
    } else if (strcmp(fields[0], "platform") == 0) {
        note_platform(reader, fields + 1);
    } else if (strcmp(fields[0], "device") == 0 && reader->platform) {
        note_device(reader, fields + 1);
    } else if (strcmp(fields[0], "result") == 0 && reader->device) {
        reader->device->outcome = fields[1];
        reader->device->detail = *fields[2] && *transcript->last_words
                                     ? keep_format("%s\nIt printed: %s", fields[2], transcript->last_words)
                                     : fields[2];
    } else if (strcmp(fields[0], "handlers") == 0 && transcript->device < 0) {
        struct conduct *conduct = conduct_of(reader, transcript->id);
        conduct->handlers =
            keep_format("%s%s%s", conduct->handlers, *conduct->handlers ? " " : "", fields[1]);
    }
    transcript->is_complete |= strcmp(fields[0], "done") == 0;
}

/* Takes all that is whole off the front of `pending`. */
static void digest(struct reader *reader, struct text *pending)
{
    const size_t start_length = strlen(MESSAGE_START);
    const char *at = pending->data, *end = at + pending->length;
    while (at < end) {
        const char *start = memchr(at, MESSAGE_START[0], (size_t)(end - at));
        note_printed(reader, (struct span){at, (size_t)((start ? start : end) - at)});
        at = start ? start : end;
        if ((size_t)(end - at) < start_length)
            break;
        if (memcmp(at, MESSAGE_START, start_length) != 0) {
            at++;
            continue;
        }
        const char *stop = memchr(at, MESSAGE_END, (size_t)(end - at));
        if (!stop)
            break;
        note_message(reader, (struct span){at + start_length, (size_t)(stop - at) - start_length});
        at = stop + 1;
    }
    memmove(pending->data, at, (size_t)(end - at));
    text_truncate(pending, (size_t)(end - at));
}

static void show_progress(struct reader *reader, uint64_t waited_ms)
{
    static int is_terminal = -1;
    if (is_terminal < 0)
        is_terminal = system_is_terminal(stderr);
    if (is_terminal && waited_ms >= PROGRESS_AFTER_MS)
        fprintf(stderr, "\rWaiting for a driver that is %s: %u of at most %u s    ",
                reader->transcript.phrase, (unsigned)(waited_ms / 1000), reader->transcript.limit_s);
    else if (reader->shows_progress)
        fprintf(stderr, "\r%78s\r", "");
    reader->shows_progress = is_terminal && waited_ms >= PROGRESS_AFTER_MS;
}

static int start_child(struct child *child, const struct survey_plan *plan, const struct list *more_words)
{
    /* The log would pass for something that a driver printed. */
    static const char *const quiet[] = {"OCL_ICD_DEBUG=0", "OCL_ICD_ENABLE_TRACE=", NULL};
    const char **words =
                   allocate((plan->words.count + plan->shared.count + more_words->count + 6) * sizeof *words),
               **next = words, *word;
    *next++ = system_own_program();
    *next++ = EXAMINE_COMMAND;
    *next++ = plan->loader;
    *next++ = plan->tests_kernels ? "kernels" : "no-kernels";
    if (plan->via)
        *next++ = keep_format("via=%s", plan->via);
    LIST_EACH (word, &plan->shared)
        *next++ = keep_format("share=%s", word);
    LIST_EACH (word, &plan->words)
        *next++ = word;
    LIST_EACH (word, more_words)
        *next++ = word;
    struct list undoing = change_variables(&plan->variables);
    int error = system_spawn(child, words, quiet);
    change_variables(&undoing);
    return error;
}

struct transcript transcript_take(const struct survey_plan *plan, const struct list *more_words)
{
    struct reader reader = {
        .plan = plan,
        .stage_began = os_monotonic_ns(),
        .transcript = {
            .id = -1, .device = -1, .phrase = "starting", .last_words = "", .limit_s = plan->limit_s}};
    struct child child;
    int error = start_child(&child, plan, more_words);
    if (error) {
        reader.transcript.survey.failure = keep_format("cannot start a child process: %s", strerror(error));
        return reader.transcript;
    }
    struct text pending;
    text_init(&pending);
    for (uint64_t waited_ms = 0; !reader.transcript.is_complete &&
                                 waited_ms / 1000 < reader.transcript.limit_s &&
                                 system_read(&child, &pending);) {
        digest(&reader, &pending);
        waited_ms = (os_monotonic_ns() - reader.stage_began) / 1000000;
        show_progress(&reader, waited_ms);
    }
    show_progress(&reader, 0);
    text_free(&pending);
    reader.transcript.end = system_finish(&child);

    struct seen_record *seen;
    LIST_EACH (seen, &reader.transcript.survey.records) {
        const struct conduct *conduct = conduct_of(&reader, seen->id < 0 ? -2 : seen->id);
        seen->printed = conduct->printed;
        seen->handlers = conduct->handlers;
        seen->record.start_ns += conduct->device_ns;
    }
    return reader.transcript;
}
