#include "loader/probe_cache.h"

#include "base/index.h"
#include "base/span.h"

enum { FORMAT_VERSION = 1, HEADER_NUMBERS = 3, FAILURE_NUMBERS = 3 };

void probe_cache_format(const struct probe_memory *memory, struct text *out)
{
    text_format(out, "%d,%llu,%llu,", FORMAT_VERSION, (unsigned long long)memory->key,
                (unsigned long long)memory->time);
    for (const struct os_trial *trial = memory->failures; trial < memory->failures + memory->count; trial++)
        text_format(out, "%u,%u,%u,", (unsigned)trial->end, trial->step, trial->detail);
    text_format(out, "%llu\n", (unsigned long long)hash_bytes(HASH_SEED, out->data, out->length));
}

bool probe_cache_parse(const char *content, size_t length, struct probe_memory *memory)
{
    uint64_t numbers[HEADER_NUMBERS + FAILURE_NUMBERS * PROBE_MOST_FAILURES + 1];
    size_t count = 0;
    struct span word, last = {content, 0};
    if (strlen(content) != length)
        return false;
    for (const char *rest = content; span_next_word(&rest, &word); last = word)
        if (count == COUNT_OF(numbers) || !span_to_number(word, UINT64_MAX, &numbers[count++]))
            return false;
    if (count <= HEADER_NUMBERS || (count - HEADER_NUMBERS - 1) % FAILURE_NUMBERS ||
        numbers[0] != FORMAT_VERSION ||
        numbers[count - 1] != hash_bytes(HASH_SEED, content, (size_t)(last.start - content)))
        return false;

    *memory = (struct probe_memory){.key = numbers[1], .time = numbers[2]};
    for (size_t at = HEADER_NUMBERS; at + FAILURE_NUMBERS < count; at += FAILURE_NUMBERS) {
        if (numbers[at] < OS_TRIAL_SIGNALLED || numbers[at] > OS_TRIAL_HUNG || !(unsigned)numbers[at + 1])
            return false;
        memory->failures[memory->count++] = (struct os_trial){
            (enum os_trial_end)numbers[at], (unsigned)numbers[at + 1], (unsigned)numbers[at + 2]};
    }
    return true;
}
