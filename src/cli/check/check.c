/* clutch check. */
#include "cli/check/deep.h"

static const struct flag ignore_flag = {
    "--ignore", "RULES", .help = "Leave out these rules. They are globs, separated by commas."};
static const struct flag kernels_flag = {
    "--kernels", "WHAT",
    "What to look for inside kernels: all (the default), bounds (only accesses outside an object) or none.",
    .choices = "none bounds all"};
static const struct flag sync_flag = {
    "--sync", .help = "Wait after each command, so that a fault or a crash names its own kernel."};
static const struct flag deep_flag = {
    "--deep", .help = "Run the job on the simulator Oclgrind instead of your driver. It is slow."};
static const struct flag json_flag = {
    "--json", .help = "Print the report to stdout, as JSON. The job's own stdout then goes to stderr."};

/* A wait that runs into the time limit must have been reported before it. */
static void report_waits_in_time(const struct job *job)
{
    enum { USUAL_WAIT_S = 5 };
    if (job->limit_s && job->limit_s < 2 * USUAL_WAIT_S && !system_variable("OCL_ICD_CHECK_WAIT"))
        system_set_variable("OCL_ICD_CHECK_WAIT", keep_format("%u", (job->limit_s + 1) / 2));
}

static int run_and_report(struct job *job, struct report *report)
{
    report_waits_in_time(job);
    /* A program from pyopencl's cache of binaries has no source, and so no names for its arguments. */
    if (!system_variable("PYOPENCL_NO_CACHE"))
        system_set_variable("PYOPENCL_NO_CACHE", "1");
    int status = flag_is_given(&deep_flag) ? deep_start(job) : EXIT_FINE;
    if (status == EXIT_FINE)
        status = job_run(job);
    if (status != EXIT_FINE)
        return status;
    report_gather(report);
    if (flag_is_given(&deep_flag))
        deep_finish(report);
    if (flag_is_given(&json_flag))
        report_print_json(report, stdout);
    else
        report_print_text(report, stderr);
    status = job_exit_status(job);
    return status == EXIT_FINE && report->groups.count ? EXIT_FAILED : status;
}

static int check_job(char **command)
{
    if (flag_choice(&kernels_flag))
        system_set_variable("OCL_ICD_CHECK_KERNELS", flag_value(&kernels_flag));
    choose_likeness();
    offer_rewriter();
    struct list ignored = flag_values(&ignore_flag);
    struct job job = {.command = command,
                      .words = flag_is_given(&sync_flag) ? "check,sync" : "check",
                      .stdout_is_taken = flag_is_given(&json_flag)};
    struct report report = {.job = &job, .ignored_rules = joined(&ignored, ",")};
    int status = job_prepare(&job);
    if (status == EXIT_FINE)
        status = run_and_report(&job, &report);
    job_remove(&job);
    return status;
}

const struct subcommand check_subcommand = {
    .name = "check",
    .run = check_job,
    .operands = "-- COMMAND...",
    .takes_job = true,
    .help = "Run a job and report its OpenCL mistakes, with files and lines. It fails if the job fails or "
            "has any.",
    .example = "clutch check --ignore leak -- pytest",
    .flags = FLAGS(&ignore_flag, &kernels_flag, &like_flag, &sync_flag, &deep_flag, &json_flag, JOB_FLAGS),
};
