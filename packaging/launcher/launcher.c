/* Finds a clang on this machine, and runs the rewriter's module on its libclang. */
#include "base/keep.h"
#include "base/span.h"
#include "os/os.h"
#include "os/path.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

struct clang {
    const char *program, *headers, *library;
};

/* The match with the highest version in its name, or NULL. */
static const char *newest_match(const char *prefix, const char *pattern)
{
    struct text literal;
    text_init(&literal);
    for (; *prefix; prefix++)
        text_format(&literal, "\\%c", *prefix);
    text_add(&literal, pattern);
    glob_t matches;
    const char *newest = NULL;
    if (glob(literal.data, GLOB_BRACE, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            if (!newest || strverscmp(matches.gl_pathv[i], newest) > 0)
                newest = keep_string(matches.gl_pathv[i]);
    globfree(&matches);
    text_free(&literal);
    return newest;
}

/* The headers and the library are taken from the prefix of the compiler's real file. */
static bool complete(struct clang *clang, const char *program)
{
    clang->program = program ? path_real(program) : NULL;
    if (!clang->program)
        return false;
    const char *prefix = path_folder(path_folder(clang->program));
    const char *header = newest_match(prefix, "/{lib,lib64}/clang/*/include/opencl-c-base.h");
    clang->headers = header ? path_folder(header) : NULL;
    clang->library = newest_match(prefix, "/{lib,lib64}/libclang{.so*,-[0-9]*.so*}");
    return clang->headers && clang->library;
}

/* The environment that this program is installed in comes first, then PATH, and then Debian's prefixes. */
static bool find_clang(struct clang *clang, const char *own_folder)
{
    static const char names[] = "/clang{,-[0-9]*}";
    if (complete(clang, newest_match(own_folder, names)))
        return true;
    struct span folder;
    for (const char *rest = getenv("PATH"); span_next(&rest, ':', &folder);)
        if (folder.length && *folder.start == '/' &&
            complete(clang, newest_match(keep_span(folder.start, folder.length), names)))
            return true;
    return complete(clang, newest_match("/usr/lib", "/llvm-*/bin/clang"));
}

int main(int count, char **arguments)
{
    const char *own_file = path_real("/proc/self/exe"),
               *own_folder = path_folder(own_file ? own_file : arguments[0]);
    struct clang clang;
    if (!find_clang(&clang, own_folder)) {
        fputs("clang with its libclang was not found: install clang (Debian, Ubuntu), or clang-19 and "
              "libclang13 (conda-forge)\n",
              stderr);
        return 1;
    }
    void *module = dlopen(clang.library, RTLD_LAZY | RTLD_GLOBAL)
                       ? dlopen(path_join(own_folder, MODULE_FOLDER "/libclutch-rewrite.so"), RTLD_NOW)
                       : NULL;
    int (*enter)(const char *, const char *, int, char **) =
        module ? (int (*)(const char *, const char *, int, char **))dlsym(module, "rewriter_enter") : NULL;
    if (!enter) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    return enter(clang.program, clang.headers, count, arguments);
}
