#include "loader/startup.h"

#include "base/keep.h"
#include "discover/listing.h"
#include "discover/stage.h"
#include "discover/visible.h"
#include "dispatch/dispatch.h"
#include "loader/discovery.h"
#include "loader/layers.h"
#include "loader/tools.h"
#include "os/path.h"

enum { NAP_US = 200, FORK_PATIENCE_MS = 1000, STALL_PATIENCE_MS = 60000 };

/* The thread that is running discovery, or 0. This is not a mutex or a pthread_once, because the
 * owner comes back here when a driver calls OpenCL, and because a waiter must be able to give up. */
static atomic_uintptr_t owner;
static atomic_bool has_started, is_abandoned;

static bool is_owner(void)
{
    return owner == os_thread_token();
}

/* A child must not inherit a half-started driver, but the driver may be waiting for this very fork. */
static void before_fork(void)
{
    uint64_t began = os_monotonic_ns();
    while (owner && !is_owner() && os_monotonic_ns() - began < FORK_PATIENCE_MS * (uint64_t)1000000)
        os_sleep_us(NAP_US);
}

static void after_fork_in_child(void)
{
    if (owner && !is_owner()) {
        is_abandoned = !has_started;
        owner = 0;
    }
}

/* A starting driver may make its calls from a thread of its own, and wait for that. */
static bool is_called_by_starting_library(const void *caller)
{
    const struct finding *subject = stage_subject();
    struct os_module module;
    return subject && os_module_at(caller, &module) &&
           strcmp(path_leaf(module.path), path_leaf(subject->record.library)) == 0;
}

/* False if waiting would not end. The limit is for the deadlock that cannot be seen: a caller inside
 * a library's constructor holds the dynamic linker's lock, which discovery needs. */
static bool become_owner(const void *caller)
{
    static atomic_bool handles_forks;
    /* Without another thread of the program's, nobody is there to fork during discovery. */
    if (!os_is_only_thread() && !atomic_exchange(&handles_forks, true))
        os_on_fork(before_fork, NULL, after_fork_in_child);
    const struct finding *subject = NULL;
    uint64_t since = 0;
    while (!atomic_compare_exchange_strong(&owner, &(uintptr_t){0}, os_thread_token())) {
        if (is_owner() || is_called_by_starting_library(caller))
            return false;
        if (!since || subject != stage_subject())
            subject = stage_subject(), since = os_monotonic_ns();
        if (os_monotonic_ns() - since > STALL_PATIENCE_MS * (uint64_t)1000000)
            return false;
        os_sleep_us(NAP_US);
    }
    return true;
}

static void route_calls(const api_function *table)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        atomic_store_explicit(&dispatch_entries[slot], table[slot], memory_order_release);
}

/* Without a driver of our own, every handle is another loader's and gets the checked path. */
static void open_gates_inlock(void)
{
    if (visible_is_on())
        gates_require(SLOT_clGetDeviceIDs, TIER_CHECKED);
    if (listed_platforms.count)
        gates_open();
}

static void start_inlock(void)
{
    if (atomic_exchange(&is_abandoned, false))
        discovery_abandon();
    os_stay_resident();
    uint64_t began_ns = os_monotonic_ns();
    discovery_run();
    route_calls(tools_stack_on(layers_top(), os_monotonic_ns() - began_ns));
    open_gates_inlock();
    has_started = true;
}

api_function startup_resolve(unsigned slot, uint64_t first_argument, const void *caller)
{
    /* Another loader that takes this one for a driver asks for clIcd* first. It gets its answer
     * without all drivers being loaded a second time. */
    if (slot == SLOT_clGetExtensionFunctionAddress && first_argument &&
        starts_with((const char *)(uintptr_t)first_argument, "clIcd"))
        return dispatch_inner[slot];

    struct os_shield shield;
    os_shield_raise(&shield);
    if (!has_started && become_owner(caller)) {
        if (!has_started)
            start_inlock();
        owner = 0;
    }
    os_shield_lower(&shield);
    return has_started ? dispatch_entries[slot] : dispatch_inner[slot];
}

static cl_int add_driver_inlock(const char *path, const clutch_record **record)
{
    if (!has_started)
        start_inlock();
    *record = discovery_add(path);
    open_gates_inlock();
    if (*record && (*record)->platform_count)
        return CL_SUCCESS;
    return *record && (*record)->verdict != CLUTCH_OUT_OF_MEMORY ? CL_PLATFORM_NOT_FOUND_KHR
                                                                 : CL_OUT_OF_HOST_MEMORY;
}

cl_int CL_API_CALL startup_add_driver(const char *path, const clutch_record **record)
{
    const clutch_record *decisive = NULL;
    cl_int status = path && *path ? CL_INVALID_OPERATION : CL_INVALID_VALUE;
    struct os_shield shield;
    os_shield_raise(&shield);
    if (path && *path && become_owner(__builtin_return_address(0))) {
        status = add_driver_inlock(path, &decisive);
        owner = 0;
    }
    os_shield_lower(&shield);
    if (record)
        *record = decisive;
    return status;
}

/* Nothing is freed or unloaded, so calls keep working; from here on they bypass the layers. */
__attribute__((destructor)) static void finish(void)
{
    if (!has_started)
        return;
    tools_finish();
    if (layers_exist()) {
        route_calls(tools_move_onto(dispatch_inner));
        layers_deinitialise();
    }
}
