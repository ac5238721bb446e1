/* Fixes that change a variable, or that are only a command. */
#include "cli/doctor/fix/fix.h"

struct fix *fix_untried(const char *command)
{
    struct fix *fix = allocate(sizeof *fix);
    fix->command = command;
    fix->remark = "";
    fix->obstacle = "it would change the machine";
    return fix;
}

struct fix *fix_as_root(const char *first, const char *second)
{
    const char *prefix = system_root_prefix() ? system_root_prefix() : "";
    const char *command = second ? keep_format("%s%s && %s%s", prefix, first, prefix, second)
                                 : keep_format("%s%s", prefix, first);
    return system_root_prefix()
               ? fix_untried(command)
               : fix_remarking(fix_untried(""), keep_format("An administrator can run `%s`.", command));
}

struct fix *fix_remarking(struct fix *fix, const char *sentence)
{
    if (fix && *sentence)
        fix->remark = keep_format("%s%s%s", fix->remark, *fix->remark ? " " : "", sentence);
    return fix;
}

struct fix *fix_if_trusted(struct fix *fix, const char *file)
{
    struct text fault;
    text_init(&fault);
    if (fix && !os_is_trusted(file, "", &fault))
        fix->obstacle = keep_format("that would run a file that may be a stranger's: %s", fault.data);
    text_free(&fault);
    return fix;
}

static bool is_clutchs_alone(const char *variable)
{
    return any_glob_matches("OCL_ICD_SELECT, OCL_ICD_DISABLE, OCL_ICD_ISOLATE, OCL_ICD_PROBE, "
                            "OCL_ICD_VISIBLE_DEVICES, OCL_ICD_FILENAMES",
                            variable);
}

struct fix *fix_also_changing(struct fix *fix, const char *change)
{
    const char *name = name_in(change), *value = strchr(change, '=');
    const char *command =
        value ? keep_format("export %s=%s", name, quoted(value + 1)) : keep_format("unset %s", quoted(name));
    fix->command = keep_format("%s%s%s", fix->command, *fix->command ? "; " : "", command);
    fix->needs_clutch |= is_clutchs_alone(name);
    list_append(&fix->variables, change);
    return fix;
}

struct fix *fix_changing(const char *change)
{
    struct fix *fix = fix_untried("");
    fix->obstacle = NULL;
    return fix_also_changing(fix, change);
}

/* Such a list has no way to escape its separator. */
static bool fits_in_list(const char *element)
{
    return !strchr(element, os_list_separator);
}

struct fix *fix_prepending(const char *variable, const char *element)
{
    const char *rest = system_variable(variable);
    if (!fits_in_list(element))
        return NULL;
    if (!rest)
        return fix_changing(keep_format("%s=%s", variable, element));
    struct fix *fix = fix_changing(keep_format("%s=%s%c%s", variable, element, os_list_separator, rest));
    fix->command =
        keep_format("export %s=%s\"%c$%s\"", variable, quoted(element), os_list_separator, variable);
    return fix;
}

struct fix *fix_editing(const char *variable, const struct list *dead, const char *element,
                        const char *better)
{
    struct list kept = {.capacity = 0};
    struct span span;
    if (better && !fits_in_list(better))
        return NULL;
    for (const char *list = system_variable(variable); span_next(&list, os_list_separator, &span);) {
        const char *text = keep_span(span.start, span.length);
        if (better && strcmp(text, element) == 0)
            list_append(&kept, better);
        else if (strcmp(text, element) != 0 && !(dead && has_string(dead, text)))
            list_append(&kept, text);
    }
    const char *value = joined(&kept, keep_span(&os_list_separator, 1));
    return fix_changing(*value ? keep_format("%s=%s", variable, value) : variable);
}

struct fix *fix_naming(const char *variable, const char *name)
{
    const char *before = system_variable(variable);
    return fix_changing(keep_format("%s=%s%s%s", variable, before ? before : "", before ? "," : "", name));
}
