/* The OCL_ICD_DEBUG log: where it goes, and the frame of a line in each format. Each line is one
 * write. Callers keep errno and cancellation safe with an os_shield. */
#ifndef CLUTCH_RECORD_LOG_H
#define CLUTCH_RECORD_LOG_H

#include "config/settings.h"
#include "os/os.h"

/* Call once, after the settings are read. */
void log_start(struct findings *findings);

static inline bool log_wants(unsigned topics)
{
    return (settings.topics & topics) != 0;
}

/* Whether this process was forked from the one that started the log. */
bool log_is_in_forked_child(void);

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

/* `text_free` without the call, for a line that is not used again. */
static inline void log_line_discard(struct text *line)
{
    if (line->data != line->storage)
        text_free(line);
}

void log_line_begin_text(struct text *line, uint64_t time_ns);
void log_line_begin_json(struct text *line, const char *event, const char *name, char phase,
                         uint64_t time_ns);

/* For a line of one's own. `phase` is the Trace Event phase, and `name` its name. In the two JSON
 * formats the caller continues an object that has a member already. */
__attribute__((always_inline)) static inline void
log_line_begin(struct text *line, const char *event, const char *name, char phase, uint64_t time_ns)
{
    if (settings.format != FORMAT_TEXT) {
        log_line_begin_json(line, event, name, phase, time_ns);
        return;
    }
    log_line_begin_text(line, time_ns);
    text_add_bytes(line, event, strlen(event));
    TEXT_ADD_LITERAL(line, ": ");
}

/* The output, while a single system call will do for a line. */
extern const struct os_output *_Atomic log_plain_output;
void log_line_write(const struct text *line, size_t from);

/* Writes the line, which the caller then frees. Inline, because after a system call the processor mispredicts
 * each return up the stack. */
__attribute__((always_inline)) static inline void log_line_finish(struct text *line)
{
    if (settings.format == FORMAT_TEXT)
        text_add_char(line, '\n');
    else
        text_add(line, settings.format == FORMAT_JSON ? "}\n" : "}},\n");
    const struct os_output *plain = line->failed ? NULL : log_plain_output;
    ptrdiff_t written = plain ? os_output_write_once(plain, line->data, line->length) : 0;
    if (written != (ptrdiff_t)line->length)
        log_line_write(line, written > 0 ? (size_t)written : 0);
}

#endif
