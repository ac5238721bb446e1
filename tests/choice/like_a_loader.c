/* With this export and the SONAME libOpenCL.so.1, the fake driver looks as clvk does. */
#include "../fakes/driver.h"

FAKE_EXPORT cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return ((api_clGetPlatformIDs)look_up("clIcdGetPlatformIDsKHR"))(num_entries, platforms, num_platforms);
}
