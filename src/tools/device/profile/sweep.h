/* The profiler holds an event for each enqueued command, until a sweep finds that the command has ended,
 * books its time, and releases the event. A sweep only asks the driver; it never flushes or waits. One thread
 * sweeps at a time, and only that thread removes commands from the queues' lists. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_SWEEP_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_SWEEP_H

#include "tools/device/profile/queues.h"

/* A command whose event the profiler holds. */
struct pending {
    struct pending *next;
    cl_event event;           /* the profiler's own reference */
    struct object *shared_as; /* pinned: the event in the model, if the program has it too */
    /* The program's callbacks on the event that have not returned. pocl holds the event's lock while one
     * runs, so a question about the event could wait for a callback that waits for the asking thread. */
    atomic_uint callbacks;
    struct entry *row;
    uint64_t number, bytes;
    struct work_size size;
    bool follows_wait;
    /* On the host's clock, and only for the timeline: when its call began, and when the first
     * wait that covered the command returned, or 0. */
    uint64_t enqueued_ns, seen_ns;

    /* The rest is the sweeper's. These times are on the device's clock. */
    enum { STAGE_IN_FLIGHT, STAGE_ENDED, STAGE_FAILED, STAGE_BOOKED } stage;
    bool has_times;
    uint64_t queued_ns;
    struct interval run;
};

/* Appends a numbered command for the caller to complete, or gives NULL. `shared_as` may be NULL. */
struct pending *sweep_add_inlock(struct queue *queue, cl_event event, struct object *shared_as);
/* Whether so many have gathered that it is time for a thorough sweep. */
bool sweep_is_due_inlock(void);
/* The command of an event that the program has, while the profiler holds that event too. */
struct pending *command_of_inlock(const struct object *event);

enum sweep {
    SWEEP_QUICK,    /* leaves a queue after a few unfinished commands, and yields to another thread's sweep */
    SWEEP_THOROUGH, /* looks at every command that may have ended */
    /* For the watcher's thread. It releases no event unless the program may be waiting for a destructor
     * callback, because a release from there is not safe in all drivers: Oclgrind's counts are not atomic. */
    SWEEP_IN_BACKGROUND,
};

void sweep_queues(enum sweep sweep);
/* Before a blocking call. What is swept while the device still works does not hold up its next command
 * afterwards. It does nothing unless all busy devices are CPUs: NVIDIA's driver answers much more slowly
 * before the wait. */
void sweep_before_wait(void);
/* Whether a sweep in the background may yet find something to do. */
bool sweep_is_needed_inlock(void);
void sweep_expect_destructor_callbacks(void);

/* Takes a query for a reference count to the driver, as `around` does, and hides the profiler's references.
 */
void sweep_and_count_references(struct call *call);

/* The commands in flight belong to the parent. */
void sweep_continue_in_child(void);

#endif
