/* Runs clutch-rewrite, the program that reads kernels' source (src/rewrite), so that no LLVM of ours enters
 * the process. Whatever becomes of it, the process gets no signal, no child to wait for and no descriptor. */
#ifndef CLUTCH_TOOLS_DEVICE_REWRITER_H
#define CLUTCH_TOOLS_DEVICE_REWRITER_H

#include "base/text.h"

/* The file that CLUTCH_REWRITER names, or else the one that was installed with the loader, or NULL. */
const char *rewriter_path(void);
/* What to tell a user who has none. */
extern const char rewriter_is_missing[];

struct rewriter_file {
    const char *name; /* may have folders in it */
    const char *content;
    size_t length;
};

/* Puts the files into a new folder, and runs `clutch-rewrite MODE FOLDER` in the process's current folder. If
 * it exits with 0, its output is added to `answer`. If not, or if it takes too long, this gives false and
 * adds a phrase such as "clutch-rewrite crashed with SIGSEGV". Any thread may call this. */
bool rewriter_run(const char *mode, const struct rewriter_file *files, size_t count, struct text *answer);

#endif
