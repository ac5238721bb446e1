/* clutch profile --baseline. */
#include "../profile/suite.h"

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

#define save_baseline(...) \
    (clutch("profile", "--json", PROFILED, __VA_ARGS__), expect_status(0), put("old.json", last.out))
#define compare(...) clutch("profile", "--baseline", "old.json", __VA_ARGS__)

TEST(times_are_matched_by_work_size)
{
    use_timed_driver("");
    save_baseline("sizes", "0");
    compare(PROFILED, "sizes", "5");
    expect_status(0);
    expect(last.err, "+0.0%  same     planted, without 5 launches of other sizes\n");
    compare(PROFILED, "other_size");
    expect_status(1);
    expect(last.err, "resized  planted\n");

    save_baseline("sizes", "1");
    compare(PROFILED, "sizes", "9");
    expect(last.err, "+0.0%  same     planted\n");
    use_timed_driver("slowdown=2");
    compare(PROFILED, "sizes", "0");
    expect_status(1);
    expect(last.err, "400 us    800 us  +100.0%  slower   planted\n");
}

TEST(a_kernel_is_still_compared_when_its_program_was_edited)
{
    use_timed_driver("");
    save_baseline("namesakes", "0");
    use_timed_driver("slowdown=2");
    compare(PROFILED, "namesakes", "1");
    expect_status(1);
    expect(last.err, "3.00 ms   6.00 ms  +100.0%  slower   planted\n");
    assert_int_equal(occurrences(last.err, "noise    planted of program "), 2);
}

TEST(counts_are_always_shown_and_judged_on_request)
{
    use_timed_driver("");
    save_baseline("sizes", "1");
    compare(PROFILED, "sizes", "2");
    expect_status(0);
    expect(last.err, " 11             12  more     launches of planted\n");
    compare("--judge", "all", PROFILED, "sizes", "2");
    expect_status(1);
    expect(last.err, "clutch: the launches rose from 11 in the baseline to 12");
    compare("--judge", "counts", "--count-threshold", "10", PROFILED, "sizes", "2");
    expect_status(0);

    use_timed_driver("slowdown=3");
    compare("--judge", "counts", PROFILED, "sizes", "0");
    expect_status(0);
    expect(last.err, "fewer    launches\n");
    compare("--judge", "counts", "true");
    expect_status(1);
    compare("--judge", "counts", "sh", "-c",
            PROFILED " sizes 1; touch \"$CLUTCH_PROFILE_FOLDER/lost.ledger\"");
    expect_status(1);
    expect(last.err, "some figures of this run were lost");
}

TEST(each_kind_of_count_is_judged)
{
    use_timed_driver("");
    save_baseline("sizes", "1");
    compare("--json", "--judge", "counts", "sh", "-c", PROFILED " wasteful; " PROFILED " memory");
    expect_status(1);
    const char *rises[][2] = {{"other commands", "0, \"now\": 120}"},
                              {"bytes moved", "0, \"now\": 960}"},
                              {"builds", "1, \"now\": 5}"},
                              {"blocking calls", "2, \"now\": 120}"},
                              {"bytes of peak memory", "100000, \"now\": 3100000}"}};
    for (size_t i = 0; i < COUNT_OF(rises); i++)
        expect(last.out, format("\"%s\", \"of\": \"\", \"verdict\": \"more\", \"before\": %s", rises[i][0],
                                rises[i][1]));
}

TEST(the_threshold_is_a_share_of_the_earlier_time_in_both_directions)
{
    use_timed_driver("");
    compare_with("\"kernel\": \"planted\", \"count\": 10, \"mean_ns\": 2777000, \"best_ns\": 2777000");
    expect(last.err, "-24.5%  same     planted");
}

TEST(a_baseline_may_have_a_byte_order_mark_or_come_through_a_pipe)
{
    use_timed_driver("");
    save_baseline("planted");
    shell("(printf '\\357\\273\\277'; cat old.json) | " PROFILE " --baseline /dev/stdin " PROFILED
          " planted");
    expect_status(0);
    expect(last.err, "same     planted");
    put("old.json", "{\n\"report\": \"profile\",\n\"times\": [");
    compare("true");
    expect(last.err, "it is cut off in line 3");
    put("old.json", "{\n\"report\": profile}");
    compare("true");
    expect(last.err, "it is not valid JSON at line 2, column 11");
}
