#include "tools/device/profile/process.h"

#include "os/mapping.h"
#include "os/os.h"
#include "record/log.h"
#include "tools/tool.h"

#include <inttypes.h>
#include <stdlib.h>

static struct ledger *ledger;
static const char *job_folder, *timeline_folder;

const char *folder_of_variable(const char *name)
{
    const char *value = tool_variable(name);
    if (!value)
        return NULL;
    struct text path;
    text_init(&path);
    if (!os_path_is_absolute(value) && os_real_path(".", &path))
        text_add_char(&path, os_path_separator);
    text_add(&path, value);
    const char *folder = path.failed ? NULL : strdup(path.data);
    text_free(&path);
    return folder;
}

/* The time is part of the name, since a process keeps its id when it becomes another program. */
static void name_file(struct text *path, const char *folder, const char *suffix)
{
    text_format(path, "%s%c%" PRIu64 "-%" PRIu64 "%s", folder, os_path_separator, os_process_id(),
                os_monotonic_ns(), suffix);
}

bool job_timeline_name(struct text *path)
{
    if (job_folder)
        name_file(path, timeline_folder ? timeline_folder : job_folder, TIMELINE_SUFFIX);
    return job_folder != NULL;
}

/* A full disk can mostly still take an empty file, which tells the command that figures are missing. */
static void *new_page(size_t size)
{
    struct text path;
    void *page = NULL;
    text_init(&path);
    if (job_folder) {
        name_file(&path, job_folder, LEDGER_SUFFIX);
        page = os_map_new_file(path.data, size);
    }
    if (job_folder && !page && os_write_file(path.data, "", 0, false) != 0)
        log_message("problem", "the profile lacks figures of process %" PRIu64 ", which cannot write %s",
                    os_process_id(), path.data);
    text_free(&path);
    return page ? page : calloc(1, size);
}

struct ledger *ledger_inlock(void)
{
    if (!ledger && (ledger = ledger_new(new_page))) {
        ledger->totals->processes = 1;
        ledger->totals->start_up_ns = log_is_in_forked_child() ? 0 : tools_host.start_up_ns;
    }
    return ledger;
}

struct totals *totals_inlock(void)
{
    static struct totals unreported;
    return ledger_inlock() ? ledger->totals : &unreported;
}

bool ledger_exists_inlock(void)
{
    return ledger != NULL;
}

void ledger_leave_inlock(void)
{
    ledger = NULL;
}

void process_start(void)
{
    job_folder = folder_of_variable(PROFILE_FOLDER_VARIABLE);
    timeline_folder = folder_of_variable(TIMELINE_FOLDER_VARIABLE);
}
