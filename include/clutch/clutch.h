/* Clutch's additions to OpenCL: why drivers were loaded or skipped, and adding one at run time.
 *
 * Both functions come from clGetExtensionFunctionAddress, so a program that uses them still links
 * and runs with other loaders, where that gives NULL. Both may be called from any thread. */
#ifndef CLUTCH_CLUTCH_H
#define CLUTCH_CLUTCH_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clutch_kind {
    CLUTCH_KIND_SETTING = 0,
    CLUTCH_KIND_FOLDER = 1,
    CLUTCH_KIND_DRIVER = 2,
    CLUTCH_KIND_LAYER = 3
} clutch_kind;

/* Later releases may add verdicts. docs/discovery.md explains each. */
typedef enum clutch_verdict {
    CLUTCH_LOADED = 0,
    CLUTCH_SEARCHED = 1,
    CLUTCH_NOT_FOUND = 2,
    CLUTCH_UNREADABLE = 3,
    CLUTCH_WRONG_EXTENSION = 4,
    CLUTCH_MALFORMED = 5,
    CLUTCH_OVER_LIMIT = 6,
    CLUTCH_EMPTY = 7,
    CLUTCH_HIDDEN = 8,
    CLUTCH_DISABLED = 9,
    CLUTCH_DUPLICATE = 10,
    CLUTCH_SONAME_CLASH = 11,
    CLUTCH_MISSING_LIBRARY = 12,
    CLUTCH_WRONG_ARCHITECTURE = 13,
    CLUTCH_DAMAGED_LIBRARY = 14,
    CLUTCH_LOAD_FAILED = 15,
    CLUTCH_NOT_A_DRIVER = 16,
    CLUTCH_IS_LOADER = 17,
    CLUTCH_NO_PLATFORM = 18,
    CLUTCH_BAD_PLATFORM = 19,
    CLUTCH_CRASHED = 20,
    CLUTCH_HUNG = 21,
    CLUTCH_BAD_LAYER = 22,
    CLUTCH_BAD_SETTING = 23,
    CLUTCH_OUT_OF_MEMORY = 24,
    CLUTCH_UNTRUSTED = 25,
    CLUTCH_NOT_NEEDED = 26
} clutch_verdict;

/* One thing that the loader looked at. The loader owns records and their strings, which stay valid
 * and unchanged until the process ends. No string is NULL; each may hold any bytes that a file name
 * can. Later releases may append members: `size` tells which are there. */
typedef struct clutch_record {
    size_t size;
    clutch_kind kind;
    clutch_verdict verdict;
    const char *verdict_name; /* "loaded", "missing-library", ... */
    const char *name;         /* of the driver, the layer or the variable */
    const char *origin;       /* what put it on the search path */
    const char *path;         /* the folder, or the .icd or .lay file; empty if there is none */
    const char *library;
    const char *reason; /* a sentence for people; its wording may change */
    cl_bool is_problem; /* whether someone probably wants to fix it */
    cl_uint platform_count;
    cl_ulong start_ns; /* the time that the driver took to load and list its platforms */
} clutch_record;

/* Gives the record at `index`, in search order, or NULL past the last. */
#define CLUTCH_GET_RECORD_NAME "clGetDiscoveryRecordCLUTCH"
typedef const clutch_record *(CL_API_CALL *clGetDiscoveryRecordCLUTCH_fn)(cl_uint index);

/* Loads the drivers of a library, an .icd file or a folder. Their platforms go after the existing
 * ones, whose handles and order stay. Unless it is NULL, `record` receives the deciding record.
 *
 * Returns CL_SUCCESS if a driver was loaded or had been already, CL_PLATFORM_NOT_FOUND_KHR if none
 * was, CL_INVALID_VALUE for a NULL or empty path, and CL_INVALID_OPERATION if it is called by a
 * driver or layer that is starting. */
#define CLUTCH_ADD_DRIVER_NAME "clAddDriverCLUTCH"
typedef cl_int(CL_API_CALL *clAddDriverCLUTCH_fn)(const char *path, const clutch_record **record);

#ifdef __cplusplus
}
#endif

#endif
