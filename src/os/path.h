/* Paths as strings. Results are kept (see keep.h). */
#ifndef CLUTCH_OS_PATH_H
#define CLUTCH_OS_PATH_H

#include <stdbool.h>

const char *path_leaf(const char *path);
/* "." for a bare name. */
const char *path_folder(const char *path);
const char *path_join(const char *folder, const char *name);
bool path_is_bare(const char *path);
/* Without links, or NULL if there is no such file. */
const char *path_real(const char *path);

/* The running program's file and the loader's own, or NULL if that cannot be told safely. */
const char *path_of_program(void);
const char *path_of_loader(void);
/* Whether both paths lead to one existing file. */
bool path_is_same_file(const char *first, const char *second);

#endif
