#include "tools/summary.h"

#include "base/index.h"
#include "os/lock.h"
#include "record/log.h"
#include "tools/line.h"

#include <stdlib.h>

enum { MOST_KERNEL_NAMES = 1024, KERNEL_PLACES = 2 * MOST_KERNEL_NAMES, MOST_LEAKS_LISTED = 200 };
enum direction { TO_DEVICE, FROM_DEVICE, ON_DEVICE, MAPPED, DIRECTIONS, NOWHERE };

struct kernel_total {
    uint64_t launches;
    char name[LONGEST_LABEL + 1];
};

static struct lock lock;
static struct totals {
    struct {
        uint64_t calls, failures, time_ns;
    } functions[API_SLOT_COUNT];
    uint64_t bytes[DIRECTIONS], other_launches;
    struct kernel_total **kernels; /* KERNEL_PLACES of them, from the first launch on */
    size_t kernel_count;
} totals;

static uint64_t volume(const struct call *call, unsigned region_parameter)
{
    const size_t *region = call_pointer(call, region_parameter);
    return region ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

static uint64_t image_bytes(const struct call *call, unsigned image_parameter, unsigned region_parameter)
{
    size_t pixel = 0;
    api_clGetImageInfo ask = BELOW(clGetImageInfo);
    if (volume(call, region_parameter))
        ask(call_pointer(call, image_parameter), CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    return pixel ? pixel * volume(call, region_parameter) : 0;
}

struct transfer {
    enum direction direction;
    uint64_t bytes;
};

static struct transfer transfer_of(const struct call *call)
{
    const uint64_t *words = call->words;
    switch (call->slot) {
    case SLOT_clCreateBuffer:
        return (struct transfer){TO_DEVICE, words[1] & CL_MEM_COPY_HOST_PTR ? words[2] : 0};
    case SLOT_clCreateBufferWithProperties:
        return (struct transfer){TO_DEVICE, words[2] & CL_MEM_COPY_HOST_PTR ? words[3] : 0};
    case SLOT_clEnqueueWriteBuffer: return (struct transfer){TO_DEVICE, words[4]};
    case SLOT_clEnqueueWriteBufferRect: return (struct transfer){TO_DEVICE, volume(call, 5)};
    case SLOT_clEnqueueWriteImage: return (struct transfer){TO_DEVICE, image_bytes(call, 1, 4)};
    case SLOT_clEnqueueReadBuffer: return (struct transfer){FROM_DEVICE, words[4]};
    case SLOT_clEnqueueReadBufferRect: return (struct transfer){FROM_DEVICE, volume(call, 5)};
    case SLOT_clEnqueueReadImage: return (struct transfer){FROM_DEVICE, image_bytes(call, 1, 4)};
    case SLOT_clEnqueueCopyBuffer: return (struct transfer){ON_DEVICE, words[5]};
    case SLOT_clEnqueueCopyBufferRect: return (struct transfer){ON_DEVICE, volume(call, 5)};
    case SLOT_clEnqueueCopyImage: return (struct transfer){ON_DEVICE, image_bytes(call, 1, 5)};
    case SLOT_clEnqueueCopyImageToBuffer: return (struct transfer){ON_DEVICE, image_bytes(call, 1, 4)};
    case SLOT_clEnqueueCopyBufferToImage: return (struct transfer){ON_DEVICE, image_bytes(call, 2, 5)};
    case SLOT_clEnqueueSVMMemcpy: return (struct transfer){ON_DEVICE, words[4]};
    case SLOT_clEnqueueMapBuffer: return (struct transfer){MAPPED, words[5]};
    case SLOT_clEnqueueMapImage: return (struct transfer){MAPPED, image_bytes(call, 1, 5)};
    case SLOT_clEnqueueSVMMap: return (struct transfer){MAPPED, words[4]};
    default: return (struct transfer){NOWHERE, 0};
    }
}

static void count_launch_inlock(const char *name)
{
    if (!totals.kernels && !(totals.kernels = calloc(KERNEL_PLACES, sizeof(struct kernel_total *)))) {
        totals.other_launches++;
        return;
    }
    size_t place = (size_t)(hash_bytes(HASH_SEED, name, strlen(name)) % KERNEL_PLACES);
    while (totals.kernels[place] && strcmp(totals.kernels[place]->name, name) != 0)
        place = (place + 1) % KERNEL_PLACES;
    struct kernel_total **total = &totals.kernels[place];
    if (!*total && *name && totals.kernel_count < MOST_KERNEL_NAMES && (*total = calloc(1, sizeof **total))) {
        memcpy((*total)->name, name, strlen(name) + 1);
        totals.kernel_count++;
    }
    ++*(*total ? &(*total)->launches : &totals.other_launches);
}

void summary_count(const struct call *call)
{
    struct transfer transfer = call->has_failed ? (struct transfer){NOWHERE, 0} : transfer_of(call);
    bool is_launch =
        !call->has_failed && (call->slot == SLOT_clEnqueueNDRangeKernel || call->slot == SLOT_clEnqueueTask);
    struct object_facts kernel;
    if (!is_launch || !objects_find(call_pointer(call, 1), &kernel))
        kernel.label[0] = '\0';

    lock_take(&lock);
    totals.functions[call->slot].calls++;
    totals.functions[call->slot].failures += call->has_failed;
    totals.functions[call->slot].time_ns += call->duration_ns;
    if (transfer.direction != NOWHERE)
        totals.bytes[transfer.direction] += transfer.bytes;
    if (is_launch)
        count_launch_inlock(kernel.label);
    lock_release(&lock);
}

static void log_functions_inlock(void)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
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

static void log_leak(const struct object_facts *facts)
{
    struct place place;
    struct text object, detail;
    place_find(&place, facts->made_at);
    text_init(&object);
    text_init(&detail);
    text_format(&object, "%s#%llu", object_kind_name(facts->kind), (unsigned long long)facts->number);
    if (*facts->label)
        text_format(&object, " \"%s\"", facts->label);
    if (facts->size)
        text_format(&detail, " (%llu bytes)", (unsigned long long)facts->size);
    const struct log_field fields[] = {{"object", object.data, 0},
                                       {"size", NULL, facts->size},
                                       {"references", NULL, facts->references},
                                       {"function", api_name(facts->made_by), 0},
                                       {"module", place.module.data, 0},
                                       {"symbol", place.symbol.data, 0},
                                       {"offset", NULL, place.offset}};
    log_event("leak", fields, COUNT_OF(fields), "%s%s was never released; made by %s, called from %s",
              object.data, detail.data, api_name(facts->made_by), place.description.data);
    text_free(&object);
    text_free(&detail);
    place_free(&place);
}

void summary_log(void)
{
    lock_take(&lock);
    log_functions_inlock();
    for (size_t i = 0; totals.kernels && i < KERNEL_PLACES; i++)
        if (totals.kernels[i])
            log_launches(totals.kernels[i]->name, totals.kernels[i]->launches);
    log_launches("", totals.other_launches);
    const struct log_field moved[] = {{"to_device", NULL, totals.bytes[TO_DEVICE]},
                                      {"from_device", NULL, totals.bytes[FROM_DEVICE]},
                                      {"copied", NULL, totals.bytes[ON_DEVICE]},
                                      {"mapped", NULL, totals.bytes[MAPPED]}};
    lock_release(&lock);
    log_event("bytes", moved, COUNT_OF(moved), "%llu to devices, %llu from devices, %llu copied, %llu mapped",
              (unsigned long long)moved[0].number, (unsigned long long)moved[1].number,
              (unsigned long long)moved[2].number, (unsigned long long)moved[3].number);

    const struct log_field held = {"count", NULL, objects_each_held(log_leak, MOST_LEAKS_LISTED)};
    log_event("leaks", &held, 1, "%llu objects still held at exit%s", (unsigned long long)held.number,
              held.number > MOST_LEAKS_LISTED ? "; the oldest are listed" : "");
}

void summary_continue_in_child(void)
{
    for (size_t i = 0; totals.kernels && i < KERNEL_PLACES; i++)
        if (totals.kernels[i])
            totals.kernels[i]->launches = 0;
    memset(totals.functions, 0, sizeof totals.functions);
    memset(totals.bytes, 0, sizeof totals.bytes);
    totals.other_launches = 0;
    lock_release(&lock);
}
