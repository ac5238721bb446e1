/* An entry's file is named after a part of its key, so a new entry may take an old one's place, and the
 * folder cannot grow without end. The file's first line has the whole key and a hash of the rest. */
#include "tools/device/kernels/cache.h"

#include "base/index.h"
#include "os/os.h"
#include "tools/device/kernels/protocol.h"
#include "tools/tool.h"

#include <inttypes.h>

enum { MOST_FILES = 16384, LARGEST_ENTRY = 256 << 20 };

struct cache_key cache_key(const char *kind)
{
    struct cache_key key = {{HASH_SEED, hash_string(HASH_SEED, PROTOCOL_GREETING)}};
    cache_key_add(&key, kind, strlen(kind));
    return key;
}

void cache_key_add(struct cache_key *key, const void *bytes, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(key->halves); i++)
        key->halves[i] = hash_bytes(hash_bytes(key->halves[i], &length, sizeof length), bytes, length);
}

/* What is in the cache gets compiled and run, so a folder that a stranger could write to is not used. */
static bool find_file(struct cache_key key, struct text *path)
{
    const char *cache = tool_variable("XDG_CACHE_HOME"), *home = tool_variable(os_home_variable);
    bool has_cache = cache && os_path_is_absolute(cache);
    if (!has_cache && !(home && os_path_is_absolute(home)))
        return false;
    struct text fault;
    text_init(&fault);
    text_format(path, "%s%s/clutch/kernels", has_cache ? cache : home, has_cache ? "" : "/.cache");
    bool is_usable = os_make_folders(path->data) == 0 && os_is_trusted(path->data, "", &fault);
    text_free(&fault);
    text_format(path, "/%04x", (unsigned)(key.halves[0] >> 32) % MOST_FILES);
    return is_usable && !path->failed;
}

static void add_first_line(struct text *out, struct cache_key key, const char *content)
{
    text_format(out, "%016" PRIx64 "%016" PRIx64 " %016" PRIx64 "\n", key.halves[0], key.halves[1],
                hash_string(HASH_SEED, content));
}

bool cache_read(struct cache_key key, struct text *content)
{
    struct text path, file, expected;
    text_init(&path);
    text_init(&file);
    text_init(&expected);
    const char *rest = find_file(key, &path) && os_read_file(path.data, LARGEST_ENTRY, &file) == 0
                           ? strchr(file.data, '\n')
                           : NULL;
    if (rest)
        add_first_line(&expected, key, ++rest);
    bool is_found = rest && strncmp(file.data, expected.data, expected.length) == 0;
    if (is_found)
        text_add(content, rest);
    text_free(&path);
    text_free(&file);
    text_free(&expected);
    return is_found && !content->failed;
}

void cache_write(struct cache_key key, const char *content)
{
    struct text path, file;
    text_init(&path);
    text_init(&file);
    add_first_line(&file, key, content);
    text_add(&file, content);
    if (!file.failed && find_file(key, &path))
        os_write_file(path.data, file.data, file.length, false);
    text_free(&path);
    text_free(&file);
}
