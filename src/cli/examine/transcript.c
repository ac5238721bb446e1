#include "cli/examine/transcript.h"

#include "cli/examine/messages.h"
#include "discover/stage.h"

#include <stdlib.h>

enum { LONGEST_PRINTED = 2000, KERNEL_PATIENCE = 3, PROGRESS_AFTER_MS = 500 };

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

static void note_printed(void *context, struct span printed)
{
    struct reader *reader = context;
    struct transcript *transcript = &reader->transcript;
    transcript->last_words = extended(transcript->last_words, printed);
    if (transcript->device < 0 && printed.length) {
        struct conduct *conduct = conduct_of(reader, transcript->id);
        conduct->printed = extended(conduct->printed, printed);
    }
}

static void note_stage(struct reader *reader, const struct message *message)
{
    struct transcript *transcript = &reader->transcript;
    uint64_t now = os_monotonic_ns();
    if (strcmp(transcript->phrase, stage_phrase(STAGE_DEVICES)) == 0)
        conduct_of(reader, transcript->id)->device_ns += now - reader->stage_began;
    reader->stage_began = now;
    transcript->id = message_integer(message, "id");
    transcript->device = message_integer(message, "device");
    transcript->phrase = message_text(message, "phrase");
    transcript->last_words = "";
    transcript->limit_s = reader->plan->limit_s * (transcript->device < 0 ? 1 : KERNEL_PATIENCE);
}

static void note_record(struct reader *reader, const struct message *message)
{
    struct seen_record *seen = allocate(sizeof *seen);
    clutch_verdict verdict = (clutch_verdict)message_integer(message, "verdict");
    *seen = (struct seen_record){.id = message_integer(message, "id"),
                                 .origin = (enum origin)message_integer(message, "origin_number"),
                                 .is_plain = message_integer(message, "is_plain"),
                                 .gave_way = message_integer(message, "gave_way"),
                                 .file = message_text(message, "file")};
    seen->record = (clutch_record){.size = sizeof seen->record,
                                   .kind = (clutch_kind)message_integer(message, "kind"),
                                   .verdict = verdict,
                                   .verdict_name = verdict_name(verdict),
                                   .name = message_text(message, "name"),
                                   .origin = message_text(message, "origin"),
                                   .path = message_text(message, "path"),
                                   .library = message_text(message, "library"),
                                   .reason = message_text(message, "reason"),
                                   .is_problem = (cl_bool)message_integer(message, "is_problem"),
                                   .platform_count = (cl_uint)message_integer(message, "platform_count"),
                                   .start_ns = strtoull(message_text(message, "start_ns"), NULL, 10)};
    list_append(&reader->transcript.survey.records, seen);
}

static void note_platform(struct reader *reader, const struct message *message)
{
    struct survey *survey = &reader->transcript.survey;
    reader->platform = allocate(sizeof *reader->platform);
    *reader->platform =
        (struct seen_platform){.driver = survey_record(survey, message_integer(message, "id")),
                               .name = message_text(message, "name"),
                               .version = message_text(message, "version")};
    if (reader->platform->driver)
        list_append(&survey->platforms, reader->platform);
}

static void note_device(struct reader *reader, const struct message *message)
{
    reader->device = allocate(sizeof *reader->device);
    *reader->device = (struct seen_device){.driver = reader->platform->driver,
                                           .name = message_text(message, "name"),
                                           .type = message_text(message, "type"),
                                           .version = message_text(message, "version"),
                                           .uuid = message_text(message, "uuid"),
                                           .pci_address = message_text(message, "pci_address"),
                                           .has_fp64 = message_integer(message, "has_fp64"),
                                           .outcome = "untested",
                                           .detail = ""};
    list_append(&reader->platform->devices, reader->device);
    if (reader->device->driver)
        list_append(&reader->transcript.survey.devices, reader->device);
}

static void note_property(struct reader *reader, const struct message *message)
{
    struct seen_property *property = allocate(sizeof *property);
    *property = (struct seen_property){message_text(message, "name"), message_text(message, "json")};
    list_append(&reader->device->properties, property);
}

static void note_result(struct reader *reader, const struct message *message)
{
    const char *detail = message_text(message, "detail"), *printed = reader->transcript.last_words;
    reader->device->outcome = message_text(message, "outcome");
    reader->device->detail =
        *detail && *printed ? keep_format("%s\nIt printed: %s", detail, printed) : detail;
}

static void note_handlers(struct reader *reader, const struct message *message)
{
    struct conduct *conduct = conduct_of(reader, reader->transcript.id);
    conduct->handlers = keep_format("%s%s%s", conduct->handlers, *conduct->handlers ? " " : "",
                                    message_text(message, "names"));
}

static void note_message(void *context, const struct message *message)
{
    struct reader *reader = context;
    const char *kind = message->kind;
    if (strcmp(kind, "stage") == 0)
        note_stage(reader, message);
    else if (strcmp(kind, "record") == 0)
        note_record(reader, message);
    else if (strcmp(kind, "platform") == 0)
        note_platform(reader, message);
    else if (strcmp(kind, "device") == 0 && reader->platform)
        note_device(reader, message);
    else if (strcmp(kind, "property") == 0 && reader->device)
        note_property(reader, message);
    else if (strcmp(kind, "result") == 0 && reader->device)
        note_result(reader, message);
    else if (strcmp(kind, "handlers") == 0 && reader->transcript.device < 0)
        note_handlers(reader, message);
    else if (strcmp(kind, "done") == 0)
        reader->transcript.is_complete = true;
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
        messages_digest(&pending, &(struct message_sink){note_message, note_printed, &reader});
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
