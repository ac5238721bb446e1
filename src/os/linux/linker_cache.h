/* /etc/ld.so.cache, in which glibc's ldconfig lists the libraries of the folders in /etc/ld.so.conf. */
#ifndef CLUTCH_OS_LINUX_LINKER_CACHE_H
#define CLUTCH_OS_LINUX_LINKER_CACHE_H

#include <stdbool.h>
#include <stddef.h>

#define LINKER_CACHE_FILE "/etc/ld.so.cache"

/* Visits the files listed under `name`, in the cache's order, until `visit` gives true, and gives that. A
 * variant is a build that the dynamic linker takes only on some processors. Any bytes are safe as `cache`. */
typedef bool (*linker_cache_visitor)(const char *path, bool is_variant, void *context);
bool linker_cache_search(const char *cache, size_t size, const char *name, linker_cache_visitor visit,
                         void *context);

#endif
