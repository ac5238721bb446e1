/* No device that works on the other loaders is lost: rivals, SONAMEs, symbols, and where libraries are found.
 */
#include "site.h"

static const char soname[] = "libfakenamed.so.1";

static void needs_the_default_build(void)
{
    skip_if(target_is("distribution"), "a build for distributions gives this up; see test_distribution.c");
}

/* A build in a folder of its own, with a module that asks for it by its SONAME if `module` names a place. */
static void add_build(const char *name, const char *options, const char *module)
{
    const char *path = format("%s/%s", name, soname),
               *module_path = format("%s/%s", name, module ? module : "");
    put_fake("named", path,
             format("name=%s,%s,module=%s", name, options, module ? format("@/%s", module_path) : ""));
    if (module)
        copy("^/tests/module.fake", module_path);
    put(format("vendors/%s.icd", name), format("@/%s", path));
}

static void add_fake_at(const char *fake, const char *path, const char *name)
{
    put_fake(fake, path, format("name=%s", name));
    put(format("vendors/%s.icd", name), format("@/%s", path));
}

TEST(builds_that_can_share_a_process_are_all_kept)
{
    needs_the_default_build();
    add_build("a", "devices=-", NULL);
    add_build("b", "devices=g", NULL);
    add_build("c", "crash=load", NULL);
    add_build("d", "devices=c", NULL);
    assert_int_equal(link(format("b/%s", soname), "same.so"), 0);
    put("vendors/same.icd", "@/same.so");
    expect_platforms("b d a");
    expect(last.out, "c=crashed!: it crashed with SIGSEGV while loading, when tried in a child process");
    expect(last.out, "same=duplicate:");
}

TEST(of_builds_that_cannot_share_a_process_the_best_is_kept)
{
    needs_the_default_build();
    skip_if(target_is("musl"), "musl does not find a loaded library by its SONAME");
    static const char *const cases[][4] = {{"devices=c", "devices=g", "b", "has a GPU"},
                                           {"devices=-", "devices=c", "b", "has a device"},
                                           {"devices=gc", "devices=gg", "a", "comes first"},
                                           {"devices=c", "devices=-", "a", "has a device"}};
    /* Modules in the usual folder show in the files. Others show only once they are loaded. */
    static const char *const modules[] = {"fakenamed/module.so", "elsewhere/module.so"};
    for (size_t m = 0; m < COUNT_OF(modules); m++) {
        shell("rm -rf a b");
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            add_build("a", cases[i][0], modules[m]);
            add_build("b", cases[i][1], modules[m]);
            put("vendors/z.icd", format("@/%s/%s", *cases[i][2] == 'a' ? "b" : "a", soname));
            expect_platforms(cases[i][2]);
            expect(last.out, "=soname-clash!: it has the SONAME libfakenamed.so.1");
            expect(last.out, format("which %s, and the two cannot share a process; OCL_ICD_ALLOW=clashes",
                                    cases[i][3]));
        }
    }
    set("OCL_ICD_ALLOW", "clashes");
    expect_platforms("a b");
}

