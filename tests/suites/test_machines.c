/* Broken machines. On each, the doctor's first diagnosis must name the true cause. Where its fix can be run
 * here, it is pasted into a shell, and the user's program must then compute on a platform on which it could
 * not before. tests/doctor/machine builds each machine, and tests/doctor/parts.sh has the words of the
 * set-ups. */
#include "test_command.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum trial { UNTRIED, TRIED };

struct machine {
    const char *setup, *code, *cause;
    const char *fix; /* a part of it; "" if there must be none */
    enum trial trial;
    const char *gained; /* the platform that computes once the fix is pasted, or NULL */
    const char *note;   /* a part of the remark, or NULL */
    const char *kept;   /* a platform that computes with the fix, and may have before; or NULL */
};

static const char *next_shell(void)
{
    static const char *const shells[] = {"sh", "bash", "zsh"};
    static size_t turn;
    const char *name = shells[turn++ % COUNT_OF(shells)];
    return access(format("/usr/bin/%s", name), X_OK) == 0 ? name : "sh";
}

/* Gives the doctor's report. */
static char *visit(const char *setup, const char *shell_name)
{
    need_namespaces();
    skip_if(access(SYSTEM_LOADER, R_OK) != 0 || !target_is("x86_64"),
            "it needs Debian's layout on x86-64, with ocl-icd");
    skip_if(strstr(setup, "libpocl") && access("/etc/OpenCL/vendors/pocl.icd", R_OK) != 0,
            "it needs the system's pocl");
    skip_if(strstr(setup, "libRusticl") && access("/etc/OpenCL/vendors/rusticl.icd", R_OK) != 0,
            "it needs Mesa's Rusticl");
    skip_if(strstr(setup, "INTEL_PREFIX") && !getenv("INTEL_PREFIX"),
            "INTEL_PREFIX names no conda environment with intel-opencl-rt");
    set("INTEL_PREFIX", getenv("INTEL_PREFIX"));
    put("setup", setup);
    run("unshare", "-m", SOURCE_FOLDER "/tests/doctor/machine", "^", SYSTEM_LOADER, shell_name);
    expect_status(0);
    must("rmdir root; cat report report-errors; echo --- before; cat before; echo --- after; cat after");
    assert_string_equal(contents("files"), ""); /* No fix leaves anything in the working folder. */
    return contents("report");
}

static void examine(struct machine machine)
{
    const char *report = visit(machine.setup, next_shell());
    const char *start =
        strstr(report, "\nProblem: ") ? strstr(report, "\nProblem: ") : strstr(report, "\nWarning: ");
    expect(report, "]\n  Cause: ");
    const char *first = format("%.*s", (int)(strstr(start, "\n\n") - start + 1), start),
               *fix = strstr(first, "\n  Fix: ");
    expect(first, format("[%s]\n", machine.code));
    expect(first, machine.cause);
    expect(first, machine.note ? machine.note : "");
    if (*machine.fix) {
        expect(first, machine.trial == TRIED ? "\n  Tried: yes" : "\n  Tried: no");
        expect(format("%.*s\n", (int)strcspn(fix + 1, "\n"), fix + 1), machine.fix);
    } else {
        expect_no(first, "\n  Fix: ");
    }
    if (machine.gained) {
        expect_no(contents("before"), format("computed on %s", machine.gained));
        expect(contents("after"), format("computed on %s", machine.gained));
    }
    if (machine.kept)
        expect(contents("after"), format("computed on %s", machine.kept));
    assert_true(machine.trial == UNTRIED || machine.gained || machine.kept);
    /* A GPU's only driver is never to be turned off, and one cause is never told twice. */
    if (strstr(machine.setup, "gpu"))
        assert_int_equal(occurrences(report, " disable ") + occurrences(report, "export OCL_ICD_DISABLE") +
                             (occurrences(report, "\nProblem: ") > 1),
                         0);
}

#define MACHINE(name, ...)                               \
    TEST(name)                                           \
    {                                                    \
        examine((struct machine){.setup = __VA_ARGS__}); \
    }

/* The way to a GPU. */

MACHINE(nvidia_without_its_module,
        "gpu 0x10de; nvidia_driver; tool modprobe 'cd /dev; install -m 666 null nvidiactl; install -m 666 "
        "null nvidia0; install -m 666 null nvidia-uvm'",
        "no-kernel-driver", "no kernel driver has it", "sudo modprobe nvidia\n", UNTRIED, "nvidia")
MACHINE(nvidia_whose_module_is_not_installed,
        "gpu 0x10de; put /lib/modules/$(uname -r)/modules.dep kernel/i915.ko:", "no-kernel-driver",
        "no kernel driver has it", "sudo apt install nvidia-driver", UNTRIED, .note = "non-free")
MACHINE(nvidia_on_nouveau, "gpu 0x10de nouveau; nvidia_driver", "no-kernel-driver",
        "its kernel driver is nouveau", "apt install nvidia-driver")
MACHINE(nvidia_kept_for_a_virtual_machine, "gpu 0x10de vfio-pci; nvidia_driver", "no-kernel-driver",
        "for a virtual machine", "")
MACHINE(nvidia_without_uvm,
        "nvidia_gpu; rm /dev/nvidia-uvm; nvidia_driver; tool modprobe 'install -m 666 /dev/null /dev/$1'",
        "no-device-node", "/dev/nvidia-uvm is missing", "sudo modprobe nvidia-uvm\n", UNTRIED, "nvidia")
MACHINE(nvidia_without_uvm_but_with_its_helper,
        "nvidia_gpu; rm /dev/nvidia-uvm; nvidia_driver; without_sudo; chmod 777 /dev; tool nvidia-modprobe "
        "'test $1 = -u && touch /dev/nvidia-uvm'",
        "no-device-node", "/dev/nvidia-uvm is missing", "   nvidia-modprobe -u -c 0\n", UNTRIED, "nvidia")
