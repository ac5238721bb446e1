/* Calls every entry point, and holds the API table against the installed headers. */
#include "client.h"

#include <errno.h>

#ifndef CL_VERSION_3_1
cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue, cl_kernel, cl_uint, const size_t *,
                                                     const size_t *, size_t *);
#endif

#define SAME_TYPE_CORE(name) \
    _Static_assert(__builtin_types_compatible_p(api_##name, __typeof__(&(name))), #name);
#define SAME_TYPE_GL SAME_TYPE_CORE
#define SAME_TYPE_EXT SAME_TYPE_CORE
#define SAME_TYPE_D3D(name)
#define API_FUNCTION(slot, name, version, linkage, ...)           \
    _Static_assert((slot) == HEADER_SLOT_##version(name), #name); \
    SAME_TYPE_##linkage(name)
#include "api/functions.h"
_Static_assert(sizeof(cl_icd_dispatch) <= API_SLOT_COUNT * sizeof(void *), "the headers have more functions");

#define AS_TAKEN(left, kind, type, name) API_FROM_WORD(type, words[last - (left)])
#define AS_NARROWED(left, kind, type, name) \
    words[last - (left)] = API_TO_WORD(AS_TAKEN(left, kind, type, name))
#define RESULT_STATUS(call)          \
    __extension__({                  \
        __auto_type result = (call); \
        API_TO_WORD(result);         \
    })
#define RESULT_ERRCODE RESULT_STATUS
#define RESULT_POINTER RESULT_STATUS
#define RESULT_NOTHING(call) ((call), 0)
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)         \
    static uint64_t call_##name(void *function, __attribute__((unused)) uint64_t *words)  \
    {                                                                                     \
        enum { last = API_COUNT(__VA_ARGS__) - 1 };                                       \
        API_EACH(AS_NARROWED, , __VA_ARGS__);                                             \
        return RESULT_##style(((api_##name)function)(API_EACH(AS_TAKEN, , __VA_ARGS__))); \
    }
#include "api/functions.h"

static uint64_t (*const callers[])(void *, uint64_t *) = {
#define API_FUNCTION(slot, name, ...) call_##name,
#include "api/functions.h"
};

/* Each argument differs from the others, and fills its width; what it points to is harmless. */
static void invent_arguments(unsigned slot, void *object, uint64_t *words)
{
    static void *memory[API_MOST_PARAMETERS][32];
    memset(memory, 0, sizeof memory);
    for (unsigned i = 0; i < api_rows[slot].parameter_count; i++) {
        enum api_kind kind = api_rows[slot].kinds[i];
        bool is_number = kind > ARG_POINTER && kind < ARG_FIRST_INPUT;
        words[i] = is_number ? (uint64_t)(i + 1) << 40 | (i + 1) : (uintptr_t)memory[i];
        if (kind == ARG_DEVICES || kind == ARG_EVENTS)
            memory[i][0] = object;
    }
    if (api_rows[slot].kinds[0] < ARG_SVM)
        words[0] = (uintptr_t)object;
}

static void *entry_point(unsigned slot)
{
    void *exported = fake_loader_function(api_name(slot));
    return exported ? exported : clGetExtensionFunctionAddress(api_name(slot));
}

static void check_arrival(unsigned slot, void *function, struct fake_object *object, cl_int status)
{
    const struct api_row *row = &api_rows[slot];
    struct recording *recording = object->recording;
    uint64_t words[API_MOST_PARAMETERS];
    invent_arguments(slot, object, words);
    *recording = (struct recording){.is_on = true, .status = status, .result = status ? 0 : 0x12345670};
    errno = 0;
    uint64_t result = callers[slot](function, words);
    CHECK(errno == ERANGE || getenv("OCL_ICD_ISOLATE")); /* An isolated driver has an errno of its own. */
    CHECK(row->style == STYLE_NOTHING ||
          result == (row->style == STYLE_STATUS ? API_TO_WORD(status) : recording->result));
    CHECK(row->style != STYLE_ERRCODE || *(cl_int *)(uintptr_t)words[row->parameter_count - 1] == status);
    CHECK(recording->function && strcmp(recording->function, api_name(slot)) == 0);
    /* Without a platform in its properties, this one's status passes through the loader. */
    unsigned compared = row->parameter_count - (slot == SLOT_clCreateContextFromType ? 1U : 0U);
    /* With `errors`, the callbacks of contexts and builds pass through the tools. */
    bool is_listened_to = getenv("OCL_ICD_DEBUG") && (row->made == ARG_CONTEXT || row->meaning & DOES_BUILD);
    for (unsigned i = 0; i < compared; i++)
        CHECK(recording->words[i] == words[i] || (is_listened_to && (row->names[i] == PARAMETER_pfn_notify ||
                                                                     row->names[i] == PARAMETER_user_data)));
    recording->is_on = false;
}

static bool is_the_loaders_own(unsigned slot)
{
    return slot == SLOT_clGetPlatformIDs || slot == SLOT_clUnloadCompiler ||
           api_rows[slot].kinds[0] == ARG_STRING || slot == SLOT_clGetExtensionFunctionAddressForPlatform;
}

SCENARIO(every_entry_point)
{
    struct fake_object *object = (struct fake_object *)platform_at(0);
    unsigned count = 0;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        if (is_the_loaders_own(slot))
            continue;
        void *by_name = clGetExtensionFunctionAddressForPlatform((cl_platform_id)object, api_name(slot));
        CHECK(entry_point(slot) && (api_rows[slot].linkage == LINKAGE_CORE || by_name));
        check_arrival(slot, entry_point(slot), object, CL_SUCCESS);
        check_arrival(slot, by_name ? by_name : entry_point(slot), object, CL_OUT_OF_RESOURCES);
        count++;
    }
    printf("reached: %u\n", count);
}

static cl_int failure_of(unsigned slot, void *object)
{
    const struct api_row *row = &api_rows[slot];
    uint64_t words[API_MOST_PARAMETERS];
    invent_arguments(slot, object, words);
    uint64_t result = callers[slot](entry_point(slot), words);
    if (row->style == STYLE_STATUS)
        return (cl_int)result;
    CHECK(!result);
    if (row->style != STYLE_ERRCODE)
        return CL_SUCCESS;
    cl_int status = *(cl_int *)(uintptr_t)words[row->parameter_count - 1];
    words[row->parameter_count - 1] = 0;
    CHECK(!callers[slot](entry_point(slot), words));
    return status;
}

SCENARIO(null_handles)
{
    static const cl_int errors[] = {CL_INVALID_PLATFORM,      CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,
                                    CL_INVALID_COMMAND_QUEUE, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
                                    CL_INVALID_PROGRAM,       CL_INVALID_KERNEL,     CL_INVALID_EVENT};
    unsigned count = 0;
    bool has_platform = clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS;
    for (unsigned slot = count = 0; slot < API_SLOT_COUNT; slot++) {
        const struct api_row *row = &api_rows[slot];
        if (row->kinds[0] >= ARG_SVM || (row->kinds[0] == ARG_PLATFORM && has_platform))
            continue;
        CHECK(failure_of(slot, NULL) == (row->style <= STYLE_ERRCODE ? errors[row->kinds[0]] : CL_SUCCESS));
        count++;
    }
    CHECK(failure_of(SLOT_clWaitForEvents, NULL) == CL_INVALID_EVENT);
    CHECK(failure_of(SLOT_clCreateContext, NULL) == CL_INVALID_DEVICE);
    printf("refused: %u\n", count);
}

/* missing_from FUNCTION: that one and all later ones must be refused. */
SCENARIO(missing_from)
{
    unsigned slot = 0, count = 0;
    while (strcmp(api_name(slot), arguments[0]) != 0)
        slot++;
    for (; slot < API_SLOT_COUNT; slot++, count++)
        CHECK(failure_of(slot, platform_at(0)) ==
              (api_rows[slot].style <= STYLE_ERRCODE ? CL_INVALID_OPERATION : CL_SUCCESS));
    printf("refused: %u\n", count);
}
