/* The platform, its device, contexts and samplers, and what all objects share. */
#include "driver.h"

api_function table[API_SLOT_COUNT];
struct head the_device = {.dispatch = table};
atomic_size_t command_count, wait_total, peak_bytes;

static struct head platform = {.dispatch = table};

void give_up(const char *why)
{
    fprintf(stderr, "worst driver: %s\n", why);
    abort();
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        give_up("out of memory");
    return memory;
}

void *make(size_t size, void *owner, void (*clear)(void *), cl_int *status)
{
    struct head *object = allocate(size);
    *object = (struct head){table, 1, owner, clear, NULL};
    retain(owner);
    if (status)
        *status = CL_SUCCESS;
    return object;
}

cl_int CL_API_CALL retain(void *object)
{
    if (object)
        ((struct head *)object)->references++;
    return CL_SUCCESS;
}

cl_int CL_API_CALL release(void *object)
{
    for (struct head *head = object, *owner; head && --head->references == 0; head = owner) {
        for (struct destructor *destructor; (destructor = head->destructors); free(destructor)) {
            head->destructors = destructor->next;
            destructor->function(head, destructor->data);
        }
        if (head->clear)
            head->clear(head);
        owner = head->owner;
        free(head);
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL add_destructor(struct head *object, void(CL_CALLBACK *function)(void *, void *),
                                  void *data)
{
    struct destructor *destructor = allocate(sizeof *destructor);
    *destructor = (struct destructor){object->destructors, function, data};
    object->destructors = destructor;
    return CL_SUCCESS;
}

static cl_device_type device_type(void)
{
    return fake_option_is("device", "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

static cl_int CL_API_CALL describe(struct head *object, QUERY)
{
    const size_t item_sizes[] = {LARGEST_GROUP, LARGEST_GROUP, LARGEST_GROUP};
    switch (query) {
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_icd");
    case CL_DEVICE_EXTENSIONS: return ANSWER_TEXT("");
    case CL_PLATFORM_PROFILE:
    case CL_DEVICE_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
    case CL_DEVICE_VERSION: return ANSWER_TEXT("OpenCL 3.0 worst");
    case CL_DEVICE_OPENCL_C_VERSION: return ANSWER_TEXT("OpenCL C 1.2 worst");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_DRIVER_VERSION:
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_NAME: return ANSWER_TEXT("Worst");
    case CL_DEVICE_SVM_CAPABILITIES:
        return ANSWER(cl_bitfield, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    case CL_DEVICE_PLATFORM: return ANSWER(void *, &platform);
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, device_type());
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT: return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return ANSWER(cl_bool, fake_option_is("memory", "shared"));
    case CL_DEVICE_ADDRESS_BITS: return ANSWER(cl_uint, 8 * sizeof(void *));
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return ANSWER(cl_uint, 8 * ALIGNMENT);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(cl_ulong, LARGEST_BUFFER);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(cl_ulong, 4UL * LARGEST_BUFFER);
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return ANSWER(cl_ulong, 65536);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return ANSWER(cl_uint, 3);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, LARGEST_GROUP);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return fake_answer(item_sizes, sizeof item_sizes, room, out, size_out);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return ANSWER(size_t, 65536);
    case CL_DEVICE_QUEUE_PROPERTIES:
        return ANSWER(cl_bitfield, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(cl_uint, 1);
    case CL_CONTEXT_DEVICES: return ANSWER(void *, &the_device);
    case CL_SAMPLER_CONTEXT: return ANSWER(void *, object->owner);
    case CL_SAMPLER_REFERENCE_COUNT:
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(cl_uint, object->references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int give_one(void *handle, cl_uint room, void **out, cl_uint *count)
{
    if (out && room)
        *out = handle;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_devices(void *owner, cl_device_type type, cl_uint room, void **out,
                                      cl_uint *count)
{
    (void)owner;
    return type & (device_type() | CL_DEVICE_TYPE_DEFAULT) ? give_one(&the_device, room, out, count)
                                                           : CL_DEVICE_NOT_FOUND;
}

static void *CL_API_CALL create_context(void *properties, cl_uint count, void *devices, void *notify,
                                        void *data, cl_int *status)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    return make(sizeof(struct _cl_context), NULL, NULL, status);
}

static void *CL_API_CALL create_sampler(cl_context context, cl_bool is_normalized, cl_uint addressing,
                                        cl_uint filter, cl_int *status)
{
    (void)is_normalized, (void)addressing, (void)filter;
    return make(sizeof(struct head), context, NULL, status);
}

static cl_int CL_API_CALL keep_device(void *device)
{
    (void)device;
    return CL_SUCCESS;
}

static void print_counts(void)
{
    printf("the driver saw %zu commands and %zu waits, and held at most %zu bytes\n", (size_t)command_count,
           (size_t)wait_total, (size_t)peak_bytes);
    fflush(stdout);
}

static cl_int CL_API_CALL get_platforms(cl_uint room, void **out, cl_uint *count)
{
    return give_one(&platform, room, out, count);
}

__attribute__((constructor)) static void start(void)
{
    fake_read_options();
    if (*fake_option("counts"))
        atexit(print_counts);
    SET(clGetPlatformInfo, describe), SET(clGetDeviceInfo, describe), SET(clGetDeviceIDs, get_devices);
    SET(clRetainDevice, keep_device), SET(clReleaseDevice, keep_device);
    SET(clCreateContext, create_context), SET(clSetContextDestructorCallback, add_destructor);
    SET(clCreateSampler, create_sampler), SET_KIND(Context, describe), SET_KIND(Sampler, describe);
    add_schedule_functions();
    add_memory_functions();
    add_transfer_functions();
    add_kernel_functions();
}

FAKE_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)describe
                                                       : NULL;
}