MACHINE(nvidia_without_uvm_for_a_user_without_sudo,
        "nvidia_gpu; rm /dev/nvidia-uvm; nvidia_driver; without_sudo", "no-device-node",
        "/dev/nvidia-uvm is missing", "", .note = "An administrator can run `modprobe nvidia-uvm`")
MACHINE(nvidia_whose_uvm_does_not_answer,
        "nvidia_gpu; rm /dev/nvidia-uvm; mknod -m 666 /dev/nvidia-uvm c 0 1; nvidia_driver; tool modprobe "
        "'rm -f /dev/nvidia-uvm; install -m 666 /dev/null /dev/nvidia-uvm'",
        "no-kernel-driver", "opening it fails", "sudo modprobe -r nvidia-uvm && sudo modprobe nvidia-uvm",
        UNTRIED, "nvidia")
MACHINE(nvidia_whose_own_node_is_closed, "nvidia_gpu; node nvidia0 660 video; nvidia_driver",
        "device-not-permitted", "you may not open /dev/nvidia0", "sudo usermod -aG video ann\n", UNTRIED,
        "nvidia")
MACHINE(nvidia_upgraded_without_a_restart,
        "nvidia_gpu; fake /opt/libnvidia-opencl.so.580.95.05 nvidia enumerate=empty; put $vendors/nvidia.icd "
        "/opt/libnvidia-opencl.so.580.95.05;"
        "put /proc/driver/nvidia/version 'NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08 "
        " Release Build'",
        "driver-version-mismatch", "version 580.95.05, and the kernel's module of 575.57.08", "",
        .note = "start the machine again")
MACHINE(eight_nvidias_and_a_container_without_any,
        "for _ in 1 2 3 4 5 6 7 8; do gpu 0x10de nvidia; done; in_container; as_root; put "
        "$vendors/nvidia.icd libnvidia-opencl.so.1",
        "no-device-node", "this container was not given it", "", .note = "--gpus all")
MACHINE(a_container_without_nvidias_compute_libraries, "nvidia_gpu; in_container; as_root", "no-gpu-driver",
        "no OpenCL driver for it", "", .note = "NVIDIA_DRIVER_CAPABILITIES=compute")
MACHINE(nvidia_hidden_by_its_own_variable,
        "nvidia_gpu; nvidia_driver no_platform_with=CUDA_VISIBLE_DEVICES; export CUDA_VISIBLE_DEVICES=",
        "variable-hides-drivers", "has a device without this setting", "unset CUDA_VISIBLE_DEVICES\n", TRIED,
        "nvidia")
MACHINE(a_batch_job_that_was_given_none,
        "nvidia_gpu; nvidia_driver no_platform_with=CUDA_VISIBLE_DEVICES,hang=clCreateContext; export "
        "CUDA_VISIBLE_DEVICES= SLURM_JOB_ID=1",
        "variable-hides-drivers", "has a device without this setting", "", .note = "Ask for a GPU in the job")
MACHINE(nvidia_disabled_earlier,
        "nvidia_gpu; nvidia_driver; driver cpu; as_user clutch disable nvidia; doctor --require gpu",
        "disabled", "turned off by", "   clutch enable nvidia\n", TRIED, "nvidia", .kept = "cpu")
MACHINE(nvidia_disabled_by_a_variable, "nvidia_gpu; nvidia_driver; export OCL_ICD_DISABLE=nvidia",
        "variable-hides-drivers", "hides a device", "unset OCL_ICD_DISABLE\n", TRIED, "nvidia")
MACHINE(nvidia_hidden_by_an_activation_script,
        "nvidia_gpu; nvidia_driver; fake /opt/env/libcpu.so cpu; put /opt/env/cpu.icd /opt/env/libcpu.so; "
        "export OCL_ICD_VENDORS=/opt/env",
        "variable-hides-drivers", "it hides /etc/OpenCL/vendors/nvidia.icd",
        "export OCL_ICD_FILENAMES=/opt/nvidia/libnvidia.so", TRIED, "nvidia", .kept = "cpu")
MACHINE(a_second_one_without_a_driver, "intel_gpu; intel_driver; nvidia_gpu", "no-gpu-driver",
        "the NVIDIA GPU", "sudo apt install nvidia-opencl-icd\n", UNTRIED, .note = "non-free")
MACHINE(wsl_with_nvidia,
        "node dxg; put $vendors/nvidia.icd libnvidia-opencl.so.1; mkdir -p /opt/env/conda-meta; export "
        "CONDA_PREFIX=/opt/env",
        "no-gpu-driver", "this is WSL", "conda install -p /opt/env -c conda-forge pocl-cuda\n")
MACHINE(rocm_in_a_container_without_kfd, "amd_gpu; rm /dev/kfd; rocm_driver; in_container", "no-device-node",
        "/dev/kfd is missing", "", .note = "--device /dev/kfd")
MACHINE(rocm_for_a_user_outside_the_render_group, "amd_gpu; node kfd 660 render; rocm_driver",
        "device-not-permitted", "/dev/kfd", "sudo usermod -aG render ann\n", UNTRIED, "amdocl64")
MACHINE(rocm_in_a_container_without_the_group, "amd_gpu; node kfd 660 render; rocm_driver; in_container",
        "device-not-permitted", "/dev/kfd", "", .note = "--group-add 105")
MACHINE(rocm_on_polaris, "amd_gpu; rocm_driver only_with=ROC_ENABLE_PRE_VEGA=1", "missing-variable",
        "older than Vega", "export ROC_ENABLE_PRE_VEGA=1\n", TRIED, "amdocl64")
