/* The rules of docs/hazards.md, on the scenes of tests/hazards. Their verdicts must not depend on the
 * driver's order, or on `sync`. */
#include "../check/driver.h"
#include "../worst/suite.h"

static const char *const set_ups[][2] = {
    {"check", ""},
    {"check", "order=best,memory=shared,device=cpu,arguments=hidden"},
    {"check,sync", "order=best"},
};

static void play(const char *words, const char *scene)
{
    set("OCL_ICD_DEBUG", words);
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0");
    run_built("hazardous", scene);
    expect_status(0);
}

static void expect_cause_count(const char *scene, int count)
{
    const int others = occurrences(last.err, "[leak]") + occurrences(last.err, "[awaited-event-failed]");
    if (occurrences(last.err, "] cause: ") - others != count)
        fail_msg("%s has not %d causes in:\n%s", scene, count, last.err);
}

/* The scene draws one cause, whose lines have all the parts. */
static void expect_cause_list(size_t first_set_up, const char *scene, const char *const *parts)
{
    allow_races();
    for (size_t i = first_set_up; i < COUNT_OF(set_ups); i++) {
        use_worst_driver(set_ups[i][1]);
        play(set_ups[i][0], scene);
        expect_cause_count(scene, 1);
        for (const char *const *part = parts; *part; part++)
            expect(last.err, *part);
    }
}
#define expect_cause(scene, ...) expect_cause_list(0, scene, (const char *[]){__VA_ARGS__, NULL})
#define FINDING(rule) "[" rule "]\n"
#define WARNING(rule) "[" rule "] (a warning)"

TEST(a_correct_program_draws_nothing)
{
    run_built("hazardous");
    int count = 0;
    char *scenes = format("%s", last.out);
    for (char *scene = scenes, *end; (end = strchr(scene, '\n')); scene = end + 1) {
        *end = '\0';
        if (strncmp(scene, "right_", 6) != 0 || strstr(scene, "no_more_memory"))
            continue;
        /* In the worst order nothing runs for the sake of a destructor, and a long queue is slow. */
        const bool needs_best = strstr(scene, "callbacks_tell") || strstr(scene, "very_long");
        for (size_t i = needs_best; i < COUNT_OF(set_ups); i++, count++) {
            use_worst_driver(set_ups[i][1]);
            play(set_ups[i][0], scene);
            expect_cause_count(scene, 0);
        }
    }
    assert_true(count > 40);
}

TEST(a_transfer_that_surely_races_is_a_finding)
{
    expect_cause("write_while_a_kernel_reads", FINDING("unordered-commands"),
                 "kernel \"mirror\" on queue#2 reads mem#1 as argument 0, `in`",
                 "clEnqueueWriteBuffer on queue#2 writes bytes 0 to 256 of mem#1",
                 "put a barrier between them");
    expect_cause("a_part_and_its_whole", FINDING("unordered-commands"),
                 "bytes 0 to 64 of mem#2 (a part of mem#1)");
    expect_cause("rectangles_that_cross", FINDING("unordered-commands"));
    expect_cause("a_fill_runs_from_a_gap_into_a_row", FINDING("unordered-commands"));
    expect_cause("two_queues_share_an_array", FINDING("unordered-commands"), "256 bytes of host memory");
}

TEST(what_a_kernel_may_only_do_is_a_warning)
{
    expect_cause("read_on_another_queue", WARNING("unordered-commands"),
                 "may write mem#1 as argument 0, `canvas`", "this happened in read_on+",
                 "kernel \"paint\" was enqueued in ", "give the second its event");
    expect_cause("two_kernels_on_one_buffer", WARNING("unordered-commands"),
                 "only if they use different parts");
}

TEST(kernels_whose_arguments_are_unknown_are_counted_and_not_accused)
{
    use_worst_driver("arguments=unknown");
    play("check", "right_rectangles_interleave_and_kernels_share_an_input");
    expect_cause_count("the scene", 0);
    expect(last.err, "it is not known which arguments their kernels write");
}

TEST(a_held_command_is_judged_when_its_user_event_is_set)
{
    expect_cause("a_user_event_is_set_too_soon", FINDING("unordered-commands"));
}

TEST(a_missing_flush_is_named_on_any_driver)
{
    expect_cause("polling_with_no_flush", WARNING("missing-flush"), "kernel \"paint\" on queue#1");
    /* The worst order hangs on this. */
    expect_cause_list(
        1, "waiting_for_a_queue_that_is_not_flushed",
        (const char *[]){WARNING("missing-flush"), "clFinish cannot return", "clFlush on queue#1", NULL});
}

TEST(a_read_brings_its_data_only_when_the_program_has_waited)
{
    use_worst_driver("order=best");
    play("check", "a_result_is_used_after_the_wrong_wait");
    assert_string_equal(last.out, "before the wait: 0\nafter the wait: 1\n");
    expect_cause("a_target_is_reused_before_the_wait", FINDING("target-changed"), "read_on+");
}

