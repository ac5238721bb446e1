#include "tools/device/profile/timeline.h"

#include "record/log.h"
#include "tools/device/profile/process.h"
#include "tools/model/watcher.h"

#include <inttypes.h>

enum {
    BUFFER_SIZE = 65536,
    /* A process may end by _exit right after a wait, as Python's workers do. Writing after every wait would
     * slow a loop of tiny launches, so two such writes are at least this far apart. */
    WRITE_GAP_NS = 1000000,
    FIRST_QUEUE_TRACK = 1000000000, /* above every thread's number */
    ARROW_IDS = 1000000000,         /* for each process */
};

/* Guarded by objects_lock. */
static struct text unwritten, path;
static uint64_t process_id, track_count, written_ns;
static bool is_open, has_finished;

static const char *own_folder;

static void name_own_file(void)
{
    if (job_timeline_name(&path))
        return;
    if (log_file_name(&path))
        text_add(&path, ".");
    else if (own_folder)
        text_format(&path, "%s%c", own_folder, os_path_separator);
    text_format(&path, "clutch-timeline-%" PRIu64 ".json", process_id);
    log_event("note", &(struct log_field){"path", path.data, 0}, 1, "the timeline goes to %s", path.data);
}

/* A file of its own is opened for each write, since the program may close any descriptor that it finds. */
static void write_own_file(void)
{
    static bool has_complained;
    struct os_output output;
    int error = os_output_open(&output, path.data, "[\n");
    if (!error) {
        os_output_write(&output, unwritten.data, unwritten.length);
        os_output_close(&output);
    } else if (!has_complained) {
        has_complained = true;
        log_message("problem", "cannot write the timeline to %s: %s", path.data, strerror(error));
    }
    /* The command compares this with what arrived, since a full disk takes no complaint either. */
    totals_inlock()->timeline_bytes += unwritten.length;
}

/* A line is unfinished if memory ran out, or if a signal handler has called exit. */
bool timeline_write_inlock(void)
{
    size_t length = unwritten.failed ? 0 : unwritten.length;
    while (length && unwritten.data[length - 1] != '\n')
        length--;
    text_truncate(&unwritten, length);
    if (length && log_options.format == FORMAT_PERFETTO)
        log_write(unwritten.data, length);
    else if (length)
        write_own_file();
    text_truncate(&unwritten, 0);
    unwritten.failed = false;
    written_ns = os_monotonic_ns();
    return length > 0;
}

/* The pieces of an event. All of them need the lock. */

static struct json_writer json = {.out = &unwritten, .style = JSON_COMPACT};

static void put_time(const char *key, uint64_t time_ns)
{
    json_put_decimal(&json, key, (int64_t)time_ns, 3);
}

/* The members that say what an event is, and where it belongs. Its strings last, and any but the first may be
 * NULL. */
struct label {
    uint64_t track;
    const char *phase, *category, *name;
};

/* A loop has few labels, and writing one costs more than the rest of its event. So what the writer has made
 * of each recent one is kept. */
static struct written_label {
    struct label label;
    size_t length;
    char text[200];
} written_labels[61];

static void put_label(struct label label)
{
    struct written_label *known =
        &written_labels[(label.track + (uintptr_t)label.phase + (uintptr_t)label.name) %
                        COUNT_OF(written_labels)];
    if (known->label.track == label.track && known->label.phase == label.phase &&
        known->label.category == label.category && known->label.name == label.name) {
        text_add_bytes(&unwritten, known->text, known->length);
        return;
    }
    const size_t start = unwritten.length;
    json_put_unsigned(&json, "pid", process_id);
    json_put_unsigned(&json, "tid", label.track);
    json_put_word(&json, "ph", label.phase);
    if (*label.phase == 'f') /* the arrow ends in the slice that holds its time, and not in the next */
        json_put_word(&json, "bp", "e");
    if (label.category)
        json_put_word(&json, "cat", label.category);
    if (label.name)
        json_put_string(&json, "name", label.name);
    if (unwritten.failed || unwritten.length - start > sizeof known->text)
        return;
    known->label = label;
    known->length = unwritten.length - start;
    memcpy(known->text, unwritten.data + start, known->length);
}

