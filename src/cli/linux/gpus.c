/* The machine's GPUs, the device nodes through which drivers reach them, and the drivers that they lack. */
#include "cli/linux/gpus.h"

#include "cli/linux/files.h"

#include <grp.h>
#include <unistd.h>

#define RENDER_NODES "/dev/dri"

static const struct gpu_maker {
    const char *pci_id, *name, *device_globs, *module;
    struct package package;
} nvidia = {"0x10de",
            "NVIDIA",
            "*nvidia*, *geforce*, *tesla*, *quadro*",
            "nvidia",
            {"NVIDIA's OpenCL driver", "nvidia-opencl-icd", "xorg-x11-drv-nvidia-cuda", "opencl-nvidia"}},
  amd = {"0x1002",
         "AMD",
         "*amd*, *radeon*, gfx*",
         "amdgpu",
         {"ROCm's or Mesa's OpenCL driver", "mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa"}},
  intel = {"0x8086",
           "Intel",
           "*intel*",
           "i915",
           {"Intel's compute runtime", "intel-opencl-icd", "intel-compute-runtime", "intel-compute-runtime"}},
  arm = {NULL, "Mali", "*mali*", "mali_kbase", {0}}, *const makers[] = {&nvidia, &amd, &intel};

/* A maker's first row has the nodes that any driver of its GPUs needs. */
static const struct gpu_driver {
    const struct gpu_maker *maker;
    const char *globs; /* for the driver's name, and for its library's */
    const char *nodes[2];
} drivers[] = {
    {&nvidia, "*nvidia*", {"/dev/nvidiactl", "/dev/nvidia-uvm"}},
    {&amd, "mesa*, libMesaOpenCL*, *rusticl*", {RENDER_NODES}},
    {&amd, "*amdocl*, *rocm*", {RENDER_NODES, "/dev/kfd"}},
    {&intel, "intel, *igdrcl*", {RENDER_NODES}},
    {&arm, "*mali*", {"/dev/mali0"}},
};

static unsigned count_gpus(const char *pci_id)
{
    static const char devices[] = "/sys/bus/pci/devices";
    struct list names = folder_names(devices);
    const char *name;
    unsigned count = 0;
    LIST_EACH (name, &names)
        count += starts_with(file_text(keep_format("%s/%s/class", devices, name)), "0x03") &&
                 starts_with(file_text(keep_format("%s/%s/vendor", devices, name)), pci_id);
    return count;
}

/* A GPU that is not on PCI shows only by its node. */
static bool is_present(const struct gpu_driver *driver)
{
    return driver->maker->pci_id ? count_gpus(driver->maker->pci_id) > 0 : name_exists(driver->nodes[0]);
}

static const struct gpu_driver *kind_of(const struct seen_record *seen)
{
    const char *library = path_leaf(seen->record.library);
    if (seen->record.kind != CLUTCH_KIND_DRIVER ||
        starts_with(library, "libintelocl")) /* which is for CPUs */
        return NULL;
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (any_glob_matches(drivers[i].globs, seen->record.name) ||
            any_glob_matches(drivers[i].globs, library))
            return &drivers[i];
    return NULL;
}

/* A GPU whose maker cannot be told may be anyone's, so it is enough that there is a device for each GPU. */
static bool is_offered(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    unsigned offered = 0, present = 0;
    LIST_EACH (platform, &survey->platforms) {
        const struct gpu_driver *kind = kind_of(platform->driver);
        LIST_EACH (device, &platform->devices) {
            bool is_known = false;
            if (strcmp(device->type, "gpu") != 0)
                continue;
            for (size_t i = 0; i < COUNT_OF(makers); i++)
                is_known |= any_glob_matches(makers[i]->device_globs, device->name);
            if (is_known ? any_glob_matches(maker->device_globs, device->name) : kind && kind->maker == maker)
                return true;
            offered += !is_known && !kind;
        }
    }
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        present += count_gpus(makers[i]->pci_id);
    return offered && offered >= present;
}

static bool check_access(struct checkup *checkup, const char *node)
{
    struct stat status;
    if (stat(node, &status) != 0 || access(node, R_OK | W_OK) == 0)
        return true;
    const struct group *group = getgrgid(status.st_gid);
    const char *name = group ? keep_string(group->gr_name) : keep_format("%lu", (unsigned long)status.st_gid);
    bool can_join = status.st_gid != 0 && (status.st_mode & S_IRGRP) && (status.st_mode & S_IWGRP);
    diagnose(checkup, PROBLEM, "device-not-permitted", node,
             keep_format("you may not open this GPU's device node, which belongs to the group %s", name),
             can_join ? keep_format("sudo usermod -aG %s \"$USER\"", quoted(name))
                      : keep_format("sudo setfacl -m \"u:$USER:rw\" %s", quoted(node)))
        ->remark = can_join
                       ? keep_format("Then log in again. A container needs --group-add %s.", quoted(name))
                       : "That lasts until the next start; a udev rule makes it last.";
    return false;
}

static bool check_access_below(struct checkup *checkup, const char *node)
{
    struct list names = folder_names(node);
    const char *name;
    bool is_fine = os_file_kind(node) == OS_FOLDER || check_access(checkup, node);
    LIST_EACH (name, &names)
        if (starts_with(name, "renderD"))
            is_fine &= check_access(checkup, path_join(node, name));
    return is_fine;
}

