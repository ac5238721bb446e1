/* clutch check. */
#include "cli/check/deep.h"
#include "cli/commands/commands.h"

struct options {
    bool wants_json, is_deep, is_synchronous;
};

static int take_options(char ***arguments, struct options *options, struct job *job, struct report *report)
{
    const char *rules;
    while (**arguments && ***arguments == '-' && !take_flag(arguments, "--")) {
        if (take_flag(arguments, "--json"))
            options->wants_json = true;
        else if (take_flag(arguments, "--deep"))
            options->is_deep = true;
        else if (take_flag(arguments, "--sync"))
            options->is_synchronous = true;
        else if (take_option(arguments, "--ignore", &rules))
            report->ignored_rules =
                report->ignored_rules ? keep_format("%s,%s", report->ignored_rules, rules) : rules;
        else if (!take_timeout(arguments, &job->limit_s))
            return usage_error("check does not take %s", quoted(**arguments));
    }
    return **arguments ? EXIT_FINE : usage_error("check needs a command");
}

/* A wait that runs into the time limit must have been reported before it. */
static void report_waits_in_time(const struct job *job)
{
    enum { USUAL_WAIT_S = 5 };
    if (job->limit_s && job->limit_s < 2 * USUAL_WAIT_S && !system_variable("OCL_ICD_CHECK_WAIT"))
        system_set_variable("OCL_ICD_CHECK_WAIT", keep_format("%u", (job->limit_s + 1) / 2));
}

static int run_and_report(const struct options *options, struct job *job, struct report *report)
{
    report_waits_in_time(job);
    /* A program from pyopencl's cache of binaries has no source, and so no names for its arguments. */
    if (!system_variable("PYOPENCL_NO_CACHE"))
        system_set_variable("PYOPENCL_NO_CACHE", "1");
    int status = options->is_deep ? deep_start(job) : EXIT_FINE;
    if (status == EXIT_FINE)
        status = job_run(job);
    if (status != EXIT_FINE)
        return status;
    report_gather(report);
    if (options->is_deep)
        deep_finish(report);
    if (options->wants_json)
        report_print_json(report, stdout);
    else
        report_print_text(report, stderr);
    status = job_exit_status(job);
    return status == EXIT_FINE && report->groups.count ? EXIT_FAILED : status;
}

static int command_check(char **arguments)
{
    struct options options = {0};
    struct job job = {0};
    struct report report = {.job = &job};
    int status = take_options(&arguments, &options, &job, &report);
    if (status != EXIT_FINE)
        return status;
    job.command = arguments;
    job.words = options.is_synchronous ? "check,sync" : "check";
    job.stdout_is_taken = options.wants_json;
    status = job_prepare(&job);
    if (status == EXIT_FINE)
        status = run_and_report(&options, &job, &report);
    job_remove(&job);
    return status;
}

const struct command check_command = {
    "check", command_check, "[--json] [--ignore RULES] [--sync] [--deep] [--timeout SECONDS] -- COMMAND...",
    "Run a job and report its OpenCL mistakes, with files and lines. It fails if the job fails or has any.",
    "clutch check --ignore leak -- pytest"};
