/* The parts of the clutch command that need Linux, a compiler, root or real pocl. */
#include "test_command.h"

#include <elf.h>

TEST(a_missing_dependency_is_named_and_the_fix_works)
{
    put_fake("needy", "opt/lib/needy.so", "name=needy");
    copy("^/tests/libfakehelper.so", "opt/lib/deps/libfakehelper.so");
    put("vendors/needy.icd", "@/opt/lib/needy.so");
    clutch("doctor");
    expect(last.out, "[missing-dependency]\n  Cause: it needs libfakehelper.so");
    shell("eval \"$(^/bin/clutch | sed -n 's/  Fix: *export LD/export LD/p')\"; ^/bin/clutch");
    expect_status(0);
}

TEST(a_missing_symbol_version_is_named)
{
    put("dep.c", "int f(void) { return 0; }");
    put("use.c", "int f(void); int g(void) { return f(); }");
    put("new.map", "DEP_2 { global: f; };");
    put("old.map", "DEP_1 { global: f; };");
    shell("c='cc -shared -fPIC'; $c dep.c -Wl,--version-script=new.map -o libdep.so && "
          "$c use.c -L. -ldep -Wl,-rpath,@/ -o versioned.so && $c dep.c -Wl,--version-script=old.map -o "
          "libdep.so && $c use.c -o loose.so");
    expect_status(0);
    set("OCL_ICD_VENDORS", "@/versioned.so:@/loose.so");
    clutch("doctor");
    expect(last.out, "[missing-symbol-version]\n  Cause: it needs the symbol version DEP_2");
    expect(last.out, "[missing-symbol]\n  Cause: it needs the symbol f,");
}

TEST(the_wrong_architecture_is_called_that)
{
    const uint16_t risc_v = EM_RISCV;
    add_driver("foreign", "");
    patch("lib/foreign.so", offsetof(Elf64_Ehdr, e_machine), &risc_v, sizeof risc_v);
    clutch("doctor");
    expect(last.out, "[wrong-architecture]");
    expect(last.out, "built for RISC-V");
}

TEST(a_driver_that_takes_signals_is_a_detail)
{
    add_driver("greedy", "handler=1");
    clutch("doctor", "--strict", "--verbose");
    expect_status(0);
    expect(last.out, "replaces the program's handlers for SIGINT\n");
}

TEST(unreadable_files_and_folders_are_named)
{
    install_copy();
    add_driver("secret", "");
    make_folder("closed");
    assert_true(chmod("vendors/secret.icd", 0) == 0 && chmod("closed", 0) == 0);
    set("OCL_ICD_VENDORS", "@/vendors:@/closed");
    shell(geteuid() == 0 ? AS_NOBODY "prefix/bin/clutch" : "prefix/bin/clutch");
    assert_int_equal(chmod("closed", 0700), 0);
    expect(last.out, "+rX @/vendors/secret.icd");
    expect(last.out, "+rX @/closed");
}

TEST(the_loader_of_a_program_or_library_is_identified)
{
    put("other.c", "int clFinish(void) { return 0; }");
    put("use.c", "int clFinish(void); int main(void) { return clFinish(); }");
    put("script", "#!@/pinned -x\n");
    make_folder("other");
    shell("cc -shared -fPIC other.c -Wl,-soname,libOpenCL.so.1 -o other/libOpenCL.so.1 && cc -shared -fPIC "
          "use.c other/lib* -Wl,--enable-new-dtags -o free.so && "
          "cc use.c other/lib* -Wl,--disable-new-dtags,-rpath,'$ORIGIN/other' -o pinned");
    expect_status(0);
    clutch("doctor", "./script");
    expect(last.out, "@/pinned loads @/other/libOpenCL.so.1 (by its RPATH, which LD_LIBRARY_PATH cannot "
                     "override), which is not Clutch");
    expect(last.out, "[other-loader]");
    clutch("doctor", "free.so");
    expect(last.out, "loads ^/lib/libOpenCL.so.1 (by LD_LIBRARY_PATH), which is Clutch");
    clutch("doctor", "true");
    expect(last.out, "only if it calls dlopen");
    clutch("run", "./pinned");
    assert_int_not_equal(last.status, 0); /* ours refuses what the other would accept */
}

TEST(a_program_whose_loader_is_missing_is_told_so)
{
    put("gone.c", "int clFinish(void) { return 0; }");
    put("use.c", "int clFinish(void); int main(void) { return clFinish(); }");
    shell(
        "cc -shared -fPIC gone.c -Wl,-soname,libOpenCL-0a1b.so.1 -o gone.so && cc use.c ./gone.so -o orphan");
    expect_status(0);
    clutch("doctor", "./orphan");
    expect(last.out,
           "[no-loader]\n  Cause: it needs libOpenCL-0a1b.so.1, which the dynamic linker does not find");
}

TEST(run_passes_on_the_exit_status_and_signals)
{
    clutch("run", "--", "sh", "-c", "exit 37");
    expect_status(37);
    clutch("run", "--", "sh", "-c", "kill -TERM $$");
    expect_status(128 + 15);
}

TEST(several_commands_may_disable_a_driver_at_once)
{
    add_driver("good", "");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    must("for round in 1 2 3 4 5 6 7 8 9 10; do rm -rf .config\n"
         "  for each in 1 2 3 4; do ^/bin/clutch disable good & done; wait; done");
    assert_string_equal(last.err, "");
    expect(contents(".config/OpenCL/vendors/good.icd"), "# Disabled");
}

TEST(a_terminal_gets_colour_and_progress_unless_it_declines)
{
    add_driver("slow", "slow=enumerate,ms=800");
    set("TERM", "xterm");
    shell("script -qec ^/bin/clutch /dev/null");
    expect(last.out, "\x1b[32mworks");
    expect(last.out, "Waiting for a driver that is listing its platforms");
    set("NO_COLOR", "1");
    shell("script -qec ^/bin/clutch /dev/null");
    expect(last.out, "fp64: works");
    expect_no(last.out, "\x1b");
}

TEST(a_wheels_loader_is_adopted_and_given_back)
{
    const char *site = "env/lib/python3.11/site-packages",
               *loader = format("%s/tool.libs/libOpenCL-1234.so.1.0.0", site);
    put(loader, "the wheel's own");
    put_fake("driver", format("%s/pyopencl/.libs/inner.so", site), "name=inner");
    put(format("%s/pyopencl/.libs/inner.icd", site), "inner.so");
    set("VIRTUAL_ENV", "@/env");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "inner");
    clutch("doctor");
    expect_status(0);
    expect(last.out, "clutch adopt @/env");
    for (int again = 0; again < 2; again++)
        clutch("adopt");
    clutch("doctor", "env");
    expect(last.out, "(its own copy), which is Clutch");
    clutch("adopt", "--undo", "env");
    assert_string_equal(contents(loader), "the wheel's own");
}

TEST(healthy_falls_back_to_the_bundled_pocl)
{
    need_pocl();
    set("OPENCL_VENDOR_PATH", "@/vendors");
    add_driver("broken", "devices=g,fail=clBuildProgram");
    clutch("run", "--healthy", "--", "^/bin/client", "buffers", "Portable");
    expect_status(0);
    expect(last.out, "driver: ^/lib/icd-vendors/pocl/");
}
