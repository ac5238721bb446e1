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
        return finding_decide(driver->finding, CLUTCH_IS_LOADER,
                              "it is an ICD loader, or a library that links one, not a driver");
    return finding_decide(driver->finding, CLUTCH_NOT_A_DRIVER,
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
    struct finding *finding = driver->finding;
    struct index *libraries = &driver->discovery->finding_by_library;
    const void *identity = (const void *)driver->library.module.segments[0].start;
    const struct finding *first = index_find_address(libraries, identity);
    if (!*finding->located)
        finding->located = keep_string(driver->library.module.path);
    if (first) {
        finding->record.platform_count = first->record.platform_count;
        return finding_decide(finding,
                              selection_are_namesakes(first, finding) ? CLUTCH_HIDDEN : CLUTCH_DUPLICATE,
                              "the same library as %s", record_label(&first->record));
    }
    return index_add_address(libraries, identity, finding) ||
           finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
}

bool driver_list_platforms(struct driver *driver, const char *entry_point)
{
    struct finding *finding = driver->finding;
    stage_enter(driver->discovery, finding, STAGE_PLATFORMS);
    api_clGetPlatformIDs list = (api_clGetPlatformIDs)driver_function(driver, entry_point);
    if (!list)
        return finding_decide(finding, CLUTCH_NOT_A_DRIVER, "it does not offer %s", entry_point);

    cl_uint room = 0;
    cl_int status = list(0, NULL, &room);
    if (status == CL_SUCCESS && room > MOST_PLATFORMS_OF_A_DRIVER)
        return finding_decide(finding, CLUTCH_OVER_LIMIT, "it counts %u platforms, past the limit of %d",
                              room, MOST_PLATFORMS_OF_A_DRIVER);
    cl_uint count = room;
    if (status == CL_SUCCESS && room) {
        driver->handles = keep_bytes(room * sizeof(cl_platform_id));
        if (!driver->handles)
            return finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory for its platforms");
        status = list(room, driver->handles, &count);
    }
    if (status != CL_SUCCESS)
        return finding_decide(finding, CLUTCH_NO_PLATFORM, "%s returned %s (%d)", entry_point,
                              api_status_name(status), status);
    driver->handle_count = count < room ? count : room; /* the count may change between the calls */
    return driver->handle_count || finding_decide(finding, CLUTCH_NO_PLATFORM, "it lists no platform");
}

struct driver *driver_open(struct discovery *discovery, struct finding *finding)
{
    struct driver started = {.discovery = discovery, .finding = finding};
    stage_enter(discovery, finding, STAGE_LOADING);
    if (!library_open(finding, &started.library) || !identify(&started))
        return NULL;
    if (!finding->is_plain && is_plain(&started)) {
        finding->is_plain = true;
        return NULL;
    }
    if (!check_novelty(&started))
        return NULL;
    struct driver *driver = keep_bytes(sizeof *driver);
    if (driver)
        *driver = started;
    else
        finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
    return driver;
}
