/* Reads what the job's processes left in its folder. */
#include "cli/profile/profile.h"

static bool read_ledger(const char *path, struct ledger *ledger)
{
    FILE *file = fopen(path, "rb");
    bool is_whole = file && fread(ledger, sizeof *ledger, 1, file) == 1;
    if (file)
        fclose(file);
    return is_whole;
}

static void pass_on_problem(const struct json *event, void *profile)
{
    if (strcmp(json_string(event, "event"), "problem") == 0)
        add_hint(profile, "problem", keep_string(json_string(event, "message")));
}

void gather_ledgers(struct profile *profile)
{
    struct ledger *part = allocate(sizeof *part);
    struct list paths = job_files(&profile->job, LEDGER_SUFFIX);
    const char *path;
    profile->ledger = allocate(sizeof *profile->ledger);
    LIST_EACH (path, &paths)
        if (!read_ledger(path, part) || !ledger_add(profile->ledger, part))
            add_hint(
                profile, "problem",
                "a process is left out: its figures are damaged, or come from another version of Clutch");
    job_each_event(&profile->job, pass_on_problem, profile);
}

struct joining {
    FILE *out;
    bool has_event;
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
}

void gather_timelines(const struct job *job, FILE *out)
{
    struct joining joining = {out, false};
    struct list paths = job_files(job, TIMELINE_SUFFIX);
    const char *path;
    fputs("[", out);
    LIST_EACH (path, &paths)
        job_each_line(path, copy_event, &joining);
    fputs("\n]\n", out);
}
