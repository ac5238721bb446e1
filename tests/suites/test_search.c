/* The search path, the files on it, and the variables that choose among drivers. */
#include "site.h"

static void add_at(const char *file, const char *name)
{
    put_fake("driver", format("lib/%s.so", name), format("name=%s", name));
    put(file, format("@/lib/%s.so\n", name));
}

/* The default path, inside the site, and without a real GPU's driver. */
static void use_default_path(void)
{
    move_loader("prefix/lib");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/system");
    set("PYOPENCL_HOME", "@/pyopencl");
    set("OCL_ICD_DISABLE", "nvidia");
}

TEST(the_default_path_is_searched_in_order)
{
    use_default_path();
    put_fake("driver", "first.so", "name=listed");
    set("OCL_ICD_FILENAMES", "@/first.so");
    add_at("prefix/lib/icd-vendors/f.icd", "bundled");
    add_at("prefix/lib/e.icd", "beside");
    add_at("prefix/etc/OpenCL/vendors/d.icd", "prefix");
    add_at("pyopencl/.libs/c.icd", "wheel");
    add_at(".config/OpenCL/vendors/b.icd", "user");
    add_at("system/a.icd", "system");
    expect_platforms("listed bundled beside prefix wheel user system");
}

TEST(the_vendors_variable_replaces_the_default_path_unless_an_element_is_empty)
{
    use_default_path();
    add_at("system/system.icd", "system");
    add_driver("mine", "");
    set("OCL_ICD_VENDORS", "@/vendors");
    expect_platforms("mine");
    set("OCL_ICD_VENDORS", "@/vendors:");
    expect_platforms("mine system");
    set("OCL_ICD_VENDORS", "::@/vendors/");
    expect_platforms("system mine");
    set("OCL_ICD_VENDORS", "");
    expect_platforms("system");
}

TEST(the_vendors_variable_takes_files_libraries_and_bare_names)
{
    use_default_path();
    add_at("system/one.icd", "one");
    add_at("system/two.icd", "two");
    add_at("local.icd", "local");
    add_driver("file", "");
    add_driver("library", "");
    set("OCL_ICD_VENDORS", "two.icd:@/vendors/file.icd:@/lib/library.so:local.icd:@/nowhere:gone.icd");
    expect_platforms("two file library local");
    expect(last.out, "@/nowhere=not-found!");
    expect(last.out, "gone=not-found!");
    set("OCL_ICD_VENDORS", target_is("windows") ? ";two.icd" : ":two.icd");
    expect_platforms("one two");
    expect_no(last.out, "!");
}

TEST(a_file_hides_a_namesake_only_if_it_is_empty_or_names_the_same_driver)
{
    add_at("a/intel.icd", "cpu");
    add_at("b/intel.icd", "gpu");
    add_at("a/same.icd", "same");
    put("b/same.icd", "@/lib/same.so");
    put("a/broken.icd", "@/gone.so");
    add_at("b/broken.icd", "mended");
    put("a/masked.icd", "");
    add_at("b/masked.icd", "masked");
    set("OCL_ICD_VENDORS", "@/a:@/b");
    expect_platforms("cpu same mended gpu");
    expect(last.out, "same=hidden:");
    expect(last.out, "masked=hidden:");
}

TEST(a_broken_file_is_a_problem_unless_the_user_has_added_one_in_its_place)
{
    use_default_path();
    put("system/acme.icd", "@/gone.so");
    add_at("prefix/lib/acme.icd", "another");
    expect_platforms("another");
    expect(last.out, "acme=missing-library!");
    assert_int_equal(unlink("prefix/lib/acme.icd"), 0);
    add_at(".config/OpenCL/vendors/acme.icd", "mended");
    expect_platforms("mended");
    expect_no(last.out, "!");
}

