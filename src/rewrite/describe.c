/* The records that let the tool launch a twin, and put its notes into words. */
#include "rewrite/emit.h"
#include "rewrite/sources.h"
#include "rewrite/twins.h"

#include <ctype.h>
#include <stdio.h>

enum { LONGEST_FIELD = 240 };

/* Writes a field, with one blank for each run of them. */
static void put_text(const char *text)
{
    struct span span = span_trim(span_of(text));
    putchar('\t');
    for (size_t i = 0, count = 0; i < span.length; i++) {
        unsigned char byte = (unsigned char)span.start[i];
        if (count >= LONGEST_FIELD && (byte & 0xC0) != 0x80) {
            fputs("...", stdout);
            return;
        }
        if (!isspace(byte) || !isspace((unsigned char)span.start[i + 1])) {
            putchar(isspace(byte) ? ' ' : byte);
            count++;
        }
    }
}

/* As drivers spell it: without qualifiers, and with the star close up. */
static const char *plain_type_name(CXType type, bool is_pointer)
{
    static const char qualifiers[] =
        "__global __local __constant __private __read_only __write_only __read_write "
        "const volatile restrict";
    const char *spelling = front_string(clang_getTypeSpelling(type)), *name = "";
    for (struct span word; span_next(&spelling, ' ', &word);)
        if (!has_word(qualifiers, keep_span(word.start, word.length)))
            name = keep_format("%s%s%.*s", name, *name ? " " : "", (int)word.length, word.start);
    if (starts_with(name, "unsigned "))
        name = keep_format("u%s", name + strlen("unsigned "));
    return is_pointer ? keep_format("%s*", name) : name;
}

static enum parameter_kind kind_of(const struct node *node)
{
    if (node_is_pointer(node))
        return node_pointee_space(node);
    if (type_is_image(node->type))
        return KIND_IMAGE;
    if (node->type.kind == CXType_Pipe)
        return KIND_PIPE;
    return node->type.kind >= CXType_OCLSampler && node->type.kind <= CXType_OCLReserveID ? KIND_OTHER
                                                                                          : KIND_PRIVATE;
}

static void describe_parameter(const struct variable *parameter, unsigned traits)
{
    const struct node *node = parameter->declaration;
    enum parameter_kind kind = kind_of(node);
    bool is_pointer = node_is_pointer(node);
    CXType type = is_pointer ? node_pointee(node) : clang_getCursorType(node->cursor);
    unsigned allowed = SITE_READS | SITE_WRITES;
    if (kind == KIND_IMAGE && node->type.kind < CXType_OCLImage1dRW)
        allowed = node->type.kind < CXType_OCLImage1dWO ? SITE_READS : SITE_WRITES;
    else if (kind == KIND_CONSTANT ||
             (is_pointer && clang_isConstQualifiedType(clang_getCanonicalType(type))))
        allowed = SITE_READS;
    bool is_open = kind == KIND_PIPE || (is_pointer && traits & (TRAIT_SEARCHES | TRAIT_HIDES_ACCESSES));
    printf("parameter\t%d\t%u\t%u\t%llu", kind, parameter->access | (is_open ? allowed : 0), allowed,
           type_size(type));
    put_text(node_name(node));
    put_text(plain_type_name(type, is_pointer));
    put_text(node_text(node));
    putchar('\n');
}

static void describe_kernel(const struct function *kernel)
{
    const struct function *function;
    const struct variable *parameter;
    const char *why_not = NULL;
    unsigned site_count = 0, blind_count = 0, watched_count = 0, traits = twins_traits(kernel);
    LIST_EACH (function, &survey_functions) {
        if (survey_reaches(kernel, function)) {
            site_count += function->site_count;
            blind_count += function->blind_count;
            watched_count += function->watched_count;
            why_not = why_not ? why_not : function->why_not;
        }
    }
    printf("kernel\t%s\t%u\t%u\t%u\t%u\t%s\n", kernel->name, traits, site_count, blind_count, watched_count,
           why_not ? why_not : "");
    LIST_EACH (parameter, &kernel->parameters)
        describe_parameter(parameter, traits);
    const struct variable *local;
    LIST_EACH (local, &kernel->locals)
        printf("local\t%u\t%llu\n", local->access, type_size(local->declaration->type));
}

static void describe_variable(const struct node *node)
{
    CXType element = node->type;
    const char *name = node_name(node);
    for (; element.kind == CXType_ConstantArray; element = clang_getArrayElementType(element))
        name = keep_format("%s[%lld]", name, clang_getArraySize(element));
    printf("variable\t%d\t%llu", type_space(node->type), type_size(element));
    put_text(name);
    putchar('\n');
}

static const char *preprocessed_line(unsigned offset)
{
    while (offset && tree_text[offset - 1] != '\n')
        offset--;
    return keep_span(tree_text + offset, strcspn(tree_text + offset, "\n"));
}

static void describe_site(const struct site *site)
{
    CXString presumed;
    unsigned line;
    CXSourceRange range = clang_getCursorExtent(site->node->cursor);
    bool is_closing_brace = site->node->kind == CXCursor_CompoundStmt;
    clang_getPresumedLocation(is_closing_brace ? clang_getRangeEnd(range) : clang_getRangeStart(range),
                              &presumed, &line, NULL);
    const char *file = front_string(presumed), *text = sources_line(file, line);
    printf("site\t%u\t%llu\t%u\t%u", site->access, site->size, site->alignment, line);
    put_text(sources_file_name(file));
    put_text(site->function->name);
    put_text(text ? text : preprocessed_line(is_closing_brace ? site->node->end : site->node->start));
    putchar('\n');
}

void twins_describe(void)
{
    const struct function *kernel;
    const struct variable *variable;
    const struct site *site;
    LIST_EACH (kernel, &survey_kernels)
        describe_kernel(kernel);
    LIST_EACH (variable, &survey_objects)
        describe_variable(variable->declaration);
    LIST_EACH (site, &sites)
        describe_site(site);
}
