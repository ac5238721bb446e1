/* From the sources of a request to one preprocessed text. */
#ifndef CLUTCH_REWRITE_SOURCES_H
#define CLUTCH_REWRITE_SOURCES_H

#include "rewrite/front.h"

/* Gives the text, and writes the records `depends` and `options`. If it gives NULL, it has written the whole
 * answer instead: a question or a refusal. */
const char *sources_preprocess(const char *folder);

/* What to call a file that the line markers name: a header that the program gave has its own name again. */
const char *sources_file_name(const char *file);
/* A line as the program gave it, or NULL if that cannot be told. */
const char *sources_line(const char *file, unsigned line);

/* Writes the record `refused`, with the first line of the reason. */
PRINTF_LIKE(1, 2) void sources_refuse(const char *format, ...);

#endif
