/* OCL_ICD_DEBUG. */
#include "site.h"

static void trace(const char *words, const char *driver_options)
{
    add_driver("good", driver_options);
    set("OCL_ICD_DEBUG", words);
}

/* Python's parser is the independent reader. `check` sees the parsed events as `e`. */
static void expect_of_json(const char *path, const char *check)
{
    run("python3", "-c",
        format("import json, sys\n"
               "text = open(sys.argv[1], encoding='utf-8').read()\n"
               "e = json.loads(text.rstrip().rstrip(',') + ']') if text[0] == '[' else [json.loads(l) for l "
               "in text.splitlines()]\n"
               "assert %s, text[-3000:]",
               check),
        path);
    expect_status(0);
}

TEST(passive_tools_leave_the_driver_the_programs_calls_alone)
{
    static const char *const faults[] = {"clBuildProgram", "clSetKernelArg", "clCreateSubDevices",
                                         "clSVMAlloc"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        trace(NULL, format("echo=1,fail=%s", faults[i]));
        client("work");
        const char *untraced = last.out;
        set("OCL_ICD_DEBUG", "errors,calls,summary,passive");
        client("work");
        assert_string_equal(last.out, untraced);
        expect(last.err, format("error: %s(", faults[i]));
        set("OCL_ICD_DEBUG", "errors");
        client("work");
        assert_string_not_equal(last.out, untraced);
    }
    trace("errors,passive", "");
    client("wild_pointers");
    expect(last.err, "= FAILED");
    expect(last.err, "[null-handle]");
}

TEST(a_working_driver_is_no_problem)
{
    trace("problems,errors", "");
    client("work");
    assert_string_equal(last.err, "");
}

TEST(discovery_names_each_folder_file_and_verdict)
{
    trace("", "");
    put("vendors/gone.icd", "@/gone.so");
    set("OCL_ICD_ENABLE_TRACE", "True");
    client("list");
    expect(last.err, "discovery: folder @/vendors (OCL_ICD_VENDORS): searched: 2 .icd files");
    expect(last.err, "gone.icd -> @/gone.so (OCL_ICD_VENDORS): missing-library: ");
    expect(last.err, "good.icd -> @/lib/good.so (OCL_ICD_VENDORS): loaded: 1 platform");
    expect(last.err, "platform: 0 is \"good\"");
}

TEST(the_bit_mask_means_what_it_does_in_ocl_icd)
{
    static const char *const signs[] = {"problem: ", "discovery: ", "call: ", "table: "};
    trace("", "");
    put("vendors/gone.icd", "@/gone.so");
    for (unsigned bit = 0; bit < COUNT_OF(signs); bit++) {
        set("OCL_ICD_DEBUG", format("%u", 1U << bit));
        client("list");
        expect(last.err, signs[bit]);
        expect_no(last.err, signs[bit == 3 ? 2 : 3]);
    }
}

TEST(errors_alone_explains_a_missing_platform)
{
    put("vendors/gone.icd", "@/gone.so");
    set("OCL_ICD_DEBUG", "errors");
    client("list");
    expect(last.err, "= CL_PLATFORM_NOT_FOUND_KHR (-1001)");
    expect(last.err, "missing-library");
}

TEST(calls_are_decoded)
{
    static const char *const lines[] = {
        "enter: clEnqueueNDRangeKernel(queue#1, kernel#1 \"saxpy\")\n",
        "work_dim=2, global_work_offset=NULL, global_work_size=[8, 2], local_work_size=NULL, "
        "num_events_in_wait_list=0, event_wait_list=NULL) = CL_SUCCESS, event=event#1 <",
        "event_wait_list=[event#1]) = CL_SUCCESS <",
        "device_type=CL_DEVICE_TYPE_ALL, num_entries=1) = CL_SUCCESS, devices=[device#1]",
        "param_name=CL_DEVICE_TYPE, param_value_size=8) = CL_SUCCESS, param_value=CL_DEVICE_TYPE_CPU",
        "param_value=\"good/c0\"",
        "properties=[CL_QUEUE_PROPERTIES=CL_QUEUE_PROFILING_ENABLE]) = CL_SUCCESS, result=queue#2",
        "properties=[CL_DEVICE_PARTITION_EQUALLY, 2]",
        "strings=[\"kernel void saxpy() {}\"], lengths=[22]",
        "flags=CL_MEM_READ_ONLY|CL_MEM_ALLOC_HOST_PTR, size=4096, host_ptr=NULL) = CL_SUCCESS, result=mem#2",
        "arg_value=mem#1)",
        "arg_size=4, arg_value=bytes:07000000)",
        "image_format={order=CL_RGBA, type=CL_UNORM_INT8}, image_desc={type=CL_MEM_OBJECT_IMAGE2D_ARRAY, "
        "width=4, height=2, array_size=3}",
        "buffer_create_info={origin=16, size=32}",
        "svm_pointer=svm#1)",
        "call: clReleaseKernel(kernel=kernel#2 \"saxpy\") = CL_SUCCESS",
    };
    trace("calls", "");
    client("work");
    expect(last.out, "result: 4\n");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        expect(last.err, lines[i]);
}

