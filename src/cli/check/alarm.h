/* The named pipe through which a process says that it could not write its findings. It needs no room on a
 * disk, and a child that runs as another user can write to it too. */
#ifndef CLUTCH_CLI_CHECK_ALARM_H
#define CLUTCH_CLI_CHECK_ALARM_H

/* Gives NULL, or the reason why there is none. */
const char *alarm_open(void);
const char *alarm_path(void);
/* All that was written to it, or NULL if it has been removed. */
const char *alarm_read(void);
void alarm_remove(void);

#endif
