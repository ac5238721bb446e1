#include "tools/report/builds.h"

#include "record/log.h"
#include "tools/report/peek.h"
#include "tools/report/repeats.h"
#include "tools/report/routes.h"

#include <stdlib.h>

enum { LONGEST_PIECE = 300, LONGEST_OPTIONS = 64 * 1024, LONGEST_LOG = 16 * 1024 * 1024, MOST_DEVICES = 64 };

struct device_log {
    struct device_log *next;
    char device[256];
    char *text; /* NULL if it could not be read */
    cl_int status;
};

/* A callback may release its program, so the logs are read before it runs. It may run during the call or
 * after it, on any thread: whichever of the two ends last reports a failure that the call did not. */
struct build {
    struct build *older;
    atomic_uint users;
    atomic_bool is_over; /* no callback is due any more */
    api_program_notify notify;
    void *user_data;
    const char *function;
    const struct place *place;
    struct text options;
    atomic_bool has_called_back, is_inspected;
    bool has_failed, is_reported;
    struct device_log *logs;
};

/* The builds that have a callback, under the model's lock. A record outlasts its build by many later ones,
 * because a driver may call back twice, or after it has refused the call. */
enum { MOST_BUILDS_KEPT = 256 };
static struct build *newest;

char *builds_read_log(cl_program program, cl_device_id device, cl_int *status)
{
    size_t size = 0;
    *status = BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = *status == CL_SUCCESS && size <= LONGEST_LOG ? calloc(size + 1, 1) : NULL;
    if (log && size)
        *status = BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (log && *status == CL_SUCCESS)
        return log;
    free(log);
    *status = *status == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : *status;
    return NULL;
}

/* Keeps the log of each device for which the build failed, or may have if the call is known to have. */
static void inspect(struct build *build, cl_program program, bool call_has_failed)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    struct device_log **end = &build->logs;
    if (program)
        BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++) {
        cl_build_status state = CL_BUILD_NONE;
        BELOW(clGetProgramBuildInfo)
        (program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
        if (state != CL_BUILD_ERROR && !(call_has_failed && (i == 0 || state != CL_BUILD_NONE)))
            continue;
        build->has_failed = true;
        if (!(*end = calloc(1, sizeof **end)))
            break;
        BELOW(clGetDeviceInfo)(devices[i], CL_DEVICE_NAME, sizeof(*end)->device - 1, (*end)->device, NULL);
        (*end)->text = builds_read_log(program, devices[i], &(*end)->status);
        end = &(*end)->next;
    }
    build->is_inspected = true;
}

/* An event for each line, and for each piece of a long one, so that all get the log's own prefix. */
static void log_lines(const char *event, const char *device, const char *text)
{
    while (*text) {
        char piece[LONGEST_PIECE + 1];
        size_t length = 0;
        while (text[length] && text[length] != '\n' && length < LONGEST_PIECE)
            length++;
        for (int back = 0; back < 3 && length > 3 && (text[length] & 0xC0) == 0x80; back++)
            length--; /* keeps a UTF-8 sequence together */
        memcpy(piece, text, length);
        piece[length - (length && piece[length - 1] == '\r')] = '\0';
        const struct log_field fields[] = {{"device", device, 0}, {"text", piece, 0}};
        log_event(event, fields, COUNT_OF(fields), "| %s", piece);
        text += length + (text[length] == '\n');
    }
}

static void log_details(const struct build *build, bool has_logs)
{
    if (!routes_show(LOG_ERRORS))
        return;
    log_message("note", build->options.length ? "the build options:" : "the build had no options");
    log_lines("build-options", "", build->options.data);
    if (!has_logs || !build->logs) {
        log_message("note", "the driver returned no program or no device for it, so its log cannot be read");
        return;
    }
    for (const struct device_log *log = build->logs; log; log = log->next) {
        if (!log->text) {
            log_message("note", "the build log for device \"%s\" could not be read: %s", log->device,
                        api_status_name(log->status));
        } else if (!span_trim(span_of(log->text)).length) {
            log_message("note", "the driver's build log for device \"%s\" is empty", log->device);
        } else {
            log_message("note", "the build log for device \"%s\":", log->device);
            log_lines("build-log", log->device, log->text);
        }
    }
}

