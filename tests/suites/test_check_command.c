/* clutch check, on the scenes of tests/check. */
#include "../command/jobs.h"

#define check(...) (use_real_driver(), clutch("check", __VA_ARGS__))
#define SCENES SOURCE_FOLDER "/tests/check/"

/* "FILE:LINE in FUNCTION" for the first line of a file in tests/check that has `code`. */
static char *frame(const char *file, const char *code, const char *function)
{
    const char *path = format(SCENES "%s", file), *text = contents(path), *found = strstr(text, code);
    assert_non_null(found);
    return format("%s:%d in %s\n", file, 1 + occurrences(format("%.*s", (int)(found - text), text), "\n"),
                  function);
}

TEST(a_sound_job_passes)
{
    check("--", "^/bin/checked", "right_kernels_use_every_byte");
    expect_status(0);
    expect(last.err,
           "clutch check: no findings in 1 process that used OpenCL. The command exited with status 0.");
}

TEST(the_findings_of_all_children_are_grouped_and_given_lines)
{
    skip_without("command -v addr2line", "addr2line is not installed");
    check("sh", "-c", "^/bin/checked released_twice; ^/bin/checked wrong_kind released_twice");
    expect_status(1);
    expect(last.err, "released-twice, 2 times in 2 processes\n");
    const char *related = strstr(last.err, "mem#1 was released at\n");
    assert_non_null(related);
    expect(related, frame("wrong.c", "MUST(clReleaseMemObject(memory));", "dropped_here"));
    expect(last.err, frame("wrong.c", "clFinish((cl_command_queue)context)", "wrong_kind"));
    expect(last.err, "2 findings in 2 processes");
}

TEST(repeats_that_a_process_has_folded_are_counted)
{
    check("--json", "^/bin/checked", "one_mistake_in_a_loop");
    expect(last.out, "\"rule\":\"wrong-kind-of-handle\",\"function\":\"clFinish\"");
    expect(last.out, "\"count\":250,");
}

TEST(a_rule_can_be_ignored)
{
    check("--ignore", "leak", "--ignore=wrong-*", "^/bin/checked", "one_mistake_in_a_loop");
    expect_status(0);
    expect(last.err, "no findings in 1 process that used OpenCL, and 250 ignored");
}

TEST(the_commands_own_failure_is_passed_on)
{
    check("--json", "sh", "-c", "echo noise; exit 7");
    expect_status(7);
    expect(last.out, "{\"schema\":1,\"format\":1,\"ok\":false,\"end\":\"exited\",\"status\":7,\"processes\":"
                     "0,\"ignored\":0,");
    expect(last.out, "\"findings\":[],\"warnings\":[],\"waits\":[],\"driver_messages\":[],");
    expect_no(last.out, "noise");
    check("true");
    expect(last.err, "Nothing was checked");
    check("./missing");
    expect_status(127);
    check("--bogus", "true");
    expect_status(2);
    check("--json");
    expect_status(2);
}

TEST(a_crash_is_reported_with_what_came_before)
{
    check("--sync", "^/bin/checked", "wrong_kind", "kernel_crashes");
    assert_int_not_equal(last.status, 0);
    expect(last.err, "wrong-kind-of-handle");
    expect(last.err, "kernel \"paint\"");
    expect(last.err, " in kernel_crashes\n");
}

TEST(last_words_are_read_from_the_log)
{
    check("--json", "^/bin/checked", "crash_with_a_handler_of_its_own");
    expect_status(40);
    expect(last.out, "\"rule\":\"crash-during-kernel\"");
    expect(last.out, "\"symbol\":\"crash_with_a_handler_of_its_own\"");
}

TEST(a_time_out_names_the_kernel_that_ran)
{
    check("--timeout", "3", "^/bin/checked", "kernel_hangs");
    expect_status(124);
    expect(last.err, "clFinish has waited for 1 s; in flight on queue#1: kernel \"spin\"");
    expect(last.err, "was stopped at its time limit of 3 s");
}

TEST(under_python_the_place_is_the_scripts_line)
{
    skip_without("command -v python3", "Python is not installed");
    check("python3", "-B", SCENES "script.py");
    expect_status(1);
    expect(last.err, format("clReleaseEvent was called at\n      " SCENES "%s      " SCENES "%s",
                            frame("script.py", "return opencl", "löschen"),
                            frame("script.py", "== -58", "test_twice")));
    expect(last.err, frame("script.py", "opencl.clCreateUserEvent(", "test_twice"));
    expect(last.err, "wrong-kind-of-handle");
    expect(last.err, "The command exited with status 0");
}

TEST(under_pytest_the_test_is_named)
{
    skip_without("/usr/bin/python3 -c 'import pytest'", "pytest is not installed");
    copy(SCENES "script.py", "test_events.py");
    set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    check("/usr/bin/python3", "-m", "pytest", "test_events.py");
    expect_status(1);
    expect(last.err, "      test_events.py:");
    expect(last.err, "in the test test_events.py::test_twice\n");
}

TEST(a_job_that_handles_its_signals_is_not_killed)
{
    skip_without("command -v python3", "Python is not installed");
    run("python3", SOURCE_FOLDER "/tests/command/signals.py", "^/bin/clutch", "handled");
    assert_string_equal(last.out,
                        "0 SIGINT SIGINT SIGINT SIGHUP SIGUSR1 SIGUSR2 SIGTERM saved, helper None\n");
}

TEST(a_burst_of_interrupts_kills_a_job_that_ignores_them)
{
    skip_without("command -v python3", "Python is not installed");
    run("python3", SOURCE_FOLDER "/tests/command/signals.py", "^/bin/clutch", "burst");
    expect(last.out, "137 SIGINT");
    expect(last.err, "was ended by SIGKILL");
}

TEST(the_options_for_kernels_reach_the_job)
{
    copy("^/bin/clutch", "prefix/bin/clutch");
    copy("/bin/true", "prefix/bin/clutch-rewrite");
    move_loader("prefix/lib");
    shell("prefix/bin/clutch check --kernels bounds sh -c 'echo $OCL_ICD_CHECK_KERNELS $CLUTCH_REWRITER'");
    expect(last.out, "bounds @/prefix/bin/clutch-rewrite\n");
    clutch("check", "--kernels", "some", "true");
    expect_status(2);
    clutch("check", "--like", "no-such-profile", "true");
    expect_status(2);
}
