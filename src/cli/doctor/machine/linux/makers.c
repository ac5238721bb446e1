#include "cli/doctor/machine/linux/makers.h"

static const char non_free[] = "That package is in the non-free part of Debian's archive.",
                  rpm_fusion[] = "That package is in RPM Fusion.",
                  by_ubuntu[] = "`ubuntu-drivers install` chooses the version for this GPU.";

static const char amds_devices[] = "--device /dev/kfd --device /dev/dri";

#define MESAS_PACKAGES                                                                       \
    [UBUNTU] = "mesa-opencl-icd", [DEBIAN] = "mesa-opencl-icd", [FEDORA] = "mesa-libOpenCL", \
    [ARCH] = "opencl-mesa"

const struct gpu_maker nvidia = {
    .name = "NVIDIA",
    .pci_id = "0x10de",
    .device_globs = "*nvidia*, *geforce*, *tesla*, *quadro*",
    .modules = "nvidia",
    .node = "/dev/nvidiactl",
    .for_container = {[DOCKER] = "--gpus all",
                      [PODMAN] = "--device nvidia.com/gpu=all",
                      [APPTAINER] = "--nv --bind /etc/OpenCL",
                      [KUBERNETES] = "the resource limit nvidia.com/gpu: 1"},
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
    .for_container = {[DOCKER] = amds_devices,
                      [PODMAN] = amds_devices,
                      [APPTAINER] = "--rocm --bind /etc/OpenCL",
                      [KUBERNETES] = "the resource limit amd.com/gpu: 1"},
    .rusticl_name = "radeonsi",
    .driver = {.in_words = "ROCm's or Mesa's OpenCL driver", .names = {MESAS_PACKAGES}},
    .kernel_driver = {.in_words = "a kernel that has the module amdgpu"},
};

const struct gpu_maker intel = {
    .name = "Intel",
    .pci_id = "0x8086",
    .device_globs = "*intel*",
    .modules = "i915 xe",
    .for_container = {[KUBERNETES] = "the resource limit gpu.intel.com/i915: 1, or gpu.intel.com/xe: 1"},
    .rusticl_name = "iris",
    .driver = {.in_words = "Intel's compute runtime",
               .names = {[UBUNTU] = "intel-opencl-icd",
                         [DEBIAN] = "intel-opencl-icd",
                         [FEDORA] = "intel-compute-runtime",
                         [ARCH] = "intel-compute-runtime"},
               .lacking_releases = "debian-13",
               .other_source =
                   "Intel publishes packages at https://github.com/intel/compute-runtime/releases."},
    .kernel_driver = {.in_words = "a kernel that has the module i915"},
};

/* With Arm's own kernel driver, which libmali needs. */
const struct gpu_maker arm = {
    .name = "Mali",
    .device_globs = "*mali*",
    .modules = "mali_kbase",
    .node = "/dev/mali0",

    .driver = {.in_words = "the libmali of this board's maker"},
};

/* These three are for the kernel's mainline drivers, which Rusticl needs. */
static const struct gpu_maker mainline_arm = {
    .name = "Mali",
    .render_globs = "panfrost, panthor",
    .device_globs = "*mali*",
    .rusticl_name = "panfrost",
    .driver = {.in_words = "Mesa's Rusticl", .names = {MESAS_PACKAGES}},
};

/* Its render node may hang from the display's driver. Every Mesa takes "msm", and later ones "freedreno" too.
 */
static const struct gpu_maker qualcomm = {
    .name = "Adreno",
    .render_globs = "adreno, msm, msm_*, msm-*",
    .device_globs = "*adreno*, fd[0-9]*",
    .rusticl_name = "msm",
    .driver = {.in_words = "Mesa's Rusticl", .names = {MESAS_PACKAGES}},
};

static const struct gpu_maker apple = {
    .name = "Apple",
    .render_globs = "asahi",
    .device_globs = "apple *",
    .rusticl_name = "asahi",
    .driver = {.in_words = "Mesa's Rusticl", .names = {MESAS_PACKAGES}},
};

const struct gpu_maker *const gpu_makers[] = {&nvidia,       &amd,      &intel, &arm,
                                              &mainline_arm, &qualcomm, &apple, NULL};

static const struct gpu_driver drivers[] = {
    {&nvidia, "*nvidia*", .extra_node = "/dev/nvidia-uvm", .reaches_wsl = true},
    {&nvidia, "*rusticl*", .is_secondary = true},
    {&amd, "*amdocl*, *rocm*", .extra_node = "/dev/kfd", .reaches_wsl = true},
    {&amd, .globs = "mesa*, libMesaOpenCL*, *rusticl*"},
    {&intel, "intel, intel_legacy*, *igdrcl*", .reaches_wsl = true},
    {&intel, "*rusticl*", .is_secondary = true},
    {&arm, .globs = "*mali*"},
    {&mainline_arm, .globs = "*rusticl*"},
    {&qualcomm, .globs = "*rusticl*, *adreno*"},
    {&apple, .globs = "*rusticl*"},
};

const struct package rocms_driver = {
    .in_words = "ROCm's OpenCL driver",
    .names = {[UBUNTU] = "rocm-opencl-runtime, rocm-opencl-icd",
              [DEBIAN] = "rocm-opencl-runtime, rocm-opencl-icd",
              [FEDORA] = "rocm-opencl",
              [ARCH] = "rocm-opencl-runtime"},
    .lacking_releases = "*",
    .other_source = "AMD's own repository has it as rocm-opencl-runtime; see https://rocm.docs.amd.com.",
};

const struct package intels_legacy_driver = {
    .in_words = "Intel's legacy compute runtime",
    .names = {[UBUNTU] = "intel-opencl-icd-legacy1, intel-opencl-icd-legacy",
              [DEBIAN] = "intel-opencl-icd-legacy1, intel-opencl-icd-legacy"},
    .lacking_releases = "*",
    .other_source = "Intel publishes intel-opencl-icd-legacy1 at "
                    "https://github.com/intel/compute-runtime/releases/tag/24.35.30872.36.",
};

/* The legacy generations are Gen8, Gen9 and Gen11, from Broadwell to Ice Lake and Elkhart Lake. The runtime
 * has never had Cherry View, or Haswell and what came before it. */
enum intel_age intel_age_by_id(const char *pci_device)
{
    if (any_glob_matches("0x16??, 0x19??, 0x59??, 0x3e??, 0x9b??, 0x[015]a8?, 0x318?, 0x8a??, 0x4[5e]??",
                         pci_device))
        return INTEL_LEGACY;
    return any_glob_matches("0x0[014acdf]??, 0x22b?, 0x2[9ae]??", pci_device) ? INTEL_TOO_OLD : INTEL_CURRENT;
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

const struct gpu_driver *main_driver_for(const struct gpu_maker *maker, const clutch_record *driver)
{
    const struct gpu_driver *kind = gpu_driver_for(maker, driver);
    return kind && !kind->is_secondary ? kind : NULL;
}

const char *container_needs_gpu(const struct gpu_maker *maker)
{
    static const char *const ways[] = {[DOCKER] = "--device",
                                       [PODMAN] = "--device",
                                       [APPTAINER] = "--bind",
                                       [KUBERNETES] = "a device plugin that gives it"};
    const char *option = maker->for_container[container_engine()];
    return container_needs(
        option ? option
               : keep_format("%s %s", ways[container_engine()], maker->node ? maker->node : "/dev/dri"));
}