void builds_say_first_error(struct cause *cause, const char *log)
{
    if (!log)
        return;
    const char *start = strstr(log, "error");
    start = start ? start : strstr(log, "Error");
    while (start && start > log && start[-1] != '\n')
        start--;
    /* A line that ends in a colon, as pocl's "Error(s) while linking:" does, leads to the next. */
    struct span line;
    const char *rest = start ? start : span_trim(span_of(log)).start;
    for (int count = 0; count < 2 && span_next(&rest, '\n', &line) && (line = span_trim(line)).length;
         count++) {
        cause_say(cause, "%s%.*s", count ? " " : ": ",
                  (int)(line.length < LONGEST_PIECE ? line.length : LONGEST_PIECE), line.start);
        if (line.start[line.length - 1] != ':')
            break;
    }
}

static void say_failure(const struct build *build, struct cause *cause)
{
    cause_say(cause, "%s failed", build->function);
    if (build->is_inspected && build->logs) {
        cause_say(cause, " for device \"%s\"", build->logs->device);
        builds_say_first_error(cause, build->logs->text);
    }
}

static void drop_texts(struct build *build)
{
    for (struct device_log *log; (log = build->logs); free(log)) {
        build->logs = log->next;
        free(log->text);
    }
    text_free(&build->options);
}

static void leave(struct build *build)
{
    if (--build->users)
        return;
    if (build->has_failed && !build->is_reported) {
        struct cause cause;
        cause_begin(&cause, "build-failed", build->place);
        say_failure(build, &cause);
        cause_say(&cause, " (the call itself succeeded, and only its callback can tell)");
        if (repeats_admit(&cause, NULL, false)) {
            cause_write(&cause, NULL);
            log_details(build, true);
        }
        cause_discard(&cause);
    }
    drop_texts(build);
    if (build->notify)
        build->is_over = true;
    else
        free(build);
}

static void remember(struct build *build)
{
    objects_lock();
    build->older = newest;
    newest = build;
    struct build **link = &newest;
    for (unsigned count = 0; *link; count++) {
        struct build *old = *link;
        if (count < MOST_BUILDS_KEPT || !old->is_over) {
            link = &old->older;
            continue;
        }
        *link = old->older;
        drop_texts(old);
        free(old);
    }
    objects_unlock();
}

static void CL_CALLBACK on_built(cl_program program, void *own_data)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    /* A driver that forgets user_data, as the Khronos loader's stub does, is taken to mean the latest. */
    objects_lock();
    struct build *build = own_data ? own_data : newest;
    api_program_notify notify = build->notify;
    void *user_data = own_data ? build->user_data : NULL;
    objects_unlock();
    if (own_data && !atomic_exchange(&build->has_called_back, true)) {
        inspect(build, program, false);
        leave(build);
    }
    os_shield_lower(&shield);
    notify(program, user_data);
}

static bool is_compilers_verdict(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS ||
           status == CL_INVALID_BINARY;
}

void builds_watch(struct call *call)
{
    struct build *build = call->notes[TOOL_causes] = calloc(1, sizeof *build);
    if (!build) {
        call_proceed(call);
        return;
    }
    build->notify = API_FROM_WORD(api_program_notify, CALL_NUMBER(call, pfn_notify));
    build->user_data = CALL_POINTER(call, user_data);
    build->users = build->notify ? 2 : 1;
    build->function = call->row->name;
    text_init(&build->options);
    peek_string(CALL_POINTER(call, options), LONGEST_OPTIONS, &build->options);
    if (build->notify) {
        remember(build);
        build->place = place_here(call->caller);
        CALL_SET(call, pfn_notify, &on_built);
        CALL_SET(call, user_data, build);
    }
    call_proceed(call);

    /* Without a callback the program still holds its program. With one that has not run, the build never
     * began or goes on. */
    cl_program program =
        CALL_HAS(call, program) ? CALL_POINTER(call, program) : (void *)(uintptr_t)call->result;
    if (!build->notify && is_compilers_verdict(call->status))
        inspect(build, program, true);
}

bool builds_failed(const struct call *call)
{
    return call->notes[TOOL_causes] && is_compilers_verdict(call->status);
}

void builds_say_failure(const struct call *call, struct cause *cause)
{
    if (call->notes[TOOL_causes])
        say_failure(call->notes[TOOL_causes], cause);
}

void builds_finish(struct call *call, bool is_shown)
{
    struct build *build = call->notes[TOOL_causes];
    if (!build)
        return;
    bool is_inspected = build->is_inspected;
    if (is_shown && (builds_failed(call) || call->slot == SLOT_clLinkProgram))
        log_details(build, is_inspected);
    bool never_began = call->has_failed && !builds_failed(call);
    build->is_reported = never_began || (call->has_failed && is_inspected);
    if (never_began && build->notify && !atomic_exchange(&build->has_called_back, true))
        build->users--;
    leave(build);
}
