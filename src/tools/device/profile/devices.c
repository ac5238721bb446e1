#include "tools/device/profile/devices.h"

#include "tools/device/profile/process.h"
#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST_PARTITION = 8, MOST_SIBLINGS = 64, LONGEST_NAME = 110 };

static struct device *devices;

static cl_device_id root_of(cl_device_id device)
{
    for (unsigned depth = 0; depth < DEEPEST_PARTITION; depth++) {
        cl_device_id parent = NULL;
        if (BELOW(clGetDeviceInfo)(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL) !=
                CL_SUCCESS ||
            !parent)
            break;
        device = parent;
    }
    return device;
}

struct name {
    char text[1024];
};

static struct name name_of(cl_device_id device)
{
    struct name name = {""};
    if (BELOW(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name.text - 1, name.text, NULL) != CL_SUCCESS ||
        !*name.text)
        name = (struct name){"unnamed device"};
    return name;
}

/* Equal devices are told apart by their order in the platform, which all processes of a job agree on. */
static unsigned earlier_namesakes(cl_device_id device, const char *name)
{
    cl_platform_id platform = NULL;
    cl_device_id siblings[MOST_SIBLINGS] = {NULL};
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    if (platform)
        BELOW(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MOST_SIBLINGS, siblings, NULL);
    unsigned count = 0;
    for (size_t i = 0; i < MOST_SIBLINGS && siblings[i]; i++) {
        if (siblings[i] == device)
            return count;
        count += strcmp(name_of(siblings[i]).text, name) == 0;
    }
    return 0;
}

/* Adds `fresh` if the handle has no record yet. */
static struct device *find_or_add(cl_device_id handle, struct device *fresh)
{
    objects_lock();
    struct device **link = &devices;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    struct device *device = *link ? *link : (*link = fresh);
    objects_unlock();
    return device;
}

struct device *device_of(cl_device_id handle)
{
    handle = root_of(handle);
    struct device *device = find_or_add(handle, NULL), *fresh = device ? NULL : calloc(1, sizeof *fresh);
    if (!fresh)
        return device;
    struct name name = name_of(handle);
    unsigned namesakes = earlier_namesakes(handle, name.text);
    int length = snprintf(fresh->name, sizeof fresh->name, "%.*s", LONGEST_NAME, name.text);
    if (namesakes)
        snprintf(fresh->name + length, sizeof fresh->name - (size_t)length, " #%u", namesakes + 1);
    cl_device_type type = 0;
    BELOW(clGetDeviceInfo)(handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    fresh->is_cpu = type & CL_DEVICE_TYPE_CPU;
    fresh->handle = handle;
    device = find_or_add(handle, fresh);
    if (device != fresh)
        free(fresh);
    return device;
}

struct entry *device_entry_inlock(struct device *device, struct ledger *ledger)
{
    if (device->ledger != ledger) {
        device->ledger = ledger;
        device->entry = ledger_named(ledger, ENTRY_DEVICE, device->name);
        device->busy_count = 0;
    }
    return device->entry;
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

static uint64_t most(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* `busy` holds the latest intervals in which any command ran, apart and in order. This merges a run into
 * them, and gives the time that it adds: commands of several queues may overlap, and arrive in any order. */
static uint64_t merge_run(struct device *device, struct interval run)
{
    struct interval *busy = device->busy;
    if (device->busy_count == REMEMBERED_INTERVALS) {
        device->busy_count /= 2;
        memcpy(busy, busy + device->busy_count, device->busy_count * sizeof *busy);
    }
    size_t after = device->busy_count;
    while (after && busy[after - 1].start_ns > run.end_ns)
        after--;
    size_t first = after;
    uint64_t counted_ns = 0;
    for (; first && busy[first - 1].end_ns >= run.start_ns; first--) {
        const struct interval *met = &busy[first - 1];
        counted_ns += met->end_ns - met->start_ns;
        run = (struct interval){least(run.start_ns, met->start_ns), most(run.end_ns, met->end_ns)};
    }
    if (after < device->busy_count)
        memmove(busy + first + 1, busy + after, (device->busy_count - after) * sizeof *busy);
    device->busy_count = device->busy_count + 1 - (after - first);
    busy[first] = run;
    return run.end_ns - run.start_ns - counted_ns;
}

void device_add_run_inlock(struct device *device, struct ledger *ledger, struct interval run,
                           bool follows_wait)
{
    struct device_figures *figures = &device_entry_inlock(device, ledger)->device;
    struct interval before =
        device->busy_count ? device->span : (struct interval){run.start_ns, run.start_ns};
    if (follows_wait && run.start_ns > before.end_ns) {
        figures->stalls++;
        figures->stalled_ns += run.start_ns - before.end_ns;
    }
    device->span = (struct interval){least(before.start_ns, run.start_ns), most(before.end_ns, run.end_ns)};
    figures->span_ns += (device->span.end_ns - device->span.start_ns) - (before.end_ns - before.start_ns);
    figures->busy_ns += merge_run(device, run);
}

/* Many drivers lack clGetDeviceAndHostTimer, so the offset between the clocks comes from the commands. Each
 * gives two limits for it: the command was queued after its call began, and ended before it was seen to have
 * ended. The offset moves only as far as these demand, so it settles on the tightest limit so far, and
 * follows clocks that drift apart. */
struct interval device_to_host_inlock(struct device *device, uint64_t queued_ns, struct interval run,
                                      struct interval bounds)
{
    uint64_t lowest = bounds.start_ns - (queued_ns && queued_ns <= run.start_ns ? queued_ns : run.start_ns);
    uint64_t highest = bounds.end_ns - run.end_ns;
    if (!device->has_offset || (int64_t)(lowest - device->offset_ns) > 0)
        device->offset_ns = lowest;
    if ((int64_t)(device->offset_ns - highest) > 0)
        device->offset_ns = highest;
    device->has_offset = true;
    uint64_t end_ns = most(run.end_ns + device->offset_ns, bounds.start_ns);
    return (struct interval){end_ns - least(run.end_ns - run.start_ns, end_ns - bounds.start_ns), end_ns};
}
