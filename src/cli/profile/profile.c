/* clutch profile. */
#include "cli/profile/profile.h"

#include <errno.h>
#include <inttypes.h>

enum { DEFAULT_THRESHOLD_PERCENT = 25, LARGEST_THRESHOLD_PERCENT = 100000 };

static const struct flag timeline_flag = {"-o", "FILE",
                                          .help = "Write a timeline of all processes, for Perfetto."};
static const struct flag json_flag = {
    "--json", .help = "Print the report to stdout, as JSON. The job's own stdout then goes to stderr."};
static const struct flag baseline_flag = {
    "--baseline", "OLD.json",
    .help = "Compare with an earlier --json report, and fail if a kernel is slower."};
static const struct flag judge_flag = {
    "--judge", "WHAT", .choices = "times counts all",
    .help = "What can fail the comparison: times (the default), counts or all. The counts are launches, "
            "bytes moved, builds, blocking calls and peak memory, which repeat exactly on a busy machine."};
static const struct flag threshold_flag = {
    "--threshold", "PERCENT", .help = "The change of a kernel's time that is tolerated. The default is 25."};
static const struct flag count_threshold_flag = {
    "--count-threshold", "PERCENT", .help = "The change of a count that is tolerated. The default is 0."};
static const struct flag programs_flag = {
    "--save-programs", "DIR", .help = "Keep each program's source, options and build log in this folder."};

static bool read_percent(const struct flag *flag, unsigned *percent)
{
    if (!flag_is_given(flag))
        return true;
    struct span digits = span_of(flag_value(flag));
    uint64_t number;
    digits.length -= span_ends_with(digits, "%");
    if (!span_to_number(digits, LARGEST_THRESHOLD_PERCENT, &number))
        return !usage_error("%s takes a whole number of percent", flag->name);
    *percent = (unsigned)number;
    return true;
}

static int read_baseline_flags(struct baseline *baseline)
{
    static const struct flag *const dependents[] = {&judge_flag, &threshold_flag, &count_threshold_flag};
    const char *judged = flag_is_given(&judge_flag) ? flag_choice(&judge_flag) : "times";
    *baseline = (struct baseline){.path = flag_value(&baseline_flag),
                                  .threshold_percent = DEFAULT_THRESHOLD_PERCENT,
                                  .judges_times = strcmp(judged, "counts") != 0,
                                  .judges_counts = strcmp(judged, "times") != 0};
    for (size_t i = 0; i < COUNT_OF(dependents); i++)
        if (flag_is_given(dependents[i]) && !baseline->path)
            return usage_error("%s needs --baseline", dependents[i]->name);
    return read_percent(&threshold_flag, &baseline->threshold_percent) &&
                   read_percent(&count_threshold_flag, &baseline->count_threshold_percent)
               ? EXIT_FINE
               : EXIT_USAGE;
}

/* Whatever can be refused is refused before a long job has run. */
static int check_files(struct baseline *baseline)
{
    const char *timeline = flag_value(&timeline_flag), *programs = flag_value(&programs_flag);
    const char *refusal = baseline->path ? baseline_read(baseline) : NULL;
    if (refusal)
        return fail("%s", refusal);
    int error = timeline ? writing_error(timeline) : 0;
    if (error)
        return fail("cannot write %s: %s", timeline, strerror(error));
    error = programs ? os_make_folders(programs) : 0;
    return error ? fail("cannot make the folder %s: %s", programs, strerror(error)) : EXIT_FINE;
}

/* A timeline is large, and TMPDIR is often small. So its parts gather beside the file, if a folder can be
 * made there. */
static const char *make_staging_folder(const struct job *job, const char *timeline)
{
    const char *folder = keep_format("%s.parts-%" PRIu64, absolute(timeline), os_process_id());
    const bool is_device =
        os_file_kind(timeline) == OS_SPECIAL || strncmp(folder, "/dev/", strlen("/dev/")) == 0;
    return !is_device && os_file_kind(folder) == OS_MISSING && os_make_folders(folder) == 0 ? folder
                                                                                            : job->folder;
}

static int write_timeline(struct profile *profile, const struct job *staging, const char *path)
{
    FILE *file = fopen(path, "wb");
    const uint64_t arrived = file ? gather_timelines(staging, file) : 0,
                   sent = profile->ledger->totals->timeline_bytes;
    bool has_failed = !file || ferror(file);
    has_failed |= file && fclose(file) != 0;
    if (!has_failed && arrived >= sent)
        return EXIT_FINE;
    const char *problem = has_failed ? keep_format("cannot write %s: %s", path, strerror(errno))
                                     : keep_format("the timeline in %s lacks %s of its %s, which could not "
                                                   "be written to %s (is its disk full?)",
                                                   path, figure_of_bytes(sent - arrived).text,
                                                   figure_of_bytes(sent).text, staging->folder);
    add_hint(profile, "problem", problem);
    return fail("%s", problem);
}

static void print_json(const struct profile *profile)
{
    struct text json;
    text_init(&json);
    write_profile_json(profile, &json);
    puts(json.data);
    text_free(&json);
}

static int report(struct profile *profile, const struct job *staging)
{
    const char *timeline = flag_value(&timeline_flag), *failure;
    gather_ledgers(profile);
    find_hints(profile);
    int status = timeline ? write_timeline(profile, staging, timeline) : EXIT_FINE;
    if (profile->baseline.path)
        baseline_compare(profile);
    if (flag_is_given(&json_flag))
        print_json(profile);
    else
        print_profile_text(profile, stderr);
    if (timeline && status == EXIT_FINE && !flag_is_given(&json_flag))
        fprintf(stderr, "\nThe timeline is in %s. Open it at https://ui.perfetto.dev.\n",
                printable(timeline));
    LIST_EACH (failure, &profile->baseline.failures)
        status = fail("%s", failure);
    return job_exit_status(&profile->job) ? job_exit_status(&profile->job) : status;
}

static int profile_job(char **command)
{
    static struct profile profile;
    const char *timeline = flag_value(&timeline_flag);
    profile.job.command = command;
    profile.job.words = timeline ? "profile,timeline" : "profile";
    profile.job.stdout_is_taken = flag_is_given(&json_flag);
    int status = read_baseline_flags(&profile.baseline);
    if (status == EXIT_FINE)
        status = check_files(&profile.baseline);
    if (status == EXIT_FINE)
        status = job_prepare(&profile.job);
    if (status != EXIT_FINE)
        return status;

    const struct job staging = {.folder = timeline ? make_staging_folder(&profile.job, timeline) : NULL};
    system_set_variable(PROFILE_FOLDER_VARIABLE, profile.job.folder);
    system_set_variable(TIMELINE_FOLDER_VARIABLE, staging.folder);
    if (flag_is_given(&programs_flag))
        system_set_variable(PROGRAMS_VARIABLE, absolute(flag_value(&programs_flag)));
    status = job_run(&profile.job);
    if (status == EXIT_FINE)
        status = report(&profile, &staging);
    job_remove(&staging);
    job_remove(&profile.job);
    return status;
}

const struct subcommand profile_subcommand = {
    .name = "profile",
    .run = profile_job,
    .operands = "-- COMMAND...",
    .takes_job = true,
    .help = "Run a job, and show the device time of each kernel and each kind of transfer, and the time of "
            "each build.",
    .example = "clutch profile -o timeline.json -- python train.py",
    .flags = FLAGS(&timeline_flag, &json_flag, &baseline_flag, &judge_flag, &threshold_flag,
                   &count_threshold_flag, &programs_flag, JOB_FLAGS),
};
