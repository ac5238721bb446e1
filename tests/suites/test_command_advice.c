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
    expect(last.out, "An administrator can run `chmod a+rX @/closed`");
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

TEST(a_venv_without_a_driver_is_told_what_pip_can_install)
{
    skip_if(!target_is("x86_64"), "PyPI has drivers only for x86-64");
    make_folder("env/lib/python3.11/site-packages/pyopencl");
    set("OCL_ICD_DISABLE", "*"); /* for the drivers of this machine */
    must("mkdir env/bin; ln -s /bin/true env/bin/python");
    clutch("doctor", "env");
    assert_string_equal(fix_for("no-driver"),
                        here("@/env/bin/python -m pip install pocl-binary-distribution"));
    make_folder("env/conda-meta");
    clutch("doctor", "env");
    expect(fix_for("no-driver"), " install -p @/env -c conda-forge pocl");
}

TEST(a_program_is_tried_with_the_drivers_of_its_prefix)
{
    copy("^/bin/client", "app/bin/client");
    put_fake("driver", "app/lib/own.so", "name=own");
    put("app/etc/OpenCL/vendors/own.icd", "@/app/lib/own.so");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "own");
    clutch("doctor", "app/bin/client");
    expect(last.out, "1 device works for app/bin/client; 0 problems.");
}

TEST(a_command_keeps_its_output_out_of_the_json_and_leaves_nothing_behind)
{
    add_driver("good", "");
    make_folder("temporary");
    set("TMPDIR", "@/temporary");
    clutch("doctor", "--json", "--strict", "--", "sh", "-c", "^/bin/client list; exit 3");
    expect_status(0);
    expect(last.err, "platforms: good");
    expect(last.out, "\"command_ending\": \"exited with status 3\"");
    expect(last.out, "\"how\": \"as it ran\", \"is_clutch\": true");
    assert_int_equal(last.out[0], '{');
    clutch("doctor", "--", "true");
    expect(last.out, "[no-discovery]");
    clutch("doctor", "--", "./absent");
    expect_status(2);
    assert_int_equal(rmdir("temporary"), 0);
}

TEST(a_hung_child_does_not_outlive_a_doctor_that_is_killed)
{
    add_driver("slow", "slow=load,ms=30000");
    must("^/bin/clutch & until test -e starting; do sleep 0.05; done; child=$(cat "
         "/proc/$!/task/$!/children); kill -9 $!\n"
         "for _ in $(seq 100); do grep -qs 'State:.[RS]' /proc/${child% }/status || exit 0; sleep 0.05; "
         "done; exit 1");
}
