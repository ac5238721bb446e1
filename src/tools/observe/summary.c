/* The totals that `summary` logs at exit. */
#include "base/index.h"
#include "os/lock.h"
#include "record/log.h"
#include "tools/observe/trace.h"

#include <stdlib.h>

enum { MOST_KERNEL_NAMES = 1024, KERNEL_PLACES = 2 * MOST_KERNEL_NAMES, MOST_LEAKS_LISTED = 200 };
enum direction { TO_DEVICE, FROM_DEVICE, ON_DEVICE, MAPPED, DIRECTIONS };

static struct lock lock;
static struct totals {
    struct {
        uint64_t calls, failures, time_ns;
    } functions[API_FUNCTION_COUNT];
    uint64_t bytes[DIRECTIONS], other_launches;
    struct kernel_total {
        char *name;
        uint64_t launches;
    } kernels[KERNEL_PLACES];
    size_t kernel_count;
} totals;

static void count_launch_inlock(const char *name)
{
    size_t place = (size_t)(hash_bytes(HASH_SEED, name, strlen(name)) % KERNEL_PLACES);
    while (totals.kernels[place].name && strcmp(totals.kernels[place].name, name) != 0)
        place = (place + 1) % KERNEL_PLACES;
    struct kernel_total *total = &totals.kernels[place];
    if (!total->name && *name && totals.kernel_count < MOST_KERNEL_NAMES && (total->name = strdup(name)))
        totals.kernel_count++;
    ++*(total->name ? &total->launches : &totals.other_launches);
}

static void count(struct call *call)
{
    static atomic_bool is_charged;
    const struct object *kernel = CALL_OBJECT(call, kernel);
    bool moves = call_does(call, DOES_WRITE | DOES_READ | DOES_COPY | DOES_MAP) ||
                 (call_does(call, DOES_ALLOCATE) && CALL_NUMBER(call, flags) & CL_MEM_COPY_HOST_PTR);
    uint64_t bytes = moves && !call->has_failed ? call_bytes(call) : 0;
    enum direction direction = call_does(call, DOES_READ)   ? FROM_DEVICE
                               : call_does(call, DOES_COPY) ? ON_DEVICE
                               : call_does(call, DOES_MAP)  ? MAPPED
                                                            : TO_DEVICE;
    lock_take(&lock);
    totals.functions[call->slot].calls++;
    totals.functions[call->slot].failures += call->has_failed;
    totals.functions[call->slot].time_ns += trace_duration_ns(call, &is_charged);
    totals.bytes[direction] += bytes;
    if (call_does(call, DOES_LAUNCH) && !call->has_failed)
        count_launch_inlock(kernel && kernel->name ? kernel->name : "");
    lock_release(&lock);
}

static void log_functions_inlock(void)
{
    for (unsigned slot = 0; slot < API_FUNCTION_COUNT; slot++) {
        const struct log_field fields[] = {{"function", api_name(slot), 0},
                                           {"calls", NULL, totals.functions[slot].calls},
                                           {"failures", NULL, totals.functions[slot].failures},
                                           {"time_ns", NULL, totals.functions[slot].time_ns}};
        if (fields[1].number)
            log_event("summary", fields, COUNT_OF(fields), "%-40s %8llu calls %6llu failed %10llu us",
                      api_name(slot), (unsigned long long)fields[1].number,
                      (unsigned long long)fields[2].number, (unsigned long long)fields[3].number / 1000);
    }
}

static void log_launches(const char *name, uint64_t launches)
{
    const struct log_field fields[] = {{"kernel", name, 0}, {"launches", NULL, launches}};
    if (launches)
        log_event("launches", fields, COUNT_OF(fields), "%llu of %s%s%s", (unsigned long long)launches,
                  *name ? "kernel \"" : "other kernels", name, *name ? "\"" : "");
}

static void log_leak(struct object *object, void *context)
{
    uint64_t *held = context;
    if (object->origin != ORIGIN_MADE || !object->references || ++*held > MOST_LEAKS_LISTED)
        return;
    struct text name, detail;
    struct code_place code = place_of_code(object->made_from);
    text_init(&name);
    text_init(&detail);
    object_add_name(&name, object);
    if (object->size)
        text_format(&detail, " (%llu bytes)", (unsigned long long)object->size);
    text_format(&detail, " was never released; made by %s, called from ", api_name(object->made_by));
    place_add_brief(&detail, object->made_at);
    const struct log_field fields[] = {{"object", name.data, 0},
                                       {"size", NULL, object->size},
                                       {"references", NULL, object->references},
                                       {"function", api_name(object->made_by), 0},
                                       {"module", code.module, 0},
                                       {"symbol", code.symbol, 0},
                                       {"offset", NULL, code.offset}};
    log_event("leak", fields, COUNT_OF(fields), "%s%s", name.data, detail.data);
    text_free(&name);
    text_free(&detail);
}

static void log_summary(void)
{
    lock_take(&lock);
    log_functions_inlock();
    if (totals.kernel_count && !log_wants(LOG_PROFILE))
        log_message("note",
                    "these are the times of calls, not of kernels; OCL_ICD_DEBUG=profile gives device time");
    for (size_t i = 0; i < KERNEL_PLACES; i++)
        log_launches(totals.kernels[i].name, totals.kernels[i].launches);
    log_launches("", totals.other_launches);
    const struct log_field moved[] = {{"to_device", NULL, totals.bytes[TO_DEVICE]},
                                      {"from_device", NULL, totals.bytes[FROM_DEVICE]},
                                      {"copied", NULL, totals.bytes[ON_DEVICE]},
                                      {"mapped", NULL, totals.bytes[MAPPED]}};
    lock_release(&lock);
    log_event("bytes", moved, COUNT_OF(moved), "%llu to devices, %llu from devices, %llu copied, %llu mapped",
              (unsigned long long)moved[0].number, (unsigned long long)moved[1].number,
              (unsigned long long)moved[2].number, (unsigned long long)moved[3].number);

    struct log_field held = {"count", NULL, 0};
    objects_each(log_leak, &held.number);
    log_event("leaks", &held, 1, "%llu objects still held at exit%s", (unsigned long long)held.number,
              held.number > MOST_LEAKS_LISTED ? "; the oldest are listed" : "");
}

/* A forked child counts its own calls alone. */
static void continue_in_child(void)
{
    for (size_t i = 0; i < KERNEL_PLACES; i++)
        totals.kernels[i].launches = 0;
    memset(totals.functions, 0, sizeof totals.functions);
    memset(totals.bytes, 0, sizeof totals.bytes);
    totals.other_launches = 0;
    lock_release(&lock);
}

static void start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

const struct tool summary_tool = {.topics = LOG_SUMMARY,
                                  .needs = NEEDS_EVENT_PLACES,
                                  .timed_topics = LOG_SUMMARY,
                                  .start = start,
                                  .after = count,
                                  .finish = log_summary};
