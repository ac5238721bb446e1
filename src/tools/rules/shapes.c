#include "tools/rules/shapes.h"

enum { REMEMBERED_SHAPES = 4096 };

/* A new shape takes the place of an old one. */
static _Atomic uint64_t sound_shapes[REMEMBERED_SHAPES];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Numbers are never used again, as addresses are. */
static uint64_t mix_object(uint64_t hash, const struct object *object)
{
    return mix(hash, object ? object->number << 8 | object->kind : 0);
}

static uint64_t mix_argument_inlock(uint64_t hash, const struct inquiry *q)
{
    const void *value = POINTER(arg_value), *handle = NULL;
    if (value && NUMBER(arg_size) == sizeof handle)
        memcpy((void *)&handle, value, sizeof handle);
    hash = mix(mix(hash, NUMBER(arg_index)), NUMBER(arg_size));
    return mix_object(mix(hash, !value ? 0 : !handle ? 1 : 2), handle ? objects_find_inlock(handle) : NULL);
}

static uint64_t mix_launch_inlock(uint64_t hash, const struct inquiry *q)
{
    hash = mix(mix(mix_object(hash, q->queue), q->dimensions), POINTER(local_work_size) != NULL);
    for (unsigned i = 0; i < q->dimensions; i++)
        hash = mix(mix(mix(hash, q->global[i]), q->local[i]), q->offset[i]);
    for (unsigned i = 0; i < q->kernel->kernel.argument_count; i++) {
        const struct kernel_argument *argument = &q->kernel->kernel.arguments[i];
        hash = mix_object(mix(mix(hash, argument->size), argument->is_null), argument->object);
    }
    return hash;
}

/* The rules can find more once the model has learnt more of the kernel's parameters. */
uint64_t shape_of(const struct inquiry *q, bool only_profiles)
{
    bool launches = IS(clEnqueueNDRangeKernel) && q->queue && q->dimensions;
    if (!q->kernel || !q->program || q->program->kind != ARG_PROGRAM || (!launches && !IS(clSetKernelArg)))
        return 0;
    objects_lock();
    uint64_t hash = mix(mix_object(mix(q->call->slot, (uint64_t)only_profiles << 32), q->kernel),
                        (uintptr_t)q->program->program.signatures);
    hash = launches ? mix_launch_inlock(hash, q) : mix_argument_inlock(hash, q);
    objects_unlock();
    return hash;
}

bool shape_is_sound(uint64_t shape)
{
    return shape &&
           atomic_load_explicit(&sound_shapes[shape % REMEMBERED_SHAPES], memory_order_relaxed) == shape;
}

void shape_note_sound(uint64_t shape)
{
    atomic_store_explicit(&sound_shapes[shape % REMEMBERED_SHAPES], shape, memory_order_relaxed);
}
