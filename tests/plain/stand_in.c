/* Stands in for Apple's framework: a library that exports OpenCL and is no ICD. It forwards each call to the
 * ICD that its option `target` names, and shows that driver's objects as small numbers. Like the framework,
 * it has nothing newer than its version: it lacks the extensions' functions, and that of OpenCL 3.1. */
#include "handles.h"

enum { MOST_PROPERTY_WORDS = 32 };

/* One call: its arguments as words, and room for those that are translated. */
struct call {
    unsigned slot;
    const struct api_row *row;
    uint64_t words[API_MOST_PARAMETERS];
    void *to_free[API_MOST_PARAMETERS], *argument;
    cl_context_properties properties[MOST_PROPERTY_WORDS];
    cl_image_desc description;
    size_t size;
    cl_uint count;
};

#define AT(position) ((void *)(uintptr_t)call->words[position])

static const api_function *driver;
#define DRIVER(name) ((api_##name)driver[SLOT_##name])

__attribute__((constructor)) static void start(void)
{
    fake_read_options();
    void *library = dlopen(fake_option("target"), RTLD_LAZY);
    api_clGetExtensionFunctionAddress look_up =
        library ? (api_clGetExtensionFunctionAddress)dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    if (look_up)
        ((api_clGetPlatformIDs)look_up("clIcdGetPlatformIDsKHR"))(1, (cl_platform_id *)&real_platform, NULL);
    driver = real_platform ? ((struct api_object *)real_platform)->dispatch : NULL;
}

/* A callback may run twice or never, so its record is never freed. */
struct callback {
    struct callback *older;
    api_function function;
    void *data;
};

static void CL_CALLBACK on_object(void *object, void *own)
{
    const struct callback *callback = own;
    ((void(CL_CALLBACK *)(void *, void *))callback->function)(handle_of(object), callback->data);
}

static void CL_CALLBACK on_event(cl_event event, cl_int state, void *own)
{
    const struct callback *callback = own;
    ((api_event_notify)callback->function)(handle_of(event), state, callback->data);
}

static void wrap_callback(struct call *call, unsigned position)
{
    static struct callback *_Atomic newest;
    struct callback *callback = malloc(sizeof *callback);
    *callback = (struct callback){NULL, (api_function)AT(position), AT(position + 1)};
    callback->older = __atomic_exchange_n((struct callback **)&newest, callback, __ATOMIC_RELAXED);
    call->words[position] =
        call->slot == SLOT_clSetEventCallback ? (uintptr_t)on_event : (uintptr_t)on_object;
    call->words[position + 1] = (uintptr_t)callback;
}