TEST(a_fallback_is_opened_only_if_no_other_driver_has_a_device)
{
    use_default_path();
    add_at("first/a.icd", "first");
    add_at("last/a.icd", "last");
    put_fake("driver", "prefix/lib/marked.so", "name=marked");
    put("prefix/lib/marked.icd", "# clutch: fallback\r\nmarked.so");
    set("OCL_ICD_EXTRA_VENDORS", "@/first::@/last");
    expect_platforms("first");
    expect(last.out, "marked=not-needed: it is a fallback");
    put_fake("driver", "lib/first.so", "name=first,devices=-");
    expect_platforms("marked last first");
    add_at("prefix/lib/icd-vendors/b.icd", "bundled");
    add_at("system/c.icd", "system");
    set("OCL_ICD_EXTRA_VENDORS",
        target_is("windows") ? ";@/prefix/lib/icd-vendors" : ":@/prefix/lib/icd-vendors");
    expect_platforms("system");
}

TEST(files_are_read_in_byte_order_and_other_names_are_explained)
{
    add_at("vendors/b.icd", "b");
    add_at("vendors/Z.ICD", "Z");
    add_at("vendors/a.icd", "a");
    add_at("vendors/c.icd.txt", "c");
    add_at("vendors/d.icd.bak", "d");
    expect_platforms("Z a b");
    expect(last.out, "c=wrong-extension!");
    expect(last.out, "d=wrong-extension:");
}

TEST(one_driver_is_listed_once_but_namesakes_are_both_listed)
{
    add_driver("one", "");
    put("vendors/two.icd", "@/lib/../lib/one.so");
    put_fake("driver", "other.so", "name=one");
    put("vendors/zero.icd", "@/other.so");
    expect_platforms("one one");
    expect(last.out, "two=duplicate:");
}

TEST(relative_paths_bare_names_and_origin_are_resolved)
{
    move_loader("home");
    put_fake("driver", "lib/a b.so", "name=relative");
    put("vendors/1.icd", "../lib/a b.so");
    put_fake("driver", "vendors/libbeside.so", "name=beside");
    put("vendors/2.icd", "libbeside.so");
    put_fake("driver", "home/libsearched.so", "name=searched");
    put("vendors/3.icd", "libsearched.so");
    put_fake("driver", "home/sub/origin.so", "name=origin");
    put("vendors/4.icd", "$ORIGIN/sub/origin.so");
    expect_platforms("relative beside searched origin");
}

TEST(paths_outside_ascii_work)
{
    set("LANG", "C.UTF-8");
    put_fake("driver", "\xE9\xA9\xB1\xE5\x8A\xA8/\xC3\xBC.so", "name=far");
    put("\xD1\x8F/\xC3\xA9.icd", "@/\xE9\xA9\xB1\xE5\x8A\xA8/\xC3\xBC.so");
    set("OCL_ICD_VENDORS", "@/\xD1\x8F");
    expect_platforms("far");
    expect(last.out, "\xC3\xA9=loaded");
}

TEST(drivers_that_are_left_out_are_never_opened)
{
    add_driver("alpha", "");
    add_driver("Beta", "");
    add_driver("bad", "crash=load");
    set("OCL_ICD_DISABLE", "BA?");
    expect_platforms("Beta alpha");
    set("OCL_ICD_SELECT", "b*, typo");
    expect_platforms("Beta");
    expect(last.out, "\"typo\" is the name of no driver");
}

TEST(platforms_are_sorted_by_their_devices)
{
    add_driver("a", "devices=-");
    add_driver("b", "devices=a");
    add_driver("c", "devices=c");
    add_driver("d", "devices=g");
    add_driver("e", "devices=gg");
    add_driver("f", "devices=c");
    add_driver("g", "devices=xx");
    expect_platforms("e d c f g b a");
    set("OCL_ICD_PLATFORM_SORT", "None");
    expect_platforms("a b c d e f g");
}

TEST(the_extra_folders_platforms_can_be_put_first)
{
    use_default_path();
    add_at("extra/cpu.icd", "cpu");
    add_driver("gpu", "devices=g");
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("OCL_ICD_EXTRA_VENDORS", "@/extra");
    expect_platforms("gpu cpu");
    set("OCL_ICD_PLATFORM_SORT", "extra");
    expect_platforms("cpu gpu");
}

TEST(a_single_platform_is_not_asked_for_devices)
{
    add_driver("lone", "crash=clGetDeviceIDs,icd2=pure");
    client("null_handles");
    expect(last.out, "refused: 136");
}