MACHINE(rocm_on_a_chip_that_it_does_not_know,
        "amd_gpu; rocm_driver only_with=HSA_OVERRIDE_GFX_VERSION=10.3.0; put "
        "/sys/class/kfd/kfd/topology/nodes/0/properties 'gfx_target_version 0';"
        "put /sys/class/kfd/kfd/topology/nodes/1/properties 'simd_count 80' 'gfx_target_version 100301'",
        "missing-variable", "gfx1031", "export HSA_OVERRIDE_GFX_VERSION=10.3.0\n", TRIED, "amdocl64")
MACHINE(rocm_with_a_wrong_override,
        "amd_gpu; rocm_driver no_device_with=HSA_OVERRIDE_GFX_VERSION; export HSA_OVERRIDE_GFX_VERSION=9.0.0",
        "variable-hides-drivers", "another chip", "unset HSA_OVERRIDE_GFX_VERSION\n", TRIED, "amdocl64")
MACHINE(rocm_that_no_file_names, "amd_gpu; fake /opt/rocm/lib/libamdocl64.so amdocl64 devices=g",
        "unregistered-driver", "no .icd file names it", "clutch add /opt/rocm/lib/libamdocl64.so\n", TRIED,
        "amdocl64")
MACHINE(rusticl_on_a_radeon,
        "amd_gpu; driver mesa devices=-; driver rusticl devices=g,only_with=RUSTICL_ENABLE=radeonsi",
        "missing-variable", "the AMD GPU", "export RUSTICL_ENABLE=radeonsi\n", TRIED, "rusticl")
MACHINE(a_radeon_on_fedora, "amd_gpu; put /etc/os-release ID=fedora; tool dnf :", "no-gpu-driver",
        "the AMD GPU", "sudo dnf install mesa-libOpenCL\n")
MACHINE(a_radeon_on_nixos, "amd_gpu; put /etc/os-release ID=nixos", "no-gpu-driver", "the AMD GPU", "",
        .note = "Install ROCm's or Mesa's OpenCL driver.")
MACHINE(intels_node_is_closed_while_nvidia_works,
        "intel_gpu 660 render; intel_driver; nvidia_gpu; nvidia_driver", "device-not-permitted",
        "/dev/dri/renderD128", "sudo usermod -aG render ann\n", UNTRIED, "intel", .kept = "nvidia")
MACHINE(intels_node_is_roots_alone, "intel_gpu 600; intel_driver; tool setfacl 'chmod 666 $3'",
        "device-not-permitted", "/dev/dri/renderD128", "sudo setfacl -m u:ann:rw /dev/dri/renderD128\n",
        UNTRIED, "intel")
MACHINE(the_group_was_joined_after_the_login,
        "intel_gpu 660 render; intel_driver; sed -i s/105:/105:ann/ /etc/group; as_user() { setpriv --reuid "
        "ann --regid ann --clear-groups \"$@\"; }; tool newgrp :",
        "device-not-permitted", "/dev/dri/renderD128", "   newgrp render\n")
MACHINE(intel_on_a_newer_kernel, "intel_gpu; intel_driver only_with=OverrideGpuAddressSpace=48",
        "missing-variable", "address space", "export OverrideGpuAddressSpace=48", TRIED, "intel")
MACHINE(intel_too_old_for_its_driver, "intel_gpu; intel_driver enumerate=empty", "no-platform",
        "although you may open the nodes of the Intel GPU", "", .note = "too old or too new")
MACHINE(intel_without_a_driver_for_root_in_a_fresh_image,
        "intel_gpu; as_root; rm /var/lib/apt/lists/*; tool apt :", "no-gpu-driver", "the Intel GPU",
        "   apt update && apt install intel-opencl-icd\n")
MACHINE(the_second_of_two_radeons_is_closed,
        "amd_gpu; gpu 0x1002 amdgpu renderD129; node dri/renderD129 660 render; rocm_driver bus=1",
        "device-not-permitted", "/dev/dri/renderD129", "sudo usermod -aG render ann\n")
MACHINE(malis_node_is_closed, "node mali0 660 video; driver mali devices=g,needs=/dev/mali0",
        "device-not-permitted", "/dev/mali0", "sudo usermod -aG video ann\n", UNTRIED, "mali")
MACHINE(mali_in_a_container,
        "mkdir -p /sys/class/misc/mali0; in_container; driver mali devices=g,needs=/dev/mali0",
        "no-device-node", "/dev/mali0 is missing", "", .note = "--device /dev/mali0")

/* GPUs that are not a display controller on PCI. */

MACHINE(an_instinct_without_its_module, "gpu 0x1002; last_gpu_has class 0x120000; rocm_driver",
        "no-kernel-driver", "no kernel driver has it", "sudo modprobe amdgpu\n")
MACHINE(an_instinct_without_rocm,
        "amd_gpu; last_gpu_has class 0x120000; apt_has mesa-opencl-icd=25 rocm-opencl-icd=6.1",
        "no-gpu-driver", "the AMD GPU", "sudo apt install rocm-opencl-icd\n")
MACHINE(an_instinct_with_only_mesa, "amd_gpu; last_gpu_has class 0x120000; driver mesa devices=-",
        "no-device", "the AMD GPU", "", .note = "Install ROCm's OpenCL driver.")
MACHINE(intels_neural_processor_is_no_gpu, "gpu 0x8086 intel_vpu; last_gpu_has class 0x120000", "no-driver",
        "pocl", "apt install pocl")
MACHINE(wsl_with_intels_driver_but_not_the_one_for_windows,
        "wsl; driver intel enumerate=empty; driver rusticl devices=-", "no-platform",
        "the GPUs that Windows gives to WSL", "",
        .note = "install Intel's current graphics driver on Windows")
