#include "pool.h"

cl_int pool_fill(cl_context context)
{
    cl_int status = CL_SUCCESS;
    for (int i = 0; i < 30 && status == CL_SUCCESS; i++)
        clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, &status);
    return status;
}
