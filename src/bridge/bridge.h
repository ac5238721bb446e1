/* The bridge is a small library that is loaded first into each isolated driver's link namespace.
 *
 * A namespace gets a second copy of the C library, and each copy believes that it owns the process. They
 * would hand out the same thread keys, keep different environments, and miss each other's threads and forks.
 * So the bridge defines the functions that work on such state, and forwards them to the program's copy, the
 * *host*.
 *
 * This header is all that the loader knows of it. The two are always of one build. */
#ifndef CLUTCH_BRIDGE_BRIDGE_H
#define CLUTCH_BRIDGE_BRIDGE_H

#include <stddef.h>

struct dl_phdr_info;
typedef int (*module_visitor)(struct dl_phdr_info *info, size_t size, void *context);

struct bridge_request {
    void *handle;        /* of the bridge itself */
    void *own_c_library; /* a handle of the namespace's copy */
    /* The host's dlsym. With a NULL handle it gives what the program would call. */
    void *(*find)(void *handle, const char *name);
};

struct bridge {
    /* Prepares the calling thread to run code of the namespace. It is cheap to repeat. */
    void (*enter)(void);
    /* dl_iterate_phdr, which sees only the namespace of its caller. */
    int (*each_module)(module_visitor visit, void *context);
};

/* It must be called before anything else in the namespace. */
#define BRIDGE_START "clutch_bridge_start"
typedef const struct bridge *(*bridge_start_function)(const struct bridge_request *request);

#endif
