/* Puts the twins' source together.
 *
 * A function that was rewritten gets a new name, since a driver may know the old one as a built-in. The old
 * one stays declared, for the copies of the old text that stand in __typeof__. The preprocessor leaves out
 * whatever the chosen kernel does not reach, so that the driver does not compile it. */
#include "rewrite/twins.h"

#include "rewrite/emit.h"

#include <ctype.h>

extern const unsigned char device_notes[], device_races[], device_bounds[];
extern const size_t device_notes_size, device_races_size, device_bounds_size;

enum { MOST_SITE_BITS = 14 };

/* Offsets in a function's declaration. */
struct header {
    unsigned start, name, open, close, end;
};

unsigned twins_traits(const struct function *kernel)
{
    const struct function *function;
    unsigned traits = 0, accesses = 0;
    unsigned long long widest = 0;
    LIST_EACH (function, &survey_functions) {
        if (!survey_reaches(kernel, function))
            continue;
        traits |= function == kernel ? function->traits : function->traits & ~(unsigned)TRAIT_HAS_GROUP_SIZE;
        accesses |= function->watched_accesses;
        widest = function->widest_watched > widest ? function->widest_watched : widest;
    }
    if (widest > (unsigned)FEW_CELLS << cell_shift(accesses))
        traits |= TRAIT_SPANS_MANY_CELLS;
    if (traits & TRAIT_USES_ATOMICS_RESULT && traits & TRAIT_HAS_FENCE)
        traits |= TRAIT_SYNCHRONISES_LOCAL | TRAIT_SYNCHRONISES_GLOBAL;
    /* A barrier is a fence too, so a counter can tell one group that another is done. */
    if (traits & TRAIT_USES_ATOMICS_RESULT && kernel->meets_barrier)
        traits |= TRAIT_SYNCHRONISES_GLOBAL;
    return traits | (kernel->meets_barrier ? TRAIT_HAS_BARRIER : 0) |
           (site_bits() > MOST_SITE_BITS ? TRAIT_TOO_MANY_SITES : 0);
}

/* libclang's extent may lack an attribute in front, so the start is found from what came before. */
static struct header find_header(const struct node *declaration, unsigned earliest)
{
    struct header header = {.end = declaration->end};
    for (unsigned at = earliest; at < declaration->start; at++)
        if (tree_text[at] == ';')
            earliest = at + 1;
    header.start = tree_skip_blanks(earliest);
    clang_getFileLocation(clang_getCursorLocation(declaration->cursor), NULL, NULL, NULL, &header.name);
    header.close = header.open = header.name + (unsigned)strcspn(tree_text + header.name, "(");
    for (int depth = 1; depth && header.close < declaration->end;) {
        header.close++;
        depth += (tree_text[header.close] == '(') - (tree_text[header.close] == ')');
    }
    if (declaration->last && declaration->last->kind == CXCursor_CompoundStmt)
        header.end = declaration->last->start;
    return header;
}

static void add_parameters(struct text *out, const struct header *header, const struct function *function)
{
    text_add_char(out, '(');
    if (function->parameters.count) {
        tree_copy(out, header->open + 1, header->close);
        text_add(out, ", ");
    }
}

/* Without `static`, an `inline` function that has grown too large to be inlined would be defined nowhere. */
static void add_result_type(struct text *out, const struct header *header)
{
    struct text words;
    text_init(&words);
    tree_copy(&words, header->start, header->name);
    for (const char *at = words.data, *end; *at; at = end) {
        for (end = at; isalnum((unsigned char)*end) || *end == '_';)
            end++;
        end += end == at;
        if (!has_word("static extern inline __inline __inline__", keep_span(at, (size_t)(end - at))) ||
            *at == ' ')
            text_add_bytes(out, at, (size_t)(end - at));
    }
    text_free(&words);
}

/* pocl moves a kernel's local variables, and overlooks an address that the optimiser has carried into another
 * function. A function that was small enough to be inlined may no longer be. */
static bool may_get_local_memory(const struct function *function)
{
    const struct variable *parameter;
    LIST_EACH (parameter, &function->parameters) {
        enum parameter_kind space = node_is_pointer(parameter->declaration)
                                        ? node_pointee_space(parameter->declaration)
                                        : KIND_PRIVATE;
        if (space == KIND_LOCAL || space == KIND_GENERIC)
            return true;
    }
    return false;
}

static void add_helper_header(struct text *out, const struct header *header, const struct function *function)
{
    const struct variable *parameter;
    text_add(out, may_get_local_memory(function) ? "CK_INLINE " : "CK_HELPER ");
    if (function->is_kernel)
        text_add(out, "void");
    else
        add_result_type(out, header);
    text_format(out, " ck_f_%s", function->name);
    add_parameters(out, header, function);
    text_add(out, "__private ck_context *ck_state");
    LIST_EACH (parameter, &function->parameters)
        if (parameter->is_tracked)
            text_format(out, ", ck_bounds ck_b%u", parameter->declaration->number);
    text_add(out, function->result.is_tracked ? ", __private ck_bounds *ck_result)" : ")");
    if (!function->is_kernel)
        tree_copy(out, header->close + 1, header->end);
}

