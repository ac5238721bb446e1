/* Libraries that export OpenCL and are no ICDs, by the stand-in of tests/plain. */
#include "test_command.h"

/* The stand-in, as the driver NAME, in front of a fake driver with these options. */
static void add_plain(const char *name, const char *options)
{
    put_fake("driver", format("lib/%s-target.so", name), format("name=%s,%s", name, options));
    put_fake("stand_in", format("lib/%s.so", name), format("target=@/lib/%s-target.so", name));
    put(format("vendors/%s.icd", name), format("@/lib/%s.so", name));
}

static void add_plain_pocl(void)
{
    need_pocl();
    skip_if(target_is("sanitized"), "pocl is not instrumented");
    must("echo ^/lib/icd-vendors/$(tail -n 1 ^/lib/icd-vendors/pocl.icd)");
    put_fake("stand_in", "lib/board.so", format("target=%.*s", (int)strcspn(last.out, "\n"), last.out));
    set("OCL_ICD_VENDORS", "@/lib/board.so");
}

TEST(a_plain_library_serves_alone_and_no_handle_is_read)
{
    add_plain("board", "devices=gc");
    expect_platforms("board");
    expect(last.out, "board=loaded");
    client("plain_handles");
    client("defaults");
    expect(last.out, "default: board\ncontext: board/g0\ndevice: board/g0\n");
    client("null_handles");
    set("OCL_ICD_VISIBLE_DEVICES", "cpu");
    client("devices");
    expect(last.out, "devices: board/c1\n");
}

TEST(it_gives_way_to_any_icd_with_a_device_and_replaces_those_without)
{
    add_plain("board", "");
    add_driver("empty", "devices=-");
    expect_platforms("board");
    add_driver("later", "");
    expect_platforms("later empty");
    expect(last.out, "board=not-needed");
    set("OCL_ICD_SELECT", "board");
    expect_platforms("board");
}

TEST(the_first_with_a_device_is_the_only_one)
{
    add_plain("a", "devices=-");
    add_driver("empty", "devices=-");
    expect_platforms("empty");
    expect(last.out, "a=no-platform");
    add_plain("b", "");
    add_plain("c", "");
    expect_platforms("b");
    expect(last.out, "c=not-needed");
}

TEST(adding_at_run_time_never_mixes_it_with_an_icd)
{
    add_plain("board", "");
    add_driver("icd", "");
    static const char *const cases[][4] = {{"nothing", "board", "added: 0 loaded", "platforms: board\n"},
                                           {"board", "icd", "added: -1001 not-needed", "platforms: board\n"},
                                           {"icd", "board", "added: -1001 not-needed", "platforms: icd\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set("OCL_ICD_VENDORS", format("@/lib/%s.so", cases[i][0]));
        client("add", format("@/lib/%s.so", cases[i][1]));
        expect(last.out, cases[i][2]);
        expect(last.out, cases[i][3]);
    }
}

TEST(tracing_layers_and_probing_work_on_it)
{
    add_plain("a", "crash=clGetDeviceIDs");
    add_plain("board", "");
    put_fake("layer", "layer.so", "name=layer,slots=40");
    set("OPENCL_LAYERS", "@/layer.so");
    set("OCL_ICD_PROBE", "1");
    set("OCL_ICD_DEBUG", "all");
    client("work");
    expect(last.err, "a.so (OCL_ICD_VENDORS): crashed");
    expect(last.err, "board (no ICD) lacks");
    expect(last.err, "call: clEnqueueNDRangeKernel(command_queue=queue#1, kernel=kernel#1 \"saxpy\"");
    client("route");
    expect(last.out, "layer>driver");
}

TEST(the_systems_own_library_is_the_last_resort_and_can_be_chosen)
{
    add_plain("framework", "");
    unlink("vendors/framework.icd");
    move_loader("system");
    copy("^/tests/libloader_with_framework.so", "system/libOpenCL.so.1");
    set("FAKE_FRAMEWORK", "@/lib/framework.so");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("OCL_ICD_DISABLE", "nvidia");
    expect_platforms("framework");
    add_driver("pocl", "");
    expect_platforms("pocl");
    expect(last.out, "apple=not-needed");
    set("OCL_ICD_SELECT", "apple");
    expect_platforms("framework");
    set("OCL_ICD_SELECT", NULL);
    set("OCL_ICD_VENDORS", "apple.icd");
    expect_platforms("framework");
}

static void need_command(void)
{
    skip_if(access(here("^/bin/clutch"), X_OK) != 0 || target_is("emulated") || target_is("sanitized"),
            "this build has no command that can run programs");
}

TEST(the_command_adds_it_and_passes_it_over_when_it_is_sick)
{
    need_command();
    add_plain("apple", "devices=g");
    clutch("doctor", "--strict", "--require", "gpu");
    expect_status(0);
    clutch("add", "lib/apple.so");
    expect_status(0);
    add_driver("pocl", "");
    clutch("run", "--healthy", "--select", "apple", "--", "^/bin/client", "list");
    expect(last.out, "platforms: apple\n");
    add_plain("apple", "devices=g,fail=clBuildProgram");
    clutch("run", "--healthy", "--select", "apple", "--", "^/bin/client", "list");
    expect(last.out, "platforms: pocl\n");
}

TEST(real_kernels_run_on_it_checked_and_profiled)
{
    static const char *const scenarios[] = {"buffers", "images", "events", "svm", "compile_and_link"};
    add_plain_pocl();
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        client(scenarios[i]);
        expect(last.out, "driver: no ICD");
    }
    set("OCL_ICD_DEBUG", "check,profile");
    client("number_like_a_handle");
    assert_int_equal(occurrences(last.err, " cause: "), 1);
    expect(last.err, "[used-after-release]");
    expect(last.err, " put");
}

TEST(pyopencl_and_clinfo_run_on_it)
{
    add_plain_pocl();
    shell("command -v clinfo && /usr/bin/python3 -c 'import pyopencl'");
    skip_if(last.status != 0, "it needs clinfo and Debian's pyopencl");
    set("OCL_ICD_DEBUG", "discovery");
    must("clinfo");
    expect(last.out, "Preferred work group size multiple (kernel)");
    must("/usr/bin/python3 -c 'import numpy, pyopencl as cl, pyopencl.array as a\n"
         "queue = cl.CommandQueue(cl.create_some_context(False))\n"
         "assert queue.int_ptr < 100 and ((a.to_device(queue, numpy.arange(9)) * 3).get() == numpy.arange(9) "
         "* 3).all()'");
    expect(last.err, "it is no ICD");
}
