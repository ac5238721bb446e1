#include "api/api.h"

#include <string.h>

#define AS_PARAMETER_NAME(left, kind, type, name) PARAMETER_##name

#define COMMON_COLUMNS(word, how, kind, ...)                                      \
    .meaning = MEANING_##word, .style = STYLE_##how, .made = ARG_##kind,          \
    .parameter_count = API_COUNT(__VA_ARGS__), .kinds = {API_KINDS(__VA_ARGS__)}, \
    .names = {API_EACH(AS_PARAMETER_NAME, 0, __VA_ARGS__)}

const struct api_row api_rows[] = {
#define API_FUNCTION_WITH_MEANING(slot, name, since, link, way, meaning, style, made, type, ...) \
    {#name,                                                                                      \
     .twin = slot,                                                                               \
     .version = since,                                                                           \
     .linkage = LINKAGE_##link,                                                                  \
     .route = ROUTE_##way,                                                                       \
     COMMON_COLUMNS(meaning, style, made, __VA_ARGS__)},
#include "api/functions.h"
#define API_EXTENSION(id, name, form, like, implied, meaning, style, made, type, ...) \
    {#name,                                                                           \
     .twin = SLOT_##like,                                                             \
     .signatures = SIGNATURES_##form,                                                 \
     .linkage = LINKAGE_LOOK_UP,                                                      \
     .first_given = implied,                                                          \
     COMMON_COLUMNS(meaning, style, made, API_IMPLIED_##implied __VA_ARGS__)},
#include "api/extensions.h"
};

const char *api_name(unsigned slot)
{
    return api_rows[slot].name;
}

const char *api_parameter_name(enum api_parameter parameter)
{
    static const char *const names[] = {
#define X(name) #name,
#include "api/parameter_names.h"
    };
    return names[parameter];
}

unsigned api_newest_version(void)
{
    return api_rows[API_SLOT_COUNT - 1].version;
}

unsigned api_version_number(const char *text)
{
    bool is_version = text[0] >= '1' && text[0] <= '9' && text[1] == '.' && text[2] >= '0' && text[2] <= '9';
    return is_version ? (unsigned)((text[0] - '0') * 10 + text[2] - '0') : 0;
}

unsigned api_reported_version(const char *text)
{
    const size_t length = strlen("OpenCL ");
    return strncmp(text, "OpenCL ", length) == 0 ? api_version_number(text + length) : 0;
}

unsigned api_slots_of_version(unsigned version)
{
    unsigned count = API_SLOT_COUNT;
    while (count > SLOT_clGetExtensionFunctionAddress + 1 &&
           (api_rows[count - 1].linkage != LINKAGE_CORE || api_rows[count - 1].version > version))
        count--;
    return count;
}

enum api_kind api_item_kind(enum api_kind list)
{
    switch (list) {
    case ARG_OUT_PLATFORMS: return ARG_PLATFORM;
    case ARG_DEVICES:
    case ARG_OUT_DEVICES:
    case ARG_OUT_SUB_DEVICES: return ARG_DEVICE;
    case ARG_MEMS: return ARG_MEM;
    case ARG_PROGRAMS: return ARG_PROGRAM;
    case ARG_QUEUES: return ARG_QUEUE;
    case ARG_SEMAPHORES: return ARG_SEMAPHORE;
    case ARG_OUT_KERNELS: return ARG_KERNEL;
    case ARG_SVMS: return ARG_SVM;
    default: return ARG_EVENT;
    }
}

bool api_may_be_null(const struct api_row *row, unsigned position)
{
    switch (row->kinds[position]) {
    case ARG_PLATFORM:
        return true; /* the default one */
    /* A kernel's only device, or none for an allocation or a semaphore. */
    case ARG_DEVICE:
        return row->kinds[0] == ARG_KERNEL || row->kinds[0] == ARG_SEMAPHORE ||
               row == &api_rows[SLOT_clSharedMemAllocINTEL];
    case ARG_QUEUE: return row->meaning & DOES_RECORD || position < row->first_given;
    default: return false;
    }
}
