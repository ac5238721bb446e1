/* clutch run. */
#include "cli/commands/commands.h"
#include "cli/drivers.h"
#include "cli/examine/survey.h"
#include "config/settings.h"

#include <errno.h>
#include <stdlib.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 }; /* as a shell has them */

static bool is_sick(const struct seen_record *seen)
{
    return seen->record.kind == CLUTCH_KIND_DRIVER && seen->record.verdict == CLUTCH_LOADED &&
           (!seen->device_count || seen->working_count < seen->device_count);
}

/* A sick driver may hide a healthy namesake, or harm another, so the rest are tried again without it. */
static struct survey survey_without_the_sick(unsigned limit_s, bool *has_sick_plain)
{
    struct survey_plan plan = {.loader = own_loader(), .tests_kernels = true, .limit_s = limit_s};
    for (;;) {
        struct survey survey = survey_take(&plan);
        const struct seen_record *seen;
        bool had_sick = false;
        LIST_EACH (seen, &survey.records) {
            if (!is_sick(seen) && !(has_fallen(seen) && seen->record.kind == CLUTCH_KIND_DRIVER))
                continue;
            list_append(&plan.words, keep_format("skip=%d", seen->id));
            had_sick |= is_sick(seen);
            *has_sick_plain |= seen->is_plain;
            if (has_fallen(seen) || seen->device_count)
                fail("leaving out %s, which fails its check; `clutch doctor` says why",
                     record_label(&seen->record));
        }
        if (!had_sick)
            return survey;
    }
}

/* The healthy drivers are listed by their files, since names need not be unique. */
static int keep_only_healthy(const char *command, unsigned limit_s)
{
    enter_environment_of(command);
    bool has_sick_plain = false;
    struct survey survey = survey_without_the_sick(limit_s, &has_sick_plain);
    /* A library that is no ICD can be preferred only by selecting it alone, which is not a wish for no other.
     */
    if (has_sick_plain && !survey_has_working_device(&survey) && system_variable("OCL_ICD_SELECT")) {
        system_set_variable("OCL_ICD_SELECT", NULL);
        survey = survey_without_the_sick(limit_s, &has_sick_plain);
    }
    if (!survey.failure && !survey_has_working_device(&survey) && system_variable("OCL_ICD_VENDORS")) {
        system_set_variable("OCL_ICD_VENDORS", NULL);
        survey = survey_without_the_sick(limit_s, &has_sick_plain);
    }
    if (survey.failure)
        return fail("%s", survey.failure);
    if (!survey_has_working_device(&survey))
        return fail("no driver is healthy; `clutch doctor` says why");
    const struct seen_record *seen;
    system_set_variable("OCL_ICD_VENDORS", NULL);
    system_set_variable("OCL_ICD_FILENAMES", NULL);
    LIST_EACH (seen, &survey.records) {
        const char *label = record_label(&seen->record);
        if (seen->working_count)
            extend_variable(
                "OCL_ICD_VENDORS",
                path_is_bare(label) && os_file_kind(label) != OS_REGULAR ? label : absolute(label), false);
    }
    return EXIT_FINE;
}

/* It is only a note, since the command may be a script that goes on to where there are other drivers. */
static void check_selection(const char *command)
{
    const char *before = system_variable("PYOPENCL_HOME");
    enter_environment_of(command);
    struct list drivers = driver_libraries(own_loader());
    if (!before)
        system_set_variable("PYOPENCL_HOME", NULL);
    if (!drivers.count)
        fail("note: --select %s matches no driver that is installed; `clutch list` has their names",
             quoted(system_variable("OCL_ICD_SELECT")));
}

static bool take_setting(char ***arguments, const char *option, enum variable variable)
{
    const char *value;
    if (!take_option(arguments, option, &value))
        return false;
    struct findings complaints = {0};
    system_set_variable(variable_words[variable].word, value);
    settings_read(&complaints);
    for (const struct finding *finding = complaints.first; finding; finding = finding->next)
        if (strcmp(finding->record.name, variable_words[variable].word) == 0)
            exit(usage_error("%s: %s", option, finding->record.reason));
    return true;
}

/* The command may change its folder, and a log that cannot be opened would go unnoticed until the end. */
static int settle_log(bool has_log_option)
{
    const char *file = system_variable("OCL_ICD_DEBUG_FILE");
    bool is_traced = system_variable("OCL_ICD_DEBUG") || system_variable("OCL_ICD_ENABLE_TRACE");
    if (has_log_option && !is_traced)
        return usage_error("--trace-file and --trace-format need --trace, which says what to log");
    if (is_traced && !file)
        system_hand_on_stderr();
    if (!has_log_option || !file)
        return EXIT_FINE;
    system_set_variable("OCL_ICD_DEBUG_FILE", absolute(file));
    bool is_hopeless =
        os_file_kind(file) == OS_FOLDER || (!strstr(path_folder(file), "%p") && !system_may_write(file));
    return is_hopeless ? fail("cannot write the trace to %s", file) : EXIT_FINE;
}

static int command_run(char **arguments)
{
    unsigned limit_s = DEFAULT_LIMIT_S;
    bool wants_healthy = false, has_log_option = false, selects = false;
    while (*arguments && **arguments == '-' && !take_flag(&arguments, "--")) {
        if (take_flag(&arguments, "--healthy"))
            wants_healthy = true;
        else if (take_setting(&arguments, "--select", OCL_ICD_SELECT))
            selects = true;
        else if (take_setting(&arguments, "--trace-file", OCL_ICD_DEBUG_FILE) ||
                 take_setting(&arguments, "--trace-format", OCL_ICD_DEBUG_FORMAT))
            has_log_option = true;
        else if (!take_setting(&arguments, "--devices", OCL_ICD_VISIBLE_DEVICES) &&
                 !take_setting(&arguments, "--trace", OCL_ICD_DEBUG) && !take_timeout(&arguments, &limit_s))
            return usage_error("run does not take %s", quoted(*arguments));
    }
    if (!*arguments)
        return usage_error("run needs a command");
    int status = settle_log(has_log_option);
    if (status != EXIT_FINE)
        return status;
    const char *obstacle = impose_loader(*arguments);
    if (obstacle)
        return fail("%s", obstacle);
    if (wants_healthy && keep_only_healthy(*arguments, limit_s) != EXIT_FINE)
        return EXIT_FAILED;
    if (selects && !wants_healthy)
        check_selection(*arguments);
    int error = system_execute(arguments);
    fail("cannot run %s: %s", quoted(*arguments), strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

const struct command run_command = {
    "run", command_run,
    "[--select GLOB] [--devices LIST] [--healthy] [--trace WORDS]\n"
    "           [--trace-file FILE] [--trace-format FORMAT] -- COMMAND...",
    "Run a program on this loader, with the drivers that it had. --healthy leaves out those\n"
    "    that fail the doctor's check. FORMAT is text, json or perfetto.",
    "clutch run --healthy --trace errors -- pytest"};
