/* The front end that all of the rewriter's modes share: clang's preprocessor, and then libclang's parser.
 *
 * The rewriter lives for one request, so its memory is kept (base/keep.h), and it exits if there is none. */
#ifndef CLUTCH_REWRITE_FRONT_H
#define CLUTCH_REWRITE_FRONT_H

#include "base/keep.h"
#include "base/list.h"
#include "base/span.h"

#include <clang-c/Index.h>

/* What places in the program's own source have for a file's name. */
#define FRONT_OWN_SOURCE "<stdin>"

/* Zeroed memory. */
void *front_allocate(size_t size);
/* Disposes of `string`, and gives a kept copy. */
const char *front_string(CXString string);
/* A file's content, or NULL. */
const char *front_read(const char *path);

/* Adds the words of a program's build options to `words`. `-D X`, `-U X` and `-I X` each become one word. */
void front_split_options(const char *options, struct list *words);
/* Whether a word is one of those three. */
bool front_is_for_preprocessor(const char *word);

/* Preprocesses the file at `path`, and gives the text with clang's line markers in it. No header is included
 * unasked, so names such as M_PI stay, but as_int and its like are expanded. clang gets `arguments` (such as
 * -undef, -Dcl_khr_fp64=1 or -cl-std=CL1.2) and then the -D, -U and -I among `options`. Included files are
 * looked for in the current folder too. On failure this gives NULL, and clang's messages in `errors`. */
const char *front_preprocess(const char *path, const struct list *arguments, const struct list *options,
                             const char **errors);

/* Parses that text for a 64-bit device, with OpenCL's built-ins. `arguments` are for clang, and may be
 * -cl-std=..., or -Xclang and -cl-ext=... to take extensions away. NULL only if libclang itself failed. */
CXTranslationUnit front_parse(const char *text, const struct list *arguments);
/* The first error as "FILE:LINE: message", or NULL. */
const char *front_first_error(CXTranslationUnit unit);

/* The compiler and the folder of its headers. A wheel's launcher sets them to those that it has found. */
extern const char *front_clang, *front_clang_headers;

#endif
