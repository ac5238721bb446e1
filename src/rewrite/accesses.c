/* Reads, assignments and increments of memory.
 *
 * An access is made only if its check passes. If not, a read gives 0 and a write is dropped, and the
 * work-item goes on, since others may wait for it at a barrier. Only what is touched is checked: `&a[n]` is
 * no access, and `list->items[i]` may run past the end of its struct as long as it stays in the object. */
#include "rewrite/emit.h"

#include <ctype.h>

/* A vector's components have no address. So the address of the vector is taken, and they are chosen again. */
struct target {
    struct node *whole;
    struct node *addressed; /* a place, or the pointer in `p->x` */
    struct node *lane;      /* the index in `v[i]` */
    const char *components; /* such as ".lo.x" */
    unsigned lanes[16], lane_count;
    bool is_behind_pointer;
    CXType type; /* of what is addressed */
    unsigned number;
    const char *value_type, *zero, *memory;
};

static bool is_plain_data(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_Double) || type.kind == CXType_Half ||
           type.kind == CXType_Float16 || type.kind == CXType_Pointer || type.kind == CXType_Record ||
           type.kind == CXType_Enum || type_is_vector(type);
}

static bool may_leave_array(const struct node *element, const struct node *array)
{
    long long index = 0;
    if (element->kind == CXCursor_ArraySubscriptExpr &&
        !node_is_constant(node_is_pointer(element->first) ? element->last : element->first, &index))
        return true;
    return index < 0 || index >= clang_getArraySize(array->type);
}

/* A variable in local memory cannot be left, but it can be raced for. */
static bool needs_check(const struct node *place)
{
    bool may_leave = false;
    for (const struct node *parent; (parent = place_parent(place)); place = parent) {
        if (node_is_pointer(parent))
            return true;
        may_leave |= node_is_array(parent) && may_leave_array(place, parent);
    }
    return survey_variable(place) && (may_leave || type_space(place->type) == KIND_LOCAL);
}

/* Narrows the lanes to those that a name such as "xy", "s3a" or "odd" chooses. */
static void choose_lanes(struct target *target, const char *name)
{
    unsigned from[16], count = 0, half = (target->lane_count + 1) / 2;
    memcpy(from, target->lanes, sizeof from);
    if (has_word("lo hi even odd", name)) {
        unsigned first = *name == 'h' ? half : *name == 'o', step = *name == 'e' || *name == 'o' ? 2 : 1;
        for (; count < half; count++)
            target->lanes[count] = from[first + count * step];
    } else {
        bool is_numbered = tolower(*name) == 's';
        const char *letters = is_numbered ? "0123456789abcdef" : strchr("xyzw", *name) ? "xyzw" : "rgba";
        for (name += is_numbered; *name && count < COUNT_OF(from); name++) {
            const char *letter = strchr(letters, tolower(*name));
            target->lanes[count++] = from[letter ? letter - letters : 0];
        }
    }
    target->lane_count = count;
}

static void find_addressed(struct target *target, struct node *node)
{
    node = node_without_parentheses(node);
    if (!node_is_component(node) || target->is_behind_pointer) {
        target->addressed = node;
        target->type = target->is_behind_pointer ? node_pointee(node) : clang_getCursorType(node->cursor);
        CXType canonical = clang_getCanonicalType(target->type);
        target->lane_count = type_is_vector(canonical) ? (unsigned)clang_getNumElements(canonical) : 0;
        for (unsigned i = 0; i < COUNT_OF(target->lanes); i++)
            target->lanes[i] = i;
        return;
    }
    target->is_behind_pointer = node_is_pointer(node->first);
    find_addressed(target, node->first);
    if (node->kind == CXCursor_ArraySubscriptExpr) {
        target->lane = node->last;
        target->components = keep_format("%s[ck_i%u]", target->components, target->number);
        return;
    }
    unsigned start = node->end;
    while (isalnum((unsigned char)tree_text[start - 1]))
        start--;
    const char *name = keep_span(tree_text + start, node->end - start);
    target->components = keep_format("%s.%s", target->components, name);
    choose_lanes(target, name);
}

/* A member of a packed struct is less aligned than its type says. */
static unsigned promised_alignment(const struct target *target)
{
    unsigned alignment = type_alignment(target->type);
    const struct node *place = target->is_behind_pointer ? NULL : target->addressed;
    for (const struct node *parent; place && (parent = place_parent(place)); place = parent) {
        if (place->kind == CXCursor_MemberRefExpr) {
            CXType record = node_is_pointer(parent) || node_is_array(parent)
                                ? node_pointee(parent)
                                : clang_getCursorType(parent->cursor);
            long long bits = clang_Cursor_getOffsetOfField(clang_getCursorReferenced(place->cursor));
            if (type_alignment(record) < alignment || bits / 8 % alignment)
                alignment = 1;
        }
        if (node_is_pointer(parent))
            break;
    }
    return alignment;
}

static enum parameter_kind space_of(const struct target *target)
{
    return type_space(target->type);
}

/* Where a variable in private memory lies is the compiler's choice, and a twin's may differ from the
 * kernel's. So there a cast pointer's alignment is neither checked nor relied on. */
