/* Reading profiles from the reports that users send. */
#include "site.h"

static const char plain[] =
    "Number of platforms                               1\n"
    "  Platform Name                                   Example\n"
    "  Platform Extensions                             cl_khr_icd cl_khr_fp64\n"
    "Number of devices                                 2\n"
    "  Device Name                                     Big CPU\n"
    "  Device Type                                     CPU\n"
    "  Max work group size                             8192\n"
    "\n"
    "  Device Name                                     Small GPU\n"
    "  Device Version                                  OpenCL 3.0 X\n"
    "  Device OpenCL C Version                         OpenCL C 1.2 \n"
    "  Device OpenCL C features                        __opencl_c_images          0xc00000 (3.0.0)\n"
    "                                                  __opencl_c_int64           0xc00000 (3.0.0)\n"
    "  Device Type                                     Default, GPU\n"
    "  Max work item sizes                             512x256x64\n"
    "  Max work group size (AMD)                       1024\n"
    "  Max work group size                             512\n"
    "  Double-precision Floating-point support         (n/a)\n"
    "  Max memory allocation                           8589934592 (8GiB)\n"
    "  Shared Virtual Memory (SVM) capabilities        (core)\n"
    "    Coarse-grained buffer sharing                 Yes\n"
    "    Fine-grained buffer sharing                   No\n"
    "    Fine-grained system sharing                   No\n"
    "    Atomics                                       No\n"
    "  Image support                                   Yes\n"
    "    Max 2D image size                             8192x4096 pixels\n"
    "  Local memory size                               49152 (48KiB)\n"
    "  Max constant buffer size                        65536 (64KiB)\n"
    "  Max size of kernel argument                     1024\n"
    "  Queue properties (on host)                      \n"
    "    Out-of-order execution                        No\n"
    "  Queue properties (on device)                    \n"
    "    Out-of-order execution                        Yes\n"
    "  Device Extensions                               cl_khr_icd cl_khr_fp16\n"
    "  Device Extensions with Version                  cl_khr_icd                 0x400000 (1.0.0)\n"
    "\n"
    "NULL platform behavior\n"
    "    Device Name                                   Big CPU\n";

static const char raw[] =
    "[X/*]  #DEVICES  1\n"
    "[X/0]    CL_DEVICE_NAME  Small GPU\n"
    "[X/0]    CL_DEVICE_VERSION  OpenCL 3.0 X\n"
    "[X/0]    CL_DEVICE_OPENCL_C_VERSION  OpenCL C 1.2\n"
    "[X/0]    CL_DEVICE_OPENCL_C_FEATURES  __opencl_c_images:0xc00000 __opencl_c_int64:0xc00000\n"
    "[X/0]    CL_DEVICE_TYPE  CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU\n"
    "[X/0]    CL_DEVICE_MAX_WORK_ITEM_SIZES  512 256 64\n"
    "[X/0]    CL_DEVICE_MAX_WORK_GROUP_SIZE  512\n"
    "[X/0]    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD  1024\n"
    "[X/0]    CL_DEVICE_MAX_MEM_ALLOC_SIZE  8589934592\n"
    "[X/0]    CL_DEVICE_SVM_CAPABILITIES  CL_DEVICE_SVM_COARSE_GRAIN_BUFFER\n"
    "[X/0]    CL_DEVICE_IMAGE_SUPPORT  CL_TRUE\n"
    "[X/0]    CL_DEVICE_IMAGE2D_MAX_HEIGHT  4096\n"
    "[X/0]    CL_DEVICE_IMAGE2D_MAX_WIDTH  8192\n"
    "[X/0]    CL_DEVICE_LOCAL_MEM_SIZE  49152\n"
    "[X/0]    CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE  65536\n"
    "[X/0]    CL_DEVICE_MAX_PARAMETER_SIZE  1024\n"
    "[X/0]    CL_DEVICE_PIPE_SUPPORT  <printDeviceInfo:9: get CL_DEVICE_PIPE_SUPPORT : error -30>\n"
    "[X/0]    CL_DEVICE_QUEUE_ON_HOST_PROPERTIES  CL_QUEUE_PROFILING_ENABLE\n"
    "[X/0]    CL_DEVICE_EXTENSIONS  cl_khr_icd cl_khr_fp16\n";

