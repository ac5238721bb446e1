/* The checks inside kernels, on the scenes and kernels of tests/kernels. */
#include "../check/driver.h"

#define KERNELS SOURCE_FOLDER "/tests/kernels/"
#define CHECKED "\"what\":\"launches\",\"why\":\"\""

static void play_here(const char *level, const char *scene)
{
    set("OCL_ICD_DEBUG", level ? "check" : NULL);
    set("OCL_ICD_DEBUG_FORMAT", "json");
    set("OCL_ICD_CHECK_KERNELS", level);
    set("XDG_CACHE_HOME", "@/cache");
    run_built("checked_kernels", scene);
    expect_status(0);
}

static void play_at(const char *level, const char *scene)
{
    use_real_driver();
    play_here(level, scene);
}

static void play(const char *scene)
{
    play_at("all", scene);
}

/* The log's lines that have all of these parts. */
static int count_lines(const char *first, const char *second, const char *third)
{
    int count = 0;
    char *rest = format("%s", last.err);
    for (const char *line; (line = strsep(&rest, "\n"));)
        count += strstr(line, first) && strstr(line, second) && strstr(line, third);
    return count;
}

static int kernel_findings(void)
{
    return count_lines("\"event\":\"cause\"", "\"kernel\":true", "");
}

static void expect_finding(const char *rule, const char *words, const char *frame)
{
    if (count_lines(format("%s\"", rule), words, frame) != 1)
        fail_msg("not one %s with `%s` and %s in:\n%s", rule, words, frame, last.err);
}

/* A mark is `//! RULE: WORDS`. Gives their number. */
static int expect_marks(const char *file, const char *shown_name)
{
    int count = 0;
    char *rest = contents(format(KERNELS "%s", file)), *line, *mark;
    for (int number = 1; (line = strsep(&rest, "\n")); number++) {
        if (!(mark = strstr(line, "//! ")))
            continue;
        mark += strlen("//! ");
        const char *rule = strsep(&mark, ":");
        /* The frame quotes the mark too, so the words are sought in the message alone. */
        char *log = format("%s", last.err);
        bool is_found = false;
        for (char *event; !is_found && (event = strsep(&log, "\n"));) {
            char *frames = strstr(event, "\"frames\":"), *message = strstr(event, "\"message\":");
            is_found =
                frames && message && strstr(frames, format("%s\",\"line\":%d,", shown_name, number)) &&
                strstr(event, format("%s\"", rule)) &&
                strstr(format("%.*s", (int)(frames > message ? frames - message : 999), message), mark + 1);
        }
        if (!is_found)
            fail_msg("%s:%d has no %s with `%s` in:\n%s", file, number, rule, mark + 1, last.err);
        count++;
    }
    return count;
}

static void expect_unchanged(const char *file)
{
    set("KERNEL_FILE", format(KERNELS "%s", file));
    play_here(NULL, "file");
    const char *plain = last.out;
    play_here("all", "file");
    expect(last.err, CHECKED);
    assert_int_equal(kernel_findings(), 0);
    assert_string_equal(last.out, plain);
}

TEST(each_access_outside_its_object_is_found_at_its_line)
{
    set("KERNEL_FILE", KERNELS "outside.cl");
    play("file");
    int marks = expect_marks("outside.cl", "<source>") + expect_marks("included.cl", "included.cl");
    assert_int_equal(kernel_findings(), marks);
    expect(last.err, "\"text\":\"sum += CELL(b, 0, n / 4);");
    /* Of all the writes to `a`, only the one inside it has happened. */
    expect(last.out, "0 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15\n");
}

TEST(correct_code_gets_no_finding_and_the_same_results)
{
    use_real_driver();
    expect_unchanged("inside.cl");
}

