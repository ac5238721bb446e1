/* The timeline, in the Trace Event format that Perfetto reads. All its times are on the host's monotonic
 * clock, which processes share. Lines are gathered in a buffer, and written when it is full, after a blocking
 * call, by the watcher, and at exit. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_TIMELINE_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_TIMELINE_H

#include "tools/call.h"
#include "tools/device/profile/devices.h"

enum { MOST_LANES = 64 };

/* The slices of a track must not overlap, so a queue has as many tracks, its lanes, as it had commands at
 * once. */
struct queue_tracks {
    uint64_t process; /* that drew them; a forked child starts afresh */
    unsigned count;
    struct lane {
        uint64_t track, last_arrow, end_ns;
    } lanes[MOST_LANES];
};

struct drawn_command {
    const struct object *queue;
    const struct device *device;
    const struct entry *row;
    const struct work_size *size;
    uint64_t bytes, arrow;
    uint64_t time_ns; /* as the driver gave it */
    struct interval run;
    bool is_in_order;
};

void timeline_start(void);

/* `arrow` is 0, or the number of the command that the call enqueued. */
void timeline_add_call(const struct call *call, uint64_t arrow);
void timeline_add_command_inlock(struct queue_tracks *tracks, const struct drawn_command *command);
void timeline_add_memory_inlock(uint64_t bytes);
/* Says why a row's commands are missing, unless the row has had one without a time before. */
void timeline_note_untimed_inlock(const struct device *device, const struct entry *row);

/* Says whether there was anything to write. */
bool timeline_write_inlock(void);
/* From now on each line is written at once. */
void timeline_finish_inlock(void);
void timeline_continue_in_child(void);

#endif
