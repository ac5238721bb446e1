#include "api/api.h"

#include <string.h>

/* Strings are members of one struct and are found by offset: a table of pointers would cost a
 * relocation each, in size and at every start. */
static const struct function_names {
#define API_FUNCTION(slot, name, ...) char name[sizeof #name];
#include "api/functions.h"
} function_names = {
#define API_FUNCTION(slot, name, ...) #name,
#include "api/functions.h"
};

const struct api_row api_rows[] = {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    {offsetof(struct function_names, name),                                       \
     version,                                                                     \
     LINKAGE_##linkage,                                                           \
     ROUTE_##route,                                                               \
     STYLE_##style,                                                               \
     ARG_##made,                                                                  \
     API_COUNT(__VA_ARGS__),                                                      \
     {API_KINDS(__VA_ARGS__)}},
#include "api/functions.h"
};

const char *api_name(unsigned slot)
{
    return (const char *)&function_names + api_rows[slot].name;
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
