/* Libraries that are installed, and that nothing leads to. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/steps/linux/machine_steps.h"
#include "cli/linux/linking.h"
#include "discover/entry.h"
#include "discover/library.h"

#include <glob.h>

/* A driver that is turned off has not been looked for, so its record may have only its SONAME. */
static bool is_named_by(const clutch_record *record, const char *path, const char *soname)
{
    const char *leaf = path_leaf(record->library);
    return strcmp(leaf, path_leaf(path)) == 0 || (*soname && strcmp(record->library, soname) == 0);
}

static bool is_named(const struct checkup *checkup, const char *path)
{
    const struct seen_record *seen;
    const clutch_record *unused;
    struct os_library_file file;
    uint64_t stamp = os_file_stamp(path);
    os_library_inspect(path, &file);
    LIST_EACH (seen, &checkup->survey.records)
        if (os_file_stamp(seen->file) == stamp ||
            is_named_by(&seen->record, path, seen->record.is_problem ? "" : file.soname))
            return true;
    LIST_EACH (unused, &checkup->unused_drivers)
        if (os_file_stamp(unused->library) == stamp || is_named_by(unused, path, file.soname))
            return true;
    return false;
}

/* Oclgrind's library for LD_PRELOAD has the entry point too. */
static bool is_driver(const char *path)
{
    struct os_library_file file;
    os_library_inspect(path, &file);
    return file.state == OS_LIBRARY_FINE && !soname_is_of_a_loader(file.soname) &&
           !strstr(path, "liboclgrind-rt.") &&
           (library_defines(path, "clGetExtensionFunctionAddress") ||
            library_defines(path, "clIcdGetPlatformIDsKHR"));
}

static void add_from_folder(const struct checkup *checkup, const char *folder, const char *globs,
                            struct list *paths)
{
    struct list names = folder_names(folder);
    const char *name;
    LIST_EACH (name, &names) {
        const char *path = any_glob_matches(globs, name) ? path_real(path_join(folder, name)) : NULL;
        if (path && !has_string(paths, path) && !is_named(checkup, path) && is_driver(path))
            list_append(paths, path);
    }
}

static struct list find_strays(const struct checkup *checkup)
{
    /* Reading every library's symbols would take seconds, so in shared folders the name must suggest it. */
    static const char likely[] = "lib*ocl*.so*, lib*opencl*.so*, libigdrcl.so*, libmali*.so*";
    static const char *const usual_folders[] = {"/usr/lib",
                                                "/usr/lib64",
                                                "/usr/lib/*-linux-*",
                                                "/usr/lib/*-linux-*/intel-opencl",
                                                "/usr/lib64/intel-opencl",
                                                "/usr/lib/oclgrind",
                                                "/usr/local/lib",
                                                "/usr/local/nvidia/lib64",
                                                "/opt/rocm*/lib",
                                                "/opt/rocm*/lib/opencl",
                                                "/opt/rocm*/opencl/lib",
                                                "/opt/rocm*/opencl/lib/x86_64",
                                                "/opt/amdgpu-pro/lib64",
                                                "/opt/amdgpu-pro/lib/*-linux-*",
                                                "/opt/intel/oneapi/compiler/latest/lib"};
    struct list paths = {.capacity = 0};
    const struct seen_record *seen;
    struct span folder;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.verdict == CLUTCH_SEARCHED && strstr(path_leaf(seen->record.path), "vendors"))
            add_from_folder(checkup, seen->record.path, "*.so, *.so.*", &paths);
    for (const char *list = system_variable("LD_LIBRARY_PATH"); span_next(&list, ':', &folder);)
        add_from_folder(checkup, keep_span(folder.start, folder.length), likely, &paths);
    if (system_variable("CONDA_PREFIX"))
        add_from_folder(checkup, path_join(system_variable("CONDA_PREFIX"), "lib"), likely, &paths);
    for (size_t i = 0; i < COUNT_OF(usual_folders); i++) {
        glob_t found = {0};
        glob(usual_folders[i], 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            add_from_folder(checkup, found.gl_pathv[j], likely, &paths);
        globfree(&found);
    }
    return paths;
}

static struct diagnosis *diagnose_stray(struct checkup *checkup, const clutch_record *stray,
                                        enum severity severity)
{
    struct diagnosis *diagnosis =
        diagnose_record(checkup, severity, "unregistered-driver", stray,
                        "it looks like an OpenCL driver, and no .icd file names it");
    /* The simulator calls itself a GPU, and would become every program's first platform. */
    if (severity == DETAIL || strstr(stray->library, "oclgrind") ||
        !try_registering(checkup, diagnosis, GOAL_CURE, stray->library, stray->name))
        diagnosis->severity = DETAIL;
    return diagnosis;
}

void diagnose_stray_gpu_drivers(struct checkup *checkup)
{
    struct list paths = find_strays(checkup);
    const char *path;
    LIST_EACH (path, &paths) {
        clutch_record *stray = allocate(sizeof *stray);
        *stray = (clutch_record){
            .kind = CLUTCH_KIND_DRIVER, .name = entry_name_of_library(path), .path = "", .library = path};
        list_append(&checkup->strays, stray);
        list_append(&checkup->unused_drivers, stray);
        if (hardware_for(&checkup->survey, stray) == HARDWARE_IDLE)
            diagnose_stray(checkup, stray, is_satisfied(checkup) ? WARNING : PROBLEM);
    }
}

void diagnose_stray_drivers(struct checkup *checkup)
{
    const clutch_record *stray;
    LIST_EACH (stray, &checkup->strays) {
        enum hardware hardware = hardware_for(&checkup->survey, stray);
        bool is_wanted = hardware == HARDWARE_UNKNOWN && !is_satisfied(checkup) && !has_way_out(checkup);
        if (hardware != HARDWARE_IDLE)
            diagnose_stray(checkup, stray, is_wanted ? PROBLEM : DETAIL)->rank = RANK_LATE;
    }
}
