/* The doctor's fixes are pasted, and must cure the fault and harm nothing. */
#include "test_command.h"

/* The fix of the first diagnosis with this code, in the last output. */
static char *fix_for(const char *code)
{
    const char *mark = format("[%s]\n", code), *lead = "\n  Fix:   ";
    expect(last.out, mark);
    const char *start = strstr(last.out, mark), *fix = strstr(start, lead);
    if (!fix || fix > strstr(start, "\n\n"))
        return "";
    return format("%.*s", (int)strcspn(fix + strlen(lead), "\n"), fix + strlen(lead));
}

TEST(a_fix_is_one_bare_command_whatever_the_path_holds)
{
    put_fake("driver", "vendors/x\ntouch MARK #'/moved.so", "");
    put("vendors/moved.icd", "@/old/moved.so");
    add_driver("good", "");
    put("vendors/twin.icd", "@/lib/good.so");
    clutch("doctor");
    assert_string_equal(fix_for("duplicate"), here("rm @/vendors/twin.icd"));
    expect(last.out, "\n  Note:  Other loaders may list the platform twice.\n");
    const char *fix = fix_for("missing-library");
    run("sh", "-c", fix);
    run("bash", "-c", fix);
    assert_string_equal(contents("vendors/moved.icd"), here("@/vendors/x\ntouch MARK #'/moved.so\n"));
    assert_int_not_equal(access("MARK", F_OK), 0);
}

TEST(a_linked_file_is_replaced_and_its_packages_file_is_not_written)
{
    put("package/moved.icd", "@/old/moved.so");
    put_fake("driver", "vendors/moved.so", "");
    must("ln -s ../package/moved.icd vendors");
    clutch("doctor");
    must(format("%s && ^/bin/clutch doctor", fix_for("missing-library")));
    assert_string_equal(contents("package/moved.icd"), here("@/old/moved.so"));
}

TEST(only_the_dead_elements_of_a_list_are_taken_out)
{
    put_fake("driver", "cpu.so", "");
    put_fake("layer", "fine.so", "");
    set("OCL_ICD_VENDORS", "/dev/null");
    set("OCL_ICD_FILENAMES", "libgone-1.so:@/cpu.so:libgone-2.so");
    set("OPENCL_LAYERS", "@/fine.so:@/gone-3.so");
    clutch("doctor");
    assert_int_equal(occurrences(last.out, here("Fix:   export OCL_ICD_FILENAMES=@/cpu.so\n")), 2);
    expect(last.out, "Fix:   export OPENCL_LAYERS=@/fine.so\n");
    must("eval \"$(^/bin/clutch | sed -n 's/^  Fix: *\\(export O[A-Z_]*\\(NAMES\\|LAYERS\\)\\)/\\1/p')\"; "
         "^/bin/clutch --strict");
}

TEST(the_closed_folder_is_opened_and_not_what_lies_in_it)
{
    need_root();
    install_copy();
    put_fake("driver", "closed/lib/a.so", "");
    put("vendors/a.icd", "@/link.so");
    must("ln -s closed/lib/a.so link.so; chmod 700 closed");
    shell(AS_NOBODY "prefix/bin/clutch");
    assert_string_equal(fix_for("unreadable"), here("sudo chmod a+rX @/closed"));
    must("chmod a+rX closed; " AS_NOBODY "prefix/bin/clutch");
    shell("ln -sfn link.so link.so; ln -s loop.icd vendors/loop.icd; prefix/bin/clutch");
    expect_no(last.out, "chmod");
}

TEST(a_missing_library_is_not_found_in_a_copy_for_another_machine)
{
    const uint16_t risc_v = 243;
    put_fake("needy", "opt/needy.so", "");
    copy("^/tests/libfakehelper.so", "opt/near/libfakehelper.so");
    patch("opt/near/libfakehelper.so", 18, &risc_v, sizeof risc_v);
    copy("^/tests/libfakehelper.so", "opt/far/away/libfakehelper.so");
    put("vendors/needy.icd", "@/opt/needy.so");
    clutch("doctor");
    must(format("%s; ^/bin/clutch", fix_for("missing-dependency")));
}

TEST(pocl_without_a_cache_gets_one_and_no_variable_is_blamed)
{
    need_pocl();
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "pocl");
    set("POCL_CACHE_DIR", NULL);
    set("HOME", "/dev/null/nowhere");
    set("TMPDIR", "@");
    clutch("doctor");
    expect_no(last.out, "clutch disable");
    expect_no(last.out, "unset OCL_ICD_SELECT");
    must(format("%s; ^/bin/clutch list", fix_for("no-cache")));
}

TEST(a_driver_is_tried_beside_the_targets_own_libraries)
{
    put("old.c", "int other_function;");
    put("use.c", "extern int other_function; int main(void) { return other_function; }");
    put("driver.c", "int helper_function(void); int (*use)(void) = helper_function;");
    put_fake("driver", "new/libinner.so", "");
    copy("^/tests/libfakehelper.so", "new/libfakehelper.so");
    put("vendors/a.icd", "@/driver.so");
    must("mkdir old; cc -shared -fPIC old.c -Wl,-soname,libfakehelper.so -o old/libfakehelper.so && "
         "cc use.c -Lold -lfakehelper -Wl,-rpath,@/old -o app && "
         "cc -shared -fPIC driver.c -Lnew -Wl,--no-as-needed,-rpath,@/new -lfakehelper -linner -o driver.so");
    clutch("doctor");
    expect_status(0);
    clutch("doctor", "./app");
    expect_status(1);
    expect(last.out, "has loaded @/old/libfakehelper.so in place of the driver's own");
    assert_string_equal(fix_for("conflict"), here("LD_PRELOAD=@/new/libfakehelper.so ./app"));
}

