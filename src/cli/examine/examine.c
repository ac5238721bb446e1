/* The child process: runs the loader's own discovery, and tells its parent as it goes.
 *
 *   clutch --examine LOADER WORD...
 *
 * - kernels: tests each device. properties: tells each device's limits and features.
 * - only=ID: starts just these candidates, in this order. skip=ID leaves one out.
 * - spare=ID:DEVICE leaves a device untested.
 * - share=PATH loads a library first, as the user's program would have.
 * - privileged: searches as a setuid program does.
 * - via=PATH: has that loader do the discovery, and reports it as the one driver.
 * - pretence.h has the words for files that are changed. */
#include "cli/examine/kernel_test.h"
#include "cli/examine/messages.h"
#include "cli/examine/pretence.h"
#include "cli/examine/properties.h"
#include "discover/listing.h"
#include "dispatch/dispatch.h"
#include "loader/startup.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 256, MOST_DEVICES = 256, DEVICE_PCI_BUS_INFO = 0x410F };

static char **plan;
static FILE *channel; /* a copy of stdout, which a driver may close or reopen */
static struct list candidates;
static const struct entry *subject;
static int tested_device = -1;

static bool is_planned(const char *word)
{
    for (char **planned = plan; *planned; planned++)
        if (strcmp(*planned, word) == 0)
            return true;
    return false;
}

static const char *number(long long value)
{
    return keep_format("%lld", value);
}

#define SEND(kind, ...) message_send(channel, kind, (const struct message_field[]){__VA_ARGS__, {NULL, NULL}})

static int id_of(const void *entry)
{
    const void *candidate;
    LIST_EACH (candidate, &candidates)
        if (candidate == entry)
            return (int)candidate_at;
    return -1;
}

static void begin_step(const char *phrase)
{
    struct text handlers;
    text_init(&handlers);
    system_changed_handlers(&handlers);
    if (handlers.length)
        SEND("handlers", {"names", handlers.data});
    SEND("stage", {"id", number(id_of(subject))}, {"device", number(tested_device)}, {"phrase", phrase});
}

static void begin_stage(const struct entry *entry, enum stage stage)
{
    subject = entry;
    begin_step(stage_phrase(stage));
}

static void edit(struct entries *entries)
{
    pretence_apply(entries, plan);
}

static void review(struct entries *entries)
{
    size_t first_id = candidates.count;
    for (struct entry *entry = entries->first; entry; entry = entry->next) {
        if (is_planned(keep_format("skip=%lu", (unsigned long)candidates.count)))
            entry_decide(entry, CLUTCH_DISABLED, "left out");
        list_append(&candidates, entry);
    }
    struct entries chosen = {0};
    bool is_restricted = false;
    for (char **word = plan; *word; word++) {
        if (!starts_with(*word, "only="))
            continue;
        size_t id = strtoul(*word + strlen("only="), NULL, 10);
        struct entry *entry = id >= first_id ? list_at(&candidates, id) : NULL;
        is_restricted = true;
        if (entry)
            entries_append(&chosen, entry);
    }
    if (is_restricted)
        *entries = chosen;
}

static void send_records(const struct list *records)
{
    const struct entry *entry;
    LIST_EACH (entry, records) {
        const clutch_record *record = &entry->record;
        SEND("record", {"id", number(id_of(entry))}, {"kind", number(record->kind)},
             {"verdict", number(record->verdict)}, {"is_problem", number(record->is_problem)},
             {"name", record->name}, {"origin", record->origin}, {"path", record->path},
             {"library", record->library}, {"file", entry->located}, {"reason", record->reason},
             {"platform_count", number(record->platform_count)},
             {"start_ns", number((long long)record->start_ns)},
             {"origin_number", number(entry->source.origin)}, {"is_plain", number(entry->is_plain)},
             {"gave_way", number(entry->gave_way)});
    }
}

static const char *uuid_of(cl_device_id device)
{
    cl_uchar uuid[CL_UUID_SIZE_KHR] = {0}, any = 0;
    struct text text;
    text_init(&text);
    CL(clGetDeviceInfo)(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL);
    for (size_t i = 0; i < sizeof uuid; any |= uuid[i++])
        text_format(&text, "%02x", uuid[i]);
    return any ? keep_text(&text) : "";
}

static const char *pci_address_of(cl_device_id device)
{
    cl_uint address[4];
    if (CL(clGetDeviceInfo)(device, DEVICE_PCI_BUS_INFO, sizeof address, address, NULL) != CL_SUCCESS)
        return "";
    return keep_format("%04x:%02x:%02x.%x", address[0], address[1], address[2], address[3]);
}

