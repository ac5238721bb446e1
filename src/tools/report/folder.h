/* The events that `clutch check` reads. Each process writes them to a file of its own in CLUTCH_CHECK_FOLDER,
 * apart from the log that the job may have asked for, so that the job's settings cannot turn them off. */
#ifndef CLUTCH_TOOLS_REPORT_FOLDER_H
#define CLUTCH_TOOLS_REPORT_FOLDER_H

#include "base/text.h"

/* Gives whether there is such a folder. */
bool folder_start(void);
/* Writes one line of JSON, which ends in its newline. If that fails, or the line is incomplete for lack of
 * memory, the command is told of the loss. It may be called in a crash. */
void folder_write(const struct text *line);

#endif
