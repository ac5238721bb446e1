/* Judges a source as smaller devices would. tools/device/like/judge.c is the other end.
 *
 * The request has the files `source`, `options` and `views`, and perhaps a folder `headers`. A view is a line
 * with what one device offers: its OpenCL C, its OpenCL version, whether it has images, and then +NAME or
 * -NAME for each extension and feature of the real device. The first is the real device's own, the second is
 * the least of all profiles, and each profile's follows.
 *
 * The answer is the line "builds" or "unsure", or else "fails" and then a line each for the bits of the
 * profiles that fail, and for the first error's message, file, line, function and text.
 *
 * clang is not the driver's compiler, and may refuse a source for a reason of its own. So an error counts
 * only if the same source is fine once it has all that the real device offers. */
#include "rewrite/front.h"
#include "rewrite/modes.h"

#include <stdio.h>
#include <stdlib.h>

struct request {
    const char *folder, *source;
    struct list options;
};

/* Gives the lines that set the view's macros, and adds its arguments. clang's own switch serves only the
 * names that it knows, and its header defines further ones. */
static const char *set_up(const char *view, unsigned language, struct list *arguments)
{
    char *rest;
    unsigned own_language = (unsigned)strtoul(view, &rest, 10), version = (unsigned)strtoul(rest, &rest, 10);
    bool has_images = strtoul(rest, &rest, 10) != 0;
    language = language ? language : own_language;
    struct text switches, macros;
    text_init(&switches);
    text_init(&macros);
    text_add(&switches, "-cl-ext=-all");
    text_format(&macros,
                "#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ %u0\n#undef __IMAGE_SUPPORT__\n%s",
                version, has_images ? "#define __IMAGE_SUPPORT__ 1\n" : "");
    /* No device of ours compiles to SPIR, which is only the target that clang is given. */
    text_add(&macros, "#undef __SPIR__\n#undef __SPIR64__\n");
    struct span word;
    for (const char *words = rest; span_next(&words, ' ', &word);) {
        const char *name = word.length > 1 ? keep_span(word.start + 1, word.length - 1) : "";
        if (!*name || (language < 30 && starts_with(name, "__opencl_c_")))
            continue;
        text_format(&macros, "#undef %s\n", name);
        if (*word.start == '+') {
            text_format(&switches, ",+%s", name);
            text_format(&macros, "#define %s 1\n", name);
        }
    }
    list_append(arguments, keep_format("-cl-std=CL%u.%u", language / 10, language % 10));
    list_append(arguments, "-Xclang");
    list_append(arguments, keep_text(&switches));
    return keep_text(&macros);
}

/* A `language` of 0 is the view's own. */
static CXTranslationUnit parse(const struct request *request, const char *view, unsigned language)
{
    struct list arguments = {.capacity = 0};
    const char *macros = set_up(view, language, &arguments), *option;
    list_append(&arguments, "-w");
    list_append(&arguments, keep_format("-I%s/headers", request->folder));
    LIST_EACH (option, &request->options)
        if (front_is_for_preprocessor(option) || strcmp(option, "-cl-single-precision-constant") == 0 ||
            strcmp(option, "-cl-fast-relaxed-math") == 0)
            list_append(&arguments, option);
    list_append(&arguments, "-I.");
    return front_parse(keep_format("%s#line 1 \"" FRONT_OWN_SOURCE "\"\n%s", macros, request->source),
                       &arguments);
}

static bool builds(CXTranslationUnit unit)
{
    return unit && !front_first_error(unit);
}

static CXDiagnostic first_error(CXTranslationUnit unit)
{
    for (unsigned i = 0; unit && i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            return diagnostic;
        clang_disposeDiagnostic(diagnostic);
    }
    return NULL;
}

/* Where the error is, or where the macro that holds it is used. `file` is NULL if it has no place. */
static CXSourceLocation place_of(CXTranslationUnit unit, CXDiagnostic error, CXFile *file, unsigned *offset)
{
    clang_getExpansionLocation(clang_getDiagnosticLocation(error), file, NULL, NULL, offset);
    return *file ? clang_getLocationForOffset(unit, *file, *offset) : clang_getNullLocation();
}

