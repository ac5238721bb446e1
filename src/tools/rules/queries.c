/* Rules for the clGet...Info functions. */
#include "tools/report/names.h"
#include "tools/rules/inquiry.h"

/* The same question is put again, for the answer's size alone. */
static cl_int answer_too_large(struct inquiry *q)
{
    const struct call *call = q->call;
    if (q->status != CL_INVALID_VALUE || !call_does(call, DOES_ASK) || !POINTER(param_value) ||
        !held(call->objects[0], call->row->kinds[0]))
        return CL_SUCCESS;
    size_t size = 0;
    uint64_t words[API_MOST_PARAMETERS + 1] = {0};
    memcpy(words, call->words, call->row->parameter_count * sizeof *words);
    words[CALL_POSITION(call, param_value_size)] = words[CALL_POSITION(call, param_value)] = 0;
    words[CALL_POSITION(call, param_value_size_ret)] = (uintptr_t)&size;
    if ((cl_int)call_run_own(call->slot, words, FIRST_TOOL_BELOW) != CL_SUCCESS ||
        size <= NUMBER(param_value_size))
        return CL_SUCCESS;
    return broken(q, q->status, "the answer to %s takes %zu bytes, but param_value_size is %llu",
                  name_of_value(q, ARG_ENUM, NUMBER(param_name)), size, NUMBER(param_value_size));
}

/* The core's queries of each function have numbers of their own. */
static const struct {
    enum api_slot slot;
    cl_uint first, last;
} ranges[] = {
    {SLOT_clGetPlatformInfo, CL_PLATFORM_PROFILE, CL_PLATFORM_ICD_SUFFIX_KHR},
    {SLOT_clGetDeviceInfo, CL_DEVICE_TYPE, CL_CONTEXT_REFERENCE_COUNT - 1},
    {SLOT_clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT, CL_CONTEXT_NUM_DEVICES},
    {SLOT_clGetCommandQueueInfo, CL_QUEUE_CONTEXT, CL_QUEUE_PROPERTIES_ARRAY},
    {SLOT_clGetMemObjectInfo, CL_MEM_TYPE, CL_MEM_PROPERTIES},
    {SLOT_clGetImageInfo, CL_IMAGE_FORMAT, CL_IMAGE_NUM_SAMPLES},
    {SLOT_clGetPipeInfo, CL_PIPE_PACKET_SIZE, CL_PIPE_PROPERTIES},
    {SLOT_clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT, CL_SAMPLER_PROPERTIES},
    {SLOT_clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT},
    {SLOT_clGetProgramBuildInfo, CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE},
    {SLOT_clGetKernelInfo, CL_KERNEL_FUNCTION_NAME, CL_KERNEL_ATTRIBUTES},
    {SLOT_clGetKernelArgInfo, CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_NAME},
    {SLOT_clGetKernelWorkGroupInfo, CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_GLOBAL_WORK_SIZE},
    {SLOT_clGetKernelSubGroupInfo, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
     CL_KERNEL_COMPILE_NUM_SUB_GROUPS},
    {SLOT_clGetEventInfo, CL_EVENT_COMMAND_QUEUE, CL_EVENT_CONTEXT},
    {SLOT_clGetEventProfilingInfo, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_COMPLETE}};

static cl_int query_of_another_function(struct inquiry *q)
{
    number name = NUMBER(param_name);
    if (q->status != CL_INVALID_VALUE || !call_does(q->call, DOES_ASK) ||
        q->call->row->linkage != LINKAGE_CORE || !names_of_enum(name))
        return CL_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (name >= ranges[i].first && name <= ranges[i].last && ranges[i].slot != q->call->slot)
            return broken(q, q->status, "%s is a query of %s, not of %s", names_of_enum(name),
                          api_name(ranges[i].slot), q->call->row->name);
    return CL_SUCCESS;
}

static cl_int no_argument_information(struct inquiry *q)
{
    if (q->status != CL_KERNEL_ARG_INFO_NOT_AVAILABLE || !q->kernel)
        return CL_SUCCESS;
    return broken(q, q->status,
                  "the driver keeps the arguments of %s only if its program is built from source with "
                  "-cl-kernel-arg-info",
                  name_of(q, q->kernel));
}

static cl_int device_needed(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    bool is_omitted = q->status == CL_INVALID_DEVICE && q->kernel && HAS(device) && !POINTER(device);
    unsigned count = is_omitted ? devices_of_context(q, devices) : 0;
    return count < 2
               ? CL_SUCCESS
               : broken(q, q->status, "device is NULL, but %s has %u devices", name_of(q, q->kernel), count);
}

static struct object *event_without_times(const struct inquiry *q)
{
    return q->status == CL_PROFILING_INFO_NOT_AVAILABLE ? HELD(event, ARG_EVENT) : NULL;
}

static cl_int user_event_has_no_times(struct inquiry *q)
{
    const struct object *event = event_without_times(q);
    if (!event || event->made_by != SLOT_clCreateUserEvent)
        return CL_SUCCESS;
    return broken(q, q->status, "%s is a user event, and those have no times", name_of(q, event));
}

static cl_int queue_without_profiling(struct inquiry *q)
{
    const struct object *event = event_without_times(q), *queue = event ? event->parent : NULL;
    if (!queue || queue->kind != ARG_QUEUE || queue->origin != ORIGIN_MADE ||
        queue->flags & CL_QUEUE_PROFILING_ENABLE)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, queue);
    return broken(q, q->status, "the event's queue, %s, was made without CL_QUEUE_PROFILING_ENABLE",
                  name_of(q, queue));
}

static cl_int command_not_complete(struct inquiry *q)
{
    const struct object *event = event_without_times(q);
    cl_int state = CL_COMPLETE;
    if (event)
        BELOW(clGetEventInfo)(event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (!event || state == CL_COMPLETE)
        return CL_SUCCESS;
    return broken(q, q->status,
                  "the event's command, a %s, is %s, and has times only once it is CL_COMPLETE%s",
                  api_name(event->made_by), name_of_value(q, ARG_EXECUTION_STATUS, (uint64_t)state),
                  state > 0 ? ": call clWaitForEvents or clFinish first" : "");
}

const struct rule query_rules[] = {RULE_AFTER("answer-too-large", answer_too_large),
                                   RULE_AFTER("query-of-another-function", query_of_another_function),
                                   RULE_AFTER("no-argument-information", no_argument_information),
                                   RULE_AFTER("device-needed", device_needed),
                                   RULE_AFTER("user-event-has-no-times", user_event_has_no_times),
                                   RULE_AFTER("queue-without-profiling", queue_without_profiling),
                                   RULE_AFTER("command-not-complete", command_not_complete),
                                   END_OF_RULES};
