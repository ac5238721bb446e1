/* The causes that `errors` gives, on the bundled pocl. The mistakes themselves are in tests/causes. */
#include "site.h"

static const char *layers;

static void use_pocl(void)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    /* Other loaders do not take a path that is relative to its file. */
    put("vendors/pocl.icd",
        format("^/lib/icd-vendors/%s", strstr(contents("^/lib/icd-vendors/pocl.icd"), "\npocl/") + 1));
}

static void break_rules(const char *words, const char *mode)
{
    use_pocl();
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0"); /* the driver's and LLVM's own */
    set("OPENCL_LAYERS", layers ? layers : "^/tests/referee.fake");
    layers = NULL;
    set("REFEREE", "^/tests/referee.fake");
    set("OCL_ICD_DEBUG", words);
    run_built("rule_breaker", mode);
    expect_no(last.out, "wrong: ");
    expect_status(0);
}

static void break_each_rule(const char *words, const char *mode)
{
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    break_rules(words, mode);
    expect(last.out, " 0 wrong\n");
}

TEST(every_rule_is_stated_with_its_numbers_and_stands_in_the_manual)
{
    break_each_rule("errors", "strict");
    put("tested", last.out);
    shell("export LC_ALL=C; rules=" SOURCE_FOLDER "/src/tools/rules; manual=" SOURCE_FOLDER "/docs/rules.md\n"
          "{ cat $rules/*.c | grep -oE 'RULE(_AFTER)?\\(\"[a-z-]+' | sed -E 's/RULE\\(\"(.*)/\\1 yes/; "
          "s/.*\"(.*)/\\1 no/'\n"
          "  echo driver-refused no; echo earlier-command no; } | sort > in_code\n"
          "sed -nE 's/^\\| `([a-z-]+)` \\|.*\\| (yes|no) \\|$/\\1 \\2/p' $manual | sort | diff in_code - &&\n"
          "echo 'right: released-but-kept-alive' >> tested && " /* The suite `check` has this one. */
          "sed -n 's/^right: //p' tested | sort -u > in_tests && cut -d' ' -f1 in_code | sort | diff - "
          "in_tests && wc -l < in_code");
    expect_status(0);
    assert_true(atoi(last.out) > 80);
}

TEST(the_same_rules_find_what_a_lax_driver_lets_pass)
{
    break_each_rule("check", "lax");
    assert_true(occurrences(last.out, "right: ") > 80);
}

TEST(calls_at_the_very_limit_of_a_rule_draw_no_cause)
{
    break_rules("check", "at_the_limits");
    assert_string_equal(last.err, "");
}

TEST(calls_that_an_extension_makes_valid_are_left_to_the_driver)
{
    break_rules("check", "valid_by_extensions");
    assert_int_equal(occurrences(last.err, "cause: "), occurrences(last.err, "[driver-refused]"));
}

TEST(a_program_of_pyopencl_may_be_searched_for_attributes)
{
    skip_if(target_is("sanitized"), "Python cannot load a sanitized library");
    run("sh", "-c", "/usr/bin/python3 -c 'import pyopencl'");
    skip_if(last.status != 0, "Debian's python3-pyopencl is not installed");
    use_pocl();
    put("job.py",
        "import pyopencl as cl\n"
        "program = cl.Program(cl.create_some_context(False), 'kernel void k() {}').build()\n"
        "print([hasattr(program, name) for name in ('__test__', '_pytestfixturefunction', 'q')])\n");
    set("PYOPENCL_NO_CACHE", "1");
    set("OCL_ICD_DEBUG", "check");
    set("LD_LIBRARY_PATH", "^/lib");
    run("/usr/bin/python3", "job.py");
    expect(last.out, "[False, False, False]");
    expect(last.err, "no kernel named \"q\"");
    assert_int_equal(occurrences(last.err, "cause: "), 1);
}

TEST(a_clone_has_its_sources_arguments_and_a_failed_release_releases_nothing)
{
    break_rules("errors", "clone_and_failed_release");
    expect(last.err, "cause: argument 1 of tiled, `constant int* table`, was never set [argument-not-set]");
    expect(last.err, "error: clReleaseEvent(event=event#1)");
    expect_no(last.err, "whose last reference");
}

