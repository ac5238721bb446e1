/* The objects that the program holds, by handle. The table grows and shrinks with them. */
#ifndef CLUTCH_TOOLS_OBJECTS_H
#define CLUTCH_TOOLS_OBJECTS_H

#include "api/api.h"

enum { LONGEST_LABEL = 127 };

enum object_origin {
    ORIGIN_MADE,      /* by a traced call of this process: it should be released */
    ORIGIN_PERMANENT, /* a platform or a root device */
    ORIGIN_FOREIGN,   /* first met in use: from an extension, another loader or the parent process */
};

struct object_facts {
    uint64_t number; /* counts objects of one kind from 1 */
    uint64_t size;   /* of a buffer or an allocation; otherwise 0 */
    uint64_t references;
    const void *made_at;
    uint8_t kind, origin, made_by;
    char label[LONGEST_LABEL + 1]; /* a kernel's name */
};

struct object;

/* Gives the object its number. One that is MADE replaces whatever had its address; others do not. */
void objects_add(const void *handle, const struct object_facts *facts);
/* `facts` may be NULL. */
bool objects_find(const void *handle, struct object_facts *facts);
void objects_retain(const void *handle);
/* If that was the last reference, gives the object, now out of the table; otherwise NULL. */
struct object *objects_release(const void *handle);
/* What to do with such an object: look at it, put it back, or be done with it. */
const struct object_facts *objects_facts(const struct object *object);
void objects_restore(struct object *object);
void objects_discard(struct object *object);

/* Those that were MADE and are still held, oldest first; at most `most` of them. Gives their total. */
size_t objects_each_held(void (*visit)(const struct object_facts *facts), size_t most);

/* "queue", "kernel", ... */
const char *object_kind_name(enum api_kind kind);

/* Around a fork. */
void objects_lock(void);
void objects_unlock(void);
void objects_continue_in_child(void);

#endif
