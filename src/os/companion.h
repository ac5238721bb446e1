/* Companions are the parts of Clutch that a build may keep out of the loader, as files of their own. */
#ifndef CLUTCH_OS_COMPANION_H
#define CLUTCH_OS_COMPANION_H

#define COMPANION_BRIDGE "libclutch-bridge.so"

/* The companion's path, beside the loader's real file or in the folder `clutch` there. If there is none that
 * is safe to open, this gives NULL, and `fault` says why. `loader_file` may be NULL. */
const char *companion_find(const char *loader_file, const char *name, const char **fault);

#endif
