/* The OCL_ICD_DEBUG log: where it goes, and the frame of a line in each format. Each line is one
 * write. Callers keep errno and cancellation safe with an os_shield. */
#ifndef CLUTCH_RECORD_LOG_H
#define CLUTCH_RECORD_LOG_H

#include "base/json_writer.h"
#include "base/span.h"

enum topic_number {
#define TOPIC(name, word, help) TOPIC_NUMBER_##name,
#include "record/topics.h"
    TOPIC_COUNT
};

enum topic {
#define TOPIC(name, word, help) LOG_##name = 1 << TOPIC_NUMBER_##name,
#include "record/topics.h"
    /* The words that need the tools layer. */
    LOG_TOOLS = LOG_CALLS | LOG_ERRORS | LOG_SUMMARY
#define TOOL_WORD(name, ...) | LOG_##name
#include "tools/words.h"
};

struct documented_word {
    const char *word, *help;
};
extern const struct documented_word topic_words[TOPIC_COUNT];

/* Adds what one word or number of OCL_ICD_DEBUG asks for. False if it is neither. */
bool log_add_topics(struct span word, unsigned *topics);

/* Adds the topics that the tools' variables turn on. `value_of` gives NULL for a variable that is not set. */
void log_add_topics_of_variables(unsigned *topics, unsigned *unasked,
                                 const char *(*value_of)(const char *name));

enum log_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_PERFETTO };

struct log_options {
    unsigned topics;
    /* Those of them that a variable of tools/variables.h turned on, and OCL_ICD_DEBUG did not. */
    unsigned unasked;
    enum log_format format;
    const char *file; /* NULL for stderr. It may hold %p, and must last. */
    /* A layer in a library of its own continues its loader's log. Otherwise these are 0. */
    uint64_t start_ns;
    void (*write)(const char *bytes, size_t length);
};

/* Sets the format by its name, and says whether that is one or is NULL. Without a name, a timeline that goes
 * to a file is for Perfetto, and all else is text. */
bool log_choose_format(struct log_options *options, const char *name);

/* Only log_start changes it. */
extern struct log_options log_options;

/* Only the first call with any topic counts. Gives 0, or the errno value for which the file could not be
 * opened: the log then goes to stderr, and takes in `problems`. */
int log_start(const struct log_options *options);

static inline bool log_wants(unsigned topics)
{
    return (log_options.topics & topics) != 0;
}

/* Whether this process was forked from the one that started the log. */
bool log_is_in_forked_child(void);
/* The file's name for this process. False if the log goes to stderr. */
bool log_file_name(struct text *path);

/* A number if `text` is NULL. */
struct log_field {
    const char *name, *text;
    uint64_t number;
};

/* The text format shows the message; the others add the fields. Any bytes are safe in either. */
PRINTF_LIKE(4, 5)
void log_event(const char *event, const struct log_field *fields, size_t field_count, const char *format,
               ...);
#define log_message(event, ...) log_event(event, NULL, 0, __VA_ARGS__)

/* Logged in the text format alone: a heading, or what an earlier event gave the other formats as fields. */
PRINTF_LIKE(2, 3) void log_for_people(const char *event, const char *format, ...);

/* Besides the log's own output, an event may go to a second destination, which always takes JSON. */
enum log_destination { LOG_TO_OUTPUT = 1 << 0, LOG_TO_COPY = 1 << 1 };
/* From now on `route` gives each event's destinations, and `copy` writes a line to the second. */
void log_route(unsigned (*route)(const char *event), void (*copy)(const struct text *line));

/* An event that needs more than log_event offers. Its writer need not know the format:
 *
 *     log_begin(&line, "cause", rule);
 *     log_say(&line, message);                     every format shows the message
 *     log_aside(&line, " [%s]", rule);             only text shows this
 *     json_put_string(&line.fields, "rule", rule); only JSON and Perfetto have the fields
 *     log_finish(&line);
 *
 * It must not be copied. */
struct log_line {
    struct json_writer fields; /* its `out` is NULL if no destination takes fields */
    unsigned destinations;     /* if it is 0, the line may be dropped unfinished */
    struct text text, copy;    /* for each destination */
    struct json_writer plain;
    size_t fields_start;
    uint64_t time_ns;
};

/* `name` is the label that Perfetto shows. */
void log_begin(struct log_line *line, const char *event, const char *name);
/* With a phase of the Trace Event format, and a time of os_monotonic_ns. */
void log_begin_at(struct log_line *line, const char *event, const char *name, char phase, uint64_t time_ns);
/* Any bytes are safe in these two. */
void log_say(struct log_line *line, const char *message);
PRINTF_LIKE(2, 3) void log_aside(struct log_line *line, const char *format, ...);
void log_put_fields(struct json_writer *json, const struct log_field *fields, size_t count);
/* Ends the line, writes it and frees it. */
void log_finish(struct log_line *line);
/* For values that every format shows: the line's fields, or in text a writer of JSON_PLAIN. Such a line must
 * go to the log's own output alone. */
struct json_writer *log_values(struct log_line *line);
/* Right after log_begin, in a signal handler: the line uses this room, and never the heap. */
void log_lend_room(struct log_line *line, char *room, size_t size);

/* Writes whole lines that are in the log's format already. */
void log_write(const char *bytes, size_t length);

#endif
