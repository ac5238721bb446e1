/* clutch doctor and clutch list. */
#include "cli/doctor/doctor.h"

#include "cli/commands/commands.h"

#include <limits.h>
#include <stdlib.h>

enum { LONGEST_LIMIT_S = 3600 };

bool take_timeout(char ***arguments, unsigned *seconds)
{
    const char *value;
    uint64_t number;
    if (!take_option(arguments, "--timeout", &value))
        return false;
    if (!span_to_number(span_of(value), LONGEST_LIMIT_S, &number) || !number)
        exit(usage_error("--timeout takes whole seconds, from 1 to %d", LONGEST_LIMIT_S));
    *seconds = (unsigned)number;
    return true;
}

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

struct options {
    bool is_strict, is_json, fixes;
    const char *target;
    char **command;
};

static int conclude(const struct checkup *checkup, const struct options *options)
{
    const char *requirements = checkup->patient->requirements, *target = checkup->patient->target;
    unsigned devices = count_for_patient(checkup), problems = count_problems(checkup);
    bool is_ok = devices && !(options->is_strict && problems);
    const char *found = devices > 1 ? keep_format("%u devices work", devices)
                        : devices   ? "1 device works"
                                    : "No device works";
    if (options->is_json)
        present_json(checkup, is_ok);
    else
        present_text(checkup, keep_format("%s%s%s%s%s; %u problem%s.", found, *requirements ? " with " : "",
                                          requirements, target ? " for " : "", target ? target : "", problems,
                                          problems == 1 ? "" : "s"));
    return is_ok ? EXIT_FINE : EXIT_FAILED;
}

static int read_options(char **arguments, struct options *options, struct patient *patient)
{
    const char *more;
    while (*arguments && !options->command) {
        if (take_flag(&arguments, "--strict"))
            options->is_strict = true;
        else if (take_flag(&arguments, "--json"))
            options->is_json = true;
        else if (take_flag(&arguments, "--fix"))
            options->fixes = true;
        else if (take_flag(&arguments, "--verbose"))
            patient->is_verbose = true;
        else if (take_option(&arguments, "--require", &more))
            patient->requirements =
                keep_format("%s%s%s", patient->requirements, *patient->requirements ? "," : "", more);
        else if (take_timeout(&arguments, &patient->plan.limit_s))
            continue;
        else if (!options->target && take_flag(&arguments, "--"))
            options->command = arguments;
        else if (**arguments == '-' || options->target)
            return usage_error("doctor does not take %s", quoted(*arguments));
        else
            options->target = *arguments++;
    }
    struct span word;
    for (const char *list = patient->requirements; span_next_word(&list, &word);)
        if (!is_requirement(word))
            return usage_error(
                "--require takes gpu, cpu, accelerator, fp64 and a version such as 3.0, not \"%.*s\"",
                (int)word.length, word.start);
    return options->command && !*options->command ? usage_error("doctor needs a command after --")
                                                  : EXIT_FINE;
}

static int command_doctor(char **arguments)
{
    struct patient patient = {
        .plan = {.loader = own_loader(), .tests_kernels = true, .limit_s = DEFAULT_LIMIT_S},
        .requirements = ""};
    struct options options = {0};
    if (read_options(arguments, &options, &patient) != EXIT_FINE)
        return EXIT_USAGE;
    patient.target = options.command ? *options.command : options.target;
    const char *error = options.command ? inspect_command(&patient, options.command, options.is_json)
                                        : inspect_target(&patient, options.target);
    if (error)
        return usage_error("%s", error);
    for (struct list applied = {.capacity = 0};; patient.failures.count = 0) {
        struct checkup checkup = {.patient = &patient};
        if (!checkup_take(&checkup))
            return fail("%s", checkup.survey.failure);
        if (!options.fixes || !apply_next_fix(&checkup, &applied, options.is_json ? stderr : stdout))
            return conclude(&checkup, &options);
    }
}

static int command_list(char **arguments)
{
    struct patient patient = {.plan = {.loader = own_loader(), .limit_s = DEFAULT_LIMIT_S}};
    struct checkup checkup = {.patient = &patient};
    bool is_json = false;
    while (*arguments) {
        if (take_flag(&arguments, "--json"))
            is_json = true;
        else if (!take_timeout(&arguments, &patient.plan.limit_s))
            return usage_error("list does not take %s", quoted(*arguments));
    }
    enter_python_environment();
    checkup.survey = survey_take(&patient.plan);
    if (checkup.survey.failure)
        return fail("%s", checkup.survey.failure);
    bool has_device = checkup.survey.devices.count > 0;
    if (is_json)
        present_json(&checkup, has_device);
    else
        present_table(&checkup.survey);
    return has_device ? EXIT_FINE : fail("there is no device; `clutch doctor` says why");
}

const struct command doctor_command = {
    "doctor", command_doctor,
    "[--require LIST] [--strict] [--fix] [--verbose] [--json]\n"
    "              [--timeout SECONDS] [TARGET | -- COMMAND...]",
    "Run a kernel on each device, explain each problem, and try each fix before showing it.\n"
    "    Exits 0 if a device works and meets LIST (gpu, cpu, accelerator, fp64, 3.0);\n"
    "    with --strict, only if there is also no problem. TARGET is a program, a library\n"
    "    or a Python environment to judge; a COMMAND is run first. --fix applies the tried\n"
    "    fixes that lie in your own folder.",
    "clutch doctor --require gpu,fp64 --strict"};

const struct command list_command = {"list", command_list, "[--json] [--timeout SECONDS]",
                                     "List the devices, and the time that each driver takes to start.",
                                     "clutch list"};
