/* clutch profile, and the way in which it runs a job. */
#include "../profile/suite.h"

#include <signal.h>

#define PROFILED "^/bin/profiled"
#define PROFILE "^/bin/clutch profile"

static void expect_valid_json(const char *path)
{
    skip_if(access("/usr/bin/python3", X_OK) != 0, "Python is the witness of valid JSON");
    run("/usr/bin/python3", "-m", "json.tool", path);
    expect_status(0);
}

TEST(the_slow_kernel_heads_the_table_on_pocl)
{
    use_pocl();
    clutch("profile", "--", PROFILED, "planted");
    expect_status(0);
    assert_string_equal(last.out, "the scene has ended\n");
    expect(last.err, "1 process used OpenCL");
    expect(rest_of_line(strstr(last.err, "work size or bytes\n") + strlen("work size or bytes\n"), " "),
           " planted ");
}

TEST(processes_are_added_up_however_they_end)
{
    use_timed_driver("");
    clutch("profile", "--json", "-o", "timeline.json", "sh", "-c",
           PROFILED " planted & " PROFILED " forks; wait; exit 5");
    expect_status(5);
    expect(last.err, "the scene has ended");
    expect(last.out, "\"processes\": 4,");
    expect(last.out, "{\"device\": \"Timed\", \"kernel\": \"planted\", \"count\": 5, \"time_ns\": 10485760,");
    expect(last.out, "\"kernel\": \"quick\", \"count\": 67,");
    expect(last.out, "\"hints\": []");
    put("report.json", last.out);
    assert_int_equal(occurrences(contents("timeline.json"), "\"cat\":\"kernel\",\"name\":\"planted\""), 5);
    assert_int_equal(occurrences(contents("timeline.json"), "process_name"), 4);
    expect_valid_json("report.json");
    expect_valid_json("timeline.json");
}

TEST(a_killed_job_is_reported)
{
    use_timed_driver("runs=late");
    clutch("profile", "--", PROFILED, "killed", format("%d", SIGKILL));
    expect_status(128 + SIGKILL);
    expect(last.err, "The command was ended by SIGKILL");
    expect(last.err, "5.12 us         5   1.02 us");
    expect(last.err, "unfinished: 1 launch of planted had not been seen to end");
}

TEST(a_signal_reaches_the_whole_job_and_the_report_follows)
{
    use_timed_driver("");
    shell(PROFILE " --json -- sh -c '" PROFILED " hung >said; true' & "
                  "until grep -qs hanging said; do sleep 0.02; done; sleep 0.3; kill $!; wait $!");
    expect_status(128 + SIGTERM);
    expect(last.out, "\"end\": \"signalled\"");
    expect(last.out, "\"interrupted\": true");
    expect(last.out, "\"kernel\": \"quick\", \"count\": 5,");
    expect_no(last.out, "still-running");
}

TEST(ctrl_c_reaches_the_job_and_the_report_follows)
{
    use_timed_driver("");
    clutch("profile", "sh", "-c", PROFILED " planted; kill -INT 0");
    expect_status(128 + SIGINT);
    expect(last.err, "was ended by SIGINT");
    expect(last.err, " planted ");
}

TEST(a_time_limit_stops_even_an_orphan)
{
    use_timed_driver("");
    clutch("profile", "--timeout", "1", "sh", "-c", "(setsid " PROFILED " hung & echo $! >orphan); sleep 20");
    expect_status(124);
    expect(last.err, "was stopped at its time limit of 1 s");
    expect(last.err, "1 unfinished");
    assert_int_equal(kill((pid_t)strtol(contents("orphan"), NULL, 10), 0), -1);
}

TEST(waste_is_pointed_out)
{
    use_timed_driver("");
    clutch("profile", PROFILED, "wasteful");
    expect_status(0);
    expect(last.err, "repeated-build: the program with the kernel quick was built 4 times");
    expect(last.err, "tiny-transfers: 120 calls of clEnqueueReadBuffer");
    expect(rest_of_line(last.err, "idle-after-waits: Timed was idle for "), "after 119 blocking calls");
}

TEST(one_build_in_each_process_is_no_waste)
{
    use_timed_driver("");
    clutch("profile", "sh", "-c", "for i in 1 2 3 4; do " PROFILED " planted; done");
    expect(last.err, "4 builds");
    expect_no(last.err, "repeated-build");
}

TEST(programs_are_saved_where_the_command_started)
{
    use_timed_driver("");
    clutch("profile", "--save-programs", "saved/here", "sh", "-c", "cd /; " PROFILED " wasteful");
    shell("ls saved/here | wc -l; cat saved/here/*");
    expect(last.out, "3\n# Timed\na warning from the compiler\n-DROUNDS=16kernel void quick");
}

