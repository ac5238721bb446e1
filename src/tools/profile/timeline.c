#include "tools/profile/timeline.h"

#include "base/escape.h"
#include "record/log.h"
#include "tools/profile/process.h"
#include "tools/profile/watcher.h"

#include <inttypes.h>

enum {
    BUFFER_SIZE = 65536,
    /* A process may end by _exit right after a wait, as Python's workers do. Writing after every wait would
     * slow a loop of tiny launches, so two such writes are at least this far apart. */
    WRITE_GAP_NS = 1000000,
    FIRST_QUEUE_TRACK = 1000000000, /* above every thread's number */
    ARROW_IDS = 1000000000,         /* for each process */
};

/* Guarded by the profiler's lock. */
static struct text unwritten, path;
static uint64_t process_id, track_count, written_ns;
static bool is_open, has_finished;
/* The members that name a track are kept for the next event, which is usually on the same one. */
static struct text track_members;
static uint64_t named_track;

static const char *own_folder;

static void name_own_file(void)
{
    if (job_file_name(&path, TIMELINE_SUFFIX))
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
}

void timeline_write_inlock(void)
{
    if (!unwritten.length)
        return;
    if (log_options.format == FORMAT_PERFETTO)
        log_write(unwritten.data, unwritten.length);
    else
        write_own_file();
    text_truncate(&unwritten, 0);
    written_ns = os_monotonic_ns();
}

bool timeline_has_unwritten_inlock(void)
{
    return unwritten.length != 0;
}

/* Writes backwards from `end`, and gives the start. With printf for its numbers, a line would cost more than
 * all the rest of a call. */
static char *put_digits(char *end, uint64_t number, unsigned fewest)
{
    const char *const start = end - fewest;
    do
        *--end = (char)('0' + number % 10);
    while ((number /= 10) || end > start);
    return end;
}

enum { NUMBER_SIZE = sizeof "18446744073709551.615" };

static void add_number(struct text *line, const char *lead, uint64_t number)
{
    char room[NUMBER_SIZE], *const end = room + sizeof room;
    const char *start = put_digits(end, number, 1);
    text_add(line, lead);
    text_add_bytes(line, start, (size_t)(end - start));
}

/* The format's unit is the microsecond. */
static void add_time(struct text *line, uint64_t time_ns)
{
    char room[NUMBER_SIZE], *const end = room + sizeof room;
    char *point = put_digits(end, time_ns % 1000, 3) - 1;
    *point = '.';
    const char *start = put_digits(point, time_ns / 1000, 1);
    text_add_bytes(line, start, (size_t)(end - start));
}

/* `kind` is the event's first members. It is left open for more. */
static void begin_event(struct text *line, const char *kind, uint64_t track, uint64_t time_ns)
{
    if (track != named_track) {
        named_track = track;
        text_truncate(&track_members, 0);
        add_number(&track_members, ",\"pid\":", process_id);
        add_number(&track_members, ",\"tid\":", track);
        text_add(&track_members, ",\"ts\":");
    }
    text_add(line, kind);
    text_add_bytes(line, track_members.data, track_members.length);
    add_time(line, time_ns);
}

static void begin_slice(struct text *line, uint64_t track, struct interval span)
{
    begin_event(line, "{\"ph\":\"X\"", track, span.start_ns);
    text_add(line, ",\"dur\":");
    add_time(line, span.end_ns - span.start_ns);
}

/* Each end of an arrow belongs to the slice that holds its time. Processes may share a file, so the id has
 * theirs. */
#define ARROW_START "{\"ph\":\"s\""
#define ARROW_END "{\"ph\":\"f\",\"bp\":\"e\""

static void add_arrow(struct text *line, const char *kind, uint64_t track, uint64_t time_ns, uint64_t arrow)
{
    begin_event(line, kind, track, time_ns);
    add_number(line, ",\"cat\":\"arrow\",\"name\":\"enqueue\",\"id\":\"",
               process_id * ARROW_IDS + arrow % ARROW_IDS);
    text_add(line, "\"},\n");
}

static void add_title(struct text *line, const char *what, uint64_t track, const char *title)
{
    text_format(line,
                "{\"ph\":\"M\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64 ",\"name\":\"%s\",\"args\":{\"name\":",
                process_id, track, what);
    escape_json_string(line, title);
    text_add(line, "}},\n");
}

/* A forked child that only becomes another program leaves no file. */
static void open_inlock(void)
{
    if (is_open)
        return;
    is_open = true;
    if (log_options.format != FORMAT_PERFETTO)
        name_own_file();
    struct text program;
    text_init(&program);
    /* On other systems than Linux the process stays unnamed. */
    if (os_read_file("/proc/self/comm", LEDGER_NAME_SIZE, &program) == 0) {
        text_truncate(&program, strcspn(program.data, "\n"));
        add_title(&unwritten, "process_name", process_id, program.data);
    }
    text_free(&program);
}

/* Takes whole lines, and frees them. */
static void append_inlock(struct text *lines)
{
    open_inlock();
    if (!lines->failed)
        text_add_bytes(&unwritten, lines->data, lines->length);
    text_free(lines);
    if (unwritten.length >= BUFFER_SIZE || has_finished)
        timeline_write_inlock();
}