TEST(races_and_reads_of_unwritten_memory_are_found)
{
    set("KERNEL_FILE", KERNELS "racing.cl");
    set("KERNEL_GROUPS", "2");
    set("KERNEL_BLANK", "1");
    play("file");
    expect_marks("racing.cl", "<source>");
    assert_true(count_lines("local-race", "\"line\":15,", "\"line\":14,") > 0);
    assert_int_equal(count_lines("\"severity\":\"warning\"", "`tile`", "-race") +
                         count_lines("\"severity\":\"warning\"", "updated it", ""),
                     0);
    assert_int_equal(count_lines("\"severity\":\"warning\"", "in_step", "-race"),
                     count_lines("`in_step", "-race", ""));
    play_at("bounds", "file");
    assert_int_equal(kernel_findings(), 0);
}

TEST(work_items_that_share_memory_correctly_get_no_finding)
{
    set("KERNEL_GROUPS", "2");
    set("KERNEL_BLANK", "1");
    use_real_driver();
    expect_unchanged("orderly.cl");
    expect(last.err, "\"what\":\"launches for races\",\"why\":\"\"");
}

TEST(a_long_loop_is_watched_only_at_first_and_that_accuses_nobody)
{
    set("KERNEL_FILE", KERNELS "tiring.cl");
    set("KERNEL_BLANK", "1");
    play("file");
    expect(last.err, "only a work-item's first accesses are watched");
    assert_true(count_lines("local-race", "\"line\":8,", "\"line\":9,") > 0);
    set("KERNEL_FILE", KERNELS "tiring_writer.cl");
    play("file");
    expect(last.err, "only a work-item's first accesses are watched");
    assert_int_equal(kernel_findings(), 0);
}

static void use_llvmpipe(void)
{
    static const char rusticl[] = "/etc/OpenCL/vendors/rusticl.icd";
    skip_if(access(rusticl, R_OK) != 0, "it needs Mesa's Rusticl");
    use_real_driver();
    set("OCL_ICD_VENDORS", rusticl);
    set("RUSTICL_ENABLE", "llvmpipe");
}

TEST(llvmpipe_finds_work_items_that_leave_before_a_loop_of_barriers)
{
    use_llvmpipe();
    set("KERNEL_FILE", KERNELS "leaving.cl");
    play_here("all", "file");
    expect_marks("leaving.cl", "<source>");
}

TEST(llvmpipe_runs_a_long_loop_and_a_reduction_to_their_ends)
{
    use_llvmpipe();
    set("KERNEL_GROUP_SIZE", "16");
    expect_unchanged("long_loop.cl");
    expect(last.out, "60000 60001 60002 60003 ");
    expect(last.err, "\"what\":\"launches for races\",\"why\":\"\"");
}

TEST(a_barrier_that_only_some_reach_is_found)
{
    set("KERNEL_FILE", KERNELS "parting.cl");
    set("KERNEL_GROUPS", "100");
    play("file");
    assert_int_equal(expect_marks("parting.cl", "<source>"), kernel_findings());
    expect(last.err, "only the first and the last 16 of a launch are watched\",\"count\":68");
}

TEST(a_program_survives_a_barrier_in_a_branch_and_is_shown_that_barrier)
{
    static const char *const names[] = {"in_a_branch", "in_a_helper", "after_the_first_has_left",
                                        "in_an_uneven_loop", "behind_a_flag"};
    char *logs = format("%s", "");
    set("KERNEL_FILE", KERNELS "branching.cl");
    set("KERNEL_GROUP_SIZE", "64");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        set("KERNEL_NAME", names[i]);
        play("file");
        logs = format("%s%s", logs, last.err);
    }
    set("KERNEL_NAME", names[0]);
    play_at("bounds", "file");
    last.err = logs;
    assert_int_equal(expect_marks("branching.cl", "<source>"), COUNT_OF(names));
}

TEST(a_group_that_agrees_where_it_must_gets_the_same_results)
{
    use_real_driver();
    expect_unchanged("agreeing.cl");
}

TEST(each_kind_of_memory_has_its_own_bounds)
{
    play("kinds_of_memory");
    expect_finding("write-past-buffer", "mem#3 with 2 elements (8 bytes)", "\"line\":4,");
    expect_finding("null-access", "argument 1, `global int *to`, which is NULL", "");
    if (strstr(last.out, "has SVM"))
        expect_finding("write-past-buffer", "element 16 of argument 1", "with 16 elements");
    assert_int_equal(kernel_findings(), strstr(last.out, "has SVM") ? 3 : 2);
}

