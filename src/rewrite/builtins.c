/* Built-in functions that touch memory or images. Their arguments are evaluated into temporaries, and the
 * call is made only if the check passes. */
#include "rewrite/emit.h"

#include <stdlib.h>

enum { SAMPLER_ADDRESS_BITS = 0xE };

static bool can_be_kept(const struct node *argument)
{
    return !type_is_image(argument->type) && argument->type.kind != CXType_OCLSampler &&
           argument->type.kind != CXType_OCLEvent;
}

static const char *kept(const struct node *argument)
{
    return keep_format("ck_a%u", argument->number);
}

static void begin_call(const struct node *call)
{
    emit_text("({ ");
    for (struct node *argument = node_argument(call, 0); argument; argument = argument->next) {
        if (can_be_kept(argument)) {
            emit_text("%s %s = (", emit_type_of(argument), kept(argument));
            emit(argument);
            emit_text("); ");
        }
    }
}

static void emit_kept_call(const struct node *call)
{
    emit_text("%s(", node_name(call));
    for (struct node *argument = node_argument(call, 0); argument; argument = argument->next) {
        if (can_be_kept(argument))
            emit_text("%s", kept(argument));
        else
            emit(argument);
        emit_text(argument->next ? ", " : ")");
    }
}

static void end_call(const struct node *call, const char *condition)
{
    if (call->type.kind == CXType_Void) {
        emit_text("if (%s) ", condition);
        emit_kept_call(call);
        emit_text("; })");
        return;
    }
    emit_text("__typeof__(");
    emit_kept_call(call);
    emit_text(") ck_v%u = %s ? ", call->number, condition);
    emit_kept_call(call);
    emit_text(" : (__typeof__(ck_v%u))0; ck_v%u; })", call->number, call->number);
}

/* The temporary has the type that the pointer had before it was converted for the call. */
static const struct node *as_written(const struct node *pointer)
{
    while (node_is_implicit_cast(pointer) && node_is_pointer(pointer->first))
        pointer = pointer->first;
    return pointer;
}

/* `skip` is in bytes, and `size` is needed only if the site has none. */
static const char *check(struct site site, const struct node *argument, const char *skip, const char *size)
{
    const struct node *pointer = as_written(argument);
    struct origin origin = origin_of_pointer(pointer);
    enum parameter_kind space = node_pointee_space(pointer);
    const char *start = keep_format("(size_t)%s + %s", kept(argument), skip);
    unsigned own_alignment = type_alignment(node_pointee(argument));
    if (site.alignment <= own_alignment)
        site.alignment = survey_may_misalign(space, own_alignment) ? own_alignment : 1;
    if (space == KIND_PRIVATE)
        site.alignment = 1;
    if (clang_isVolatileQualifiedType(clang_getCanonicalType(node_pointee(pointer))) &&
        !(site.access & SITE_IS_ATOMIC))
        site.access |= SITE_IS_VOLATILE;
    const struct node *data = node_argument(site.node, 0);
    bool stores_data = starts_with(node_name(site.node), "vstore") && type_size(data->type) == site.size &&
                       type_is_vector(node_without_implicit_casts(data)->type);
    size = site.size ? keep_format("%llu", site.size) : size;
    return site_check(site, &origin, space,
                      (struct touched){start, size, start, stores_data ? kept(data) : NULL});
}

/* vload4, vstore_half, vloada_half3, vstore_half8_rtz and so on. */
static void emit_vector_access(struct node *call, const char *name)
{
    bool is_store = starts_with(name, "vstore"), is_aligned = strstr(name, "a_half");
    const struct node *pointer = call->last, *offset = node_argument(call, is_store);
    unsigned long long count = strtoull(name + strcspn(name, "123456789"), NULL, 10);
    unsigned long long element = type_size(node_pointee(pointer));
    count = count ? count : 1;
    unsigned long long stride = (is_aligned && count == 3 ? 4 : count) * element;
    struct site site = {call, is_store ? SITE_WRITES : SITE_READS, count * element,
                        is_aligned ? (unsigned)stride : 1, NULL};
    begin_call(call);
    end_call(call, check(site, pointer, keep_format("(size_t)%s * %llu", kept(offset), stride), NULL));
}

