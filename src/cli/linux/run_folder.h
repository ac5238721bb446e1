/* The folder from which `clutch run` preloads. It holds the loader under each of its names, and nothing
 * that a program could take for another library. The loader's own folder would not do: it may be a whole
 * environment's lib, and may lack libOpenCL.so. */
#ifndef CLUTCH_CLI_RUN_FOLDER_H
#define CLUTCH_CLI_RUN_FOLDER_H

#include "cli/common.h"

struct run_folder {
    const char *path;     /* for LD_LIBRARY_PATH */
    struct list preloads; /* for LD_PRELOAD */
};

/* Makes it, or finds it made. `libraries` are the paths of the loader and of any others to preload.
 * False if there is no folder in which it can be written. */
bool run_folder_get(struct run_folder *folder, const struct list *libraries);
/* Whether this path is in a run folder, of any user or any copy of Clutch. */
bool is_in_run_folder(const char *path);
/* Whether the dynamic linker would split or expand this path in its variables. */
bool is_unfit_for_preload(const char *path);

#endif
