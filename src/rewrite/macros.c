#include "rewrite/macros.h"

#include "base/index.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct macro {
    const char *name;
    struct list bodies; /* of the program's own definitions */
    bool is_tested, needs_value;
    /* The facts. */
    bool is_asked, is_defined, has_value;
    uint64_t value;
};

static struct index by_name;
static struct list macros;
static bool is_guessing;

static struct macro *macro_named(const char *start, size_t length)
{
    const char *name = keep_span(start, length);
    struct macro *macro = index_find_name(&by_name, name);
    if (!macro) {
        macro = front_allocate(sizeof *macro);
        macro->name = name;
        index_add_name(&by_name, name, macro);
        list_append(&macros, macro);
    }
    return macro;
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

/* A fact is ck_asked_NAME, ck_valued_NAME, ck_defined_NAME, or ck_bitN_NAME for each bit of the value. */
static void take_fact(struct span fact)
{
    const char *name = fact.length > 3 ? memchr(fact.start + 3, '_', fact.length - 3) : NULL;
    if (!name)
        return;
    struct macro *macro = macro_named(name + 1, word_length(name + 1));
    macro->is_asked |= starts_with(fact.start, "ck_asked_");
    macro->has_value |= starts_with(fact.start, "ck_valued_");
    macro->is_defined |= starts_with(fact.start, "ck_defined_");
    if (starts_with(fact.start, "ck_bit"))
        macro->value |= (uint64_t)1 << strtoul(fact.start + strlen("ck_bit"), NULL, 10) % 64;
}

static void read_condition(const char *text, bool needs_values);

static void test_macro(struct macro *macro, bool needs_value)
{
    static const char preprocessors_own[] =
        "__LINE__ __FILE__ __COUNTER__ __VA_ARGS__ __DATE__ __TIME__ _Pragma";
    if (has_word(preprocessors_own, macro->name) || starts_with(macro->name, "__has_") ||
        starts_with(macro->name, "__is_"))
        return;
    macro->is_tested = true;
    if (needs_value && !macro->needs_value) {
        const char *body;
        macro->needs_value = true;
        LIST_EACH (body, &macro->bodies)
            read_condition(body, true);
    }
}

static void read_condition(const char *text, bool needs_values)
{
    bool follows_defined = false;
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        bool is_defined = length == strlen("defined") && starts_with(text, "defined");
        if (length && !is_defined && !isdigit((unsigned char)*text))
            test_macro(macro_named(text, length), needs_values && !follows_defined);
        if (length)
            follows_defined = is_defined;
    }
}

static void read_definition(const char *text)
{
    size_t length = word_length(text);
    struct macro *macro = macro_named(text, length);
    list_append(&macro->bodies, keep_string(text + length));
    if (macro->needs_value)
        read_condition(text + length, true);
}

void macros_begin(const char *facts, bool may_guess)
{
    struct span fact;
    while (span_next(&facts, ';', &fact))
        take_fact(span_trim(fact));
    is_guessing = may_guess;
    read_condition("__OPENCL_C_VERSION__ __OPENCL_VERSION__ defined __opencl_c_generic_address_space", true);
}

/* Copies a directive without its comments and line breaks, and gives its end. */
static const char *copy_directive(const char *at, struct text *line)
{
    for (; *at && *at != '\n' && !starts_with(at, "//"); at++) {
        const char *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 1;
        else if (starts_with(at, "\\\n") || starts_with(at, "\\\r\n"))
            at = strchr(at, '\n');
        else
            text_add_char(line, *at);
    }
    return at;
}

/* This takes any `#` for a directive. One in a comment only leads to a needless fact. */
void macros_read_source(const char *source)
{
    struct text line;
    text_init(&line);
    while ((source = strchr(source, '#'))) {
        text_truncate(&line, 0);
        source = copy_directive(source + 1, &line);
        const char *word = line.data + strspn(line.data, " \t"), *rest = word + word_length(word);
        struct span directive = {word, word_length(word)};
        if (span_is(directive, "define"))
            read_definition(rest + strspn(rest, " \t"));
        else if (starts_with(word, "if") || starts_with(word, "elif"))
            read_condition(rest, !span_ends_with(directive, "def"));
    }
    text_free(&line);
}