TEST(the_default_platform_is_an_index_or_a_name)
{
    add_driver("one", "needs_platform=1");
    add_driver("two", "platforms=2");
    static const char *const cases[][2] = {
        {"", "one"}, {"2", "two.1"}, {"TWO", "two.0"}, {"7", "one"}, {"-1", "one"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i][1];
        set("OCL_ICD_DEFAULT_PLATFORM", cases[i][0]);
        client("defaults");
        expect(last.out, format("default: %s\ncontext: %s/c0\ndevice: %s/c0\n", name, name, name));
    }
}

TEST(values_that_make_no_sense_are_reported_and_ignored)
{
    static const char *const variables[] = {"OCL_ICD_PLATFORM_SORT",
                                            "OCL_ICD_DEFAULT_PLATFORM",
                                            "OCL_ICD_PROBE",
                                            "OCL_ICD_PROBE_TIMEOUT",
                                            "OCL_ICD_DEBUG",
                                            "OCL_ICD_DEBUG_FORMAT",
                                            "OCL_ICD_VISIBLE_DEVICES",
                                            "OCL_ICD_ENABLE_TRACE",
                                            "OCL_ICD_ALLOW"};
    add_driver("good", "");
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        set(variables[i], "non:sense");
    set("OCL_ICD_SELECT", " , ");
    expect_platforms("good");
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        expect(last.err,
               format("problem: setting %s (the environment): bad-setting: \"non:sense\" is ignored",
                      variables[i]));
}

TEST(visible_devices_hide_and_order_devices)
{
    add_driver("amd", "devices=gg");
    add_driver("pocl", "devices=ca,platforms=2");
    static const char *const cases[][2] = {{"gpu", " amd/g0 amd/g1"},
                                           {"amd:1,AMD:0", " amd/g1 amd/g0"},
                                           {"p*:2,amd:1", " amd/g1 pocl.1/c0"},
                                           {"accelerator", " pocl.0/a1 pocl.1/a1"},
                                           {"none", ""},
                                           {"amd:2", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set("OCL_ICD_VISIBLE_DEVICES", cases[i][0]);
        client("devices");
        expect(last.out, format("devices:%s\n", cases[i][1]));
    }
    expect_platforms("");
    expect(last.out, "\"amd:2\" matches no device");
}

TEST(visible_devices_govern_defaults_and_contexts)
{
    add_driver("mixed", "devices=gcc");
    set("OCL_ICD_VISIBLE_DEVICES", "mixed:2");
    client("defaults");
    expect(last.out, "context: mixed/c2\ndevice: mixed/c2\n");
    client("only_cpus_are_visible");
    expect_platforms("mixed");
    expect_no(last.out, "matches no device");
}

TEST(a_program_adds_drivers_after_the_first_call)
{
    add_driver("first", "");
    put_fake("driver", "more/gpu.so", "name=gpu,devices=g,icd2=pure,omit=clFlush");
    put("more/gpu.icd", "gpu.so");
    client("add", "@/more", "@/more/gpu.so", "@/gone.so");
    expect(last.out, "added: 0 loaded\nadded: 0 duplicate\nadded: -1001 missing-library\n");
    expect(last.out, "platforms: first gpu\nflush=-59\n");
    set("OCL_ICD_VENDORS", "@/layers");
    client("add", "@/vendors/first.icd");
    expect(last.out, "platforms: first\nflush=0\n");
}

TEST(files_past_a_limit_are_refused_with_a_reason)
{
    add_driver("0good", "");
    put("vendors/large.icd", format("%070000d", 0));
    put("vendors/long.icd", format("%05000d", 0));
    for (int i = 0; i < 4100; i++)
        put_bytes(format("vendors/z%04d.icd", i), "", 0);
    set("OCL_ICD_FILENAMES", format("%05000d", 0));
    expect_platforms("0good");
    expect(last.out, "large=over-limit!");
    expect(last.out, "long=over-limit!");
    assert_int_equal(occurrences(last.out, "=over-limit!"), 4);
    assert_int_equal(occurrences(last.out, "=empty:"), 4096 - 4);
}
