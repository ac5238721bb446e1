#include "os/linux/linker_cache.h"

#include <stdint.h>
#include <string.h>

/* Before glibc 2.32 the file began with the same list in an older form, which is skipped. */
static const char old_magic[] = "ld.so-1.7.0", magic[] = "glibc-ld.so.cache1.1";
enum { OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12, ALIGNMENT = 8 };

struct header {
    char magic[sizeof magic - 1];
    uint32_t entry_count, others[6];
};

/* `name` and `path` are offsets from the header. */
struct cache_entry {
    uint32_t flags, name, path, unused, capabilities[2];
};

static uint64_t header_offset(const char *cache, size_t size)
{
    uint32_t count;
    if (size < OLD_HEADER_SIZE || memcmp(cache, old_magic, strlen(old_magic)) != 0)
        return 0;
    memcpy(&count, cache + OLD_HEADER_SIZE - sizeof count, sizeof count);
    uint64_t end = OLD_HEADER_SIZE + (uint64_t)count * OLD_ENTRY_SIZE;
    return end + sizeof magic <= size && memcmp(cache + end, magic, strlen(magic)) == 0
               ? end
               : (end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool linker_cache_search(const char *cache, size_t size, const char *name, linker_cache_visitor visit,
                         void *context)
{
    struct header header;
    uint64_t start = header_offset(cache, size);
    if (start + sizeof header > size)
        return false;
    cache += start;
    size -= (size_t)start;
    memcpy(&header, cache, sizeof header);
    if (memcmp(header.magic, magic, sizeof header.magic) != 0 ||
        header.entry_count > (size - sizeof header) / sizeof(struct cache_entry))
        return false;

    /* There are thousands of entries, and the middle of a name tells most of them apart without a call. */
    size_t name_size = strlen(name) + 1, middle = name_size / 2;
    for (size_t i = 0; i < header.entry_count; i++) {
        struct cache_entry entry;
        memcpy(&entry, cache + sizeof header + i * sizeof entry, sizeof entry);
        if (entry.name < size && name_size <= size - entry.name &&
            cache[entry.name + middle] == name[middle] && memcmp(cache + entry.name, name, name_size) == 0 &&
            entry.path < size && memchr(cache + entry.path, '\0', size - entry.path) &&
            visit(cache + entry.path, entry.capabilities[0] || entry.capabilities[1], context))
            return true;
    }
    return false;
}
