/* The machine's GPUs, their device nodes, and the distribution's packages for them. */
#include "cli/linux/files.h"
#include "cli/linux/strays.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct gpu_vendor {
    const char *id, *name, *debian, *fedora, *arch, *node, *module;
} vendors[] = {
    {"0x10de", "NVIDIA", "nvidia-opencl-icd", "xorg-x11-drv-nvidia-cuda", "opencl-nvidia", "/dev/nvidiactl",
     "nvidia"},
    {"0x1002", "AMD", "mesa-opencl-icd", "mesa-libOpenCL", "opencl-mesa", "/dev/dri", "amdgpu"},
    {"0x8086", "Intel", "intel-opencl-icd", "intel-compute-runtime", "intel-compute-runtime", "/dev/dri",
     "i915"},
};

const char *install_command(const char *debian, const char *fedora, const char *arch)
{
    struct span line;
    for (const char *rest = file_text("/etc/os-release"); span_next(&rest, '\n', &line);) {
        const char *text = starts_with(line.start, "ID") ? keep_span(line.start, line.length) : "";
        if (strstr(text, "fedora") || strstr(text, "rhel"))
            return keep_format("sudo dnf install %s", fedora);
        if (strstr(text, "arch"))
            return keep_format("sudo pacman -S %s", arch);
        if (strstr(text, "ubuntu") && starts_with(debian, "nvidia"))
            return "sudo ubuntu-drivers install";
    }
    return keep_format("sudo apt install %s", debian);
}

static bool has_gpu_of(const struct gpu_vendor *vendor)
{
    static const char devices[] = "/sys/bus/pci/devices";
    struct list names = folder_names(devices);
    const char *name;
    LIST_EACH (name, &names) {
        const char *device = path_join(devices, name);
        if (starts_with(file_text(path_join(device, "class")), "0x03") &&
            starts_with(file_text(path_join(device, "vendor")), vendor->id))
            return true;
    }
    return false;
}

static void check_access(struct checkup *checkup, const char *node)
{
    struct stat status;
    if (stat(node, &status) != 0 || access(node, R_OK | W_OK) == 0)
        return;
    const struct group *group = getgrgid(status.st_gid);
    const char *name = group ? group->gr_name : keep_format("%lu", (unsigned long)status.st_gid);
    diagnose(
        checkup, PROBLEM, "device-not-permitted", node,
        keep_format("you may not open this GPU's device node, which belongs to the group %s", name),
        keep_format("sudo usermod -aG %s \"$USER\"  # then log in again; for a container: --group-add %s",
                    quoted(name), quoted(name)));
}

static void check_nodes(struct checkup *checkup)
{
    struct list names = folder_names("/dev/dri");
    const char *name;
    LIST_EACH (name, &names)
        if (starts_with(name, "renderD"))
            check_access(checkup, path_join("/dev/dri", name));
    check_access(checkup, "/dev/kfd");
    check_access(checkup, "/dev/nvidiactl");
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

static void check_gpu(struct checkup *checkup, const struct gpu_vendor *vendor)
{
    enum severity severity = survey_has_working_device(&checkup->survey) ? WARNING : PROBLEM;
    const char *subject = keep_format("the %s GPU", vendor->name);
    if (os_file_kind(vendor->node) == OS_MISSING)
        diagnose(
            checkup, severity, "no-device-node", subject,
            keep_format(
                "%s is missing: the kernel's driver is not loaded, or this container was not given the GPU",
                vendor->node),
            keep_format("sudo modprobe %s  # for a container: %s", vendor->module,
                        starts_with(vendor->node, "/dev/nvidia") ? "--gpus all" : "--device /dev/dri"));
    diagnose(checkup, severity, "no-gpu-driver", subject, "no OpenCL driver offers it",
             install_command(vendor->debian, vendor->fedora, vendor->arch));
}

void diagnose_machine(struct checkup *checkup)
{
    diagnose_stray_drivers(checkup);
    if (checkup->has_masked_gpu) /* so its driver and its device nodes are in order */
        return;
    if (!offers_gpu(&checkup->survey)) {
        check_nodes(checkup);
        for (size_t i = 0; i < COUNT_OF(vendors); i++)
            if (has_gpu_of(&vendors[i]))
                check_gpu(checkup, &vendors[i]);
    }
    if (!checkup->survey.platforms.count)
        diagnose(checkup, PROBLEM, "no-driver", "this machine",
                 "no OpenCL driver was loaded; pocl is one for any CPU",
                 keep_format("%s  # without root: conda install -c conda-forge pocl",
                             install_command("pocl-opencl-icd", "pocl", "pocl")));
}
