#include "discover/platform.h"

#include "base/keep.h"
#include "config/settings.h"
#include "record/log.h"

enum { LONGEST_STRING = 1024 * 1024 };

static const char no_memory[] = "there was no memory for its platform";

/* The size is asked first, since a few drivers overrun a buffer that is too small. */
static cl_int read_string(const struct platform *platform, cl_platform_info query, struct text *text)
{
    size_t size = 0;
    text_truncate(text, 0);
    cl_int status = platform->get_info(platform->handle, query, 0, NULL, &size);
    if (status != CL_SUCCESS || !size)
        return status;
    if (size > LONGEST_STRING)
        return CL_INVALID_VALUE;
    if (size >= text->capacity && !text_grow(text, size)) {
        keep_note_shortage();
        return CL_OUT_OF_HOST_MEMORY;
    }
    memset(text->data, 0, size + 1);
    status = platform->get_info(platform->handle, query, size, text->data, NULL);
    text_truncate(text, status == CL_SUCCESS ? strlen(text->data) : 0);
    return status;
}

const char *platform_string(const struct platform *platform, cl_platform_info query)
{
    struct text text;
    text_init(&text);
    cl_int status = read_string(platform, query, &text);
    const char *kept = keep_text(&text);
    return status == CL_SUCCESS ? kept : NULL;
}

cl_int platform_device_ids(const struct platform *platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count)
{
    api_function list = table_resolve(platform->driver->discovery,
                                      (const struct api_object *)platform->handle, SLOT_clGetDeviceIDs);
    return list ? ((api_clGetDeviceIDs)list)(platform->handle, type, room, devices, count)
                : CL_INVALID_OPERATION;
}

/* These functions give NULL if all is well, and otherwise the reason. */

/* ocl-icd asks that a platform list cl_khr_icd, and the Khronos loader only that it answer that extension's
 * query for a suffix. Either will do. */
static const char *read_identity(struct platform *platform, unsigned *version)
{
    struct text text;
    text_init(&text);
    cl_int status =
        settings.assume_icd_extension ? CL_SUCCESS : read_string(platform, CL_PLATFORM_EXTENSIONS, &text);
    bool is_icd = settings.assume_icd_extension || has_word(text.data, "cl_khr_icd");
    if (status == CL_SUCCESS) {
        read_string(platform, CL_PLATFORM_VERSION, &text);
        *version = api_reported_version(text.data);
        is_icd |= read_string(platform, CL_PLATFORM_ICD_SUFFIX_KHR, &text) == CL_SUCCESS;
    }
    platform->suffix = keep_text(&text);
    if (status != CL_SUCCESS)
        return keep_format("asking for its extensions returned %s (%d)", api_status_name(status), status);
    return is_icd ? NULL
                  : "it does not list cl_khr_icd, and has no suffix; OCL_ICD_ASSUME_ICD_EXTENSION=1 accepts "
                    "it all the same";
}

static const char *set_up_icd1(struct platform *platform, const api_function *entries, api_function in_table)
{
    const struct driver *driver = platform->driver;
    api_function get_info = library_unbind(&driver->library, "clGetPlatformInfo", in_table);
    platform->get_info =
        (api_clGetPlatformInfo)(get_info ? get_info : driver_function(driver, "clGetPlatformInfo"));
    if (!platform->get_info)
        return "it has no clGetPlatformInfo";
    unsigned version = 0;
    const char *fault = read_identity(platform, &version);
    if (fault)
        return fault;
    platform->table = table_of_icd1(driver, entries, version, platform->get_info);
    return platform->table ? NULL : no_memory;
}