TEST(two_runs_differ_only_in_their_times)
{
    trace("calls", "");
    for (int i = 0; i < 2; i++) {
        set("OCL_ICD_DEBUG_FILE", format("@/log%d", i));
        client("work");
    }
    shell("for i in 0 1; do sed -E 's/^[^]]*. //; s/ <[0-9.]+ us>$//' log$i > plain$i; done; cmp plain0 "
          "plain1");
    expect_status(0);
    expect(contents("plain0"), "\ncall: clFinish(command_queue=queue#1) = CL_SUCCESS\n");
}

TEST(a_crash_in_the_driver_leaves_its_call_as_the_last_line)
{
    trace("calls", "crash=clEnqueueReadBuffer");
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "perfetto");
    run_built("client", "work");
    expect_our_loader();
    assert_int_not_equal(last.status, 0);
    expect_of_json("log", "(e[-1]['ph'], e[-1]['name']) == ('B', 'clEnqueueReadBuffer') and "
                          "[x['ph'] for x in e[:-1]] == ['B', 'E'] * (len(e) // 2) and [x['ts'] for x in e] "
                          "== sorted(x['ts'] for x in e)");
}

TEST(a_failed_build_shows_its_caller_options_and_log)
{
    trace("errors", "fail=clBuildProgram,log=line 3: oops");
    client("work", "k", "-DN=1");
    expect(last.err, "= CL_BUILD_PROGRAM_FAILURE (-11), called from ");
    expect(last.err, "client");
    expect(last.err, "build-options: | -DN=1\n");
    expect(last.err, "build-log: | line 3: oops\n");
    assert_int_equal(occurrences(last.err, "error: "), 1);
    trace("errors", "fail=clBuildProgram");
    client("work");
    expect(last.err, "the driver's build log for device \"good/c0\" is empty");
}

TEST(a_failure_names_its_kernel)
{
    trace("errors", "fail=clSetKernelArg");
    client("work");
    expect(last.err,
           " \"saxpy\", arg_index=1, arg_size=4, arg_value=bytes:07000000) = CL_OUT_OF_RESOURCES (-5)");
}

TEST(the_summary_counts_calls_launches_bytes_and_leaks)
{
    trace("summary", "");
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("work");
    const char *log = contents("log");
    expect(log, "\"function\":\"clEnqueueNDRangeKernel\",\"calls\":2,\"failures\":0,");
    expect(log, "\"kernel\":\"saxpy\",\"launches\":2}");
    expect(log, "\"to_device\":96,\"from_device\":32,\"copied\":0,\"mapped\":0}");
    expect(log, "\"object\":\"mem#2\",\"size\":4096,\"references\":1,\"function\":\"clCreateBuffer\"");
    expect(log, "\"count\":1}");
    if (!target_is("windows")) /* whose programs have no symbols to read */
        expect(log, "\"symbol\":\"make_leak");
}

TEST(many_objects_are_all_accounted_for)
{
    trace("calls,summary", "");
    client("many_objects", "1500");
    expect(last.err, "event#16, ...])");
    expect(last.err, "clReleaseEvent(event=event#1500) = CL_SUCCESS");
    expect(last.err, "leaks: 0 objects");
}

TEST(tables_and_help_are_printed)
{
    trace("tables,help", "omit=clFlush");
    client("list");
    expect(last.err, "good (ICD1) lacks: clFlush clGetKernelSuggestedLocalWorkSize\n");
    expect(last.err, "good (ICD1) provides: clGetPlatformInfo ");
    expect(last.err, "help:   summary ");
    expect(last.err, "help:   OCL_ICD_VENDORS ");
}