MACHINE(wsl_with_an_intel_gpu_and_no_driver, "wsl drivers/iigd_dch.inf_amd64_0/libwsl_compute_helper.so",
        "no-gpu-driver", "the Intel GPU", "sudo apt install intel-opencl-icd\n")
MACHINE(wsl_whose_node_is_closed, "node dxg 660 video; driver intel devices=g,needs=/dev/dxg",
        "device-not-permitted", "/dev/dxg", "sudo usermod -aG video ann\n", UNTRIED, "intel")
MACHINE(mali_on_a_mainline_kernel,
        "board_gpu panthor; driver rusticl devices=g,only_with=RUSTICL_ENABLE=panfrost", "missing-variable",
        "the Mali GPU", "export RUSTICL_ENABLE=panfrost\n", TRIED, "rusticl")
MACHINE(a_mali_that_is_too_new_for_this_mesa, "board_gpu panthor; driver rusticl devices=-", "no-device",
        "the Mali GPU", "",
        .note = "RUSTICL_ENABLE=panfrost, but that brings no device either. The driver may be too old")
MACHINE(adreno_without_a_driver, "board_gpu msm_dpu", "no-gpu-driver", "the Adreno GPU",
        "sudo apt install mesa-opencl-icd\n")
MACHINE(a_boards_node_is_closed,
        "board_gpu asahi 660 render; driver rusticl devices=g,needs=/dev/dri/renderD128",
        "device-not-permitted", "/dev/dri/renderD128", "sudo usermod -aG render ann\n", UNTRIED, "rusticl")
MACHINE(a_board_that_the_doctor_has_not_heard_of,
        "board_gpu v3d; driver rusticl devices=g,only_with=RUSTICL_ENABLE=v3d", "missing-variable",
        "the kernel driver v3d", "export RUSTICL_ENABLE=v3d\n", TRIED, "rusticl")
MACHINE(a_render_node_that_no_driver_computes_on, "board_gpu lima; driver rusticl devices=-", "no-driver",
        "pocl", "apt install pocl")

/* Advice that suits the release, the generation and the container. */

MACHINE(intel_on_debian_13_without_apts_lists, "intel_gpu; put /etc/os-release ID=debian 'VERSION_ID=\"13\"'",
        "no-gpu-driver", "the Intel GPU", "", .note = "github.com/intel/compute-runtime/releases")
MACHINE(intel_on_debian_13_with_backports,
        "intel_gpu; put /etc/os-release ID=debian 'VERSION_ID=\"13\"'; apt_has intel-opencl-icd=25.44",
        "no-gpu-driver", "the Intel GPU", "sudo apt install intel-opencl-icd\n")
MACHINE(nvidia_where_non_free_is_turned_off, "nvidia_gpu; apt_has", "no-gpu-driver", "the NVIDIA GPU", "",
        .note = "have no package of it (nvidia-opencl-icd). That package is in the non-free part")
MACHINE(apt_has_only_the_lists_of_a_vendor, "apt_has; sed -i s/hello/cuda/ /var/lib/apt/lists/_archive*",
        "no-driver", "pocl", "apt install pocl-opencl-icd\n")
MACHINE(skylake_with_the_ordinary_runtime,
        "intel_gpu; last_gpu_has device 0x1912; intel_driver enumerate=empty", "no-platform", "the Intel GPU",
        "", .note = "Intel publishes intel-opencl-icd-legacy1")
MACHINE(ice_lake_on_a_release_with_a_legacy_package,
        "intel_gpu; last_gpu_has device 0x8a52; apt_has intel-opencl-icd=26.05 intel-opencl-icd-legacy=24.35",
        "no-gpu-driver", "the Intel GPU", "sudo apt install intel-opencl-icd-legacy\n")
MACHINE(skylake_on_a_release_from_before_the_split,
        "intel_gpu; last_gpu_has device 0x1912; apt_has intel-opencl-icd=22.43.24595", "no-gpu-driver",
        "the Intel GPU", "sudo apt install intel-opencl-icd\n")
MACHINE(haswell_has_no_driver_to_install, "intel_gpu; last_gpu_has device 0x0a16", "no-driver", "pocl",
        "apt install pocl")
MACHINE(apptainer_without_nv, "nvidia_gpu; in_apptainer", "no-gpu-driver", "the NVIDIA GPU", "",
        .note = "Start the container with --nv --bind /etc/OpenCL.\n")
MACHINE(apptainer_without_rocm, "amd_gpu; in_apptainer", "no-gpu-driver", "the AMD GPU", "",
        .note = "with --rocm --bind /etc/OpenCL.\n")
MACHINE(apptainers_image_cannot_be_changed, "in_apptainer", "no-driver", "pocl", "",
        .note = "`apt install pocl-opencl-icd` under %post")
MACHINE(a_pod_that_has_asked_for_no_gpu, "gpu 0x10de nvidia; nvidia_driver; in_kubernetes", "no-device-node",
        "/dev/nvidiactl is missing", "",
        .note = "The pod's container needs the resource limit nvidia.com/gpu: 1.\n")
MACHINE(a_pod_without_the_group, "amd_gpu; node kfd 660 render; rocm_driver; in_kubernetes",
        "device-not-permitted", "/dev/kfd", "", .note = "105 to the supplementalGroups")
MACHINE(podman_with_only_a_gpus_driver, "driver nvidia enumerate=empty; touch /run/.containerenv",
        "no-driver", "pocl", "apt install pocl",
        .note = "NVIDIA: Start the container with --device nvidia.com/gpu=all.\n")

/* Folders that a driver needs. */

