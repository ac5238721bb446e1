#include "discover/library.h"

#include "config/settings.h"

#include <errno.h>

/* The file that was judged is the one that is opened. A bare name is left only where none could be judged. */
bool library_open(struct entry *entry, struct library *library)
{
    struct text message;
    text_init(&message);
    const char *path = *entry->located ? entry->located : entry->record.library;
    library->handle = (entry->is_isolated ? os_driver_isolate
                                          : os_driver_open)(path, settings_allow(ALLOW_UNRESOLVED), &message);
    if (!library->handle)
        entry_decide(entry, CLUTCH_LOAD_FAILED, "%s", message.data);
    text_free(&message);
    return library->handle != NULL;
}

bool soname_is_of_a_loader(const char *soname)
{
    return starts_with(soname, "libOpenCL.") || starts_with(soname, "libOpenCL-") ||
           span_is(span_of(soname), "OpenCL.dll");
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
 * folder or key where drivers are listed. */
bool file_is_of_a_loader(const char *path, const char *soname)
{
    enum { LARGEST_LOADER = 16 * 1024 * 1024 };
    struct text file;
    text_init(&file);
    int error = os_read_file(path, LARGEST_LOADER, &file);
    bool is_named_so = soname_is_of_a_loader(soname);
    bool is_loader = error ? error != EFBIG && is_named_so
                           : holds_text(&file, "clGetICDLoaderInfoOCLICD") ||
                                 holds_text(&file, "OCL_ICD_VENDORS") ||
                                 (is_named_so && holds_text(&file, "OpenCL/vendors")) ||
                                 (is_named_so && holds_text(&file, "Khronos\\OpenCL\\Vendors"));
    text_free(&file);
    return is_loader;
}

bool is_in_this_loader(api_function function)
{
    enum { UNKNOWN, BEING_FOUND, KNOWN };
    static struct os_module own;
    static atomic_int state;
    struct os_module found;
    if (state == KNOWN)
        return os_module_segment(&own, (const void *)function) != NULL;
    if (!os_module_at((const void *)is_in_this_loader, &found))
        return false;
    if (atomic_compare_exchange_strong(&state, &(int){UNKNOWN}, BEING_FOUND)) {
        own = found;
        state = KNOWN;
    }
    return os_module_segment(&found, (const void *)function) != NULL;
}

api_function library_function(const struct library *library, const char *name)
{
    api_function function = (api_function)os_library_symbol(library->handle, name);
    return function && !is_in_this_loader(function) ? function : NULL;
}

static bool is_in_a_loader(api_function function)
{
    struct os_module module;
    return is_in_this_loader(function) ||
           (os_module_at((const void *)function, &module) && soname_is_of_a_loader(module.soname));
}

api_function library_own_function(const struct library *library, const char *name)
{
    api_function own = library_function(library, name);
    return own && (os_module_segment(&library->module, (const void *)own) || !is_in_a_loader(own)) ? own
                                                                                                   : NULL;
}

/* The function that the library has under the name of any slot that `function` stands first for in the
 * process. A driver may put one function into two slots, as with clRetainDevice and clRetainDeviceEXT. */
static api_function own_version_of(const struct library *library, const char *name, api_function function)
{
    api_function own = library_own_function(library, name);
    for (unsigned slot = 0; !own && slot < API_SLOT_COUNT; slot++)
        if ((const void *)function == os_global_symbol(api_name(slot)))
            own = library_own_function(library, api_name(slot));
    return own;
}

api_function library_unbind(const struct library *library, const char *name, api_function function)
{
    /* The usual case: the entry is empty, or is in the library itself. */
    if (!function || os_module_segment(&library->module, (const void *)function))
        return function;
    /* It is in another library, but not because that stands first under this name. The driver chose it. */
    if (!is_in_this_loader(function) && (const void *)function != os_global_symbol(name))
        return function;
    /* The dynamic linker chose it, over the function that the driver meant. */
    api_function own = own_version_of(library, name, function);
    if (own)
        return own;
    /* The driver has none. A loader's would call the table again, but a program's own can be called. */
    return is_in_a_loader(function) ? NULL : function;
}
