/* Every row of api/extensions.h, against the installed headers and through the layer. */
#define CL_ENABLE_BETA_EXTENSIONS
#include "../client/client.h"
#include "extender.h"

#include <sys/mman.h>

#define AS_DECLARED(id, name)                                                   \
    _Static_assert(__builtin_types_compatible_p(api_##id, __typeof__(&(name))), \
                   #name " differs from its header")
#define DECLARED(name) AS_DECLARED(name, name)
/* The headers that came with version 0.9.5 were the first to state a version. */
#ifdef CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION
#define RECORDS(name) DECLARED(name)
#else
#define RECORDS(name) AS_DECLARED(name##_0_9_0, name)
#endif

/* clang-format off */
DECLARED(clHostMemAllocINTEL); DECLARED(clDeviceMemAllocINTEL); DECLARED(clSharedMemAllocINTEL);
DECLARED(clMemFreeINTEL); DECLARED(clMemBlockingFreeINTEL); DECLARED(clSetKernelArgMemPointerINTEL);
DECLARED(clEnqueueMemFillINTEL); DECLARED(clEnqueueMemcpyINTEL); DECLARED(clEnqueueMemsetINTEL);
DECLARED(clEnqueueMemAdviseINTEL); DECLARED(clEnqueueMigrateMemINTEL); DECLARED(clGetMemAllocInfoINTEL);
DECLARED(clCreateCommandQueueWithPropertiesKHR); DECLARED(clCreateProgramWithILKHR); DECLARED(clTerminateContextKHR);
DECLARED(clGetKernelSuggestedLocalWorkSizeKHR); DECLARED(clEnqueueMigrateMemObjectEXT); DECLARED(clImportMemoryARM);
DECLARED(clCreateBufferWithPropertiesINTEL);
#ifdef cl_khr_semaphore
DECLARED(clCreateSemaphoreWithPropertiesKHR); DECLARED(clEnqueueWaitSemaphoresKHR); DECLARED(clEnqueueSignalSemaphoresKHR);
DECLARED(clGetSemaphoreInfoKHR); DECLARED(clRetainSemaphoreKHR); DECLARED(clReleaseSemaphoreKHR);
DECLARED(clEnqueueAcquireExternalMemObjectsKHR); DECLARED(clEnqueueReleaseExternalMemObjectsKHR);
#endif
#ifdef cl_ext_image_requirements_info
DECLARED(clGetImageRequirementsInfoEXT); DECLARED(clGetSemaphoreHandleForTypeKHR);
#endif
#ifdef cl_khr_command_buffer
DECLARED(clCreateCommandBufferKHR); DECLARED(clEnqueueCommandBufferKHR); DECLARED(clFinalizeCommandBufferKHR);
DECLARED(clRetainCommandBufferKHR); DECLARED(clReleaseCommandBufferKHR); DECLARED(clGetCommandBufferInfoKHR);
DECLARED(clCommandNDRangeKernelKHR); RECORDS(clCommandBarrierWithWaitListKHR); RECORDS(clCommandCopyBufferKHR);
RECORDS(clCommandCopyBufferRectKHR); RECORDS(clCommandCopyBufferToImageKHR); RECORDS(clCommandCopyImageKHR);
RECORDS(clCommandCopyImageToBufferKHR); RECORDS(clCommandFillBufferKHR); RECORDS(clCommandFillImageKHR);
#endif
#ifdef CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION
DECLARED(clCommandSVMMemcpyKHR); DECLARED(clCommandSVMMemFillKHR); DECLARED(clRemapCommandBufferKHR);
DECLARED(clUpdateMutableCommandsKHR); DECLARED(clGetMutableCommandInfoKHR); DECLARED(clReImportSemaphoreSyncFdKHR);
#endif
/* clang-format on */

#define AS_ARGUMENT(left, kind, type, name) API_FROM_WORD(type, end[-1 - (left)])
#define API_FUNCTION(slot, id, version, linkage, route, style, made, type, ...) \
    static void call_##id(void *function, const uint64_t *end)                  \
    {                                                                           \
        ((api_##id)function)(API_EACH(AS_ARGUMENT, , __VA_ARGS__));             \
    }
#include "api/extensions.h"

static void (*const callers[API_FUNCTION_COUNT])(void *function, const uint64_t *end) = {
#define API_FUNCTION(slot, id, ...) [slot] = call_##id,
#include "api/extensions.h"
};

/* Each argument is a small number of its own, and so a wild pointer where a pointer is wanted. */
static void call_with_nonsense(unsigned slot, unsigned platform)
{
    const struct api_row *row = &api_rows[slot];
    const struct noted_call *noted = clGetExtensionFunctionAddress(NOTED_CALL_NAME);
    const unsigned count = row->parameter_count - row->first_given;
    uint64_t words[API_MOST_PARAMETERS];
    cl_int status;
    for (unsigned i = 0; i < count; i++)
        words[i] = row->kinds[i + row->first_given] == ARG_ERRCODE ? (uintptr_t)&status : 1000 + 8 * i;
    /* An event that would overwrite its own wait list is kept aside. */
    if (row->kinds[row->parameter_count - 1] == ARG_OUT_EVENT)
        words[count - 1] = 8;
    callers[slot](clGetExtensionFunctionAddressForPlatform(platform_at(platform), row->name), words + count);
    CHECK(noted->slot == slot && noted->platform == platform);
    CHECK(memcmp(noted->words, words, count * sizeof *words) == 0);
}

/* The argument is "old" or "new", for the signatures of command buffers. */
SCENARIO(every_extension_function)
{
    unsigned other = strcmp(arguments[0], "old") == 0 ? SIGNATURES_BUFFERS_0_9_5 : SIGNATURES_BUFFERS_0_9_0,
             count = 0;
    for (unsigned slot = API_SLOT_COUNT; slot < API_FUNCTION_COUNT; slot++)
        for (unsigned platform = 0; platform < 2 && api_rows[slot].signatures != other; platform++, count++)
            call_with_nonsense(slot, platform);
    printf("calls: %u\n", count);
}

SCENARIO(look_up)
{
    Dl_info place;
    for (; *arguments; arguments++) {
        void *function = clGetExtensionFunctionAddressForPlatform(platform_at(0), *arguments);
        CHECK(function && dladdr(function, &place) && function == clGetExtensionFunctionAddress(*arguments));
        printf("%s: %s\n", *arguments, strstr(place.dli_fname, "extender") ? "own" : "wrapped");
    }
}

/* The list's first item is readable, and its second is in the next page, which is not. */
SCENARIO(list_into_a_hole)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *room = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(room != MAP_FAILED && mprotect(room + page, page, PROT_NONE) == 0);
    api_clCommandBarrierWithWaitListKHR barrier =
        (api_clCommandBarrierWithWaitListKHR)clGetExtensionFunctionAddress("clCommandBarrierWithWaitListKHR");
    /* The second list has an item that straddles the two pages. */
    for (size_t left = sizeof(cl_uint); left <= sizeof(cl_uint) + 2; left += 2)
        barrier(NULL, NULL, NULL, 3, (const cl_uint *)(void *)(room + page - left), NULL, NULL);
}
