/* The clutch command, on fake drivers. Each diagnosis is tested by setting up its fault. */
#include "site.h"

static void expect_diagnosis(const char *code, const char *part)
{
    const char *mark = format("[%s]\n", code);
    expect(last.out, mark);
    const char *start = strstr(last.out, mark);
    expect(format("%.*s", (int)(strstr(start, "\n\n") - start), start), part);
}

TEST(a_healthy_driver_is_shown_working)
{
    add_driver("good", "devices=gc");
    clutch("doctor", "--strict");
    expect_status(0);
    expect_no(last.out, "good.icd");
    expect(last.out, "good/g0: gpu, OpenCL 3.0, no fp64: works\n");
    expect(last.out, "good/c1: cpu, OpenCL 3.0, fp64: works\n");
    expect(last.out, "2 devices work; 0 problems.");
    expect_no(last.out, "\x1b");
    run_built("clutch", "--verbose");
    expect(last.out, "good.icd: loaded, 1 platform");
    expect(last.out, "2 devices work");
}

TEST(one_device_must_meet_all_requirements)
{
    static const struct {
        const char *list;
        int status;
    } cases[] = {{"gpu,1.2", 0}, {"cpu,fp64,2.0", 0}, {"gpu,fp64", 1},
                 {"3.0", 1},     {"accelerator", 1},  {"fast", 2}};
    add_driver("good", "devices=gc,version=2.0");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        clutch("doctor", "--require", cases[i].list);
        expect_status(cases[i].status);
    }
}

TEST(strictness_turns_a_problem_into_a_failure)
{
    add_driver("good", "");
    put("vendors/gone.icd", "@/gone.so");
    clutch("doctor");
    expect_status(0);
    clutch("--strict");
    expect_status(1);
}

