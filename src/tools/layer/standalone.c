/* The exports of libclutch-tools.so. Under another loader than Clutch, the layer reads its own settings. */
#include "api/refusals.h"
#include "os/os.h"
#include "record/log.h"
#include "tools/tool.h"

#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

/* An older loader's table lacks some functions. Only a tool's own call can reach their stand-ins. */
static api_function complete_below[API_SLOT_COUNT];

static void start_own_log(void)
{
    struct log_options options = {0};
    struct span word, unknown = {NULL, 0};
    for (const char *list = tool_variable("OCL_ICD_DEBUG"); span_next_word(&list, &word);)
        if (!log_add_topics(word, &options.topics))
            unknown = word, options.topics |= LOG_PROBLEMS;
    log_add_topics_of_variables(&options.topics, &options.unasked, tool_variable);
    const char *named = tool_variable("OCL_ICD_DEBUG_FILE");
    char *file = named ? strdup(named) : NULL;
    options.file = file;
    log_choose_format(&options, tool_variable("OCL_ICD_DEBUG_FORMAT"));
    int error = log_start(&options);
    if (error) {
        log_message("problem", "cannot write to %s (%s), so the log goes to stderr", file, strerror(error));
        free(file); /* The log keeps the name only of a file that it has opened. */
    }
    if (unknown.start)
        log_message("problem", "\"%.*s\" in OCL_ICD_DEBUG is ignored", (int)unknown.length, unknown.start);
}

EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint count, const api_function *below,
                                                    cl_uint *count_out, const api_function **table_out,
                                                    const cl_properties *properties)
{
    if (!below || !count_out || !table_out)
        return CL_INVALID_VALUE;
    if (properties && properties[0] == TOOLS_HOST_PROPERTY)
        return tools_init_layer(count, below, count_out, table_out, properties);
    /* There is one table below, so a second loader in the process cannot have the layer too. */
    if (tools_next)
        return CL_INVALID_OPERATION;

    count = count < API_SLOT_COUNT ? count : API_SLOT_COUNT;
    for (cl_uint slot = 0; slot < API_SLOT_COUNT; slot++)
        complete_below[slot] = slot < count && below[slot] ? below[slot] : api_refusals[slot];
    start_own_log();
    *table_out = complete_below;
    if (log_wants(LOG_TOOLS))
        tools_init_layer(API_SLOT_COUNT, complete_below, count_out, table_out, NULL);
    *count_out = count;
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const api_function *below, cl_uint *count_out,
                                      const api_function **table_out)
{
    return clInitLayerWithProperties(count, below, count_out, table_out, NULL);
}

EXPORT cl_int CL_API_CALL clDeinitLayer(void)
{
    return tools_deinit_layer();
}

/* ocl-icd never calls clDeinitLayer. */
__attribute__((destructor)) static void finish(void)
{
    tools_deinit_layer();
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint query, size_t room, void *out, size_t *size_out)
{
    static const cl_uint version = LAYER_API_VERSION_100;
    size_t size = query == LAYER_NAME ? sizeof TOOLS_LAYER_NAME : sizeof version;
    if ((query != LAYER_NAME && query != LAYER_API_VERSION) || (out && room < size))
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, query == LAYER_NAME ? (const void *)TOOLS_LAYER_NAME : &version, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}