static const char *type_of(cl_device_id device)
{
    cl_device_type type = 0;
    CL(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU           ? "gpu"
           : type & CL_DEVICE_TYPE_CPU         ? "cpu"
           : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                               : "custom";
}

static void send_property(const char *name, const char *json)
{
    SEND("property", {"name", name}, {"json", json});
}

static void send_device(cl_device_id device)
{
    cl_device_fp_config fp64 = 0;
    const char *extensions = device_string(device, CL_DEVICE_EXTENSIONS);
    CL(clGetDeviceInfo)(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof fp64, &fp64, NULL);
    SEND("device", {"name", device_string(device, CL_DEVICE_NAME)}, {"type", type_of(device)},
         {"version", device_string(device, CL_DEVICE_VERSION)},
         {"has_fp64", number(fp64 || has_word(extensions, "cl_khr_fp64"))},
         {"uuid", has_word(extensions, "cl_khr_device_uuid") ? uuid_of(device) : ""},
         {"pci_address", has_word(extensions, "cl_khr_pci_bus_info") ? pci_address_of(device) : ""});
    if (is_planned("properties"))
        properties_each(device, send_property);
}

static const char *platform_text(cl_platform_id platform, cl_platform_info query)
{
    char text[1024] = "";
    CL(clGetPlatformInfo)(platform, query, sizeof text - 1, text, NULL);
    return keep_string(text);
}

/* Devices are numbered across the platforms of their driver. */
static void examine_platform(const struct entry *driver, cl_platform_id platform, int *next_device)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    const char *id = number(id_of(driver));
    begin_stage(driver, STAGE_DEVICES);
    SEND("platform", {"id", id}, {"name", platform_text(platform, CL_PLATFORM_NAME)},
         {"version", platform_text(platform, CL_PLATFORM_VERSION)});
    CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++, ++*next_device) {
        send_device(devices[i]);
        if (!is_planned("kernels") || is_planned(keep_format("spare=%s:%d", id, *next_device)))
            continue;
        tested_device = *next_device;
        struct kernel_result result = kernel_test(devices[i], begin_step);
        SEND("result", {"outcome", result.outcome}, {"detail", result.detail});
        tested_device = -1;
        begin_step("describing its devices");
    }
}

static void examine_own_discovery(const char *loader)
{
    const struct discovery *found = startup_with_plan(
        &(struct discovery_plan){loader, is_planned("privileged"), edit, review, begin_stage});
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        examined_functions[slot] = dispatch_entries[slot];
    subject = NULL;
    begin_step("reporting");
    send_records(&found->records);

    const struct platform *platform;
    int *device_counts = allocate((candidates.count + 1) * sizeof *device_counts);
    LIST_EACH (platform, &found->listed) {
        const struct entry *driver = platform->driver->entry;
        examine_platform(driver, platform->handle, &device_counts[id_of(driver)]);
    }
}

static bool open_other_loader(struct entry *entry)
{
    struct library library = {0};
    begin_stage(entry, STAGE_LOADING);
    if (!library_open(entry, &library))
        return false;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        api_function function = library_function(&library, api_name(slot));
        examined_functions[slot] = function ? function : api_refusals[slot];
    }
    return library_function(&library, "clGetPlatformIDs") ||
           entry_decide(entry, CLUTCH_LOAD_FAILED, "it lacks clGetPlatformIDs");
}

static void examine_other_loader(const char *path)
{
    struct entries entries = {0};
    struct entry *entry =
        entries_add(&entries, CLUTCH_KIND_DRIVER, path_leaf(path), (struct source){.origin = ORIGIN_ADDED});
    cl_platform_id platforms[MOST_PLATFORMS] = {0};
    int device_count = 0;
    entry->record.library = path;
    review(&entries);
    if (!entry->is_decided && open_other_loader(entry)) {
        begin_stage(entry, STAGE_PLATFORMS);
        CL(clGetPlatformIDs)(MOST_PLATFORMS, platforms, NULL);
        entry_decide(entry, CLUTCH_LOADED, "it has listed its platforms");
    }
    send_records(&candidates);
    for (size_t i = 0; i < MOST_PLATFORMS && platforms[i]; i++)
        examine_platform(entry, platforms[i], &device_count);
}

int command_examine(char **arguments)
{
    if (!*arguments || !(channel = fdopen(dup(STDOUT_FILENO), "wb")))
        return usage_error(EXAMINE_COMMAND " is for the command's own use");
    const char *via = NULL;
    plan = arguments + 1;
    for (char **word = plan; *word; word++) {
        if (starts_with(*word, "share="))
            system_share_library(*word + strlen("share="));
        via = starts_with(*word, "via=") ? *word + strlen("via=") : via;
    }
    struct text inherited;
    text_init(&inherited);
    system_changed_handlers(&inherited);
    if (via)
        examine_other_loader(via);
    else
        examine_own_discovery(arguments[0]);
    subject = NULL;
    begin_step("ending");
    message_send(channel, "done", &(struct message_field){NULL, NULL});
    _Exit(EXIT_FINE);
}
