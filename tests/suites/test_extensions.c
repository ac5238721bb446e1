/* The tools and extension functions. The layer that offers them, and the programs, are in tests/extensions.
 */
#include "site.h"

static void extend(const char *mode, const char *words)
{
    set("OPENCL_LAYERS", "^/tests/extender.fake");
    set("EXTENDER", mode);
    set("OCL_ICD_DEBUG", words);
}

static void use_pocl(const char *words)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    skip_if(target_is("thread"), "pocl's own threads are not instrumented");
    set("OCL_ICD_VENDORS", "^/lib/icd-vendors");
    set("POCL_CACHE_DIR", "^/tests/extensions-cache");
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0"); /* the driver's and LLVM's own */
    extend("usm", words);
}

static void expect_all(const char *const *parts)
{
    for (; *parts; parts++)
        expect(last.err, *parts);
}

#define EXPECT_ALL(...) expect_all((const char *const[]){__VA_ARGS__, NULL})

TEST(each_function_reaches_its_own_driver_with_its_arguments_and_is_traced)
{
    static const char *const cases[][2] = {{"9004,9002", "old"}, {"9005,9003", "new"}};
    add_driver("first", "");
    add_driver("second", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        extend(cases[i][0], "calls,errors,summary");
        client("every_extension_function", cases[i][1]);
        expect(last.out, format("calls: %d\n", occurrences(last.err, "= CL_OUT_OF_HOST_MEMORY (-6)") -
                                                   occurrences(last.err, "] error: ")));
        expect(last.err, "summary: clCommandCopyBufferRectKHR                      2 calls      2 failed");
    }
}

TEST(a_readable_page_does_not_vouch_for_the_next)
{
    add_driver("good", "");
    extend("9008,9005", "calls");
    client("list_into_a_hole");
    assert_int_equal(occurrences(last.err, "sync_point_wait_list=[0, unreadable]"), 2);
}

TEST(only_known_versions_of_command_buffers_are_wrapped)
{
    static const char *const cases[][3] = {
        {"9000,9000", "wrapped", "own"}, {"9008,9005", "wrapped", "wrapped"},
        {"9009,9005", "own", "own"},     {"400000,9003", "wrapped", "wrapped"},
        {"400000,400000", "own", "own"}, {"0,0", "own", "own"}};
    add_driver("good", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        extend(cases[i][0], "summary");
        client("look_up", "clCommandCopyBufferKHR", "clUpdateMutableCommandsKHR", "clMemFreeINTEL");
        expect(last.out, format("KHR: %s\nclUpdateMutableCommandsKHR: %s\nclMemFreeINTEL: wrapped",
                                cases[i][1], cases[i][2]));
        assert_int_equal(occurrences(last.err, "does not know the driver's version"),
                         occurrences(last.out, ": own"));
    }
    extend("9008,9005", NULL);
    client("look_up", "clMemFreeINTEL");
    expect(last.out, ": own");
}

TEST(passive_tools_do_not_ask_for_a_version)
{
    add_driver("good", "");
    extend("9008,9005", "calls,passive");
    client("look_up", "clCommandCopyBufferKHR", "clMemFreeINTEL");
    expect(last.out, "KHR: own\nclMemFreeINTEL: wrapped");
    expect(last.err, "`passive` forbids asking");
}

TEST(an_unknown_function_stays_the_drivers_and_is_reported_once)
{
    add_driver("good", "");
    extend("usm", "summary,check");
    client("look_up", "clEnqueueUnheardFAKE", "clGetUnheardFAKE", "clMemFreeINTEL");
    expect(last.out, "clEnqueueUnheardFAKE: own");
    assert_int_equal(
        occurrences(last.err, "unknown: calls of clEnqueueUnheardFAKE go straight to the driver"), 1);
    assert_int_equal(occurrences(last.err, "unknown: "), 2);
    assert_int_equal(occurrences(last.err, "extension functions not checked"), 1);
    expect(last.err, "looked up clEnqueueUnheardFAKE, and Clutch does not know this function; the rules");
    extend("usm", "profile");
    client("look_up", "clEnqueueUnheardFAKE");
    expect(last.err, "clEnqueueUnheardFAKE");
    extend("usm", "errors");
    client("look_up", "clEnqueueUnheardFAKE");
    assert_string_equal(last.err, "");
}

