/* Rules that many functions have for their lists, pointers, callbacks and properties. */
#include "tools/rules/extensions/extensions.h"

static bool is_input_list(enum api_kind kind)
{
    return kind == ARG_SOURCES || (kind >= ARG_DEVICES && kind <= ARG_SVMS);
}

static cl_int list_and_count(struct inquiry *q)
{
    const struct call *call = q->call;
    for (unsigned i = 1; i < call->row->parameter_count; i++) {
        number count = call->words[i - 1];
        if (!is_input_list(call->row->kinds[i]) || !count == !call->words[i])
            continue;
        cl_int status =
            call->row->names[i] == PARAMETER_event_wait_list ? CL_INVALID_EVENT_WAIT_LIST : CL_INVALID_VALUE;
        if (count)
            return dangerous(q, status, "%s is %llu, but %s is NULL", parameter_name(q, i - 1), count,
                             parameter_name(q, i));
        return broken(q, status, "%s is 0, so %s must be NULL, and it is not", parameter_name(q, i - 1),
                      parameter_name(q, i));
    }
    return CL_SUCCESS;
}

static bool needs_items(const struct inquiry *q, enum api_parameter list)
{
    switch (list) {
    case PARAMETER_devices:
    case PARAMETER_strings:
    case PARAMETER_event_list:
    case PARAMETER_input_programs: return true;
    case PARAMETER_device_list: return !call_does(q->call, DOES_BUILD);
    case PARAMETER_mem_objects: return IS(clEnqueueMigrateMemObjects);
    default: return list == PARAMETER_svm_pointers && IS(clEnqueueSVMMigrateMem);
    }
}

static cl_int empty_list(struct inquiry *q)
{
    const struct api_row *row = q->call->row;
    for (unsigned i = 1; i < row->parameter_count; i++)
        if (is_input_list(row->kinds[i]) && !q->call->words[i - 1] && needs_items(q, row->names[i]))
            return broken(q, CL_INVALID_VALUE, "%s is 0, but %s needs at least one item in %s",
                          parameter_name(q, i - 1), row->name, parameter_name(q, i));
    return CL_SUCCESS;
}

static cl_int no_room(struct inquiry *q)
{
    const struct call *call = q->call;
    unsigned count = call_position_of_kind(call, ARG_OUT_COUNT);
    if (count == call->row->parameter_count || call->row->linkage != LINKAGE_CORE)
        return CL_SUCCESS;
    const char *room = parameter_name(q, count - 2), *list = parameter_name(q, count - 1);
    if (call->words[count - 1] && !call->words[count - 2])
        return broken(q, CL_INVALID_VALUE, "%s is given, but %s says that it has room for 0 items", list,
                      room);
    if (!call->words[count - 1] && !call->words[count] && HAS(num_entries) && !IS(clGetSupportedImageFormats))
        return broken(q, CL_INVALID_VALUE, "both %s and %s are NULL, so the call asks for nothing", list,
                      parameter_name(q, count));
    return CL_SUCCESS;
}

static bool is_required(const struct inquiry *q, unsigned position)
{
    switch (q->call->row->names[position]) {
    case PARAMETER_ptr:
    case PARAMETER_dst_ptr:
    case PARAMETER_src_ptr: return !HAS(size) || NUMBER(size) || !q->is_before;
    case PARAMETER_svm_ptr: return !uses_usm(q->call) || call_does(q->call, DOES_FILL);
    case PARAMETER_pattern:
    case PARAMETER_fill_color:
    case PARAMETER_buffer_create_info:
    case PARAMETER_image_format:
    case PARAMETER_image_desc:
    case PARAMETER_kernel_name:
    case PARAMETER_kernel_names:
    case PARAMETER_binaries:
    case PARAMETER_il:
    case PARAMETER_spec_value:
    case PARAMETER_user_func:
    case PARAMETER_device_timestamp:
    case PARAMETER_host_timestamp:
    case PARAMETER_suggested_local_work_size: return true;
    case PARAMETER_lengths: return HAS(binaries);
    case PARAMETER_image_row_pitch: return IS(clEnqueueMapImage);
    case PARAMETER_header_include_names: return NUMBER(num_input_headers) != 0;
    case PARAMETER_args_mem_loc: return NUMBER(num_mem_objects) != 0;
    case PARAMETER_args: return NUMBER(cb_args) || NUMBER(num_mem_objects);
    case PARAMETER_param_value: return IS(clSetKernelExecInfo) && NUMBER(param_value_size);
    case PARAMETER_event: return IS(clEnqueueMarker);
    case PARAMETER_pfn_notify: return q->call->row->made == ARG_NONE && !call_does(q->call, DOES_BUILD);
    default:
        return q->call->row->kinds[position] == ARG_TRIPLE || q->call->row->kinds[position] == ARG_PARTITION;
    }
}

