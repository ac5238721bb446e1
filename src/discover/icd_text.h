/* The text of an .icd or .lay file. */
#ifndef CLUTCH_DISCOVER_ICD_TEXT_H
#define CLUTCH_DISCOVER_ICD_TEXT_H

#include "base/text.h"

enum { ICD_LARGEST_FILE = 64 * 1024, ICD_LONGEST_PATH = 4095 };

/* The first line of the files that `clutch disable` writes. */
#define ICD_DISABLED_MARK "# Disabled by `clutch disable`."

enum icd_content { ICD_LIBRARY, ICD_EMPTY, ICD_BINARY, ICD_TOO_LONG };

/* Adds to `library` the first line that is neither blank nor a comment, however it was saved. */
enum icd_content icd_parse(const char *bytes, size_t size, struct text *library);
/* Whether the file has the line "# clutch: fallback". */
bool icd_is_fallback(const char *text);

#endif
