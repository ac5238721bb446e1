/* clutch run changes the loader and nothing else. */
#include "test_command.h"

/* Opens each library that is named, and says which file gave it clFinish. */
static const char opener[] =
    "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "int main(int count, char **names) { while (*++names) {\n"
    "  void *library = dlopen(*names, RTLD_NOW); Dl_info found;\n"
    "  if (!library || !dladdr(dlsym(library, \"clFinish\"), &found)) return 3;\n"
    "  printf(\"%s is %s\\n\", *names, realpath(found.dli_fname, 0)); } }";

static void make_other_loader(const char *folder)
{
    put("other.c", "const char mark[] = \"/etc/OpenCL/vendors\"; int clFinish(void) { return 0; }");
    make_folder(folder);
    must(format("cc -shared -fPIC other.c -Wl,-soname,libOpenCL.so.1 -o %s/libOpenCL.so.1 && "
                "ln -s libOpenCL.so.1 %s/libOpenCL.so",
                folder, folder));
}

TEST(each_name_of_the_loader_leads_to_one_clutch_even_past_an_rpath)
{
    install_copy();
    make_other_loader("other");
    put("opener.c", opener);
    must("rm -f prefix/lib/libOpenCL.so; cc opener.c -ldl -Wl,--disable-new-dtags,-rpath,@/other -o opener");
    set("LD_LIBRARY_PATH", NULL);
    must("./opener libOpenCL.so");
    expect(last.out, "is @/other/");
    must("prefix/bin/clutch run -- ./opener libOpenCL.so libOpenCL.so.1");
    assert_int_equal(occurrences(last.out, here("is @/prefix/lib/libOpenCL.so.1")), 2);
    /* Java looks for the file by itself. */
    must("prefix/bin/clutch run -- sh -c './opener $LD_LIBRARY_PATH/libOpenCL.so'");
    expect(last.out, "is @/prefix/lib/libOpenCL.so.1");
    must("LD_PRELOAD=@/other/libOpenCL.so.1 prefix/bin/clutch run -- ./opener libOpenCL.so.1");
    expect(last.out, "is @/prefix/lib/libOpenCL.so.1");
    must("^/bin/clutch run -- prefix/bin/clutch run -- ./opener libOpenCL.so.1");
    expect(last.out, "is @/prefix/lib/libOpenCL.so.1");
}

TEST(the_libraries_beside_the_loader_are_not_put_in_the_programs_way)
{
    install_copy();
    put("opener.c", opener);
    put("neighbour.c", "int clFinish;");
    must("cc opener.c -ldl -o opener && cc -shared neighbour.c -o prefix/lib/libneighbour.so");
    set("LD_LIBRARY_PATH", NULL);
    shell("prefix/bin/clutch run -- ./opener libneighbour.so");
    expect_status(3);
}

TEST(a_folder_that_the_dynamic_linker_could_not_name_works)
{
    install_copy();
    put("opener.c", opener);
    set("LD_LIBRARY_PATH", NULL);
    must("cc opener.c -ldl -o opener && mv prefix 'a:b c;$LIB' && a*/bin/clutch run -- ./opener "
         "libOpenCL.so.1");
    expect(last.out, "is @/a:b c;$LIB/lib/libOpenCL.so.1");
    assert_string_equal(last.err, "");
}

TEST(where_it_cannot_take_effect_it_says_so_and_fails)
{
    install_copy();
    put("empty.c", "int main(void) { return 0; }");
    must("cc -static empty.c -o static");
    clutch("run", "./static");
    expect_status(1);
    expect(last.err, "which is linked statically");
    clutch("run", "env", "./static");
    expect_status(0);

    make_other_loader("other");
    shell("cp --remove-destination other/libOpenCL.so.1 prefix/lib; prefix/bin/clutch run true");
    expect_status(1);
    expect(last.err, "@/prefix/lib/libOpenCL.so.1 is not Clutch");

    need_root();
    shell("cc empty.c -o setuid && chown 65534 setuid && chmod 4755 setuid && ! findmnt -T . -o OPTIONS | "
          "grep nosuid");
    skip_if(last.status != 0, "this file system ignores setuid");
    clutch("run", "./setuid");
    expect_status(1);
    expect(last.err, "setuid");
}

TEST(a_32_bit_child_hears_nothing_of_it_and_a_32_bit_command_is_refused)
{
    put("empty.c", "int main(void) { return 0; }");
    shell("r=/usr/i686-linux-gnu/lib; i686-linux-gnu-gcc empty.c "
          "-Wl,-rpath,$r,-dynamic-linker,$r/ld-linux.so.2 -o "
          "small && ./small");
    skip_if(last.status != 0, "it needs a compiler for i386, and a machine that runs its programs");
    clutch("run", "sh", "-c", "./small");
    expect_status(0);
    assert_string_equal(last.err, "");
    clutch("run", "./small");
    expect_status(1);
    expect(last.err, "another processor or word size");
}

TEST(a_folder_of_links_that_a_stranger_made_or_a_cleaner_emptied_is_not_relied_on)
{
    need_root();
    put("opener.c", opener);
    set("HOME", NULL);
    set("TMPDIR", "@/tmp");
    must("mkdir -p tmp; cc opener.c -ldl -o opener; ^/bin/clutch run true && rm tmp/*/*/preload/alias.so && "
         "^/bin/clutch run -- ./opener libOpenCL.so");
    assert_string_equal(last.err, "");
    must("chown 65534 tmp/* && ^/bin/clutch run -- printenv LD_PRELOAD LD_LIBRARY_PATH");
    expect_no(last.out, "@/tmp");
}

static void add_to_environment(const char *environment, const char *devices)
{
    put_fake("driver", format("%s/lib/driver.so", environment),
             format("name=%s,devices=%s", environment, devices));
    put(format("%s/etc/OpenCL/vendors/%s.icd", environment, environment),
        format("@/%s/lib/driver.so", environment));
    make_folder(format("%s/conda-meta", environment));
}

TEST(the_program_keeps_its_drivers_and_gets_no_others_while_those_work)
{
    install_copy();
    add_driver("system", "devices=g");
    add_to_environment("linked", "c");
    add_to_environment("active", "g");
    make_other_loader("linked/lib");
    put_fake("driver", "prefix/lib/icd-vendors/pocl/staged.so", "name=staged");
    put("prefix/lib/icd-vendors/staged.icd", "pocl/staged.so\n# clutch: fallback\n");
    put("list.c", "#include <stdio.h>\nint clGetPlatformIDs(int, void **, int *), "
                  "clGetPlatformInfo(void *, int, size_t, char *, void *);\n"
                  "int main(void) { void *p[9]; char name[99]; int n = 0; clGetPlatformIDs(9, p, &n);\n"
                  "  for (int i = 0; i < n; i++) clGetPlatformInfo(p[i], 0x902, 99, name, 0), puts(name); }");
    must("cc list.c prefix/lib/libOpenCL.so.1 -o plain && cc list.c prefix/lib/libOpenCL.so.1 "
         "-Wl,-rpath,@/linked/lib -o "
         "linking && mkdir active/bin && cp plain active/bin");
    set("LD_LIBRARY_PATH", NULL);
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_DISABLE", "nvidia");
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("VIRTUAL_ENV", "@/active");
    static const char *const cases[][2] = {{"./plain", "system\n"},
                                           {"./linking", "linked\nsystem\n"},
                                           {"active/bin/plain", "active\nsystem\n"},
                                           {"env active/bin/plain", "active\nsystem\n"},
                                           {"env OPENCL_VENDOR_PATH=@/none ./plain", "active\nstaged\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        must(format("prefix/bin/clutch run -- %s", cases[i][0]));
        assert_string_equal(last.out, cases[i][1]);
    }
}

TEST(what_a_stranger_has_put_above_the_program_is_not_used)
{
    need_root();
    make_other_loader("shared/app");
    add_to_environment("shared", "g");
    put_fake("driver", "shared/lib/python3/site-packages/pyopencl/.libs/planted.so", "");
    must("mkdir shared/bin; cp /usr/bin/printenv shared/bin; chmod 1777 shared; chown -R 65534 shared/etc "
         "shared/lib "
         "shared/conda-meta");
    set("LD_LIBRARY_PATH", "@/shared/app");
    add_driver("good", "");
    clutch("run", "--healthy", "shared/bin/printenv");
    expect_no(last.out, "@/shared/etc");
    expect_no(last.out, "PYOPENCL_HOME");
    expect(last.err, "@/shared/etc/OpenCL/vendors is not used");
    must("chown -R 0 shared/etc; ^/bin/clutch run printenv"); /* the library is still the stranger's */
    expect_no(last.out, "@/shared/etc");
    set("OCL_ICD_ALLOW", "untrusted");
    clutch("run", "printenv");
    expect(last.out, "OCL_ICD_EXTRA_VENDORS=@/shared/etc/OpenCL/vendors");
}

TEST(the_environment_that_holds_the_command_is_not_taken_for_the_programs)
{
    copy("^/bin/clutch", "env/bin/clutch");
    copy("^/lib/libOpenCL.so.1", "env/own/lib/libOpenCL.so.1");
    must("ln -s own/lib env/lib"); /* so the loader has a prefix of its own, as the wheel's has */
    add_driver("system", "");
    add_to_environment("env", "c");
    set("LD_LIBRARY_PATH", NULL);
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    must("env/bin/clutch run --healthy -- printenv OCL_ICD_VENDORS");
    assert_string_equal(last.out, here("@/vendors/system.icd\n"));
}

TEST(the_trace_reaches_our_stderr_when_the_program_captures_its_own)
{
    add_driver("good", "");
    clutch("run", "--trace=calls", "sh", "-c", "^/bin/client list 2>captured");
    expect(last.err, "call: clGetPlatformIDs");
    assert_string_equal(contents("captured"), "");
    /* Python's subprocess also closes the descriptors that it does not know. */
    must("^/bin/clutch run --trace=calls bash -c '^/bin/client list 2>captured 199>&-; seq 999 >&2' 2>log");
    expect(contents("log"), "call: clGetPlatformIDs");
}

TEST(a_driver_gets_the_cxx_runtime_that_it_needs_and_only_then)
{
    put("runtime.c", "int older(void) { return 0; } int newer(void) { return 0; }");
    put("old.map", "CXXABI_1 { global: older; local: *; };");
    put("new.map", "CXXABI_1 { global: older; local: *; }; CXXABI_2 { global: newer; } CXXABI_1;");
    put("use.c", "int USED(void); int main(void) { return USED(); }");
    must("set -e; c='cc -shared -fPIC'; for age in new old; do mkdir $age\n"
         "$c runtime.c -Wl,--version-script=$age.map,-soname,libstdc++.so.6 -o $age/libstdc++.so.6\n"
         "$c -Dmain=use -DUSED=${age}er use.c new/libstdc++.so.6 -Wl,-rpath,@/new -o $age.so; done");
    put("program.c", "#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\nint older(void);\n"
                     "int main(int count, char **names) { puts(getenv(\"LD_PRELOAD\") ?: \"\");\n"
                     "  return older() + !dlopen(names[1], RTLD_NOW); }");
    must("cc program.c old/libstdc++.so.6 -ldl -Wl,-rpath,@/old -o program");
    set("OCL_ICD_VENDORS", "@/new.so");
    shell("./program ./new.so");
    expect_status(1);
    clutch("run", "./program", "./new.so");
    expect_status(0);
    must("LD_PRELOAD=@/new/libstdc++.so.6 ^/bin/clutch run ./program ./new.so");
    assert_int_equal(occurrences(last.out, "libstdc++"), 1);
    set("OCL_ICD_VENDORS", "@/old.so");
    clutch("run", "./program", "./old.so");
    expect_status(0);
    expect_no(last.out, "libstdc++");
}

TEST(the_trace_goes_to_the_file_and_in_the_format_that_are_asked_for)
{
    add_driver("good", "");
    clutch("run", "--trace=calls", "--trace-file=log.json", "--trace-format=json", "sh", "-c",
           "cd lib; ^/bin/client list");
    expect_status(0);
    expect(contents("log.json"), "\"clGetPlatformIDs\"");
    clutch("run", "--trace-file=log.json", "true");
    expect_status(2);
    clutch("run", "--trace=calls", "--trace-format=xml", "true");
    expect_status(2);
    clutch("run", "--trace=calls", "--trace-file=no/such/folder", "true");
    expect_status(1);
}

TEST(a_selection_that_matches_nothing_is_pointed_out)
{
    add_driver("good", "");
    clutch("run", "--select", "goood", "true");
    expect(last.err, "--select goood matches no driver");
    clutch("run", "--select", "go*", "true");
    assert_string_equal(last.err, "");
}
