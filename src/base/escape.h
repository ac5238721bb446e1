/* Keeps foreign text harmless in a log: whatever its bytes, it cannot end a line, drive a terminal,
 * reorder what is displayed or spell a CI service's command. */
#ifndef CLUTCH_BASE_ESCAPE_H
#define CLUTCH_BASE_ESCAPE_H

#include "base/text.h"

enum escape_style {
    ESCAPE_PROSE,  /* quotes and backslashes stay */
    ESCAPE_QUOTED, /* for the inside of a quoted string */
    ESCAPE_JSON,   /* for the inside of a JSON string; bytes that are not UTF-8 become U+FFFD */
};

void escape_bytes(struct text *out, const char *bytes, size_t length, enum escape_style style);
void escape_string(struct text *out, const char *string, enum escape_style style);
/* With the surrounding quotes. */
void escape_json_string(struct text *out, const char *string);

#endif
