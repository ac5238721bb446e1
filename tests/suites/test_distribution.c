/* A loader for distributions starts no child, opens only drivers and layers, and still loses no device. */
#include "site.h"

static const char soname[] = "libfakenamed.so.1";

/* Lists the platforms under strace, and gives the number of processes that the client started. */
static int count_children(const char *platforms)
{
    run("strace", "-o", "system-calls", "-e", "trace=clone,clone3,fork,vfork", "^/bin/client", "report");
    skip_if(last.status == 127, "it needs strace");
    expect_status(0);
    expect_our_loader();
    expect(last.out, format("platforms: %s\n", platforms));
    const char *calls = contents("system-calls");
    return occurrences(calls, "clone") + occurrences(calls, "fork") - occurrences(calls, "CLONE_THREAD");
}

#define expect_without_child(platforms) assert_int_equal(count_children(platforms), 0)

static void add_fake_at(const char *fake, const char *path, const char *name, const char *options)
{
    put_fake(fake, path, format("name=%s,%s", name, options));
    put(format("vendors/%s.icd", name), format("@/%s", path));
}

/* A build whose module asks for it by its SONAME, as pocl's do. */
static void add_build(const char *name, const char *library, const char *module, const char *vendors)
{
    const char *path = format("%s/%s", name, library), *module_path = format("%s/%s", name, module);
    put_fake("named", path, format("name=%s", name));
    replace_text(path, soname, library);
    copy("^/tests/module.fake", module_path);
    replace_text(module_path, soname, library);
    put(format("%s/%s.icd", vendors, name), format("@/%s", path));
}

static void use_default_path(void)
{
    move_loader("home");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
}

TEST(the_loader_holds_neither_the_tools_nor_the_bridge)
{
    static const char *const marks[][2] = {{"argument-not-set", "^/lib/libclutch-tools.so"},
                                           {"malloc_usable_size", "^/lib/libclutch-bridge.so"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        run("grep", "-c", marks[i][0], marks[i][1]);
        expect_status(0);
        run("grep", "-c", marks[i][0], built_loader());
        expect_status(1);
    }
}

TEST(its_parts_are_opened_only_when_they_are_asked_for)
{
    add_driver("good", "");
    move_loader("home");
    set("LD_DEBUG", "files");
    expect_platforms("good");
    expect_no(last.err, "libclutch-");
    set("OCL_ICD_DEBUG", "calls");
    expect_platforms("good");
    expect(last.err, "@/home/clutch/libclutch-tools.so");
    expect(last.err, "call: clGetPlatformIDs");
    expect_no(last.err, "libclutch-bridge");
    set("OCL_ICD_ISOLATE", "good");
    expect_without_child("good");
    expect(last.out, "good=loaded: 1 platform, isolated");
}

TEST(a_part_that_is_missing_cut_short_or_planted_costs_no_driver)
{
    static const char *const faults[][2] = {{"rm home/clutch/*", "this build of Clutch needs libclutch-"},
                                            {"truncate -s 5000 home/clutch/*", "truncated"},
                                            {"chmod 777 home/clutch/*", "@/home/clutch/libclutch-"}};
    add_driver("good", "");
    set("OCL_ICD_DEBUG", "calls");
    set("OCL_ICD_ISOLATE", "good");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        move_loader("home");
        shell(faults[i][0]);
        expect_platforms("good");
        expect(last.out, "good is not isolated: ");
        expect(last.out, faults[i][1]);
        expect(last.err, "calls are not traced: ");
        expect(last.err, faults[i][1]);
    }
}

TEST(only_the_probe_starts_a_child)
{
    add_driver("good", "");
    expect_without_child("good");
    add_driver("bad", "crash=enumerate");
    set("OCL_ICD_PROBE", "1");
    assert_true(count_children("good") > 0);
}