MACHINE(a_compiler_beside_its_driver_and_off_the_path,
        "nvidia_gpu; nvidia_driver compiler_library=libfakecc.so.4; cp $build/tests/libfakehelper.so "
        "/opt/nvidia/libfakecc.so.4; echo libfakecc.so.4 >>/opt/nvidia/libnvidia.so",
        "missing-dependency", "probably libfakecc.so.4,", "export LD_LIBRARY_PATH=/opt/nvidia\n", TRIED,
        "nvidia")
MACHINE(a_folder_that_all_may_write_stays_off_the_library_path,
        "driver a compiler_library=libfakecc.so; cp $build/tests/libfakehelper.so /opt/a/libfakecc.so; chmod "
        "1777 /opt/a",
        "build-failed", "clBuildProgram", "")
MACHINE(a_driver_that_crashes_without_the_module_beside_it,
        "driver a module=libmodule.so; cp $build/tests/libfakehelper.so /opt/a/libmodule.so",
        "missing-dependency", "it crashed with SIGSEGV", "export LD_LIBRARY_PATH=/opt/a\n", TRIED, "a")
MACHINE(pocl_reads_the_configuration_of_a_newer_clang, "driver pocl compiler_needs=CLANG_NO_DEFAULT_CONFIG",
        "no-linker", "another version of clang", "export CLANG_NO_DEFAULT_CONFIG=1\n", TRIED, "pocl")
MACHINE(rocm_cannot_write_its_temporary_files,
        "amd_gpu; rocm_driver only_with=TMPDIR=/tmp/; export TMPDIR=/opt", "no-temporary-folder",
        "temporary files in /opt", "export TMPDIR=\"$(mktemp -d -p /tmp)\"\n", TRIED, "amdocl64")
MACHINE(tmp_itself_is_of_no_use, "driver a only_with=TMPDIR=/home/ann/", "no-temporary-folder",
        "temporary files in /tmp", "mktemp -d -p /home/ann)", TRIED, "a")
MACHINE(rocm_in_its_older_folder,
        "amd_gpu; fake /opt/rocm-3.5.0/opencl/lib/x86_64/libamdocl64.so amdocl64 devices=g",
        "unregistered-driver", "no .icd file names it",
        "clutch add /opt/rocm-3.5.0/opencl/lib/x86_64/libamdocl64.so\n", TRIED, "amdocl64")

/* Files and variables. */

MACHINE(no_driver_at_all, ":", "no-driver", "pocl is one for any CPU", "sudo apt install pocl-opencl-icd\n")
MACHINE(no_driver_and_no_sudo, "without_sudo", "no-driver", "pocl", "",
        .note = "Without root, a conda environment")
MACHINE(no_driver_and_no_apt, "mount --bind /dev/null /usr/bin/apt", "no-driver", "pocl", "",
        .note = "whose package is pocl-opencl-icd")
MACHINE(no_driver_in_a_venv,
        "venv /opt/v; mkdir /opt/v/lib/python3.11/site-packages/pyopencl; export VIRTUAL_ENV=/opt/v",
        "no-driver", "pocl", "/opt/v/bin/python -m pip install pocl-binary-distribution\n")
MACHINE(only_drivers_for_hardware_that_is_not_there, "driver nvidia enumerate=empty; driver mesa devices=-",
        "no-driver", "drivers (nvidia, mesa) are for GPUs", "apt install pocl")
MACHINE(a_moved_library, "driver a; mv /opt/a /opt/b", "missing-library",
        "a file of that name is at /opt/b/liba.so", "clutch add /opt/b/liba.so\n", TRIED, "a")
MACHINE(a_moved_library_for_root, "driver a; mv /opt/a /opt/b; as_root", "missing-library", "/opt/b/liba.so",
        "echo /opt/b/liba.so > /etc/OpenCL/vendors/a.icd\n", TRIED, "a")
MACHINE(a_moved_library_that_a_stranger_could_have_planted,
        "driver a hang=load; mv /opt/a /opt/b; chmod 777 /opt/b; program=:", "missing-library",
        "/opt/b/liba.so", "clutch add", UNTRIED)
MACHINE(a_dependency_in_another_folder,
        "fake /opt/n/libn.so n '' needy; install -D $build/tests/libfakehelper.so "
        "/opt/n/deps/libfakehelper.so; put $vendors/n.icd /opt/n/libn.so",
        "missing-dependency", "libfakehelper.so", "export LD_LIBRARY_PATH=/opt/n/deps\n", TRIED, "n")
MACHINE(a_closed_folder_above_the_library, "driver a; chmod 700 /opt/a", "unreadable", "Permission denied",
        "sudo chmod a+rX /opt/a\n", UNTRIED, "a")
MACHINE(a_file_that_an_editor_has_named, "fake /opt/liba.so a; put $own/a.icd.txt /opt/liba.so",
        "wrong-extension", "does not end in .icd", "mv -i", TRIED, "a")
MACHINE(an_empty_file_hides_the_driver, "driver a; put $own/a.icd", "empty", "hides later files",
        "rm /home/ann/.config/OpenCL/vendors/a.icd\n", TRIED, "a")
MACHINE(a_misspelt_variable, "fake /opt/liba.so a; export OCL_ICD_VENDOR=/opt/liba.so", "misspelt-variable",
        "OCL_ICD_VENDORS", "export OCL_ICD_VENDORS=/opt/liba.so; unset OCL_ICD_VENDOR\n", TRIED, "a")
MACHINE(a_misspelt_variable_whose_value_is_wrong_too, "driver a; export OCL_ICD_VENDOR=/nowhere",
        "misspelt-variable", "OCL_ICD_VENDORS", "   unset OCL_ICD_VENDOR\n", TRIED, .kept = "a")
MACHINE(a_variable_that_leads_nowhere, "driver a; export OCL_ICD_VENDORS=/nowhere", "not-found",
        "it does not exist", "unset OCL_ICD_VENDORS\n", TRIED, "a")
