#include "tools/device/profile/process.h"

#include "os/lock.h"
#include "os/mapping.h"
#include "record/log.h"
#include "tools/tool.h"

#include <inttypes.h>
#include <stdlib.h>

static struct lock lock;
static struct ledger *ledger;
static const char *job_folder;

void profile_lock(void)
{
    lock_take(&lock);
}

void profile_unlock(void)
{
    lock_release(&lock);
}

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
bool job_file_name(struct text *path, const char *suffix)
{
    if (job_folder)
        text_format(path, "%s%c%" PRIu64 "-%" PRIu64 "%s", job_folder, os_path_separator, os_process_id(),
                    os_monotonic_ns(), suffix);
    return job_folder != NULL;
}

struct ledger *ledger_inlock(void)
{
    if (ledger)
        return ledger;
    struct text path;
    text_init(&path);
    if (job_file_name(&path, LEDGER_SUFFIX))
        ledger = os_map_new_file(path.data, sizeof *ledger);
    if (path.length && !ledger)
        log_message("problem", "the profile lacks process %" PRIu64 ", which cannot write %s",
                    os_process_id(), path.data);
    text_free(&path);
    if (!ledger)
        ledger = calloc(1, sizeof *ledger);
    if (ledger) {
        ledger->processes = 1;
        ledger->start_up_ns = log_is_in_forked_child() ? 0 : tools_host.start_up_ns;
        ledger->magic = LEDGER_MAGIC;
    }
    return ledger;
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
}
