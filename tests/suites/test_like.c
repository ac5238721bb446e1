/* The bundled pocl stands in for smaller devices. The jobs are in tests/like. */
#include "site.h"

static void like(const char *profiles)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    set("OCL_ICD_VENDORS", "^/lib/icd-vendors/pocl.icd");
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0"); /* the driver's and LLVM's own */
    set("POCL_MAX_PTHREAD_COUNT", "1");
    set("OCL_ICD_CHECK_KERNELS", "none");
    set("CLUTCH_REWRITER", "@/no-rewriter");
    set("OCL_ICD_LIKE", profiles);
}

static void with_rewriter(void)
{
    skip_if(access(here("^/bin/clutch-rewrite"), X_OK) != 0, "this build has no rewriter");
    set("CLUTCH_REWRITER", "^/bin/clutch-rewrite");
}

#define job(...) (run_built("like_jobs", __VA_ARGS__), expect_no(last.out, "failed: "), expect_status(0))

TEST(queries_give_the_smaller_of_the_real_answer_and_the_profiles)
{
    like("apple");
    job("ask");
    expect(last.out, "type 4, gpus 1, cpus 0\ngroup 256, sides 256 256 256\nlocal 32768\n");
    expect(last.out, "alignment 32768\narguments 1024\nfp64 0 0\nimages 1 1\nsvm 0\ndevice OpenCL 1.2\n");
    expect(last.out, " like apple\n");
    expect(last.out, "cl_khr_byte_addressable_store/1");
    expect(last.out, "platform OpenCL 1.2\n");
    expect_no(last.out, "_fp64");
    expect_no(last.out, "OpenCL C/3");
    expect_no(last.out, "constant 1073741824");
    expect_no(last.out, "cl_APPLE");
    assert_string_equal(strstr(last.err, "cause") ? last.err : "", "");
}

TEST(several_profiles_give_the_least_of_them)
{
    like("nvidia");
    job("ask");
    expect(last.out, "group 1024, sides 1024 1024 64\nlocal 49152\nconstant 65536\nalignment 4096\n");
    expect(last.out, "fp64 1 1\nimages 1 1\nsvm 1\ndevice OpenCL 3.0\n");
    expect(last.out, "OpenCL C/3");
    expect_no(last.out, "__opencl_c_atomic");
    like("nvidia,minimum");
    job("ask");
    expect(last.out, "group 1, sides 1 1 1\nlocal 32768\nconstant 65536\nalignment 4096\n");
    expect(last.out, "fp64 0 0\nimages 0 0\nsvm 0\n");
}

TEST(opencl_2_is_not_claimed_for_a_device_that_lacks_part_of_it)
{
    like("amd");
    job("ask");
    expect(last.out, "svm 3\ndevice OpenCL 1.2\n");
    expect(last.out, "platform OpenCL 2.0\n");
}

