#include "bridge/host.h"

#include <link.h>

struct host_symbols host;
struct own_symbols own;
void *bridge_handle;

static int each_module(module_visitor visit, void *context)
{
    /* This must not be a tail call, or the caller would be the loader, which is in another namespace. */
    volatile int result = dl_iterate_phdr(visit, context);
    return result;
}

EXPORT const struct bridge *clutch_bridge_start(const struct bridge_request *request)
{
    static const struct bridge bridge = {thread_enter, each_module};
#define FIND_IN_HOST(name) host.name = request->find(NULL, #name);
#define FIND_OWN(name) own.name = request->find(request->own_c_library, #name);
    HOST_SYMBOLS(FIND_IN_HOST)
    OWN_SYMBOLS(FIND_OWN)
    bridge_handle = request->handle;
    environment_start();
    streams_start();
    return &bridge;
}
