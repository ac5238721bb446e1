/* Reads what the job's processes left in its folder. */
#include "cli/profile/profile.h"

#include <stdlib.h>

static void pass_on_problem(const struct json *event, void *profile)
{
    if (strcmp(json_string(event, "event"), "problem") == 0)
        add_hint(profile, "problem", keep_string(json_string(event, "message")));
}

static bool add_page(struct ledger *sum, const char *path, char *room)
{
    FILE *file = os_file_kind(path) == OS_REGULAR ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(room, 1, LARGEST_PAGE, file) : 0;
    if (file)
        fclose(file);
    return ledger_add_page(sum, room, size);
}

void gather_ledgers(struct profile *profile)
{
    char *room = allocate(LARGEST_PAGE);
    struct list paths = job_files(&profile->job, LEDGER_SUFFIX);
    const char *path;
    profile->ledger = ledger_new(allocate);
    if (!profile->ledger)
        exit(fail("out of memory"));
    LIST_EACH (path, &paths)
        profile->lacks_figures |= !add_page(profile->ledger, path, room);
    if (profile->lacks_figures)
        add_hint(
            profile, "problem",
            keep_format("figures are left out: a process could not write them to %s (is its disk full?), or "
                        "they are damaged, or come from another version of Clutch",
                        profile->job.folder));
    if (os_file_kind(profile->job.folder) != OS_FOLDER) {
        profile->lacks_figures = true;
        add_hint(profile, "problem",
                 keep_format("figures are left out: the job removed their folder, %s", profile->job.folder));
    }
    job_each_event(&profile->job, pass_on_problem, profile);
}

struct joining {
    FILE *out;
    bool has_event;
    uint64_t bytes;
};

/* Each event of a process's timeline is a line that ends in a comma. */
static void copy_event(const char *line, size_t length, void *context)
{
    struct joining *joining = context;
    if (length < strlen("{},") || line[0] != '{' || strcmp(line + length - strlen("},"), "},") != 0)
        return;
    fputs(joining->has_event ? ",\n" : "\n", joining->out);
    fwrite(line, 1, length - 1, joining->out);
    joining->has_event = true;
    joining->bytes += length + 1;
}

/* Each part is removed at once, so that the disk need not hold everything twice. */
uint64_t gather_timelines(const struct job *staging, FILE *out)
{
    struct joining joining = {out, false, 0};
    struct list paths = job_files(staging, TIMELINE_SUFFIX);
    const char *path;
    fputs("[", out);
    LIST_EACH (path, &paths) {
        job_each_line(path, copy_event, &joining);
        system_remove(path);
    }
    fputs("\n]\n", out);
    return joining.bytes;
}