static void declare_pointer(const struct target *target)
{
    const char *text = node_text(target->addressed);
    unsigned alignment = type_alignment(target->type);
    bool is_loose = promised_alignment(target) < alignment ||
                    (space_of(target) == KIND_PRIVATE && survey_may_misalign(KIND_PRIVATE, alignment));
    if (is_loose)
        emit_text("typedef __typeof__(%s(%s)) __attribute__((aligned(1))) ck_t%u; ck_t%u *ck_p%u; ",
                  target->is_behind_pointer ? "*" : "", text, target->number, target->number, target->number);
    else
        emit_text("__typeof__(&%s(%s)) ck_p%u; ", target->is_behind_pointer ? "*" : "", text, target->number);
    if (target->lane)
        emit_text("int ck_i%u; ", target->number);
}

static void take_address(const struct target *target)
{
    emit_text("ck_p%u = %s(", target->number, target->is_behind_pointer ? "" : "&");
    (target->is_behind_pointer ? emit : emit_place)(target->addressed);
    emit_text("); ");
    if (target->lane) {
        emit_text("ck_i%u = (", target->number);
        emit(target->lane);
        emit_text("); ");
    }
}

static const char *check(const struct target *target, unsigned access)
{
    struct origin origin =
        target->is_behind_pointer ? origin_of_pointer(target->addressed) : origin_of_place(target->addressed);
    struct site site = {target->whole, access, type_size(target->type), promised_alignment(target), NULL};
    const char *address = keep_format("(size_t)ck_p%u", target->number), *start = address;
    const char *size = keep_format("sizeof *ck_p%u", target->number);
    bool is_in_order = !target->lane;
    if (*target->components) {
        unsigned long long lane_size = type_size(clang_getElementType(clang_getCanonicalType(target->type)));
        unsigned first = target->lanes[0], last = first;
        for (unsigned i = 0; i < target->lane_count; i++) {
            first = target->lanes[i] < first ? target->lanes[i] : first;
            last = target->lanes[i] > last ? target->lanes[i] : last;
        }
        site.size = (last - first + 1) * lane_size;
        for (unsigned i = 0; i < target->lane_count; i++)
            is_in_order &= target->lanes[i] == first + i;
        if (target->lane || target->lane_count != last - first + 1)
            site.access |= SITE_IS_LOOSE;
        start = keep_format("%s + %llu", address, first * lane_size);
        size = keep_format("%llu", site.size);
    }
    if (space_of(target) == KIND_PRIVATE || !survey_may_misalign(space_of(target), site.alignment))
        site.alignment = 1;
    if (clang_isVolatileQualifiedType(clang_getCanonicalType(target->type)))
        site.access |= SITE_IS_VOLATILE;
    bool is_comparable = access == SITE_WRITES && is_in_order && !type_has_padding(target->whole->type);
    const char *stored = is_comparable ? keep_format("ck_v%u", target->number) : NULL;
    return site_check(site, &origin, space_of(target), (struct touched){start, size, address, stored});
}

static void emit_read(const struct target *target)
{
    take_address(target);
    emit_text("%s ck_v%u = %s ? %s : %s; ", target->value_type, target->number, check(target, SITE_READS),
              target->memory, target->zero);
}

static void emit_write(const struct target *target, struct node *value)
{
    emit_text("%s ck_v%u = (", target->value_type, target->number);
    emit(value);
    emit_text("); ");
    take_address(target);
    emit_text("if (%s) %s = ck_v%u; ", check(target, SITE_WRITES), target->memory, target->number);
}

/* The operator and its right side stay in one expression. So they are evaluated in the same order as before,
 * and the compiler may fuse a multiplication with the addition just as it did. */
static void emit_update(const struct target *target, struct node *update)
{
    unsigned number = target->number;
    long long constant;
    /* It does not matter which of several work-items sets a flag. */
    bool sets_flag = node_is_operator(update, CXCursor_CompoundAssignOperator, "|= &=") &&
                     node_is_constant(update->last, &constant);
    unsigned access = SITE_READS | SITE_WRITES | (sets_flag ? SITE_IS_LOOSE : 0);
    bool is_prefix = update->start < update->first->start;
    emit_text("bool ck_o%u; %s ck_w%u, ck_v%u = (%s*({ ", number, target->value_type, number, number,
              is_prefix ? node_operator(update) : "(");
    take_address(target);
    emit_text("ck_o%u = %s; ck_w%u = ck_o%u ? %s : %s; &ck_w%u; })", number, check(target, access), number,
              number, target->memory, target->zero, number);
    if (!is_prefix)
        emit_text(") %s ", node_operator(update));
    if (update->kind == CXCursor_CompoundAssignOperator)
        emit(update->last);
    emit_text("); if (ck_o%u) %s = ck_w%u; ", number, target->memory, number);
}

bool emit_access(struct node *node)
{
    bool is_write = node_is_operator(node, CXCursor_BinaryOperator, "=");
    bool is_update = node->kind == CXCursor_CompoundAssignOperator ||
                     node_is_operator(node, CXCursor_UnaryOperator, "++ --");
    struct node *place = is_write || is_update ? node_without_parentheses(node->first) : node;
    if (!is_plain_data(place->type) || !needs_check(place))
        return false;

    struct target target = {.whole = place, .components = "", .number = node->number};
    find_addressed(&target, place);
    target.memory = keep_format("(*ck_p%u)%s", node->number, target.components);
    target.value_type = keep_format("__typeof__(((void)0, %s))", target.memory);
    target.zero = keep_format("(%s)%s", target.value_type, place->type.kind == CXType_Record ? "{}" : "0");
    emit_text("({ ");
    declare_pointer(&target);
    if (is_write)
        emit_write(&target, node->last);
    else if (is_update)
        emit_update(&target, node);
    else
        emit_read(&target);
    emit_text("ck_v%u; })", node->number);
    return true;
}
