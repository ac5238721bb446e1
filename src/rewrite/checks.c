/* The mode that gives kernels their twins. tools/device/kernels/protocol.h has its request and its answer. */
#include "rewrite/emit.h"
#include "rewrite/macros.h"
#include "rewrite/modes.h"
#include "rewrite/sources.h"
#include "rewrite/twins.h"
#include "rewrite/varying.h"

#include <stdio.h>

static CXTranslationUnit parse(const char *text)
{
    struct list arguments = {.capacity = 0};
    macros_add_language(&arguments);
    /* The driver has accepted the source, and may be more lenient than a newer clang. */
    list_append(&arguments, "-Wno-everything");
    CXTranslationUnit unit = front_parse(text, &arguments);
    const char *error = unit ? front_first_error(unit) : "libclang failed";
    if (error)
        sources_refuse("clang could not parse it: %s", error);
    return error ? NULL : unit;
}

int checks_main(const char *folder)
{
    fputs(PROTOCOL_GREETING, stdout);
    const char *text = sources_preprocess(folder);
    CXTranslationUnit unit = text ? parse(text) : NULL;
    if (!unit)
        return 0;

    struct node *root = tree_build(unit, text);
    struct function *function;
    bool has_failed = false;
    survey_program(root);
    varying_find_variables();
    LIST_EACH (function, &survey_functions) {
        if (function->kernels.count)
            emit_body(function);
        has_failed |= function->rewritten.failed || function->declarations.failed;
    }

    struct text source;
    text_init(&source);
    if (macros_add_assertions(&source))
        puts("guessed");
    twins_add_source(&source, root);
    twins_describe();
    printf("\n%s", source.data);
    has_failed |= source.failed;
    text_free(&source);
    return has_failed;
}