TEST(builds_that_all_have_devices_together_are_rehearsed_once)
{
    needs_the_default_build();
    static const char *const names[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_build(names[i], "journal=@/journal", NULL);
    expect_platforms("a b c");
    assert_int_equal(occurrences(contents("journal"), "loaded"), 2 * COUNT_OF(names));
}

TEST(builds_that_crash_together_are_chosen_between)
{
    needs_the_default_build();
    add_build("a", "mark=A_IS_LOADED", NULL);
    add_build("b", "clash=A_IS_LOADED,devices=g", NULL);
    expect_platforms("b");
    expect(last.out, "a=soname-clash!");
}

TEST(a_soname_that_the_program_has_loaded_stops_only_a_driver_whose_modules_need_it)
{
    needs_the_default_build();
    skip_if(target_is("sanitized") || target_is("emulated"), "LD_PRELOAD would not reach the client first");
    put_fake("named", "egl.so", "");
    replace_text("egl.so", "clGetExtensionFunctionAddress", "eglGetProcAddress");
    set("LD_PRELOAD", "@/egl.so");
    add_build("mali", "", NULL);
    expect_platforms("mali");
    add_build("mali", "", "fakenamed/module.so");
    expect_platforms("");
    expect(last.out, "@/egl.so, which is in the process already");
}

static void add_pocl(const char *folder, const char *library, const char *options, const char *device)
{
    const char *path = format("%s/%s", folder, library);
    put_fake("named", path, format("name=%s,journal=@/%s.journal,%s", folder, folder, options));
    replace_text(path, soname, library);
    const char *const devices[] = {"pthread", device};
    for (size_t i = 0; i < COUNT_OF(devices) && devices[i]; i++) {
        const char *module = format("%s/pocl/libpocl-devices-%s.so", folder, devices[i]);
        copy("^/tests/module.fake", module);
        replace_text(module, soname, library);
    }
    put(format("%s/pocl.icd", folder), format("@/%s", path));
}

TEST(two_pocls_for_the_cpu_cost_no_more_than_one)
{
    static const char *const first_libraries[] = {"libpocl.so.2", "libpocl-2106.so"};
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "pocl");
    set("OPENCL_VENDOR_PATH", "@/system");
    move_loader("wheel");
    for (size_t i = 0; i < COUNT_OF(first_libraries); i++) {
        shell("rm -rf system *.journal");
        add_pocl("wheel", first_libraries[i], "", NULL);
        add_pocl("system", "libpocl.so.2", "", NULL);
        expect_platforms("wheel");
        expect_no(last.out, "!");
        assert_string_equal(contents("wheel.journal"), "loaded\n");
        assert_int_not_equal(access("system.journal", F_OK), 0);
        add_pocl("system", "libpocl.so.2", "devices=g", "cuda");
        expect_platforms(i ? "system wheel" : "system");
    }
}

TEST(a_driver_with_a_loaders_soname_loads_and_a_loader_under_any_name_does_not)
{
    add_fake_at("like_a_loader", "clvk/libOpenCL.so.0.1", "clvk");
    copy(built_loader(), "renamed.so");
    replace_text("renamed.so", "libOpenCL.so.1", "libvendor.so.1");
    put("vendors/renamed.icd", "@/renamed.so");
    put("vendors/bare.icd", "libOpenCL.so.1");
    expect_platforms("clvk");
    expect(last.out, "renamed=is-loader!");
    expect(last.out, "bare=is-loader!");
}

TEST(a_driver_that_lacks_a_function_is_refused_before_it_can_call_it)
{
    add_fake_at("with_gap", "lib/gap.so", "gap");
    add_driver("good", "");
    set("FAKE_CALL_GAP", "1");
    expect_platforms("good");
    expect(last.out, "gap=load-failed!");
    expect(last.out, "function_that_nothing_has");
    set("FAKE_CALL_GAP", NULL);
    set("OCL_ICD_ALLOW", "unresolved");
    expect_platforms("gap good");
}

TEST(a_gap_in_another_library_does_not_refuse_a_driver)
{
    skip_if(target_is("musl"), "musl has no lazy binding");
    /* A driver that links LLVM is opened in another way. */
    static const char *const helpers[] = {"libfakehelper.so", "libLLVMhelper.so"};
    move_loader("home");
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        add_fake_at("lazily_needy", "lib/whole.so", "whole");
        add_fake_at("needy_with_gap", "lib/gap.so", "gap");
        replace_text("lib/whole.so", helpers[0], helpers[i]);
        replace_text("lib/gap.so", helpers[0], helpers[i]);
        copy("^/tests/helper_with_gap.fake", format("home/%s", helpers[i]));
        expect_platforms("whole");
        expect(strstr(last.out, "gap=load-failed!"), "undefined symbol: function_that_nothing_has");
    }
}

