/* Variables and folders that drivers need. Each is only a guess, and is shown only if its attempt cures the
 * driver. */
#include "cli/doctor/causes/linux/settings.h"
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/linux/gpus.h"
#include "cli/job/supervise.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"

#include <stdlib.h>

static const char rusticl_globs[] = "*rusticl*", rocm_globs[] = "*amdocl*, *rocm*";

static bool is_kind(const struct seen_record *driver, const char *globs)
{
    return any_glob_matches(globs, driver->record.name) || any_glob_matches(globs, path_leaf(driver->file));
}

static struct diagnosis *try_setting(struct checkup *checkup, const struct seen_record *driver,
                                     struct fix *fix, const char *code, const char *cause)
{
    if (!fix_would_cure(checkup, fix, driver))
        return NULL;
    struct diagnosis *diagnosis = diagnose_record(checkup, PROBLEM, code, &driver->record, cause);
    try_fix(checkup, diagnosis, GOAL_CURE, fix);
    return diagnosis;
}

static bool try_rusticl(struct checkup *checkup, const struct seen_record *driver)
{
    const struct gpu *gpu;
    LIST_EACH (gpu, machine_gpus()) {
        bool suits_kernel_driver =
            gpu->maker != &nvidia || (gpu->module && strcmp(gpu->module, "nouveau") == 0);
        if (gpu->maker->rusticl_name && suits_kernel_driver && !is_offered(&checkup->survey, gpu->maker) &&
            try_setting(checkup, driver, fix_naming("RUSTICL_ENABLE", gpu->maker->rusticl_name),
                        "missing-variable",
                        keep_format("Rusticl shows only the devices that RUSTICL_ENABLE names, and so not %s",
                                    gpu_subject(gpu))))
            return true;
    }
    /* Rusticl knows most devices by the names of their kernel drivers. */
    struct list others = unknown_render_drivers();
    const char *name;
    LIST_EACH (name, &others)
        if (try_setting(checkup, driver, fix_naming("RUSTICL_ENABLE", name), "missing-variable",
                        keep_format("Rusticl shows only the devices that RUSTICL_ENABLE names, and so not "
                                    "the GPU of the kernel driver %s",
                                    name)))
            return true;
    return false;
}

void try_software_device(struct checkup *checkup)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.verdict == CLUTCH_LOADED && is_kind(seen, rusticl_globs) && !has_way_out(checkup))
            try_setting(checkup, seen,
                        fix_remarking(fix_naming("RUSTICL_ENABLE", "llvmpipe"),
                                      "That is Mesa's device for the CPU. It is slower than pocl."),
                        "missing-variable", "Rusticl shows only the devices that RUSTICL_ENABLE names");
}

/* ROCm knows only some chips of each family, and the others run the code of the family's first. The kernel
 * gives a chip as one decimal number: 100301 is gfx1031, or 10.3.1. */
static bool try_rocm_family(struct checkup *checkup, const struct seen_record *driver)
{
    static const char nodes[] = "/sys/class/kfd/kfd/topology/nodes", key[] = "gfx_target_version ";
    struct list names = folder_names(nodes);
    const char *name;
    LIST_EACH (name, &names) {
        const char *line = strstr(file_text(keep_format("%s/%s/properties", nodes, name)), key);
        unsigned long chip = line ? strtoul(line + strlen(key), NULL, 10) : 0;
        /* Within 9.0 only the integrated chips are like the first. */
        if (chip % 100 == 0 || (chip < 100000 && chip != 90002 && chip != 90012))
            continue;
        struct fix *fix =
            fix_changing(keep_format("HSA_OVERRIDE_GFX_VERSION=%lu.%lu.0", chip / 10000, chip / 100 % 100));
        if (try_setting(checkup, driver, fix_remarking(fix, "AMD does not support that."), "missing-variable",
                        keep_format("this ROCm does not know the chip gfx%lu%lx%lx, but works if it takes it "
                                    "for the first of its family",
                                    chip / 10000, chip / 100 % 100, chip % 100)))
            return true;
    }
    return false;
}

