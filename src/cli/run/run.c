/* clutch run. */
#include "cli/job/choice.h"
#include "cli/job/job.h"
#include "record/log.h"

static const char *trace_words(void)
{
    const char *words = "all";
    for (size_t i = 0; i < TOPIC_COUNT; i++)
        words = keep_format("%s %s", words, topic_words[i].word);
    return words;
}

static const struct flag trace_flag = {
    "--trace", "WORDS",
    "What to log, as in OCL_ICD_DEBUG: calls, errors or summary, say. The word help lists all.",
    .find_choices = trace_words};
static const struct flag trace_file_flag = {
    "--trace-file", "FILE", .help = "Log to this file instead of stderr. %p stands for the process id."};
static const struct flag trace_format_flag = {"--trace-format", "FORMAT", "text, json or perfetto.",
                                              .choices = "text json perfetto"};

/* The command may change its folder, and a log that cannot be opened would go unnoticed until the end. */
static int settle_log(bool has_log_option)
{
    const char *file = system_variable("OCL_ICD_DEBUG_FILE");
    bool is_traced = system_variable("OCL_ICD_DEBUG") || system_variable("OCL_ICD_ENABLE_TRACE") ||
                     system_variable("OCL_ICD_LIKE");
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

static int run_program(char **command)
{
    set_from_flag("OCL_ICD_DEBUG", &trace_flag);
    set_from_flag("OCL_ICD_DEBUG_FILE", &trace_file_flag);
    set_from_flag("OCL_ICD_DEBUG_FORMAT", &trace_format_flag);
    choose_likeness();
    if (system_variable("OCL_ICD_LIKE") || system_variable("OCL_ICD_DEBUG"))
        offer_rewriter();
    int status = settle_log(flag_is_given(&trace_file_flag) || flag_is_given(&trace_format_flag));
    if (status == EXIT_FINE)
        status = choose_drivers(*command, driver_limit_s());
    return status == EXIT_FINE ? job_cannot_start(*command, system_execute(command)) : status;
}

const struct subcommand run_subcommand = {
    .name = "run",
    .run = run_program,
    .operands = "-- COMMAND...",
    .takes_job = true,
    .help = "Run a program on this loader, with the drivers that it had.",
    .example = "clutch run --healthy --trace errors -- pytest",
    .flags = FLAGS(CHOICE_FLAGS, &like_flag, &trace_flag, &trace_file_flag, &trace_format_flag,
                   &driver_timeout_flag),
};