static void emit_single_access(struct node *call, const struct node *pointer, unsigned access)
{
    begin_call(call);
    end_call(call, check((struct site){call, access, type_size(node_pointee(pointer)), 1, NULL}, pointer, "0",
                         NULL));
}

static unsigned atomic_access(const char *name)
{
    if (starts_with(name, "atomic_load"))
        return SITE_READS;
    if (starts_with(name, "atomic_store") || starts_with(name, "atomic_init") ||
        starts_with(name, "atomic_flag_clear"))
        return SITE_WRITES;
    return SITE_READS | SITE_WRITES;
}

static bool is_result_used(const struct node *call)
{
    const struct node *user = call->parent;
    while (user->kind == CXCursor_ParenExpr)
        call = user, user = user->parent;
    if (user->kind == CXCursor_IfStmt || user->kind == CXCursor_WhileStmt ||
        user->kind == CXCursor_SwitchStmt)
        return call == user->first;
    if (user->kind == CXCursor_ForStmt)
        return call != user->last;
    return user->kind != CXCursor_CompoundStmt && user->type.kind != CXType_Void;
}

/* Locks and flags are made of exchanges and loads. Of a counter, one can be made only together with a fence,
 * which the atomics of OpenCL C 2.0 have built in. */
static void note_atomic(const struct node *call, const char *name)
{
    bool is_global = node_pointee_space(as_written(node_argument(call, 0))) == KIND_GLOBAL;
    bool is_used = is_result_used(call);
    if (strstr(name, "cmpxchg") || strstr(name, "exchange") || strstr(name, "load") || strstr(name, "flag") ||
        (is_used && strstr(name, "xchg")))
        emit_function->traits |= TRAIT_SYNCHRONISES_GLOBAL | (is_global ? 0 : TRAIT_SYNCHRONISES_LOCAL);
    if (is_used)
        emit_function->traits |= TRAIT_USES_ATOMICS_RESULT | (strstr(name, "fetch") ? TRAIT_HAS_FENCE : 0);
}

static void emit_collective(struct node *call)
{
    begin_call(call);
    emit_text("%s; ", barrier_arrival(call));
    emit_kept_call(call);
    emit_text("; })");
}

/* Every work-item must make the call, so a faulty one copies nothing. A stride is for the global side. */
static void emit_group_copy(struct node *call, bool is_strided)
{
    const char *count = kept(node_argument(call, 2)), *checks[2];
    begin_call(call);
    for (unsigned i = 0; i < 2; i++) {
        const struct node *pointer = node_argument(call, i);
        bool has_gaps = is_strided && node_pointee_space(pointer) == KIND_GLOBAL;
        const char *size =
            keep_format("(((size_t)%s - 1) * %s + 1) * %llu", count,
                        has_gaps ? kept(node_argument(call, 3)) : "1", type_size(node_pointee(pointer)));
        checks[i] = check((struct site){call, SITE_IS_LOOSE | (i ? SITE_READS : SITE_WRITES), 0, 1, NULL},
                          pointer, "0", size);
    }
    emit_text("if (%s && !(%s & %s)) %s = 0; ", count, checks[0], checks[1], count);
    emit_kept_call(call);
    emit_text("; })");
}

static bool lacks_addressing(const struct node *sampler)
{
    long long bits;
    const struct variable *variable = survey_variable(node_without_implicit_casts(sampler));
    const struct node *value = variable ? node_initializer(variable->declaration) : sampler;
    return value && node_is_constant(node_without_implicit_casts(value), &bits) &&
           !(bits & SAMPLER_ADDRESS_BITS);
}

