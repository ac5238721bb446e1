/* clutch check. */
#include "cli/check/alarm.h"
#include "cli/check/collection.h"
#include "cli/check/deep.h"
#include "cli/check/formats.h"
#include "cli/check/outputs.h"
#include "cli/check/rules.h"

static const struct flag strict_flag = {
    "--strict",
    .help = "Also fail on a warning, if no process was checked, or if a checked one is left running."};
static const struct flag ignore_flag = {
    "--ignore", "RULES", "Leave out these rules. They are globs, separated by commas. It may be repeated.",
    .find_choices = rule_names};
static const struct flag kernels_flag = {
    "--kernels", "WHAT",
    "What to look for inside kernels: all (the default), bounds (only accesses outside an object) or none.",
    .choices = "none bounds all"};
static const struct flag sync_flag = {
    "--sync", .help = "Wait after each command, so that a fault or a crash names its own kernel."};
static const struct flag deep_flag = {
    "--deep", .help = "Run the job on the simulator Oclgrind, which is slow, instead of your driver."};
static const struct flag json_flag = {
    "--json", .help = "Print the report to stdout, as JSON. The job's own stdout then goes to stderr."};

static int read_policy(struct policy *policy)
{
    struct list ignored = flag_values(&ignore_flag), files = flag_values(&suppressions_flag);
    const char *path, *text;
    policy->ignored_rules = joined(&ignored, ",");
    policy->is_strict = flag_is_given(&strict_flag);
    policy->is_deep = flag_is_given(&deep_flag);
    LIST_EACH (path, &files) {
        const char *fault = suppressions_read(&policy->suppressions, path, &text);
        if (fault)
            return usage_error("%s", fault);
    }
    return EXIT_FINE;
}

static void set_tools(const struct report *report)
{
    enum { USUAL_WAIT_S = 5 };
    unsigned limit_s = report->job->limit_s;
    bool is_deep = report->policy.is_deep;
    /* A wait that runs into the time limit must have been reported before it. */
    if (limit_s && limit_s < 2 * USUAL_WAIT_S && !system_variable("OCL_ICD_CHECK_WAIT"))
        system_set_variable("OCL_ICD_CHECK_WAIT", keep_format("%u", (limit_s + 1) / 2));
    /* A program from pyopencl's cache of binaries has no source, and so no names for its arguments. */
    if (!system_variable("PYOPENCL_NO_CACHE"))
        system_set_variable("PYOPENCL_NO_CACHE", "1");
    system_set_variable("CLUTCH_CHECK_SYNC", flag_is_given(&sync_flag) || is_deep ? "1" : NULL);
    system_set_variable("CLUTCH_CHECK_DEEP", is_deep ? "1" : NULL);
    system_set_variable("CLUTCH_CHECK_COMMAND", system_own_program());
    offer_rewriter();
}

static void print(FILE *out, void (*add)(struct text *out, const struct report *report),
                  const struct report *report)
{
    struct text text;
    text_init(&text);
    add(&text, report);
    fputs(text.data, out);
    text_free(&text);
}

/* The printing comes last, since a reader that has gone ends this command. */
static int conclude(struct report *report)
{
    report_group(report);
    note_unknown_rules(&report->notes, "--ignore", report->policy.ignored_rules);
    suppressions_review(&report->policy.suppressions, &report->notes);
    if (keep_ran_out())
        report_loss(report, "This command ran out of memory while it read the findings.");
    bool has_failed = outputs_write(report) != EXIT_FINE || report_fails(report);
    /* The job's own last line may lack its end. */
    if (system_variable("GITHUB_ACTIONS")) {
        fputc('\n', stderr);
        print(stderr, report_add_annotations, report);
    }
    if (flag_is_given(&json_flag))
        print(stdout, report_add_json, report);
    else
        print(stderr, report_add_text, report);
    int status = job_exit_status(report->job);
    return status == EXIT_FINE && has_failed ? EXIT_FAILED : status;
}

static int run_and_collect(struct job *job, struct report *report)
{
    int status = collection_start(report);
    set_tools(report);
    if (status == EXIT_FINE && report->policy.is_deep)
        status = deep_start(job);
    if (status == EXIT_FINE)
        status = job_run(job);
    if (status == EXIT_FINE)
        collection_finish(report);
    return status;
}

static int check_job(char **command)
{
    struct job job = {.command = command, .stdout_is_taken = flag_is_given(&json_flag)};
    struct report report = {.job = &job};
    if (flag_choice(&kernels_flag))
        system_set_variable("OCL_ICD_CHECK_KERNELS", flag_value(&kernels_flag));
    choose_likeness();
    int status = read_policy(&report.policy);
    if (status == EXIT_FINE)
        status = outputs_prepare();
    if (status == EXIT_FINE)
        status = job_prepare(&job);
    if (status == EXIT_FINE)
        status = run_and_collect(&job, &report);
    alarm_remove();
    job_remove(&job);
    return status == EXIT_FINE ? conclude(&report) : status;
}

const struct subcommand check_subcommand = {
    .name = "check",
    .run = check_job,
    .operands = "-- COMMAND...",
    .takes_job = true,
    .help =
        "Run a job and report its OpenCL mistakes, with files and lines. It fails if the job fails, has a "
        "finding, or may have lost one.",
    .example = "clutch check --strict --output clutch.sarif -- pytest",
    .flags = FLAGS(&strict_flag, &ignore_flag, &suppressions_flag, &write_suppressions_flag, &output_flag,
                   &json_flag, &kernels_flag, &like_flag, &sync_flag, &deep_flag, JOB_FLAGS),
};
