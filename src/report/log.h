/* The OCL_ICD_DEBUG log: where it goes, and the frame of a line in each format. Each line is one
 * write. Callers keep errno and cancellation safe with an os_shield. */
#ifndef CLUTCH_REPORT_LOG_H
#define CLUTCH_REPORT_LOG_H

#include "os/os.h"
#include "settings/settings.h"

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

/* For a line of one's own. `phase` is the Trace Event phase, and `name` its name. In the two JSON
 * formats the caller continues an object that has a member already. Finishing frees the line. */
void log_line_begin(struct text *line, const char *event, const char *name, char phase, uint64_t time_ns);

/* The two halves of finishing. The first gives the output, if a single system call will do. */
const struct os_output *log_line_close(struct text *line);
void log_line_write(const struct text *line, size_t from);

/* Inline, because after a system call the processor mispredicts each return up the stack. */
__attribute__((always_inline)) static inline void log_line_finish(struct text *line)
{
    const struct os_output *plain = log_line_close(line);
    ptrdiff_t written = plain ? os_output_write_once(plain, line->data, line->length) : 0;
    if (written != (ptrdiff_t)line->length)
        log_line_write(line, written > 0 ? (size_t)written : 0);
    if (line->data != line->storage)
        text_free(line);
}

#endif
