/* Rules for shared virtual memory. */
#include "tools/rules/extensions/extensions.h"

bool uses_svm(const struct inquiry *q)
{
    if (uses_usm(q->call))
        return false;
    return IS(clSVMAlloc) || HAS(svm_pointers) ||
           call_position_of_kind(q->call, ARG_SVM) < q->call->row->parameter_count;
}

static cl_int no_svm(struct inquiry *q)
{
    number offered = 0, flags = IS(clSVMAlloc) ? NUMBER(flags) : 0;
    if (!uses_svm(q) || !q->context)
        return CL_SUCCESS;
    if (!ask_limit(q, CL_DEVICE_SVM_CAPABILITIES, &offered) || !offered)
        return broken(
            q, CL_INVALID_OPERATION, "%s has no shared virtual memory (CL_DEVICE_SVM_CAPABILITIES)",
            whose(q, NEED(CL_DEVICE_SVM_CAPABILITIES, .part = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER), NULL));
    number lacking = (offered & CL_DEVICE_SVM_FINE_GRAIN_BUFFER ? 0 : flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) |
                     (offered & CL_DEVICE_SVM_ATOMICS ? 0 : flags & CL_MEM_SVM_ATOMICS);
    if (!lacking)
        return CL_SUCCESS;
    unsigned bit =
        lacking & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_ATOMICS;
    return broken(q, CL_INVALID_OPERATION, "%s does not offer %s (CL_DEVICE_SVM_CAPABILITIES)",
                  whose(q, NEED(CL_DEVICE_SVM_CAPABILITIES, .part = bit), NULL),
                  name_of_value(q, ARG_MEM_FLAGS, lacking));
}

static cl_int svm_allocation(struct inquiry *q)
{
    const number alignment = NUMBER(alignment), largest_type = sizeof(cl_long16);
    if (!IS(clSVMAlloc))
        return CL_SUCCESS;
    if (NUMBER(flags) & CL_MEM_SVM_ATOMICS && !(NUMBER(flags) & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return broken(q, CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER too");
    if (alignment & (alignment - 1))
        return broken(q, CL_INVALID_VALUE, "alignment is %llu, which is not a power of two", alignment);
    if (alignment > largest_type && !q->is_before)
        return broken(q, CL_INVALID_VALUE, "alignment is %llu, and a driver need not offer more than %llu",
                      alignment, largest_type);
    return CL_SUCCESS;
}

static cl_int svm_overlap(struct inquiry *q)
{
    number from = NUMBER(src_ptr), to = NUMBER(dst_ptr), distance = from > to ? from - to : to - from;
    if (!IS(clEnqueueSVMMemcpy) || distance >= NUMBER(size))
        return CL_SUCCESS;
    return dangerous(q, CL_MEM_COPY_OVERLAP,
                     "the copy of %llu bytes would overlap itself: src_ptr and dst_ptr are %llu bytes apart",
                     NUMBER(size), distance);
}

static cl_int check_pointer(struct inquiry *q, const char *name, const void *pointer, number size,
                            bool may_be_hosts)
{
    struct object *allocation = pointer ? objects_find_allocation(pointer) : NULL;
    number offset = allocation ? (uintptr_t)pointer - (uintptr_t)allocation->handle : 0;
    cl_int status = CL_SUCCESS;
    if (allocation && sum(offset, size) > allocation->size) {
        cause_point_to_object(q->cause, allocation);
        status = broken(q, q->status,
                        "the %llu bytes from %llu to %llu go past the end of %s, an allocation of %llu bytes",
                        size, offset, sum(offset, size), name_of(q, allocation), (number)allocation->size);
    } else if (pointer && !allocation && !may_be_hosts) {
        status =
            broken(q, q->status,
                   "%s does not point into memory that clSVMAlloc gave and that is still allocated", name);
    }
    object_unpin(allocation);
    return status;
}

static cl_int svm_pointer(struct inquiry *q)
{
    if (uses_usm(q->call) || (q->status != CL_INVALID_VALUE && q->status != CL_INVALID_ARG_VALUE &&
                              q->status != CL_INVALID_OPERATION))
        return CL_SUCCESS;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; !status && i < q->call->row->parameter_count; i++)
        if (q->call->row->kinds[i] == ARG_SVM)
            status = check_pointer(q, parameter_name(q, i), call_pointer(q->call, i), NUMBER(size),
                                   IS(clEnqueueSVMMemcpy));
    uint64_t pointer, size = 0;
    for (size_t i = 0; !status && i < NUMBER(num_svm_pointers) &&
                       peek_number(POINTER(svm_pointers), i, sizeof(void *), &pointer);
         i++) {
        peek_number(POINTER(sizes), i, sizeof(size_t), &size);
        status = check_pointer(q, phrase(q, "svm_pointers[%zu]", i), (void *)(uintptr_t)pointer, size, false);
    }
    return status;
}

const struct rule svm_rules[] = {
    LIMIT_RULE_AFTER("no-svm-support", no_svm), RULE("svm-allocation", svm_allocation),
    RULE("svm-copy-overlap", svm_overlap), RULE_AFTER("svm-pointer", svm_pointer), END_OF_RULES};