TEST(foreign_text_stays_text)
{
    skip_if(target_is("windows"), "a Windows command line cannot carry arbitrary bytes");
    const char *nasty =
        "a\"\\\nclutch[1:1 0] forged\r::error::x \x1b[2J\xFF\xC2\x9B\xE2\x80\xAE\xE2\x80\xAC ##[error] "
        "##vso[task] \xC3\xA9";
    trace("all", "fail=clBuildProgram,log=::error::\x1b]0;x ##teamcity[y]");
    client("work", nasty, nasty);
    expect(last.err, "\"a\\\"\\\\\\nclutch[1:1 0] forged\\r::error::x \\x1b[2J\\xff\\x9b\\u202e\\u202c "
                     "\\x23#[error] \\x23#vso[task] \xC3\xA9\"");
    static const char *const dangers[] = {"\nclutch[1:1", "\r",  "\n::",   "\x1b",
                                          "\xFF",         "##[", "##vso[", "##teamcity["};
    for (size_t i = 0; i < COUNT_OF(dangers); i++)
        expect_no(last.err, dangers[i]);
    assert_int_equal(occurrences(last.err, "\n"), occurrences(last.err, "\nclutch[") + 1);

    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("work", nasty, nasty);
    expect_of_json("log",
                   "any(x.get('args', {}).get('kernel_name', '').startswith('a\"\\\\\\nclutch') for x in e)");
}

TEST(every_function_is_logged_as_valid_json)
{
    trace("all", "version=3.1");
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("every_entry_point");
    client("work");
    client("wild_pointers");
    expect_of_json("log", "len({x['function'] for x in e if x['event'] == 'call'}) == 149 and "
                          "len({x['function'] for x in e if x['event'] == 'error'}) == 144");
}

TEST(pointers_of_a_failed_call_are_not_trusted)
{
    static const char *const words[] = {"errors", "all"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        trace(words[i], "");
        client("wild_pointers");
        expect(last.err, "kernel_name=unreadable) = CL_INVALID_PROGRAM (-44)");
        expect(last.err, "clSVMAlloc(context=NULL, flags=0, size=1, alignment=0) = FAILED");
    }
}

TEST(lines_of_many_threads_stay_whole)
{
    trace("calls", "");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("race", "1");
    put_bytes("log", last.err, strlen(last.err));
    expect_of_json(
        "log", "len({x['tid'] for x in e}) == 17 and sum(x['function'] == 'clFinish' for x in e) == 2 * 161");
}

TEST(an_unwritable_file_sends_the_log_to_stderr)
{
    trace("calls", "");
    set("OCL_ICD_DEBUG_FILE", "@/no/such/folder");
    client("list");
    expect(last.err, "cannot write to @/no/such/folder");
    expect(last.err, "call: clFinish");
}

TEST(the_first_call_is_charged_with_the_start_of_the_drivers)
{
    trace("discovery,calls,summary", "");
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("list");
    /* The platforms are logged near the end of that start, on a clock that begins with it. */
    expect_of_json("log", "min(next(x['duration_ns'] for x in e if x['event'] == 'call'), "
                          "next(x['time_ns'] for x in e if x['event'] == 'summary')) >= "
                          "next(x['time'] for x in e if x['event'] == 'platform') * 1e9");
}

TEST(nothing_is_asked_about_an_object_whose_release_failed)
{
    trace("errors", "fail=clReleaseKernel,crash=clGetKernelInfo");
    client("failed_release");
    expect(last.err, "error: clReleaseKernel(kernel=kernel#1 \"saxpy\") = CL_OUT_OF_RESOURCES");
}

static void trace_on_linux(const char *words)
{
    needs_linux("signals, forks or descriptors");
    trace(words, "");
}

TEST(the_exit_does_not_wait_for_a_lock_whose_holder_cannot_go_on)
{
    static const char *const holders[] = {"handler", "thread"};
    trace_on_linux("calls,summary");
    skip_if(target_is("sanitized"),
            "ThreadSanitizer reports exit in a signal handler, and the lock that is given up");
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        client("exit_while_logging", holders[i]);
        expect(last.out, "leaks: 0 objects");
    }
}

