/* The OpenCL API as types and data, all drawn from functions.h and extensions.h. */
#ifndef CLUTCH_API_H
#define CLUTCH_API_H

#include "api/each.h"
#include "api/slot_count.h"

#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* cl_khr_icd 2.0 puts this in two slots of a driver's table. Older headers lack it. */
#if UINTPTR_MAX > UINT32_MAX
#define API_ICD2_TAG ((uintptr_t)0x4F50454E434C3331)
#else
#define API_ICD2_TAG ((uintptr_t)0x434C3331)
#endif

enum { API_MOST_PARAMETERS = 16 };

/* A function of any type: what a dispatch table holds. */
typedef void (*api_function)(void);

/* The start of every OpenCL object. Only ICD2 objects have the second member. */
struct api_object {
    const api_function *dispatch;
    const api_function *dispatch_data;
};

typedef void(CL_CALLBACK *api_context_notify)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *api_context_destructor)(cl_context, void *);
typedef void(CL_CALLBACK *api_program_notify)(cl_program, void *);
typedef void(CL_CALLBACK *api_event_notify)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *api_mem_notify)(cl_mem, void *);
typedef void(CL_CALLBACK *api_native_kernel)(void *);
typedef void(CL_CALLBACK *api_svm_free)(cl_command_queue, cl_uint, void **, void *);

/* Headers declare these only if they are new enough, or only on request. */
typedef struct _cl_command_buffer_khr *api_command_buffer;
typedef struct _cl_mutable_command_khr *api_mutable_command;
typedef struct _cl_semaphore_khr *api_semaphore;

/* The extensions' named numbers, as API_CL_MEM_ALLOC_TYPE_INTEL. */
enum {
#define X(name, value, kind) API_##name = (value),
#include "api/extension_constants.h"
    API_CL_INVALID_COMMAND_BUFFER_KHR = -1138,
    API_CL_INVALID_SYNC_POINT_WAIT_LIST_KHR = -1139,
    API_CL_INCOMPATIBLE_COMMAND_QUEUE_KHR = -1140,
    API_CL_INVALID_SEMAPHORE_KHR = -1142,
};

/* What a parameter means. Code compares kinds, so a new one goes into its group. */
enum api_kind {
    /* Objects. */
    ARG_PLATFORM,
    ARG_DEVICE,
    ARG_CONTEXT,
    ARG_QUEUE,
    ARG_MEM,
    ARG_SAMPLER,
    ARG_PROGRAM,
    ARG_KERNEL,
    ARG_EVENT,
    ARG_COMMAND_BUFFER,
    ARG_SEMAPHORE,
    ARG_SVM, /* or unified shared memory */
    /* Other values that are complete in themselves. */
    ARG_NONE,
    ARG_POINTER,
    ARG_UNSIGNED,
    ARG_SIGNED,
    ARG_HEX,
    ARG_BOOL,
    ARG_BLOCKING, /* a cl_bool that makes the call wait for its command */
    ARG_ENUM,
    ARG_EXECUTION_STATUS,
    ARG_DEVICE_TYPE,
    ARG_MEM_FLAGS,
    ARG_MAP_FLAGS,
    ARG_QUEUE_FLAGS,
    ARG_MIGRATION_FLAGS,
    /* Pointers to input. A list of objects follows its count. WORK_SIZES are counted by work_dim, and
     * SOURCES and LENGTHS by the function's first number. */
    ARG_STRING,
    ARG_SOURCES,
    ARG_LENGTHS,
    ARG_DEVICES,
    ARG_MEMS,
    ARG_PROGRAMS,
    ARG_QUEUES,
    ARG_SEMAPHORES,
    ARG_EVENTS,
    ARG_SVMS,
    ARG_SYNC_POINTS,
    ARG_WORK_SIZES,
    ARG_TRIPLE,
    ARG_PROPERTIES,
    ARG_WORD_PROPERTIES,
    ARG_PARTITION,
    ARG_IMAGE_FORMAT,
    ARG_IMAGE_DESC,
    ARG_REGION,
    ARG_SIZE_THEN_BYTES,
    ARG_BYTES_THEN_SIZE,
    /* Pointers to output. A list stands between its room and its OUT_COUNT or OUT_INFO_SIZE. */
    ARG_OUT_PLATFORMS,
    ARG_OUT_DEVICES,
    ARG_OUT_SUB_DEVICES,
    ARG_OUT_KERNELS,
    ARG_OUT_FORMATS,
    ARG_OUT_COUNT,
    ARG_OUT_INFO,
    ARG_OUT_INFO_SIZE,
    ARG_OUT_EVENT,
    ARG_OUT_UINT,
    ARG_OUT_ENUM,
    ARG_OUT_SIZE,
    ARG_OUT_ULONG,
    ARG_OUT_QUEUE_FLAGS,
    ARG_OUT_WORK_SIZES,
    ARG_OUT_STATUSES,
    ARG_ERRCODE,
    ARG_FIRST_INPUT = ARG_STRING,
    ARG_FIRST_OUTPUT = ARG_OUT_PLATFORMS,
};

enum api_linkage { LINKAGE_CORE, LINKAGE_GL, LINKAGE_EXT, LINKAGE_D3D, LINKAGE_LOOK_UP };
enum api_route { ROUTE_HANDLE, ROUTE_FILTER, ROUTE_CUSTOM };
enum api_style { STYLE_STATUS, STYLE_ERRCODE, STYLE_POINTER, STYLE_NOTHING };

