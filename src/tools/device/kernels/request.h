/* Gets a program rewritten: from the cache, or else by as many runs of the rewriter as its questions take. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_REQUEST_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_REQUEST_H

#include "tools/device/kernels/rewriting.h"
#include "tools/device/rewriter.h"
#include "tools/tool.h"

/* The files that protocol.h lists, as they were given to the driver. Zeroed, it is empty. */
struct request {
    struct rewriter_file *files;
    size_t count;
    unsigned source_count;
    bool is_incomplete;
};

/* Adds a copy as a file of the latest source. `name` is "source", which begins a new one, "options" or
 * "headers/...". */
void request_add(struct request *request, const char *name, const char *content, size_t length);
void request_add_all(struct request *request, const struct request *other);
void request_free(struct request *request);
/* Whether the answer may depend on files, which may not last. */
bool request_includes_files(const struct request *request);

/* A pinned rewriting, or NULL for lack of memory. With `doubts`, no macro is guessed. */
struct rewriting *request_answer(const struct request *request, cl_context context, cl_device_id device,
                                 bool doubts);

/* Builds a program of the tool's own. On failure this gives NULL, and adds the log's first error to `why`. */
cl_program request_build(cl_context context, cl_device_id device, const char *prefix, const char *source,
                         const char *options, struct text *why);

#endif