static bool emit_pixel_access(struct node *call, bool is_write)
{
    const struct node *image = node_argument(call, 0), *coordinates = image->next;
    bool is_sampled = coordinates->type.kind == CXType_OCLSampler;
    struct origin origin = origin_of_pointer(image);
    origin_note_access(&origin, is_write ? SITE_WRITES : SITE_READS);
    if (is_sampled && !lacks_addressing(coordinates))
        return false;
    coordinates = is_sampled ? coordinates->next : coordinates;
    bool is_vector = type_is_vector(coordinates->type);
    /* One more argument would choose a level or a sample. */
    if ((is_vector ? clang_getElementType(coordinates->type) : coordinates->type).kind != CXType_Int ||
        (is_write ? coordinates->next : coordinates) != call->last ||
        !survey_tracked(node_without_implicit_casts(image)))
        return false;

    const char *type = front_string(clang_getTypeSpelling(image->type)), *name = node_text(image);
    const char *place = keep_format("((%s)%s)",
                                    !is_vector                                     ? "int"
                                    : clang_getNumElements(coordinates->type) == 2 ? "int2"
                                                                                   : "int4",
                                    kept(coordinates));
    const char *at[3] = {"0", "0", "0"}, *sizes[3] = {"1", "1", "1"};
    static const char *const measures[] = {"width", "height", "depth"};
    unsigned count = strstr(type, "image3d") ? 3 : strstr(type, "image2d") ? 2 : 1;
    /* A read's layer is clamped. */
    for (unsigned i = 0; i < count + (is_write && strstr(type, "_array")) && i < COUNT_OF(at); i++) {
        at[i] = is_vector ? keep_format("%s.s%u", place, i) : place;
        sizes[i] = keep_format("get_image_%s(%s)", i < count ? measures[i] : "array_size", name);
    }
    unsigned access = is_write ? SITE_WRITES : is_sampled ? SITE_READS | SITE_SAMPLES : SITE_READS;
    emit_function->site_count++;
    begin_call(call);
    end_call(call, keep_format("(ck_has_pixel(ck_state, %u, %s, %s, %s, %s, %s, %s, %s) || %d)",
                               site_add((struct site){call, access, 0, 1, NULL}), origin.bounds, at[0], at[1],
                               at[2], sizes[0], sizes[1], sizes[2], is_sampled));
    return true;
}

/* A vendor's function may do anything with a pointer or an image. */
static void note_unknown_builtin(const struct node *call)
{
    for (const struct node *argument = node_argument(call, 0); argument; argument = argument->next) {
        if (!node_is_pointer(argument) && !type_is_image(argument->type))
            continue;
        struct origin origin = origin_of_pointer(argument);
        origin_note_access(&origin, SITE_READS | SITE_WRITES);
        emit_function->site_count++;
        emit_function->blind_count++;
        if (type_is_image(argument->type) || node_pointee_space(as_written(argument)) != KIND_PRIVATE)
            emit_function->traits |= TRAIT_HIDES_ACCESSES;
    }
}

bool emit_builtin(struct node *call)
{
    const char *name = node_name(call);
    const struct node *first = node_argument(call, 0);
    if (strstr(name, "barrier") && !survey_meets_barrier(call))
        emit_function->traits |= TRAIT_SYNCHRONISES_LOCAL | TRAIT_SYNCHRONISES_GLOBAL;
    if (strstr(name, "sub_group"))
        emit_function->traits |= TRAIT_USES_SUB_GROUPS;
    if (strstr(name, "_fence"))
        emit_function->traits |= TRAIT_HAS_FENCE;
    if (first && survey_meets_barrier(call)) {
        (strstr(name, "barrier") ? emit_barrier : emit_collective)(call);
        return true;
    }
    if (!first || starts_with(name, "get_") ||
        has_word("printf prefetch wait_group_events to_global to_local to_private", name))
        return false;
    if ((starts_with(name, "read_image") || starts_with(name, "write_image")) && first->next)
        return emit_pixel_access(call, *name == 'w');

    if ((starts_with(name, "vload") || starts_with(name, "vstore")) && first->next &&
        node_is_pointer(call->last)) {
        emit_vector_access(call, name);
    } else if ((starts_with(name, "atomic_") || starts_with(name, "atom_")) && node_is_pointer(first)) {
        note_atomic(call, name);
        emit_single_access(call, first, atomic_access(name) | SITE_IS_ATOMIC);
    } else if (has_word("fract frexp lgamma_r modf remquo sincos", name) && node_is_pointer(call->last)) {
        emit_single_access(call, call->last, SITE_WRITES);
    } else if (has_word("async_work_group_copy async_work_group_strided_copy", name) &&
               node_argument(call, 3)) {
        emit_group_copy(call, strstr(name, "strided"));
    } else {
        note_unknown_builtin(call);
        return false;
    }
    return true;
}
