/* The exports of libclutch-tools.so. Under another loader than Clutch, the layer reads its own settings. */
#include "os/os.h"
#include "record/log.h"
#include "tools/tool.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define EXPORT __attribute__((visibility("default")))

/* Stand-ins for the functions that an older loader's table lacks. Only a tool's own call can reach one. */
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    static type CL_API_CALL lacking_##name(API_PARAMETERS(__VA_ARGS__))           \
    {                                                                             \
        API_FAIL_##style(CL_INVALID_OPERATION);                                   \
    }
#include "api/functions.h"

static api_function complete_below[] = {
#define API_FUNCTION(slot, name, ...) (api_function) lacking_##name,
#include "api/functions.h"
};

static const char *variable(const char *name)
{
    const char *value = os_is_privileged() ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

static enum log_format format_named(const char *name, enum log_format otherwise)
{
    struct span word = span_trim(span_of(name ? name : ""));
    return span_is(word, "json")       ? FORMAT_JSON
           : span_is(word, "perfetto") ? FORMAT_PERFETTO
           : span_is(word, "text")     ? FORMAT_TEXT
                                       : otherwise;
}

static void start_own_log(void)
{
    static const char *file;
    struct log_options options = {0};
    struct span word, unknown = {NULL, 0};
    for (const char *list = variable("OCL_ICD_DEBUG"); span_next_word(&list, &word);)
        if (!log_add_topics(word, &options.topics))
            unknown = word, options.topics |= LOG_PROBLEMS;
    file = variable("OCL_ICD_DEBUG_FILE");
    options.file = file = file ? strdup(file) : NULL;
    options.format = format_named(variable("OCL_ICD_DEBUG_FORMAT"), log_default_format(options.topics, file));
    int error = log_start(&options);
    if (error)
        log_message("problem", "cannot write to %s (%s), so the log goes to stderr", file, strerror(error));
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
    if (tools_below)
        return CL_INVALID_OPERATION;

    count = count < API_SLOT_COUNT ? count : API_SLOT_COUNT;
    for (cl_uint slot = 0; slot < count; slot++)
        if (below[slot])
            complete_below[slot] = below[slot];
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