static void add_kernel_start(struct text *out, const struct header *header, const struct function *kernel)
{
    const struct variable *parameter;
    text_add(out, "CK_GROUP_SIZE CK_ONE_BY_ONE ");
    tree_copy(out, header->start, header->open);
    add_parameters(out, header, kernel);
    text_add(out, "CK_PARAMETERS");
    LIST_EACH (parameter, &kernel->parameters)
        if (node_is_pointer(parameter->declaration))
            text_format(out, ", ulong2 ck_e%zu", parameter_at);
    tree_copy(out, header->close, header->end);
    text_add(out, "{\nCK_BEGIN\n");
    LIST_EACH (parameter, &kernel->parameters) {
        const struct node *declaration = parameter->declaration;
        size_t object = OBJECT_FIRST_ARGUMENT + parameter_at;
        if (type_is_image(declaration->type))
            text_format(out, "ck_bounds ck_b%u = ck_object(0, 0, %zu, 0);\n", declaration->number, object);
        if (!node_is_pointer(declaration))
            continue;
        enum parameter_kind space = node_pointee_space(declaration);
        text_format(out, "ck_bounds ck_b%u = ck_argument((size_t)%s, ck_e%zu, %zu);\n", declaration->number,
                    node_name(declaration), parameter_at, object);
        if (space != KIND_CONSTANT)
            text_format(out, "ck_enter_object(ck_state, ck_b%u, %d);\n", declaration->number,
                        space == KIND_LOCAL);
    }
}

static void add_if_reached(struct text *out, const struct function *function)
{
    const struct function *kernel;
    text_add(out, "\n#if 0");
    LIST_EACH (kernel, &function->kernels)
        text_format(out, " || CK_KERNEL == %zu", survey_kernel_number(kernel));
    text_add_char(out, '\n');
}

static void add_definition(struct text *out, const struct header *header, const struct function *function)
{
    add_if_reached(out, function);
    text_format(out, "#undef __func__\n#define __func__ \"%s\"\n", function->name);
    if (function->is_kernel) {
        text_format(out, "#if CK_KERNEL == %zu\n", survey_kernel_number(function));
        add_kernel_start(out, header, function);
        text_add(out, "#else\n");
    }
    add_helper_header(out, header, function);
    text_format(out, "{\n%s%s%s\n#endif\n", function->is_kernel ? "#endif\n" : "",
                function->declarations.data, function->rewritten.data);
}

static void add_function(struct text *out, const struct node *node, const struct header *header)
{
    const struct function *function = survey_function(node);
    if (!function->is_kernel) {
        tree_copy(out, header->start, header->end);
        text_add(out, node == function->definition ? ";" : " ");
    }
    if (node != function->definition) {
        /* The text goes on with what is left of the old declaration, up to its semicolon. */
        text_add(out, function->is_kernel ? "" : "; ");
        add_helper_header(out, header, function);
    } else if (function->kernels.count) {
        add_definition(out, header, function);
    }
}

static void add_device_code(struct text *out)
{
    const struct function *kernel;
#define AS_MACRO(name, value) text_format(out, "#define CK_" #name " %d\n", value);
    PROTOCOL_NUMBERS(AS_MACRO)
#undef AS_MACRO
    LIST_EACH (kernel, &survey_kernels) {
        const unsigned traits = twins_traits(kernel);
        size_t room = traits & TRAIT_SEARCHES ? kernel->parameters.count + kernel->locals.count : 0;
        text_format(out, "#if CK_KERNEL == %zu\n#define CK_OBJECT_ROOM %zu\n#define CK_EACH_OBJECT(step)",
                    kernel_at, room);
        for (size_t i = 0; i < room; i++)
            text_format(out, " step(%zu)", i);
        text_format(out, "\n#define CK_VOTES %s\n#endif\n",
                    traits & TRAIT_VOTES           ? "1"
                    : traits & TRAIT_VOTES_ON_POCL ? "CK_ON_POCL"
                                                   : "0");
    }
    text_format(out, "#define CK_SITE_BITS %u\n", site_bits());
    text_add_bytes(out, (const char *)device_notes, device_notes_size);
    text_add_bytes(out, (const char *)device_races, device_races_size);
    text_add_bytes(out, (const char *)device_bounds, device_bounds_size);
}

void twins_add_source(struct text *out, const struct node *root)
{
    unsigned copied = 0, latest_end = 0;
    add_device_code(out);
    for (const struct node *node = root->first; node; node = node->next) {
        if (node->kind == CXCursor_FunctionDecl && survey_function(node) && node->start >= copied) {
            struct header header = find_header(node, latest_end < node->start ? latest_end : node->start);
            tree_copy(out, copied, header.start);
            add_function(out, node, &header);
            copied = node->end;
        }
        latest_end = node->end > latest_end ? node->end : latest_end;
    }
    tree_copy(out, copied, root->end);
}
