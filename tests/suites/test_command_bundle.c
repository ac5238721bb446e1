/* clutch bundle, on fake drivers. tests/packaging/chroot has the real pocl in a bare system. */
#include "test_command.h"

/* A driver whose library libfakehelper.so is found only through LD_LIBRARY_PATH. */
static void add_needy_driver(void)
{
    put_fake("needy", "opt/libneedy.so", "");
    copy("^/tests/libfakehelper.so", "opt/libfakehelper.so");
    set("LD_LIBRARY_PATH", "@/opt");
}

TEST(a_moved_bundle_works_with_no_variable_and_offers_no_library_by_its_own_name)
{
    add_needy_driver();
    clutch("bundle", "made", "opt/libneedy.so");
    expect_status(0);
    expect(last.out, "Tested needy: a kernel gave the right result on 1 device");
    expect(contents("made/clutch-bundle.txt"), "\t@/opt/libfakehelper.so\tno known package\n");
    must("rm -r opt; mv made 'moved: here'; env -i OCL_ICD_SELECT=needy moved*/bin/clutch doctor");
    must("find moved* -name libfakehelper.so; moved*/bin/clutch run -- printenv LD_LIBRARY_PATH PATH");
    expect_no(last.out, "moved");
}

/* Both have a library of one name, with one symbol of one version, as two C++ runtimes have. */
TEST(the_program_and_the_bundles_driver_each_keep_their_own_library)
{
    put("twin.cc",
        "struct once { static inline int value = AGE; }; extern \"C\" int age() { return once::value; }");
    put("twin.map", "TWIN_1 { global: *; };");
    put("middle.c", "#include <stdio.h>\nint age(void); int helper_function(void) { return 0; }\n"
                    "__attribute__((constructor)) void tell(void) { printf(\"driver's: %d\\n\", age()); }");
    put("program.c",
        "#include <stdio.h>\nint age(void), clGetPlatformIDs(int, void *, int *);\n"
        "int main(void) { int n, e = clGetPlatformIDs(0, 0, &n); printf(\"program's: %d\\n\", age()); "
        "return e; }");
    add_needy_driver();
    must("set -e; for age in 1 2; do mkdir $age; c++ -std=c++17 -shared -fPIC -DAGE=$age twin.cc "
         "-Wl,--as-needed,--version-script=twin.map,-soname,libtwin.so -o $age/libtwin.so; done\n"
         "cc -shared -fPIC middle.c 1/libtwin.so -Wl,-rpath,@/1 -o opt/libfakehelper.so\n"
         "^/bin/clutch bundle made opt/libneedy.so; rm -r 1 opt\n"
         "cc program.c 2/libtwin.so made/lib/libOpenCL.so -Wl,-rpath,@/2:@/made/lib -o program");
    must("env -i OCL_ICD_SELECT=needy ./program");
    assert_string_equal(last.out, "driver's: 1\nprogram's: 2\n");
}

TEST(a_fallback_is_opened_only_when_nothing_else_has_a_device)
{
    put_fake("driver", "libspare.so", "");
    clutch("bundle", "--fallback", "made", "./libspare.so");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    add_driver("host", "devices=g");
    must("made/bin/clutch list");
    expect_no(last.out, "spare");
    add_driver("host", "devices=-");
    must("made/bin/clutch list");
    expect(last.out, "\nspare ");
}

TEST(two_drivers_of_one_name_are_both_kept)
{
    put_fake("driver", "a/libv.so", "");
    put_fake("driver", "b/libv.so", "");
    clutch("bundle", "made", "a/libv.so", "b/libv.so", "a/libv.so");
    expect_status(0);
    must("ls made/lib/icd-vendors");
    assert_string_equal(last.out, "v\nv-2\nv-2.icd\nv.icd\n");
}

/* A fake's options are in a file beside it, which is not copied. */
TEST(a_copy_that_fails_its_test_leaves_nothing)
{
    put_fake("driver", "libv.so", "devices=gc");
    make_folder("out");
    clutch("bundle", "out/made", "./libv.so");
    expect_status(1);
    expect(last.err, "the copy of v fails its test: it has fewer devices");
    must("ls -A out");
    assert_string_equal(last.out, "");
}

TEST(it_appears_whole_or_not_at_all_and_can_be_made_again)
{
    static const char *const mishaps[] = {"write:signal=INT:when=2", "write:signal=TERM:when=1",
                                          "write:error=ENOSPC:when=3", "/^rename:error=EIO"};
    need_strace();
    put_fake("driver", "libv.so", "");
    make_folder("out");
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        shell(format("strace -o /dev/null -e inject=%s ^/bin/clutch bundle out/made ./libv.so", mishaps[i]));
        assert_int_not_equal(last.status, 0);
        must("ls -A out");
        assert_string_equal(last.out, "");
    }
    must("strace -o /dev/null -e inject=/^rename:signal=KILL ^/bin/clutch bundle out/made ./libv.so; ls out");
    assert_string_equal(last.out, "");
    must("^/bin/clutch bundle out/made/ ./libv.so >log && ls -A out");
    assert_string_equal(last.out, "made\n");
    clutch("bundle", "out/made", "./libv.so");
    expect_status(1);
}

TEST(it_can_be_made_in_the_working_folder)
{
    put_fake("driver", "libv.so", "");
    must("mkdir made; cd made; ^/bin/clutch bundle . ../libv.so >../log && LC_ALL=C ls -A");
    assert_string_equal(last.out, "bin\nclutch-bundle.txt\nlib\n");
}

TEST(a_bundle_of_the_first_release_works_with_this_command_and_loader)
{
    copy("^/bin/clutch", "old/bin/clutch");
    copy("^/lib/libOpenCL.so.1", "old/lib/libOpenCL.so.1");
    put_fake("needy", "old/lib/icd-vendors/needy/lib/libneedy.so", "name=needy");
    copy("^/tests/libfakehelper.so", "old/lib/icd-vendors/needy/lib/libfakehelper.so");
    put("old/lib/icd-vendors/needy.icd", "needy/lib/libneedy.so\n");
    put("old/clutch-bundle.txt", "# Clutch bundle, format 1\nLD_LIBRARY_PATH lib/icd-vendors/needy/lib\n"
                                 "PATH libexec\nLIBRARY_PATH libexec/lib\n");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "needy");
    must("old/bin/clutch run -- sh -c '^/bin/client list; echo $PATH'");
    expect(last.out, "platforms: needy\n");
    expect(last.out, ":@/old/libexec\n");
}
