/* cl_loader_layers, from its specification since older headers lack part of it, and the little that the
 * loader and its own tools layer know of each other beyond that. */
#ifndef CLUTCH_API_LAYER_H
#define CLUTCH_API_LAYER_H

#include "api/api.h"

enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };
typedef cl_int(CL_API_CALL *layer_info)(cl_uint, size_t, void *, size_t *);
typedef cl_int(CL_API_CALL *layer_init)(cl_uint, const api_function *, cl_uint *, const api_function **);
typedef cl_int(CL_API_CALL *layer_init_with_properties)(cl_uint, const api_function *, cl_uint *,
                                                        const api_function **, const cl_properties *);
typedef cl_int(CL_API_CALL *layer_deinit)(void);

#define TOOLS_LAYER_NAME "Clutch tools"
#define TOOLS_LAYER_FILE "libclutch-tools.so"

/* A property of clInitLayerWithProperties, whose value points to a `struct tools_host`. Without it, the
 * layer reads OCL_ICD_DEBUG and opens the log by itself. */
#define TOOLS_HOST_PROPERTY ((cl_properties)0x434C5554)

/* The loader and the layer may be of different releases, so members are only ever appended. */
struct tools_host {
    size_t size;
    unsigned topics, format; /* as in record/log.h */
    const char *log_file;    /* OCL_ICD_DEBUG_FILE, or NULL */
    uint64_t log_start_ns;
    uint64_t start_up_ns; /* how long the first call spent on finding and starting drivers */
    void (*write_log)(const char *bytes, size_t length);
    void (*explain_no_platform)(void);
    bool (*has_opaque_handles)(void); /* whether the driver is no ICD, so that a handle may be any number */
    unsigned unasked_topics;
};

/* clInitLayerWithProperties and clDeinitLayer, for a loader that has the layer linked in. The layer
 * goes on reading `below`, and calls may still enter it after the second. */
cl_int CL_API_CALL tools_init_layer(cl_uint count, const api_function *below, cl_uint *count_out,
                                    const api_function **table_out, const cl_properties *properties);
cl_int CL_API_CALL tools_deinit_layer(void);

#endif
