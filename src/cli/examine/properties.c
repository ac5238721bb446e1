#include "cli/examine/properties.h"

#include "base/json_writer.h"
#include "cli/common.h"
#include "cli/examine/kernel_test.h"

enum { LONGEST_ANSWER = 1 << 20 };

/* A cl_bool and an enumeration are a UINT, and a bit field is a ULONG. The last two are arrays of
 * cl_name_version, of which only the one half tells anything. */
enum answer_type { AS_STRING, AS_UINT, AS_ULONG, AS_SIZE, AS_SIZES, AS_NAMES, AS_VERSIONS };

#define PROPERTY(query, type)    \
    {                            \
#query, query, AS_##type \
    }
static const struct property {
    const char *name;
    cl_device_info query;
    enum answer_type type;
} properties[] = {
    /* Who it is. The name comes first, since a reader of profiles starts a device there. */
    PROPERTY(CL_DEVICE_NAME, STRING),
    PROPERTY(CL_DEVICE_VENDOR, STRING),
    PROPERTY(CL_DEVICE_VENDOR_ID, UINT),
    PROPERTY(CL_DEVICE_TYPE, ULONG),
    PROPERTY(CL_DEVICE_PROFILE, STRING),
    /* Versions, extensions and features. */
    PROPERTY(CL_DRIVER_VERSION, STRING),
    PROPERTY(CL_DEVICE_VERSION, STRING),
    PROPERTY(CL_DEVICE_NUMERIC_VERSION, UINT),
    PROPERTY(CL_DEVICE_OPENCL_C_VERSION, STRING),
    PROPERTY(CL_DEVICE_OPENCL_C_ALL_VERSIONS, VERSIONS),
    PROPERTY(CL_DEVICE_OPENCL_C_FEATURES, NAMES),
    PROPERTY(CL_DEVICE_EXTENSIONS, STRING),
    PROPERTY(CL_DEVICE_IL_VERSION, STRING),
    PROPERTY(CL_DEVICE_COMPILER_AVAILABLE, UINT),
    PROPERTY(CL_DEVICE_LINKER_AVAILABLE, UINT),
    PROPERTY(CL_DEVICE_EXECUTION_CAPABILITIES, ULONG),
    PROPERTY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, UINT),
    PROPERTY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ULONG),
    PROPERTY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ULONG),
    PROPERTY(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ULONG),
    PROPERTY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, ULONG),
    PROPERTY(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ULONG),
    PROPERTY(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT),
    PROPERTY(CL_DEVICE_MAX_ON_DEVICE_QUEUES, UINT),
    PROPERTY(CL_DEVICE_MAX_ON_DEVICE_EVENTS, UINT),
    PROPERTY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, UINT),
    /* Work-groups. */
    PROPERTY(CL_DEVICE_MAX_COMPUTE_UNITS, UINT),
    PROPERTY(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT),
    PROPERTY(CL_DEVICE_MAX_WORK_ITEM_SIZES, SIZES),
    PROPERTY(CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE),
    PROPERTY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, SIZE),
    PROPERTY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, UINT),
    PROPERTY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, UINT),
    PROPERTY(CL_DEVICE_MAX_NUM_SUB_GROUPS, UINT),
    PROPERTY(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, UINT),
    /* Numbers. */
    PROPERTY(CL_DEVICE_ADDRESS_BITS, UINT),
    PROPERTY(CL_DEVICE_ENDIAN_LITTLE, UINT),
    PROPERTY(CL_DEVICE_HALF_FP_CONFIG, ULONG),
    PROPERTY(CL_DEVICE_SINGLE_FP_CONFIG, ULONG),
    PROPERTY(CL_DEVICE_DOUBLE_FP_CONFIG, ULONG),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT),
    PROPERTY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, UINT),
    PROPERTY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, UINT),
    /* Memory and arguments. */
    PROPERTY(CL_DEVICE_GLOBAL_MEM_SIZE, ULONG),
    PROPERTY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, ULONG),
    PROPERTY(CL_DEVICE_LOCAL_MEM_TYPE, UINT),
    PROPERTY(CL_DEVICE_LOCAL_MEM_SIZE, ULONG),
    PROPERTY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG),
    PROPERTY(CL_DEVICE_MAX_CONSTANT_ARGS, UINT),
    PROPERTY(CL_DEVICE_MAX_PARAMETER_SIZE, SIZE),
    PROPERTY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, SIZE),
    PROPERTY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, SIZE),
    PROPERTY(CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE),
    PROPERTY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT),
    PROPERTY(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT),
    PROPERTY(CL_DEVICE_HOST_UNIFIED_MEMORY, UINT),
    PROPERTY(CL_DEVICE_SVM_CAPABILITIES, ULONG),
    /* Images and pipes. */
    PROPERTY(CL_DEVICE_IMAGE_SUPPORT, UINT),
    PROPERTY(CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT),
    PROPERTY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT),
    PROPERTY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT),
    PROPERTY(CL_DEVICE_MAX_SAMPLERS, UINT),
    PROPERTY(CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE),
    PROPERTY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE),
    PROPERTY(CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE),
    PROPERTY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE),
    PROPERTY(CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE),
    PROPERTY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE),
    PROPERTY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE),
    PROPERTY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, UINT),
    PROPERTY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, UINT),
    PROPERTY(CL_DEVICE_PIPE_SUPPORT, UINT),
    PROPERTY(CL_DEVICE_MAX_PIPE_ARGS, UINT),
    PROPERTY(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, UINT),
    PROPERTY(CL_DEVICE_PIPE_MAX_PACKET_SIZE, UINT),
};
#undef PROPERTY

