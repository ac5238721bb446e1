#include "cli/usage/describe.h"

/* roff would turn a plain hyphen into a dash that cannot be pasted, and obey a dot at a line's start. */
static const char *roff(const char *text)
{
    struct text escaped;
    text_init(&escaped);
    if (*text == '.' || *text == '\'')
        text_add(&escaped, "\\&");
    for (bool is_in_code = false; *text; text++) {
        is_in_code ^= *text == '`';
        if (*text == '`')
            text_add(&escaped, is_in_code ? "\\fB" : "\\fR");
        else
            text_format(&escaped, *text == '-' ? "\\-" : *text == '\\' ? "\\e" : "%c", *text);
    }
    return keep_text(&escaped);
}

static void print_section(const struct subcommand *subcommand)
{
    printf(".SS clutch %s%s %s\n%s\n", subcommand->name, subcommand->flags ? " [OPTIONS]" : "",
           roff(subcommand->operands ? subcommand->operands : ""), roff(subcommand->help));
    const struct flag *flag;
    for (size_t i = 0; (flag = flag_at(subcommand, i)); i++)
        printf(".TP\n\\fB%s\\fR%s\n%s\n", roff(flag->name),
               flag->value ? keep_format(" \\fI%s\\fR", roff(flag->value)) : "", roff(flag->help));
    if (subcommand->example)
        printf(".PP\nExample:\n.B %s\n", roff(subcommand->example));
}

void print_manual(const struct subcommand *const *subcommands)
{
    puts(".TH CLUTCH 1 \"\" \"Clutch " CLUTCH_VERSION "\"\n"
         ".SH NAME\n"
         "clutch \\- explain, check, select and bundle OpenCL drivers\n"
         ".SH SYNOPSIS\n"
         "\\fBclutch\\fR [\\fISUBCOMMAND\\fR] [\\fB\\-\\-help\\fR] [\\fB\\-\\-version\\fR]\n"
         ".SH DESCRIPTION\n"
         "\\fBclutch\\fR is the command of the Clutch OpenCL loader.\n"
         "It starts drivers only in child processes, and so survives one that crashes.\n"
         "Without a subcommand it runs \\fBdoctor\\fR.\n"
         ".SH SUBCOMMANDS");
    for (; *subcommands; subcommands++)
        print_section(*subcommands);
    puts(".SH EXIT STATUS\n"
         "0 on success, 1 on failure, and 2 for bad usage.\n"
         "\\fBrun\\fR, \\fBcheck\\fR and \\fBprofile\\fR give the status of a command that fails, and 126 or "
         "127 if it cannot be run.\n"
         "\\fBcheck\\fR and \\fBprofile\\fR give 124 after a time-out.\n"
         ".SH ENVIRONMENT\n"
         "NO_COLOR turns colour off.\n"
         "For the loader's variables, see \\fBclutch\\fR(7).");
}
