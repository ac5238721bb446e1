/* Memory that is kept until the process ends, as all that discovery finds must be: calls go on
 * during exit. Only the thread that is running discovery may allocate. */
#ifndef CLUTCH_BASE_KEEP_H
#define CLUTCH_BASE_KEEP_H

#include "base/text.h"

/* Zeroed memory, or NULL. */
void *keep_bytes(size_t size);

/* These give "" when memory runs out. */
const char *keep_span(const char *start, size_t length);
const char *keep_string(const char *string);
/* Frees `text`. */
const char *keep_text(struct text *text);
PRINTF_LIKE(1, 2) const char *keep_format(const char *format, ...);
PRINTF_LIKE(1, 0) const char *keep_format_list(const char *format, va_list arguments);

/* Whether discovery has ever lacked memory. Code that allocates elsewhere reports it here too. */
bool keep_ran_out(void);
void keep_note_shortage(void);

/* For the fuzzers, which run discovery's parsers over and over. */
void keep_discard_all(void);

#endif
