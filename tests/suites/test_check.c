/* The words `check` and `sync`, on the scenes of tests/check. The scenes test what their calls return. */
#include "../check/driver.h"

#include <signal.h>

static void play_list(const char *words, const char *const *command)
{
    use_real_driver();
    set("OCL_ICD_DEBUG", words);
    run_list(true, command);
}
#define play_under(words, ...) play_list(words, (const char *[]){"checked", __VA_ARGS__, NULL})
#define play(...) (play_under("check", __VA_ARGS__), expect_status(0))

/* What was logged while a scene played. */
static char *log_of(const char *scene)
{
    const char *heading = format("scene %s\n", scene);
    expect(last.err, heading);
    const char *start = strstr(last.err, heading), *end = strstr(start + 1, "\nscene ");
    return format("%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
}

/* The scene drew this many causes, and its log has each of the parts. */
static void expect_causes_list(const char *scene, int count, const char *const *parts)
{
    const char *log = log_of(scene);
    if (strstr(log, "the device cannot play this scene")) {
        print_message("left out, since the device lacks a feature: %s\n", scene);
        return;
    }
    for (; *parts; parts++)
        expect(log, *parts);
    if (occurrences(log, "] cause: ") != count)
        fail_msg("not %d causes in:\n%s", count, log);
}
#define expect_causes(scene, count, ...) expect_causes_list(scene, count, (const char *[]){__VA_ARGS__, NULL})

TEST(guards_cannot_be_seen)
{
    play("right_queries_show_no_guards", "right_transfers_land_where_they_should",
         "right_images_and_buffers_exchange_pixels", "right_kernels_use_every_byte",
         "right_kernels_write_neighbouring_parts",
         "right_launches_in_flight_share_a_buffer_at_different_positions", "right_svm_is_used_and_freed",
         "right_buffers_are_as_large_as_the_device_allows", "right_destructors_run_on_time");
    expect_no(last.err, "] cause: ");
}

/* This is how a GPU's buffers are guarded. pocl 3.1 cannot play the scenes with images and rectangles so. */
TEST(guards_work_by_sub_buffers_too)
{
    set("OCL_ICD_CHECK_GUARDS", "sub-buffers");
    play("right_queries_show_no_guards", "right_kernels_use_every_byte", "right_destructors_run_on_time",
         "write_past_a_part", "access_that_a_guarded_buffer_forbids", "write_before_the_start");
    expect_causes("write_past_a_part", 1, "12 bytes past its end");
    expect_causes("write_before_the_start", 1, "8 bytes before its start");
    assert_int_equal(occurrences(last.err, "] cause: "), 5);
}

TEST(objects_that_are_kept_alive_or_made_elsewhere_draw_no_cause)
{
    const char *scenes[] = {"right_callback_uses_its_released_event", "right_objects_live_on_through_others",
                            "right_handles_come_from_elsewhere"};
    play(scenes[0], scenes[1], scenes[2]);
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        expect_causes(scenes[i], 0, "scene");
}

TEST(a_forked_child_reports_no_leaks_of_its_parent)
{
    play("right_a_forked_child_reports_nothing_of_its_parent");
    expect_no(last.err, "] cause: ");
}

TEST(host_memory_may_change_once_its_write_is_known_to_have_ended)
{
    play("right_source_is_reused_after_each_kind_of_wait", "right_source_is_freed_by_a_callback",
         "right_source_is_filled_by_other_commands", "right_bytes_between_the_rows_of_a_write_change",
         "right_source_is_memory_that_opencl_writes", "right_threads_share_a_queue");
    expect_no(last.err, "] cause: ");
}

TEST(neither_guards_nor_sync_deadlock_on_a_user_event_or_in_a_callback)
{
    play_under("check,sync", "right_launches_wait_for_a_user_event", "right_launches_run_far_ahead",
               "right_callback_launches_a_kernel");
    expect_status(0);
    expect_no(last.err, "] cause: ");
}

TEST(a_released_object_is_refused_with_its_history)
{
    play("released_buffer_after_its_address_could_be_reused", "released_twice",
         "released_twice_while_a_part_lives", "released_event_in_a_wait_list", "released_queue",
         "released_kernel", "released_context_that_a_queue_keeps", "released_objects_in_other_lists");
    expect_causes("released_objects_in_other_lists", 3, "mem_objects[0] is mem#",
                  "image_desc->buffer is mem#", "input_programs[0] is program#");
    expect_causes("released_buffer_after_its_address_could_be_reused", 1, "buffer is mem#1,",
                  "[used-after-release]", "mem#1 was made in made_here+",
                  "mem#1 was released in dropped_here+", "called from released_buffer_after");
    expect_causes("released_twice", 1, "[released-twice]", "was released in dropped_here+");
    expect_causes("released_twice_while_a_part_lives", 1, "[released-twice]");
    expect_causes("released_event_in_a_wait_list", 2, "event_wait_list[0] is event#1",
                  "event_list[0] is event#1");
    expect_causes("released_queue", 1, "command_queue is queue#");
    expect_causes("released_kernel", 1, "\"paint\", whose last reference");
    expect(log_of("released_context_that_a_queue_keeps"), "[released-but-kept-alive]");
}

TEST(a_released_argument_is_named)
{
    play("released_buffer_as_an_argument", "released_argument", "released_sampler_argument",
         "freed_svm_argument", "freed_svm_argument_of_a_clone");
    expect_causes("freed_svm_argument_of_a_clone", 2, "[argument-released]", "[released-twice]");
    expect_causes("released_buffer_as_an_argument", 1, "`global float* canvas`", "[used-after-release]");
    expect_causes("released_argument", 1, "argument 0 of paint, `global float* canvas`, is mem#",
                  "[argument-released]", "was released in dropped_here+");
    expect_causes("released_sampler_argument", 1, "`sampler_t how`, is sampler#1");
    expect_causes("freed_svm_argument", 1, "canvas`, points into svm#1, which the program has freed");
}

TEST(what_is_not_the_right_handle_is_refused)
{
    play("wrong_kind", "no_handle_at_all", "host_pointer_as_an_argument", "argument_of_another_context");
    expect_causes("wrong_kind", 1, "command_queue is context#1, where a command queue is needed");
    expect_causes("no_handle_at_all", 2, "buffer is 0x1000, which is not the handle of any OpenCL object");
    expect_causes("host_pointer_as_an_argument", 1, "canvas`, is 0x", "[not-a-handle]");
    expect_causes("argument_of_another_context", 1, "made_here+");
}

TEST(svm_is_checked_like_buffers)
{
    play("freed_svm_twice", "freed_svm_in_a_copy", "freed_svm_from_its_middle", "svm_filled_past_its_end",
         "write_past_svm");
    expect_causes("freed_svm_twice", 1, "[released-twice]");
    expect_causes("freed_svm_in_a_copy", 1, "dst_ptr points into svm#2, which the program has freed");
    expect_causes("freed_svm_from_its_middle", 2, "points 8 bytes into svm#3",
                  "not a pointer that clSVMAlloc gave");
    expect_causes("svm_filled_past_its_end", 1, "bytes 0 to 1024", "1000 bytes");
    expect_causes("write_past_svm", 1, "has 400 bytes, but the kernel wrote 4 bytes past its end");
}

TEST(guards_hide_none_of_the_drivers_errors)
{
    play("ranges_that_reach_into_a_guard", "access_that_a_guarded_buffer_forbids", "too_much_local_memory");
    expect_causes("ranges_that_reach_into_a_guard", 6, "64");
    expect_no(last.err, "[driver-refused]");
    expect_causes("access_that_a_guarded_buffer_forbids", 3, "CL_MEM_HOST_NO_ACCESS");
    expect_causes("too_much_local_memory", 1, "local memory");
}

TEST(a_write_beyond_a_buffer_is_laid_on_its_kernel_and_argument)
{
    play("write_past_the_end", "write_before_the_start", "copy_from_one_guard_to_another",
         "write_past_a_part");
    expect_causes(
        "write_past_the_end", 1,
        "argument 0 of paint, `global float* canvas`, is mem#1, which has 4000 bytes, but the kernel wrote "
        "96 bytes past its end: from offset 4000 up to 4096 (elements 1000 to 1023) [write-past-buffer]",
        "this happened in launch+");
    expect_causes("write_before_the_start", 1, "8 bytes before its start: from offset -8 up to 0");
    expect_causes("copy_from_one_guard_to_another", 1, "argument 1 of mirror", "(element 16)");
    expect_causes("write_past_a_part", 1, "has 400 bytes, but the kernel wrote 12 bytes past its end");
}

TEST(a_source_that_changes_too_early_is_found)
{
    play("source_changed_after_the_driver_has_read_it", "source_of_an_image_changed", "source_freed",
         "source_of_a_rectangle_changed_after_another_wait", "source_of_an_svm_copy_changed");
    expect_causes("source_of_a_rectangle_changed_after_another_wait", 1,
                  "clEnqueueWriteBufferRect of 16 bytes");
    expect_causes("source_of_an_svm_copy_changed", 1, "clEnqueueSVMMemcpy of 100 bytes");
    expect_causes("source_changed_after_the_driver_has_read_it", 1,
                  "clEnqueueWriteBuffer of 64 bytes to mem#1 had its host memory changed",
                  "by the time of clFinish");
    expect_causes("source_of_an_image_changed", 1, "clEnqueueWriteImage of 64 bytes");
    expect_causes("source_freed", 1, "had its host memory freed");
}

TEST(mappings_must_be_undone)
{
    play("released_while_mapped", "launched_while_mapped", "image_mapped_at_exit", "svm_mapped_at_exit");
    expect_causes("released_while_mapped", 1, "mem#1 still has 64 bytes mapped at its release",
                  "it was mapped in mapped_here+");
    expect_causes("launched_while_mapped", 1, "canvas`, is mem#2, which is still mapped for writing");
    expect_causes("svm_mapped_at_exit", 3, "mem#3 still has 16 bytes mapped at exit",
                  "svm#1 still has 72 bytes");
}

TEST(leaks_are_grouped_by_place)
{
    play("leaks_in_two_loops", "leak_after_cleaning_up");
    expect_causes("leak_after_cleaning_up", 3,
                  "200 mem objects from clCreateBuffer, with 12800 bytes, were never",
                  "50 event objects from clEnqueueMarkerWithWaitList were never released",
                  "1 mem object from clCreateBuffer, with 64 bytes, was never released",
                  "called from leaks_in_two_loops");
}

TEST(a_librarys_buffers_may_be_its_pool_while_the_context_is_held)
{
    play("pool_of_a_library");
    expect_causes("pool_of_a_library", 1, "were never released [leak] (a warning)");
    play("pool_outlives_its_context");
    expect_causes("pool_outlives_its_context", 1, "were never released [leak]\n");
}

TEST(trying_an_image_format_is_only_a_warning)
{
    play("image_format_is_tried");
    expect_causes("image_format_is_tried", 1, "[image-format-unsupported] (a warning)");
}

TEST(a_long_wait_names_its_user_event)
{
    play("user_event_forgotten");
    expect_causes("user_event_forgotten", 1, "clEnqueueReadBuffer has waited for 1 s",
                  "clSetUserEventStatus is called for the user event event#1", "queue#1: clEnqueueFillBuffer",
                  "event#1 was made in user_event+");
}

TEST(a_slow_command_is_named_but_is_no_mistake)
{
    play("slow_command");
    expect_causes("slow_command", 0,
                  "wait: clWaitForEvents has waited for 1 s; in flight on queue#1: clEnqueueNativeKernel");
}

TEST(a_crash_still_reaches_the_programs_own_handler)
{
    play_under("check", "crash_with_a_handler_of_its_own");
    expect_status(40);
    expect(last.err, "cause: the process got SIGBUS while kernel \"paint\" was in flight "
                     "[crash-during-kernel], launched at crash_with_a_handler");
}

TEST(guards_can_be_turned_off_and_bad_settings_are_named)
{
    use_real_driver();
    set("OCL_ICD_DEBUG", "check");
    set("OCL_ICD_CHECK_GUARDS", "none");
    set("OCL_ICD_CHECK_WAIT", "soon");
    run_built("checked", "write_past_a_part");
    expect(last.err, "OCL_ICD_CHECK_WAIT is ignored");
    expect_no(last.err, "] cause: ");
    set("OCL_ICD_CHECK_GUARDS", "many");
    run_built("checked", "write_past_a_part");
    expect(last.err, "OCL_ICD_CHECK_GUARDS is ignored");
    expect(last.err, "[write-past-buffer]");
}

TEST(sync_lays_a_fault_on_its_kernel_alone)
{
    play_under("sync", "kernel_crashes");
    assert_int_not_equal(last.status, 0);
    expect(last.err, last.status == 128 + SIGSEGV
                         ? "the process got SIGSEGV while kernel \"paint\" was in flight"
                         : "kernel \"paint\" failed on the device");
    expect_no(last.err, "mirror");
}

TEST(the_layer_checks_under_the_systems_loader)
{
    skip_if(access(SYSTEM_LOADER, R_OK) != 0, "the system has no loader");
    skip_if(target_is("instrumented"), "an instrumented layer cannot be loaded by another loader");
    set("LD_PRELOAD", SYSTEM_LOADER);

    set("OPENCL_LAYERS", "^/lib/libclutch-tools.so");
    play("released_twice", "write_past_the_end", "right_queries_show_no_guards");
    expect_causes("released_twice", 1, "was released in dropped_here+");
    expect_causes("write_past_the_end", 1, "96 bytes past its end");
    expect_no(log_of("right_queries_show_no_guards"), "] cause: ");
}
