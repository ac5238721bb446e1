/* Rules for cl_intel_unified_shared_memory (USM), beyond those that it shares with shared virtual memory. */
#include "tools/rules/extensions/extensions.h"
#include "tools/unknown.h"

static bool is_usm_row(const struct api_row *row)
{
    if (row->linkage != LINKAGE_LOOK_UP || row->meaning & DOES_RECORD)
        return false;
    return row->made == ARG_SVM || memchr(row->kinds, ARG_SVM, row->parameter_count);
}

bool uses_usm(const struct call *call)
{
    return is_usm_row(call->row);
}

static cl_int not_offered(struct inquiry *q)
{
    const enum api_slot slot = q->call->slot;
    const cl_device_info ability =
        slot == SLOT_clHostMemAllocINTEL     ? API_CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
        : slot == SLOT_clDeviceMemAllocINTEL ? API_CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
                                             : API_CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL;
    if (q->status != CL_INVALID_OPERATION || !call_does(q->call, DOES_ALLOCATE) || !devices_lack(q, ability))
        return CL_SUCCESS;
    return broken(q, q->status, "the device does not offer this kind of memory (%s is 0)",
                  name_of_value(q, ARG_ENUM, ability));
}

static cl_int check_freed(struct inquiry *q, const struct object *allocation, const void *pointer)
{
    number offset = (uintptr_t)pointer - (uintptr_t)allocation->handle;
    cause_point_to_object(q->cause, allocation);
    if (!object_is_alive(allocation))
        return broken(q, CL_INVALID_VALUE, "the pointer is %s, which the program has already freed",
                      name_of(q, allocation));
    if (offset)
        return dangerous(q, CL_INVALID_VALUE,
                         "the pointer is %llu bytes into %s, and only its start can be freed", offset,
                         name_of(q, allocation));
    if (!is_usm_row(&api_rows[allocation->made_by]))
        return broken(q, CL_INVALID_VALUE, "%s was made by %s, so clSVMFree must free it",
                      name_of(q, allocation), api_name(allocation->made_by));
    return CL_SUCCESS;
}

static cl_int wrong_free(struct inquiry *q)
{
    const void *pointer = POINTER(svm_pointer);
    if (!pointer || !call_does(q->call, DOES_RELEASE))
        return CL_SUCCESS;
    struct object *allocation = objects_find_allocation(pointer);
    /* Only the driver's refusal shows that the address was not given out again where the tools cannot see it.
     */
    if (!allocation && q->status == CL_INVALID_VALUE)
        allocation = object_pin(CALL_OBJECT(q->call, svm_pointer));
    cl_int status = allocation ? check_freed(q, allocation, pointer)
                    : q->status == CL_INVALID_VALUE
                        ? broken(q, q->status, "the pointer is not one that a USM function has allocated")
                        : CL_SUCCESS;
    object_unpin(allocation);
    return status;
}

/* Any pointer of the host's may stand in a copy, so one that is in no allocation breaks no rule. */
static cl_int past_the_end(struct inquiry *q)
{
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; !status && q->status == CL_INVALID_VALUE && i < q->call->row->parameter_count; i++) {
        struct object *allocation =
            q->call->row->kinds[i] == ARG_SVM ? objects_find_allocation(call_pointer(q->call, i)) : NULL;
        number offset = allocation ? q->call->words[i] - (uintptr_t)allocation->handle : 0;
        if (allocation && call_does(q->call, DOES_MOVE_BYTES) &&
            sum(offset, NUMBER(size)) > allocation->size) {
            cause_point_to_object(q->cause, allocation);
            status = broken(
                q, CL_INVALID_VALUE,
                "the %llu bytes of %s, from %llu to %llu, go past the end of %s, an allocation of %llu bytes",
                NUMBER(size), parameter_name(q, i), offset, sum(offset, NUMBER(size)), name_of(q, allocation),
                (number)allocation->size);
        }
        object_unpin(allocation);
    }
    return status;
}

/* A device with shared system memory takes any pointer, so only a refusal counts. */
static cl_int not_allocated(struct inquiry *q)
{
    const unsigned position =
        HAS(arg_value) ? CALL_POSITION(q->call, arg_value) : CALL_POSITION(q->call, svm_ptr);
    const void *pointer = call_pointer(q->call, position);
    if (!pointer || call_does(q->call, DOES_ASK) ||
        q->status != (HAS(arg_value) ? CL_INVALID_ARG_VALUE : CL_INVALID_VALUE) ||
        unknown_functions_may(UNKNOWN_MAKES_OBJECTS))
        return CL_SUCCESS;
    struct object *allocation = objects_find_allocation(pointer);
    object_unpin(allocation);
    if (allocation)
        return CL_SUCCESS;
    const struct object *freed = q->call->objects[position];
    if (!freed)
        return broken(q, q->status, "%s does not point into an allocation of USM",
                      parameter_name(q, position));
    cause_point_to_object(q->cause, freed);
    return broken(q, q->status, "%s is %s, which the program has already freed", parameter_name(q, position),
                  name_of(q, freed));
}

static cl_int bad_pointer(struct inquiry *q)
{
    return past_the_end(q) ? q->status : not_allocated(q);
}

const struct rule usm_rules[] = {RULE_AFTER("usm-not-offered", not_offered), RULE("usm-free", wrong_free),
                                 RULE_AFTER("usm-pointer", bad_pointer), END_OF_RULES};
