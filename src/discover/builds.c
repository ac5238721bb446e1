#include "discover/builds.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/entry.h"
#include "os/path.h"

struct module_search {
    const char *folder, *soname;
    struct build build;
    unsigned module_count;
    bool has_other_device;
};

/* In a wheel, the SONAME has a hash in it, as in libpocl-21062cec.so. */
bool build_is_pocl(const struct finding *finding)
{
    return starts_with(finding->soname, "libpocl.") || starts_with(finding->soname, "libpocl-");
}

static bool is_named(const char *name, void *wanted)
{
    return strcmp(name, wanted) == 0;
}

static bool matches_globs(const char *name, void *globs)
{
    return any_glob_matches(globs, name);
}

static void note_module(const char *name, void *context)
{
    struct module_search *search = context;
    struct os_library_file file;
    if (!strstr(name, ".so"))
        return;
    const char *path = path_join(search->folder, name);
    os_library_inspect(path, &file);
    search->module_count++;
    search->build.binds_by_soname |= os_library_any_needed(path, is_named, (void *)search->soname);
    search->build.has_cpu |= file.state == OS_LIBRARY_FINE && starts_with(name, "libpocl-devices-pthread.");
    search->has_other_device |= !any_glob_matches("*-basic.*,*-pthread.*,*-tbb.*,libllvmopencl.*", name);
}

/* A pocl without modules has its devices built in, and then links what they need. */
static bool has_only_built_in_cpu(const char *library)
{
    return os_library_any_needed(library, matches_globs, "libhwloc*") &&
           !os_library_any_needed(library, matches_globs, "libcuda*,libze_*,libvulkan*,libhsa*,libOpenCL*");
}

struct build build_inspect(const struct finding *finding)
{
    struct module_search search = {.soname = finding->soname};
    const char *const files[] = {finding->located, path_real(finding->located)};
    for (size_t i = 0; i < COUNT_OF(files) && files[i] && !search.module_count; i++) {
        search.folder = path_join(path_folder(files[i]), entry_name_of_library(finding->soname));
        os_list_folder(search.folder, note_module, &search);
    }
    /* Versions of pocl have different names for their devices, so POCL_DEVICES may suit only one of them. */
    bool is_known = build_is_pocl(finding) && !settings.pocl_devices;
    search.build.has_cpu &= is_known;
    search.build.lacks_gpu = is_known && (search.module_count ? !search.has_other_device
                                                              : has_only_built_in_cpu(finding->located));
    return search.build;
}