TEST(the_exit_leaves_the_heap_alone)
{
    trace_on_linux("calls,errors,summary");
    skip_if(target_is("instrumented") || target_is("cross"), "it needs a plain, native build");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    set("LD_PRELOAD", "^/tests/failing_malloc.fake");
    client("exit_inside_malloc");
    expect(last.err, "302 objects still held");
    expect(last.err, "happened 2 more times");
}

TEST(the_log_stays_out_of_a_daemons_files)
{
    trace_on_linux("calls");
    make_folder("elsewhere");
    client("daemon");
    expect(last.err, "call: clFinish");
    set("OCL_ICD_DEBUG_FILE", "log");
    client("daemon");
    expect(contents("log"), "call: clFinish");
    set("OCL_ICD_DEBUG_FILE", "log-%p");
    client("daemon", "child");
    shell("cat log-*");
    expect(last.out, "call: clFinish");
    assert_int_equal(rmdir(here("@/elsewhere")), 0); /* a relative name keeps its first meaning */
    assert_int_equal(strspn(contents("own"), "x"), 3 * 258);
    assert_int_equal(strlen(contents("own")), 3 * 258);
}

TEST(a_child_that_is_forked_beside_failing_calls_can_load_libraries)
{
    trace_on_linux("errors");
    skip_if(target_is("sanitized") || target_is("emulated"),
            "sanitizers and qemu have locks of their own that a fork breaks");
    client("fork_beside_failures", "^/tests/helper.fake");
    assert_int_equal(occurrences(last.err, "error: clFlush"), 100);
}

TEST(a_failing_call_does_not_search_the_symbols_again)
{
    trace_on_linux("errors");
    client("reads_of_failures");
    skip_if(!strstr(last.out, "reads: "), "this kernel does not count a process's reads");
    expect(last.out, "reads: few\n");
}

TEST(the_log_goes_to_the_stderr_that_run_names)
{
    trace_on_linux("errors");
    skip_if(target_is("emulated"), "the client is started by a shell");
    /* The second client has lost the descriptor, and the third is told of another file. */
    shell("exec 7>kept; export CLUTCH_STDERR=7:$(stat -c %d:%i kept):$$ LD_LIBRARY_PATH=^/lib; "
          "client=^/bin/client\n"
          "$client wild_pointers; ($client wild_pointers 7>&-); CLUTCH_STDERR=7:1:1:$$ $client "
          "wild_pointers; true");
    assert_int_equal(occurrences(contents("kept"), "error: clSVMAlloc"), 2);
    assert_int_equal(occurrences(last.err, "error: clSVMAlloc"), 1);
}

TEST(the_tools_are_not_stacked_twice)
{
    trace_on_linux("calls,discovery");
    set("OPENCL_LAYERS", "^/lib/libclutch-tools.so");
    client("work");
    expect(last.err, "duplicate: ");
    assert_int_equal(occurrences(last.err, "call: clSVMAlloc"), 1);
}

TEST(the_layer_works_under_the_systems_loader)
{
    trace_on_linux("calls,summary");
    skip_if(target_is("cross") || target_is("sanitized") || access(SYSTEM_LOADER, R_OK) != 0,
            "there is no other loader that this build's programs can use");
    set("LD_PRELOAD", SYSTEM_LOADER);
    set("OCL_ICD_DEBUG_FILE", "@/log");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    run_built("client", "work");
    assert_int_not_equal(access(here("@/log"), R_OK), 0);
    set("OPENCL_LAYERS", "^/lib/libclutch-tools.so");
    run_built("client", "work");
    expect_status(0);
    expect(last.out, "loader: " SYSTEM_LOADER);
    expect(contents("log"), "\"kernel\":\"saxpy\",\"launches\":2}");
    expect(contents("log"), "\"object\":\"mem#2\",\"size\":4096");
    assert_int_equal(occurrences(contents("log"), "\"event\":\"leaks\""), 1);
}

TEST(the_layer_takes_a_short_table_and_complains_of_bad_settings)
{
    trace_on_linux("errors,nonsense");
    set("OCL_ICD_DEBUG_FILE", "@/no/such/folder");
    client("old_loader", "^/lib/libclutch-tools.so");
    expect(last.out, "layer: Clutch tools\n");
    expect(last.err, "error: clGetPlatformInfo(platform=NULL, param_name=CL_PLATFORM_NAME");
    expect(last.err, "\"nonsense\" in OCL_ICD_DEBUG is ignored");
    expect(last.err, "cannot write to @/no/such/folder");
}