TEST(so_do_rectangles_images_and_mappings)
{
    const char *const round = "before the wait: missing\nafter the wait: there\n";
    use_worst_driver("order=best,memory=shared");
    play("check", "a_rectangle_is_used_too_early");
    assert_string_equal(last.out, round);
    expect_cause_count("the rectangle", 0);
    play("check", "an_image_is_used_too_early");
    assert_string_equal(last.out, round);
    play("check", "a_mapping_is_used_too_early");
    assert_string_equal(last.out, format("%s%s", round, round));
    set("OCL_ICD_CHECK_CONTENTS", "none");
    play("check", "a_mapping_is_used_too_early");
    assert_int_equal(occurrences(last.out, "missing"), 0);
}

TEST(a_read_or_a_mapping_that_is_never_awaited_is_a_warning)
{
    expect_cause("a_read_is_never_awaited", WARNING("never-awaited"), "clEnqueueReadBuffer of 256 bytes");
    expect_cause("a_mapping_is_never_awaited", WARNING("never-awaited"), "mapping of mem#1");
}

TEST(a_changed_source_is_found_however_large)
{
    expect_cause("a_source_is_changed_between_two_writes", FINDING("source-changed"));
    expect_cause("the_end_of_a_large_source_is_changed", FINDING("source-changed"), "5242880 bytes");
}

TEST(new_memory_holds_a_nan_unless_that_is_turned_off)
{
    expect_cause("new_memory_is_read_back", WARNING("never-written"), "4 bytes of mem#1");
    expect(last.out, "holds a NaN");
    set("OCL_ICD_CHECK_GUARDS", "none");
    play("check", "new_memory_is_read_back");
    expect(last.out, "holds a NaN");
    set("OCL_ICD_CHECK_CONTENTS", "none");
    play("check", "new_memory_is_read_back");
    expect(last.out, "holds a number");
}

TEST(a_change_of_a_read_only_buffer_is_found_by_comparing)
{
    expect_cause("a_kernel_writes_a_read_only_buffer", FINDING("write-to-read-only-buffer"), "canvas",
                 "CL_MEM_READ_ONLY", "its byte 2");
    use_worst_driver("arguments=unknown");
    play("check", "right_the_host_rewrites_a_read_only_buffer_after_a_launch");
    expect_cause_count("the scene", 0);
    expect(last.err, "another queue or thread may have written them");
    use_worst_driver("arguments=unknown,fail=0x11F3");
    play("check", "a_kernel_writes_a_read_only_buffer");
    expect_cause_count("the scene with failing reads", 0);
}

TEST(host_memory_that_is_shared_wrongly_is_named)
{
    expect_cause("svm_is_changed_with_no_mapping", FINDING("changed-without-mapping"), "svm#1", "argument 0");
    expect_cause("host_memory_is_changed_with_no_mapping", WARNING("changed-without-mapping"), "mem#1");
    expect_cause("two_buffers_share_host_memory", WARNING("host-memory-overlaps"), "mem#2 and mem#1");
}

TEST(svm_must_outlast_its_commands)
{
    /* The worst order would really use the freed memory. */
    expect_cause_list(
        1, "svm_is_freed_with_no_wait",
        (const char *[]){FINDING("freed-while-in-use"), "clEnqueueSVMMemFill on queue#1", NULL});
    expect_cause_list(1, "svm_is_freed_on_another_queue",
                      (const char *[]){FINDING("freed-while-in-use"), NULL});
}

TEST(mistakes_with_arguments_and_events_are_warnings)
{
    expect_cause("another_thread_changes_an_argument", WARNING("kernel-shared-by-threads"), "`long from`",
                 "the other thread set it in set_another_start+");
    expect_cause("an_integer_is_given_for_a_float", WARNING("integer-for-float"), "`float gain`",
                 "integer 3");
    expect_cause("events_pile_up", WARNING("events-pile-up"), "1250 events");
}

TEST(memory_stays_bounded)
{
    skip_if(target_is("sanitized") || target_is("emulated") || target_is("macos"),
            "the peak of memory means something else here");
    use_worst_driver("order=best");
    play("check", "right_many_commands_take_no_more_memory");
    expect_cause_count("the scene", 0);
}

TEST(a_real_driver_gives_the_same_verdicts)
{
    skip_if(target_is("cross") || target_is("thread"), "this build cannot load a real driver");
    use_real_driver();
    set("OCL_ICD_DEBUG", "check");
    set("OCL_ICD_CHECK_KERNELS", "none");
    run_built("hazardous", "right_two_reads_feed_one_write", "right_a_read_fills_a_mapping",
              "read_on_another_queue", "a_result_is_used_after_the_wrong_wait",
              "right_callbacks_tell_of_a_read");
    expect_status(0);
    expect_cause_count("the scenes", 1);
    expect(last.out, "before the wait: 0\n");
    play("check", "a_command_buffer_races_with_a_write");
    skip_if(strstr(last.err, "cannot play"), "the driver has no command buffers");
    expect_cause_count("the scene", 1);
    expect(last.err, "clEnqueueCommandBufferKHR on queue#1");
}
