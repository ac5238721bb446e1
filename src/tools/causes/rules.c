#include "tools/causes/rules.h"

#include "tools/causes/builds.h"
#include "tools/causes/signature.h"

bool rules_before(struct call *call, struct cause *cause, struct breach *breach)
{
    (void)call, (void)cause, (void)breach;
    return false;
}

bool rules_after(struct call *call, struct cause *cause)
{
    struct object *kernel = CALL_OBJECT(call, kernel);
    unsigned index = (unsigned)CALL_NUMBER(call, arg_index);
    struct parameter parameter;
    cl_uint count = 0;
    cause_begin(cause, "driver-refused", call_place(call));
    if (builds_failed(call)) {
        cause->rule = "build-failed";
        builds_say_failure(call, cause);
    } else if (call->status == CL_INVALID_ARG_INDEX && object_is_usable(kernel, ARG_KERNEL) &&
               BELOW(clGetKernelInfo)(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) ==
                   CL_SUCCESS) {
        cause->rule = "argument-index";
        cause_say(cause, "kernel \"%s\" has %u arguments", kernel->name, count);
    } else if (call->status == CL_INVALID_ARG_SIZE && object_is_usable(kernel, ARG_KERNEL) &&
               signature_parameter(kernel, index, true, &parameter)) {
        cause->rule = "argument-size";
        cause_say(cause, "argument %u of kernel \"%s\" is declared as `%s %s`, and was given %llu bytes",
                  index, kernel->name, parameter.type, parameter.name,
                  (unsigned long long)CALL_NUMBER(call, arg_size));
    } else {
        cause_say(cause, "the driver refused for a reason of its own");
    }
    return true;
}