/* Only the first missing node is reported, since the later ones need it. */
static bool check_nodes(struct checkup *checkup, const struct gpu_driver *driver, enum severity severity)
{
    bool is_fine = true;
    for (size_t i = 0; i < COUNT_OF(driver->nodes) && driver->nodes[i]; i++) {
        const char *node = driver->nodes[i];
        is_fine &= check_access_below(checkup, node);
        if (name_exists(node))
            continue;
        diagnose(
            checkup, severity, "no-device-node", keep_format("the %s GPU", driver->maker->name),
            keep_format(
                "%s is missing: the kernel's driver is not loaded, or this container was not given the GPU",
                node),
            keep_format("sudo modprobe %s", strstr(node, "uvm") ? "nvidia-uvm" : driver->maker->module))
            ->remark = driver->maker == &nvidia ? "If the node is still missing, `nvidia-modprobe -u -c=0` "
                                                  "makes it. A container needs --gpus all."
                                                : keep_format("A container needs --device %s.", node);
        return false;
    }
    return is_fine;
}

static bool is_wsl(void)
{
    return name_exists("/dev/dxg");
}

bool is_only_driver_of_a_gpu(const struct survey *survey, const struct seen_record *seen)
{
    const struct gpu_driver *driver = kind_of(seen);
    return driver && is_present(driver) && (seen->device_count || !is_offered(survey, driver->maker));
}

bool diagnose_gpu_driver(struct checkup *checkup, const struct seen_record *seen)
{
    const struct gpu_driver *driver = kind_of(seen);
    const char *label = record_label(&seen->record);
    if (driver && driver->maker == &nvidia && is_wsl()) {
        diagnose(checkup, PROBLEM, "no-gpu-driver", label,
                 "this is WSL, where NVIDIA's driver has CUDA but no OpenCL",
                 "conda install -c conda-forge pocl-cuda")
            ->remark = "pocl can drive the GPU through CUDA. Do not install NVIDIA's Linux driver in WSL.";
        return true;
    }
    if (!driver || seen->record.verdict == CLUTCH_MISSING_LIBRARY ||
        !is_only_driver_of_a_gpu(&checkup->survey, seen))
        return false;
    if (check_nodes(checkup, driver, PROBLEM))
        diagnose(checkup, PROBLEM, seen->record.is_problem ? seen->record.verdict_name : "no-device", label,
                 keep_format(
                     "it loads, and finds no device, although there is a GPU of %s whose nodes you may open",
                     driver->maker->name),
                 "")
            ->remark = "The driver may be too old or too new for the GPU, or not match the kernel's driver; "
                       "`sudo dmesg` may say which.";
    return true;
}

/* The record that tells what became of a driver for these GPUs. One that the user has disabled comes first.
 */
static const struct seen_record *installed_driver(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_record *seen, *found = NULL;
    LIST_EACH (seen, &survey->records) {
        const struct gpu_driver *kind = kind_of(seen);
        if (!kind || kind->maker != maker || seen->record.verdict == CLUTCH_MISSING_LIBRARY)
            continue;
        if (!found || (seen->record.verdict == CLUTCH_DISABLED && found->record.verdict != CLUTCH_DISABLED))
            found = seen;
    }
    return found;
}

static void check_gpu(struct checkup *checkup, const struct gpu_maker *maker)
{
    enum severity severity = survey_has_working_device(&checkup->survey) ? WARNING : PROBLEM;
    const char *subject = keep_format("the %s GPU", maker->name);
    const struct seen_record *installed = installed_driver(&checkup->survey, maker);
    const struct gpu_driver *usual = drivers;
    while (usual->maker != maker)
        usual++;
    if (installed && installed->record.verdict == CLUTCH_DISABLED) {
        bool is_by_file = !system_variable("OCL_ICD_DISABLE") ||
                          !any_glob_matches(system_variable("OCL_ICD_DISABLE"), installed->record.name);
        diagnose(checkup, severity, "no-gpu-driver", subject,
                 keep_format("its driver is turned off by %s",
                             is_by_file ? record_label(&installed->record) : "OCL_ICD_DISABLE"),
                 is_by_file ? keep_format("clutch enable %s", quoted(installed->record.name))
                            : "unset OCL_ICD_DISABLE");
    } else if (!installed) { /* otherwise the driver has a diagnosis of its own, or was not selected */
        const struct gpu_driver basic = {maker, "", {usual->nodes[0]}};
        check_nodes(checkup, &basic, severity);
        advise_installing(
            diagnose(checkup, severity, "no-gpu-driver", subject, "no OpenCL driver offers it", ""),
            &maker->package);
    }
}

static bool offers_gpu(const struct survey *survey)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    LIST_EACH (platform, &survey->platforms)
        LIST_EACH (device, &platform->devices)
            if (strcmp(device->type, "gpu") == 0)
                return true;
    return false;
}

void diagnose_gpus(struct checkup *checkup)
{
    static const char *const nodes[] = {RENDER_NODES, "/dev/kfd", "/dev/nvidiactl", "/dev/mali0"};
    bool lacks_one = !offers_gpu(&checkup->survey);
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        lacks_one |= count_gpus(makers[i]->pci_id) && !is_offered(&checkup->survey, makers[i]);
    for (size_t i = 0; i < COUNT_OF(nodes) && lacks_one; i++)
        check_access_below(checkup, nodes[i]);
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (count_gpus(makers[i]->pci_id) && !is_offered(&checkup->survey, makers[i]))
            check_gpu(checkup, makers[i]);
}
