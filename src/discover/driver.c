#include "discover/driver.h"

#include "base/keep.h"
#include "discover/selection.h"

#include <errno.h>

static const char entry_point[] = "clIcdGetPlatformIDsKHR";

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

static bool holds_text(const struct text *file, const char *wanted)
{
    size_t length = strlen(wanted);
    for (size_t at = 0; at + length <= file->length; at++)
        if (file->data[at] == wanted[0] && memcmp(file->data + at, wanted, length) == 0)
            return true;
    return false;
}

/* Neither a name nor the exports tell a loader from a driver: clvk has a loader's SONAME and exports, and a
 * wheel renames its loader. But a loader is small, and holds the name of the loaders' own query or of the
 * place where drivers are listed. */
static bool has_marks_of_a_loader(const struct os_module *module)
{
    enum { LARGEST_LOADER = 16 * 1024 * 1024 };
    struct text file;
    text_init(&file);
    int error = os_read_file(module->path, LARGEST_LOADER, &file);
    bool is_named_so = soname_is_of_a_loader(module->soname);
    bool is_loader = error ? error != EFBIG && is_named_so
                           : holds_text(&file, "clGetICDLoaderInfoOCLICD") ||
                                 holds_text(&file, "OCL_ICD_VENDORS") ||
                                 (is_named_so && holds_text(&file, "OpenCL/vendors")) ||
                                 (is_named_so && holds_text(&file, "Khronos\\OpenCL\\Vendors"));
    text_free(&file);
    return is_loader;
}

/* A loader is recognised before anything in it is called, because some deadlock on meeting themselves. */
static bool is_in_a_loader(const struct library *library, const struct os_module *module,
                           const void *function)
{
    if (is_in_this_loader((api_function)function))
        return true;
    bool exports_the_api = os_module_segment(module, os_library_symbol(library->handle, "clGetPlatformIDs"));
    bool exports_entry_point = os_module_segment(module, os_library_symbol(library->handle, entry_point));
    return exports_the_api && !exports_entry_point && has_marks_of_a_loader(module);
}

static bool identify(struct driver *driver)
{
    struct finding *finding = driver->finding;
    struct library *library = &driver->library;
    void *look_up = os_library_symbol(library->handle, "clGetExtensionFunctionAddress");
    if (look_up && os_module_at(look_up, &library->module) &&
        !is_in_a_loader(library, &library->module, look_up)) {
        driver->look_up = (api_clGetExtensionFunctionAddress)look_up;
        return true;
    }
    void *exported = (void *)library_function(library, entry_point);
    if (exported && os_module_at(exported, &library->module))
        return true;
    if (look_up)
        return finding_decide(finding, CLUTCH_IS_LOADER,
                              "it is an ICD loader, or a library that links one, not a driver");
    return finding_decide(finding, CLUTCH_NOT_A_DRIVER,
                          "it exports neither clGetExtensionFunctionAddress nor %s", entry_point);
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

static bool list_platforms(struct driver *driver)
{
    struct finding *finding = driver->finding;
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

struct driver *driver_start(struct discovery *discovery, struct finding *finding)
{
    struct driver started = {.discovery = discovery, .finding = finding};
    stage_enter(discovery, finding, STAGE_LOADING);
    if (!library_open(finding, &started.library) || !identify(&started) || !check_novelty(&started))
        return NULL;
    stage_enter(discovery, finding, STAGE_PLATFORMS);
    if (!list_platforms(&started))
        return NULL;
    struct driver *driver = keep_bytes(sizeof *driver);
    if (driver)
        *driver = started;
    else
        finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
    return driver;
}
