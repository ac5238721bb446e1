#include "cli/usage/describe.h"

#include <stdlib.h>

struct given_flag {
    const struct flag *flag;
    const char *value;
};

static struct list given_flags;
static bool has_dashes_first;

/* A value is the next argument, or follows an equals sign. */
static int take_one(const struct subcommand *subcommand, char ***arguments)
{
    const char *word = *(*arguments)++, *equals = strchr(word, '='), *name = name_in(word);
    const struct flag *flag = flag_named(subcommand, name);
    if (!flag || (equals && !flag->value))
        return usage_error("%s does not take %s", subcommand->name, quoted(word));
    const char *value = !flag->value ? name : equals ? equals + 1 : **arguments;
    if (!value || !*value)
        return usage_error("%s needs a value", name);
    *arguments += flag->value && !equals;
    struct given_flag *given = allocate(sizeof *given);
    *given = (struct given_flag){flag, value};
    list_append(&given_flags, given);
    return EXIT_FINE;
}

int subcommand_run(const struct subcommand *subcommand, char **arguments)
{
    struct list operands = {.capacity = 0};
    for (bool reads_flags = true; *arguments;) {
        if (!reads_flags || **arguments != '-') {
            list_append(&operands, *arguments++);
            reads_flags &= !subcommand->takes_job;
        } else if (strcmp(*arguments, "--") == 0) {
            has_dashes_first = !operands.count;
            reads_flags = false;
            arguments++;
        } else if (asks_for_help(*arguments)) {
            print_help_of(subcommand);
            return EXIT_FINE;
        } else if (take_one(subcommand, &arguments) != EXIT_FINE) {
            return EXIT_USAGE;
        }
    }
    if (operands.count && !subcommand->operands)
        return usage_error("%s does not take %s", subcommand->name, quoted(list_at(&operands, 0)));
    if (!operands.count && subcommand->takes_job)
        return usage_error("%s needs a command", subcommand->name);
    return list_append(&operands, NULL) ? subcommand->run((char **)operands.items) : fail("out of memory");
}

struct list flag_values(const struct flag *flag)
{
    struct list values = {.capacity = 0};
    const struct given_flag *given;
    LIST_EACH (given, &given_flags)
        if (given->flag == flag)
            list_append(&values, given->value);
    return values;
}

const char *flag_value(const struct flag *flag)
{
    struct list values = flag_values(flag);
    return list_at(&values, values.count - 1);
}

bool flag_is_given(const struct flag *flag)
{
    return flag_value(flag) != NULL;
}

const char *flag_choice(const struct flag *flag)
{
    const char *value = flag_value(flag);
    if (value && (strchr(value, ' ') || !has_word(flag->choices, value)))
        exit(usage_error("%s takes one of these: %s", flag->name, flag->choices));
    return value;
}

unsigned flag_seconds(const struct flag *flag, unsigned most)
{
    uint64_t seconds = 0;
    if (flag_is_given(flag) && (!span_to_number(span_of(flag_value(flag)), most, &seconds) || !seconds))
        exit(usage_error("%s takes whole seconds, from 1 to %u", flag->name, most));
    return (unsigned)seconds;
}

bool operands_follow_dashes(void)
{
    return has_dashes_first;
}

const struct flag driver_timeout_flag = {
    "--timeout", "SECONDS",
    .help =
        "The time that each stage of a driver's start may take (10). Each stage of a test kernel has three "
        "times that."};

unsigned driver_limit_s(void)
{
    enum { HOUR_S = 3600 };
    return flag_is_given(&driver_timeout_flag) ? flag_seconds(&driver_timeout_flag, HOUR_S) : DEFAULT_LIMIT_S;
}
