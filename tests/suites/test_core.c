/* What the core promises and no result shows. */
#include "site.h"

static int count_instructions(const char *platform)
{
    client("instructions", platform);
    skip_if(strstr(last.out, "ptrace is forbidden") != NULL, "this machine forbids ptrace");
    expect(last.out, "instructions: ");
    return (int)strtol(strstr(last.out, "instructions: ") + strlen("instructions: "), NULL, 10);
}

/* Branch protection adds one landing pad to each count. */
TEST(a_call_costs_four_instructions)
{
    skip_if(!target_is("x86_64") || target_is("portable"),
            "it counts the instructions of the x86-64 assembly");
    add_driver("a", "");
    set("OCL_ICD_DEBUG", "problems,discovery");
    add_driver("b", "omit=clEnqueueTask");
    assert_int_equal(count_instructions("0"), 4);
    assert_int_equal(count_instructions("1"), 4);
    add_driver("b", "icd2=classic");
    assert_int_equal(count_instructions("1"), 4);
    add_driver("b", "icd2=pure");
    assert_int_equal(count_instructions("0"), 8);
    assert_int_equal(count_instructions("1"), 9);
}

TEST(the_gates_open_in_portable_code_too)
{
    skip_if(!target_is("x86_64") || !target_is("portable") || target_is("instrumented"),
            "it counts the instructions of the optimised C dispatch on x86-64");
    add_driver("a", "");
    assert_in_range(count_instructions("0"), 4, 16);
}

TEST(a_crash_below_the_loader_keeps_the_programs_backtrace)
{
    skip_if(target_is("sanitized"), "the sanitizer handles the crash itself");
    static const char *const words[] = {"", "errors", "calls"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        set("OCL_ICD_DEBUG", words[i]);
        add_driver("a", "abort=clFinish");
        client("crash_below");
        expect(last.out, "__libc_start");
        add_driver("a", "omit=clFinish"); /* which sends the call down the checked path */
        client("crash_below", "stale");
        expect(last.out, "__libc_start");
    }
}

TEST(a_layer_is_told_of_the_exit_only_after_a_pause_for_calls_in_flight)
{
    add_driver("a", "");
    put_fake("layer", "layer.so", "name=layer,timed=1");
    set("OPENCL_LAYERS", "@/layer.so");
    client("list");
    expect(last.out, "quiet for 20 ms: yes");
}

TEST(the_lint_refuses_an_upward_include)
{
    put("src/os/fine.c", "#include \"base/text.h\"\n");
    run("python3", SOURCE_FOLDER "/scripts/includes.py", "src");
    expect_status(0);
    put("src/discover/upward.c", "#include \"dispatch/dispatch.h\"\n");
    put("src/tools/prying.h", "#include \"config/settings.h\"\n");
    run("python3", SOURCE_FOLDER "/scripts/includes.py", "src");
    expect_status(1);
    expect(last.out, "discover may not include dispatch/dispatch.h");
    expect(last.out, "tools may not include config/settings.h");
}

TEST(the_lint_looks_inside_the_ordered_folders)
{
    put("src/cli/doctor/steps/fine.c", "#include \"cli/doctor/fix/fix.h\"\n#include \"cli/job/job.h\"\n");
    run("python3", SOURCE_FOLDER "/scripts/includes.py", "src");
    expect_status(0);
    put("src/cli/doctor/fix/upward.c", "#include \"cli/doctor/steps/steps.h\"\n");
    put("src/cli/job/upward.c", "#include \"cli/doctor/fix/fix.h\"\n");
    put("src/cli/unheard_of/file.c", "");
    run("python3", SOURCE_FOLDER "/scripts/includes.py", "src");
    expect_status(1);
    expect(last.out, "cli/doctor/fix may not include cli/doctor/steps/steps.h");
    expect(last.out, "cli/job may not include cli/doctor/fix/fix.h");
    expect(last.out, "file.c: it has no place in the order");
}