TEST(the_rules_hold_under_the_systems_loader)
{
    skip_if(target_is("sanitized") || access(SYSTEM_LOADER, R_OK) != 0,
            "there is no other loader that this build's programs can use");
    set("LD_PRELOAD", SYSTEM_LOADER);
    layers = "^/tests/referee.fake:^/lib/libclutch-tools.so";
    break_each_rule("errors", "strict");
}

TEST(arguments_are_named_by_one_second_build_that_the_program_cannot_see)
{
    break_rules("errors", "hidden_arguments");
    expect(last.err, "is declared as `float gain`, and was given 8 bytes");
    expect(last.err, "argument 0 of rescale, `global float* samples`, was never set; argument 1 of");
    expect(last.out, "builds before: 1\nbuilds after: 2, options: -DHIDDEN");
    expect_no(last.out, "arg-info");
}

TEST(a_build_callback_may_release_its_program)
{
    break_rules("all", "releasing_callback");
    expect(last.out, "called back with mine\nstatus: -11\n");
    expect(strstr(last.err, "build-log: | "), "'oops'");
    assert_int_equal(occurrences(last.err, "[build-failed]"), 1);
}

TEST(a_build_that_fails_only_through_its_callback_is_logged)
{
    break_rules("errors", "late_callback");
    expect(last.out, "called back with the first\ncalled back with the second\ncalled back with "
                     "nothing\ncalled back with the second\n");
    expect(last.err, "only its callback can tell) [build-failed]");
    expect(last.err, "build-options: | -DLATE\n");
    expect(strstr(last.err, "build-log: | "), "'oops'");
    assert_int_equal(occurrences(last.err, "[build-failed]"), 1);
}

TEST(what_a_driver_tells_a_context_is_logged_and_still_reaches_the_program)
{
    break_rules("errors", "driver_messages");
    expect(last.err, "driver: to a context without a callback\n");
    expect(last.err, "driver: a fault\n");
    assert_string_equal(last.out,
                        "the program hears a fault, with details\nnobody hears no user_data, with \n");
}

TEST(repeats_and_probes_are_folded)
{
    break_rules("errors", "floods");
    assert_int_equal(occurrences(last.err, "probe: "), 2);
    assert_int_equal(occurrences(last.err, "error: clEnqueueReadBuffer"), 1);
    assert_int_equal(occurrences(last.err, "error: clEnqueueWriteBuffer"), 8);
    assert_int_equal(occurrences(last.err, "cause: "), 9);
    expect(last.err, "repeats: probing in clGetDeviceInfo happened 499 more times\n");
    expect(last.err, "repeats: out-of-bounds in clEnqueueReadBuffer happened 100 more times, at ");
    expect(last.err, "repeats: out-of-bounds in clEnqueueReadBuffer happened 249 more times, at ");
    expect(last.err, "repeats: out-of-bounds in clEnqueueWriteBuffer happened 42 more times, at ");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    break_rules("errors", "floods");
    assert_int_equal(occurrences(last.err, "\"harmless\":true"),
                     3); /* two probes, and the count of the rest */
}

TEST(a_late_error_names_the_commands_in_flight)
{
    break_rules("errors", "late_error");
    expect(last.err, "in flight on queue#1: clEnqueueWriteBuffer, kernel \"idle\";");
    expect(last.err, "note: kernel \"idle\" was enqueued in ");
}

TEST(a_buffer_that_is_retained_through_its_sub_buffer_is_a_leak)
{
    break_rules("summary", "revived_buffer");
    expect(last.err, "leak: mem#1 (4321 bytes) was never released");
    expect_no(last.err, "leak: mem#2");
}

TEST(odd_arguments_are_shown_as_they_were_given)
{
    break_rules("all", "odd_arguments");
    expect(last.err, "event_wait_list=[event#1]) = CL_SUCCESS, event=event#2");
    expect(last.err, "param_value=unreadable) = CL_SUCCESS");
    expect(last.err, "properties=[0x2030=0x1, ...]");
    expect(last.err, "width=4, row_pitch=3}");
    expect(last.err, "result=NULL, binary_status=[-42]");
    expect(last.err, "= CL_CONTEXT_TERMINATED_KHR (-1121)");
    expect(last.err, "param_name=CL_DEVICE_SPIRV_CAPABILITIES");
}
