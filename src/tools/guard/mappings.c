/* Mappings that are never undone, and kernels that run on memory that the host has mapped for writing. */
#include "tools/guard/parts.h"
#include "tools/model/signature.h"

/* Programs such as OpenMM keep a buffer mapped for its whole life, and no driver is known to mind. */
static void report_unmapped(struct object *memory, uint64_t size, const struct place *mapped_at,
                            struct call *release)
{
    struct cause cause;
    cause_begin(&cause, "never-unmapped", release ? call_place(release) : mapped_at);
    cause.is_warning = true;
    object_add_name(&cause.message, memory);
    cause_say(&cause, " still has %llu bytes mapped %s; %s was never called for them",
              (unsigned long long)size, release ? "at its release" : "at exit",
              memory->kind == ARG_SVM ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject");
    if (release)
        cause_point_to(&cause, mapped_at, "it was mapped");
    cause_point_to(&cause, memory->made_at, "it was made");
    cause_log(&cause, release);
}

/* Copies the first of an object's mappings that has any of these flags. 0 stands for any mapping. */
static bool find_mapping(const struct object *memory, uint64_t flags, struct mapping *copy)
{
    objects_lock();
    const struct mapping *mapping = memory && (memory->kind == ARG_MEM || memory->kind == ARG_SVM) &&
                                            !(memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
                                        ? memory->mem.mappings
                                        : NULL;
    while (mapping && flags && !(mapping->flags & flags))
        mapping = mapping->next;
    if (mapping)
        *copy = *mapping;
    objects_unlock();
    return mapping != NULL;
}

static void report_mapped_arguments(struct call *call, struct object *kernel)
{
    struct object *memory;
    for (unsigned index = 0; argument_of(kernel, index, &memory); index++) {
        struct mapping mapping;
        struct cause cause;
        if (memory && memory->kind == ARG_MEM &&
            find_mapping(memory, CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, &mapping) &&
            (!memory->size || mapping.size == memory->size)) {
            cause_begin(&cause, "argument-mapped", call_place(call));
            cause.kernel = kernel->name;
            signature_add_argument(&cause.message, kernel, index);
            cause_say(&cause, " is ");
            object_add_name(&cause.message, memory);
            cause_say(&cause,
                      ", which is still mapped for writing; a device need not see what the host wrote until "
                      "clEnqueueUnmapMemObject");
            cause_point_to(&cause, mapping.place, "it was mapped");
            cause_log(&cause, NULL);
        }
        object_unpin(memory);
    }
}

void mappings_before(struct call *call)
{
    struct object *memory = call->slot == SLOT_clReleaseMemObject ? CALL_OBJECT(call, memobj)
                            : call->slot == SLOT_clSVMFree        ? CALL_OBJECT(call, svm_pointer)
                                                                  : NULL;
    struct mapping mapping;
    if (memory && memory->origin == ORIGIN_MADE && memory->references == 1 &&
        find_mapping(memory, 0, &mapping))
        report_unmapped(memory, mapping.size, mapping.place, call);
    else if (call_does(call, DOES_LAUNCH))
        report_mapped_arguments(call, CALL_OBJECT(call, kernel));
}

/* While any of a buffer is mapped, the host may be writing next to one of its sub-buffers. */
void mappings_after(struct call *call)
{
    if (call->slot != SLOT_clEnqueueMapBuffer && call->slot != SLOT_clEnqueueMapImage &&
        call->slot != SLOT_clEnqueueUnmapMemObject)
        return;
    struct notes *notes = notes_for(memory_root(call->objects[call_position_of_kind(call, ARG_MEM)]));
    if (notes && call_does(call, DOES_MAP))
        notes->mapped_parts++;
    else if (notes)
        notes->mapped_parts--;
}

static void report_at_exit(struct object *object, void *unused)
{
    struct mapping mapping;
    (void)unused;
    if (object->origin == ORIGIN_MADE && object->references && find_mapping(object, 0, &mapping))
        report_unmapped(object, mapping.size, mapping.place, NULL);
}

void mappings_finish(void)
{
    objects_each(report_at_exit, NULL);
}
