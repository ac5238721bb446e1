/* What a tool needs in order to speak while the program hangs or crashes. */
#ifndef CLUTCH_OS_WATCH_H
#define CLUTCH_OS_WATCH_H

#include <stdbool.h>

/* Runs `body` on a thread that nobody joins, and that takes none of the program's signals. */
bool os_start_thread(void (*body)(void));

/* Has `last_words` called once, with the signal's name, when the process crashes. It runs in a signal
 * handler. The crash then takes the course that it would have taken. If the process lives on,
 * this may be called again for the next. Windows does not call it. */
void os_on_crash(void (*last_words)(const char *signal_name));

#endif