static void add_call_slice(struct text *line, const struct call *call, uint64_t thread)
{
    const struct object *kernel = call_does(call, DOES_LAUNCH) ? CALL_OBJECT(call, kernel) : NULL;
    begin_slice(line, thread, (struct interval){call->began_ns, call->began_ns + call->duration_ns});
    text_add(line, ",\"cat\":\"call\",\"name\":\"");
    text_add(line, api_name(call->slot));
    text_add_char(line, '"');
    if (call->has_failed) {
        text_format(line, ",\"args\":{\"status\":\"%s\"}", api_status_name(call->status));
    } else if (kernel && kernel->name) {
        text_add(line, ",\"args\":{\"kernel\":");
        escape_json_string(line, kernel->name);
        text_add_char(line, '}');
    }
    text_add(line, "},\n");
}

void timeline_add_call(const struct call *call, uint64_t arrow)
{
    const uint64_t thread = os_thread_id();
    struct text lines;
    text_init(&lines);
    profile_lock();
    /* With `calls` in the same file, the call has its slice already, with all its arguments. */
    if (!log_wants(LOG_CALLS) || log_options.format != FORMAT_PERFETTO)
        add_call_slice(&lines, call, thread);
    if (arrow)
        add_arrow(&lines, ARROW_START, thread, call->began_ns, arrow);
    append_inlock(&lines);
    if (call_blocks(call) && call->began_ns + call->duration_ns >= written_ns + WRITE_GAP_NS)
        timeline_write_inlock();
    profile_unlock();
    watcher_wake();
}

static void add_lane(struct text *lines, struct queue_tracks *tracks, const struct drawn_command *command)
{
    struct text title;
    text_init(&title);
    object_add_name(&title, command->queue);
    if (tracks->count)
        text_format(&title, " (%u)", tracks->count + 1);
    text_format(&title, " on %s", command->device->name);
    tracks->lanes[tracks->count] = (struct lane){.track = FIRST_QUEUE_TRACK + ++track_count};
    add_title(lines, "thread_name", tracks->lanes[tracks->count++].track, title.data);
    text_free(&title);
}

/* In a queue that keeps order, a later command overlaps an earlier only because the clocks' offset has moved.
 * It stays in the lane, and loses its first moment. */
static struct lane *choose_lane(struct text *lines, struct queue_tracks *tracks,
                                const struct drawn_command *command)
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
    add_lane(lines, tracks, command);
    return &tracks->lanes[tracks->count - 1];
}

static void add_sizes(struct text *line, const char *lead, const uint64_t sizes[3], uint64_t dimensions)
{
    if (!sizes[0])
        return;
    for (unsigned i = 0; i < 3 && i < dimensions; i++)
        add_number(line, i ? "x" : lead, sizes[i]);
    text_add_char(line, '"');
}

void timeline_add_command_inlock(struct queue_tracks *tracks, const struct drawn_command *command)
{
    struct text lines;
    text_init(&lines);
    struct lane *lane = choose_lane(&lines, tracks, command);
    struct interval run = command->run;
    if (run.start_ns < lane->end_ns && lane->end_ns < run.end_ns)
        run.start_ns = lane->end_ns;
    if (run.start_ns == run.end_ns) /* an arrow cannot end in a slice without length */
        run.end_ns++;
    *lane = (struct lane){lane->track, command->arrow, run.end_ns};

    begin_slice(&lines, lane->track, run);
    text_add(&lines, command->row->kind == ROW_KERNEL ? ",\"cat\":\"kernel\",\"name\":"
                                                      : ",\"cat\":\"command\",\"name\":");
    escape_json_string(&lines, command->row->name);
    add_number(&lines, ",\"args\":{\"time_ns\":", command->time_ns);
    if (command->bytes)
        add_number(&lines, ",\"bytes\":", command->bytes);
    add_sizes(&lines, ",\"global_size\":\"", command->size->global, command->size->dimensions);
    add_sizes(&lines, ",\"local_size\":\"", command->size->local, command->size->dimensions);
    text_add(&lines, "}},\n");
    add_arrow(&lines, ARROW_END, lane->track, run.start_ns, command->arrow);
    append_inlock(&lines);
}

void timeline_add_memory_inlock(uint64_t bytes)
{
    struct text line;
    text_init(&line);
    begin_event(&line, "{\"ph\":\"C\"", process_id, os_monotonic_ns());
    text_format(&line, ",\"name\":\"device memory\",\"args\":{\"bytes\":%" PRIu64 "}},\n", bytes);
    append_inlock(&line);
}

void timeline_note_untimed_inlock(const struct device *device, const struct row *row)
{
    if (row->untimed || !log_wants(LOG_TIMELINE))
        return;
    struct text message, line;
    text_init(&message);
    text_init(&line);
    text_format(&message, "%s is not drawn: the driver of %s gives no useful times for it", row->name,
                device->name);
    begin_event(&line, "{\"ph\":\"i\"", os_thread_id(), os_monotonic_ns());
    text_add(&line, ",\"s\":\"p\",\"cat\":\"note\",\"name\":");
    escape_json_string(&line, message.data);
    text_add(&line, "},\n");
    append_inlock(&line);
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
    named_track = 0;
    text_truncate(&unwritten, 0);
    text_truncate(&path, 0);
}

void timeline_start(void)
{
    static struct text folder;
    text_init(&folder);
    text_init(&unwritten);
    text_init(&path);
    text_init(&track_members);
    own_folder = os_real_path(".", &folder) ? folder.data : NULL;
    process_id = os_process_id();
}