static const char json[] =
    "{ \"platforms\" : [ { \"CL_PLATFORM_EXTENSIONS\" : \"cl_khr_fp64\" } ], \"devices\" : [ { \"online\" : "
    "[ {"
    "\"CL_DEVICE_NAME\" : \"Small GPU\", \"CL_DEVICE_VERSION\" : \"OpenCL 3.0 X\",\n"
    "\"CL_DEVICE_OPENCL_C_VERSION\" : \"OpenCL C 1.2 \", \"CL_DEVICE_OPENCL_C_FEATURES\" : {\n"
    "\"__opencl_c_images\" : { \"raw\" : 12582912 }, \"__opencl_c_int64\" : { \"raw\" : 12582912 } },\n"
    "\"CL_DEVICE_TYPE\" : { \"raw\" : 5, \"type\" : [ \"CL_DEVICE_TYPE_GPU\" ] },\n"
    "\"CL_DEVICE_MAX_WORK_ITEM_SIZES\" : [\n 512,\n 256,\n 64\n ], \"CL_DEVICE_MAX_WORK_GROUP_SIZE\" : 512,\n"
    "\"CL_DEVICE_MAX_MEM_ALLOC_SIZE\" : 8589934592, \"CL_DEVICE_SVM_CAPABILITIES\" : { \"raw\" : 1 },\n"
    "\"CL_DEVICE_IMAGE_SUPPORT\" : true, \"CL_DEVICE_IMAGE2D_MAX_HEIGHT\" : 4096,\n"
    "\"CL_DEVICE_IMAGE2D_MAX_WIDTH\" : 8192, \"CL_DEVICE_LOCAL_MEM_SIZE\" : 49152,\n"
    "\"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE\" : 65536, \"CL_DEVICE_MAX_PARAMETER_SIZE\" : 1024,\n"
    "\"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES\" : { \"raw\" : 2 },\n"
    "\"CL_DEVICE_EXTENSIONS\" : \"cl_khr_icd cl_khr_fp16\" } ] } ] }\n";

static char *replaced(const char *text, const char *old, const char *new)
{
    char *result = format("%s", "");
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old))
        result = format("%s%.*s%s", result, (int)(at - text), text, new);
    return format("%s%s", result, text);
}

/* Without blanks, and from its traits on. */
static const char *read_back(const char *profile)
{
    clutch("list", "--profiles", "--json", profile);
    expect_status(0);
    return replaced(replaced(strstr(last.out, "\"traits\""), " ", ""), "\n", "");
}

static void expect_small_gpu(const char *report)
{
    if (report)
        put("report", report);
    assert_string_equal(
        read_back("report"),
        "\"traits\":{\"IS_GPU\":1,\"VERSION\":30,\"LANGUAGE\":12,\"GROUP\":512,\"GROUP_X\":512,\"GROUP_Y\":"
        "256,\"GROUP_Z\":64,"
        "\"ALLOCATION\":8589934592,\"LOCAL_MEMORY\":49152,\"CONSTANT_MEMORY\":65536,\"ARGUMENT_BYTES\":1024,"
        "\"FP64\":0,\"FP16\":1,"
        "\"IMAGES\":1,\"WIDTH_2D\":8192,\"HEIGHT_2D\":4096,\"SVM\":1,\"SVM_FINE\":0,\"SVM_SYSTEM\":0,\"SVM_"
        "ATOMICS\":0,\"OUT_OF_ORDER\":0},"
        "\"extensions\":\"cl_khr_icdcl_khr_fp16\",\"features\":\"__opencl_c_images__opencl_c_int64\"}]}");
    expect(last.out, "\"Small GPU (report)\"");
    expect_no(last.err, "cut off");
}

TEST(every_form_of_a_report_gives_the_same_profile_however_it_is_pasted)
{
    const char *const forms[] = {plain, raw, json};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        expect_small_gpu(forms[i]);
        expect_small_gpu(format(
            "It fails here {see below}:\n\n```console\n$ clinfo\n%s```\nMax work group size 7 works.\n",
            forms[i]));
        expect_small_gpu(format("\xEF\xBB\xBF%s", replaced(forms[i], "\n", "\r\n")));
        expect_small_gpu(format("> %s", replaced(forms[i], "\n", "\n> ")));
        expect_small_gpu(replaced(forms[i], "  ", "\xC2\xA0"));
    }
    expect_small_gpu(replaced(plain, "cl_khr_icd cl_khr_fp16", "cl_khr_icd cl_kh\nr_fp16"));
    char wide[2 * sizeof plain] = "\xFF\xFE";
    for (size_t i = 0; plain[i]; i++)
        wide[2 + 2 * i] = plain[i];
    put_bytes("report", wide, sizeof wide);
    expect_small_gpu(NULL);
}

