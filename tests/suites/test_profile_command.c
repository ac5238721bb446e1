/* clutch profile, and the way in which it runs a job. */
#include "../profile/suite.h"

#include <signal.h>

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

TEST(damaged_files_are_called_so_and_nothing_is_left)
{
    make_folder("100%p");
    set("TMPDIR", "@/100%p");
    clutch("profile", "sh", "-c",
           "cd \"$CLUTCH_PROFILE_FOLDER\"; echo short >1.ledger; head -c 900000 /dev/zero >2.ledger; printf "
           "'%s\\n%s' "
           "'{\"event\":\"problem\",\"message\":\"\\u00e9\\ud83d\\ude00\\\"\",\"x\":[1.5e3,null,{}]}' "
           "'{\"event\":\"problem\",\"message\":\"cut off\"}' >3.log");
    expect_status(0);
    expect(last.err, "problem: figures are left out: a process could not write them");
    expect(last.err, "problem: \xC3\xA9\xF0\x9F\x98\x80\"\n");
    expect_no(last.err, "cut off");
    shell("ls 100%p/*/*.ledger");
    assert_int_not_equal(last.status, 0);
}

TEST(a_job_without_opencl_is_called_so)
{
    clutch("profile", "true");
    expect_status(0);
    expect(last.err, "no-opencl: ");
}

TEST(kernels_of_one_name_have_a_row_for_each_program_and_each_build_has_one)
{
    use_timed_driver("");
    clutch("profile", "--save-programs", "saved", PROFILED, "namesakes");
    assert_int_equal(occurrences(last.err, "100000, program "), 2);
    const char *program = rest_of_line(last.err, "3000000, program ") + strlen("3000000, program ");
    expect(last.err, format(" 1  %s  planted, ", program));
    assert_string_equal(contents(format("saved/%.16s.cl", program)), "another");
    clutch("profile", "--json", PROFILED, "namesakes");
    assert_int_equal(occurrences(last.out, "\"first_kernel\": "), 4);
}

TEST(long_names_are_told_apart_and_mangled_ones_are_made_plain)
{
    use_timed_driver("");
    clutch("profile", "--json", "sh", "-c", PROFILED " long_names; " PROFILED " long_names");
    expect(last.out, "kkk\", \"count\": 2,");
    expect(last.out, "kkk\", \"count\": 4,");
    expect(last.out, "\"kernel\": \"_ZTSN6tensor");
    skip_if(target_is("musl"), "the C++ runtime may be missing");
    expect(last.out, "\"demangled\": \"tensor::kernels::multiply_contig_kernel<float, (unsigned char)4>\"");
    clutch("profile", PROFILED, "long_names");
    expect(last.err,
           format("ns  tensor::kernels::multiply_contig_kernel<float, (unsigned char)4>\n%67s100\n", ""));
}

TEST(tiny_groups_and_slow_builds_are_pointed_out)
{
    use_timed_driver("");
    clutch("profile", PROFILED, "groups");
    expect(last.err, "tiny-groups: 2 launches of quick ");
    assert_int_equal(occurrences(last.err, "tiny-groups"), 1);
    expect_no(last.err, "slow-builds");
    use_timed_driver("builds=slow");
    clutch("profile", PROFILED, "namesakes");
    expect(last.err, "slow-builds: builds took 1.");
}

TEST(waits_that_no_command_explains_are_pointed_out)
{
    use_timed_driver("");
    clutch("profile", PROFILED, "long_wait");
    expect(rest_of_line(last.err, "long-waits: "), "but commands ran for only 1.02 us");
}

TEST(after_an_unknown_function_no_time_is_called_idle)
{
    use_timed_driver("");
    clutch("profile", PROFILED, "unknown_function");
    expect(last.err, "the program asked for clEnqueueMagicACME, which Clutch does not know");
    expect(last.err, "Timed: busy for at least 2.00 us\n");
    expect_no(last.err, "idle");
}

TEST(a_timeline_that_was_cut_fails_and_says_so)
{
    use_timed_driver("");
    make_folder("out");
    clutch("profile", "-o", "out/all.json", "sh", "-c",
           "ls out; ulimit -f 32; trap '' XFSZ; " PROFILED " threads");
    expect_status(1);
    expect(last.out, "all.json.parts-");
    expect(last.err, "problem: the timeline in out/all.json lacks ");
    expect_no(last.err, "The timeline is in");
    expect_valid_json("out/all.json");
    shell("ls out");
    assert_string_equal(last.out, "all.json\n");
}

TEST(a_process_writes_little_and_is_missed_if_it_cannot)
{
    use_timed_driver("");
    clutch("profile", "sh", "-c",
           PROFILED " planted >/dev/null; cat \"$CLUTCH_PROFILE_FOLDER\"/*.ledger | wc -c");
    assert_string_equal(last.out, "8192\n");
    clutch("profile", "sh", "-c", "ulimit -f 4; trap '' XFSZ; " PROFILED " planted");
    expect_status(0);
    expect(last.err, "problem: figures are left out");
}