MACHINE(a_variable_that_names_an_empty_folder, "driver a; export OCL_ICD_VENDORS=/run",
        "variable-hides-drivers", "a.icd", "unset OCL_ICD_VENDORS\n", TRIED, "a")
MACHINE(a_selection_with_a_slip, "driver pocl; export OCL_ICD_SELECT=pocll", "bad-setting",
        "the name of no driver", "unset OCL_ICD_SELECT\n", TRIED, "pocl")
MACHINE(oneapis_list_with_two_dead_names,
        "fake /opt/libintelocl.so cpu; export "
        "OCL_ICD_FILENAMES=libintelocl_emu.so:libalteracl.so:/opt/libintelocl.so",
        "missing-library", "libintelocl_emu.so", "export OCL_ICD_FILENAMES=/opt/libintelocl.so\n", TRIED,
        .kept = "cpu")
MACHINE(a_layer_that_crashes,
        "driver a; fake /opt/layer.so layer fault=crash layer; export OPENCL_LAYERS=/opt/layer.so", "crashed",
        "while initialising", "unset OPENCL_LAYERS\n", TRIED, "a")

/* Drivers that fall, or clash. */

MACHINE(a_driver_that_crashes, "driver bad crash=enumerate; driver good", "crashed", "SIGSEGV",
        "clutch disable bad\n", TRIED, "good")
MACHINE(a_driver_that_crashes_where_nothing_can_be_kept,
        "driver bad crash=load; driver good; HOME=/nonexistent", "crashed", "SIGSEGV",
        "export OCL_ICD_DISABLE=bad\n", TRIED, "good")
MACHINE(a_crashing_namesake_of_the_driver_that_works,
        "driver a; fake /opt/other.so other crash=load; put $own/a.icd /opt/other.so", "crashed", "SIGSEGV",
        "mv -i", TRIED, "a")
MACHINE(the_only_driver_of_a_card_crashes, "nvidia_gpu; nvidia_driver crash=load; driver cpu", "crashed",
        "SIGSEGV", "export OCL_ICD_PROBE=1\n", TRIED, "cpu")
MACHINE(drivers_that_need_an_order, "driver a mark=A; driver b clash=A", "conflict", "fails together with",
        "export OCL_ICD_FILENAMES=/opt/b/libb.so\n", TRIED, "b", .kept = "a")
MACHINE(builds_that_cannot_share_a_namespace,
        "for n in a b; do fake /opt/$n/libfakenamed.so.1 $n module=/opt/$n/module.so named; cp "
        "$build/tests/module.fake /opt/$n/module.so;"
        "put $vendors/$n.icd /opt/$n/libfakenamed.so.1; done",
        "soname-clash", "cannot share a process", "clutch isolate b\n", TRIED, "b", .kept = "a")

MACHINE(the_wanted_build_gives_way_to_its_namesake,
        "for n in a b; do fake /opt/$n/libfakenamed.so.1 $n module=/opt/$n/module.so,devices=g,version=$([ "
        "$n = a ] && echo 1.2 || echo 3.0) named; cp $build/tests/module.fake /opt/$n/module.so; done;"
        "put $own/x.icd /opt/a/libfakenamed.so.1; put $vendors/x.icd /opt/b/libfakenamed.so.1; doctor "
        "--require 3.0",
        "hidden", "cannot share a process", "clutch isolate x\n", TRIED, "b", .kept = "a")

/* The user's program. */

MACHINE(a_program_with_an_older_library, "clashing_program; doctor app", "conflict",
        "/opt/old/libdep.so in place of the driver's own", "LD_PRELOAD=/opt/new/libdep.so /opt/bin/app\n",
        TRIED, "needy")
MACHINE(a_program_that_needs_its_older_library, "clashing_program both; doctor app", "conflict",
        "/opt/old/libdep.so", "clutch isolate needy\n", TRIED, "needy")
MACHINE(the_systems_loader_does_not_see_the_users_driver,
        "with_ocl_icd; without_sudo; fake /opt/liba.so a; put $own/a.icd /opt/liba.so", "other-loader",
        "finds no device", "export OCL_ICD_VENDORS=/opt/liba.so\n", TRIED, "a")
MACHINE(the_same_for_a_user_with_sudo, "with_ocl_icd; fake /opt/liba.so a; put $own/a.icd /opt/liba.so",
        "other-loader", "finds no device", "sudo /opt/clutch/bin/clutch add --system /opt/liba.so\n", TRIED,
        "a")
MACHINE(the_systems_loader_finds_the_cpu_and_not_the_gpu,
        "with_ocl_icd; driver a; fake /opt/libg.so g devices=g; put $own/g.icd /opt/libg.so", "other-loader",
        "finds no GPU", "sudo /opt/clutch/bin/clutch add --system /opt/libg.so\n", TRIED, "g")
MACHINE(the_systems_loader_crashes_on_what_the_user_has_turned_off,
        "with_ocl_icd; driver bad crash=enumerate; driver good; as_user clutch disable bad", "other-loader",
        "crashed with SIGSEGV", "sudo /opt/clutch/bin/clutch disable --system bad\n", TRIED, "good")
MACHINE(a_program_on_a_loader_that_finds_nothing,
        "with_ocl_icd; fake /opt/liba.so a; put $own/a.icd /opt/liba.so; doctor compute", "other-loader",
        "finds no device", "clutch run -- /opt/bin/compute\n", TRIED, "a")
MACHINE(a_wheels_own_loader_finds_nothing,
        "venv /opt/v; fake /opt/liba.so a; put $own/a.icd /opt/liba.so; export VIRTUAL_ENV=/opt/v",
        "other-loader", "The wheel tool", "clutch adopt /opt/v\n", TRIED, "a")
