/* Copying, writing and removing files. A function that returns int gives 0 or an errno value. */
#ifndef CLUTCH_CLI_FILES_H
#define CLUTCH_CLI_FILES_H

#include "cli/common.h"

#include <sys/stat.h>

/* The whole file, or "" if it cannot be read. */
const char *file_text(const char *path);
bool file_contains(const char *path, const char *text);
/* Unlike os_file_kind, this counts a link that leads nowhere. */
bool name_exists(const char *path);
/* What the link holds, or NULL if it is no link. */
const char *link_target(const char *path);
/* The way from a folder to a path. Both are absolute, and free of links. */
const char *path_from(const char *folder, const char *path);

/* These make a file that must not exist yet, with its folders. The umask applies to its mode. */
int create_file(const char *path, const void *bytes, size_t size, mode_t mode);
int copy_file(const char *from, const char *to);
int write_all(int file, const void *bytes, size_t size);

/* The paths of all but the folders below `root`, relative to it and sorted. Links to folders are not
 * followed. With `globs`, only names that match are listed. */
struct list files_below(const char *root, const char *globs);
void remove_tree(const char *root);
/* Removes `folder` and those above it for as long as they are empty and lie below `limit`. */
void remove_empty_folders(const char *folder, const char *limit);

/* Holds back the signals by which a user or a supervisor ends a program, until release_signals. */
void hold_signals(void);
bool is_signal_waiting(void);
void release_signals(void);

#endif
