#include "loader/layers.h"

#include "api/layer.h"
#include "base/keep.h"
#include "config/settings.h"
#include "discover/library.h"
#include "discover/locate.h"
#include "discover/search.h"
#include "dispatch/dispatch.h"
#include "record/report.h"

enum { GRACE_US = 20000 };

struct layer {
    const struct layer *below;
    const struct entry *entry;
    struct library library;
    layer_deinit deinit;
    api_function table[API_SLOT_COUNT];
};

static const api_function *table_of(const struct layer *layer)
{
    return layer ? layer->table : dispatch_inner;
}

const api_function *layers_top(const struct layers *layers)
{
    return table_of(layers->top);
}

static bool check_novelty(const struct layers *layers, struct entry *entry, const struct library *library)
{
    unsigned count = 0;
    for (const struct layer *layer = layers->top; layer; layer = layer->below, count++)
        if (layer->library.handle == library->handle)
            return entry_decide(entry, CLUTCH_DUPLICATE, "the same library as %s",
                                record_label(&layer->entry->record));
    return count < MOST_LAYERS ||
           entry_decide(entry, CLUTCH_OVER_LIMIT, "past the limit of %d layers", MOST_LAYERS);
}

static bool check_version(struct entry *entry, layer_info get_info)
{
    cl_uint version = 0;
    cl_int status = get_info(LAYER_API_VERSION, sizeof version, &version, NULL);
    if (status != CL_SUCCESS)
        return entry_decide(entry, CLUTCH_BAD_LAYER, "clGetLayerInfo returned %s (%d)",
                            api_status_name(status), status);
    return version == LAYER_API_VERSION_100 ||
           entry_decide(entry, CLUTCH_BAD_LAYER, "it is for version %u of the layer API, not 100", version);
}

static bool initialise(struct entry *entry, struct layer *layer)
{
    const struct library *library = &layer->library;
    layer_init old_style = (layer_init)library_function(library, "clInitLayer");
    layer_init_with_properties new_style =
        (layer_init_with_properties)library_function(library, "clInitLayerWithProperties");
    if (!old_style && !new_style)
        return entry_decide(entry, CLUTCH_BAD_LAYER,
                            "it exports neither clInitLayer nor clInitLayerWithProperties");
    bool is_old_style = !new_style || (old_style && settings.legacy_termination);

    const api_function *below = table_of(layer->below), *offered = NULL;
    cl_uint count = 0;
    cl_int status = is_old_style ? old_style(API_SLOT_COUNT, below, &count, &offered)
                                 : new_style(API_SLOT_COUNT, below, &count, &offered, NULL);
    if (status != CL_SUCCESS)
        return entry_decide(entry, CLUTCH_BAD_LAYER, "%s returned %s (%d)",
                            is_old_style ? "clInitLayer" : "clInitLayerWithProperties",
                            api_status_name(status), status);
    count = count < API_SLOT_COUNT ? count : API_SLOT_COUNT;
    if (!offered || !os_read_memory(layer->table, offered, count * sizeof *offered))
        return entry_decide(entry, CLUTCH_BAD_LAYER, "it gave no dispatch table");

    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        api_function *function = &layer->table[slot];
        if (*function != below[slot])
            *function = library_unbind(library, api_name(slot), *function);
        *function = *function ? *function : below[slot];
    }
    if (!is_old_style && !settings.legacy_termination)
        layer->deinit = (layer_deinit)library_function(library, "clDeinitLayer");
    return true;
}

static void add(struct layers *layers, struct discovery *discovery, struct entry *entry)
{
    struct library library;
    stage_enter(discovery, entry, STAGE_LOADING);
    if (!library_open(entry, &library) || !check_novelty(layers, entry, &library))
        return;
    layer_info get_info = (layer_info)library_function(&library, "clGetLayerInfo");
    if (!get_info || !os_module_at((const void *)get_info, &library.module)) {
        entry_decide(entry, CLUTCH_BAD_LAYER, "it is not a layer: it does not export clGetLayerInfo");
        return;
    }
    struct layer *layer = keep_bytes(sizeof *layer);
    if (!layer) {
        entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
        return;
    }
    *layer = (struct layer){.below = layers->top, .entry = entry, .library = library};
    stage_enter(discovery, entry, STAGE_LAYER);
    if (!check_version(entry, get_info))
        return;
    char name[128] = "";
    if (get_info(LAYER_NAME, sizeof name - 1, name, NULL) != CL_SUCCESS)
        *name = '\0';
    if (strcmp(name, TOOLS_LAYER_NAME) == 0) {
        entry_decide(entry, CLUTCH_DUPLICATE, "Clutch adds its own tools when OCL_ICD_DEBUG asks for them");
        return;
    }
    if (!initialise(entry, layer))
        return;
    layers->top = layer;
    if (*name)
        entry_decide(entry, CLUTCH_LOADED, "the layer \"%s\"", name);
    else
        entry_decide(entry, CLUTCH_LOADED, "a layer without a name");
}

void layers_load(struct layers *layers, struct discovery *discovery)
{
    struct entries entries = {0};
    search_layers(&entries);
    if (discovery->plan.edit)
        discovery->plan.edit(&entries);
    locate_all(&entries, discovery->plan.loader_file);
    if (discovery->plan.review)
        discovery->plan.review(&entries);
    ENTRIES_EACH(entry, &entries)
    {
        if (!entry->is_decided && !discovery_was_interrupted(discovery, entry))
            add(layers, discovery, entry);
        stage_leave(discovery);
        report_publish(&discovery->records, entry);
    }
}

void layers_deinitialise(const struct layers *layers)
{
    bool has_waited = false;
    for (const struct layer *layer = layers->top; layer; layer = layer->below) {
        if (!layer->deinit)
            continue;
        if (!has_waited) /* for threads that are inside a layer: counting them would cost every call */
            os_sleep_us(GRACE_US);
        has_waited = true;
        layer->deinit();
    }
}
