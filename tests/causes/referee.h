/* What a test program tells the referee, a layer below the tools that answers in the driver's place. With it
 * a test does not depend on which mistakes one version of pocl refuses, passes or crashes on. */
#ifndef CLUTCH_TESTS_CAUSES_REFEREE_H
#define CLUTCH_TESTS_CAUSES_REFEREE_H

#include "api/layer.h"

struct referee {
    /* The next call of this function gets `status`, and does not reach the driver. */
    bool is_armed;
    enum api_slot slot;
    cl_int status;
    /* Unless it is 0, every query with this name gets this answer. */
    cl_uint query;
    const void *answer;
    size_t answer_size;
    /* As on NVIDIA, the arguments' names are only for the kernel of a program built with -cl-kernel-arg-info.
     */
    bool hides_arguments;
    /* As on Intel, a build with a callback succeeds, and the callback comes when the test calls it. */
    bool defers_builds;
    api_program_notify build_notify;
    api_context_notify context_notify;
    void *build_data, *context_data;
    unsigned builds;
};

#endif