static void begin_line(uint64_t time_ns)
{
    json.needs_comma = false;
    json_begin_object(&json, NULL);
    put_time("ts", time_ns);
}

/* Closes the event, and its arguments if it has any. */
static void end_event(void)
{
    while (json.depth)
        json_end_object(&json);
    text_add(&unwritten, ",\n");
    if (unwritten.length >= BUFFER_SIZE || unwritten.failed || has_finished)
        timeline_write_inlock();
}

static void add_title(const char *what, uint64_t track, const char *title)
{
    begin_line(0);
    put_label((struct label){track, "M", NULL, what});
    json_begin_object(&json, "args");
    json_put_string(&json, "name", title);
    end_event();
}

/* This waits for the first event, so that a forked child which only becomes another program leaves no file.
 */
static void open_timeline(void)
{
    is_open = true;
    if (log_options.format != FORMAT_PERFETTO)
        name_own_file();
    struct text program;
    text_init(&program);
    /* On other systems than Linux the process stays unnamed. */
    if (os_read_file("/proc/self/comm", sizeof program.storage, &program) == 0) {
        text_truncate(&program, strcspn(program.data, "\n"));
        add_title("process_name", process_id, program.data);
    }
    text_free(&program);
}

static void begin_event(struct label label, uint64_t time_ns)
{
    if (!is_open)
        open_timeline();
    begin_line(time_ns);
    put_label(label);
}

static void begin_slice(uint64_t track, struct interval span, const char *category, const char *name)
{
    if (!is_open)
        open_timeline();
    begin_line(span.start_ns);
    put_time("dur", span.end_ns - span.start_ns);
    put_label((struct label){track, "X", category, name});
}

/* Processes may share a file, so an arrow's id has theirs. */
static void add_arrow(bool is_start, uint64_t track, uint64_t time_ns, uint64_t arrow)
{
    begin_event((struct label){track, is_start ? "s" : "f", "arrow", "enqueue"}, time_ns);
    json_begin_value(&json, "id");
    json_quote_word(&json);
    text_add_unsigned(&unwritten, process_id * ARROW_IDS + arrow % ARROW_IDS);
    json_quote_word(&json);
    end_event();
}

/* Calls */

static void add_call_slice(const struct call *call, uint64_t thread)
{
    const struct object *kernel = call_does(call, DOES_LAUNCH) ? CALL_OBJECT(call, kernel) : NULL;
    begin_slice(thread, (struct interval){call->began_ns, call->began_ns + call->duration_ns}, "call",
                call->row->name);
    if (call->has_failed || (kernel && kernel->name)) {
        json_begin_object(&json, "args");
        json_put_string(&json, call->has_failed ? "status" : "kernel",
                        call->has_failed ? api_status_name(call->status) : kernel->name);
    }
    end_event();
}

void timeline_add_call(const struct call *call, uint64_t arrow)
{
    const uint64_t thread = os_thread_id();
    objects_lock();
    /* With `calls` in the same file, the call has its slice already, with all its arguments. */
    if (!log_wants(LOG_CALLS) || log_options.format != FORMAT_PERFETTO)
        add_call_slice(call, thread);
    if (arrow)
        add_arrow(true, thread, call->began_ns, arrow);
    if (call_blocks(call) && call->began_ns + call->duration_ns >= written_ns + WRITE_GAP_NS)
        timeline_write_inlock();
    objects_unlock();
    watcher_wake();
}

/* Commands */

static void add_lane(struct queue_tracks *tracks, const struct drawn_command *command)
{
    struct text title;
    text_init(&title);
    object_add_name(&title, command->queue);
    if (tracks->count)
        text_format(&title, " (%u)", tracks->count + 1);
    text_format(&title, " on %s", command->device->name);
    tracks->lanes[tracks->count] = (struct lane){.track = FIRST_QUEUE_TRACK + ++track_count};
    add_title("thread_name", tracks->lanes[tracks->count++].track, title.data);
    text_free(&title);
}

