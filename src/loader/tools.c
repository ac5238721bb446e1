#include "loader/tools.h"

#include "os/lock.h"
#include "os/os.h"
#include "os/path.h"
#include "record/log.h"

#ifdef CLUTCH_TOOLS_ON_DEMAND
/* It is looked for beside the loader's real file, and then by its bare name. */
static bool find_layer(struct tools_layer *layer)
{
    struct text own, path, message;
    text_init(&own);
    text_init(&path);
    text_init(&message);
    void *library = NULL;
    if (os_own_path(&own) && os_real_path(own.data, &path)) {
        text_truncate(&path, (size_t)(path_leaf(path.data) - path.data));
        text_add(&path, TOOLS_LAYER_FILE);
        library = os_library_open(path.data, &message);
    }
    text_truncate(&message, 0);
    library = library ? library : os_library_open(TOOLS_LAYER_FILE, &message);
    if (library) {
        layer->init = (layer_init_with_properties)os_library_symbol(library, "clInitLayerWithProperties");
        layer->deinit = (layer_deinit)os_library_symbol(library, "clDeinitLayer");
    }
    if (!layer->init || !layer->deinit)
        log_message("problem", "calls are not traced: this build of Clutch needs %s beside it (%s)",
                    TOOLS_LAYER_FILE, library ? "that file is not the layer" : message.data);
    text_free(&own);
    text_free(&path);
    text_free(&message);
    return layer->init && layer->deinit;
}
#else
static bool find_layer(struct tools_layer *layer)
{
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
                                   struct tools_host host)
{
    if (!log_wants(LOG_TOOLS) || !find_layer(layer))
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
