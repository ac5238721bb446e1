#include "discover/search.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/entry.h"
#include "discover/folder.h"
#include "discover/home.h"
#include "os/os.h"
#include "os/path.h"

static void add_registered(const char *library, const char *origin, void *context)
{
    const struct folder_search *search = context;
    entry_add_library(search->findings, search->kind, keep_string(library), origin);
}

static const char *vendors_below(const char *prefix)
{
    return path_join(path_join(path_join(prefix, "etc"), "OpenCL"), "vendors");
}

static void search_beside(const struct folder_search *search, const char *folder)
{
    const char *origin = "beside the loader";
    const char *prefix = path_folder(folder);
    folder_read(search, path_join(folder, "icd-vendors"), origin, FOLDER_OPTIONAL);
    if (!os_is_system_library_folder(folder))
        folder_read(search, folder, origin, FOLDER_OPTIONAL | FOLDER_SHARED);
    /* For a loader in /lib this would be the system's folder, which has its own, later turn. */
    if (strcmp(prefix, "/") != 0)
        folder_read(search, vendors_below(prefix), origin, FOLDER_OPTIONAL);
}

/* If the loader was reached through a link, drivers may lie beside either end of it. */
static void search_beside_loader(const struct folder_search *search)
{
    if (!home_folder())
        return;
    const char *named = path_real(home_folder()), *real_file = path_real(home_file());
    if (named)
        search_beside(search, named);
    if (real_file && (!named || strcmp(named, path_folder(real_file)) != 0))
        search_beside(search, path_folder(real_file));
}

static void search_system(const struct folder_search *search, enum variable override,
                          const char *const *folders)
{
    struct span folder;
    for (const char *list = settings.values[override]; span_next(&list, os_list_separator, &folder);)
        if (folder.length)
            folder_read(search, keep_span(folder.start, folder.length), variable_words[override].word, 0);
    if (settings.values[override])
        return;
    for (; *folders; folders++)
        folder_read(search, *folders, ORIGIN_SYSTEM, FOLDER_OPTIONAL);
    if (!search->only)
        (search->kind == CLUTCH_KIND_LAYER ? os_each_registered_layer
                                           : os_each_registered_driver)(add_registered, (void *)search);
}

/* GPU containers mount NVIDIA's library without its .icd file. */
static void add_built_in(const struct folder_search *search)
{
    if (!CLUTCH_BUILT_IN_NVIDIA || (search->only && strcmp(search->only, "nvidia.icd") != 0))
        return;
    struct finding *finding =
        entry_add_library(search->findings, CLUTCH_KIND_DRIVER, "libnvidia-opencl.so.1", ORIGIN_BUILT_IN);
    if (finding) {
        finding->record.name = "nvidia";
        finding->record.path = "nvidia.icd";
        finding->is_optional = true;
    }
}

static void search_defaults(struct findings *findings, const char *only)
{
    const struct folder_search search = {findings, CLUTCH_KIND_DRIVER, only};
    search_beside_loader(&search);
    if (settings.pyopencl_home) {
        const char *folder = path_join(settings.pyopencl_home, ".libs"), *real = path_real(folder);
        folder_read(&search, real ? real : folder, "PYOPENCL_HOME", FOLDER_OPTIONAL | FOLDER_SHARED);
    }
    if (settings.conda_prefix)
        folder_read(&search, vendors_below(settings.conda_prefix), "CONDA_PREFIX", FOLDER_OPTIONAL);
    const char *user = settings_user_vendors();
    if (user)
        folder_read(&search, user, ORIGIN_USER, FOLDER_OPTIONAL);
    search_system(&search, OPENCL_VENDOR_PATH, os_vendor_folders);
    add_built_in(&search);
}

void search_default_path(struct findings *findings)
{
    search_defaults(findings, NULL);
}

void search_location(struct findings *findings, const char *location, const char *origin)
{
    const struct folder_search search = {findings, CLUTCH_KIND_DRIVER, NULL};
    enum os_file_kind kind = os_file_kind(location);
    const char *leaf = path_leaf(location);
    if (kind != OS_FOLDER && span_ends_with(span_of(location), ".icd")) {
        unsigned before = findings->file_count;
        if (path_is_bare(location))
            search_defaults(findings, location);
        if (findings->file_count == before)
            entry_add_file(findings, CLUTCH_KIND_DRIVER, location, origin);
    } else if (kind == OS_FOLDER || (kind != OS_REGULAR && !path_is_bare(location) && !strchr(leaf, '.'))) {
        folder_read(&search, location, origin, 0);
    } else {
        entry_add_library(findings, CLUTCH_KIND_DRIVER, location, origin);
    }
}

static void add_listed_libraries(struct findings *findings, clutch_kind kind, enum variable variable)
{
    struct span element;
    for (const char *list = settings.values[variable]; span_next(&list, os_list_separator, &element);)
        if (element.length)
            entry_add_library(findings, kind, keep_span(element.start, element.length),
                              variable_words[variable].word);
}

void search_drivers(struct findings *findings)
{
    add_listed_libraries(findings, CLUTCH_KIND_DRIVER, OCL_ICD_FILENAMES);
    const char *list = settings.values[OCL_ICD_VENDORS] ? settings.values[OCL_ICD_VENDORS] : "";
    bool has_searched_defaults = false;
    for (struct span element; span_next(&list, os_list_separator, &element);) {
        if (element.length) {
            search_location(findings, keep_span(element.start, element.length), "OCL_ICD_VENDORS");
        } else if (!has_searched_defaults) {
            search_default_path(findings);
            has_searched_defaults = true;
        }
    }
}

/* The system's layers come first, and so end up nearest to the drivers. */
void search_layers(struct findings *findings)
{
    const struct folder_search search = {findings, CLUTCH_KIND_LAYER, NULL};
    search_system(&search, OPENCL_LAYER_PATH, os_layer_folders);
    add_listed_libraries(findings, CLUTCH_KIND_LAYER, OPENCL_LAYERS);
}