TEST(a_job_without_opencl_is_called_so_and_leaves_nothing)
{
    make_folder("100%p");
    set("TMPDIR", "@/100%p");
    clutch("profile", "sh", "-c",
           "cd \"$CLUTCH_PROFILE_FOLDER\"; echo short >1.ledger; head -c 900000 /dev/zero >2.ledger; printf "
           "'%s\\n%s' "
           "'{\"event\":\"problem\",\"message\":\"\\u00e9\\ud83d\\ude00\\\"\",\"x\":[1.5e3,null,{}]}' "
           "'{\"event\":\"problem\",\"message\":\"cut off\"}' >3.log");
    expect_status(0);
    expect(last.err, "no-opencl: ");
    assert_int_equal(occurrences(last.err, "problem: a process is left out"), 2);
    expect(last.err, "problem: \xC3\xA9\xF0\x9F\x98\x80\"\n");
    expect_no(last.err, "cut off");
    shell("ls 100%p/*/*.ledger");
    assert_int_not_equal(last.status, 0);
}

TEST(a_baseline_fails_only_for_a_slower_kernel)
{
    use_timed_driver("slowdown=2");
    clutch("profile", "--json", PROFILED, "planted");
    put("old.json", last.out);
    clutch("profile", "--baseline", "old.json", PROFILED, "planted");
    expect_status(0);
    expect(last.err, "  4.19 ms   4.19 ms    +0.0%  same     planted\n");

    use_timed_driver("slowdown=3");
    clutch("profile", "--json", "--baseline", "old.json", PROFILED, "planted");
    expect_status(1);
    expect(last.out, "\"passed\": false");
    expect(last.err, "clutch: planted is slower than in the baseline by 50%");
    put("new.json", last.out);
    clutch("profile", "--baseline", "old.json", "--threshold", "60%", PROFILED, "planted");
    expect_status(0);

    use_timed_driver("");
    clutch("profile", "--baseline", "new.json", PROFILED, "self_timed");
    expect_status(0);
    expect(last.err, "-66.7%  faster   planted\n");
    expect(last.err, "gone     quick\n");
    expect_valid_json("new.json");
}

/* Written by hand, so that this also holds the stored format. This run's planted takes 2.09 ms. */
static void compare_with(const char *figures)
{
    put("old.json",
        format("{\"report\": \"profile\", \"format\": 1, \"devices\": [{\"device\": \"Elsewhere\"}], "
               "\"times\": [{\"device\": \"Elsewhere\", %s}]}",
               figures));
    clutch("profile", "--baseline", "old.json", PROFILED, "planted");
    expect(last.err, "which are of another device");
}

TEST(a_baseline_allows_for_noise)
{
    use_timed_driver("");
    compare_with("\"kernel\": \"planted\", \"count\": 10, \"mean_ns\": 4000000, \"best_ns\": 2000000, "
                 "\"deviation_ns\": 5000000");
    expect(last.err, "noise    planted");
    compare_with("\"kernel\": \"planted\", \"count\": 1000, \"mean_ns\": 4000000, \"best_ns\": 2000000, "
                 "\"deviation_ns\": 5000000");
    expect(last.err, "faster   planted");
    compare_with("\"kernel\": \"quick\", \"count\": 60, \"mean_ns\": 100, \"best_ns\": 100");
    expect_status(0);
    expect(last.err, "noise    quick");
    expect(last.err, "new      planted");
    compare_with("\"kernel\": \"planted\", \"count\": 3, \"untimed\": 3");
    expect_status(1);
    expect(last.err, "no kernel has times both in this run and in the baseline");
}

TEST(bad_input_is_refused_before_the_job_runs)
{
    const char *not_reports[] = {
        "",
        "{\"report\": \"profile\", \"format\": 1",
        "{\"format\": 1}",
        "[\"\\x\"]",
        "[1,]",
        "[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"};
    for (size_t i = 0; i < COUNT_OF(not_reports); i++) {
        put("old.json", not_reports[i]);
        clutch("profile", "--baseline", "old.json", "touch", "ran");
        expect_status(1);
        expect(last.err, "old.json is not a report of `clutch profile --json`");
    }
    put("old.json", "{\"report\": \"profile\", \"format\": 2}");
    clutch("profile", "--baseline", "old.json", "touch", "ran");
    expect(last.err, "is in another format than 1");
    clutch("profile", "-o", "missing/timeline.json", "touch", "ran");
    expect(last.err, "cannot write missing/timeline.json");
    clutch("profile", "--baseline", "old.json", "--threshold", "much", "touch", "ran");
    expect_status(2);
    assert_int_equal(access(here("ran"), F_OK), -1);
    clutch("profile");
    expect_status(2);
    clutch("profile", "no-such-program");
    expect_status(127);
}