/* What a function does, as bits. */
enum api_meaning {
    DOES_RETAIN = 1 << 0,   /* its last argument */
    DOES_RELEASE = 1 << 1,  /* its last argument */
    DOES_ASK = 1 << 2,      /* it is a query, with a param_name */
    DOES_BUILD = 1 << 3,    /* or compiles, or links */
    DOES_ALLOCATE = 1 << 4, /* `size` bytes, with `flags` */
    DOES_WAIT = 1 << 5,     /* always; other functions wait if their BLOCKING argument says so */
    DOES_ENQUEUE = 1 << 6,
    DOES_LAUNCH = 1 << 7,
    /* These five move `size` bytes, or a `region` of bytes or pixels. */
    DOES_WRITE = 1 << 8,
    DOES_READ = 1 << 9,
    DOES_COPY = 1 << 10,
    DOES_MAP = 1 << 11,
    DOES_FILL = 1 << 12,
    DOES_MOVE_BYTES = DOES_WRITE | DOES_READ | DOES_COPY | DOES_MAP | DOES_FILL,
    /* It adds a command to a command buffer, and nothing runs yet. Its twin's meaning is what will run. */
    DOES_RECORD = 1 << 13,

    /* The words of the table's column. */
    MEANING_OTHER = 0,
    MEANING_RETAINS = DOES_RETAIN,
    MEANING_RELEASES = DOES_RELEASE,
    MEANING_ASKS = DOES_ASK,
    MEANING_BUILDS = DOES_BUILD,
    MEANING_ALLOCATES = DOES_ALLOCATE,
    MEANING_WAITS = DOES_WAIT,
    MEANING_ENQUEUES = DOES_ENQUEUE,
    MEANING_LAUNCHES = DOES_ENQUEUE | DOES_LAUNCH,
    MEANING_WRITES = DOES_ENQUEUE | DOES_WRITE,
    MEANING_READS = DOES_ENQUEUE | DOES_READ,
    MEANING_COPIES = DOES_ENQUEUE | DOES_COPY,
    MEANING_MAPS = DOES_ENQUEUE | DOES_MAP,
    MEANING_FILLS = DOES_ENQUEUE | DOES_FILL,
    MEANING_RECORDS = DOES_RECORD,
};

enum api_parameter {
#define X(name) PARAMETER_##name,
#include "api/parameter_names.h"
    API_PARAMETER_COUNT
};

/* Which function it is. Those of functions.h are numbered by their slots in a dispatch table. Those of
 * extensions.h are in no table, and follow from API_SLOT_COUNT on. */
enum api_slot {
#define API_FUNCTION(slot, name, ...) SLOT_##name = slot,
#include "api/functions.h"
#define API_FUNCTION(slot, name, ...) SLOT_##name,
#include "api/extensions.h"
    API_FUNCTION_COUNT
};

/* The signatures that a driver may have for a function. See `signatures` in extensions.h. */
enum api_signatures {
    SIGNATURES_ANY,
    SIGNATURES_BUFFERS, /* any known version of cl_khr_command_buffer */
    SIGNATURES_BUFFERS_0_9_0,
    SIGNATURES_BUFFERS_0_9_5,
    SIGNATURES_MUTABLE_0_9_2, /* of cl_khr_command_buffer_mutable_dispatch */
};

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    typedef type(CL_API_CALL *api_##name)(API_PARAMETERS(__VA_ARGS__));
#include "api/all_functions.h"

struct api_row {
    const char *name;
    uint16_t meaning;
    uint16_t twin; /* the core function that it is like; for most, and for those of the core, itself */
    uint8_t version, signatures, linkage, route, style, made, parameter_count;
    uint8_t first_given; /* 1 if the first parameter is an implied queue (see extensions.h); otherwise 0 */
    uint8_t kinds[API_MOST_PARAMETERS], names[API_MOST_PARAMETERS]; /* api_kind and api_parameter */
};

extern const struct api_row api_rows[API_FUNCTION_COUNT];

const char *api_name(unsigned slot);
const char *api_parameter_name(enum api_parameter parameter);
/* The version of OpenCL that brought the table's last slot, as api_version_number gives it. */
unsigned api_newest_version(void);

/* "1.2..." is 12, and so is "OpenCL 1.2 ..." to the second; 0 if it is no version. */
unsigned api_version_number(const char *text);
unsigned api_reported_version(const char *text);
/* How many slots the table of a driver of this version must have; for 0, as many as for OpenCL 1.0. */
unsigned api_slots_of_version(unsigned version);

/* "CL_INVALID_VALUE" and so on; "an unknown error" for a code without a name. */
const char *api_status_name(cl_int status);
bool api_status_is_named(cl_int status);

/* The kind of the handles in a list of this kind. */
enum api_kind api_item_kind(enum api_kind list);

/* Whether the handle at this position may be NULL. */
bool api_may_be_null(const struct api_row *row, unsigned position);

/* The error for a bad handle of this kind. */
static inline cl_int api_invalid_handle(enum api_kind kind)
{
    switch (kind) {
    case ARG_PLATFORM: return CL_INVALID_PLATFORM;
    case ARG_DEVICE: return CL_INVALID_DEVICE;
    case ARG_CONTEXT: return CL_INVALID_CONTEXT;
    case ARG_QUEUE: return CL_INVALID_COMMAND_QUEUE;
    case ARG_MEM: return CL_INVALID_MEM_OBJECT;
    case ARG_SAMPLER: return CL_INVALID_SAMPLER;
    case ARG_PROGRAM: return CL_INVALID_PROGRAM;
    case ARG_KERNEL: return CL_INVALID_KERNEL;
    case ARG_COMMAND_BUFFER: return API_CL_INVALID_COMMAND_BUFFER_KHR;
    case ARG_SEMAPHORE: return API_CL_INVALID_SEMAPHORE_KHR;
    default: return CL_INVALID_EVENT;
    }
}

static inline void *api_no_object(cl_int status, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = status;
    return NULL;
}

#endif