TEST(broken_files_and_libraries_are_skipped_without_a_child)
{
    add_driver("good", "");
    add_driver("cut", "");
    assert_int_equal(truncate("lib/cut.so", 4096), 0);
    add_driver("none", "enumerate=error");
    add_fake_at("needy", "lib/needy.so", "needy", "");
    add_fake_at("with_gap", "lib/gap.so", "gap", "");
    set("FAKE_CALL_GAP", "1");
    put("vendors/gone.icd", "libgone.so");
    put("vendors/loader.icd", "libOpenCL.so.1");
    put("vendors/twice.icd", "@/lib/good.so\r\n");
    assert_int_equal(mkfifo("vendors/pipe.icd", 0644), 0);
    expect_without_child("good");
    static const char *const verdicts[] = {"cut=damaged-library", "none=no-platform",     "needy=load-failed",
                                           "gap=load-failed",     "gone=missing-library", "loader=is-loader",
                                           "twice=duplicate"};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        expect(last.out, verdicts[i]);
}

TEST(a_gap_in_a_drivers_helper_needs_no_child)
{
    move_loader("home");
    add_fake_at("lazily_needy", "lib/whole.so", "whole", "");
    copy("^/tests/helper_with_gap.fake", "home/libfakehelper.so");
    expect_without_child("whole");
}

TEST(a_file_that_only_the_linker_can_find_needs_no_child)
{
    static const char *const meanings[] = {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"};
    put("vendors/token.icd", "@/$LIB/libtoken.so");
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        put_fake("named", format("%s/libtoken.so", meanings[i]), "name=token");
    expect_without_child("token");
}

TEST(builds_with_one_soname_are_all_loaded_as_by_ocl_icd)
{
    add_build("a", soname, "fakenamed/module.so", "vendors");
    add_build("b", soname, "fakenamed/module.so", "vendors");
    expect_without_child("a b");
}

TEST(a_build_from_the_wider_search_does_not_shut_out_the_systems)
{
    use_default_path();
    add_build("users", soname, "fakenamed/module.so", ".config/OpenCL/vendors");
    add_build("systems", soname, "fakenamed/module.so", "vendors");
    expect_without_child("systems");
    expect(last.out, "users=soname-clash!");
}

TEST(of_two_pocls_the_one_that_may_have_a_gpu_is_kept)
{
    add_build("a", "libpocl.so.2", "pocl/libpocl-devices-pthread.so", "vendors");
    add_build("b", "libpocl.so.2", "pocl/libpocl-devices-pthread.so", "vendors");
    expect_without_child("a");
    add_build("b", "libpocl.so.2", "pocl/libpocl-devices-cuda.so", "vendors");
    expect_without_child("b");
}

TEST(nvidias_driver_without_its_file_is_loaded_only_where_nothing_can_be_lost)
{
    use_default_path();
    put_fake("driver", "home/libnvidia-opencl.so.1", "name=nvidia,devices=g");
    expect_without_child("nvidia");
    add_driver("intel", "");
    expect_without_child("intel");
    expect(last.out, "nvidia=not-needed: it has no .icd file");
    set("OCL_ICD_PROBE", "1");
    expect_platforms("nvidia intel");
    set("OCL_ICD_PROBE", NULL);
    clutch("add", "@/home/libnvidia-opencl.so.1");
    expect_without_child("nvidia intel");
}

TEST(no_cxx_runtime_is_loaded_on_a_drivers_behalf)
{
    move_loader("home");
    add_driver("a", "");
    put_fake("driver", "conda/inner.so", "name=b");
    put("empty.c", "int nothing;");
    shell("build() { cc -shared -fPIC empty.c -Wl,-soname,libstdc++.so.6 -o $1/libstdc++.so.6.0.$2 &&"
          " ln -s libstdc++.so.6.0.$2 $1/libstdc++.so.6; }; build home 9 && build conda 34 &&"
          " cc -shared -Wl,--no-as-needed @/conda/inner.so -Wl,-rpath,'$ORIGIN' -o conda/b.so");
    expect_status(0);
    put("vendors/b.icd", "@/conda/b.so");
    set("LD_DEBUG", "files");
    expect_platforms("a b");
    expect_no(last.err, "calling init: @/conda/libstdc++");
}
