/* A subcommand describes itself and its flags beside its code. The parser, --help, the manual page and the
 * shell's completion all read that description. */
#ifndef CLUTCH_CLI_USAGE_SUBCOMMAND_H
#define CLUTCH_CLI_USAGE_SUBCOMMAND_H

#include "cli/common.h"

struct flag {
    const char *name;
    const char *value; /* what the help calls its value, or NULL if it takes none */
    const char *help;  /* whole sentences, without line breaks */
    /* The values that the shell offers, separated by blanks. Without either, it offers files. */
    const char *choices;
    const char *(*find_choices)(void);
};

struct subcommand {
    const char *name;
    /* Takes the arguments that are not flags, and gives the exit status. */
    int (*run)(char **operands);
    const char *operands; /* for the usage line; NULL if it takes none, which the parser then enforces */
    const char *help, *example;
    const struct flag *const *flags; /* made by FLAGS(), or NULL */
    /* The operands are a command, which must be there. Flags after its first word are its own. */
    bool takes_job;
    const char *(*find_choices)(void); /* for an operand */
};

#define FLAGS(...) ((const struct flag *const[]){__VA_ARGS__, NULL})

/* Reads the flags and runs the subcommand, or prints its help. */
int subcommand_run(const struct subcommand *subcommand, char **arguments);

/* These tell a running subcommand what it was given. A value is never empty. */
bool flag_is_given(const struct flag *flag);
/* The last value, or NULL. */
const char *flag_value(const struct flag *flag);
/* Every value, for a flag that may be repeated. */
struct list flag_values(const struct flag *flag);
/* The last value, or NULL. One that is not among the flag's `choices` ends the command with a usage error. */
const char *flag_choice(const struct flag *flag);
/* 0 if it is not given. Anything but a whole number from 1 to `most` ends the command with a usage error. */
unsigned flag_seconds(const struct flag *flag, unsigned most);
/* Whether "--" came before the operands. */
bool operands_follow_dashes(void);

/* --timeout, for the subcommands that try drivers. */
enum { DEFAULT_LIMIT_S = 10 };
extern const struct flag driver_timeout_flag;
unsigned driver_limit_s(void);

#endif