void macros_read_options(const struct list *options)
{
    const char *option;
    LIST_EACH (option, options)
        if (starts_with(option, "-D"))
            read_definition(option + 2);
}

static bool looks_like_a_compilers(const struct macro *macro)
{
    static const char *const prefixes[] = {"__",  "cl_", "cles_", "CL_",  "CLK_",
                                           "FP_", "M_",  "FLT_",  "DBL_", "POCL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(macro->name, prefixes[i]))
            return true;
    return has_word("NULL NAN INFINITY MAXFLOAT INT_MAX UINT_MAX", macro->name);
}

static bool lacks_facts(const struct macro *macro)
{
    return macro->is_tested &&
           (!macro->is_asked || (macro->is_defined && macro->needs_value && !macro->has_value));
}

static void write_questions(const struct macro *macro)
{
    const char *name = macro->name;
    printf("#ifdef %s\n__kernel void ck_defined_%s(void) {}\n", name, name);
    for (unsigned bit = 0; macro->needs_value && bit < 64; bit++)
        printf("#if (%s + 0) >> %u & 1\n__kernel void ck_bit%u_%s(void) {}\n#endif\n", name, bit, bit, name);
    puts("#endif");
}

bool macros_ask(void)
{
    const struct macro *macro;
    bool must_ask = false;
    LIST_EACH (macro, &macros)
        must_ask |= lacks_facts(macro) && (!is_guessing || macro->is_asked || looks_like_a_compilers(macro));
    if (!must_ask)
        return false;
    /* Since there is a build anyway, it may as well settle what most programs test. */
    read_condition(
        "cl_khr_fp64 cl_khr_fp16 cl_amd_fp64 cl_khr_int64_base_atomics cl_khr_byte_addressable_store "
        "cl_khr_subgroups cl_intel_subgroups cl_nv_pragma_unroll __opencl_c_fp64 __cplusplus __CUDACC__ "
        "__ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __clang__ __GNUC__ __APPLE__ M_PI M_PI_F NULL",
        false);
    read_condition("CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_3_0", true);
    fputs("ask\t", stdout);
    LIST_EACH (macro, &macros)
        if (lacks_facts(macro))
            printf("ck_asked_%s;ck_%s_%s;", macro->name, macro->needs_value ? "valued" : "asked",
                   macro->name);
    /* A driver may refuse to list no kernels. */
    puts("\n\n__kernel void asking(void) {}");
    LIST_EACH (macro, &macros)
        if (lacks_facts(macro))
            write_questions(macro);
    return true;
}

void macros_add_arguments(struct list *arguments)
{
    const struct macro *macro;
    list_append(arguments, "-undef");
    LIST_EACH (macro, &macros) {
        if (!macro->is_tested)
            continue;
        list_append(arguments, keep_format("-U%s", macro->name));
        /* A macro that stands for itself is left for the driver to expand. */
        if (macro->is_defined && macro->needs_value)
            list_append(arguments, keep_format("-D%s=%" PRId64, macro->name, (int64_t)macro->value));
        else if (macro->is_defined)
            list_append(arguments, keep_format("-D%s=%s", macro->name, macro->name));
    }
}

void macros_add_language(struct list *arguments)
{
    const struct macro *language = index_find_name(&by_name, "__OPENCL_C_VERSION__");
    const struct macro *generic = index_find_name(&by_name, "__opencl_c_generic_address_space");
    list_append(arguments, language->value >= 300   ? "-cl-std=CL3.0"
                           : language->value >= 200 ? "-cl-std=CL2.0"
                                                    : "-cl-std=CL1.2");
    if (language->value >= 300 && !generic->is_defined) {
        list_append(arguments, "-Xclang");
        list_append(arguments,
                    "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue");
    }
}

bool macros_add_assertions(struct text *source)
{
    const struct macro *macro;
    bool has_guess = false;
    LIST_EACH (macro, &macros) {
        if (!macro->is_tested)
            continue;
        has_guess |= !macro->is_asked;
        if (macro->is_defined && macro->needs_value)
            text_format(source, "#if (%s + 0) != %" PRId64 "\n", macro->name, (int64_t)macro->value);
        else
            text_format(source, "#if%sdef %s\n", macro->is_defined ? "n" : "", macro->name);
        text_add(source, "#undef CK_KERNEL\n#define CK_KERNEL -1\n#endif\n");
    }
    return has_guess;
}