TEST(unified_shared_memory_is_traced_counted_and_timed)
{
    use_pocl("calls,summary,profile");
    client("usm");
    EXPECT_ALL("size=4000, alignment=0) = CL_SUCCESS, result=svm#1 <",
               "call: clEnqueueMemFillINTEL(command_queue=queue#1, svm_ptr=svm#1, pattern=bytes:01000000",
               "param_name=CL_MEM_ALLOC_SIZE_INTEL, param_value_size=", "param_value=4000", "4000 copied",
               "leaks: 0 objects", "clEnqueueMemcpyINTEL   4.00 kB", "peak device memory 8.00 kB");
}

TEST(a_command_buffer_is_traced_and_timed)
{
    use_pocl("calls,summary,profile");
    client("command_buffer");
    EXPECT_ALL("clCreateCommandBufferKHR(num_queues=1, queues=[queue#1], properties=NULL) = CL_SUCCESS, "
               "result=command_buffer#1",
               "enter: clCommandNDRangeKernelKHR(command_buffer#1, NULL, kernel#1 \"add\")",
               "sync_point_wait_list=[1]", "enter: clEnqueueCommandBufferKHR(command_buffer#1)", "100.0%",
               "leaks: 0 objects");
}

TEST(correct_programs_draw_nothing_from_check)
{
    static const char *const programs[] = {"usm", "command_buffer", "command_buffer_alone"};
    use_pocl("check");
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        client(programs[i]);
        expect_no(last.err, "cause: ");
        expect_no(last.err, "error: ");
        expect_no(last.err, "extension functions not checked");
    }
}

TEST(failures_of_unified_shared_memory_are_explained)
{
    use_pocl("errors");
    client("usm_mistakes", "all");
    EXPECT_ALL("alignment is 24, which is not a power of two [svm-allocation]", "[empty-buffer]",
               "4004 bytes of src_ptr, from 0 to 4004, go past the end of svm#1, an allocation of 4000 bytes "
               "[usm-pointer]",
               "(CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL is 0) [usm-not-offered]",
               "are 4 bytes apart [svm-copy-overlap]",
               "the pointer is 8 bytes into svm#1, and only its start can be freed [usm-free]",
               "the pointer is svm#1, which the program has already freed [usm-free]",
               "arg_value is svm#1, which the program has already freed [usm-pointer]");
    expect_no(last.err, "[driver-refused]");
}

TEST(check_finds_what_goes_past_unified_shared_memory)
{
    use_pocl("check");
    client("usm_overruns");
    EXPECT_ALL("dst_ptr covers bytes 4 to 4004 of svm#1, which has 4000 bytes [svm-out-of-bounds]",
               "[write-past-buffer]");
}

TEST(failures_of_command_buffers_are_explained)
{
    use_pocl("errors");
    client("command_buffer_mistakes");
    EXPECT_ALL(
        "go past the end of mem#1, a buffer of 4000 bytes [out-of-bounds]",
        "command_buffer#1 is still recording; call clFinalizeCommandBufferKHR first [command-buffer-state]",
        "command_buffer#1 has been finalized already [command-buffer-state]",
        "num_queues is 2, but command_buffer#1 was made for 1 [command-buffer-queue-count]",
        "but command_buffer#1 was recorded for queue#1, which has 0 [command-buffer-queue]");
    /* Newer versions of pocl can change a recorded launch, and so give a handle. */
    if (strstr(last.err, "mutable_handle=ptr) = CL_INVALID_VALUE"))
        expect(last.err, "the device lacks cl_khr_command_buffer_mutable_dispatch [mutable-handle]");
    expect_no(last.err, "[driver-refused]");
    use_pocl("check");
    client("command_buffer_mistakes", "checked");
    expect(last.err, "but sync_point_wait_list is NULL [sync-points]");
}
