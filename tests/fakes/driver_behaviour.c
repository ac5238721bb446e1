/* Just enough OpenCL for the tests, and for the kernel of `clutch doctor`. */
#include "driver.h"

#define AT(number) ((void *)(uintptr_t)words[number])
#define OBJECT(number) ((struct fake_object *)AT(number))
/* For a query whose name is argument number `q`. */
#define ANSWER(q, value, size) fake_answer(value, size, (size_t)words[(q) + 1], AT((q) + 2), AT((q) + 3))
#define ANSWER_TEXT(q, text) ANSWER(q, text, strlen(text) + 1)

enum { DEVICE_PCI_BUS_INFO = 0x410F };

static const char *option_or(const char *key, const char *otherwise)
{
    return *fake_option(key) ? fake_option(key) : otherwise;
}

static cl_int information(const uint64_t *words)
{
    const struct fake_object *object = OBJECT(0);
    const void *platform = &platforms[object->platform], *device = &devices[object->platform][object->number];
    const cl_ulong fp64 = object->type == CL_DEVICE_TYPE_CPU ? CL_FP_DENORM : 0;
    const size_t pixel = 4;
    const cl_uint pci_address[4] = {0, (cl_uint)strtoul(fake_option("bus"), NULL, 10), 0, 0};
    const cl_bool has_compiler = !fake_option_is("compiler", "none");
    const cl_bool is_available = !strstr(object->name, "/u");
    char text[64] = "";
    switch (words[1]) {
    case CL_PLATFORM_NAME:
    case CL_DEVICE_NAME:
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(1, object->name);
    case CL_PLATFORM_VERSION:
    case CL_DEVICE_VERSION:
        snprintf(text, sizeof text, "OpenCL %s fake", option_or("version", "3.0"));
        return ANSWER_TEXT(1, text);
    case CL_PLATFORM_VENDOR:
    case CL_DEVICE_VENDOR: return ANSWER_TEXT(1, "driver");
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT(1, option_or("extensions", "cl_khr_other cl_khr_icd"));
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT(1, *fake_option("uuid") ? "cl_khr_device_uuid"
                              : pci_address[1]     ? "cl_khr_pci_bus_info"
                                                   : "");
    case DEVICE_PCI_BUS_INFO: return ANSWER(1, pci_address, sizeof pci_address);
    case CL_DEVICE_COMPILER_AVAILABLE: return ANSWER(1, &has_compiler, sizeof has_compiler);
    case CL_DEVICE_AVAILABLE: return ANSWER(1, &is_available, sizeof is_available);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return fake_option_is("suffix", "none") ? CL_INVALID_VALUE : ANSWER_TEXT(1, fake_option("suffix"));
    case CL_DEVICE_TYPE: return ANSWER(1, &object->type, sizeof object->type);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return ANSWER(1, &fp64, sizeof fp64);
    case CL_DEVICE_PLATFORM: return ANSWER(1, &platform, sizeof platform);
    case CL_CONTEXT_DEVICES:
    case CL_PROGRAM_DEVICES: return ANSWER(1, &device, sizeof device);
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(1, &pixel, sizeof pixel);
    case CL_DEVICE_UUID_KHR:
        snprintf(text, sizeof text, "%s", fake_option("uuid"));
        return ANSWER(1, text, CL_UUID_SIZE_KHR);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int list_devices(const uint64_t *words)
{
    struct fake_object *own = devices[OBJECT(0)->platform];
    cl_uint found = 0;
    for (unsigned i = 0; i < device_count; i++) {
        if (words[1] == CL_DEVICE_TYPE_DEFAULT ? i != (own[0].type == CL_DEVICE_TYPE_CUSTOM)
                                               : !(own[i].type & words[1]))
            continue;
        if (words[1] == CL_DEVICE_TYPE_ALL && own[i].type == CL_DEVICE_TYPE_CUSTOM && *fake_option("old_all"))
            continue;
        if (words[3] && found < words[2])
            ((void **)AT(3))[found] = &own[i];
        found++;
    }
    if (words[4])
        *(cl_uint *)AT(4) = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static struct fake_object *create(const struct fake_object *parent)
{
    struct fake_object *object = malloc(sizeof *object);
    *object = *parent;
    object->dispatch = object_table;
    object->memory = NULL;
    object->type = 1; /* for these, the number of references */
    return object;
}

static cl_int create_from_type(const cl_context_properties *properties, void **made)
{
    const struct fake_object *platform = NULL;
    for (; properties && *properties; properties += 2)
        if (*properties == CL_CONTEXT_PLATFORM)
            platform = (struct fake_object *)properties[1];
    if (!platform && *fake_option("needs_platform"))
        return CL_INVALID_PLATFORM;
    *made = create(&devices[platform ? platform->platform : 0][0]);
    return CL_SUCCESS;
}

static void run_kernel(const uint64_t *words)
{
    const struct fake_object *buffer = OBJECT(1)->memory;
    cl_uint *values = buffer ? buffer->memory : NULL;
    for (cl_uint i = 0; values && i < *(const size_t *)AT(4); i++)
        values[i] = values[i] * 3 + i + (i == 7 && *fake_option("wrong"));
}

static cl_int use_memory(unsigned slot, const uint64_t *words, void **made)
{
    switch (slot) {
    case SLOT_clCreateBuffer:
        *made = create(OBJECT(0));
        if (words[3])
            ((struct fake_object *)*made)->memory = memcpy(malloc((size_t)words[2]), AT(3), (size_t)words[2]);
        break;
    case SLOT_clSetKernelArg:
        if (words[2] == sizeof(cl_mem) && words[1] == 0)
            OBJECT(0)->memory = *(void **)AT(3);
        break;
    case SLOT_clEnqueueNDRangeKernel: run_kernel(words); break;
    case SLOT_clEnqueueReadBuffer:
        if (OBJECT(1)->memory)
            memcpy(AT(5), OBJECT(1)->memory, (size_t)words[4]);
        break;
    case SLOT_clSVMAlloc: *made = malloc((size_t)words[2]); break;
    case SLOT_clSVMFree: free(AT(1)); break;
    default: break;
    }
    return CL_SUCCESS;
}

static cl_int count_reference(unsigned slot, struct fake_object *object)
{
    if (strstr(api_name(slot), "Retain"))
        object->type++;
    if (strstr(api_name(slot), "Release") && --object->type == 0) {
        if (slot == SLOT_clReleaseMemObject)
            free(object->memory);
        free(object);
    }
    return CL_SUCCESS;
}

static void echo(const struct api_row *row, const uint64_t *words)
{
    printf("driver: %s ", row->name);
    for (unsigned i = 0; i < row->parameter_count; i++)
        putchar(words[i] ? '+' : '0');
    putchar('\n');
    fflush(stdout);
}

cl_int behave(unsigned slot, const uint64_t *words, void **made)
{
    const struct api_row *row = &api_rows[slot];
    misbehave(api_name(slot));
    if (*fake_option("echo"))
        echo(row, words);
    if (fake_option_is("fail", api_name(slot)))
        return slot == SLOT_clBuildProgram ? CL_BUILD_PROGRAM_FAILURE : CL_OUT_OF_RESOURCES;
    if (slot == SLOT_clBuildProgram && *fake_option("compiler_needs") &&
        !getenv(fake_option("compiler_needs")))
        return CL_BUILD_PROGRAM_FAILURE;
#ifdef __linux__
    if (slot == SLOT_clBuildProgram && *fake_option("compiler_library") &&
        !dlopen(fake_option("compiler_library"), RTLD_NOW))
        return CL_BUILD_PROGRAM_FAILURE;
#endif
    if (slot == SLOT_clGetDeviceInfo && words[1] == CL_DEVICE_MAX_SAMPLERS)
        misbehave("unusual_query");
    switch (slot) {
    case SLOT_clGetDeviceIDs: return list_devices(words);
    case SLOT_clGetProgramBuildInfo: return ANSWER_TEXT(2, fake_option("log"));
    case SLOT_clGetKernelArgInfo: return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    case SLOT_clCreateContextFromType: return create_from_type(AT(0), made);
    case SLOT_clGetExtensionFunctionAddressForPlatform: *made = look_up(AT(1)); return CL_SUCCESS;
    case SLOT_clCreateContext:
        fill_late_slot();
        for (uint64_t i = 0; i < words[1]; i++)
            if (strstr(((struct fake_object **)AT(2))[i]->name, "/u"))
                return CL_DEVICE_NOT_AVAILABLE;
        *made = create(*(struct fake_object **)AT(2));
        return CL_SUCCESS;
    default: break;
    }
    if (row->parameter_count == 5 && row->kinds[3] == ARG_OUT_INFO)
        return information(words);
    if (row->parameter_count == 1 && row->kinds[0] > ARG_DEVICE)
        return count_reference(slot, OBJECT(0));
    if (row->kinds[row->parameter_count - 1] == ARG_OUT_EVENT && words[row->parameter_count - 1])
        *(void **)AT(row->parameter_count - 1) = create(OBJECT(0));
    if (row->made < ARG_SVM && slot != SLOT_clCreateBuffer)
        *made = create(OBJECT(0));
    if (slot == SLOT_clCreateKernel && *made)
        snprintf(((struct fake_object *)*made)->name, sizeof OBJECT(0)->name, "%s", (const char *)AT(1));
    return use_memory(slot, words, made);
}
