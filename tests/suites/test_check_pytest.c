/* The pytest plugin, on tests/command/sample.py. */
#include "../command/jobs.h"

static void prepare(const char *modules)
{
    skip_without(format("/usr/bin/python3 -c 'import %s'", modules), "pytest or xdist is not installed");
    add_driver("acme", "");
    copy(SOURCE_FOLDER "/tests/command/sample.py", "test_sample.py");
    copy(SOURCE_FOLDER "/packaging/python/pytest_clutch.py", "pytest_clutch.py");
    set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    set("PATH", "^/bin:/usr/bin:/bin");
}

#define pytest(...) \
    run("/usr/bin/python3", "-m", "pytest", "-p", "pytest_clutch", "--strict-markers", __VA_ARGS__)

static void expect_the_right_tests_to_fail(void)
{
    static const char *const failing[] = {"faulty",         "in_a_child",      "in_a_thread[1]",
                                          "in_a_thread[2]", "expects_another", "expects_in_vain"};
    expect_status(1);
    for (size_t i = 0; i < COUNT_OF(failing); i++)
        expect(last.out, format("FAILED test_sample.py::test_%s", failing[i]));
    expect(last.out, "6 failed, 4 passed");
    expect(last.out, "clFinish was called at\n      test_sample.py:14 in null_handle\n");
    expect(last.out, "did not break the rule null-handle");
    expect(last.err, "in the test test_sample.py::test_in_a_child\n");
    expect(last.err, "and 1 expected");
}

TEST(the_very_test_fails_and_shows_the_report)
{
    prepare("pytest");
    pytest("--clutch");
    expect_the_right_tests_to_fail();
}

TEST(workers_keep_their_findings_apart)
{
    prepare("pytest, xdist");
    pytest("--clutch", "-p", "xdist.plugin", "-n", "2");
    expect_the_right_tests_to_fail();
}

TEST(a_launch_that_nobody_waits_for_fails_its_own_test)
{
    prepare("pytest");
    use_real_driver();
    copy(SOURCE_FOLDER "/tests/command/unawaited.py", "test_unawaited.py");
    pytest("--clutch", "test_unawaited.py");
    expect(last.out, "FAILED test_unawaited.py::test_overrun");
    expect(last.out, "1 failed, 1 passed");
}

TEST(expected_and_suppressed_findings_pass_the_job)
{
    prepare("pytest");
    put("known", "null-handle test=test_faulty\n");
    put("pytest.ini", "[pytest]\nclutch_options = --suppressions known\n");
    pytest("--clutch", "--clutch-options=--strict --output r.json", "-k", "test_faulty or test_expected");
    expect_status(0);
    expect(last.out, "2 passed");
    expect(contents("r.json"), "\"suppressed\":1,\"expected\":1,");
}

TEST(unasked_it_does_nothing)
{
    prepare("pytest");
    set("LD_LIBRARY_PATH", "^/lib");
    pytest("-q");
    expect_status(0);
    expect(last.out, "10 passed");
    assert_string_equal(last.err, "");
}
