#include "tools/report/folder.h"

#include "os/lock.h"
#include "tools/tool.h"

#include <errno.h>
#include <stdio.h>

static struct lock lock;
static struct text path, alarm_path;
static size_t folder_length; /* of the start of `path` */
static struct os_output output;
static uint64_t owner; /* the process that opened `output` */
static bool has_raised_alarm;

/* The alarm is a named pipe, which needs no room on a disk and is open to children of another user. A process
 * that has no descriptor left for it removes it instead, which the command notices too. */
static void raise_alarm_inlock(int error)
{
    struct os_output pipe;
    char message[64];
    if (has_raised_alarm || !alarm_path.length)
        return;
    has_raised_alarm = true;
    int length = snprintf(message, sizeof message, "%llu %d\n", (unsigned long long)os_process_id(), error);
    if (os_output_open(&pipe, alarm_path.data, "") != 0) {
        remove(alarm_path.data);
        return;
    }
    os_output_write(&pipe, message, (size_t)length);
    os_output_close(&pipe);
}

/* A forked child gets a file of its own. A daemon closes all descriptors, and may since have opened another
 * file under our number. */
static int open_inlock(void)
{
    bool is_open = owner && os_output_is_intact(&output);
    if (is_open && owner == os_process_id())
        return 0;
    if (is_open)
        os_output_close(&output);
    text_truncate(&path, folder_length);
    text_format(&path, "%c%llu.log", os_path_separator, (unsigned long long)os_process_id());
    int error = path.failed ? ENOMEM : os_output_open(&output, path.data, "");
    owner = error ? 0 : os_process_id();
    return error;
}

void folder_write(const struct text *line)
{
    lock_take(&lock);
    int error = line->failed ? ENOMEM : open_inlock();
    if (!error)
        error = os_output_write(&output, line->data, line->length);
    if (error)
        raise_alarm_inlock(error);
    lock_release(&lock);
}

static void continue_in_child(void)
{
    lock_release(&lock);
}

bool folder_start(void)
{
    const char *name = tool_variable("CLUTCH_CHECK_FOLDER"), *alarm = tool_variable("CLUTCH_CHECK_ALARM");
    if (!name)
        return false;
    text_init(&path);
    text_init(&alarm_path);
    text_add(&path, name);
    folder_length = path.length;
    text_add(&alarm_path, alarm ? alarm : "");
    os_on_fork(NULL, NULL, continue_in_child);
    return true;
}