TEST(bad_usage_exits_with_2)
{
    static const char *const cases[][2] = {{"frobnicate"},
                                           {"--nonsense"},
                                           {"list", "x"},
                                           {"run"},
                                           {"run", "--select"},
                                           {"run", "--trace=typo"},
                                           {"add"},
                                           {"disable"},
                                           {"enable"},
                                           {"doctor", "--timeout=0"},
                                           {"doctor", "--"},
                                           {"isolate"},
                                           {"help", "frobnicate"},
                                           {"check", "--json=yes"},
                                           {"doctor", "no-such-program"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        clutch(cases[i][0], cases[i][1]);
        expect_status(2);
        expect(last.err, "clutch --help");
    }
    clutch("--version");
    expect(last.out, "clutch " CLUTCH_VERSION);
    clutch("run", "--help");
    expect(last.out, "Example: clutch run");
}

TEST(the_manuals_cover_the_variables_that_help_lists)
{
    clutch("--help");
    const char *library = contents(SOURCE_FOLDER "/docs/man/clutch.7"),
               *docs = contents(SOURCE_FOLDER "/docs/variables.md");
    int seen = 0;
    for (char *word = strtok(format("%s", last.out), " \n[],."); word; word = strtok(NULL, " \n[],.")) {
        if (strncmp(word, "OCL_", 4) == 0 || strncmp(word, "OPENCL_", 7) == 0) {
            word[strcspn(word, "=")] = '\0';
            expect(library, word), expect(docs, word);
            seen++;
        }
    }
    assert_true(seen > 15);
}

TEST(one_flag_reaches_the_help_the_manual_and_the_completion)
{
    clutch("help", "check");
    const char *help = last.out;
    expect(help, "  --sync  "), expect(help, "Wait after each command"), expect_no(help, "--trace");
    clutch("check", "--json", "--help");
    assert_string_equal(last.out, help);
    clutch("--manual");
    expect(last.out, ".TP\n\\fB\\-\\-sync\\fR\nWait after each command");
    clutch("--complete", "-", "check", "--ignore", "leak");
    expect(last.out, "--sync\n");
    clutch("--complete", "-", "check", "pytest");
    assert_string_equal(last.out, "");
}

TEST(the_shell_completes_subcommands_values_and_drivers)
{
    add_driver("acme", "");
    put("complete", ". " SOURCE_FOLDER "/packaging/clutch.bash\n"
                    "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))\n"
                    "_clutch \"$1\"; echo \"${COMPREPLY[*]}\"\n");
    run("bash", "complete", "^/bin/clutch", "d");
    assert_string_equal(last.out, "doctor disable\n");
    run("bash", "complete", "^/bin/clutch", "run", "--trace-format", "j");
    assert_string_equal(last.out, "json\n");
    run("bash", "complete", "^/bin/clutch", "disable", "ac");
    assert_string_equal(last.out, "acme\n");
}

TEST(no_driver_names_a_package)
{
    set("OCL_ICD_DISABLE", "*"); /* for those of this machine */
    clutch("doctor");
    expect_status(1);
    expect_diagnosis("no-driver", "pocl");
    clutch("list");
    expect_status(1);
}

TEST(variables_that_mislead_are_named)
{
    add_driver("good", "");
    put(".config/OpenCL/vendors/good.icd", "@/lib/good.so");
    set("OCL_ICD_VENDORS", "@/nowhere");
    set("OCL_ICD_VENDOR", "x y");
    set("OCL_ICD_DEBUG", "typo");
    clutch("doctor", "--verbose");
    expect_diagnosis("not-found", "unset OCL_ICD_VENDORS\n  Tried: yes");
    expect_diagnosis("variable-hides-drivers", "good.icd");
    expect_diagnosis("misspelt-variable", "unset OCL_ICD_VENDOR\n  Tried: no; it is not enough by itself");
    expect_diagnosis("bad-setting", "\"typo\"");
}

TEST(a_requirement_that_nothing_could_meet_is_a_problem)
{
    add_driver("good", "");
    clutch("doctor", "--require", "accelerator");
    expect_diagnosis("unmet-requirement", "accelerator");
}

TEST(a_driver_may_close_its_standard_output)
{
    add_driver("good", "closes_stdout=1");
    clutch("doctor", "--strict");
    expect_status(0);
}

TEST(bad_files_get_a_cause_and_a_fix)
{
    add_driver("good", "");
    put("vendors/twin.icd", "@/lib/good.so");
    put("vendors/saved.icd.txt", "@/lib/good.so");
    put_fake("helper", "lib/helper.so", "");
    put("vendors/helper.icd", "@/lib/helper.so");
    put_fake("driver", "vendors/moved.so", "");
    put("vendors/moved.icd", "@/old/moved.so");
    clutch("doctor", "--verbose");
    expect_diagnosis("duplicate", "good.icd");
    expect_diagnosis("wrong-extension", "saved.icd");
    expect_diagnosis("not-a-driver", "export OCL_ICD_DISABLE=helper");
    expect_diagnosis("missing-library", "a file of that name is at @/vendors");
}

TEST(a_file_that_hides_the_only_driver_is_named)
{
    add_driver("good", "");
    put("first/good.icd", "");
    set("OCL_ICD_VENDORS", "@/first:@/vendors");
    clutch("doctor");
    expect_diagnosis("empty", "rm ");
    expect(last.out, "good.icd: hidden");
}

TEST(crashes_and_hangs_are_survived_and_placed)
{
    static const char *const cases[][3] = {
        {"crash=load", "crashed", "while loading"},
        {"crash=clGetDeviceIDs", "crashed", "while listing its devices"},
        {"exit=enumerate", "crashed", "ended the process with status 3 while listing its platforms"},
        {"hang=enumerate", "hung", "hung for 2 s while listing its platforms"},
        {"crash=clBuildProgram", "crashed", "while building a kernel"},
        {"fail=clBuildProgram,log=no \x1b[31mtarget", "build-failed", "| no \\x1b[31mtarget"},
        {"fail=clEnqueueNDRangeKernel", "run-failed", "clEnqueueNDRangeKernel returned CL_OUT_OF_RESOURCES"},
        {"wrong=1", "wrong-result", "item 7 is 158 instead of 157"},
        {"compiler=none", "no-compiler", "has no compiler"},
        {"devices=-", "no-device", "has no device"},
        {"prints=1", "prints-at-start", "fake driver says hello"},
    };
    add_driver("good", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_driver("bad", cases[i][0]);
        clutch("doctor", "--verbose", "--timeout", "2");
        expect_status(0);
        expect(last.out, "good/c0: cpu, OpenCL 3.0, fp64: works");
        expect_diagnosis(cases[i][1], cases[i][2]);
    }
}

TEST(drivers_that_fail_together_get_the_order_that_works)
{
    add_driver("a", "mark=A_IS_LOADED");
    add_driver("b", "clash=A_IS_LOADED");
    add_driver("c", "");
    clutch("doctor");
    expect_diagnosis("conflict", "Both work if b is loaded before a");
    add_driver("a", "mark=A_IS_LOADED,clash=B_IS_LOADED");
    add_driver("b", "mark=B_IS_LOADED,clash=A_IS_LOADED");
    clutch("doctor");
    expect_diagnosis("conflict", "Neither order works");
}

TEST(one_gpu_behind_two_drivers_is_a_warning)
{
    add_driver("one", "devices=g,uuid=same");
    add_driver("other", "devices=g,uuid=else");
    add_driver("two", "devices=g,uuid=same");
    clutch("doctor", "--strict");
    expect_status(0);
    expect_diagnosis("same-gpu-twice", "the drivers one and two");
    assert_int_equal(occurrences(last.out, "same-gpu-twice"), 1);
}

TEST(one_gpu_is_also_known_by_its_pci_address)
{
    add_driver("one", "devices=g,bus=3");
    add_driver("other", "devices=g,bus=4");
    add_driver("two", "devices=g,bus=3");
    clutch("doctor");
    expect_diagnosis("same-gpu-twice", "the drivers one and two");
    assert_int_equal(occurrences(last.out, "same-gpu-twice"), 1);
}

TEST(a_drivers_own_variable_that_hides_its_devices_is_named)
{
    add_driver("green", "devices=g,no_platform_with=CUDA_VISIBLE_DEVICES");
    add_driver("red", "devices=g,no_device_with=GPU_DEVICE_ORDINAL,crash=clCreateContext");
    set("CUDA_VISIBLE_DEVICES", target_is("windows") ? "-1" : ""); /* Windows has no empty variables */
    set("GPU_DEVICE_ORDINAL", "9");
    set("ZE_AFFINITY_MASK", "0");
    clutch("doctor");
    expect_status(1);
    expect(last.out, "unset CUDA_VISIBLE_DEVICES\n");
    expect(last.out, "unset GPU_DEVICE_ORDINAL\n");
    expect_no(last.out, "clutch disable");

    add_driver("green", "devices=-");
    clutch("doctor");
    expect_diagnosis("no-device", "\"green\" has no device");
    expect_no(last.out, "CUDA_VISIBLE_DEVICES");
}

TEST(a_file_is_not_called_needless_because_a_variable_names_its_library)
{
    add_driver("good", "");
    set("OCL_ICD_FILENAMES", "@/lib/good.so");
    clutch("doctor", "--verbose");
    expect(last.out, "good.icd: duplicate");
    expect_no(last.out, "[duplicate]");
}

TEST(layers_are_listed_loaded_or_refused)
{
    add_driver("good", "");
    put_fake("layer", "fine.so", "name=Fine");
    put_fake("layer", "old.so", "fault=version");
    put_fake("layer", "deadly.so", "fault=crash");
    set("OPENCL_LAYERS", "@/fine.so:@/old.so:@/deadly.so");
    clutch("doctor");
    expect_status(0);
    expect(last.out, "loaded, the layer \"Fine\"");
    expect_diagnosis("bad-layer", "version 200");
    expect_diagnosis("crashed", "while initialising");
}

TEST(a_layer_that_breaks_a_driver_is_named)
{
    add_driver("good", "");
    put_fake("layer", "deadly.so", "fault=build");
    set("OPENCL_LAYERS", "@/deadly.so");
    clutch("doctor");
    expect_diagnosis("conflict", "fails below the layer @/deadly.so");
    expect_diagnosis("conflict", "unset OPENCL_LAYERS\n  Tried: yes");
}

TEST(the_json_has_its_documented_fields)
{
    add_driver("good", "");
    add_driver("bad", "fail=clBuildProgram,log=\"\xFF\\");
    clutch("doctor", "--json");
    put_bytes("report.json", last.out, strlen(last.out));
    run("python3", "-c",
        "import json; r = json.load(open('report.json', encoding='utf-8'))\n"
        "print(*r, '|', *r['records'][0], '|', *r['platforms'][0], '|', *r['platforms'][0]['devices'][0], "
        "'|', *r['diagnoses'][-1])\n"
        "print(r['format'], r['ok'], [d['test'] for p in r['platforms'] for d in p['devices']])");
    assert_string_equal(
        last.out,
        "format version ok loader loader_uses records platforms diagnoses | "
        "kind name origin path library verdict reason problem start_ms | name version driver devices | "
        "name type version uuid pci_address test detail fp64 properties | severity code subject cause fix "
        "remark tried "
        "trial undo clutch_only minor\n"
        "1 True ['build-failed', 'ok']\n");
}

TEST(the_list_runs_no_kernel_and_shows_start_times)
{
    add_driver("slow", "slow=enumerate,ms=200,crash=clCreateContext");
    add_driver("dead", "crash=load");
    clutch("list");
    expect_status(0);
    expect(last.out, "slow/c0");
    expect(last.out, "(crashed)");
    assert_true(strtol(strstr(last.out, "\nslow") + strlen("\nslow"), NULL, 10) >= 200);
}

TEST(drivers_are_added_disabled_and_enabled_for_the_user)
{
    put_fake("driver", "libmine.so.1", "name=mine");
    add_driver("system", "");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "mine,system,early");
    set("OPENCL_VENDOR_PATH", "@/vendors");
    put_fake("driver", "py/.libs/early.so", "name=early");
    put("py/.libs/early.icd", "early.so");
    set("PYOPENCL_HOME", "@/py");
    static const char *const steps[][3] = {{"add", "libmine.so.1", "early mine system"},
                                           {"disable", "SYSTEM", "early mine"},
                                           {"disable", "mine", "early"},
                                           {"disable", "early", ""},
                                           {"enable", "mine", "mine"},
                                           {"enable", "system", "mine system"},
                                           {"enable", "early", "early mine system"},
                                           {"enable", "early", "early mine system"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        clutch(steps[i][0], steps[i][1]);
        expect_status(0);
        expect_platforms(steps[i][2]);
    }
    shell("ls -A .config/OpenCL/vendors");
    assert_string_equal(last.out, "mine.icd\n");
}

/* Later releases must go on understanding these. */
TEST(the_files_of_the_first_release_are_understood)
{
    put_fake("driver", "old.so", "name=old");
    put(".config/OpenCL/vendors/old.icd", "# Disabled by `clutch disable`.\n# library: @/old.so\n");
    clutch("enable", "old");
    assert_string_equal(strtok(contents(".config/OpenCL/vendors/old.icd"), "\n"), "# Added by `clutch add`.");
    set("OCL_ICD_VENDORS", "old.icd");
    expect_platforms("old");
}

TEST(files_of_others_and_bad_libraries_are_left_alone)
{
    add_driver("theirs", "");
    put(".config/OpenCL/vendors/theirs.icd", "libtheirs.so\n");
    put_fake("helper", "plain.so", "");
    static const char *const cases[][3] = {{"add", "@/lib/theirs.so", "not written by clutch"},
                                           {"disable", "theirs", "not written by clutch"},
                                           {"enable", "theirs", "not written by clutch"},
                                           {"add", "@/plain.so", "exports neither"},
                                           {"disable", "../x", "no driver is named"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        clutch(cases[i][0], cases[i][1]);
        expect_status(1);
        expect(last.err, cases[i][2]);
    }
    assert_string_equal(contents(".config/OpenCL/vendors/theirs.icd"), "libtheirs.so\n");
}

TEST(adding_a_namesake_says_what_it_replaces)
{
    const char *second = target_is("windows") ? "se;cond/libv.so" : "se:cond/libv.so";
    put_fake("driver", "first/libv.so", "name=first");
    put_fake("driver", second, "name=second");
    clutch("add", "first/libv.so");
    expect_no(last.out, "replaces");
    clutch("add", second);
    expect_status(0);
    expect(last.out, "--name v-old");
    set("OCL_ICD_VENDORS", "v.icd");
    expect_platforms("second");
}

TEST(adding_fails_if_an_earlier_file_hides_the_new_one)
{
    put_fake("driver", "libv.so", "");
    put("py/.libs/v.icd", "");
    set("PYOPENCL_HOME", "@/py");
    clutch("add", "libv.so");
    expect_status(1);
    expect(last.err, "the file has no effect");
}

TEST(disabling_what_a_variable_names_says_that_it_has_no_effect)
{
    add_driver("good", "");
    clutch("disable", "good");
    expect(last.err, "this has no effect on @/vendors/good.icd (OCL_ICD_VENDORS)");
    put_fake("driver", "libv.so", "");
    clutch("add", "libv.so");
    expect(last.err, "the file has no effect here, because of OCL_ICD_VENDORS");
}

TEST(run_selects_filters_traces_and_leaves_out_the_sick)
{
    const char *program = target_is("windows") ? "^/bin/client.exe" : "^/bin/client";
    add_driver("a", "devices=gc");
    add_driver("b", "");
    set("LD_LIBRARY_PATH", NULL);
    clutch("run", "--select", "a", "--devices=cpu", "--trace", "calls", "--", program, "devices");
    expect(last.out, "devices: a/c1\n");
    expect(last.err, "call: clGetDeviceIDs");

    add_driver("a", "crash=load");
    add_driver("b", "wrong=1");
    put_fake("driver", "later/b.so", "name=namesake");
    put("later/b.icd", "b.so");
    set("OCL_ICD_VENDORS", "@/vendors:@/later");
    clutch("run", "--healthy", program, "list");
    expect(last.out, "platforms: namesake\n");
    expect(last.err, "leaving out");
    clutch("run", program, "no_such_scenario");
    expect_status(1);
    clutch("run", "@/no-such-program");
    expect_status(127);
}
