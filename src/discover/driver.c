#include "discover/driver.h"

#include "base/index.h"
#include "base/keep.h"
#include "discover/stage.h"
#include "os/path.h"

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

/* Two versions of one driver in a process bind to each other's plug-ins, and crash. */
static bool check_soname(struct finding *finding, const char *soname, const char *path)
{
    if (!*soname)
        return true;
    const struct finding *owner = index_find_name(INDEX_SONAME, soname);
    struct text loaded;
    text_init(&loaded);
    if (owner)
        text_add(&loaded, owner->located);
    else if (!soname_is_of_a_loader(soname))
        os_soname_is_loaded(soname, &loaded);
    bool clashes = loaded.length && os_file_stamp(loaded.data) != os_file_stamp(path);
    if (clashes)
        finding_decide(
            finding, CLUTCH_SONAME_CLASH,
            "it has the SONAME %s, as has %s, which %s%s; two versions of a driver in one process crash",
            soname, loaded.data, owner ? "was loaded for " : "the program has loaded",
            owner ? record_label(&owner->record) : "");
    text_free(&loaded);
    return !clashes;
}

static bool refuse_loader(struct finding *finding)
{
    return finding_decide(finding, CLUTCH_IS_LOADER,
                          "it is an ICD loader, or a library that links one, not a driver");
}

/* A loader is recognised before anything in it is called: some deadlock on meeting themselves. */
static bool identify(struct driver *driver)
{
    struct finding *finding = driver->finding;
    struct library *library = &driver->library;
    void *look_up = os_library_symbol(library->handle, "clGetExtensionFunctionAddress");
    if (look_up && os_library_module_at(library->handle, look_up, &library->module) &&
        !os_module_segment(&library->module, (const void *)identify) &&
        !soname_is_of_a_loader(library->module.soname)) {
        driver->look_up = (api_clGetExtensionFunctionAddress)look_up;
        return true;
    }
    void *exported = (void *)library_function(library, entry_point);
    if (!exported || !os_module_at(exported, &library->module))
        return look_up
                   ? refuse_loader(finding)
                   : finding_decide(finding, CLUTCH_NOT_A_DRIVER,
                                    "it exports neither clGetExtensionFunctionAddress nor %s", entry_point);
    if (os_module_segment(&library->module, look_up)) /* a driver that is itself called libOpenCL */
        driver->look_up = (api_clGetExtensionFunctionAddress)look_up;
    return true;
}

static bool check_novelty(struct driver *driver)
{
    struct finding *finding = driver->finding;
    const struct os_module *module = &driver->library.module;
    const void *identity = (const void *)module->segments[0].start;
    const struct finding *first = index_find_address(INDEX_LIBRARY, identity);
    if (first) {
        finding_decide(finding, CLUTCH_DUPLICATE, "the same library as %s", record_label(&first->record));
        finding->record.platform_count = first->record.platform_count;
        return false;
    }
    if (path_is_bare(finding->record.library))
        finding->located = keep_string(module->path);
    if (strcmp(finding->soname, module->soname) != 0 && !check_soname(finding, module->soname, module->path))
        return false;
    return index_add_address(INDEX_LIBRARY, identity, finding) ||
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

struct driver *driver_start(struct finding *finding)
{
    struct driver started = {.finding = finding};
    library_locate(finding);
    if (!check_soname(finding, finding->soname, finding->located))
        return NULL;
    stage_enter(finding, STAGE_LOADING);
    if (!library_open(finding, &started.library) || !identify(&started) || !check_novelty(&started))
        return NULL;
    stage_enter(finding, STAGE_PLATFORMS);
    if (!list_platforms(&started))
        return NULL;
    struct driver *driver = keep_bytes(sizeof *driver);
    if (driver)
        *driver = started;
    else
        finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
    return driver;
}
