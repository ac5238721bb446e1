/* Between UTF-8, which the rest of the code uses, and Windows's UTF-16. */
#ifndef CLUTCH_OS_WIDE_H
#define CLUTCH_OS_WIDE_H

#include "os/os.h"

#include <windows.h>

/* To be freed; NULL without memory. */
wchar_t *wide_from(const char *text);
/* The same, as a full path with backslashes. */
wchar_t *wide_path_from(const char *path);
void text_add_wide(struct text *text, const wchar_t *wide);

/* GetLastError as an errno value. */
int last_error_number(void);

#endif
