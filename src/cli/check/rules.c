#include "cli/check/rules.h"

const char *rule_names(void)
{
    struct list names = {.capacity = 0};
    for (const struct known_rule *rule = known_rules; rule->name; rule++)
        list_append(&names, rule->name);
    return joined(&names, " ");
}

const char *rule_meaning(const char *rule)
{
    const struct known_rule *known = known_rules;
    while (known->name && strcmp(known->name, rule) != 0)
        known++;
    return known->meaning;
}

/* These were released as oclgrind-other, which therefore still names them. */
static bool was_oclgrind_other(const char *rule)
{
    return has_word("oclgrind-divergence oclgrind-misaligned oclgrind-unawaited-copy", rule);
}

bool rule_is_among(const char *globs, const char *rule)
{
    return any_glob_matches(globs, rule) ||
           (was_oclgrind_other(rule) && any_glob_matches(globs, "oclgrind-other"));
}

/* How many characters must be added, removed or replaced to make one into the other. */
static size_t distance(struct span word, const char *name)
{
    size_t length = strlen(name), *row = allocate((length + 1) * sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < word.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replacing = diagonal + (word.start[i] != name[j - 1]);
            size_t shifting = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replacing < shifting ? replacing : shifting;
        }
    }
    return row[length];
}

/* NULL if the glob names a rule, and otherwise a suggestion, which may be "". */
static const char *suggestion_for(struct span glob)
{
    enum { TOO_FAR = 4, LONGEST_NAME = 64 };
    const char *suggestion = "";
    size_t least = TOO_FAR;
    for (const struct known_rule *rule = known_rules; rule->name; rule++)
        if (span_glob_matches(glob, rule->name))
            return NULL;
    for (const struct known_rule *rule = known_rules; rule->name && glob.length < LONGEST_NAME; rule++) {
        size_t apart = distance(glob, rule->name);
        if (apart < least) {
            least = apart;
            suggestion = keep_format(" Did you mean %s?", rule->name);
        }
    }
    return suggestion;
}

bool note_unknown_rules(struct list *notes, const char *where, const char *globs)
{
    size_t before = notes->count;
    for (struct span glob; span_next_word(&globs, &glob);) {
        const char *suggestion = suggestion_for(glob);
        if (suggestion)
            list_append(notes, keep_format("%s: there is no rule \"%.*s\".%s", where, (int)glob.length,
                                           glob.start, suggestion));
    }
    return notes->count > before;
}
