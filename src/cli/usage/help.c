#include "cli/usage/describe.h"
#include "config/settings.h"

enum { WIDTH = 100, FLAG_COLUMN = 2, HELP_COLUMN = 28 };

bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

const struct subcommand *subcommand_named(const struct subcommand *const *subcommands, const char *name)
{
    while (*subcommands && strcmp((*subcommands)->name, name) != 0)
        subcommands++;
    return *subcommands;
}

const struct flag *flag_at(const struct subcommand *subcommand, size_t index)
{
    return subcommand->flags ? subcommand->flags[index] : NULL;
}

const struct flag *flag_named(const struct subcommand *subcommand, const char *name)
{
    const struct flag *flag;
    for (size_t i = 0; (flag = flag_at(subcommand, i)); i++)
        if (strcmp(flag->name, name) == 0)
            return flag;
    return NULL;
}

/* Continues a line that has reached `column`. Every line of the text starts at `indent`. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (struct span word; span_next(&text, ' ', &word);) {
        if (column > indent && column + 1 + (int)word.length > WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < indent ? indent - column : column > 0, "", (int)word.length,
                         word.start);
    }
    putchar('\n');
}

static void print_usage(const char *lead, const struct subcommand *subcommand)
{
    printf("%sclutch %s%s%s%s\n", lead, subcommand->name, subcommand->flags ? " [OPTIONS]" : "",
           subcommand->operands ? " " : "", subcommand->operands ? subcommand->operands : "");
}

void print_help_of(const struct subcommand *subcommand)
{
    print_usage("Usage: ", subcommand);
    print_wrapped(subcommand->help, 0, 0);
    if (subcommand->flags)
        printf("\nOptions:\n");
    const struct flag *flag;
    for (size_t i = 0; (flag = flag_at(subcommand, i)); i++)
        print_wrapped(flag->help,
                      printf("%*s%s %s", FLAG_COLUMN, "", flag->name, flag->value ? flag->value : ""),
                      HELP_COLUMN);
    if (subcommand->example)
        printf("\nExample: %s\n", subcommand->example);
}

void print_help(const struct subcommand *const *subcommands)
{
    printf("Usage: clutch [SUBCOMMAND] [--help] [--version]\n"
           "Explains, checks, selects and bundles OpenCL drivers. Plain `clutch` is `clutch doctor`.\n");
    for (; *subcommands; subcommands++) {
        print_usage("\n", *subcommands);
        print_wrapped((*subcommands)->help, 0, 4);
    }
    printf("\n`clutch SUBCOMMAND --help` explains its options.\n\nThe loader's variables:\n");
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        printf("  %-32s  %s\n", variable_words[i].word, variable_words[i].help);
}
