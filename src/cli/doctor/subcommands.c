/* clutch doctor and clutch list. */
#include "cli/doctor/apply.h"
#include "cli/doctor/report/report.h"
#include "cli/doctor/steps/steps.h"
#include "cli/doctor/target/target.h"

#include "cli/drivers.h"
#include "cli/like/like.h"
#include "cli/usage/subcommand.h"

#include <limits.h>

static const struct flag require_flag = {"--require", "LIST",
                                         "Exit with 0 only if a device meets all of these: gpu, cpu, "
                                         "accelerator, fp64, or a lowest version such as 3.0.",
                                         .choices = "gpu cpu accelerator fp64"};
static const struct flag strict_flag = {"--strict", .help = "Also fail if there is any problem."};
static const struct flag fix_flag = {"--fix", .help = "Apply the tried fixes that lie in your own folder."};
static const struct flag verbose_flag = {
    "--verbose", .help = "Also show the search path, and the details that need no action."};
static const struct flag json_flag = {"--json",
                                      .help = "Print JSON, with the limits and features of each device."};
static const struct flag profiles_flag = {
    "--profiles",
    .help = "List the built-in profiles for --like instead, or show what is read from each PROFILE."};

/* What counts for a target is what it would get, on the worst of its loaders. */
static unsigned count_for_patient(const struct checkup *checkup)
{
    const struct patient *patient = checkup->patient;
    const struct loader_use *use;
    bool is_on_clutch = !patient->target || !patient->loader_uses.count;
    unsigned count = UINT_MAX;
    LIST_EACH (use, &patient->loader_uses) {
        is_on_clutch |= !use->is_surveyed;
        if (patient->target && use->is_surveyed && count_suitable(patient, &use->survey) < count)
            count = count_suitable(patient, &use->survey);
    }
    if (is_on_clutch && count_suitable(patient, &checkup->survey) < count)
        count = count_suitable(patient, &checkup->survey);
    return patient->lacks_loader ? 0 : count;
}

static unsigned count_problems(const struct checkup *checkup)
{
    const struct diagnosis *diagnosis;
    unsigned count = 0;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        count += diagnosis->severity == PROBLEM;
    return count;
}

static int conclude(const struct checkup *checkup)
{
    const char *requirements = checkup->patient->requirements, *target = checkup->patient->target;
    unsigned devices = count_for_patient(checkup), problems = count_problems(checkup);
    bool is_ok = devices && !(flag_is_given(&strict_flag) && problems);
    const char *found = devices > 1 ? keep_format("%u devices work", devices)
                        : devices   ? "1 device works"
                                    : "No device works";
    if (flag_is_given(&json_flag))
        present_json(checkup, is_ok);
    else
        present_text(checkup, keep_format("%s%s%s%s%s; %u problem%s.", found, *requirements ? " with " : "",
                                          requirements, target ? " for " : "", target ? target : "", problems,
                                          problems == 1 ? "" : "s"));
    return is_ok ? EXIT_FINE : EXIT_FAILED;
}

static int check_usage(const struct patient *patient, char *const *operands)
{
    struct span word;
    for (const char *list = patient->requirements; span_next_word(&list, &word);)
        if (!is_requirement(word))
            return usage_error(
                "--require takes gpu, cpu, accelerator, fp64 and a version such as 3.0, not \"%.*s\"",
                (int)word.length, word.start);
    if (operands_follow_dashes())
        return *operands ? EXIT_FINE : usage_error("doctor needs a command after --");
    return *operands && operands[1] ? usage_error("doctor does not take %s", quoted(operands[1])) : EXIT_FINE;
}

static int run_doctor(char **operands)
{
    struct list requirements = flag_values(&require_flag);
    struct patient patient = {
        .plan = {.loader = own_loader(), .tests_kernels = true, .limit_s = driver_limit_s()},
        .requirements = joined(&requirements, ","),
        .is_verbose = flag_is_given(&verbose_flag),
        .target = *operands};
    bool is_json = flag_is_given(&json_flag);
    if (check_usage(&patient, operands) != EXIT_FINE)
        return EXIT_USAGE;
    const char *error = operands_follow_dashes() ? inspect_command(&patient, operands, is_json)
                                                 : inspect_target(&patient, *operands);
    if (error)
        return usage_error("%s", error);
    for (struct list applied = {.capacity = 0};; patient.failures.count = 0) {
        struct checkup checkup = {.patient = &patient};
        if (!checkup_take(&checkup))
            return fail("%s", checkup.survey.failure);
        if (!flag_is_given(&fix_flag) || !apply_next_fix(&checkup, &applied, is_json ? stderr : stdout))
            return conclude(&checkup);
    }
}

static int list_devices(void)
{
    struct patient patient = {.plan = {.loader = own_loader(), .limit_s = driver_limit_s()}};
    struct checkup checkup = {.patient = &patient};
    enter_python_environment();
    checkup.survey = survey_take(&patient.plan);
    if (checkup.survey.failure)
        return fail("%s", checkup.survey.failure);
    bool has_device = checkup.survey.devices.count > 0;
    if (flag_is_given(&json_flag))
        present_json(&checkup, has_device);
    else
        present_table(&checkup.survey);
    return has_device ? EXIT_FINE : fail("there is no device; `clutch doctor` says why");
}

static int run_list(char **operands)
{
    struct list profiles = {.capacity = 0};
    if (!flag_is_given(&profiles_flag))
        return *operands ? usage_error("list does not take %s", quoted(*operands)) : list_devices();
    for (; *operands; operands++)
        list_append(&profiles, *operands);
    return like_list(profiles.count ? joined(&profiles, ",") : NULL, flag_is_given(&json_flag));
}

const struct subcommand doctor_subcommand = {
    .name = "doctor",
    .run = run_doctor,
    .operands = "[TARGET | -- COMMAND...]",
    .help = "Run a kernel on each device, explain each problem, and try each fix before showing it. Exits "
            "with 0 if a device works. TARGET is a program, a library or a Python environment to judge; a "
            "COMMAND is run first.",
    .example = "clutch doctor --require gpu,fp64 --strict",
    .flags = FLAGS(&require_flag, &strict_flag, &fix_flag, &verbose_flag, &json_flag, &driver_timeout_flag),
};

const struct subcommand list_subcommand = {
    .name = "list",
    .run = run_list,
    .operands = "[PROFILE...]",
    .help = "List the devices, and the time that each driver takes to start.",
    .example = "clutch list",
    .flags = FLAGS(&json_flag, &profiles_flag, &driver_timeout_flag),
};
