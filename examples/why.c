/* Tells its user why there is no OpenCL platform. It runs on any loader. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS 1
#include <clutch/clutch.h>
#include <stdio.h>

int main(void)
{
    cl_uint count = 0;
    if (clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS) {
        printf("OpenCL platforms: %u\n", count);
        return 0;
    }
    printf("There is no OpenCL platform.\n");
    clGetDiscoveryRecordCLUTCH_fn get_record =
        (clGetDiscoveryRecordCLUTCH_fn)clGetExtensionFunctionAddress(CLUTCH_GET_RECORD_NAME);
    if (!get_record) {
        printf("This loader does not say why.\n");
        return 1;
    }
    const clutch_record *record;
    for (cl_uint i = 0; (record = get_record(i)); i++)
        printf("  %s: %s\n", *record->path ? record->path : record->name, record->reason);
    return 1;
}
