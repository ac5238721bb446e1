/* The words `profile` and `timeline`. tests/profile/timed_driver.c says how long the fake's commands take. */
#include "../profile/suite.h"

#include <signal.h>

#define play(...) \
    (run_built("profiled", __VA_ARGS__), expect_status(0), expect(last.out, "the scene has ended"))
#define PLANTED_ROW "\"kernel\":\"planted\",\"count\":3,\"time_ns\":6291456,"

static void log_json(const char *words)
{
    set("OCL_ICD_DEBUG", words);
    set("OCL_ICD_DEBUG_FORMAT", "json");
}

static void log_timeline(const char *words)
{
    set("OCL_ICD_DEBUG", words);
    set("OCL_ICD_DEBUG_FILE", "@/timeline.json");
}

static void skip_without_fork(void)
{
    skip_if(target_is("windows"), "Windows has neither fork nor signals");
    skip_if(target_is("thread") || target_is("emulated"),
            "here the child of a threaded process cannot start threads");
}

/* The figures */

TEST(each_kernel_and_each_kind_of_transfer_has_an_event)
{
    use_timed_driver("runs=late");
    log_json("profile");
    play("planted");
    assert_int_equal(occurrences(last.err, "\"event\":\"device-time\""), 4);
    expect(last.err,
           "\"device\":\"Timed\"," PLANTED_ROW "\"mean_ns\":2097152,\"best_ns\":2097152,\"worst_ns\":2097152,"
           "\"deviation_ns\":0,\"untimed\":0,\"failed\":0,\"unfinished\":0,\"global_size\":\"2048x1024\","
           "\"local_size\":\"16x4\",\"program\":\"");
    expect(last.err, "\"kernel\":\"quick\",\"count\":60,\"time_ns\":61440,");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueWriteBuffer\",\"count\":1,\"time_ns\":100000,"),
           "\"bytes\":100000,\"bytes_per_second\":1000000000}");
    expect(last.err, "\"busy_ns\":6452944,");
    expect(last.err, "\"builds\":1,");
    expect(last.err, "\"waits\":3,");
    assert_true(number_after(last.err, "\"start_up_ns\":") > 0);
}

TEST(the_table_is_sorted_by_time)
{
    use_timed_driver("");
    set("OCL_ICD_DEBUG", "profile");
    play("planted");
    const char *rows[] = {
        "Timed: busy for 6.45 ms of ",
        " share      time     count      mean     worst  kernel or command     work size or bytes",
        " 97.5%   6.29 ms         3   2.09 ms   2.09 ms  planted               2048x1024 / 16x4",
        "  1.5%    100 us         1    100 us    100 us  clEnqueueWriteBuffer  100 kB at 1.00 GB/s",
        "  1.0%   61.4 us        60   1.02 us   1.02 us  quick                 1024",
        "peak device memory 100 kB",
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(i ? strstr(last.err, rows[i - 1]) : last.err, rows[i]);
}

TEST(all_does_not_profile)
{
    use_timed_driver("");
    set("OCL_ICD_DEBUG", "all");
    play("planted");
    expect_no(last.err, "device-time");
}

TEST(other_tools_see_the_programs_own_calls)
{
    use_timed_driver("");
    log_json("calls,errors,summary,profile");
    play("planted");
    expect(last.err, PLANTED_ROW);
    expect_no(last.err, "CL_QUEUE_PROFILING_ENABLE");
    expect_no(last.err, "clGetEventProfilingInfo");
}

TEST(useless_or_missing_times_are_called_so)
{
    const char *drivers[] = {"times=useless", "profiling=none"};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        use_timed_driver(drivers[i]);
        log_json("profile");
        play("planted");
        expect(last.err, "Timed: its driver's times are missing or useless");
        expect(rest_of_line(last.err, "\"kernel\":\"planted\",\"count\":3,\"time_ns\":0,"), "\"untimed\":3,");
    }
}

TEST(a_failed_command_has_no_time_and_a_refused_one_no_row)
{
    use_timed_driver("");
    log_json("profile");
    play("failing");
    expect(rest_of_line(last.err, "\"kernel\":\"quick\",\"count\":0,"), "\"failed\":1,\"unfinished\":0");
    expect_no(last.err, "planted");
}