TEST(a_verdict_does_not_depend_on_the_words_in_a_path)
{
    put("vendors/gone.icd", "@/.pyenv/versions/symbol/libgone.so");
    put("vendors/bare.icd", "libsymbol-version.so");
    add_fake_at("needy", "lib/needy.so", "needy");
    expect_platforms("");
    expect(last.out, "gone=missing-library!");
    expect(last.out, "bare=missing-library!");
    expect(last.out, "needy=load-failed!");
}

static void put_cut_library(const char *path)
{
    put_fake("named", path, "");
    assert_int_equal(truncate(path, 6000), 0);
}

TEST(a_library_that_only_the_linkers_cache_knows_is_judged)
{
    skip_if(target_is("cross") || target_is("sanitized"), "it needs this machine's own C library");
    shell("unshare -m mount --bind /etc/ld.so.cache /etc/ld.so.cache");
    skip_if(last.status != 0, "it needs a mount namespace, for a cache of its own");
    put_fake("named", format("opt/%s", soname), "name=cached");
    put("vendors/cached.icd", soname);
    put("ld.so.conf", "@/opt\n");
    static const char *const formats[] = {"new", "compat"};
    for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
        put_fake("named", format("opt/%s", soname), "name=cached");
        shell(format("/sbin/ldconfig -X -c %s -f ld.so.conf -C cache", formats[i / 2]));
        if (i % 2)
            assert_int_equal(truncate(format("opt/%s", soname), 6000), 0);
        run("unshare", "-m", "sh", "-c", "mount --bind cache /etc/ld.so.cache && ^/bin/client report");
        expect_our_loader();
        expect(last.out, i % 2 ? "cached=damaged-library!: @/opt/" : "platforms: cached\n");
    }
}

TEST(where_only_the_linker_knows_the_file_it_is_asked)
{
    needs_the_default_build();
    skip_if(!target_is("x86_64") || target_is("cross") || target_is("sanitized"),
            "the folders are those of x86-64 glibc");
    const char *plain = format("path/%s", soname),
               *variant = format("path/glibc-hwcaps/x86-64-v2/%s", soname);
    set("LD_LIBRARY_PATH", "^/lib:@/path");
    put("vendors/tuned.icd", soname);
    put_fake("named", variant, "name=tuned");
    put_cut_library(plain);
    expect_platforms("tuned");
    put_fake("named", plain, "name=plain");
    put_cut_library(variant);
    expect_platforms("");
    expect(last.out, "tuned=damaged-library!");

    static const char *const meanings[] = {"lib", "lib64", "lib/x86_64-linux-gnu"};
    put("vendors/tuned.icd", "@/$LIB/libtoken.so");
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        put_fake("named", format("%s/libtoken.so", meanings[i]), "name=token");
    expect_platforms("token");
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        put_cut_library(format("%s/libtoken.so", meanings[i]));
    expect_platforms("");
    expect(last.out, "tuned=damaged-library!");
}

TEST(with_musl_a_bare_name_is_found_on_the_programs_run_path)
{
    skip_if(!target_is("musl"), "glibc does not search a program's RUNPATH for another library's dlopen");
    copy("^/bin/client", "app/client");
    replace_text("app/client", here("^/lib"), "$ORIGIN/own");
    put_fake("driver", "app/own/libown.so", "name=own");
    put("vendors/own.icd", "libown.so");
    run("@/app/client", "list");
    expect_our_loader();
    expect(last.out, "platforms: own\n");
}

