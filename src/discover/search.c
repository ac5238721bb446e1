#include "discover/search.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/entry.h"
#include "discover/folder.h"
#include "os/path.h"

/* A folder that nobody named. */
static struct source guessed(enum origin origin, const char *anchor)
{
    return (struct source){.origin = origin, .anchor = anchor ? anchor : "", .is_optional = true};
}

/* Takes the next path off a variable's list. To the other loaders the whole value is one path, so a value
 * that names an existing one is not split. */
static bool next_path(const char **list, const char *whole, const char **path)
{
    struct span element;
    if (*list && *list == whole && strchr(whole, os_list_separator) && os_file_kind(whole) != OS_MISSING) {
        *path = whole;
        *list = NULL;
        return true;
    }
    if (!span_next(list, os_list_separator, &element))
        return false;
    *path = keep_span(element.start, element.length);
    return true;
}

static void search_prefix(const struct folder_search *search, const char *prefix, struct source source)
{
    /* Below / this would be the system's folder, which has its own, later turn. */
    if (strcmp(prefix, "/") != 0)
        folder_read(search, path_join(path_join(path_join(prefix, "etc"), "OpenCL"), "vendors"), source);
}

/* If a file was reached through a link, drivers may lie beside either end of it. Gives their number. */
static size_t folders_of(const char *file, const char *folders[2])
{
    const char *named = file ? path_real(path_folder(file)) : NULL, *real = file ? path_real(file) : NULL;
    size_t count = 0;
    if (named)
        folders[count++] = named;
    if (real && (!named || strcmp(named, path_folder(real)) != 0))
        folders[count++] = path_folder(real);
    return count;
}

/* The prefix of a folder like PREFIX/lib/python3.12/site-packages/pyopencl/.libs, or NULL. */
static const char *python_prefix(const char *folder)
{
    const char *packages = strstr(folder, "/site-packages/");
    packages = packages ? packages : strstr(folder, "/dist-packages/");
    const char *python = packages ? keep_span(folder, (size_t)(packages - folder)) : "";
    return starts_with(path_leaf(python), "python") ? path_folder(path_folder(python)) : NULL;
}

static void search_beside_loader(const struct folder_search *search, const char *loader_file)
{
    const struct source source = guessed(ORIGIN_LOADER, loader_file);
    const char *folders[2];
    size_t count = folders_of(loader_file, folders);
    if (!count)
        entry_decide(entries_add(search->entries, CLUTCH_KIND_FOLDER, "", source), CLUTCH_NOT_FOUND,
                     "nothing beside the loader is searched, because %s",
                     os_is_privileged() ? "the caller of a privileged program can choose its path"
                                        : "the system does not tell where its file is");
    for (size_t i = 0; i < count; i++) {
        folder_read(search, path_join(folders[i], "icd-vendors"), source);
        if (!os_is_system_library_folder(folders[i]))
            folder_read_shared(search, folders[i], source);
        search_prefix(search, path_folder(folders[i]), source);
        if (python_prefix(folders[i]))
            search_prefix(search, python_prefix(folders[i]), source);
    }
}

/* A program of a conda environment keeps that environment's drivers, wherever the loader is. */
static void search_program_prefix(const struct folder_search *search, const char *loader_file)
{
    const char *program = path_of_program(), *folders[2], *loader_folders[2];
    size_t loader_count = folders_of(loader_file, loader_folders);
    /* The clutch command searches on another program's behalf, with a loader that is not its own file. */
    if (program && loader_file && path_of_loader() && path_is_same_file(path_of_loader(), program) &&
        !path_is_same_file(loader_file, program))
        return;
    for (size_t i = 0, count = folders_of(program, folders); i < count; i++) {
        const char *prefix = path_folder(folders[i]);
        bool is_also_the_loaders = false;
        for (size_t j = 0; j < loader_count; j++)
            is_also_the_loaders |= strcmp(prefix, path_folder(loader_folders[j])) == 0;
        if (!is_also_the_loaders)
            search_prefix(search, prefix, guessed(ORIGIN_PROGRAM, program));
    }
}

/* Where the system has drivers of its own, an active environment's must not displace them. */
static void search_active_conda(const struct folder_search *search)
{
    if (!settings.conda_prefix)
        return;
    struct source source = guessed(ORIGIN_CONDA, path_join(settings.conda_prefix, "conda-meta/history"));
    source.is_fallback = !os_prefers_conda_drivers;
    search_prefix(search, settings.conda_prefix, source);
}

/* `clutch run` names the folder of a build's own pocl as a fallback, although it lies beside the loader. */
static void demote_files_in(struct entries *entries, const char *folder)
{
    const char *real = path_real(folder);
    ENTRIES_EACH(entry, entries)
    if (real && entry->source.origin == ORIGIN_LOADER && entry->record.kind == CLUTCH_KIND_DRIVER &&
        strcmp(path_folder(entry->record.path), real) == 0)
        entry->source.is_fallback = true;
}

/* Reads folders off the list until it ends or has an empty element. */
static void search_extra_folders(const struct folder_search *search, const char **list, bool is_fallback)
{
    const struct source source = {
        .origin = ORIGIN_EXTRA_VENDORS, .is_optional = true, .is_fallback = is_fallback};
    for (const char *folder; next_path(list, settings.values[OCL_ICD_EXTRA_VENDORS], &folder) && *folder;) {
        if (is_fallback)
            demote_files_in(search->entries, folder);
        folder_read_shared(search, folder, source);
    }
}

static void add_registered(const char *library, const char *origin, void *context)
{
    const struct folder_search *search = context;
    struct entry *entry = entry_add_library(search->entries, search->kind, keep_string(library),
                                            (struct source){.origin = ORIGIN_SYSTEM});
    if (entry)
        entry->record.origin = origin;
}