static void expect_refusals(void)
{
    job("exceed");
    assert_string_equal(last.out, "group -54\nrequired -54\nside -55\nlocal -5\nconstant -5\nnine "
                                  "-5\nsub-buffer -13\nbuffer 0\nimage 0\nqueue -35\nnewer -59\nfine 0\n");
    expect(last.err, "stage is launched in work-groups of 257 work-items, and apple allows at most 256 "
                     "(CL_DEVICE_MAX_WORK_GROUP_SIZE) [work-group-too-large]");
    expect(last.err, "fixed is launched in work-groups of 512 work-items");
    expect(last.err, "local_work_size[2] is 65, and nvidia allows at most 64 there");
    expect(last.err, "stage needs 32769 bytes of local memory, and apple has 32768");
    expect(last.err, "takes 32769; it would fail on apple and adreno [local-memory]");
    expect(last.err, "of 65537 bytes, and nvidia allows at most 65536 (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE); "
                     "it would fail on nvidia and adreno");
    expect(last.err,
           "nine has 9 constant arguments, and adreno allows at most 8 (CL_DEVICE_MAX_CONSTANT_ARGS) [");
    expect(last.err, "not a multiple of 4096, as apple needs");
    expect(last.err, "apple does not offer CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    expect(last.err, "clCreateCommandQueueWithProperties came with OpenCL 2.0, and apple has OpenCL 1.2");
    assert_int_equal(occurrences(last.err, "cause: "), 10);
}

TEST(a_call_past_a_limit_fails_and_its_cause_names_the_profiles)
{
    like("nvidia,apple,adreno");
    expect_refusals();
    set("OCL_ICD_DEBUG", "check");
    expect_refusals();
    set("OCL_ICD_DEBUG", NULL);
    like("minimum");
    job("exceed");
    expect(last.out, "buffer -61\nimage -59\n");
    expect(last.err, "is 134217729 bytes, and minimum allocates at most 134217728");
    expect(last.err, "minimum has no images");
    like("mali");
    job("exceed");
    expect(last.out, "group 0\n");
    expect(last.out, "side 0\nlocal -5\nconstant 0\n");
    expect(last.out, "newer 0\nfine 0\n");
    expect(last.err, "mali does not offer CL_MEM_SVM_FINE_GRAIN_BUFFER");
}

TEST(a_program_that_asks_first_is_not_accused)
{
    like("portable");
    set("OCL_ICD_DEBUG", "check");
    job("adapt");
    assert_string_equal(last.out, "asked 0\nopen 0\ntold 256, got 200\n");
    expect_no(last.err, "cause: ");
}

static const char takes_double[] =
    "#define REAL double\n\nkernel void gain(global float *v)\n{\n    REAL by = 2;\n    *v *= by;\n}\n";

TEST(a_double_fails_the_build_with_its_line)
{
    like("nvidia,mali,apple");
    with_rewriter();
    job("build", takes_double, "-DUNUSED");
    expect(last.out, "status -11, state -2\nlog: <source>:5: error: ");
    expect(last.out, "    REAL by = 2;\n");
    assert_int_equal(occurrences(last.out, "called back"), 1);
    expect(last.err, "the build would fail on mali and apple: line 5: ");
    expect(last.err, "in gain at <source>:5");
    assert_int_equal(occurrences(last.err, "cause: "), 1);
}

TEST(without_the_rewriter_a_build_is_counted_as_not_checked)
{
    like("portable");
    job("build", takes_double, "");
    expect(last.out, "status 0, state 0\n");
    expect(last.err, "builds for another device not checked");
    job("build", "kernel void k() {}", "-cl-std=CL3.0");
    expect(last.out, "status -11, state -2\n");
    expect(last.err, "the options ask for OpenCL C 3.0, and portable has 1.2");
}

TEST(the_real_build_sees_the_profiles_macros)
{
    like("apple");
    with_rewriter();
    job("build",
        "\xEF\xBB\xBF#if defined cl_khr_fp64 || defined __opencl_c_fp64 || __OPENCL_VERSION__ > 120\n"
        "kernel void wide(double x) {}\n#elif defined cl_khr_byte_addressable_store && __LINE__ == 3\n"
        "kernel void narrow(global float *x) { *x *= 0.5; }\n#endif\n",
        "");
    expect(last.out, "kernels: narrow\n");
    expect_no(last.err, "cause: ");
}

TEST(a_missing_extension_or_a_newer_language_fails_the_build)
{
    like("portable");
    with_rewriter();
    job("build", "kernel void k(global long *n)\n{\n    atom_add(n, 1L);\n}\n", "");
    expect(last.err, "the build would fail on portable: line 3: ");
    job("build", "int first(int *p) { return *p; }\nkernel void k(global int *v) { *v = first(v); }\n", "");
    expect(last.err, "the build would fail on portable: line 2: ");
    job("build", "#include \"given.h\"\nkernel void k() {}\n", "",
        "\ntypedef double real;\nreal zero(void);\n");
    expect(last.out, "log: given.h:");
}

TEST(a_source_that_no_device_builds_is_left_to_the_driver)
{
    like("portable");
    with_rewriter();
    job("build", "\n\nkernel void k() { oops; }\n", "");
    expect(last.out, ":3:19: ");
    expect_no(last.err, "portable");
    expect(last.err, "clang does not take their source for the real device either");
}

TEST(the_checks_inside_kernels_do_not_count_against_a_limit)
{
    like("portable");
    with_rewriter();
    set("OCL_ICD_CHECK_KERNELS", "all");
    clutch("check", "--", "^/bin/like_jobs", "adapt");
    expect_status(0);
    expect(last.out, "told 256, got 200\n");
    expect(last.err, "launches: 2 checked");
}

TEST(a_missing_map_shows_where_the_device_has_its_own_memory)
{
    like("mali");
    job("forget_maps");
    assert_string_equal(last.out, "read 1, written 7\nstill mapped 5\nunmapped 6\n");
    like("nvidia");
    job("forget_maps");
    assert_string_equal(last.out, "read 0, written 1\nstill mapped 0\nunmapped 5\n");
}

TEST(a_program_that_maps_rightly_notices_nothing)
{
    like("nvidia");
    job("use_memory_rightly");
    expect(last.out, "all right\n");
    set("OCL_ICD_DEBUG", "check");
    job("use_memory_rightly");
    expect(last.out, "all right\n");
    expect_no(last.err, "cause: ");
}

TEST(a_bad_value_of_the_variable_is_a_finding_and_changes_nothing)
{
    like("portible");
    clutch("check", "--", "^/bin/like_jobs", "ask");
    expect_status(1);
    expect(last.out, "gpus 0, cpus 1\n");
    expect(last.err, "\"portible\" is neither a file nor a built-in profile; those are portable, ");
}

TEST(the_command_takes_a_file_wherever_the_job_goes)
{
    like(NULL);
    put("a,b/theirs.txt",
        "Device Name  Tiny\nMax work group size  32\nDevice Name  Other\nMax work group size  8\n");
    clutch("run", "--like", "a,b/theirs.txt#other", "--", "sh", "-c", "cd / && \"$0\" ask",
           "^/bin/like_jobs");
    expect_status(0);
    expect(last.out, "group 8, ");
    clutch("check", "--like", "a,b/theirs.txt", "--", "^/bin/like_jobs", "exceed");
    expect_status(1);
    expect(last.err, "has 2 devices, and the first is taken, Tiny");
    expect(last.err, "and Tiny (theirs.txt) allows at most 32");
}