static bool try_rocm(struct checkup *checkup, const struct seen_record *driver)
{
    return (system_variable("HSA_OVERRIDE_GFX_VERSION") &&
            try_setting(checkup, driver, fix_changing("HSA_OVERRIDE_GFX_VERSION"), "variable-hides-drivers",
                        "HSA_OVERRIDE_GFX_VERSION names another chip than the GPU's")) ||
           try_setting(checkup, driver, fix_changing("ROC_ENABLE_PRE_VEGA=1"), "missing-variable",
                       "ROCm leaves out GPUs older than Vega unless ROC_ENABLE_PRE_VEGA is set") ||
           try_rocm_family(checkup, driver);
}

static bool try_intel(struct checkup *checkup, const struct seen_record *driver)
{
    struct fix *fix = fix_also_changing(fix_changing("NEOReadDebugKeys=1"), "OverrideGpuAddressSpace=48");
    return try_setting(
               checkup, driver, fix_remarking(fix, "A newer compute runtime needs neither."),
               "missing-variable",
               "this compute runtime misjudges the GPU's address space, as older ones do on Linux 6.8") !=
           NULL;
}

/* pocl gives up its devices if it cannot make its cache, and fails each build if it cannot write there. */
static bool try_cache(struct checkup *checkup, const struct seen_record *driver)
{
    const char *folder, *cache = system_variable("POCL_CACHE_DIR")
                                     ? keep_string(system_variable("POCL_CACHE_DIR"))
                                 : system_variable("XDG_CACHE_HOME") ? "$XDG_CACHE_HOME/pocl"
                                                                     : "~/.cache/pocl";
    if (make_private_folder(&folder) != NULL)
        return false;
    struct fix *fix = fix_remarking(fix_changing(keep_format("POCL_CACHE_DIR=%s", folder)),
                                    "A folder that lasts saves compiling each kernel again.");
    fix->command = "export POCL_CACHE_DIR=\"$(mktemp -d)\"";
    bool is_cured = try_setting(checkup, driver, fix, "no-cache",
                                keep_format("pocl cannot use its cache, in %s", cache)) != NULL;
    remove_tree(folder);
    return is_cured;
}

static bool has_hung_device(const struct survey *survey, const struct seen_record *driver)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (device->driver == driver && strcmp(device->outcome, "hung") == 0)
            return true;
    return false;
}

/* pocl links each kernel through its own version of clang, which reads any clang's configuration files. That
 * makes a build fail, and never hang. A build that was merely slow would seem cured by any second attempt. */
static bool try_without_clangs_configuration(struct checkup *checkup, const struct seen_record *driver)
{
    struct fix *fix = fix_remarking(fix_changing("CLANG_NO_DEFAULT_CONFIG=1"),
                                    "That also keeps clang itself from reading them. Removing that clang "
                                    "from the environment is the other way.");
    return driver->device_count && !has_hung_device(&checkup->survey, driver) &&
           try_setting(checkup, driver, fix, "no-linker",
                       keep_format("pocl cannot link a kernel, because it reads the "
                                   ".cfg files of another version of clang. Then %s",
                                   symptom_of(&checkup->survey, driver)));
}

static bool try_pocl(struct checkup *checkup, const struct seen_record *driver)
{
    return try_cache(checkup, driver) || try_without_clangs_configuration(checkup, driver);
}

/* The libraries of the folder whose names the driver's file holds, although it does not link them. */
static const char *opened_by_name(const char *driver, const char *folder)
{
    enum { MOST_SEARCHED = 200 };
    struct list names = folder_names(folder), linked = needed_libraries(driver, NULL),
                opened = {.capacity = 0};
    struct os_library_file file;
    const char *name;
    os_library_inspect(driver, &file);
    LIST_EACH (name, &names)
        if (names.count <= MOST_SEARCHED && strstr(name, ".so") && !needed_path(&linked, name) &&
            !starts_with(file.soname, name) && !path_is_same_file(path_join(folder, name), driver) &&
            file_contains(driver, name))
            list_append(&opened, name);
    return opened.count ? keep_format(", probably %s", joined(&opened, " or ")) : "";
}

