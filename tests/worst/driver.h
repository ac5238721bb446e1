/* A fake driver with real memory, which is as unhelpful as the specification allows:
 *
 *   - A command runs only once its queue is flushed, and only when it is *needed*: the host waits for it, has
 *     polled it twice, has a callback on it, or needs a command that depends on it.
 *   - Of the needed commands that can run, the latest runs first.
 *   - One thread runs all commands and callbacks, so nothing runs until a callback has returned.
 *   - The device's memory is apart from the host's, for CL_MEM_USE_HOST_PTR and coarse-grained SVM too. Only
 *     mapping and unmapping carry bytes between the two. New memory holds JUNK.
 *
 * It aborts, with a line that starts "worst driver:", if a command uses freed SVM, or if the host has waited
 * for `patience` seconds while nothing could run. Its kernels are written in C, in kernels.c.
 *
 * Options:
 *   order=best        commands run at once, the earliest first, with no need of a flush
 *   memory=shared     the device works in the host's memory
 *   device=cpu        it calls itself a CPU, and not a GPU
 *   events=hold       an event keeps its command's memory alive, as on Intel's runtime and Rusticl
 *   arguments=hidden  clGetKernelArgInfo needs -cl-kernel-arg-info; with `unknown` it never answers
 *   fail=TYPE         commands of this CL_COMMAND_ number end with CL_OUT_OF_RESOURCES
 *   patience=SECONDS  10 unless it is given
 *   counts=1          at exit it prints how many commands and waits it saw, and the peak of its memory */
#ifndef CLUTCH_TESTS_WORST_DRIVER_H
#define CLUTCH_TESTS_WORST_DRIVER_H

#include "fakes/fake.h"

#include <stdatomic.h>

enum { JUNK = 0x5A, ALIGNMENT = 128, MOST_ARGUMENTS = 4, LARGEST_BUFFER = 1 << 28, LARGEST_GROUP = 256 };

struct destructor {
    struct destructor *next;
    void(CL_CALLBACK *function)(void *, void *);
    void *data;
};

/* The start of every object. It keeps its owner alive. */
struct head {
    const api_function *dispatch;
    atomic_uint references;
    void *owner;
    void (*clear)(void *object);
    struct destructor *destructors;
};

struct _cl_context {
    struct head head;
};

struct _cl_command_queue {
    struct head head;
    cl_command_queue_properties flags;
    uint64_t flushed; /* the number of the last command that may run */
};

/* A buffer, an image, or an SVM allocation. */
struct _cl_mem {
    struct head head;
    cl_mem_object_type type; /* 0 for SVM */
    cl_mem_flags flags;
    cl_mem whole; /* what holds its bytes, if it does not itself */
    char *bytes, *host;
    size_t size, origin;
    bool owns_bytes;
    atomic_bool is_freed;
    cl_image_format format;
    size_t pixel, extent[3];
    struct mapping *mappings;
    cl_mem next_svm;
};

/* One end of a copy. */
struct rows {
    char *start;
    size_t pitch, slice_pitch;
};

struct argument {
    bool is_set;
    union {
        void *pointer;
        cl_uint number;
        cl_long wide;
        cl_float real;
    };
    cl_mem memory;
};

/* What a command does. */
struct work {
    cl_command_type type;
    void (*run)(struct work *work);
    cl_mem memories[MOST_ARGUMENTS]; /* kept alive until it has run */
    struct rows from, to;
    size_t region[3], first_item;
    void *owned; /* freed with the command */
    size_t owned_size;
    const struct kernel_code *code;
    struct argument arguments[MOST_ARGUMENTS];
    api_svm_free free_svm;
    void *user_data;
    cl_command_queue queue;
};

#define WAIT_LIST cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event
#define QUERY cl_uint query, size_t room, void *out, size_t *size_out
#define ANSWER(type, value) fake_answer(&(type){value}, sizeof(type), room, out, size_out)
#define ANSWER_TEXT(text) fake_answer(text, strlen(text) + 1, room, out, size_out)
#define SET(name, function) table[HEADER_SLOT_10(name)] = (api_function)(function)
#define SET_KIND(Kind, describe) \
    SET(clRetain##Kind, retain), SET(clRelease##Kind, release), SET(clGet##Kind##Info, describe)

extern api_function table[API_SLOT_COUNT];
extern struct head the_device;
extern atomic_size_t command_count, wait_total, peak_bytes;

_Noreturn void give_up(const char *why);
void *allocate(size_t size);
void *make(size_t size, void *owner, void (*clear)(void *), cl_int *status);
cl_int CL_API_CALL retain(void *object);
cl_int CL_API_CALL release(void *object);
cl_int CL_API_CALL add_destructor(struct head *object, void(CL_CALLBACK *function)(void *, void *),
                                  void *data);

cl_int enqueue(cl_command_queue queue, struct work work, cl_bool blocks, WAIT_LIST);

/* The allocation that a pointer points into, or NULL. */
cl_mem svm_at(const void *pointer);
/* Where the device keeps what the host has at `pointer`. */
char *svm_on_device(cl_mem svm, const void *pointer);
void svm_free(void *pointer);

void add_schedule_functions(void);
void add_memory_functions(void);
void add_transfer_functions(void);
void add_kernel_functions(void);

#endif
