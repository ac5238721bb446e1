/* clutch doctor and clutch list. */
#include "cli/doctor/doctor.h"

#include "api/api.h"
#include "cli/commands/commands.h"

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

static bool is_requirement(struct span word)
{
    return span_is(word, "gpu") || span_is(word, "cpu") || span_is(word, "accelerator") ||
           span_is(word, "fp64") || (word.length == strlen("3.0") && api_version_number(word.start));
}

static bool meets(const struct seen_device *device, const char *requirements)
{
    unsigned version = api_reported_version(device->version);
    for (struct span word; span_next_word(&requirements, &word);) {
        unsigned needed = api_version_number(word.start);
        if (needed                  ? version < needed
            : span_is(word, "fp64") ? !device->has_fp64
                                    : !span_is(word, device->type))
            return false;
    }
    return device_works(device);
}

static unsigned count_suitable(const struct survey *survey, const char *requirements)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    unsigned count = 0;
    LIST_EACH (platform, &survey->platforms)
        LIST_EACH (device, &platform->devices)
            count += meets(device, requirements);
    return count;
}

static unsigned count_problems(const struct checkup *checkup)
{
    const struct diagnosis *diagnosis;
    unsigned count = 0;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        count += diagnosis->severity == PROBLEM;
    return count;
}

static int conclude(const struct checkup *checkup, const char *requirements, bool is_strict, bool is_json)
{
    unsigned devices = count_suitable(&checkup->survey, requirements), problems = count_problems(checkup);
    bool is_ok = devices && !(is_strict && problems);
    const char *found = devices > 1 ? keep_format("%u devices work", devices)
                        : devices   ? "1 device works"
                                    : "No device works";
    if (is_json)
        present_json(checkup, is_ok);
    else
        present_text(checkup, keep_format("%s%s%s; %u problem%s.", found, *requirements ? " with " : "",
                                          requirements, problems, problems == 1 ? "" : "s"));
    return is_ok ? EXIT_FINE : EXIT_FAILED;
}

static int command_doctor(char **arguments)
{
    struct checkup checkup = {
        .plan = {.loader = own_loader(), .tests_kernels = true, .limit_s = DEFAULT_LIMIT_S}};
    const char *requirements = "", *more, *target = NULL;
    bool is_strict = false, is_json = false;
    if (take_option(&arguments, TRY_LOADER_OPTION, &more))
        return try_loader(more);
    while (*arguments) {
        if (take_flag(&arguments, "--strict"))
            is_strict = true;
        else if (take_flag(&arguments, "--json"))
            is_json = true;
        else if (take_option(&arguments, "--require", &more))
            requirements = *requirements ? keep_format("%s,%s", requirements, more) : more;
        else if (take_timeout(&arguments, &checkup.plan.limit_s))
            continue;
        else if (**arguments == '-' || target)
            return usage_error("doctor does not take %s", quoted(*arguments));
        else
            target = *arguments++;
    }
    struct span word;
    for (const char *list = requirements; span_next_word(&list, &word);)
        if (!is_requirement(word))
            return usage_error(
                "--require takes gpu, cpu, accelerator, fp64 and a version such as 3.0, not \"%.*s\"",
                (int)word.length, word.start);

    const char *error = inspect_target(&checkup, target);
    if (error)
        return usage_error("%s", error);
    checkup.survey = survey_take(&checkup.plan);
    if (checkup.survey.failure)
        return fail("%s", checkup.survey.failure);
    diagnose_environment(&checkup);
    diagnose_records(&checkup);
    diagnose_probe_cache(&checkup);
    diagnose_devices(&checkup);
    diagnose_machine(&checkup);
    return conclude(&checkup, requirements, is_strict, is_json);
}

static int command_list(char **arguments)
{
    struct checkup checkup = {.plan = {.loader = own_loader(), .limit_s = DEFAULT_LIMIT_S}};
    bool is_json = false;
    while (*arguments) {
        if (take_flag(&arguments, "--json"))
            is_json = true;
        else if (!take_timeout(&arguments, &checkup.plan.limit_s))
            return usage_error("list does not take %s", quoted(*arguments));
    }
    enter_python_environment();
    checkup.survey = survey_take(&checkup.plan);
    if (checkup.survey.failure)
        return fail("%s", checkup.survey.failure);
    const struct seen_record *seen;
    bool has_device = false;
    LIST_EACH (seen, &checkup.survey.records)
        has_device |= seen->device_count > 0;
    if (is_json)
        present_json(&checkup, has_device);
    else
        present_table(&checkup.survey);
    return has_device ? EXIT_FINE : fail("there is no device; `clutch doctor` says why");
}

const struct command doctor_command = {
    "doctor", command_doctor, "[--require LIST] [--strict] [--json] [--timeout SECONDS] [TARGET]",
    "Show every candidate, run a kernel on each device, and explain each problem.\n"
    "    Exits 0 if a device works and meets LIST (gpu, cpu, accelerator, fp64, 3.0);\n"
    "    with --strict, only if there is also no problem. TARGET is a program, a library\n"
    "    or a Python environment, whose loader is then identified.",
    "clutch doctor --require gpu,fp64 --strict"};

const struct command list_command = {"list", command_list, "[--json] [--timeout SECONDS]",
                                     "List the devices, and the time that each driver takes to start.",
                                     "clutch list"};
