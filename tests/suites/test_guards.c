/* The guards' own conduct, on the fake driver's worst order and on a real one. */
#include "../check/driver.h"
#include "../worst/suite.h"

static const char *const devices[] = {"counts=1", "counts=1,device=cpu,memory=shared"};

static void play_on(const char *options, const char *scene)
{
    if (options)
        use_worst_driver(options);
    else
        use_real_driver();
    set("OCL_ICD_DEBUG", "check");
    run_built("checked", scene);
    expect_status(0);
    expect_no(last.err, "cannot play");
}

TEST(guards_neither_wait_nor_read_what_is_freed)
{
    const char *scenes[] = {"right_svm_is_freed_as_soon_as_its_kernel_has_ended",
                            "right_launches_are_enqueued_under_a_lock_that_a_callback_takes",
                            "right_many_allocations_are_told_apart",
                            "right_a_buffer_outlives_its_part_in_flight",
                            "right_another_thread_writes_next_to_a_part"};
    for (size_t i = 0; i < COUNT_OF(scenes) * COUNT_OF(devices); i++) {
        play_on(devices[i % COUNT_OF(devices)], scenes[i / COUNT_OF(devices)]);
        expect_no(last.err, "] cause: ");
    }
}

TEST(a_wait_does_not_read_what_another_thread_is_releasing)
{
    play_on(devices[0], "right_another_thread_waits_while_buffers_and_queues_are_released");
    expect_no(last.err, "] cause: ");
}

TEST(a_loop_of_launches_gets_few_commands_and_no_wait_of_the_checkers)
{
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        play_on(devices[i], "right_loop_of_launches");
        const char *counts = strstr(last.out, "the driver saw ");
        assert_non_null(counts);
        assert_in_range(atoi(counts + strlen("the driver saw ")), 1000, 1020);
        expect(last.out, " commands and 1 waits");
        expect(last.err, "coverage: arguments checked: 1000\n");
    }
}

TEST(a_loop_that_waits_for_each_launch_gets_a_snapshot_only_now_and_then)
{
    play_on(devices[0], "right_loop_of_launches_and_waits");
    assert_in_range(atoi(strstr(last.out, "the driver saw ") + strlen("the driver saw ")), 1000, 1250);
    expect(last.err, "coverage: arguments checked: 1000\n");
}

TEST(a_late_write_is_found_with_all_its_suspects)
{
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        play_on(devices[i], "write_past_the_end_late_in_a_loop");
        expect(last.err, "argument 0 of paint, `global float* canvas`, is mem#1, which has 400 bytes, but "
                         "the kernel wrote 4 bytes past its end");
        expect(last.err, "; or it was argument 1 of mirror, with no wait in between");
        assert_int_equal(occurrences(last.err, "] cause: "), 1);
    }
}

TEST(a_write_is_found_whatever_becomes_of_its_buffer_and_queue)
{
    const char *scenes[] = {"write_past_a_buffer_that_is_released_in_flight",
                            "write_past_the_end_on_an_unordered_queue",
                            "write_past_the_end_that_nobody_waits_for", "write_past_the_end"};
    for (size_t i = 0; i < COUNT_OF(scenes) * COUNT_OF(devices); i++) {
        play_on(devices[i % COUNT_OF(devices)], scenes[i / COUNT_OF(devices)]);
        const char *finding = strstr(last.err, "[write-past-buffer]"),
                   *settled = strstr(last.err, "settled\n");
        assert_true(finding && (!settled || finding < settled));
        expect_no(last.err, "; or it was");
    }
}

TEST(a_guard_that_could_not_be_read_is_counted_and_not_judged)
{
    play_on("fail=0x11F3", "write_past_the_end_on_an_unordered_queue");
    expect_no(last.err, "[write-past-buffer]");
    expect(last.err, "arguments not checked: 1, since their guards could not be read back");
}

TEST(memory_without_guards_is_counted)
{
    play_on("", "right_svm_is_used_and_freed");
    expect(last.err, "arguments not checked: 1, since USM and coarse-grained SVM have no guards on a GPU");
}

TEST(a_guard_hides_no_error_of_a_buffer_on_svm)
{
    play_on(devices[1], "buffer_larger_than_its_allocation");
    expect(last.err, "CL_INVALID_BUFFER_SIZE");
}

/* With CHECK_TEST_VENDORS, this shows that NVIDIA's driver is not left with a pile of sub-buffers. */
TEST(sub_buffers_may_come_and_go_on_a_real_driver)
{
    play_on(NULL, "right_another_thread_writes_next_to_a_part");
    expect_no(last.err, "] cause: ");
}

TEST(a_callback_of_a_link_may_retain_its_program)
{
    play_on(NULL, "right_linked_program_is_retained_by_its_callback");
    expect_no(last.err, "] cause: ");
}

TEST(a_fault_that_the_program_handles_is_withdrawn)
{
    skip_if(target_is("sanitized"), "a sanitizer takes the signal itself");
    play_on("", "right_fault_is_handled_by_the_program");
    expect(last.err, "withdrawn: crash-during-kernel was no mistake");
}

TEST(a_cache_of_programs_is_only_a_warning)
{
    play_on("", "different_programs_are_kept");
    expect(last.err,
           "30 program objects from clCreateProgramWithSource were never released [leak] (a warning)");
    play_on("", "the_same_programs_are_made_again_and_kept");
    expect(last.err, "were never released [leak]\n");
}

TEST(the_records_of_dead_objects_do_not_pile_up)
{
    skip_if(target_is("sanitized"), "a sanitizer keeps freed memory");
    use_worst_driver("");
    set("OCL_ICD_DEBUG", "check");
    run_built("checked", "right_objects_come_and_go");
    skip_if(strstr(last.err, "cannot play") != NULL, "it needs mallinfo2, of glibc 2.33");
    expect_status(0);
}
