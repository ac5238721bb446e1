/* Pieces of strings: lists, words, numbers and globs. Letter case is ASCII's, in any locale. */
#ifndef CLUTCH_BASE_SPAN_H
#define CLUTCH_BASE_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *start;
    size_t length;
};

struct span span_of(const char *string);
struct span span_trim(struct span span);

/* Takes the next element, which may be empty, off the front of `*list`. False when none is left. */
bool span_next(const char **list, char separator, struct span *element);
/* The same for a comma-separated list, without blanks and without empty elements. */
bool span_next_word(const char **list, struct span *word);

/* These ignore letter case. */
bool span_is(struct span span, const char *word);
bool span_ends_with(struct span span, const char *suffix);
/* `*`, `?` and `[a-z]` or `[!a-z]`. */
bool span_glob_matches(struct span glob, const char *name);
bool any_glob_matches(const char *globs, const char *name);

/* Decimal digits alone, up to `largest`. */
bool span_to_number(struct span span, uint64_t largest, uint64_t *number);

bool starts_with(const char *string, const char *prefix);
/* Whether a blank-separated list holds exactly this word. */
bool has_word(const char *list, const char *word);

#endif
