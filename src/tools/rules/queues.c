/* Rules for command queues. */
#include "tools/rules/inquiry.h"

static number property(const struct inquiry *q, uint64_t name)
{
    struct property properties[16];
    unsigned count =
        q->call->row->made == ARG_QUEUE ? read_properties(q, properties, COUNT_OF(properties)) : 0;
    for (unsigned i = 0; i < count; i++)
        if (properties[i].name == name)
            return properties[i].value;
    return 0;
}

static number wanted_flags(const struct inquiry *q)
{
    return q->call->words[call_position_of_kind(q->call, ARG_QUEUE_FLAGS)] | property(q, CL_QUEUE_PROPERTIES);
}

static cl_int queue_flags(struct inquiry *q)
{
    number flags = wanted_flags(q), unknown = flags & ~(number)(2 * CL_QUEUE_ON_DEVICE_DEFAULT - 1);
    if (unknown && !q->is_before)
        return broken(q, CL_INVALID_VALUE,
                      "the queue's properties have the bits 0x%llx, which core OpenCL does not define",
                      unknown);
    if (flags & CL_QUEUE_ON_DEVICE && !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return broken(q, CL_INVALID_VALUE,
                      "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE too");
    if (!(flags & CL_QUEUE_ON_DEVICE) && (flags & CL_QUEUE_ON_DEVICE_DEFAULT || property(q, CL_QUEUE_SIZE)))
        return broken(q, CL_INVALID_VALUE, "%s needs CL_QUEUE_ON_DEVICE too",
                      flags & CL_QUEUE_ON_DEVICE_DEFAULT ? "CL_QUEUE_ON_DEVICE_DEFAULT" : "CL_QUEUE_SIZE");
    return CL_SUCCESS;
}

static cl_int queue_flags_unsupported(struct inquiry *q)
{
    number flags = wanted_flags(q), offered = 0;
    bool is_on_device = flags & CL_QUEUE_ON_DEVICE;
    if (!flags || !q->device ||
        (!ask_device(q->device,
                     is_on_device ? CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES : CL_DEVICE_QUEUE_ON_HOST_PROPERTIES,
                     &offered) &&
         !is_on_device))
        return CL_SUCCESS;
    number lacking =
        is_on_device && !offered
            ? CL_QUEUE_ON_DEVICE
            : flags & ~offered & (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    if (!lacking)
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, .part = (unsigned)lacking), NULL);
    return broken(q, CL_INVALID_QUEUE_PROPERTIES, "%s does not offer %s",
                  q->shortfall.strictest ? owner : name_of_device(q, q->device),
                  name_of_value(q, ARG_QUEUE_FLAGS, lacking));
}

static cl_int kind_of_queue(struct inquiry *q)
{
    if (!q->queue)
        return CL_SUCCESS;
    bool is_on_device = q->queue->flags & CL_QUEUE_ON_DEVICE;
    if (is_on_device && (call_does(q->call, DOES_ENQUEUE | DOES_WAIT) || IS(clFlush)))
        return broken(q, CL_INVALID_COMMAND_QUEUE,
                      "%s was made with CL_QUEUE_ON_DEVICE, so only kernels can use it",
                      name_of(q, q->queue));
    if (!is_on_device && IS(clSetDefaultDeviceCommandQueue))
        return broken(q, CL_INVALID_COMMAND_QUEUE,
                      "%s was made without CL_QUEUE_ON_DEVICE, which this call needs", name_of(q, q->queue));
    return CL_SUCCESS;
}

const struct rule queue_rules[] = {RULE("queue-properties", queue_flags),
                                   LIMIT_RULE_AFTER("queue-properties-unsupported", queue_flags_unsupported),
                                   RULE("kind-of-queue", kind_of_queue), END_OF_RULES};
