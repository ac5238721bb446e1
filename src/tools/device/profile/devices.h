/* What the profiler knows of a device: its name, its clock, and when it was busy. A sub-device counts as
 * the device that it is part of. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_DEVICES_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_DEVICES_H

#include "api/api.h"
#include "tools/device/profile/ledger.h"

struct interval {
    uint64_t start_ns, end_ns;
};

enum { REMEMBERED_INTERVALS = 1024 };

/* The members that change are guarded by objects_lock. */
struct device {
    struct device *next;
    cl_device_id handle;
    char name[128];
    bool is_cpu;

    /* What the driver answers when asked for the times of a command on a queue without profiling. */
    bool has_been_asked;
    cl_int refusal, refusal_of_unknown_query;

    /* The rest is devices.c's own. */
    const struct ledger *ledger; /* that `entry` belongs to */
    struct entry *entry;
    bool has_offset;
    uint64_t offset_ns; /* from its clock to the host's, modulo 2^64 */
    struct interval span, busy[REMEMBERED_INTERVALS];
    size_t busy_count;
};

/* A record that lasts, or NULL. */
struct device *device_of(cl_device_id handle);
/* NULL if the ledger has no room. */
struct entry *device_entry_inlock(struct device *device, struct ledger *ledger);

/* `run` is on the device's clock. `follows_wait` makes the gap before it a stall. */
void device_add_run_inlock(struct device *device, struct ledger *ledger, struct interval run,
                           bool follows_wait);

/* Moves a run to the host's clock. `queued_ns` is the device's time of the enqueue. The result lies within
 * `bounds`, which last from before the enqueue to a moment at which the command was known to have ended. */
struct interval device_to_host_inlock(struct device *device, uint64_t queued_ns, struct interval run,
                                      struct interval bounds);

#endif
