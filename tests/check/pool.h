/* A shared library that keeps its buffers until the process ends, as OpenCV does. */
#ifndef CLUTCH_TESTS_CHECK_POOL_H
#define CLUTCH_TESTS_CHECK_POOL_H

#include <CL/cl.h>

__attribute__((visibility("default"))) cl_int pool_fill(cl_context context);

#endif