static const char *set_up_icd2(struct platform *platform)
{
    const struct driver *driver = platform->driver;
    icd2_function_lookup look_up =
        (icd2_function_lookup)driver_function(driver, "clIcdGetFunctionAddressForPlatformKHR");
    icd2_data_setter set_data = (icd2_data_setter)driver_function(driver, "clIcdSetPlatformDispatchDataKHR");
    if (!look_up || !set_data)
        return "it has the ICD2 tag, but lacks clIcdGetFunctionAddressForPlatformKHR or "
               "clIcdSetPlatformDispatchDataKHR";
    platform->table = table_of_icd2(driver, platform->handle, look_up);
    if (!platform->table)
        return no_memory;
    cl_int status = set_data(platform->handle, platform->table->functions);
    if (status != CL_SUCCESS)
        return keep_format("clIcdSetPlatformDispatchDataKHR returned %s (%d)", api_status_name(status),
                           status);
    platform->get_info = (api_clGetPlatformInfo)platform->table->functions[SLOT_clGetPlatformInfo];
    unsigned version;
    return read_identity(platform, &version);
}

static const char *set_up(struct platform *platform)
{
    const api_function *entries = NULL;
    api_function start[SLOT_clUnloadCompiler + 1];
    if (!platform->handle)
        return "its platform handle is NULL";
    if (platform->driver->entry->is_plain) {
        platform->table = platform->driver->discovery->sole_table;
        platform->get_info = (api_clGetPlatformInfo)platform->table->functions[SLOT_clGetPlatformInfo];
        platform->suffix = "";
        return NULL;
    }
    if (!driver_read(platform->driver, (void *)&entries, platform->handle, sizeof entries) || !entries ||
        (uintptr_t)entries % sizeof *entries || !driver_read(platform->driver, start, entries, sizeof start))
        return "its platform has no dispatch table";
    bool first_tag = (uintptr_t)start[SLOT_clGetPlatformIDs] == API_ICD2_TAG;
    bool second_tag = (uintptr_t)start[SLOT_clUnloadCompiler] == API_ICD2_TAG;
    /* cl_khr_icd has such a platform ignored. The other loaders notice only if the first tag is there. */
    if (first_tag != second_tag && (first_tag || !settings.assume_icd_extension))
        return "its table has the ICD2 tag in only one of the two places";
    return first_tag ? set_up_icd2(platform) : set_up_icd1(platform, entries, start[SLOT_clGetPlatformInfo]);
}

static const char *accept(const struct driver *driver, cl_platform_id handle, struct list *accepted)
{
    struct platform *platform = keep_bytes(sizeof *platform);
    if (!platform)
        return no_memory;
    platform->handle = handle;
    platform->driver = driver;
    const char *fault = set_up(platform);
    if (fault)
        return fault;
    if (!index_add_address(&driver->discovery->platform_by_handle, handle, platform) ||
        (!accepted->count && !list_append(&driver->discovery->drivers, driver)) ||
        !list_append(&driver->discovery->platforms, platform) || !list_append(accepted, platform))
        return no_memory;
    if (log_wants(LOG_TABLES) && !driver->discovery->rehearsal) {
        const char *name = platform_string(platform, CL_PLATFORM_NAME);
        table_log(platform->table, name ? name : "");
    }
    return NULL;
}

void platforms_accept(const struct driver *driver, struct list *accepted)
{
    struct entry *entry = driver->entry;
    const struct platform *twin = NULL;
    const char *fault = NULL;
    for (cl_uint i = 0; i < driver->handle_count; i++) {
        const struct platform *known =
            index_find_address(&driver->discovery->platform_by_handle, driver->handles[i]);
        const char *reason = known ? NULL : accept(driver, driver->handles[i], accepted);
        twin = known ? known : twin;
        fault = reason ? reason : fault;
    }
    cl_uint count = entry->record.platform_count = (cl_uint)accepted->count;
    if (count) {
        entry_decide(entry, CLUTCH_LOADED, "%u platform%s%s%s%s", count, count == 1 ? "" : "s",
                     entry->is_isolated ? ", isolated" : "", fault ? "; another was refused, because " : "",
                     fault ? fault : "");
        entry->record.is_problem = fault != NULL;
    } else if (fault) {
        entry_decide(entry, fault == no_memory ? CLUTCH_OUT_OF_MEMORY : CLUTCH_BAD_PLATFORM, "%s", fault);
    } else if (twin) {
        entry_decide(entry, CLUTCH_DUPLICATE, "it offers the platform of %s",
                     record_label(&twin->driver->entry->record));
        entry->record.platform_count = twin->driver->entry->record.platform_count;
    }
}
