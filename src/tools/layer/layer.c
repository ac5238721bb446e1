/* The layer's start and end. */
#include "base/heap.h"
#include "os/lock.h"
#include "record/log.h"
#include "tools/call.h"
#include "tools/layer/wrappers.h"
#include "tools/model/completion.h"
#include "tools/model/watcher.h"
#include "tools/report/coverage.h"
#include "tools/report/routes.h"

#include <stdlib.h>

const struct tool *tools_on[TOOL_COUNT + 1], *tools_by_number[TOOL_COUNT];
unsigned tools_needs;
struct tools_host tools_host;
const _Atomic api_function *tools_next;
bool tools_are_passive;

const char *tool_variable(const char *name)
{
    const char *value = os_is_privileged() ? NULL : getenv(name);
    return value && *value ? value : NULL;
}

static void meet_host(const cl_properties *properties)
{
    for (; properties && properties[0]; properties += 2) {
        const struct tools_host *host = (const struct tools_host *)(uintptr_t)properties[1];
        if (properties[0] == TOOLS_HOST_PROPERTY)
            memcpy(&tools_host, host, host->size < sizeof *host ? host->size : sizeof *host);
    }
    log_start(&(struct log_options){tools_host.topics, tools_host.unasked_topics,
                                    (enum log_format)tools_host.format, tools_host.log_file,
                                    tools_host.log_start_ns, tools_host.write_log});
}

/* A fork takes locks in the opposite order to this one, which is the order in which code may nest them. */
static void start_tools(void)
{
    static const struct tool *const tools[] = {
#define TOOL(name) &name##_tool,
#include "tools/list.h"
    };
    /* The other words cannot do their work without changing calls. */
    tools_are_passive =
        log_wants(LOG_PASSIVE) && !log_wants(LOG_TOOLS & ~(LOG_ERRORS | LOG_CALLS | LOG_SUMMARY));
    for (size_t i = 0, count = 0; i < TOOL_COUNT; i++) {
        if (!log_wants(tools[i]->topics))
            continue;
        tools_on[count++] = tools_by_number[i] = tools[i];
        tools_needs |= tools[i]->needs;
        calls_are_timed |= log_wants(tools[i]->timed_topics);
    }
    calls_start();
    routes_start();
    place_start();
    objects_start();
    completion_start();
    watcher_start();
    coverage_start();
    for (const struct tool *const *tool = tools_on; *tool; tool++)
        if ((*tool)->start)
            (*tool)->start();
}

cl_int CL_API_CALL tools_init_layer(cl_uint count, const api_function *below, cl_uint *count_out,
                                    const api_function **table_out, const cl_properties *properties)
{
    if (count < API_SLOT_COUNT)
        return CL_INVALID_VALUE;
    /* A child that was forked in the middle of the loader's start comes here a second time. */
    bool has_started = tools_next != NULL;
    tools_next = (const _Atomic api_function *)below;
    if (!has_started) {
        meet_host(properties);
        start_tools();
    }
    *count_out = API_SLOT_COUNT;
    *table_out = wrappers_in;
    return CL_SUCCESS;
}

cl_int CL_API_CALL tools_deinit_layer(void)
{
    static atomic_bool has_finished;
    if (atomic_exchange(&has_finished, true))
        return CL_SUCCESS;
    struct os_shield shield;
    os_shield_raise(&shield);
    locks_stop_waiting();
    heap_avoid(true);
    for (size_t i = TOOL_COUNT; i-- > 0;)
        if (tools_on[i] && tools_on[i]->finish)
            tools_on[i]->finish();
    coverage_write();
    heap_avoid(false);
    os_shield_lower(&shield);
    return CL_SUCCESS;
}