TEST(a_line_gives_the_other_loaders_reading_too)
{
    move_loader("home");
    put("vendors/bare.icd", "libbare.so");
    put_fake("driver", "vendors/libbare.so", "name=beside");
    put_fake("driver", "home/libbare.so", "name=searched");
    put("vendors/relative.icd", "./build/librelative.so");
    put_fake("driver", "build/librelative.so", "name=working-folder");
    put_fake("driver", "package/libtarget.so", "name=target");
    put("package/target.icd", "libtarget.so");
    assert_int_equal(symlink("../package/target.icd", "vendors/target.icd"), 0);
    put_fake("driver", "vendors/libonly.so", "name=only-beside");
    put("vendors/only.icd", "libonly.so");
    expect_platforms("beside searched only-beside working-folder target");
    assert_int_equal(occurrences(last.out, "\nonly="), 1);
}

TEST(a_variable_that_names_an_existing_folder_is_not_split)
{
    put_fake("driver", "a:b/x.so", "name=colon");
    put("a:b/x.icd", "x.so");
    set("OCL_ICD_VENDORS", "@/a:b");
    expect_platforms("colon");
}

TEST(a_link_to_a_folder_is_followed_and_a_folder_is_not)
{
    add_driver("own", "");
    put_fake("driver", "system/x.so", "name=system");
    put("system/x.icd", "x.so");
    put("vendors/disabled/bad.icd", "@/gone.so");
    assert_true(symlink("../system", "vendors/system.d") == 0 && symlink(".", "vendors/loop") == 0);
    assert_int_equal(symlink("../vendors", "system/back"), 0);
    expect_platforms("own system");
    expect_no(last.out, "bad=");
    expect_no(last.out, "duplicate");
}

TEST(the_programs_own_prefix_comes_first_also_through_a_link)
{
    skip_if(target_is("emulated"), "under qemu the running program is qemu");
    move_loader("home");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "own*");
    static const char *const folders[] = {"conda/etc/OpenCL/vendors", "venv/etc/OpenCL/vendors", "home"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        put_fake("driver", format("lib/%zu.so", i), format("name=%.4s", folders[i]));
        put(format("%s/own.icd", folders[i]), format("@/lib/%zu.so", i));
    }
    copy("^/bin/client", "conda/bin/python");
    make_folder("venv/bin");
    assert_int_equal(symlink("../../conda/bin/python", "venv/bin/python"), 0);
    run("conda/bin/python", "list");
    expect_our_loader();
    expect(last.out, "platforms: cond home\n");
    run("venv/bin/python", "list");
    expect(last.out, "platforms: venv cond home\n");
}

TEST(a_file_that_was_written_for_another_prefix_is_read_in_its_own)
{
    move_loader("venv/lib/python3.12/site-packages/pyopencl/.libs");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "moved");
    put("venv/etc/OpenCL/vendors/moved.icd", "/opt/anaconda1anaconda2anaconda3/lib/cpu/libmoved.so");
    put_fake("driver", "venv/lib/cpu/libmoved.so", "name=moved");
    expect_platforms("moved");
}

TEST(an_active_conda_environment_adds_drivers_only_where_there_is_no_device)
{
    move_loader("home");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_DISABLE", "nvidia");
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("CONDA_PREFIX", "@/conda");
    put_fake("driver", "conda/lib/x.so", "name=conda");
    put("conda/etc/OpenCL/vendors/x.icd", "@/conda/lib/x.so");
    expect_platforms("conda");
    add_driver("system", "");
    expect_platforms("system");
}

TEST(the_built_in_name_never_costs_another_driver)
{
    needs_the_default_build();
    move_loader("home");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    add_driver("intel", "");
    put_fake("driver", "home/libnvidia-opencl.so.1", "name=nvidia,devices=g");
    expect_platforms("nvidia intel");
    put_fake("driver", "home/libnvidia-opencl.so.1", "crash=enumerate");
    expect_platforms("intel");
    expect(last.out, "nvidia=crashed!");
    add_driver("nvidia", "");
    expect_platforms("intel nvidia");
    expect(last.out, "nvidia=hidden:");
}

