/* A program that was written against release 0.1, with its own copy of what clutch/clutch.h said then. */
#include "../../client/client.h"

struct released_record {
    size_t size;
    int kind, verdict;
    const char *verdict_name, *name, *origin, *path, *library, *reason;
    cl_bool is_problem;
    cl_uint platform_count;
    cl_ulong start_ns;
};

#define SAME_PLACE(member) (offsetof(struct released_record, member) == offsetof(clutch_record, member))
_Static_assert(SAME_PLACE(kind) && SAME_PLACE(verdict) && SAME_PLACE(verdict_name) && SAME_PLACE(name) &&
                   SAME_PLACE(origin) && SAME_PLACE(path) && SAME_PLACE(library) && SAME_PLACE(reason) &&
                   SAME_PLACE(is_problem) && SAME_PLACE(platform_count) && SAME_PLACE(start_ns),
               "members are only appended");
_Static_assert(CLUTCH_KIND_SETTING == 0 && CLUTCH_KIND_FOLDER == 1 && CLUTCH_KIND_DRIVER == 2 &&
                   CLUTCH_KIND_LAYER == 3,
               "kinds keep their numbers");
_Static_assert(CLUTCH_LOADED == 0 && CLUTCH_SEARCHED == 1 && CLUTCH_NOT_FOUND == 2 &&
                   CLUTCH_UNREADABLE == 3 && CLUTCH_WRONG_EXTENSION == 4 && CLUTCH_MALFORMED == 5 &&
                   CLUTCH_OVER_LIMIT == 6 && CLUTCH_EMPTY == 7 && CLUTCH_HIDDEN == 8 &&
                   CLUTCH_DISABLED == 9 && CLUTCH_DUPLICATE == 10 && CLUTCH_SONAME_CLASH == 11 &&
                   CLUTCH_MISSING_LIBRARY == 12 && CLUTCH_WRONG_ARCHITECTURE == 13 &&
                   CLUTCH_DAMAGED_LIBRARY == 14 && CLUTCH_LOAD_FAILED == 15 && CLUTCH_NOT_A_DRIVER == 16 &&
                   CLUTCH_IS_LOADER == 17 && CLUTCH_NO_PLATFORM == 18 && CLUTCH_BAD_PLATFORM == 19 &&
                   CLUTCH_CRASHED == 20 && CLUTCH_HUNG == 21 && CLUTCH_BAD_LAYER == 22 &&
                   CLUTCH_BAD_SETTING == 23 && CLUTCH_OUT_OF_MEMORY == 24,
               "verdicts keep their numbers");

SCENARIO(released_header)
{
    typedef const struct released_record *(CL_API_CALL * getter)(cl_uint);
    getter get = (getter)clGetExtensionFunctionAddress("clGetDiscoveryRecordCLUTCH");
    CHECK(get && clGetExtensionFunctionAddress("clAddDriverCLUTCH"));
    const struct released_record *record;
    for (cl_uint i = 0; (record = get(i)); i++) {
        CHECK(record->size >= sizeof *record);
        printf("%d %d %s %s (%s) %u %u\n", record->kind, record->verdict, record->verdict_name, record->name,
               record->origin, record->is_problem, record->platform_count);
    }
}

/* Draws one event of each kind that the release logged. */
SCENARIO(released_trace)
{
    static struct session session;
    static cl_mem leaked;
    const char *source = "kernel void k() {}";
    const size_t size = 1;
    char byte = 0;
    session = open_session(platform_at(0));
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "-DX", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    leaked = clCreateBuffer(session.context, CL_MEM_READ_WRITE, size, NULL, NULL);
    OK(clEnqueueWriteBuffer(session.queue, leaked, CL_TRUE, 0, size, &byte, 0, NULL, NULL));
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
}
