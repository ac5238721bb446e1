#include "tools/device/kernels/batches.h"

#include "tools/device/kernels/kernels.h"
#include "tools/model/completion.h"
#include "tools/report/coverage.h"

#include <stdlib.h>

/* A report's last word, which tells at exit whether a read has arrived. */
enum { END_MARK = 0x600D, END_AT = REPORT_NOTES * NOTE_WORDS + 1, MOST_SPARES = 16, COLLECT_EVERY = 32 };

/* The model's lock guards these lists. A batch that a thread works on is in none. Spare ones are clean. */
static struct batch *open_batches, *spare_batches, *being_read, **last_being_read = &being_read;
static atomic_uint unfinished_count;

static struct batch *unlink_of_queue(struct batch **list, const struct object *queue)
{
    objects_lock();
    while (*list && (*list)->queue != queue)
        list = &(*list)->next;
    struct batch *batch = *list;
    if (batch)
        *list = batch->next;
    objects_unlock();
    return batch;
}

static void drop_records(struct batch *batch)
{
    while (batch->record_count)
        launch_record_free(batch->records[--batch->record_count]);
    batch->launch_count = 0;
}

static void discard(struct batch *batch)
{
    drop_records(batch);
    if (batch->report)
        BELOW(clReleaseMemObject)(batch->report);
    object_unpin(batch->queue);
    free(batch);
}

static struct batch *new_batch(struct object *queue)
{
    struct batch *batch = queue->context ? calloc(1, sizeof *batch) : NULL;
    if (!batch)
        return NULL;
    batch->queue = object_pin(queue);
    batch->copy[END_AT] = END_MARK;
    batch->report = BELOW(clCreateBuffer)(queue->context->handle, CL_MEM_COPY_HOST_PTR, sizeof batch->copy,
                                          batch->copy, NULL);
    if (batch->report)
        return batch;
    discard(batch);
    return NULL;
}

struct batch *batch_take(struct object *queue)
{
    struct batch *batch = unlink_of_queue(&open_batches, queue);
    if (batch)
        return batch;
    batch = unlink_of_queue(&spare_batches, queue);
    batch = batch ? batch : new_batch(queue);
    unfinished_count += batch != NULL;
    return batch;
}

unsigned batch_add_record(struct batch *batch, struct launch_record *record)
{
    for (unsigned i = batch->record_count; i-- > 0;) {
        if (launch_records_are_equal(batch->records[i], record)) {
            launch_record_free(record);
            return i;
        }
    }
    batch->records[batch->record_count] = record;
    return batch->record_count++;
}

static bool keep_as_spare(struct batch *batch)
{
    unsigned count = 0;
    drop_records(batch);
    objects_lock();
    for (const struct batch *spare = spare_batches; spare; spare = spare->next)
        count += spare->queue == batch->queue;
    bool is_kept = count < MOST_SPARES && batch->queue->references;
    if (is_kept) {
        batch->next = spare_batches;
        spare_batches = batch;
    }
    objects_unlock();
    return is_kept;
}

/* Gives whether the report is still clean. */
static bool tell(struct batch *batch, const char *why_not)
{
    bool is_clean = !why_not && !findings_tell(batch->copy, batch->records, batch->record_count);
    if (!why_not && batch->copy[REPORT_NOTES * NOTE_WORDS])
        why_not = "they had more faults than their report has room for";
    if (batch->launch_count)
        coverage_add(COVERED_LAUNCHES, why_not, batch->launch_count);
    return is_clean;
}

static void conclude(struct batch *batch, bool has_arrived)
{
    if (batch->read)
        BELOW(clReleaseEvent)(batch->read);
    batch->read = NULL;
    unfinished_count--;
    if (!tell(batch, has_arrived ? NULL : "their report could not be read back") || !keep_as_spare(batch))
        discard(batch);
}

static void close_batch(struct batch *batch, cl_event launched)
{
    batch->copy[END_AT] = 0;
    if (BELOW(clEnqueueReadBuffer)(batch->queue->handle, batch->report, CL_FALSE, 0, sizeof batch->copy,
                                   batch->copy, launched != NULL, launched ? &launched : NULL,
                                   &batch->read) != CL_SUCCESS) {
        batch->read = NULL;
        conclude(batch, false);
        return;
    }
    objects_lock();
    batch->commands_before = launched ? batch->last_sequence : batch->queue->queue.enqueued;
    batch->next = NULL;
    *last_being_read = batch;
    last_being_read = &batch->next;
    objects_unlock();
}

/* Whether the program knows that its commands up to this one have ended, or a tool has waited for them. */
static bool has_passed_inlock(const struct object *queue, uint64_t sequence)
{
    return sequence <= queue->queue.seen_up_to || sequence <= queue->queue.finished_up_to ||
           !queue->queue.command_count;
}