TEST(the_report_of_amds_own_clinfo_is_read_too)
{
    put("report",
        "  Device Type:\t\t CL_DEVICE_TYPE_CPU\n  Max work group size:\t 4096\n  Name:\t\t Host\n"
        "  Device Type:\t\t CL_DEVICE_TYPE_GPU\n    Max work items[2]:\t 64\n  Max work group size:\t 256\n"
        "  Constant buffer size:\t 999\n  Unified memory for Host and Device:\t 0\n  Name:\t\t gfx1030\n"
        "  Version:\t OpenCL 2.0 \n  Extensions:\t cl_khr_fp64 \n");
    expect(read_back("report"), "\"VERSION\":20,\"GROUP\":256,\"GROUP_Z\":64,\"SUB_GROUPS\":0,\"CONSTANT_"
                                "MEMORY\":999,\"SHARES_MEMORY\":0,\"FP64\":1");
    expect(last.out, "\"gfx1030 (report)\"");
}

TEST(json_that_another_program_rewrote_keeps_its_devices_apart)
{
    put("report", "[{\"CL_DEVICE_LOCAL_MEM_SIZE\": 1.0, \"CL_DEVICE_NAME\": \"a\", \"CL_DEVICE_TYPE\": 2},\n"
                  " {\"CL_DEVICE_LOCAL_MEM_SIZE\": 2.0, \"CL_DEVICE_MAX_WORK_ITEM_SIZES\": [8.0,4.0,2.0], "
                  "\"CL_DRIVER\": {},\n"
                  "  \"CL_DEVICE_NAME\": \"b\", \"CL_DEVICE_TYPE\": 4}]\n");
    expect(read_back("report"),
           "{\"IS_GPU\":1,\"GROUP_X\":8,\"GROUP_Y\":4,\"GROUP_Z\":2,\"LOCAL_MEMORY\":2}");
    expect(last.out, "\"b (report)\"");
}

TEST(a_size_that_is_not_in_plain_bytes_is_not_taken_for_them)
{
    put("report", "Max work group size: 64\nLocal memory size: 48 KB\nMax memory allocation: 1,024\nGlobal "
                  "memory size: 1.5GiB\n");
    expect(read_back("report"), "{\"GROUP\":64}");
    expect(last.err, "largest allocation, images, local memory");
}

TEST(a_value_that_is_cut_off_is_left_out_and_the_user_is_told)
{
    const char *const forms[] = {plain, raw, json};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        put("report", format("%.*s", (int)(strstr(forms[i], "49152") + 3 - forms[i]), forms[i]));
        expect(read_back("report"), "\"GROUP\":512");
        expect_no(last.out, "LOCAL_MEMORY");
        expect(last.err, "stay as the real device has them: local memory, constant memory, size of "
                         "arguments, extensions\n");
    }
}

TEST(the_first_gpu_is_taken_unless_the_user_picks_a_device)
{
    put("report", plain);
    expect(read_back("report"), "\"GROUP\":512");
    expect(last.err, "report has 2 devices, and the first GPU is taken, Small GPU; to take another, add its "
                     "number to the file's name: #1 Big CPU, #2 Small GPU\n");
    expect(read_back("report#1"), "\"GROUP\":8192");
    expect(read_back("report#big"), "\"GROUP\":8192");
    clutch("list", "--profiles", "report#3");
    expect_status(2);
    expect(last.err, "report has no device \"3\"; it has #1 Big CPU, #2 Small GPU\n");
}

TEST(a_file_that_is_no_profile_is_refused_before_the_job_runs)
{
    put("none", "Number of platforms                               0\n");
    clutch("run", "--like", "none", "--", "echo", "ran");
    expect_status(2);
    expect(last.err, "none describes no device");
    expect_no(last.out, "ran");
    shell("head -c 5000000 /dev/zero > large");
    clutch("check", "--like", "portable,large", "--", "echo", "ran");
    expect_status(2);
    expect(last.err, "large is larger than 4 MiB");
}

TEST(the_doctors_json_is_a_profile)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0");
    set("OCL_ICD_VENDORS", "^/lib/icd-vendors/pocl.icd");
    clutch("doctor", "--json");
    put_bytes("doctor.json", last.out, strlen(last.out));
    expect(read_back("doctor.json"), "\"IS_GPU\":0,\"VERSION\":30,");
    expect(last.out, "cl_khr_byte_addressable_store");
    assert_string_equal(last.err, "");
}

TEST(the_profile_nvidia_has_the_figures_of_its_report)
{
    const char *built_in = read_back("nvidia"), *reported = read_back(SOURCE_FOLDER "/tests/like/h200.txt");
    size_t traits = (size_t)(strstr(built_in, "\"extensions\"") - built_in);
    assert_memory_equal(built_in, reported, traits);
    assert_int_equal(strlen(built_in), strlen(reported));
}

TEST(each_built_in_profile_is_listed_with_its_source)
{
    clutch("list", "--profiles");
    expect_status(0);
    expect(last.out,
           "apple        1.2    256    32 KiB     1 GiB     2 GiB    no    no     yes   no  Apple M1\n");
    assert_int_equal(occurrences(last.out, "  https://github.com/"), 5);
    assert_string_equal(last.err, "");
}
