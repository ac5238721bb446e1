#include "tools/rules/extensions/extensions.h"

static bool holds_for(const struct rule *group, const struct call *call)
{
    if (group == usm_rules)
        return uses_usm(call);
    if (group == command_buffer_rules)
        return CALL_HAS(call, command_buffer) || CALL_HAS(call, queues);
    if (call->row->twin < API_SLOT_COUNT || uses_usm(call))
        return true;
    /* This query takes NULL for what the core's functions require. */
    if (group == parameter_rules)
        return call->slot != SLOT_clGetImageRequirementsInfoEXT;
    return group == lifetime_rules || group == handle_rules || group == query_rules || group == event_rules;
}

const struct rule *rules_for(const struct rule *group, const struct call *call)
{
    static const struct rule none[] = {END_OF_RULES};
    return holds_for(group, call) ? group : none;
}