TEST(commands_that_overlap_make_the_device_busy_once)
{
    use_timed_driver("");
    log_json("profile");
    play("unordered");
    expect(last.err, "\"kernel\":\"planted\",\"count\":4,\"time_ns\":8388608,");
    expect(last.err, "\"busy_ns\":2097152,\"idle_ns\":0,");
    expect(rest_of_line(last.err, "\"kernel\":\"quick\""), "\"unfinished\":1");
}

TEST(devices_with_one_name_are_told_apart)
{
    use_timed_driver("devices=2");
    log_json("profile");
    play("two_devices");
    expect(last.err, "\"device\":\"Timed\",\"kernel\":\"quick\",\"count\":1,");
    expect(last.err, "\"device\":\"Timed #2\",\"kernel\":\"quick\",\"count\":2,");
}

TEST(kernels_past_the_last_row_share_one)
{
    use_timed_driver("");
    log_json("profile");
    play("many_names");
    assert_int_equal(occurrences(last.err, "\"kernel\":\"kernel_") +
                         (int)number_after(last.err, "\"kernel\":\"(other kernels)\",\"count\":"),
                     9000);
}

TEST(peak_memory_follows_the_references)
{
    use_timed_driver("");
    log_timeline("profile,timeline");
    play("memory");
    const char *timeline = contents("timeline.json");
    expect(timeline, "\"peak_memory_bytes\":3100000");
    expect(timeline, "\"name\":\"device memory\",\"args\":{\"bytes\":2600000}");
    assert_int_equal(occurrences(timeline, "\"name\":\"device memory\""), 7);
}

TEST(unified_memory_is_counted_and_its_copies_are_timed)
{
    use_timed_driver("");
    log_json("profile");
    play("unified_memory");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueMemcpyINTEL\",\"count\":2,\"time_ns\":2000000,"),
           "\"bytes\":2000000,");
    expect(last.err, "\"peak_memory_bytes\":3100000}");
    expect_no(last.err, "profile-unseen");
}

TEST(threads_lose_no_command)
{
    use_timed_driver("runs=late");
    log_timeline("profile,timeline");
    play("threads");
    expect(contents("timeline.json"), "\"kernel\":\"quick\",\"count\":2000,\"time_ns\":2048000,");
    assert_int_equal(occurrences(contents("timeline.json"), "\"cat\":\"kernel\""), 2000);
}

TEST(a_forked_child_reports_only_its_own_commands)
{
    skip_without_fork();
    use_timed_driver("");
    log_json("profile");
    play("forks");
    assert_int_equal(occurrences(last.err, "\"event\":\"profile\""), 2);
    assert_int_equal(occurrences(last.err, "\"event\":\"device-time\""), 2);
    expect(last.err, "\"kernel\":\"planted\",\"count\":1,");
    expect(last.err, "\"kernel\":\"quick\",\"count\":7,");
}

TEST(memory_stays_bounded_without_any_wait)
{
    skip_if(target_is("windows") || target_is("sanitized") || target_is("emulated"),
            "memory cannot be measured here");
    use_timed_driver("");
    log_json("profile");
    play("endless", "200000");
    expect(last.err, "\"count\":200000,");
    assert_true(number_after(last.out, "growth: ") < 2000);
}

/* The program cannot tell */

/* The fake's count of waits is part of the output. */
static void expect_no_difference(const char *scene, const char *pause_ms)
{
    set("OCL_ICD_DEBUG", NULL);
    play(scene, pause_ms);
    const char *plain = last.out;
    log_json("profile");
    play(scene, pause_ms);
    expect(last.err, "\"event\":\"device-time\"");
    assert_string_equal(last.out, plain);
}

TEST(queues_and_events_look_as_they_would_have)
{
    const char *drivers[] = {"", "runs=late", "times=always,lists=dropped", "profiling=none"};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        use_timed_driver(drivers[i]);
        expect_no_difference("observer", "0");
    }
}

TEST(changed_properties_and_queues_on_the_device_look_as_they_would_have)
{
    use_timed_driver("");
    expect_no_difference("rare_queues", "0");
    expect(last.err, "\"kernel\":\"quick\",\"count\":4,\"time_ns\":4096,");
}

TEST(a_destructor_callback_comes_without_a_further_call)
{
    use_timed_driver("");
    expect_no_difference("destructor", "0");
    expect(last.out, "the context is gone");
}