static cl_int null_pointer(struct inquiry *q)
{
    for (unsigned i = 0; i < q->call->row->parameter_count; i++) {
        enum api_kind kind = q->call->row->kinds[i];
        cl_int status = kind == ARG_IMAGE_FORMAT ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR
                        : kind == ARG_IMAGE_DESC ? CL_INVALID_IMAGE_DESCRIPTOR
                                                 : CL_INVALID_VALUE;
        if (!q->call->words[i] && is_required(q, i))
            return dangerous(q, status, "%s is NULL, and %s needs it", parameter_name(q, i),
                             q->call->row->name);
    }
    return CL_SUCCESS;
}

static cl_int user_data_alone(struct inquiry *q)
{
    if (!HAS(pfn_notify) || POINTER(pfn_notify) || !POINTER(user_data))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE, "user_data is given, but pfn_notify, which would receive it, is NULL");
}

static cl_int repeated_property(struct inquiry *q)
{
    struct property properties[16];
    unsigned count = read_properties(q, properties, COUNT_OF(properties));
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 0; j < i; j++)
            if (properties[i].name == properties[j].name)
                return broken(q, q->call->row->made == ARG_CONTEXT ? CL_INVALID_PROPERTY : CL_INVALID_VALUE,
                              "the property %s is given twice",
                              name_of_value(q, ARG_ENUM, properties[i].name));
    return CL_SUCCESS;
}

static cl_int unknown_property(struct inquiry *q)
{
    struct property properties[16];
    bool is_refused = q->status == CL_INVALID_PROPERTY || q->status == CL_INVALID_VALUE ||
                      q->status == CL_INVALID_QUEUE_PROPERTIES;
    unsigned count = is_refused && q->call->row->made != ARG_NONE && q->call->row->linkage != LINKAGE_LOOK_UP
                         ? read_properties(q, properties, COUNT_OF(properties))
                         : 0;
    for (unsigned i = 0; i < count; i++) {
        if (is_core_property(q->call->row->made, properties[i].name))
            continue;
        bool is_queue_flag = q->call->row->made == ARG_QUEUE && properties[i].name <= 0xF;
        /* Its status is the one for properties alone, so that a rule that is certain of CL_INVALID_VALUE
         * wins. */
        return broken(q, CL_INVALID_PROPERTY, "%s is not a property that core OpenCL has for %s%s",
                      name_of_value(q, is_queue_flag ? ARG_QUEUE_FLAGS : ARG_ENUM, properties[i].name),
                      q->call->row->name,
                      is_queue_flag ? "; flags go in the value after CL_QUEUE_PROPERTIES" : "");
    }
    return CL_SUCCESS;
}

static cl_int function_too_new(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    char text[256] = "";
    unsigned needed = q->call->row->version;
    if (!is_refused_with(q, CL_INVALID_OPERATION) || needed <= 10 || q->call->row->linkage != LINKAGE_CORE ||
        !devices_of_call(q, devices))
        return CL_SUCCESS;
    BELOW(clGetDeviceInfo)(devices[0], CL_DEVICE_VERSION, sizeof text - 1, text, NULL);
    number version = api_reported_version(text);
    if (!version || version >= needed)
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(CL_DEVICE_VERSION, needed), &version);
    return broken(q, CL_INVALID_OPERATION, "%s came with OpenCL %u.%u, and %s has OpenCL %llu.%llu",
                  q->call->row->name, needed / 10, needed % 10,
                  q->shortfall.strictest ? owner : name_of_device(q, devices[0]), version / 10, version % 10);
}

const struct rule parameter_rules[] = {RULE("list-and-count", list_and_count),
                                       RULE("empty-list", empty_list),
                                       RULE("no-room-for-list", no_room),
                                       RULE("null-pointer", null_pointer),
                                       RULE("user-data-without-callback", user_data_alone),
                                       RULE("repeated-property", repeated_property),
                                       RULE_AFTER("unknown-property", unknown_property),
                                       LIMIT_RULE_AFTER("function-too-new", function_too_new),
                                       END_OF_RULES};
