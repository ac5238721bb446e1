/* What the loader itself has to say in the log. */
#ifndef CLUTCH_LOADER_LOGGING_H
#define CLUTCH_LOADER_LOGGING_H

#include "record/entries.h"
#include "record/log.h"

/* Opens the log as the settings ask. If its file cannot be written, a complaint is added. */
void logging_start(struct entries *complaints, const char *loader_file);
/* For a thread that stops waiting for discovery. `subject` may be NULL. */
void logging_note_stall(const struct entry *subject, unsigned seconds);

#endif