/* In a queue that keeps order, a later command overlaps an earlier only because the clocks' offset has moved.
 * It stays in the lane, and loses its first moment. */
static struct lane *choose_lane(struct queue_tracks *tracks, const struct drawn_command *command)
{
    if (tracks->process != process_id)
        *tracks = (struct queue_tracks){.process = process_id};
    struct lane *freest = tracks->lanes;
    for (struct lane *lane = tracks->lanes; lane < tracks->lanes + tracks->count; lane++) {
        if (lane->end_ns <= command->run.start_ns ||
            (command->is_in_order && lane->last_arrow < command->arrow && lane->end_ns < command->run.end_ns))
            return lane;
        if (lane->end_ns < freest->end_ns)
            freest = lane;
    }
    if (tracks->count == MOST_LANES)
        return freest;
    add_lane(tracks, command);
    return &tracks->lanes[tracks->count - 1];
}

static void put_sizes(const char *key, const uint64_t sizes[3], uint64_t dimensions)
{
    if (!sizes[0])
        return;
    json_begin_value(&json, key);
    json_quote_word(&json);
    for (unsigned i = 0; i < 3 && i < dimensions; i++) {
        text_add(&unwritten, i ? "x" : "");
        text_add_unsigned(&unwritten, sizes[i]);
    }
    json_quote_word(&json);
}

void timeline_add_command_inlock(struct queue_tracks *tracks, const struct drawn_command *command)
{
    struct lane *lane = choose_lane(tracks, command);
    struct interval run = command->run;
    if (run.start_ns < lane->end_ns && lane->end_ns < run.end_ns)
        run.start_ns = lane->end_ns;
    if (run.start_ns == run.end_ns) /* an arrow cannot end in a slice without length */
        run.end_ns++;
    *lane = (struct lane){lane->track, command->arrow, run.end_ns};

    begin_slice(lane->track, run, command->row->row.kind == ROW_KERNEL ? "kernel" : "command",
                command->row->name);
    json_begin_object(&json, "args");
    json_put_unsigned(&json, "time_ns", command->time_ns);
    if (command->bytes)
        json_put_unsigned(&json, "bytes", command->bytes);
    put_sizes("global_size", command->size->global, command->size->dimensions);
    put_sizes("local_size", command->size->local, command->size->dimensions);
    end_event();
    add_arrow(false, lane->track, run.start_ns, command->arrow);
}

/* Other events */

void timeline_add_memory_inlock(uint64_t bytes)
{
    begin_event((struct label){process_id, "C", NULL, "device memory"}, os_monotonic_ns());
    json_begin_object(&json, "args");
    json_put_unsigned(&json, "bytes", bytes);
    end_event();
}

void timeline_note_untimed_inlock(const struct device *device, const struct entry *row)
{
    if (row->row.untimed || !log_wants(LOG_TIMELINE))
        return;
    struct text message;
    text_init(&message);
    text_format(&message, "%s is not drawn: the driver of %s gives no useful times for it", row->name,
                device->name);
    begin_event((struct label){os_thread_id(), "i", "note", NULL}, os_monotonic_ns());
    json_put_word(&json, "s", "p");
    json_put_string(&json, "name", message.data);
    end_event();
    if (log_options.format != FORMAT_PERFETTO && !log_wants(LOG_PROFILE)) /* whose table says so itself */
        log_message("note", "%s", message.data);
    text_free(&message);
}

void timeline_finish_inlock(void)
{
    has_finished = true;
    timeline_write_inlock();
}

void timeline_continue_in_child(void)
{
    process_id = os_process_id();
    is_open = false;
    memset(written_labels, 0, sizeof written_labels);
    text_truncate(&unwritten, 0);
    text_truncate(&path, 0);
}

void timeline_start(void)
{
    static struct text folder;
    text_init(&folder);
    text_init(&unwritten);
    text_init(&path);
    own_folder = os_real_path(".", &folder) ? folder.data : NULL;
    process_id = os_process_id();
}
