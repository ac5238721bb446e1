/* A *batch* is a run of launches of one queue that share a report.
 *
 * It stays open until the program waits for them. Then one read of the report is enqueued, which never
 * blocks, and what it brings is told as soon as a later call finds it complete. So a launch costs no buffer
 * and no command of its own. A driver may order all commands that share a buffer, so no batch spans two
 * queues, and in an out-of-order queue each launch has its own. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_BATCHES_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_BATCHES_H

#include "tools/device/kernels/findings.h"

enum { MOST_BATCH_RECORDS = 64 };

struct batch {
    struct batch *next;
    struct object *queue; /* pinned */
    cl_mem report;
    /* A note's launch is an index here. Equal launches share a record. */
    struct launch_record *records[MOST_BATCH_RECORDS];
    unsigned record_count;
    uint64_t launch_count;
    uint64_t last_sequence;   /* its last launch's in the queue, or earlier */
    uint64_t commands_before; /* the number of the program's commands that its read follows */
    cl_event read;
    uint32_t copy[REPORT_NOTES * NOTE_WORDS + 2];
};

/* The queue's open batch or a new one, for this thread alone; NULL if the driver gives no buffer. */
struct batch *batch_take(struct object *queue);
/* Takes over a record, and gives the number that stands for it. */
unsigned batch_add_record(struct batch *batch, struct launch_record *record);
/* `launched` is the launch's event if the queue is out of order, and otherwise NULL. */
void batch_give_back(struct batch *batch, cl_event launched);

/* For a call of the program's, before the driver gets it, and once the model has noted it. */
void batches_before(const struct call *call);
void batches_after(const struct call *call);
/* Tells all that can be told without waiting for any of the program's commands. */
void batches_settle(void);
/* The same at exit, without the driver. */
void batches_finish(void);

#endif
