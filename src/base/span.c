#include "base/span.h"

#include <string.h>

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : (unsigned char)c;
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct span span_of(const char *string)
{
    return (struct span){string, strlen(string)};
}

struct span span_trim(struct span span)
{
    while (span.length && is_blank(span.start[0]))
        span.start++, span.length--;
    while (span.length && is_blank(span.start[span.length - 1]))
        span.length--;
    return span;
}

bool span_next(const char **list, char separator, struct span *element)
{
    if (!*list)
        return false;
    const char *end = strchr(*list, separator);
    *element = end ? (struct span){*list, (size_t)(end - *list)} : span_of(*list);
    *list = end ? end + 1 : NULL;
    return true;
}

bool span_next_word(const char **list, struct span *word)
{
    while (span_next(list, ',', word)) {
        *word = span_trim(*word);
        if (word->length)
            return true;
    }
    return false;
}

bool span_ends_with(struct span span, const char *suffix)
{
    size_t length = strlen(suffix);
    if (length > span.length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (lower(span.start[span.length - length + i]) != lower(suffix[i]))
            return false;
    return true;
}

bool span_is(struct span span, const char *word)
{
    return span.length == strlen(word) && span_ends_with(span, word);
}

/* How much of `glob` matches the one character `c`; 0 if it does not. */
static size_t match_one(const char *glob, size_t left, char c)
{
    const char *close = glob[0] == '[' && left > 2 ? memchr(glob + 2, ']', left - 2) : NULL;
    if (!close)
        return glob[0] == '?' || lower(glob[0]) == lower(c);
    bool negated = glob[1] == '!' || glob[1] == '^', found = false;
    for (const char *at = glob + 1 + negated; at < close; at++) {
        int first = lower(*at);
        if (at + 2 < close && at[1] == '-')
            at += 2;
        found |= first <= lower(c) && lower(c) <= lower(*at);
    }
    return found != negated ? (size_t)(close - glob) + 1 : 0;
}

/* Going back only to the latest star is enough, and keeps the time from growing exponentially. */
bool span_glob_matches(struct span glob, const char *name)
{
    size_t at = 0, after_star = 0;
    const char *retry = NULL;
    while (*name) {
        if (at < glob.length && glob.start[at] == '*') {
            after_star = ++at;
            retry = name;
            continue;
        }
        size_t used = at < glob.length ? match_one(glob.start + at, glob.length - at, *name) : 0;
        if (!used && !retry)
            return false;
        at = used ? at + used : after_star;
        name = used ? name + 1 : ++retry;
    }
    while (at < glob.length && glob.start[at] == '*')
        at++;
    return at == glob.length;
}

bool any_glob_matches(const char *globs, const char *name)
{
    for (struct span glob; span_next_word(&globs, &glob);)
        if (span_glob_matches(glob, name))
            return true;
    return false;
}

bool span_to_number(struct span span, uint64_t largest, uint64_t *number)
{
    uint64_t value = 0;
    for (size_t i = 0; i < span.length; i++) {
        unsigned digit = (unsigned)(span.start[i] - '0');
        if (digit > 9 || digit > largest || value > (largest - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    *number = value;
    return span.length > 0;
}

bool starts_with(const char *string, const char *prefix)
{
    while (*prefix && *prefix == *string)
        prefix++, string++;
    return !*prefix;
}

bool has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || is_blank(at[-1])) && (!at[length] || is_blank(at[length])))
            return true;
    return false;
}
