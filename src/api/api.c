#include "api/api.h"

#include <string.h>

#define AS_PARAMETER_NAME(left, kind, type, name) PARAMETER_##name

const struct api_row api_rows[] = {
#define API_FUNCTION_WITH_MEANING(slot, name, version, linkage, route, meaning, style, made, type, ...) \
    {#name,                                                                                             \
     MEANING_##meaning,                                                                                 \
     version,                                                                                           \
     LINKAGE_##linkage,                                                                                 \
     ROUTE_##route,                                                                                     \
     STYLE_##style,                                                                                     \
     ARG_##made,                                                                                        \
     API_COUNT(__VA_ARGS__),                                                                            \
     {API_KINDS(__VA_ARGS__)},                                                                          \
     {API_EACH(AS_PARAMETER_NAME, 0, __VA_ARGS__)}},
#include "api/functions.h"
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
    case ARG_OUT_KERNELS: return ARG_KERNEL;
    case ARG_SVMS: return ARG_SVM;
    default: return ARG_EVENT;
    }
}