TEST(the_newest_cxx_runtime_is_loaded_before_any_driver)
{
    needs_the_default_build();
    skip_if(target_is("cross") || target_is("sanitized"),
            "it needs a compiler, and a host without a C++ runtime");
    move_loader("home");
    put("runtime.c", "int RUNTIME_FUNCTION(void) { return 0; }");
    put("user.c", "int RUNTIME_FUNCTION(void); int use(void) { return RUNTIME_FUNCTION(); }");
    put_fake("driver", "lib/a.so", "name=old");
    put_fake("driver", "conda/b.so", "name=new");
    shell(
        "build() { cc -shared -fPIC -DRUNTIME_FUNCTION=$3 runtime.c -Wl,-soname,libstdc++.so.6 -o "
        "$1/libstdc++.so.6.0.$2 &&"
        " ln -s libstdc++.so.6.0.$2 $1/libstdc++.so.6; }; build home 9 old && build conda 34 new &&"
        " cc -shared user.c -fPIC -DRUNTIME_FUNCTION=new -Wl,--no-as-needed @/conda/b.so conda/libstdc++.so.6"
        " -Wl,--disable-new-dtags,-rpath,'$ORIGIN' -o conda/new.so &&"
        " cc -shared -Wl,--no-as-needed @/lib/a.so home/libstdc++.so.6 -o lib/old.so");
    expect_status(0);
    put("vendors/a.icd", "@/lib/old.so");
    put("vendors/b.icd", "@/conda/new.so");
    expect_platforms("old new");
}

TEST(the_loader_finds_its_folder_without_proc)
{
    skip_if(target_is("cross") || target_is("instrumented"), "it needs a plain, native build");
    shell("unshare -m mount -t tmpfs none /proc");
    skip_if(last.status != 0, "it needs a mount namespace, to hide /proc");
    move_loader("real");
    put_fake("driver", "real/near.so", "name=near");
    put("real/near.icd", "near.so");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "near");
    set("LD_LIBRARY_PATH", "real");
    run("unshare", "-m", "sh", "-c", "mount -t tmpfs none /proc && ^/bin/client change_folder");
    expect(last.out, "loader: real/libOpenCL.so.1\nplatforms: near\n");
}

TEST(hidden_devices_keep_to_the_specification)
{
    static const char *const cases[][3] = {
        {"devices=xgg", "d:0,d:2", "default: d/g2\nall: d/x0 d/g2\ncustom: d/x0\ncontext: 0\n"},
        {"devices=gx", "d:1", "default: d/x1\n"},
        {"devices=gxx", "d:1,d:2", "default:\n"},
        {"devices=gx,old_all=1", "d", "all: d/g0\ncustom: d/x1\n"},
        {"devices=ug", "gpu", "context: 0\n"},
        {"devices=ug", "d:0", "context: -2\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_driver("d", cases[i][0]);
        set("OCL_ICD_VISIBLE_DEVICES", cases[i][1]);
        client("devices_by_type");
        expect(last.out, cases[i][2]);
    }
}

TEST(a_drivers_helper_library_may_call_opencl_from_a_thread)
{
    skip_if(target_is("musl"), "musl holds back new threads while it runs constructors");
    move_loader("home");
    add_fake_at("needy", "lib/needy.so", "needy");
    copy("^/tests/calling_helper.fake", "home/libfakehelper.so");
    set("OCL_ICD_DEBUG", "problems");
    expect_platforms("needy");
    expect_no(last.err, "gave up");
}

TEST(a_thread_that_waits_a_minute_for_discovery_goes_on_and_says_so)
{
    skip_if(target_is("sanitized") || target_is("cross"), "it needs a plain, native build");
    add_driver("a", "");
    add_driver("slow", "slow=enumerate,ms=1500");
    set("LD_PRELOAD", "^/tests/odd_system.fake");
    set("FAKE_CLOCK_SPEED", "200");
    set("OCL_ICD_DEBUG", "problems");
    client("gives_up_waiting");
    expect(last.out, "platforms: a\nplatforms: a slow\n");
    expect(last.err, "gave up waiting for @/lib/slow.so");
}
