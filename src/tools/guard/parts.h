/* The checker's parts, each a file. check.c sends every call through them. */
#ifndef CLUTCH_TOOLS_GUARD_PARTS_H
#define CLUTCH_TOOLS_GUARD_PARTS_H

#include "tools/guard/notes.h"
#include "tools/guard/watch.h"

/* handles.c: true if it has refused the call for a bad handle. */
bool handles_refuse(struct call *call);
void handles_before(struct call *call);
void handles_after(struct call *call);

/* quarantine.c */
/* A program that asks to be told of an object's end must be told in time, so that ends the quarantine. */
extern atomic_bool quarantine_is_closed;
void quarantine_before(struct call *call);
/* Takes over the freeing of an SVM allocation. False if the caller should free it now. */
bool quarantine_take_allocation(struct object *allocation);
/* Gives everything back to the driver. False if there was nothing. */
bool quarantine_empty(void);
void quarantine_forget_in_child(void);

/* buffers.c: guarded buffers. Its `around` gives false for a call that is none of its business. */
bool buffers_around(struct call *call);
void buffers_after(struct call *call);

/* contexts.c */
void contexts_start(void);
void contexts_after(struct call *call);
/* False if an allocation of this size in this context goes without guards. */
bool padding_for(struct object *context, uint64_t size, struct padding *padding);

/* svm.c */
struct allocation {
    char *start;
    size_t size;
    struct padding padding;
    struct object *object;
    bool is_freed; /* by the program; it is in quarantine */
    unsigned map_count;
    const struct place *mapped_at;
};
bool svm_refuse(struct call *call);
bool svm_around(struct call *call);
void svm_after(struct call *call);
/* The allocation whose bytes, or guards, hold the address. The copy's object is pinned. */
bool svm_find(const void *address, struct allocation *copy);
/* The allocation that a kernel's argument points into, pinned; or NULL. */
struct object *svm_argument(struct object *kernel, unsigned index);
void svm_forget_arguments(struct object *kernel);
/* Has the driver free it. */
void svm_free_now(struct object *allocation);
void svm_finish(void);

/* zones.c: the guards around each launch. */
enum { FRONT_GUARD = 4096, LONGEST_BACK_GUARD = 65536 };
void zones_start(void);
void zones_launch(struct call *call);
/* Reports on the launches that have ended. */
void zones_collect(void);
void zones_finish(void);
void zones_forget_in_child(void);
/* How many calls that enqueue have begun, and how many are in progress. */
extern atomic_uint enqueues_begun, enqueues_in_progress;

/* sources.c: host memory that a non-blocking command has yet to read. */
void sources_before(struct call *call);
bool sources_around(struct call *call);
void sources_proceeded(struct call *call);
void sources_after(struct call *call);
void sources_forget_in_child(void);

/* mappings.c */
void mappings_before(struct call *call);
void mappings_after(struct call *call);
void mappings_report(struct object *memory, uint64_t size, const struct place *mapped_at,
                     struct call *release);
void mappings_finish(void);

/* leaks.c */
void leaks_finish(void);

#endif