MACHINE(condas_loader_has_been_removed,
        "driver a; put /opt/env/conda-meta/ocl-icd-2-0.json '{\"files\": [\"lib\\/libOpenCL.so.1\"]}'; mkdir "
        "/opt/env/lib; export CONDA_PREFIX=/opt/env",
        "no-loader", "the loader that conda installed", "clutch adopt /opt/env\n")
MACHINE(a_conda_package_that_only_mentions_the_loader,
        "put /opt/env/conda-meta/tool-1-0.json '{\"files\": [], \"needs\": \"lib/libOpenCL.so.1\"}'; mkdir "
        "/opt/env/lib; export CONDA_PREFIX=/opt/env",
        "no-driver", "pocl", "conda-forge pocl\n")
MACHINE(a_setgid_program,
        "fake /opt/liba.so a; put $own/a.icd /opt/liba.so; chgrp video /opt/bin/compute; chmod g+s "
        "/opt/bin/compute; doctor compute",
        "privileged-program", "ignores all variables", "add --system /opt/liba.so\n", TRIED, "a")
MACHINE(a_script_that_sets_a_variable,
        "driver a; tool job 'OCL_ICD_VENDORS=/nowhere compute'; program=job; doctor -- job", "not-found",
        "OCL_ICD_VENDORS names it", "unset OCL_ICD_VENDORS\n", UNTRIED,
        .note = "the command sets OCL_ICD_VENDORS for itself")
MACHINE(a_script_that_sets_a_variable_on_the_systems_loader,
        "with_ocl_icd; driver a; tool job 'OCL_ICD_VENDORS=/run compute'; program=job; doctor -- job",
        "variable-hides-drivers", "a.icd", "unset OCL_ICD_VENDORS\n", UNTRIED,
        .note = "the command sets OCL_ICD_VENDORS for itself")
MACHINE(a_script_that_hides_the_gpu,
        "nvidia_gpu; nvidia_driver no_platform_with=CUDA_VISIBLE_DEVICES; tool job 'CUDA_VISIBLE_DEVICES= "
        "compute'; program=job; doctor -- job",
        "variable-hides-drivers", "none with it", "unset CUDA_VISIBLE_DEVICES\n", UNTRIED,
        .note = "for itself")
MACHINE(a_script_that_starts_a_program_with_an_older_library,
        "clashing_program both; tool job app; program=job; doctor -- job", "conflict", "/opt/old/libdep.so",
        "clutch isolate needy\n", TRIED, "needy")
MACHINE(
    a_driver_that_crashes_only_in_the_command,
    "driver a clash=LD_BIND_NOW; driver b; program=:;"
    "tool job 'LD_BIND_NOW=1 compute; : > /opt/a/liba.so.conf'; chmod 666 /opt/a/liba.so.conf; doctor -- job",
    "crashed", "the process ended while it was listing its platforms", "",
    .note = "not when the doctor repeated")

/* Real drivers. */

MACHINE(pocl_without_a_home, "real pocl libpocl.so.2; HOME=/nonexistent", "no-cache", "cannot use its cache",
        "export POCL_CACHE_DIR=", TRIED, "Portable")
MACHINE(pocl_told_of_devices_that_it_lacks, "real pocl libpocl.so.2; export POCL_DEVICES=cuda",
        "variable-hides-drivers", "has a device without this setting", "unset POCL_DEVICES\n", TRIED,
        "Portable")
MACHINE(pocl_whose_file_is_gone, "real pocl libpocl.so.2; rm $vendors/pocl.icd", "unregistered-driver",
        "no .icd file names it", "clutch add /usr/lib/", TRIED, "Portable")
MACHINE(pocl_without_a_linker,
        "real pocl libpocl.so.2; mount --bind /dev/null $(realpath /usr/bin/ld); tool apt \"umount "
        "$(realpath /usr/bin/ld)\"",
        "no-linker", "ld", "sudo apt install binutils gcc\n", UNTRIED, "Portable")
MACHINE(mesa_alone, "real rusticl libRusticlOpenCL.so.1; real mesa libMesaOpenCL.so.1", "missing-variable",
        "RUSTICL_ENABLE", "export RUSTICL_ENABLE=llvmpipe\n", TRIED, "rusticl")
#define INTEL "cp $INTEL_PREFIX/etc/OpenCL/vendors/intel*.icd $vendors/intel-cpu.icd; "
MACHINE(intels_runtime_under_the_systems_python,
        INTEL "program='python3 /opt/bin/compute.py'; doctor /opt/bin/compute.py", "conflict",
        "libstdc++.so.6 in place of the driver's own", "clutch run -- ", TRIED, "Intel")
MACHINE(intels_runtime_in_a_python_command, INTEL "program='python3 /opt/bin/compute.py'; doctor -- $program",
        "conflict", "libstdc++.so.6", "clutch run -- python3 /opt/bin/compute.py\n", TRIED, "Intel")
MACHINE(
    intels_runtime_behind_an_old_library_path,
    INTEL
    "mkdir /opt/old; cp -a $libraries/libstdc++.so.6* /opt/old; export LD_PRELOAD=/opt/old/libstdc++.so.6",
    "missing-symbol-version", "too old", "LD_PRELOAD", TRIED, "Intel")

TEST(a_healthy_machine_gets_a_short_report)
{
    const char *report = visit("real pocl libpocl.so.2; real rusticl libRusticlOpenCL.so.1; real mesa "
                               "libMesaOpenCL.so.1; gpu 0x1234 bochs; doctor --strict",
                               "sh");
    expect(report, "1 device works; 0 problems.\nstatus: 0");
    expect_no(report, "Warning");
    assert_true(occurrences(report, "\n") <= 8);
}

