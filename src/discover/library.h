/* Opening the library of a driver or a layer, and telling its functions from a loader's. */
#ifndef CLUTCH_DISCOVER_LIBRARY_H
#define CLUTCH_DISCOVER_LIBRARY_H

#include "api/api.h"
#include "os/os.h"
#include "record/entries.h"

struct library {
    void *handle;
    struct os_module module; /* the one that holds its entry point */
};

/* On failure, decides the entry. */
bool library_open(struct entry *entry, struct library *library);

/* What the library exports under this name. Not what it merely inherits from a loader that it links. */
api_function library_function(const struct library *library, const char *name);
/* The same, but not from any other loader either. */
api_function library_own_function(const struct library *library, const char *name);

/* A library that names its own exported clFinish in a table gets, from the dynamic linker, the
 * first clFinish in the process: a loader's, which would call the table again, for ever. This
 * gives the function that was meant, or NULL if there is none to call. */
api_function library_unbind(const struct library *library, const char *name, api_function function);

bool soname_is_of_a_loader(const char *soname);
/* The one rule by which discovery and the command tell a loader from a driver. It reads the file. */
bool file_is_of_a_loader(const char *path, const char *soname);
bool is_in_this_loader(api_function function);

#endif
