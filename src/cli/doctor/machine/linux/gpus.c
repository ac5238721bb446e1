/* docs/doctor.md gives the sources of these facts. */
#include "cli/doctor/machine/linux/gpus.h"

#include "cli/linux/files.h"

static const char non_free[] = "That package is in the non-free part of Debian's archive.",
                  rpm_fusion[] = "That package is in RPM Fusion.",
                  by_ubuntu[] = "`ubuntu-drivers install` chooses the version for this GPU.";

const struct gpu_maker nvidia = {
    .name = "NVIDIA",
    .pci_id = "0x10de",
    .device_globs = "*nvidia*, *geforce*, *tesla*, *quadro*",
    .modules = "nvidia",
    .node = "/dev/nvidiactl",
    .for_container = "--gpus all",
    .rusticl_name = "nouveau",
    .driver =
        {.in_words = "NVIDIA's OpenCL driver",
         .names = {[DEBIAN] = "nvidia-opencl-icd",
                   [RHEL] = "xorg-x11-drv-nvidia-cuda",
                   [FEDORA] = "xorg-x11-drv-nvidia-cuda",
                   [ARCH] = "opencl-nvidia"},
         .remarks = {[UBUNTU] = by_ubuntu, [DEBIAN] = non_free, [RHEL] = rpm_fusion, [FEDORA] = rpm_fusion}},
    .kernel_driver =
        {.in_words = "NVIDIA's driver",
         .names = {[DEBIAN] = "nvidia-driver nvidia-opencl-icd",
                   [RHEL] = "akmod-nvidia xorg-x11-drv-nvidia-cuda",
                   [FEDORA] = "akmod-nvidia xorg-x11-drv-nvidia-cuda"},
         .remarks = {[UBUNTU] = by_ubuntu, [DEBIAN] = non_free, [RHEL] = rpm_fusion, [FEDORA] = rpm_fusion}},
};

const struct gpu_maker amd = {
    .name = "AMD",
    .pci_id = "0x1002",
    .device_globs = "*amd*, *radeon*, gfx*",
    .modules = "amdgpu radeon",
    .for_container = "--device /dev/kfd --device /dev/dri",
    .rusticl_name = "radeonsi",
    .driver = {.in_words = "ROCm's or Mesa's OpenCL driver",
               .names = {[UBUNTU] = "mesa-opencl-icd",
                         [DEBIAN] = "mesa-opencl-icd",
                         [FEDORA] = "mesa-libOpenCL",
                         [ARCH] = "opencl-mesa"}},
    .kernel_driver = {.in_words = "a kernel that has the module amdgpu"},
};

const struct gpu_maker intel = {
    .name = "Intel",
    .pci_id = "0x8086",
    .device_globs = "*intel*",
    .modules = "i915 xe",
    .for_container = "--device /dev/dri",
    .rusticl_name = "iris",
    .driver = {.in_words = "Intel's compute runtime",
               .names = {[UBUNTU] = "intel-opencl-icd",
                         [DEBIAN] = "intel-opencl-icd",
                         [FEDORA] = "intel-compute-runtime",
                         [ARCH] = "intel-compute-runtime"}},
    .kernel_driver = {.in_words = "a kernel that has the module i915"},
};

const struct gpu_maker arm = {
    .name = "Mali",
    .device_globs = "*mali*",
    .modules = "mali_kbase",
    .node = "/dev/mali0",
    .for_container = "--device /dev/mali0",
    .driver = {.in_words = "the libmali of this board's maker"},
};

static const struct gpu_maker *const makers[] = {&nvidia, &amd, &intel, &arm};

static const struct gpu_driver drivers[] = {
    {&nvidia, "*nvidia*", "/dev/nvidia-uvm", false},
    {&nvidia, "*rusticl*", NULL, true},
    {&amd, "*amdocl*, *rocm*", "/dev/kfd", false},
    {&amd, "mesa*, libMesaOpenCL*, *rusticl*", NULL, false},
    {&intel, "intel, intel_legacy*, *igdrcl*", NULL, false},
    {&intel, "*rusticl*", NULL, true},
    {&arm, "*mali*", NULL, false},
};

bool is_wsl(void)
{
    return name_exists("/dev/dxg");
}

/* Docker, Podman and Apptainer each leave a file, and Kubernetes and systemd-nspawn a variable. */
bool is_container(void)
{
    return name_exists("/.dockerenv") || name_exists("/run/.containerenv") ||
           name_exists("/.singularity.d") || system_variable("KUBERNETES_SERVICE_HOST") ||
           system_variable("container");
}

static void add_gpu(struct list *gpus, struct gpu gpu)
{
    list_append(gpus, memcpy(allocate(sizeof gpu), &gpu, sizeof gpu));
}