TEST(a_container_that_was_meant_to_have_no_gpu_is_healthy)
{
    expect_no(visit("gpu 0x10de nvidia; in_container; driver cpu", "sh"), "Warning");
}

TEST(a_fix_is_safe_in_every_shell_whatever_a_file_is_called)
{
    static const char *const shells[] = {"sh", "bash", "zsh"};
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        skip_if(access(format("/usr/bin/%s", shells[i]), X_OK) != 0, "it needs zsh");
        expect(visit("as_root; odd=$'/opt/ touch A #\\'\"`touch B`$(touch C);\\\\n*!!~=%s\\t\\xff'; fake "
                     "\"$odd/liba.so\" a; put $vendors/$'-a\\e[2J\\n touch D #.icd' /opt/gone/liba.so",
                     shells[i]),
               "Tried: yes");
        expect(contents("after"), "computed on a");
    }
}

TEST(fixes_in_the_users_folder_are_applied_and_can_be_undone)
{
    const char *report =
        visit("driver bad crash=load; driver good; driver moved; mv /opt/moved /opt/there; fake /opt/libc.so "
              "c; put $own/c.icd.txt /opt/libc.so;"
              "export OCL_ICD_VENDOR=/nowhere; tool state 'find ~ /etc/OpenCL -type f | sort | xargs cksum'; "
              "state >/opt/was;"
              "as_user clutch doctor --fix >/opt/said; as_user compute >>/opt/said; cat /opt/said >said; sed "
              "-n 's/^  Undo: *//p' said | as_user sh; state | cmp - /opt/was",
              "sh");
    const char *said = contents("said");
    expect(said, "  Run:   clutch disable bad\n  Undo:  clutch enable bad\n  Done.");
    expect(said, "computed on c\ncomputed on moved\ncomputed on good\n");
    expect(said, "3 devices work; 1 problem."); /* The variable is not in the user's folder. */
    expect(report, "[crashed]");
}

TEST(a_fix_whose_write_fails_loses_nothing)
{
    visit(
        "fake /opt/there/liba.so a; install -d -o ann $own; mount -t tmpfs -o size=8k,uid=1000,mode=755 none "
        "$own; put $own/a.icd /opt/gone/liba.so;"
        "ln $own/a.icd $own/.same; head -c 4096 /dev/zero >$own/.full; as_user clutch doctor --fix >said || "
        ":; cat $own/a.icd >>said;"
        "rm $own/.full; as_user clutch doctor --fix >>said; cat $own/a.icd $own/.same >>said; ls $own >>said",
        "sh");
    const char *said = contents("said");
    expect(said, "It has failed: No space left on device; the file is unchanged");
    expect(said, "problem.\n/opt/gone/liba.so\nFixing");
    /* The other name still has the old text, so the file was replaced and not written. */
    expect(said, "\n/opt/there/liba.so\n/opt/gone/liba.so\na.icd\n");
}

TEST(the_system_wide_forms_reach_other_loaders_and_can_be_undone)
{
    visit("with_ocl_icd; fake /opt/liba.so a; nvidia_gpu; nvidia_driver; exec 3>said; umask 077; say() { "
          "\"$@\" >&3 2>&3 || echo \"failed: $*\" >&3; };"
          "say as_user clutch add --system /opt/liba.so; say clutch add --system /opt/liba.so; say clutch "
          "add --system /opt/liba.so; say clutch add --system /opt/liba.so --name nvidia;"
          "say clutch disable --system nvidia; say clutch disable --system nvidia; echo first $(as_user "
          "compute) >&3; say clutch enable --system nvidia; say clutch enable --system a;"
          "say clutch disable --system a; echo second $(as_user compute) >&3; say as_user clutch add "
          "/opt/liba.so; chown ann /opt/liba.so; say clutch add --system /opt/liba.so --name b",
          "sh");
    const char *said = contents("said");
    expect(said, "--system needs root");
    expect(said, "nvidia.icd exists, and is left as it is");
    expect(said, "first computed on a\n");
    expect(said, "second computed on nvidia\n");
    expect(said, "this has no effect on programs that use /lib/");
    expect(said, "and all users would run it");
    assert_int_equal(occurrences(said, "failed: "), 3);
}

TEST(a_driver_that_is_turned_off_is_not_taken_for_an_unregistered_one)
{
    const char *report = visit(
        "driver a; put /opt/n/d.c 'int clIcdGetPlatformIDsKHR(void) { return 0; }';"
        "cc -shared -fPIC /opt/n/d.c -Wl,-soname,libocl.so.1 -o /opt/n/libocl.so.5.8; ln -s libocl.so.5.8 "
        "/opt/n/libocl.so.1;"
        "put $vendors/n.icd libocl.so.1; export LD_LIBRARY_PATH=/opt/n OCL_ICD_DISABLE=n; doctor --verbose",
        "sh");
    expect(report, "n.icd: disabled");
    expect_no(report, "[unregistered-driver]");
}

/* CUDA's loader is one of these. */
TEST(a_loader_that_was_built_for_an_old_glibc_is_watched_too)
{
    const char *report =
        visit("driver a; put /opt/n/l.c '__asm__(\".symver ask,__secure_getenv@GLIBC_2.2.5\");'"
              " 'char *ask(char *); int begin(void) { return !!ask(\"OCL_ICD_VENDORS\"); }';"
              "cc -shared -fPIC /opt/n/l.c -o /opt/n/libOpenCL.so; put /opt/n/p.c 'int begin(void); int "
              "main(void) { return begin(); }';"
              "cc /opt/n/p.c /opt/n/libOpenCL.so -o /opt/bin/old; doctor -- old",
              "sh");
    expect(report, "loads /opt/n/libOpenCL.so (as it ran)");
}
