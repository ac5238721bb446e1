/* The watcher is a thread that books finished commands and writes out the timeline while the program makes no
 * calls, so that a run which hangs and is killed loses only its last moment. It ends when it has nothing to
 * do. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_WATCHER_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_WATCHER_H

/* Starts it unless it is running. The caller does not hold the profiler's lock. */
void watcher_wake(void);
/* Has the watcher sweep a last time and stop when the process exits. Call it once a driver has made a queue:
 * exit handlers run newest first, so this one then runs before those that take the driver apart. */
void watcher_stop_at_exit(void);
void watcher_continue_in_child(void);

#endif