TEST(a_use_that_the_flags_forbid_is_found_and_still_made)
{
    play("flags_swapped");
    expect_finding("read-of-write-only-buffer", "argument 0", "\"line\":4,");
    expect_finding("write-to-read-only-buffer", "argument 1", "\"line\":4,");
    expect(last.out, "0 1 2 0 4");
}

TEST(a_pixel_past_the_edge_and_a_short_struct_are_found)
{
    play("past_the_edge");
    skip_if(strstr(last.err, "cannot play"), "the device has no images");
    expect_finding("write-outside-image", "pixel (8, 1) of argument 0", "with 8 x 4 pixels");
    expect(last.err, "was given 5 bytes where that type has 8");
}

TEST(a_held_up_queue_holds_up_no_other_and_events_stay_right)
{
    play("held_up");
    expect_finding("write-before-buffer", "element -1", "");
}

TEST(one_wrong_launch_among_many_is_named)
{
    play("many_launches");
    expect_finding("write-past-buffer", "mem#353 with 15 elements", "");
    expect(last.err, "outside the sample");
    assert_int_equal(kernel_findings(), 1);
}

TEST(a_report_that_is_never_read_is_coverage)
{
    play("never_awaited");
    expect(last.err, "the process ended without waiting for them");
    expect_no(last.err, CHECKED);
}

TEST(linked_sources_are_checked_together)
{
    play("linked");
    expect_finding("write-past-buffer", "`global cell *to`", "\"text\":\"to[at].value = 1;\"");
}

TEST(a_binary_leads_back_to_its_source_while_the_cache_has_it)
{
    set("KERNEL_FILE", "@/binary");
    play("save_binary");
    play("load_binary");
    expect_finding("read-of-write-only-buffer", "argument 0", "\"line\":4,");
    shell("rm -r @/cache/clutch");
    play("load_binary");
    expect(last.err, "run: its program is a binary that was not built under the checker");
}

static void use_rewriter(const char *script)
{
    put("rewriter", format("#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n", script));
    chmod(here("@/rewriter"), 0755);
    set("CLUTCH_REWRITER", "@/rewriter");
}

TEST(the_kernel_itself_runs_if_the_rewriter_fails)
{
    static const char *const failures[][2] = {
        {"kill -SEGV $$", "run: clutch-rewrite crashed with SIGSEGV"},
        {"echo no room >&2; exit 5", "run: clutch-rewrite exited with 5: no room"},
        {"echo nonsense", "of another version"},
        {"^/bin/clutch-rewrite \"$1\" \"$2\" | sed 's/CK_BEGIN$/&,/'",
         "run: the driver did not build its checked form"}};
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        use_rewriter(failures[i][0]);
        play("in_bounds");
        expect(last.err, failures[i][1]);
        expect(last.out, "0 1 2 3 4 0 6");
    }
    set("CLUTCH_REWRITER", "@/missing");
    play("in_bounds");
    expect(last.err, "clutch-rewrite is not installed");
}

TEST(the_cache_saves_the_rewriting_until_an_included_file_changes)
{
    use_rewriter("echo >> @/runs; exec ^/bin/clutch-rewrite \"$1\" \"$2\"");
    put("main.cl",
        "#include \"@/at.h\"\nkernel void run(global int *a, global int *b, local int *tile, int n)\n"
        "{ b[AT + get_global_id(0)] = 1; }\n");
    put("at.h", "#define AT 0\n");
    set("KERNEL_FILE", "@/main.cl");
    play("file");
    const char *runs = contents(here("@/runs"));
    play("file");
    expect(last.err, CHECKED);
    assert_string_equal(contents(here("@/runs")), runs);
    put("at.h", "#define AT 13\n");
    play("file");
    expect_finding("write-past-buffer", "element 16", "");
}

TEST(none_leaves_kernels_alone)
{
    play_at("none", "in_bounds");
    expect(last.err, "the checks inside kernels are turned off");
    expect_no(last.err, CHECKED);
}