static void search_system(const struct folder_search *search, enum variable variable, enum origin origin,
                          const char *const *folders)
{
    const char *value = settings.values[variable], *folder;
    for (const char *list = value; next_path(&list, value, &folder);)
        if (*folder)
            folder_read(search, folder, (struct source){.origin = origin});
    if (value)
        return;
    /* The first folder is the one that cl_khr_icd names. Other loaders use all that is in it. */
    for (size_t i = 0; folders[i]; i++)
        folder_read(search, folders[i],
                    (struct source){.origin = ORIGIN_SYSTEM, .anchor = i ? "" : NULL, .is_optional = true});
    if (!search->only)
        (search->kind == CLUTCH_KIND_LAYER ? os_each_registered_layer
                                           : os_each_registered_driver)(add_registered, (void *)search);
}

static void add_built_in(const struct folder_search *search, const char *file, const char *library,
                         bool is_fallback)
{
    if (!library || (search->only && strcmp(search->only, file) != 0))
        return;
    struct entry *entry = entry_add_library(
        search->entries, CLUTCH_KIND_DRIVER, library,
        (struct source){.origin = ORIGIN_BUILT_IN, .is_optional = true, .is_fallback = is_fallback});
    if (entry) {
        entry->record.name = keep_span(file, strcspn(file, "."));
        entry->record.path = file;
    }
}

static void search_defaults(struct entries *entries, const char *only, const char *loader_file)
{
    const struct folder_search search = {entries, CLUTCH_KIND_DRIVER, only};
    const char *extra_folders = settings.values[OCL_ICD_EXTRA_VENDORS], *user = settings_user_vendors();
    search_extra_folders(&search, &extra_folders, false);
    search_program_prefix(&search, loader_file);
    search_beside_loader(&search, loader_file);
    if (settings.pyopencl_home) {
        const char *folder = path_join(settings.pyopencl_home, ".libs"), *real = path_real(folder);
        folder_read_shared(&search, real ? real : folder,
                           (struct source){.origin = ORIGIN_PYOPENCL, .is_optional = true});
    }
    search_active_conda(&search);
    if (user)
        folder_read(&search, user, guessed(ORIGIN_USER, settings_anchor_of(user)));
    search_system(&search, OPENCL_VENDOR_PATH, ORIGIN_VENDOR_PATH, os_vendor_folders);
    /* GPU containers mount NVIDIA's library without its .icd file. */
    add_built_in(&search, "nvidia.icd", CLUTCH_BUILT_IN_NVIDIA ? "libnvidia-opencl.so.1" : NULL, false);
    add_built_in(&search, "apple.icd", os_own_opencl(), true);
    while (extra_folders)
        search_extra_folders(&search, &extra_folders, true);
}

void search_default_path(struct entries *entries, const char *loader_file)
{
    search_defaults(entries, NULL, loader_file);
}

/* As in ocl-icd, the file in the working folder serves if the one on the default path does not. */
static void search_bare_file(struct entries *entries, const char *name, struct source source,
                             const char *loader_file)
{
    unsigned before = entries->file_count;
    search_defaults(entries, name, loader_file);
    source.is_fallback = entries->file_count > before;
    if (!source.is_fallback || os_file_kind(name) != OS_MISSING)
        entry_add_file(entries, CLUTCH_KIND_DRIVER, name, source);
}

void search_location(struct entries *entries, const char *location, enum origin origin,
                     const char *loader_file)
{
    const struct folder_search search = {entries, CLUTCH_KIND_DRIVER, NULL};
    const struct source source = {.origin = origin};
    enum os_file_kind kind = os_file_kind(location);
    bool is_icd_file = kind != OS_FOLDER && span_ends_with(span_of(location), ".icd");
    if (is_icd_file && path_is_bare(location))
        search_bare_file(entries, location, source, loader_file);
    else if (is_icd_file)
        entry_add_file(entries, CLUTCH_KIND_DRIVER, location, source);
    else if (kind == OS_FOLDER ||
             (kind != OS_REGULAR && !path_is_bare(location) && !strpbrk(path_leaf(location), ".$")))
        folder_read(&search, location, source);
    else
        entry_add_library(entries, CLUTCH_KIND_DRIVER, location, source);
}

static void add_listed_libraries(struct entries *entries, clutch_kind kind, enum variable variable,
                                 enum origin origin)
{
    const char *value = settings.values[variable], *library;
    for (const char *list = value; next_path(&list, value, &library);)
        if (*library)
            entry_add_library(entries, kind, library, (struct source){.origin = origin});
}

void search_drivers(struct entries *entries, const char *loader_file)
{
    add_listed_libraries(entries, CLUTCH_KIND_DRIVER, OCL_ICD_FILENAMES, ORIGIN_FILENAMES);
    const char *value = settings.values[OCL_ICD_VENDORS] ? settings.values[OCL_ICD_VENDORS] : "", *location;
    bool has_searched_defaults = false;
    for (const char *list = value; next_path(&list, value, &location);) {
        if (*location) {
            search_location(entries, location, ORIGIN_VENDORS, loader_file);
        } else if (!has_searched_defaults && !keep_ran_out()) {
            search_default_path(entries, loader_file);
            has_searched_defaults = true;
        }
    }
}

/* The system's layers come first, and so end up nearest to the drivers. */
void search_layers(struct entries *entries)
{
    const struct folder_search search = {entries, CLUTCH_KIND_LAYER, NULL};
    search_system(&search, OPENCL_LAYER_PATH, ORIGIN_LAYER_PATH, os_layer_folders);
    add_listed_libraries(entries, CLUTCH_KIND_LAYER, OPENCL_LAYERS, ORIGIN_LAYERS);
}
