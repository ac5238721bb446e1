#include "discover/library.h"

#include "base/keep.h"
#include "base/span.h"
#include "os/path.h"

static bool is_foreign(int state)
{
    return state == OS_LIBRARY_OTHER_MACHINE || state == OS_LIBRARY_OTHER_WORD_SIZE;
}

static void locate(struct finding *finding, struct os_library_file *file)
{
    const char *name = finding->record.library;
    file->state = OS_LIBRARY_MISSING;
    file->soname[0] = file->fault[0] = '\0';
    if (!path_is_bare(name)) {
        os_library_inspect(name, file);
        finding->located = name;
        return;
    }
    if (finding->beside && *finding->beside)
        os_library_inspect(finding->beside, file);
    if (file->state != OS_LIBRARY_MISSING)
        finding->located = finding->beside;
    if (file->state != OS_LIBRARY_MISSING && !is_foreign((int)file->state)) {
        finding->record.library = finding->beside;
        return;
    }
    struct text path;
    text_init(&path);
    if (os_library_locate(name, &path)) {
        os_library_inspect(path.data, file);
        finding->located = keep_text(&path);
    }
    text_free(&path);
}

void library_locate(struct finding *finding)
{
    struct os_library_file file;
    if (finding->is_located)
        return;
    locate(finding, &file);
    finding->is_located = true;
    finding->file_state = (int)file.state;
    finding->soname = keep_string(file.soname);
    finding->file_fault = keep_string(file.fault);
}

static bool refuse_file(struct finding *finding)
{
    clutch_verdict verdict = is_foreign(finding->file_state)                ? CLUTCH_WRONG_ARCHITECTURE
                             : finding->file_state == OS_LIBRARY_UNREADABLE ? CLUTCH_UNREADABLE
                                                                            : CLUTCH_DAMAGED_LIBRARY;
    finding_decide(finding, verdict, "%s %s", finding->located, finding->file_fault);
    /* 32-bit and 64-bit drivers share one vendors folder by design. */
    if (finding->file_state == OS_LIBRARY_OTHER_WORD_SIZE && *finding->record.path)
        finding->record.is_problem = CL_FALSE;
    return false;
}

bool library_open(struct finding *finding, struct library *library)
{
    const char *name = finding->record.library;
    bool is_usable = finding->file_state == OS_LIBRARY_FINE || finding->file_state == OS_LIBRARY_MISSING;
    /* For a bare name the system's search may still find a better file than ours did. */
    if (finding->file_state == OS_LIBRARY_DAMAGED || (!is_usable && !path_is_bare(name)))
        return refuse_file(finding);

    struct text message;
    text_init(&message);
    library->handle = os_library_open(name, &message);
    if (!library->handle && !is_usable) {
        refuse_file(finding);
    } else if (!library->handle) {
        /* A message about another file means that this one was found, where we do not look. */
        bool is_missing = finding->file_state == OS_LIBRARY_MISSING && strstr(message.data, name) &&
                          !strstr(message.data, "symbol") && !strstr(message.data, "version");
        finding_decide(finding, is_missing ? CLUTCH_MISSING_LIBRARY : CLUTCH_LOAD_FAILED, "%s", message.data);
    }
    text_free(&message);
    return library->handle != NULL;
}

bool soname_is_of_a_loader(const char *soname)
{
    return starts_with(soname, "libOpenCL.") || starts_with(soname, "libOpenCL-") ||
           span_is(span_of(soname), "OpenCL.dll");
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

static api_function own_function(const struct library *library, const char *name)
{
    api_function own = library_function(library, name);
    return own && (os_module_segment(&library->module, (const void *)own) || !is_in_a_loader(own)) ? own
                                                                                                   : NULL;
}

api_function library_unbind(const struct library *library, const char *name, api_function function)
{
    if (!function || os_module_segment(&library->module, (const void *)function))
        return function;
    /* What stands first need not be this loader: it may be another, a preloaded tool or a program's stub. */
    if (!is_in_this_loader(function) && (const void *)function != os_global_symbol(name))
        return function;
    api_function own = own_function(library, name);
    for (unsigned slot = 0; !own && slot < API_SLOT_COUNT; slot++) /* one function may serve two slots */
        if ((const void *)function == os_global_symbol(api_name(slot)))
            own = own_function(library, api_name(slot));
    return own || is_in_a_loader(function) ? own : function;
}