/* A read is waited for only if nothing of the program's is left before it, so that the wait is the read's own
 * few microseconds. Without that, a test could end before its finding. */
static void collect(bool may_wait)
{
    objects_lock();
    struct batch *rest = being_read, *unfinished = NULL, **last = &unfinished;
    being_read = NULL;
    last_being_read = &being_read;
    objects_unlock();
    const struct object *busy_queue = NULL;
    for (struct batch *batch; (batch = rest);) {
        rest = batch->next;
        objects_lock();
        bool is_due = has_passed_inlock(batch->queue, batch->commands_before);
        objects_unlock();
        cl_int state = is_due || batch->queue != busy_queue ? event_state(batch->read) : CL_QUEUED;
        if (state > CL_COMPLETE && is_due && may_wait && !waiting_could_deadlock()) {
            BELOW(clWaitForEvents)(1, &batch->read);
            state = event_state(batch->read);
        }
        if (state > CL_COMPLETE) {
            busy_queue = batch->queue;
            *last = batch;
            last = &batch->next;
        } else {
            conclude(batch, state == CL_COMPLETE && batch->copy[END_AT] == END_MARK);
        }
    }
    objects_lock();
    *last = being_read;
    last_being_read = being_read || !unfinished ? last_being_read : last;
    being_read = unfinished;
    objects_unlock();
}

void batch_give_back(struct batch *batch, cl_event launched)
{
    static atomic_uint closed_count;
    objects_lock();
    batch->last_sequence = batch->queue->queue.enqueued + 1;
    bool stays_open = !launched && batch->record_count < MOST_BATCH_RECORDS;
    if (stays_open) {
        batch->next = open_batches;
        open_batches = batch;
    }
    objects_unlock();
    if (stays_open)
        return;
    close_batch(batch, launched);
    if (++closed_count % COLLECT_EVERY == 0)
        collect(false);
}

static void close_queue(const struct object *queue)
{
    for (struct batch *batch; queue && (batch = unlink_of_queue(&open_batches, queue));)
        close_batch(batch, NULL);
}

static void close_those_that_ended(void)
{
    for (;;) {
        objects_lock();
        struct batch **link = &open_batches;
        while (*link && !has_passed_inlock((*link)->queue, (*link)->last_sequence))
            link = &(*link)->next;
        struct batch *batch = *link;
        if (batch)
            *link = batch->next;
        objects_unlock();
        if (!batch)
            return;
        close_batch(batch, NULL);
    }
}

static bool releases_queue(const struct call *call, unsigned references)
{
    return CALL_IS(call, clReleaseCommandQueue) && call->objects[0] &&
           call->objects[0]->references == references;
}

/* A read that is enqueued before the program's wait is over when that is. */
void batches_before(const struct call *call)
{
    if (!unfinished_count)
        return;
    if (releases_queue(call, 1) || (call_blocks(call) && call->row->kinds[0] == ARG_QUEUE)) {
        close_queue(call->objects[0]);
    } else if (CALL_IS(call, clSetEventCallback) && call->objects[0]) {
        close_queue(call->objects[0]->parent);
    } else if (CALL_IS(call, clWaitForEvents)) {
        size_t count;
        const cl_event *events = call_awaited_events(call, &count);
        struct object *event = count ? objects_find(events[count - 1]) : NULL;
        close_queue(event ? event->parent : NULL);
        object_unpin(event);
    }
}

void batches_settle(void)
{
    close_those_that_ended();
    collect(true);
}

void batches_after(const struct call *call)
{
    bool has_polled =
        CALL_IS(call, clGetEventInfo) && CALL_NUMBER(call, param_name) == CL_EVENT_COMMAND_EXECUTION_STATUS;
    if (unfinished_count &&
        (call_blocks(call) || has_polled || releases_queue(call, 0) || CALL_IS(call, clReleaseContext)))
        batches_settle();
    for (struct batch *spare;
         releases_queue(call, 0) && (spare = unlink_of_queue(&spare_batches, call->objects[0]));)
        discard(spare);
}

void batches_finish(void)
{
    static const char unread[] = "the process ended without waiting for them";
    objects_lock();
    for (struct batch *batch = open_batches; batch; batch = batch->next) {
        tell(batch, unread);
        batch->launch_count = 0;
    }
    for (struct batch *batch = being_read; batch; batch = batch->next) {
        tell(batch, *(volatile uint32_t *)&batch->copy[END_AT] == END_MARK ? NULL : unread);
        batch->launch_count = 0;
    }
    objects_unlock();
}
