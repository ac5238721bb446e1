/* Generated programs are valid, so no order of their commands and no tool may change what they print. */
#include "../check/driver.h"
#include "../worst/suite.h"

#define STEPS "120"

static char *generate(const char *words, int seed, const char *options)
{
    set("OCL_ICD_DEBUG", words);
    set("OCL_ICD_DEBUG_FILE", "@/log");
    put("log", "");
    run_built("generate", format("%d", seed), STEPS, seed % 4 ? "threads=1" : "threads=3", options);
    if (last.status != 0)
        fail_msg("seed %d under \"%s\" ends with %d:\n%s", seed, words ? words : "", last.status, last.err);
    expect(last.out, "the program has ended");
    return last.out;
}

static void expect_no_change(const char *words, int seed, const char *options, const char *plain)
{
    if (strcmp(generate(words, seed, options), plain) != 0)
        fail_msg("seed %d prints something else under \"%s\"", seed, words);
    const char *log = contents(here("@/log"));
    if (strstr(log, "cause: ") || strstr(log, "warning: "))
        fail_msg("seed %d is accused under \"%s\":\n%s", seed, words, log);
}

static void compare_tools(int first_seed, int count, const char *options)
{
    static const char *const words[] = {"check", "sync", "profile", "errors", "check,sync,profile"};
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        const char *plain = generate(NULL, seed, options);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            expect_no_change(words[i], seed, options, plain);
    }
}

TEST(the_worst_order_gives_the_results_of_the_best)
{
    for (int seed = 1; seed <= 12; seed++) {
        use_worst_driver("order=best,memory=shared");
        const char *best = generate(NULL, seed, "");
        use_worst_driver("");
        assert_string_equal(generate(NULL, seed, ""), best);
    }
}

TEST(the_worst_order_shows_a_missing_wait)
{
    int changed = 0;
    allow_races();
    for (int seed = 1; seed <= 12; seed++) {
        use_worst_driver("order=best");
        const char *best = generate(NULL, seed, "drop=5");
        use_worst_driver("");
        changed += strcmp(generate(NULL, seed, "drop=5"), best) != 0;
    }
    assert_true(changed >= 3);
}

TEST(a_missing_wait_is_reported_in_either_order)
{
    int dropped = 0;
    allow_races();
    for (int seed = 1; seed <= 40; seed++) {
        use_worst_driver(seed % 3 ? "" : "order=best,arguments=hidden");
        if (!strstr(generate(seed % 5 ? "check" : "check,sync", seed, format("drop=%d", seed % 12)),
                    "dropped a wait"))
            continue;
        dropped++;
        if (!strstr(contents(here("@/log")), "[unordered-commands]"))
            fail_msg("seed %d draws no report", seed);
    }
    assert_true(dropped >= 20);
}

TEST(no_tool_changes_a_program_in_the_worst_order)
{
    use_worst_driver("");
    compare_tools(1, 12, "without=");
}

TEST(no_tool_changes_a_program_in_the_worst_order_on_shared_memory)
{
    use_worst_driver("memory=shared,device=cpu,events=hold,arguments=hidden");
    compare_tools(13, 8, "without=");
}

TEST(the_pattern_changes_no_program_where_there_are_no_guards)
{
    use_worst_driver("");
    set("OCL_ICD_CHECK_GUARDS", "none");
    for (int seed = 1; seed <= 6; seed++)
        expect_no_change("check", seed, "", generate(NULL, seed, ""));
}

TEST(no_tool_changes_a_program_on_a_real_driver)
{
    skip_if(target_is("cross") || target_is("thread"), "this build cannot load a real driver");
    use_real_driver();
    compare_tools(21, 1, "without=");
}