/* A driver may open its compiler by a bare name, which the dynamic linker does not look for beside it. Every
 * program would load from the folder, so others must not be able to write to it. */
static bool try_library_folder(struct checkup *checkup, const struct seen_record *driver, const char *file)
{
    const char *folder = file && !path_is_bare(file) ? path_folder(absolute(file)) : NULL;
    struct stat status;
    if (!folder || os_is_system_library_folder(folder) || stat(folder, &status) != 0 ||
        (status.st_mode & S_IWOTH))
        return false;
    struct fix *fix = fix_if_trusted(fix_prepending("LD_LIBRARY_PATH", folder), file);
    return fix_would_cure(checkup, fix, driver) &&
           try_setting(
               checkup, driver, fix, "missing-dependency",
               keep_format(
                   "it needs a library in %s%s, and that folder is not on the library path. Without it, %s",
                   folder, opened_by_name(file, folder), symptom_of(&checkup->survey, driver)));
}

static bool try_temporary_folder_in(struct checkup *checkup, const struct seen_record *driver,
                                    const char *parent)
{
    const char *now = system_variable("TMPDIR") ? keep_string(system_variable("TMPDIR")) : "/tmp";
    const char *folder = parent ? mkdtemp((char *)path_join(absolute(parent), "clutch-XXXXXX")) : NULL;
    if (!folder)
        return false;
    struct fix *fix = fix_changing(keep_format("TMPDIR=%s", folder));
    fix->command = keep_format("export TMPDIR=\"$(mktemp -d -p %s)\"", quoted(absolute(parent)));
    bool is_cured = try_setting(checkup, driver, fix, "no-temporary-folder",
                                keep_format("it cannot use its temporary files in %s, and so %s", now,
                                            symptom_of(&checkup->survey, driver)));
    remove_tree(folder);
    return is_cured;
}

/* Compilers write temporary files. /tmp itself may be what is full, closed or mounted without the right to
 * run code, so another file system gets a turn. */
static bool try_temporary_folder(struct checkup *checkup, const struct seen_record *driver)
{
    return try_temporary_folder_in(checkup, driver, "/tmp") ||
           try_temporary_folder_in(checkup, driver,
                                   system_may_write("/var/tmp") && os_file_kind("/var/tmp") == OS_FOLDER
                                       ? "/var/tmp"
                                       : system_variable("HOME"));
}

/* What any driver may need. After a hang, each of these guesses would cost the whole time limit. */
static bool try_folders(struct checkup *checkup, const struct seen_record *driver)
{
    return !has_hung_device(&checkup->survey, driver) &&
           (try_library_folder(checkup, driver, driver->file) ||
            try_library_folder(checkup, driver, path_real(driver->file)) ||
            try_temporary_folder(checkup, driver));
}

bool diagnose_driver_setting(struct checkup *checkup, const struct seen_record *driver)
{
    enum hardware hardware = hardware_for(&checkup->survey, &driver->record);
    bool is_wanted = hardware == HARDWARE_IDLE || hardware == HARDWARE_UNKNOWN || driver->device_count;
    if (is_kind(driver, rusticl_globs) && try_rusticl(checkup, driver))
        return true;
    return is_wanted && ((is_kind(driver, "libpocl*") && try_pocl(checkup, driver)) ||
                         (is_kind(driver, rocm_globs) && try_rocm(checkup, driver)) ||
                         (main_driver_for(&intel, &driver->record) && try_intel(checkup, driver)) ||
                         try_folders(checkup, driver));
}
