/* clutch profile. */
#include "cli/profile/profile.h"
#include "cli/commands/commands.h"

#include <errno.h>
#include <stdlib.h>

enum { DEFAULT_THRESHOLD_PERCENT = 25, LARGEST_THRESHOLD_PERCENT = 100000 };

struct options {
    const char *timeline, *programs, *threshold;
    bool wants_json;
};

static bool parse_threshold(const char *text, unsigned *percent)
{
    struct span digits = span_of(text);
    uint64_t number;
    digits.length -= span_ends_with(digits, "%");
    if (!span_to_number(digits, LARGEST_THRESHOLD_PERCENT, &number))
        return false;
    *percent = (unsigned)number;
    return true;
}

static int parse(char **arguments, struct options *options, struct profile *profile)
{
    while (*arguments && **arguments == '-' && !take_flag(&arguments, "--")) {
        if (take_flag(&arguments, "--json"))
            options->wants_json = true;
        else if (!take_option(&arguments, "-o", &options->timeline) &&
                 !take_option(&arguments, "--save-programs", &options->programs) &&
                 !take_option(&arguments, "--baseline", &profile->baseline.path) &&
                 !take_option(&arguments, "--threshold", &options->threshold) &&
                 !take_timeout(&arguments, &profile->job.limit_s))
            return usage_error("profile does not take %s", quoted(*arguments));
    }
    if (!*arguments)
        return usage_error("profile needs a command");
    if (options->threshold && !profile->baseline.path)
        return usage_error("--threshold needs --baseline");
    if (options->threshold && !parse_threshold(options->threshold, &profile->baseline.threshold_percent))
        return usage_error("--threshold takes a whole number of percent");
    profile->job.command = arguments;
    profile->job.words = options->timeline ? "profile,timeline" : "profile";
    profile->job.stdout_is_taken = options->wants_json;
    return EXIT_FINE;
}

/* Appending shows whether the file can be written, without yet destroying an earlier timeline. */
static int try_writing(const char *path)
{
    bool was_missing = os_file_kind(path) == OS_MISSING;
    FILE *file = os_file_kind(path) == OS_SPECIAL ? NULL : fopen(path, "ab");
    int error = file || os_file_kind(path) == OS_SPECIAL ? 0 : errno;
    if (file)
        fclose(file);
    if (file && was_missing)
        system_remove(path);
    return error;
}

/* Whatever can be refused is refused before a long job has run. */
static int check_files(const struct options *options, struct baseline *baseline)
{
    const char *refusal = baseline->path ? baseline_read(baseline) : NULL;
    if (refusal)
        return fail("%s", refusal);
    int error = options->timeline ? try_writing(options->timeline) : 0;
    if (error)
        return fail("cannot write %s: %s", options->timeline, strerror(error));
    error = options->programs ? os_make_folders(options->programs) : 0;
    return error ? fail("cannot make the folder %s: %s", options->programs, strerror(error)) : EXIT_FINE;
}

static int write_timeline(const struct job *job, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (file)
        gather_timelines(job, file);
    bool has_failed = !file || ferror(file);
    has_failed |= file && fclose(file) != 0;
    return has_failed ? fail("cannot write %s: %s", path, strerror(errno)) : EXIT_FINE;
}

static int report(struct profile *profile, const struct options *options)
{
    gather_ledgers(profile);
    find_hints(profile);
    if (profile->baseline.path)
        baseline_compare(&profile->baseline, profile->ledger);
    if (options->wants_json)
        print_profile_json(profile, stdout);
    else
        print_profile_text(profile, stderr);

    int status = options->timeline ? write_timeline(&profile->job, options->timeline) : EXIT_FINE;
    if (options->timeline && status == EXIT_FINE && !options->wants_json)
        fprintf(stderr, "\nThe timeline is in %s. Open it at https://ui.perfetto.dev.\n",
                printable(options->timeline));
    if (profile->baseline.failure)
        status = fail("%s", profile->baseline.failure);
    return job_exit_status(&profile->job) ? job_exit_status(&profile->job) : status;
}

static int run_profile(char **arguments)
{
    static struct profile profile = {.baseline.threshold_percent = DEFAULT_THRESHOLD_PERCENT};
    struct options options = {.wants_json = false};
    int status = parse(arguments, &options, &profile);
    if (status == EXIT_FINE)
        status = check_files(&options, &profile.baseline);
    if (status == EXIT_FINE)
        status = job_prepare(&profile.job);
    if (status != EXIT_FINE)
        return status;

    system_set_variable(PROFILE_FOLDER_VARIABLE, profile.job.folder);
    if (options.programs)
        system_set_variable(PROGRAMS_VARIABLE, absolute(options.programs));
    status = job_run(&profile.job);
    if (status == EXIT_FINE)
        status = report(&profile, &options);
    job_remove(&profile.job);
    return status;
}

const struct command profile_command = {
    "profile", run_profile,
    "[-o FILE] [--json] [--baseline OLD.json [--threshold PERCENT]] [--save-programs DIR]\n"
    "               [--timeout SECONDS] -- COMMAND...",
    "Run a job, and show the device time of each kernel and each kind of transfer.\n"
    "    -o writes a timeline for Perfetto. --baseline fails if a kernel is slower than in an\n"
    "    earlier --json report. --save-programs keeps each program's source, options and build log.",
    "clutch profile -o timeline.json -- python train.py"};
