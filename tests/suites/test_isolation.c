/* OCL_ICD_ISOLATE. */
#include "test_command.h"

static void isolate(const char *globs)
{
    skip_if(access(here("^/tests/lodger.fake"), R_OK) != 0, "isolation needs glibc 2.34");
    set("OCL_ICD_ISOLATE", globs);
}

static void lodge(const char *scenario)
{
    isolate("lodger");
    put_fake("lodger", "lib/lodger.so", "");
    copy("^/tests/libfakehelper.so", "lib/modules/libmodule.so");
    put("vendors/lodger.icd", "@/lib/lodger.so");
    client(scenario);
}

/* A driver whose module asks for it by its SONAME, as pocl's do. Two such cannot share a namespace. */
static void add_build(const char *name)
{
    put_fake("named", format("%s/libfakenamed.so.1", name),
             format("name=%s,module=@/%s/module.so", name, name));
    copy("^/tests/module.fake", format("%s/module.so", name));
    put(format("vendors/%s.icd", name), format("@/%s/libfakenamed.so.1", name));
}

TEST(threads_and_keys_are_the_programs)
{
    lodge("isolated_threads");
}

TEST(the_environment_is_the_programs)
{
    lodge("isolated_environment");
    assert_int_equal(occurrences(last.out, "child: program driver\n"), 7);
}

TEST(the_heap_is_the_programs)
{
    lodge("isolated_heap");
}

TEST(each_side_sees_the_others_forks_and_exit_and_no_output_is_lost)
{
    lodge("isolated_exit");
    expect(last.out, "\nthe driver saw the fork\nthe driver saw the exit\n"
                     "the program saw the fork\nthe driver saw the fork\n");
    assert_int_equal(occurrences(last.out, "the driver saw the exit"), 2);
    expect(last.out, "the program saw the exit");
    assert_string_equal(contents("unflushed"), "kept");
}

TEST(a_driver_keeps_its_run_path_and_its_global_symbols_and_sees_none_of_the_programs)
{
    lodge("isolated_symbols");
}

TEST(builds_that_clash_both_work_if_either_is_isolated)
{
    if (target_is("distribution")) /* It knows of the clash only from a trial. */
        set("OCL_ICD_PROBE", "1");
    add_build("a");
    add_build("b");
    isolate(NULL);
    expect_platforms("a");
    static const char *const globs[] = {"a", "B", "[ab]"};
    for (size_t i = 0; i < COUNT_OF(globs); i++) {
        isolate(globs[i]);
        expect_platforms("a b");
    }
    isolate(NULL);
    put(".config/OpenCL/isolate/b", "");
    expect_platforms("a b");
    expect(last.out, "b=loaded: 1 platform, isolated");
    if (target_is("emulated"))
        return;
    clutch("isolate", "--undo", "b");
    expect_platforms("a");
    clutch("isolate", "A");
    expect_platforms("a b");
}

TEST(every_function_reaches_an_isolated_driver_of_either_kind)
{
    isolate("*");
    add_driver("good", "version=3.1");
    client("every_entry_point");
    add_driver("good", "version=3.1,icd2=pure");
    client("every_entry_point");
    add_driver("good", "table=per-kind");
    client("work");
}

TEST(a_library_with_two_names_is_listed_once)
{
    add_driver("good", "");
    put("vendors/also.icd", "@/lib/good.so");
    isolate("good");
    expect_platforms("good");
    expect(last.out, "also=loaded: 1 platform, isolated");
}

TEST(running_out_of_namespaces_is_a_reason)
{
    for (int i = 10; i < 30; i++)
        add_driver(format("many%d", i), "");
    add_driver("ordinary", "");
    isolate("many*");
    client("report");
    expect(last.out, "platforms: many10 many11 many12 many13 many14 ");
    expect(last.out, " ordinary\n");
    expect(last.out, "many29=load-failed!: there is no room for another link namespace");
}

TEST(tracing_layers_and_probing_work_with_it)
{
    skip_if(target_is("emulated"), "qemu-user cannot make the probe's copy");
    add_driver("bad", "crash=enumerate");
    add_driver("good", "journal=@/journal");
    put_fake("layer", "layer.so", "name=layer");
    isolate("*");
    set("OPENCL_LAYERS", "@/layer.so");
    set("OCL_ICD_PROBE", "1");
    set("OCL_ICD_DEBUG", "all");
    client("route");
    expect(last.out, "layer>driver");
    expect(last.err, "bad.so (OCL_ICD_VENDORS): crashed");
    expect(last.err, "call: clGetDeviceInfo");
    unlink("vendors/bad.icd");
    unlink("journal");
    client("list");
    client("list");
    assert_int_equal(occurrences(contents("journal"), "loaded"), 3); /* The second run remembers the pass. */
}

TEST(where_nothing_can_be_isolated_the_driver_loads_as_usual_with_a_reason)
{
    add_driver("good", "");
    set("OCL_ICD_ISOLATE", "good,typo");
    skip_if(target_is("emulated") || target_is("instrumented"),
            "the limit would hit the emulator or the counters");
    skip_if(target_is("distribution"), "it writes no bridge, so the limit does not matter");
    must("ulimit -f 8; ^/bin/client report");
    expect(last.out, "platforms: good\n");
    expect(last.out, "good is not isolated: ");
    expect(last.out, "\"typo\" is the name of no driver");
}

TEST(an_old_runtime_on_the_programs_path_is_not_given_to_the_driver)
{
    skip_if(target_is("cross"), "it needs a compiler for the target");
    isolate(NULL);
    put("old.c", "int old;");
    put("old.map", "GLIBCXX_3.4 { global: old; };");
    put("driver.c", "void __cxa_pure_virtual(void); void (*use)(void) = __cxa_pure_virtual;");
    put_fake("driver", "libinner.so", "name=inner");
    must("mkdir old; cc -shared -fPIC old.c -Wl,-soname,libstdc++.so.6,--version-script=old.map -o "
         "old/libstdc++.so.6.0.1 && "
         "ln -s libstdc++.so.6.0.1 old/libstdc++.so.6 && "
         "cc -shared -fPIC driver.c -L. -Wl,--no-as-needed,-rpath,@/ -linner -l:libstdc++.so.6 -o driver.so");
    put("vendors/new.icd", "@/driver.so");
    set("LD_LIBRARY_PATH", "^/lib:@/old");
    expect_platforms("");
    isolate("new");
    expect_platforms("inner");
}

TEST(two_real_pocls_compute_together_on_several_threads)
{
    need_pocl();
    isolate("second");
    skip_if(access("/etc/OpenCL/vendors/pocl.icd", R_OK) != 0, "the system has no pocl");
    copy("/etc/OpenCL/vendors/pocl.icd", "vendors/second.icd");
    /* The bundled pocl's own file makes it a fallback. */
    put("vendors/first.icd",
        format("^/lib/icd-vendors/%s", strstr(contents("^/lib/icd-vendors/pocl.icd"), "\npocl/") + 1));
    set("POCL_CACHE_DIR", "@/cache");
    set("LOAD_CHILD_EXITS", "1");
    run_built("load", "2", "0", "2");
    expect_status(0);
    expect(last.out, "4 kernels were right on 2 platforms, with 8 callbacks");
}
