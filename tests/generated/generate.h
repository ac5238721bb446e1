/* A seeded generator of valid OpenCL programs, which runs each as it makes it.
 *
 * It keeps its own account of which commands are ordered, as plain sets, and adds a wait only where two
 * commands *conflict*: they touch one piece of memory, and one writes. So the program is only just correct,
 * and what it prints depends on the seed alone. */
#ifndef CLUTCH_TESTS_GENERATE_H
#define CLUTCH_TESTS_GENERATE_H

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMMANDS = 1024, MOST_QUEUES = 3, BUFFER_COUNT = 6, SVM_COUNT = 2, MOST_WAITS = 64 };

enum feature {
    PARTS = 1 << 0,
    IMAGES = 1 << 1,
    IMAGES_OF_BUFFERS = 1 << 2,
    SVM = 1 << 3,
    EARLY_FREES = 1 << 4, /* SVM is freed as soon as its commands have ended, and not after clFinish */
    USER_EVENTS = 1 << 5,
    CALLBACKS = 1 << 6,
    UNORDERED_QUEUES = 1 << 7,
    HOST_POINTERS = 1 << 8,
    RECTANGLES = 1 << 9,
};

/* A buffer, a part of one, an image, an SVM allocation or an array of the host's. Sizes count cl_uints. */
struct memory {
    cl_mem handle;
    cl_uint *pointer;
    unsigned root; /* the same for all that share their bytes; 0 for no memory */
    size_t origin, size;
    /* 0 for a whole, or its own number for a part or an image. Addresses of handles may come again. */
    unsigned view;
};

struct touch {
    struct memory memory;
    size_t first, count;
    bool writes;
    bool is_unsure; /* it may leave bytes of the range alone, so a missing wait need not be a mistake */
};

struct set {
    uint64_t bits[MOST_COMMANDS / 64];
};

struct command {
    unsigned queue;
    struct touch touches[2];
    struct set follows; /* with the command itself */
    cl_event event;
    bool is_barrier, has_user_event;
};

struct program {
    uint64_t random;
    FILE *out;
    cl_command_queue queues[MOST_QUEUES];
    cl_kernel blend, stir;
    struct memory buffers[BUFFER_COUNT], svm[SVM_COUNT], image, arrays[MOST_COMMANDS];
    struct command commands[MOST_COMMANDS];
    struct set ended;       /* what the host knows to have ended */
    long waits_before_drop; /* negative if none is to be dropped */
    cl_event gate;          /* a user event that is still to be set */
    int gate_awaits;        /* the command that must end before that, or -1 */
    unsigned features, queue_count, command_count, root_count, array_count;
    atomic_uint callbacks_due;
    bool is_unordered[MOST_QUEUES], has_dropped;
};

/* A command that is about to be enqueued. */
struct plan {
    struct command command;
    cl_command_queue queue;
    cl_bool blocks;
    cl_uint wait_count;
    cl_event waits[MOST_WAITS], user_event;
};
#define WAITS(plan) (plan).wait_count, (plan).wait_count ? (plan).waits : NULL, &(plan).command.event

extern cl_context context;
extern size_t alignment;

_Noreturn void give_up(const char *call, cl_int status);
static inline void must(const char *call, cl_int status)
{
    if (status != CL_SUCCESS)
        give_up(call, status);
}
#define MUST(call) must(#call, call)

/* A number below `limit`. */
unsigned pick(struct program *program, size_t limit);

/* Chooses a queue, and orders the command after all that conflict with it. */
struct plan plan_command(struct program *program, struct touch one, struct touch other, bool may_block);
/* Notes that the command has been enqueued, and gives its number. */
unsigned record(struct program *program, const struct plan *plan);
/* Lets the host learn, in one way or another, that the command has ended. */
void await(struct program *program, unsigned number);
void await_users(struct program *program, const struct memory *memory);
bool is_in_use(const struct program *program, const struct memory *memory);
void finish_all(struct program *program);

void make_memories(struct program *program);
void take_step(struct program *program);
void free_memories(struct program *program);

#endif
