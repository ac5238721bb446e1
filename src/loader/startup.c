#include "loader/startup.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/listing.h"
#include "dispatch/dispatch.h"
#include "loader/layers.h"
#include "loader/logging.h"
#include "loader/tools.h"
#include "os/path.h"
#include "os/restraint.h"
#include "record/report.h"

enum { NAP_US = 200, FORK_PATIENCE_MS = 1000, STALL_PATIENCE_MS = 60000 };

/* What starting builds. Only the owner changes it. */
struct contents {
    struct discovery discovery;
    struct layers layers;
    struct tools_layer tools;
};

/* All of the loader's state, but for the gates, which are set from it. */
static struct {
    /* The thread that is running discovery, or 0. This is not a mutex or a pthread_once, because the owner
     * comes back here when a driver calls OpenCL, and because a waiter must be able to give up. */
    atomic_uintptr_t owner;
    atomic_bool has_started, handles_forks;
    struct contents contents;
} loader;

static bool is_owner(void)
{
    return loader.owner == os_thread_token();
}

static bool has_waited(uint64_t since_ns, unsigned milliseconds)
{
    return os_monotonic_ns() - since_ns > milliseconds * (uint64_t)1000000;
}

/* A child must not inherit a half-started driver, but the driver may be waiting for this very fork. */
static void before_fork(void)
{
    for (uint64_t began = os_monotonic_ns();
         loader.owner && !is_owner() && !has_waited(began, FORK_PATIENCE_MS);)
        os_sleep_us(NAP_US);
}

/* If another thread was the owner, the child does not have that thread. It starts again at its next call. */
static void after_fork_in_child(void)
{
    if (!loader.owner || is_owner())
        return;
    const struct entry *interrupted = loader.contents.discovery.subject;
    if (!loader.has_started)
        memset(&loader.contents, 0, sizeof loader.contents);
    loader.contents.discovery.interrupted = interrupted;
    loader.contents.discovery.subject = NULL;
    loader.owner = 0;
}

/* A starting driver may make its calls from a thread of its own, and wait for that. */
static bool is_called_by(const struct entry *subject, const void *caller)
{
    return subject && os_is_part_of(caller, *subject->located ? subject->located : subject->record.library);
}

/* False if waiting would not end. The limit is for the deadlock that cannot be seen: a caller inside a
 * library's constructor holds the dynamic linker's lock, which discovery needs. */
static bool become_owner(const void *caller)
{
    if (!atomic_exchange(&loader.handles_forks, true))
        os_on_fork(before_fork, NULL, after_fork_in_child);
    const struct entry *awaited = NULL;
    uint64_t since = os_monotonic_ns();
    while (!atomic_compare_exchange_strong(&loader.owner, &(uintptr_t){0}, os_thread_token())) {
        const struct entry *subject = loader.contents.discovery.subject;
        if (is_owner() || is_called_by(subject, caller))
            return false;
        if (subject != awaited) {
            awaited = subject;
            since = os_monotonic_ns();
        }
        if (has_waited(since, STALL_PATIENCE_MS)) {
            logging_note_stall(awaited, STALL_PATIENCE_MS / 1000);
            return false;
        }
        os_sleep_us(NAP_US);
    }
    return true;
}

static void explain_no_platform(void)
{
    report_no_platform(&loader.contents.discovery.records);
}

static bool has_opaque_handles(void)
{
    return loader.contents.discovery.sole_table != NULL;
}

static void start_as_owner(const struct discovery_plan *plan)
{
    struct contents *contents = &loader.contents;
    struct entries complaints = {0};
    uint64_t began_ns = os_monotonic_ns();
    os_stay_resident();
    contents->discovery.plan = plan ? *plan : (struct discovery_plan){.loader_file = path_of_loader()};
    settings_read(&complaints);
    if (contents->discovery.plan.is_privileged)
        settings_forget();
    if (settings.probe)
        os_allow_trials();
    logging_start(&complaints, contents->discovery.plan.loader_file);
    discovery_run(&contents->discovery, &complaints);
    if (!contents->discovery.listed.count && log_wants(LOG_PROBLEMS | LOG_DISCOVERY))
        explain_no_platform();
    layers_load(&contents->layers, &contents->discovery);
    const struct tools_host host = {.start_up_ns = os_monotonic_ns() - began_ns,
                                    .explain_no_platform = explain_no_platform,
                                    .has_opaque_handles = has_opaque_handles};
    gates_route(tools_stack_on(&contents->tools, layers_top(&contents->layers), host,
                               contents->discovery.plan.loader_file));
    gates_open(&contents->discovery);
    loader.has_started = true;
}

/* Starts the loader or waits for that, as far as waiting is safe. */
static void start(const struct discovery_plan *plan, const void *caller)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    if (!loader.has_started && become_owner(caller)) {
        if (!loader.has_started)
            start_as_owner(plan);
        loader.owner = 0;
    }
    os_shield_lower(&shield);
}

const struct discovery *startup_with_plan(const struct discovery_plan *plan)
{
    start(plan, NULL);
    return &loader.contents.discovery;
}

static api_function first_call(unsigned slot, uint64_t first_argument, const void *caller)
{
    /* Another loader that takes this one for a driver asks for clIcd* first. It gets its answer without all
     * drivers being loaded a second time. */
    if (slot != SLOT_clGetExtensionFunctionAddress || !first_argument ||
        !starts_with((const char *)(uintptr_t)first_argument, "clIcd"))
        start(NULL, caller);
    return loader.has_started ? dispatch_entries[slot] : dispatch_inner[slot];
}

static cl_int add_driver_as_owner(const char *path, const clutch_record **record)
{
    if (!loader.has_started)
        start_as_owner(NULL);
    /* Other threads see a new platform at once, and its table may lack what the others have. */
    gates_close();
    *record = discovery_add(&loader.contents.discovery, path);
    gates_open(&loader.contents.discovery);
    if (*record && (*record)->platform_count)
        return CL_SUCCESS;
    return *record && (*record)->verdict != CLUTCH_OUT_OF_MEMORY ? CL_PLATFORM_NOT_FOUND_KHR
                                                                 : CL_OUT_OF_HOST_MEMORY;
}

static cl_int CL_API_CALL add_driver(const char *path, const clutch_record **record)
{
    const clutch_record *decisive = NULL;
    cl_int status = path && *path ? CL_INVALID_OPERATION : CL_INVALID_VALUE;
    struct os_shield shield;
    os_shield_raise(&shield);
    if (path && *path && become_owner(__builtin_return_address(0))) {
        status = add_driver_as_owner(path, &decisive);
        loader.owner = 0;
    }
    os_shield_lower(&shield);
    if (record)
        *record = decisive;
    return status;
}

const struct dispatch_host dispatch_host = {&loader.contents.discovery, first_call, add_driver};

/* Nothing is freed or unloaded, so calls keep working. From here on they bypass the layers. */
__attribute__((destructor)) static void finish(void)
{
    struct contents *contents = &loader.contents;
    if (!loader.has_started)
        return;
    tools_finish(&contents->tools);
    if (contents->layers.top) {
        gates_route(tools_move_onto(&contents->tools, dispatch_inner));
        layers_deinitialise(&contents->layers);
    }
}
