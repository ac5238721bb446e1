#include "dispatch/stubs.h"

#define CASE_CORE(slot, name)
#define CASE_GL(slot, name) \
    case slot:              \
        return (api_function)by_name_##name;
#define CASE_EXT CASE_GL
#define CASE_D3D CASE_GL

api_function stub_by_name(unsigned slot)
{
    switch (slot) {
#define API_FUNCTION(slot, name, version, linkage, ...) CASE_##linkage(slot, name)
#include "api/functions.h"
    default: return NULL;
    }
}
