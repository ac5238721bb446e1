#include "discover/driver.h"

#include "base/keep.h"
#include "discover/selection.h"

api_function driver_function(const struct driver *driver, const char *name)
{
    api_function function = driver->look_up ? (api_function)driver->look_up(name) : NULL;
    return library_unbind(&driver->library, name,
                          function ? function : library_function(&driver->library, name));
}

bool driver_read(const struct driver *driver, void *copy, const void *address, size_t size)
{
    const struct os_segment *segment = os_module_segment(&driver->library.module, address);
    if (!segment || segment->is_code || size > segment->end - (uintptr_t)address)
        return os_read_memory(copy, address, size);
    memcpy(copy, address, size);
    return true;
}

/* A loader is recognised before anything in it is called, because some deadlock on meeting themselves. */
static bool is_in_a_loader(const struct library *library, const struct os_module *module,
                           const void *function)
{
    if (is_in_this_loader((api_function)function))
        return true;
    bool exports_the_api = os_module_segment(module, os_library_symbol(library->handle, "clGetPlatformIDs"));
    bool exports_entry_point = os_module_segment(module, os_library_symbol(library->handle, ICD_ENTRY_POINT));
    return exports_the_api && !exports_entry_point && file_is_of_a_loader(module->path, module->soname);
}

/* The module that counts as the driver is the one with the first of these functions. */
static bool identify(struct driver *driver)
{
    static const char *const names[] = {"clGetExtensionFunctionAddress", ICD_ENTRY_POINT, "clGetPlatformIDs"};
    struct library *library = &driver->library;
    bool has_met_a_loader = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void *function = os_library_symbol(library->handle, names[i]);
        if (!function || !os_module_at(function, &library->module))
            continue;
        if (!is_in_a_loader(library, &library->module, function)) {
            driver->look_up = i == 0 ? (api_clGetExtensionFunctionAddress)function : NULL;
            return true;
        }
        has_met_a_loader = true;
    }
    if (has_met_a_loader)
        return entry_decide(driver->entry, CLUTCH_IS_LOADER,
                            "it is an ICD loader, or a library that links one, not a driver");
    return entry_decide(driver->entry, CLUTCH_NOT_A_DRIVER,
                        "it exports neither clGetExtensionFunctionAddress nor " ICD_ENTRY_POINT);
}

static bool has_own_export(const struct driver *driver, const char *name)
{
    return os_module_segment(&driver->library.module, os_library_symbol(driver->library.handle, name)) !=
           NULL;
}

/* A library that wraps only a few functions, as a tool for LD_PRELOAD may, cannot serve a program. */
static bool is_plain(const struct driver *driver)
{
    return !driver_function(driver, ICD_ENTRY_POINT) && has_own_export(driver, "clGetPlatformIDs") &&
           has_own_export(driver, "clGetPlatformInfo") && has_own_export(driver, "clGetDeviceIDs");
}

static bool check_novelty(struct driver *driver)
{
    struct entry *entry = driver->entry;
    struct index *libraries = &driver->discovery->entry_by_library;
    const void *identity = (const void *)driver->library.module.segments[0].start;
    const struct entry *first = index_find_address(libraries, identity);
    if (!*entry->located)
        entry->located = keep_string(driver->library.module.path);
    if (first) {
        entry->record.platform_count = first->record.platform_count;
        return entry_decide(entry, selection_are_namesakes(first, entry) ? CLUTCH_HIDDEN : CLUTCH_DUPLICATE,
                            "the same library as %s", record_label(&first->record));
    }
    return index_add_address(libraries, identity, entry) ||
           entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
}

bool driver_list_platforms(struct driver *driver, const char *entry_point)
{
    struct entry *entry = driver->entry;
    stage_enter(driver->discovery, entry, STAGE_PLATFORMS);
    api_clGetPlatformIDs list = (api_clGetPlatformIDs)driver_function(driver, entry_point);
    if (!list)
        return entry_decide(entry, CLUTCH_NOT_A_DRIVER, "it does not offer %s", entry_point);

    cl_uint room = 0;
    cl_int status = list(0, NULL, &room);
    if (status == CL_SUCCESS && room > MOST_PLATFORMS_OF_A_DRIVER)
        return entry_decide(entry, CLUTCH_OVER_LIMIT, "it counts %u platforms, past the limit of %d", room,
                            MOST_PLATFORMS_OF_A_DRIVER);
    cl_uint count = room;
    if (status == CL_SUCCESS && room) {
        driver->handles = keep_bytes(room * sizeof(cl_platform_id));
        if (!driver->handles)
            return entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory for its platforms");
        status = list(room, driver->handles, &count);
    }
    if (status != CL_SUCCESS)
        return entry_decide(entry, CLUTCH_NO_PLATFORM, "%s returned %s (%d)", entry_point,
                            api_status_name(status), status);
    driver->handle_count = count < room ? count : room; /* the count may change between the calls */
    return driver->handle_count || entry_decide(entry, CLUTCH_NO_PLATFORM, "it lists no platform");
}

struct driver *driver_open(struct discovery *discovery, struct entry *entry)
{
    struct driver started = {.discovery = discovery, .entry = entry};
    stage_enter(discovery, entry, STAGE_LOADING);
    if (!library_open(entry, &started.library) || !identify(&started))
        return NULL;
    if (!entry->is_plain && is_plain(&started)) {
        entry->is_plain = true;
        return NULL;
    }
    if (!check_novelty(&started))
        return NULL;
    struct driver *driver = keep_bytes(sizeof *driver);
    if (driver)
        *driver = started;
    else
        entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
    return driver;
}
