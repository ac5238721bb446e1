#include "cli/job/choice.h"

#include "cli/drivers.h"
#include "cli/examine/survey.h"
#include "cli/like/like.h"
#include "config/settings.h"

#include <stdlib.h>

const struct flag select_flag = {"--select", "GLOBS", "Load only the drivers with these names.",
                                 .find_choices = driver_names};
const struct flag devices_flag = {"--devices", "LIST",
                                  "Show only these devices: gpu, cpu, accelerator, a driver's name, or that "
                                  "name with an index, as in pocl:0.",
                                  "gpu cpu accelerator", driver_names};
const struct flag healthy_flag = {
    "--healthy", .help = "Run the doctor's test kernel first, and leave out the drivers that fail it."};
const struct flag like_flag = {
    "--like", "PROFILES",
    .help = "Stand in for smaller devices. Give names from `clutch list --profiles`, or files with clinfo's "
            "output, "
            "separated by commas. FILE#2 or FILE#TEXT picks a device by number or name."};

void choose_likeness(void)
{
    struct list profiles = flag_values(&like_flag);
    if (profiles.count && like_choose(joined(&profiles, ",")) != EXIT_FINE)
        exit(EXIT_USAGE);
}

void offer_rewriter(void)
{
    const char *beside = path_join(path_folder(system_own_program()), "clutch-rewrite");
    const char *found = system_is_program(beside) ? beside : find_program("clutch-rewrite");
    if (found && !system_variable("CLUTCH_REWRITER"))
        system_set_variable("CLUTCH_REWRITER", absolute(found));
}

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

void set_from_flag(const char *variable, const struct flag *flag)
{
    if (!flag_is_given(flag))
        return;
    struct entries complaints = {0};
    system_set_variable(variable, flag_value(flag));
    settings_read(&complaints);
    for (const struct entry *entry = complaints.first; entry; entry = entry->next)
        if (strcmp(entry->record.name, variable) == 0)
            exit(usage_error("%s: %s", flag->name, entry->record.reason));
}

int choose_drivers(const char *command, unsigned limit_s)
{
    /* The test kernels are no part of the job, so no tool may see them. */
    static const char *const tool_variables[] = {"OCL_ICD_DEBUG", "OCL_ICD_LIKE", "CLUTCH_CHECK_FOLDER",
                                                 "CLUTCH_CHECK_SYNC", "CLUTCH_PROFILE_FOLDER"};
    set_from_flag("OCL_ICD_SELECT", &select_flag);
    set_from_flag("OCL_ICD_VISIBLE_DEVICES", &devices_flag);
    const char *obstacle = impose_loader(command);
    if (obstacle)
        return fail("%s", obstacle);
    if (!flag_is_given(&healthy_flag)) {
        if (flag_is_given(&select_flag))
            check_selection(command);
        return EXIT_FINE;
    }
    struct list unset = {.capacity = 0};
    for (size_t i = 0; i < COUNT_OF(tool_variables); i++)
        list_append(&unset, tool_variables[i]);
    struct list undoing = change_variables(&unset);
    int status = keep_only_healthy(command, limit_s);
    change_variables(&undoing);
    return status;
}