TEST(an_event_is_left_alone_while_its_callback_runs)
{
    use_timed_driver("");
    expect_no_difference("callback", "0");
    expect(last.err, "\"kernel\":\"planted\",\"count\":1,");
}

TEST(the_exit_does_not_wait_for_a_command)
{
    use_timed_driver("");
    expect_no_difference("abandoned", "0");
    expect(last.out, "asked to wait 0 times");
    skip_if(target_is("windows"),
            "Windows ends all other threads before the exit, so there is no last sweep");
    expect(last.err, "\"kernel\":\"quick\",\"count\":5,");
    expect(rest_of_line(last.err, "\"kernel\":\"planted\",\"count\":0,"), "\"unfinished\":1");
}

/* The timeline */

struct slice {
    double start, end;
};

static struct slice slice_of(const char *line)
{
    double start = number_after(line, "\"ts\":");
    return (struct slice){start, start + number_after(line, "\"dur\":")};
}

/* In the scene `waits`, commands run in the order of their calls, and a wait covers all before it. */
static void expect_commands_within_their_calls(const char *timeline)
{
    enum { COMMANDS = 52 };
    const double rounding = 0.002;
    struct slice bounds[COMMANDS], runs[COMMANDS];
    size_t enqueued = 0, awaited = 0, drawn = 0;
    for (char *line = strtok(format("%s", timeline), "\n"); line; line = strtok(NULL, "\n")) {
        bool is_call = strstr(line, "\"cat\":\"call\"");
        if (is_call && strstr(line, "clEnqueue") && enqueued < COMMANDS)
            bounds[enqueued++].start = slice_of(line).start;
        while (is_call && awaited < enqueued &&
               (strstr(line, "Finish") || strstr(line, "Wait") || strstr(line, "Read")))
            bounds[awaited++].end = slice_of(line).end;
        if (!is_call && strstr(line, "\"ph\":\"X\"") && drawn < COMMANDS)
            runs[drawn++] = slice_of(line);
    }
    assert_true(awaited == COMMANDS && drawn == COMMANDS);
    for (size_t i = 0; i < awaited && i < drawn; i++)
        assert_true(runs[i].start > bounds[i].start && runs[i].end <= bounds[i].end + rounding);
    assert_int_equal(occurrences(timeline, "\"ph\":\"s\""), COMMANDS);
    assert_int_equal(occurrences(timeline, "\"ph\":\"f\""), COMMANDS);
}

TEST(commands_lie_between_their_enqueue_and_their_wait_whatever_the_clock)
{
    const char *drivers[] = {"", "runs=late", "clock=fast,runs=late", "clock=slow"};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        use_timed_driver(drivers[i]);
        put("timeline.json", "");
        log_timeline("timeline");
        play("waits");
        const char *timeline = contents("timeline.json");
        assert_memory_equal(timeline, "[\n", 2);
        expect(timeline, "\"name\":\"thread_name\",\"args\":{\"name\":\"queue#1 on Timed\"}");
        expect(timeline, "\"name\":\"planted\",\"args\":{\"time_ns\":2097152,\"global_size\":\"2048x1024\"");
        expect_no(timeline, "device-time");
        expect_commands_within_their_calls(timeline);
    }
}

TEST(commands_that_overlap_get_a_track_each)
{
    use_timed_driver("");
    log_timeline("timeline");
    play("unordered");
    expect(contents("timeline.json"), "\"queue#2 (4) on Timed\"");
}

TEST(a_timeline_beside_a_log_of_text_has_a_file_of_its_own)
{
    use_timed_driver("times=useless");
    set("OCL_ICD_DEBUG", "timeline");
    play("planted");
    expect(last.err, "note: planted is not drawn: the driver of Timed gives no useful times for it");
    const char *timeline =
        contents(format("clutch-timeline-%.0f.json", number_after(last.err, "clutch-timeline-")));
    expect(timeline, "\"name\":\"clEnqueueNDRangeKernel\",\"args\":{\"kernel\":\"planted\"}");
    expect(timeline, "planted is not drawn");
    expect_no(timeline, "\"cat\":\"kernel\"");
}

TEST(a_killed_run_keeps_what_ended_while_it_hung)
{
    skip_if(target_is("windows"), "Windows has no signals");
    use_timed_driver("runs=late");
    log_timeline("timeline");
    run_built("profiled", "killed", format("%d", SIGKILL));
    expect_status(128 + SIGKILL);
    assert_int_equal(occurrences(contents("timeline.json"), "\"cat\":\"kernel\",\"name\":\"quick\""), 5);
}

