/* Memory that is a file, so that what was stored in it outlasts a process that is killed. */
#ifndef CLUTCH_OS_MAPPING_H
#define CLUTCH_OS_MAPPING_H

#include <stddef.h>

/* Makes a new file of `size` zeros, and maps it for good. NULL if that fails, and always on Windows. */
void *os_map_new_file(const char *path, size_t size);

#endif
