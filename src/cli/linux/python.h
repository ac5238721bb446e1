/* Environments (venvs, conda's, and prefixes that pip installs into), and the loaders in them. */
#ifndef CLUTCH_CLI_PYTHON_H
#define CLUTCH_CLI_PYTHON_H

#include "cli/common.h"

/* The environment that this command is installed in, or else the active one; NULL if there is none. */
const char *python_current_environment(void);
/* The environment that `path` is, or in whose bin it lies; NULL otherwise. */
const char *python_environment_of(const char *path);
/* The environment that holds this file at any depth, or NULL. The system's prefix is none. */
const char *python_environment_around(const char *file);
/* The real paths of its site-packages and dist-packages folders, each once. */
struct list python_sites(const char *environment);

/* The environment's own lib folder, or NULL if it is the system's or there is none. */
const char *python_library_folder(const char *environment);
/* The files with a loader's name in the packages and the lib folder, with adopt's backups and drafts. */
struct list python_loader_files(const char *environment);
/* Those of them that are loaders, but for the one in Clutch's own wheel. Of a file and links to it, only
 * the file is listed. */
struct list python_loaders(const char *environment);

/* Makes its drivers part of the search, as they are for its own Python. */
void python_enter(const char *environment);

/* Below an environment's lib, the folder of Clutch's wheel. It is laid out as a prefix. */
#define WHEEL_FOLDER "clutch-opencl"

#endif
