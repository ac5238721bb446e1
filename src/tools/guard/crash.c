/* Names the kernels that were in flight when the process crashed. On a CPU, a kernel that goes astray takes
 * the process with it, often after overwriting much of the heap. So the last words neither allocate nor read
 * the heap: they come from a small static table that is kept up to date beforehand. */
#include "os/lock.h"
#include "os/watch.h"
#include "record/log.h"
#include "tools/guard/watch.h"

enum { MOST_LAUNCHES = 8, LONGEST_NAME = 64, LONGEST_PLACE = 3000 };

/* Changed under objects_lock. The latest is last. */
static struct launch {
    struct object *queue, *kernel; /* pinned */
    char name[LONGEST_NAME];
    char place[LONGEST_PLACE]; /* as the log's format has it */
} launches[MOST_LAUNCHES];
static atomic_uint launch_count;

/* Moves a text into a buffer that it will not outgrow. */
static void lend_room(struct text *text, char *room, size_t size)
{
    text->data = memcpy(room, text->data, text->length + 1);
    text->capacity = size;
    text->failed = true; /* which keeps it from allocating */
}

static void say_last_words(const char *signal_name)
{
    static char message_room[8192], line_room[32768];
    static struct text message, line;
    unsigned count = launch_count;
    if (!count)
        return;
    const char *place = launches[count - 1].place;
    text_init(&message);
    lend_room(&message, message_room, sizeof message_room);
    text_format(&message, "the process got %s while ", signal_name);
    for (unsigned i = 0; i < count; i++)
        text_format(&message, "%skernel \"%s\"", i ? " and " : "", launches[i].name);
    text_add(&message, count > 1 ? " were in flight; the word sync would tell which" : " was in flight");
    if (log_options.format == FORMAT_TEXT) {
        text_add(&message, " [crash-during-kernel], launched at ");
        text_add(&message, place);
    }
    log_line_begin(&line, "cause", "crash-during-kernel", 'i', os_monotonic_ns());
    lend_room(&line, line_room, sizeof line_room);
    log_line_add_message(&line, message.data);
    if (log_options.format != FORMAT_TEXT) {
        text_add(&line, ",\"rule\":\"crash-during-kernel\",\"frames\":");
        text_add(&line, place);
        text_add(&line, log_options.format == FORMAT_JSON ? "}" : "}},");
    }
    text_add_char(&line, '\n');
    locks_stop_waiting();
    log_write(line.data, line.length);
}

static void remove_inlock(unsigned position)
{
    object_unpin(launches[position].queue);
    object_unpin(launches[position].kernel);
    launch_count--;
    memmove(&launches[position], &launches[position + 1], (launch_count - position) * sizeof *launches);
}

static void write_place(struct launch *launch, const struct place *place)
{
    struct text text;
    text_init(&text);
    (log_options.format == FORMAT_TEXT ? place_add_brief : place_add_json)(&text, place);
    if (!text.failed && text.length < sizeof launch->place)
        memcpy(launch->place, text.data, text.length + 1);
    text_free(&text);
}

void crash_note_launch(struct call *call)
{
    static atomic_bool is_listening;
    struct launch launch = {CALL_OBJECT(call, command_queue), CALL_OBJECT(call, kernel), "", "[]"};
    if (!launch.queue || launch.queue->kind != ARG_QUEUE || !launch.kernel || !launch.kernel->name)
        return;
    /* By now the driver has set its own handlers, so that ours comes first. */
    if (!atomic_exchange(&is_listening, true)) {
        os_stay_resident();
        os_on_crash(say_last_words);
    }
    memcpy(launch.name, launch.kernel->name, strnlen(launch.kernel->name, LONGEST_NAME - 1));
    write_place(&launch, call_place(call));
    objects_lock();
    object_pin(launch.queue);
    object_pin(launch.kernel);
    for (unsigned i = launch_count; i--;)
        if (launches[i].queue == launch.queue && strcmp(launches[i].name, launch.name) == 0)
            remove_inlock(i);
    if (launch_count == MOST_LAUNCHES)
        remove_inlock(0);
    launches[launch_count] = launch;
    launch_count++;
    objects_unlock();
}

static bool is_in_flight_inlock(const struct launch *launch)
{
    const struct object *queue = launch->queue;
    for (unsigned i = 0; i < queue->queue.command_count; i++)
        if (queue->queue.commands[i].kernel == launch->kernel)
            return true;
    return queue->queue.unlisted != 0;
}

void crash_review(void)
{
    objects_lock();
    for (unsigned i = launch_count; i--;)
        if (!is_in_flight_inlock(&launches[i]))
            remove_inlock(i);
    objects_unlock();
}