/* Saved programs */

TEST(a_folder_that_cannot_take_programs_is_named_once)
{
    use_timed_driver("");
    put("taken", "");
    set("OCL_ICD_DEBUG", "profile");
    set("OCL_ICD_PROFILE_PROGRAMS", "@/taken");
    play("wasteful");
    assert_int_equal(occurrences(last.err, "problem: cannot save a program as "), 1);
}

/* pocl */

TEST(on_pocl_the_times_are_the_drivers_own)
{
    use_pocl();
    log_json("profile");
    play("self_timed");
    expect(last.err, format("\"kernel\":\"planted\",\"count\":5,\"time_ns\":%.0f,",
                            number_after(last.out, "own time: ")));
}

TEST(on_pocl_the_checkers_own_commands_are_not_counted)
{
    use_pocl();
    log_json("check,sync,profile");
    play("planted");
    assert_int_equal(occurrences(last.err, "\"event\":\"device-time\""), 4);
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueReadBuffer\",\"count\":3,"), "\"bytes\":48,");
    expect(last.err, "\"peak_memory_bytes\":100000}");
}

TEST(on_pocl_a_command_buffer_has_a_row_with_its_kernels)
{
    use_pocl();
    log_json("profile");
    run_built("profiled", "command_buffer");
    expect_status(0);
    skip_if(strstr(last.out, "the driver lacks"), "this pocl has no command buffers");
    expect(last.err, "\"command\":\"clEnqueueCommandBufferKHR of quick, planted\",\"count\":2,");
    /* The driver's own figure is under a microsecond, for two million work-items. */
    assert_true(number_after(last.err, "\"worst_ns\":") > 50000);
    play("command_buffer", "1");
    expect(last.err, "\"untimed\":1,");
    expect(last.err, ": busy for at least ");
}

TEST(on_pocl_the_program_cannot_tell)
{
    skip_if(target_is("instrumented"),
            "the fake driver plays the same scenes, and pocl is slow to start here");
    use_pocl();
    expect_no_difference("destructor", "0");
    expect_no_difference("callback", "0");
}

TEST(on_pocl_commands_lie_between_their_enqueue_and_their_wait)
{
    use_pocl();
    log_timeline("timeline");
    play("waits");
    expect_commands_within_their_calls(contents("timeline.json"));
}

TEST(on_pocl_every_kind_of_command_memory_and_build_is_counted)
{
    use_pocl();
    log_json("profile");
    set("OCL_ICD_PROFILE_PROGRAMS", "saved");
    play("variety");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueWriteImage\",\"count\":1,"), "\"bytes\":65536,");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueFillBuffer\",\"count\":1,"), "\"bytes\":4096,");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueCopyBuffer\",\"count\":1,"), "\"bytes\":2000,");
    expect(rest_of_line(last.err, "\"command\":\"clEnqueueMapBuffer\",\"count\":1,"), "\"bytes\":500,");
    expect(last.err, "\"command\":\"clEnqueueUnmapMemObject\",\"count\":1,");
    expect_no(last.err, "Barrier");
    expect(last.err, "\"builds\":5,");
    expect(last.err, "\"peak_memory_bytes\":1165536}");

    set("LD_LIBRARY_PATH", NULL);
    shell("ls saved; cat saved/*.cl saved/*.options saved/*.log");
    assert_int_equal(occurrences(last.out, ".cl\n"), 1);
    assert_int_equal(occurrences(last.out, ".options\n"), 4);
    assert_int_equal(occurrences(last.out, ".log\n"), 4);
    expect(last.out, "+= 1; }\nkernel void planted");
    expect(last.out, "-DROUNDS=undeclared");
    expect(last.out, "use of undeclared identifier");
}

TEST(the_layer_profiles_under_the_systems_loader)
{
    skip_if(target_is("cross") || target_is("instrumented") || access(SYSTEM_LOADER, R_OK) != 0,
            "this needs the system's loader, and a layer that it can load");
    use_timed_driver("");
    log_json("profile");
    set("LD_PRELOAD", SYSTEM_LOADER);
    set("OPENCL_LAYERS", "^/lib/libclutch-tools.so");
    play("planted");
    assert_int_equal(occurrences(last.err, PLANTED_ROW), 1);
}
