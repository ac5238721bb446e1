#include "tools/layer/settle.h"

#include "tools/model/completion.h"
#include "tools/report/coverage.h"
#include "tools/report/repeats.h"

enum { MOST_QUEUES = 64, NAP_US = 200, PATIENCE_S = 5 };

struct queues {
    struct object *objects[MOST_QUEUES];
    size_t count;
};

static void add_if_busy(struct object *queue, void *context)
{
    struct queues *busy = context;
    if (!object_is_usable(queue, ARG_QUEUE) || !queue->references || busy->count == MOST_QUEUES)
        return;
    for (const struct command *command = queue->queue.oldest; command; command = command->newer)
        if (event_held_up_by(command->user_event))
            return;
    if (queue->queue.oldest_held || (queue->queue.newest && command_is_in_flight_inlock(queue->queue.newest)))
        busy->objects[busy->count++] = object_pin(queue);
}

/* It polls, since a command may wait for something that only a later test does. */
static void drain(struct object *queue, uint64_t deadline_ns)
{
    cl_event marker;
    objects_lock();
    struct command *last = command_pin(queue->queue.newest);
    objects_unlock();
    if (BELOW(clEnqueueMarker)(queue->handle, &marker) == CL_SUCCESS) {
        BELOW(clFlush)(queue->handle);
        cl_int state;
        while ((state = event_state(marker)) > CL_COMPLETE && os_monotonic_ns() < deadline_ns)
            os_sleep_us(NAP_US);
        if (state == CL_COMPLETE && last)
            commands_note_finished(last);
        BELOW(clReleaseEvent)(marker);
    }
    command_unpin(last);
}

/* The first round may have the tools enqueue reads of their own, which the second awaits. */
void settle(void)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    const uint64_t deadline_ns = os_monotonic_ns() + (uint64_t)PATIENCE_S * 1000000000;
    for (int round = 0; round < 2; round++) {
        struct queues busy = {0};
        objects_each(add_if_busy, &busy);
        while (busy.count) {
            drain(busy.objects[--busy.count], deadline_ns);
            object_unpin(busy.objects[busy.count]);
        }
        completion_collect(COLLECT_ALL);
        for (const struct tool *const *tool = tools_on; *tool; tool++)
            if ((*tool)->settle)
                (*tool)->settle();
    }
    repeats_finish();
    coverage_write();
    os_shield_lower(&shield);
}