/* The answer, followed by a NUL; or NULL if the device has none. */
static const void *ask(cl_device_id device, cl_device_info query, size_t *size)
{
    *size = 0;
    if (CL(clGetDeviceInfo)(device, query, 0, NULL, size) != CL_SUCCESS || *size > LONGEST_ANSWER)
        return NULL;
    void *answer = allocate(*size + 1);
    return !*size || CL(clGetDeviceInfo)(device, query, *size, answer, NULL) == CL_SUCCESS ? answer : NULL;
}

static const char *trimmed(const char *text)
{
    struct span span = span_trim(span_of(text));
    return keep_span(span.start, span.length);
}

const char *device_string(cl_device_id device, cl_device_info query)
{
    size_t size;
    const char *answer = ask(device, query, &size);
    return answer ? trimmed(answer) : "";
}

static void put_names(struct json_writer *json, const cl_name_version *pairs, size_t count)
{
    struct list names = {.capacity = 0};
    for (size_t i = 0; i < count; i++)
        list_append(&names, keep_format("%.*s", (int)sizeof pairs[i].name, pairs[i].name));
    json_put_string(json, NULL, joined(&names, " "));
}

static void put_array(struct json_writer *json, enum answer_type type, const void *answer, size_t size)
{
    const size_t *sizes = answer;
    const cl_name_version *pairs = answer;
    json_begin_array(json, NULL);
    for (size_t i = 0; i < size / (type == AS_SIZES ? sizeof *sizes : sizeof *pairs); i++)
        json_put_unsigned(json, NULL, type == AS_SIZES ? sizes[i] : pairs[i].version);
    json_end_array(json);
}

/* A number of the wrong width is left out, since a guess could overstate what the device has. */
static void put_answer(struct json_writer *json, enum answer_type type, const void *answer, size_t size)
{
    if (type == AS_STRING)
        json_put_string(json, NULL, trimmed(answer));
    else if (type == AS_UINT && size == sizeof(cl_uint))
        json_put_unsigned(json, NULL, *(const cl_uint *)answer);
    else if (type == AS_ULONG && size == sizeof(cl_ulong))
        json_put_unsigned(json, NULL, *(const cl_ulong *)answer);
    else if (type == AS_SIZE && size == sizeof(size_t))
        json_put_unsigned(json, NULL, *(const size_t *)answer);
    else if (type == AS_NAMES)
        put_names(json, answer, size / sizeof(cl_name_version));
    else if (type == AS_SIZES || type == AS_VERSIONS)
        put_array(json, type, answer, size);
}

void properties_each(cl_device_id device, void (*take)(const char *name, const char *json))
{
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        size_t size;
        const void *answer = ask(device, properties[i].query, &size);
        struct text value;
        text_init(&value);
        if (answer)
            put_answer(&(struct json_writer){.out = &value, .style = JSON_COMPACT}, properties[i].type,
                       answer, size);
        if (value.length)
            take(properties[i].name, value.data);
        text_free(&value);
    }
}
