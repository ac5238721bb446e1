#include "discover/probe_cache.h"

#include "base/index.h"
#include "base/span.h"

enum { FORMAT_VERSION = 2 };

void probe_cache_format(const struct probe_pass *pass, struct text *out)
{
    text_format(out, "%d,%llu,%llu,%llu\n%s", FORMAT_VERSION, (unsigned long long)pass->key,
                (unsigned long long)pass->stamp, (unsigned long long)hash_string(HASH_SEED, pass->libraries),
                pass->libraries);
}

bool probe_cache_parse(const char *content, size_t length, struct probe_pass *pass)
{
    uint64_t format, hash, *const numbers[] = {&format, &pass->key, &pass->stamp, &hash};
    const char *rest = content;
    struct span word;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!span_next(&rest, i + 1 < COUNT_OF(numbers) ? ',' : '\n', &word) ||
            !span_to_number(word, UINT64_MAX, numbers[i]))
            return false;
    pass->libraries = rest;
    return rest && strlen(content) == length && format == FORMAT_VERSION &&
           hash == hash_string(HASH_SEED, rest);
}
