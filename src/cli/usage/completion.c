/* packaging/clutch.bash asks for these words, and keeps those that match what has been typed. */
#include "cli/usage/describe.h"

static void print_words(const char *words)
{
    for (struct span word; span_next(&words, ' ', &word);)
        printf("%.*s\n", (int)word.length, word.start);
}

void print_completions(const struct subcommand *const *subcommands, const char *start, char **typed)
{
    if (!*typed) {
        for (; *subcommands; subcommands++)
            puts((*subcommands)->name);
        print_words("--help --version");
        return;
    }
    const struct subcommand *subcommand = subcommand_named(subcommands, *typed);
    if (!subcommand)
        return;
    const struct flag *flag = NULL; /* the one whose value comes next */
    while (*++typed) {
        if (!flag && (strcmp(*typed, "--") == 0 || (**typed != '-' && subcommand->takes_job)))
            return;
        flag = flag ? NULL : flag_named(subcommand, *typed);
        flag = flag && flag->value ? flag : NULL;
    }
    if (flag) {
        print_words(flag->choices);
        print_words(flag->find_choices ? flag->find_choices() : NULL);
    } else if (*start == '-') {
        for (size_t i = 0; (flag = flag_at(subcommand, i)); i++)
            puts(flag->name);
    } else if (subcommand->find_choices) {
        print_words(subcommand->find_choices());
    }
}