static void add_pci_gpu(struct list *gpus, const struct gpu_maker *maker, const char *folder)
{
    struct list nodes = folder_names(path_join(folder, "drm"));
    const char *link = link_target(path_join(folder, "driver")), *node;
    struct gpu gpu = {maker, path_leaf(folder), link ? path_leaf(link) : "", NULL};
    LIST_EACH (node, &nodes)
        if (starts_with(node, "renderD"))
            gpu.render_node = path_join("/dev/dri", node);
    add_gpu(gpus, gpu);
}

static unsigned count_of(const struct list *gpus, const struct gpu_maker *maker)
{
    const struct gpu *gpu;
    unsigned count = 0;
    LIST_EACH (gpu, gpus)
        count += gpu->maker == maker;
    return count;
}

/* A sandbox may show no PCI devices, and Mali is never among them. Then a maker's own node gives the GPU
 * away. */
const struct list *machine_gpus(void)
{
    static const char devices[] = "/sys/bus/pci/devices", display_class[] = "0x03";
    static const struct {
        const struct gpu_maker *maker;
        const char *path;
    } signs[] = {{&nvidia, "/dev/nvidiactl"},
                 {&amd, "/dev/kfd"},
                 {&arm, "/dev/mali0"},
                 {&arm, "/sys/class/misc/mali0"}};
    static struct list gpus;
    static bool is_known;
    if (is_known)
        return &gpus;
    is_known = true;
    struct list names = folder_names(devices);
    const char *name;
    LIST_EACH (name, &names) {
        const char *folder = path_join(devices, name);
        for (size_t i = 0;
             i < COUNT_OF(makers) && starts_with(file_text(path_join(folder, "class")), display_class); i++)
            if (makers[i]->pci_id && starts_with(file_text(path_join(folder, "vendor")), makers[i]->pci_id))
                add_pci_gpu(&gpus, makers[i], folder);
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (!count_of(&gpus, signs[i].maker) && name_exists(signs[i].path))
            add_gpu(&gpus, (struct gpu){signs[i].maker, "", NULL, NULL});
    return &gpus;
}

const struct gpu_driver *gpu_driver_for(const struct gpu_maker *maker, const clutch_record *driver)
{
    const char *library = path_leaf(driver->library);
    if (driver->kind != CLUTCH_KIND_DRIVER || starts_with(library, "libintelocl")) /* which is for CPUs */
        return NULL;
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (drivers[i].maker == maker &&
            (any_glob_matches(drivers[i].globs, driver->name) || any_glob_matches(drivers[i].globs, library)))
            return &drivers[i];
    return NULL;
}

/* By the device's name, or else by its driver; NULL if neither tells. */
static const struct gpu_maker *maker_of(const struct seen_device *device)
{
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (any_glob_matches(makers[i]->device_globs, device->name))
            return makers[i];
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (gpu_driver_for(makers[i], &device->driver->record) && count_of(machine_gpus(), makers[i]))
            return makers[i];
    return NULL;
}

/* A GPU whose maker cannot be told may be anyone's, so it is enough that there is a device for each GPU. */
bool is_offered(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_device *device;
    size_t offered = 0, unknown = 0;
    LIST_EACH (device, &survey->devices) {
        if (strcmp(device->type, "gpu") != 0 || starts_with(device->name, "Oclgrind")) /* a simulator */
            continue;
        if (maker_of(device) == maker)
            return true;
        offered++;
        unknown += !maker_of(device);
    }
    return unknown && offered >= machine_gpus()->count;
}

bool is_offered_by_address(const struct survey *survey, const struct gpu *gpu)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (*gpu->address && strcmp(device->pci_address, gpu->address) == 0)
            return true;
    return false;
}

enum hardware hardware_for(const struct survey *survey, const clutch_record *driver)
{
    enum hardware hardware = HARDWARE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(makers); i++) {
        if (!gpu_driver_for(makers[i], driver))
            continue;
        /* WSL shows no GPU by its maker. Those of NVIDIA's are taken to be there if its driver is. */
        bool is_there = count_of(machine_gpus(), makers[i]) || (is_wsl() && makers[i] == &nvidia);
        enum hardware state = !is_there                       ? HARDWARE_ABSENT
                              : is_offered(survey, makers[i]) ? HARDWARE_SERVED
                                                              : HARDWARE_IDLE;
        hardware = state > hardware ? state : hardware;
    }
    return hardware;
}

const char *gpu_subject(const struct gpu *gpu)
{
    return keep_format("the %s GPU%s%s", gpu->maker->name, *gpu->address ? " at " : "", gpu->address);
}
