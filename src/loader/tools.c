#include "loader/tools.h"

#include "os/companion.h"
#include "os/lock.h"
#include "os/os.h"
#include "record/log.h"

#ifdef CLUTCH_TOOLS_ON_DEMAND
static bool find_layer(struct tools_layer *layer, const char *loader_file)
{
    struct text message;
    text_init(&message);
    const char *fault = NULL, *path = companion_find(loader_file, TOOLS_LAYER_FILE, &fault);
    void *library = path ? os_library_open(path, &message) : NULL;
    if (library) {
        layer->init = (layer_init_with_properties)os_library_symbol(library, "clInitLayerWithProperties");
        layer->deinit = (layer_deinit)os_library_symbol(library, "clDeinitLayer");
    }
    if (!library)
        log_message("problem", "calls are not traced: %s", path ? message.data : fault);
    else if (!layer->init || !layer->deinit)
        log_message("problem", "calls are not traced: %s is not the layer", path);
    text_free(&message);
    return layer->init && layer->deinit;
}
#else
static bool find_layer(struct tools_layer *layer, const char *loader_file)
{
    (void)loader_file;
    layer->init = tools_init_layer;
    layer->deinit = tools_deinit_layer;
    return true;
}
#endif

const api_function *tools_move_onto(struct tools_layer *layer, const api_function *below)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        layer->below[slot] = below[slot];
    return layer->table ? layer->table : below;
}

const api_function *tools_stack_on(struct tools_layer *layer, const api_function *below,
                                   struct tools_host host, const char *loader_file)
{
    if (!log_wants(LOG_TOOLS) || !find_layer(layer, loader_file))
        return below;
    host.size = sizeof host;
    host.topics = log_options.topics;
    host.unasked_topics = log_options.unasked;
    host.format = log_options.format;
    host.log_file = log_options.file;
    host.log_start_ns = log_options.start_ns;
    host.write_log = log_write;
    const cl_properties properties[] = {TOOLS_HOST_PROPERTY, (uintptr_t)&host, 0};
    const api_function *table = NULL;
    cl_uint count = 0;
    tools_move_onto(layer, below);
    cl_int status =
        layer->init(API_SLOT_COUNT, (const api_function *)layer->below, &count, &table, properties);
    if (status == CL_SUCCESS && count == API_SLOT_COUNT)
        layer->table = table;
    else
        log_message("problem", "calls are not traced: %s is of another release", TOOLS_LAYER_FILE);
    return layer->table ? layer->table : below;
}

void tools_finish(const struct tools_layer *layer)
{
    if (!layer->table)
        return;
    /* A layer in a library of its own cannot say this for the log's lock, which is the loader's. */
    locks_stop_waiting();
    layer->deinit();
}
