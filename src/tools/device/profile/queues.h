/* Drivers time only the commands of a queue that has CL_QUEUE_PROFILING_ENABLE. The profiler adds that
 * property to each queue, and answers the program's questions as if it had not. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_QUEUES_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_QUEUES_H

#include "tools/call.h"
#include "tools/device/profile/devices.h"
#include "tools/device/profile/timeline.h"

enum { MOST_QUEUE_PROPERTIES = 32 };

/* The profiler's state of a queue. */
struct queue {
    struct object *object;
    struct device *device;
    atomic_bool is_timed;        /* the driver's queue has profiling */
    atomic_bool hides_profiling; /* and the program did not ask for it */
    /* The program's own list of properties with its closing 0, if the driver was given another. */
    bool has_other_list, is_list_null;
    cl_properties list[MOST_QUEUE_PROPERTIES];

    uint64_t last_end_ns; /* on the device's clock; only the thread that is collecting uses it */
    struct queue_tracks tracks;
};

/* NULL if the object is no queue, or there is no memory. */
struct queue *queue_of(struct object *object);

/* Each of these takes a call's way to the driver, as `around` does. */
void queues_create(struct call *call);
void queues_get_info(struct call *call);
void queues_set_property(struct call *call);
void queues_get_profiling_info(struct call *call);

/* After a call that went through queues_create. */
void queues_note_created(struct call *call);

#endif
