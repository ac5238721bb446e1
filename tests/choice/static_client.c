/* Has the loader linked in, and prints what it found. */
#include <clutch/clutch.h>
#include <stdio.h>
#include <sys/auxv.h>

int main(void)
{
    cl_platform_id platforms[16] = {0};
    char name[256];
    printf("secure=%lu\n", getauxval(AT_SECURE));
    clGetPlatformIDs(16, platforms, NULL);
    for (size_t i = 0; i < 16 && platforms[i]; i++)
        if (clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL) == CL_SUCCESS)
            puts(name);
    clGetDiscoveryRecordCLUTCH_fn get =
        (clGetDiscoveryRecordCLUTCH_fn)clGetExtensionFunctionAddress(CLUTCH_GET_RECORD_NAME);
    for (cl_uint i = 0; get(i); i++)
        printf("%s: %s\n", get(i)->path, get(i)->reason);
    return 0;
}
