#include "discover/pocl.h"

#include "base/span.h"
#include "config/settings.h"
#include "discover/builds.h"
#include "os/path.h"

/* In a wheel, the SONAME has a hash in it, as in libpocl-21062cec.so. */
bool pocl_is(const struct entry *entry)
{
    return starts_with(entry->soname, "libpocl.") || starts_with(entry->soname, "libpocl-");
}

static bool matches_globs(const char *name, void *globs)
{
    return any_glob_matches(globs, name);
}

/* A pocl without modules has its devices built in, and then links what they need. */
static bool has_only_built_in_cpu(const char *library)
{
    return os_library_any_needed(library, matches_globs, "libhwloc*") &&
           !os_library_any_needed(library, matches_globs, "libcuda*,libze_*,libvulkan*,libhsa*,libOpenCL*");
}

/* Versions of pocl have different names for their devices, so POCL_DEVICES may suit only one of them. */
static bool files_tell_devices(const struct entry *entry)
{
    return pocl_is(entry) && !settings.pocl_devices;
}

static bool is_whole_library(const char *path)
{
    struct os_library_file file;
    os_library_inspect(path, &file);
    return file.state == OS_LIBRARY_FINE;
}

static bool surely_has_cpu(const struct entry *entry)
{
    if (!files_tell_devices(entry))
        return false;
    struct list modules = build_modules(entry);
    const char *module;
    LIST_EACH (module, &modules)
        if (starts_with(path_leaf(module), "libpocl-devices-pthread.") && is_whole_library(module))
            return true;
    return false;
}

static bool surely_lacks_gpu(const struct entry *entry)
{
    if (!files_tell_devices(entry))
        return false;
    struct list modules = build_modules(entry);
    const char *module;
    LIST_EACH (module, &modules)
        if (!any_glob_matches("*-basic.*,*-pthread.*,*-tbb.*,libllvmopencl.*", path_leaf(module)))
            return false;
    return modules.count || has_only_built_in_cpu(entry->located);
}

bool pocl_rivals_tie(const struct list *rivals)
{
    const struct entry *rival;
    LIST_EACH (rival, rivals)
        if (rival_at == 0 ? !surely_has_cpu(rival)
                          : !surely_lacks_gpu(rival) || !build_binds_by_soname(rival))
            return false;
    return true;
}

int pocl_promise(const struct entry *rival)
{
    bool is_standard = origins[rival->source.origin].is_standard;
    return 2 * (!surely_lacks_gpu(rival) && (is_standard || surely_has_cpu(rival))) + is_standard;
}

bool pocl_could_only_repeat(const struct entry *second, const struct entry *first)
{
    return pocl_is(first) && pocl_is(second) &&
           !(origins[first->source.origin].is_standard && origins[second->source.origin].is_standard) &&
           !path_is_same_file(first->located, second->located) && surely_lacks_gpu(second);
}