TEST(another_loader_that_finds_nothing_is_a_problem)
{
    put_fake("driver", "mine.so", "");
    copy(SYSTEM_LOADER, "env/lib/python3.11/site-packages/tool.libs/libOpenCL-1.so.1");
    put(".config/OpenCL/vendors/mine.icd", "@/mine.so");
    make_folder("nothing");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/nothing");
    set("OCL_ICD_SELECT", "mine");
    clutch("doctor", "--strict", "env");
    expect_status(1);
    expect(last.out, "and that finds no device");
    must(format("PATH=^/bin:$PATH; %s && clutch doctor --strict env", fix_for("other-loader")));
}

TEST(a_driver_that_crashes_the_systems_loader_is_turned_off_for_all)
{
    need_namespaces();
    add_driver("bad", "crash=load");
    add_driver("also", "");
    add_driver("good", "");
    set("OCL_ICD_VENDORS", NULL);
    set("LD_LIBRARY_PATH", NULL);
    set("OCL_ICD_SELECT", "good");
    must("unshare -m sh -c 'mount --bind vendors /etc/OpenCL/vendors && ^/bin/clutch'");
    assert_string_equal(fix_for("other-loader"),
                        "sudo mv -i /etc/OpenCL/vendors/bad.icd /etc/OpenCL/vendors/bad.icd.off");
}

TEST(a_venv_without_a_driver_is_told_what_pip_can_install)
{
    skip_if(!target_is("x86_64"), "PyPI has drivers only for x86-64");
    make_folder("env/lib/python3.11/site-packages/pyopencl");
    must("mkdir env/bin; ln -s /bin/true env/bin/python");
    clutch("doctor", "env");
    assert_string_equal(fix_for("no-driver"),
                        here("@/env/bin/python -m pip install pocl-binary-distribution"));
    make_folder("env/conda-meta");
    clutch("doctor", "env");
    expect(fix_for("no-driver"), " install -p @/env -c conda-forge pocl");
}

/* Runs the doctor as nobody, on a machine with GPUs of these PCI vendors, and with the nodes that `setup`
 * makes. */
static void doctor_on(const char *vendors, const char *setup)
{
    put("inside",
        format(
            "set -e; mount -t tmpfs none /sys; mount -t tmpfs none /dev; mknod -m 666 /dev/null c 1 3\n"
            "for v in %s; do d=/sys/bus/pci/devices/$v; mkdir -p $d; echo $v >$d/vendor; "
            "echo 0x030000 >$d/class; done\n"
            "node() { install -D -m ${2:-666} -g ${3:-root} /dev/null /dev/$1; }\n"
            "system() { echo ID=$1 >os-release; mount --bind os-release /etc/os-release; }; system debian\n"
            "%s\n" AS_NOBODY "prefix/bin/clutch\n",
            vendors, setup));
    shell("unshare -m sh inside");
}

TEST(a_gpus_driver_without_a_device_gets_the_root_cause_and_is_neither_disabled_nor_installed)
{
    static const char *const cases[][5] = {
        {"nvidia", "0x10de", "node nvidiactl", "no-device-node", "sudo modprobe nvidia-uvm"},
        {"amdocl64", "0x1002", "node dri/renderD128", "no-device-node", "sudo modprobe amdgpu"},
        {"mali", "", "node mali0 660 video", "device-not-permitted", "sudo usermod -aG video \"$USER\""},
        {"intel", "0x8086", "node dri/renderD128 660 video", "device-not-permitted",
         "sudo usermod -aG video \"$USER\""},
        {"intel", "0x8086", "node dri/renderD128", "no-device", ""},
        {"nvidia", "", "node dxg", "no-gpu-driver", "conda install -c conda-forge pocl-cuda"},
    };
    need_namespaces();
    install_copy();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        must("rm -f vendors/*");
        add_driver(cases[i][0], "devices=-");
        doctor_on(cases[i][1], cases[i][2]);
        assert_string_equal(fix_for(cases[i][3]), cases[i][4]);
        expect_no(last.out, "DISABLE");
        expect_no(last.out, "apt install");
    }
}

TEST(every_gpu_is_checked_and_a_disabled_driver_is_named)
{
    need_namespaces();
    install_copy();
    add_driver("intel", "devices=g");
    doctor_on("0x8086 0x10de", "node nvidiactl; node dri/renderD128");
    assert_string_equal(fix_for("no-gpu-driver"), "sudo apt install nvidia-opencl-icd");
    expect(last.out, "non-free");
    expect_no(last.out, "the Intel GPU");
    doctor_on("0x8086 0x10de", "node nvidiactl; node dri/renderD128; system nixos");
    assert_string_equal(fix_for("no-gpu-driver"), "");
    expect(last.out, "Install NVIDIA's OpenCL driver with this system's package manager.");

    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    must("prefix/bin/clutch disable intel");
    doctor_on("0x8086", "node dri/renderD128");
    assert_string_equal(fix_for("no-gpu-driver"), "clutch enable intel");
}