struct search {
    CXFile file;
    unsigned offset;
    const char *name;
};

static enum CXChildVisitResult find_function(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct search *search = data;
    CXSourceRange range = clang_getCursorExtent(cursor);
    CXFile file;
    unsigned start, end;
    clang_getExpansionLocation(clang_getRangeStart(range), &file, NULL, NULL, &start);
    clang_getExpansionLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
    if (cursor.kind == CXCursor_FunctionDecl && clang_File_isEqual(file, search->file) &&
        start <= search->offset && search->offset <= end)
        search->name = front_string(clang_getCursorSpelling(cursor));
    return *search->name ? CXChildVisit_Break : CXChildVisit_Continue;
}

static void print_line(struct span text)
{
    enum { LONGEST_LINE = 300 };
    text = span_trim(text);
    for (size_t i = 0; i < text.length && i < LONGEST_LINE; i++)
        putchar(text.start[i] == '\n' ? ' ' : text.start[i]);
    putchar('\n');
}

static void print_error(CXTranslationUnit unit, CXDiagnostic error)
{
    struct search search = {.name = ""};
    CXString file;
    unsigned line;
    size_t size = 0;
    clang_getPresumedLocation(place_of(unit, error, &search.file, &search.offset), &file, &line, NULL);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), find_function, &search);
    const char *content = clang_getFileContents(unit, search.file, &size), *name = front_string(file);
    size_t start = search.offset, end = search.offset;
    while (content && start && content[start - 1] != '\n')
        start--;
    while (content && end < size && content[end] != '\n')
        end++;
    print_line(span_of(front_string(clang_getDiagnosticSpelling(error))));
    print_line(span_of(strcmp(name, FRONT_OWN_SOURCE) == 0 ? "<source>"
                       : strstr(name, "/headers/")         ? strstr(name, "/headers/") + strlen("/headers/")
                                                           : name));
    printf("%u\n%s\n", line, search.name);
    print_line((struct span){content ? content + start : "", end - start});
}

/* An error that has no place in the program's files is about our arguments. */
static bool is_in_program(CXTranslationUnit unit, CXDiagnostic error)
{
    CXFile file = NULL;
    unsigned offset;
    return error && !clang_Location_isInSystemHeader(place_of(unit, error, &file, &offset)) && file;
}

static const char *read_part(const char *folder, const char *name)
{
    const char *content = front_read(keep_format("%s/%s", folder, name));
    return content ? content : "";
}

int like_main(const char *folder)
{
    struct request request = {folder, read_part(folder, "source"), {.capacity = 0}};
    struct list views = {.capacity = 0};
    struct span line;
    request.source += starts_with(request.source, "\xEF\xBB\xBF") ? 3 : 0;
    front_split_options(read_part(folder, "options"), &request.options);
    for (const char *rest = read_part(folder, "views"); span_next(&rest, '\n', &line) && line.length;)
        list_append(&views, keep_span(line.start, line.length));
    if (views.count < 3)
        return 2;
    const char *real = list_at(&views, 0), *least = list_at(&views, 1);
    CXTranslationUnit in_least = parse(&request, least, 0);
    if (builds(in_least))
        return puts("builds") < 0;
    /* Some drivers take OpenCL C 2.0's generic pointers unasked, and that is what such a source needs. */
    if (!builds(parse(&request, real, 0)) &&
        !(strtoul(real, NULL, 10) < 20 && builds(parse(&request, real, 20))))
        return puts("unsure") < 0;
    CXTranslationUnit first = NULL;
    unsigned failing = 0;
    for (size_t i = 2; i < views.count; i++) {
        CXTranslationUnit unit =
            strcmp(list_at(&views, i), least) == 0 ? in_least : parse(&request, list_at(&views, i), 0);
        if (is_in_program(unit, first_error(unit))) {
            failing |= 1U << (i - 2);
            first = first ? first : unit;
        }
    }
    if (!failing)
        return puts("unsure") < 0;
    printf("fails\n%u\n", failing);
    print_error(first, first_error(first));
    return 0;
}
