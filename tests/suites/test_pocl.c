/* The bundled pocl, on the default path of a machine that has no driver. */
#include "site.h"

static void use_bundled_pocl(void)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("OCL_ICD_DISABLE", "nvidia");
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0"); /* the driver's and LLVM's own */
}

static void compute(const char *scenario)
{
    use_bundled_pocl();
    client(scenario, "Portable");
    expect(last.out, "driver: ^/lib/icd-vendors/pocl/");
}

TEST(a_kernel_works_on_buffers)
{
    compute("buffers");
    assert_string_equal(last.err, "");
}

TEST(it_steps_back_when_another_driver_has_a_device)
{
    use_bundled_pocl();
    add_driver("gpu", "devices=g");
    expect_platforms("gpu");
    expect(last.out, "pocl=not-needed: it is a fallback");
}

TEST(a_kernel_works_on_images)
{
    compute("images");
}

TEST(events_order_commands_and_call_back)
{
    compute("events");
}

TEST(a_kernel_works_on_shared_virtual_memory)
{
    compute("svm");
}

TEST(programs_are_compiled_and_linked)
{
    compute("compile_and_link");
}

TEST(tracing_and_probing_change_no_result)
{
    set("OCL_ICD_DEBUG", "all");
    set("OCL_ICD_PROBE", "1");
    compute("images");
    expect(last.err, "bytes: 0 to devices, 1024 from devices");
    expect(last.err, "leaks: 0 objects");
}

TEST(mistakes_are_explained)
{
    set("OCL_ICD_DEBUG", "errors");
    compute("mistakes");
    expect(last.err, "undeclared identifier 'undeclared_name'");
    expect(last.err, "build-options: | -DWIDTH=4");
    expect(last.err, "argument 1 of kernel \"scale\" is declared as `uint k`, and was given 8 bytes");
    expect(last.err, "kernel \"scale\" has 2 arguments");
    expect(last.err, "the driver returned no program");
    expect(last.err, "called from play_mistakes+");
}

static void run_pyopencl(const char *words, const char *body)
{
    use_bundled_pocl();
    skip_if(target_is("sanitized"), "Python is not built with the sanitizer");
    run("/usr/bin/python3", "-c", "import pyopencl");
    skip_if(last.status != 0, "python3-pyopencl is not installed");
    set("OCL_ICD_DEBUG", format("discovery,%s", words));
    run("/usr/bin/python3", "-c",
        format("import numpy, pyopencl as cl\n"
               "context = cl.Context(cl.get_platforms()[0].get_devices())\n%s",
               body));
    expect(last.err, "discovery: Clutch " CLUTCH_VERSION " in ^/lib/");
}

TEST(a_pyopencl_syntax_error_is_clear_from_the_log)
{
    run_pyopencl("errors", "try: cl.Program(context, 'kernel void f(global int *v) { v[0] = 1 "
                           "}').build()\nexcept cl.Error: pass");
    expect(last.err, "= CL_BUILD_PROGRAM_FAILURE (-11), called from ");
    expect(last.err, "<module> at <string>:3");
    expect(strstr(last.err, "build-log: | "), ":1:40: expected ';' after expression");
}

TEST(a_pyopencl_argument_of_the_wrong_size_is_clear_from_the_log)
{
    run_pyopencl("errors", "kernel = cl.Program(context, 'kernel void fill(float x) {}').build().fill\n"
                           "try: kernel.set_arg(0, numpy.float64(1))\nexcept cl.Error: pass");
    expect(
        last.err,
        "\"fill\", arg_index=0, arg_size=8, arg_value=bytes:000000000000f03f) = CL_INVALID_ARG_SIZE (-51)");
}

TEST(a_pyopencl_leak_is_clear_from_the_log)
{
    run_pyopencl(
        "summary",
        "import ctypes\n"
        "freed, leaked = (cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for size in (111, 222))\n"
        "ctypes.pythonapi.Py_IncRef(ctypes.py_object(leaked))");
    expect(last.err, "leak: mem#2 (222 bytes) was never released; made by clCreateBuffer, called from ");
    expect_no(last.err, "111 bytes");
}

TEST(the_examples_work)
{
    use_bundled_pocl();
    run_built("example_kernel");
    expect_status(0);
    expect(last.out, "Loader: Clutch");
    expect(last.out, "All 1024 results are right");
    put("vendors/gone.icd", "@/gone.so");
    set("OCL_ICD_VENDORS", "@/vendors");
    run_built("example_why");
    expect_status(1);
    expect(last.out, "@/vendors/gone.icd: @/gone.so does not exist");
}