/* Only the kernel's signature tells a handle from a number. Every program is built so that it has one. */
static cl_int translate_kernel_argument(struct call *call)
{
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
    char type[64] = "";
    void *handle;
    memcpy(&handle, AT(3), sizeof handle);
    DRIVER(clGetKernelArgInfo)
    (AT(0), (cl_uint)call->words[1], CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    bool is_known =
        DRIVER(clGetKernelArgInfo)(AT(0), (cl_uint)call->words[1], CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                                   sizeof space, &space, NULL) == CL_SUCCESS;
    if (!handle || (space == CL_KERNEL_ARG_ADDRESS_PRIVATE && strcmp(type, "sampler_t") != 0))
        return CL_SUCCESS;
    call->argument = object_of(handle);
    if (call->argument)
        call->words[3] = (uintptr_t)&call->argument;
    return call->argument || !is_known ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

static cl_int translate_list(struct call *call, unsigned position)
{
    size_t count = (size_t)call->words[position - 1];
    void **objects = call->to_free[position] = calloc(count + 1, sizeof *objects), **handles = AT(position);
    call->words[position] = (uintptr_t)objects;
    for (size_t i = 0; i < count; i++)
        if (!(objects[i] = object_of(handles[i])))
            return call->row->names[position] == PARAMETER_event_wait_list
                       ? CL_INVALID_EVENT_WAIT_LIST
                       : api_invalid_handle(api_item_kind(call->row->kinds[position]));
    return CL_SUCCESS;
}

static void translate_properties(struct call *call, unsigned position)
{
    const cl_context_properties *given = AT(position);
    for (size_t i = 0; given[i] && i + 2 < MOST_PROPERTY_WORDS; i += 2) {
        call->properties[i] = given[i];
        call->properties[i + 1] =
            given[i] == CL_CONTEXT_PLATFORM ? (intptr_t)object_of((void *)given[i + 1]) : given[i + 1];
    }
    call->words[position] = (uintptr_t)call->properties;
}

static void ask_for_signatures(struct call *call, unsigned position)
{
    char *options = NULL;
    if (asprintf(&options, "%s -cl-kernel-arg-info", AT(position) ? (char *)AT(position) : "") > 0)
        call->words[position] = (uintptr_t)(call->to_free[position] = options);
}

static cl_int translate_input(struct call *call, unsigned i)
{
    enum api_kind kind = call->row->kinds[i];
    if (call->row->names[i] == PARAMETER_options && call->slot != SLOT_clLinkProgram)
        ask_for_signatures(call, i);
    if (kind == ARG_OUT_COUNT && !call->words[i] && call->words[i - 1])
        call->words[i] = (uintptr_t)&call->count;
    if (kind == ARG_OUT_INFO_SIZE && !call->words[i])
        call->words[i] = (uintptr_t)&call->size;
    if (!call->words[i])
        return CL_SUCCESS;
    if (kind < ARG_SVM)
        return (call->words[i] = (uintptr_t)object_of(AT(i))) ? CL_SUCCESS : api_invalid_handle(kind);
    if (kind >= ARG_DEVICES && kind <= ARG_EVENTS)
        return translate_list(call, i);
    if (call->slot == SLOT_clSetKernelArg && kind == ARG_SIZE_THEN_BYTES && call->words[2] == sizeof(void *))
        return translate_kernel_argument(call);
    if (kind == ARG_WORD_PROPERTIES)
        translate_properties(call, i);
    if (call->row->names[i] == PARAMETER_pfn_notify && call->row->made != ARG_CONTEXT)
        wrap_callback(call, i);
    if (kind == ARG_IMAGE_DESC) {
        call->description = *(const cl_image_desc *)AT(i);
        call->description.buffer = object_of(call->description.buffer);
        call->words[i] = (uintptr_t)&call->description;
    }
    return CL_SUCCESS;
}

static bool answers_with_objects(uint64_t query)
{
    static const struct {
        cl_uint query;
        enum api_kind kind;
    } queries[] = {
#define X(name, kind) {name, ARG_##kind},
#include "tools/report/constants.h"
    };
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (queries[i].query == query)
            return queries[i].kind < ARG_SVM;
    return false;
}

static void translate_output(struct call *call, unsigned i)
{
    enum api_kind kind = call->row->kinds[i];
    void **items = AT(i);
    size_t count = kind == ARG_OUT_EVENT;
    bool is_new = kind != ARG_OUT_INFO && kind != ARG_OUT_DEVICES;
    if (kind >= ARG_OUT_DEVICES && kind <= ARG_OUT_KERNELS)
        count =
            *(cl_uint *)AT(i + 1) < call->words[i - 1] ? *(cl_uint *)AT(i + 1) : (size_t)call->words[i - 1];
    size_t answered = kind == ARG_OUT_INFO ? *(size_t *)AT(i + 1) / sizeof *items : 0;
    if (answered && answers_with_objects(call->words[i - 2]))
        count = answered;
    for (size_t item = 0; item < count; item++)
        items[item] = is_new ? handle_new(items[item]) : handle_of(items[item]);
    for (size_t item = 1; item < answered && call->words[i - 2] == CL_CONTEXT_PROPERTIES; item += 2)
        items[item] = items[item] == real_platform ? PLAIN_PLATFORM : items[item];
}

/* NOLINTBEGIN(misc-no-recursion): one export calls another on purpose. */
static uint64_t answer_itself(const struct call *call)
{
    char name[8];
    if (call->slot != SLOT_clGetPlatformIDs)
        return 0;
    if (!driver)
        return (uint64_t)CL_PLATFORM_NOT_FOUND_KHR;
    /* The dynamic linker binds this to the loader's function, which must not read the handle even now. */
    clGetPlatformInfo(PLAIN_PLATFORM, CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (call->words[0] && call->words[1])
        *(cl_platform_id *)AT(1) = PLAIN_PLATFORM;
    if (call->words[2])
        *(cl_uint *)AT(2) = 1;
    return CL_SUCCESS;
}

static uint64_t serve(struct call *call, uint64_t (*forward)(const uint64_t *words))
{
    const struct api_row *row = call->row = &api_rows[call->slot];
    if (call->slot == SLOT_clGetPlatformIDs || row->names[row->parameter_count - 1] == PARAMETER_func_name)
        return answer_itself(call);
    cl_int refusal = driver[call->slot] ? CL_SUCCESS : CL_INVALID_OPERATION;
    for (unsigned i = 0; i < row->parameter_count && !refusal; i++)
        refusal = translate_input(call, i);
    uint64_t result = !refusal ? forward(call->words) : row->style == STYLE_STATUS ? (uint64_t)refusal : 0;
    if (refusal && row->style == STYLE_ERRCODE)
        api_no_object(refusal, AT(row->parameter_count - 1));
    for (unsigned i = 0; i < row->parameter_count; i++)
        if (call->words[i] && (row->style == STYLE_STATUS ? (cl_int)result == CL_SUCCESS : result != 0))
            translate_output(call, i);
    for (unsigned i = 0; i < API_MOST_PARAMETERS; i++)
        free(call->to_free[i]);
    /* A link's callback may have seen its program already. */
    void *(*name)(void *) = call->slot == SLOT_clLinkProgram ? handle_of : handle_new;
    return row->made < ARG_SVM ? (uintptr_t)name((void *)(uintptr_t)result) : result;
}

#define TAKE_STATUS(type, invocation) \
    type result = invocation;         \
    return API_TO_WORD(result)
#define TAKE_ERRCODE TAKE_STATUS
#define TAKE_POINTER TAKE_STATUS
#define TAKE_NOTHING(type, invocation) return invocation, 0
#define GIVE_STATUS(type, word) return API_FROM_WORD(type, word)
#define GIVE_ERRCODE GIVE_STATUS
#define GIVE_POINTER GIVE_STATUS
#define GIVE_NOTHING(type, word) (void)(word)
#define AS_UNPACKED(left, kind, type, name) API_FROM_WORD(type, end[-1 - (left)])

#define EXPORT_CORE(number, name, style, type, ...)                             \
    static uint64_t forward_##name(const uint64_t *words)                       \
    {                                                                           \
        const uint64_t *end = words + API_COUNT(__VA_ARGS__);                   \
        TAKE_##style(type, DRIVER(name)(API_EACH(AS_UNPACKED, , __VA_ARGS__))); \
    }                                                                           \
    FAKE_EXPORT type CL_API_CALL name(API_PARAMETERS(__VA_ARGS__))              \
    {                                                                           \
        struct call call = {.slot = number, .words = {API_WORDS(__VA_ARGS__)}}; \
        const uint64_t result = serve(&call, forward_##name);                   \
        GIVE_##style(type, result);                                             \
    }
#define EXPORT_GL(...)
#define EXPORT_EXT(...)
#define EXPORT_D3D(...)
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    CHOOSE(slot, EXPORT_##linkage)(slot, name, style, type, __VA_ARGS__)
/* Two core functions are left out too. A macro for such a slot moves EXPORT_EXT into the second place. */
#define LACKS_31 , EXPORT_EXT
#define LACKS_149 , EXPORT_EXT
#define SECOND(first, second, ...) second
#define CHOOSE(slot, otherwise) SECOND_OF(LACKS_##slot, otherwise, )
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#include "api/functions.h"
/* NOLINTEND(misc-no-recursion) */
