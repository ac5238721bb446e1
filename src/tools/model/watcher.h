/* The tools' one thread. It calls each tool's `tick` twenty times a second, and ends when none of them has
 * had anything to do for a while. */
#ifndef CLUTCH_TOOLS_MODEL_WATCHER_H
#define CLUTCH_TOOLS_MODEL_WATCHER_H

/* Starts it, unless it is running. This is cheap. */
void watcher_wake(void);

void watcher_start(void);
/* Call this when a queue is made. By then its driver has set its own exit handlers, so ours comes first. */
void watcher_stop_at_exit(void);

#endif
