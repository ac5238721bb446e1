/* What only Windows has. Some of these change the registry of the build's own Wine prefix, and undo that. */
#include "site.h"

#define KHRONOS "HKEY_LOCAL_MACHINE\\SOFTWARE\\Khronos"
#define CONTROL "HKEY_LOCAL_MACHINE\\SYSTEM\\CurrentControlSet"
#define DISPLAY "{4d36e968-e325-11ce-bfc1-08002be10318}"
#define COMPONENT "{5c4c3332-344d-483c-8739-259e934c9cc8}"

/* Every change of the registry goes through this. On a real Windows, or in a user's own prefix, the keys that
 * these tests delete are those by which the machine finds its drivers. */
static void needs_own_wine_prefix(void)
{
    const char *prefix = getenv("WINEPREFIX");
    skip_if(!target_is("wine") || !prefix || strcmp(prefix, here("^/tests/wine")) != 0,
            "it needs Wine, with the prefix that ctest makes in the build folder");
}

#define wine(...) (needs_own_wine_prefix(), run("wine", __VA_ARGS__))

static void import(const char *entries)
{
    put("entries.reg", format("REGEDIT4\n\n%s", entries));
    wine("reg", "import", "entries.reg");
    expect_status(0);
}

static void clear_registry(void)
{
    import("[-" KHRONOS "]\n[-" CONTROL "\\Enum\\CLUTCH]\n[-" CONTROL "\\Control\\Class\\" DISPLAY "\\0077]\n"
           "[-" CONTROL "\\Control\\Class\\" COMPONENT "\\0077]\n");
}

static const char *device(const char *name, const char *class)
{
    return format("[" CONTROL "\\Enum\\CLUTCH\\%s\\0]\n\"ClassGUID\"=\"%s\"\n\"Driver\"=\"%s\\\\0077\"\n"
                  "[" CONTROL "\\Control\\Class\\%s\\0077]\n",
                  name, class, class, class);
}

TEST(the_exports_are_those_of_the_khronos_dll)
{
    run("sh", "-c",
        "x86_64-w64-mingw32-objdump -p \"$0\" | sed -n 's/^\t.[ 0-9]*. \\(.*\\)/\\1/p' | grep -v RVA | grep "
        "^cl | LC_ALL=C sort",
        built_loader());
    const char *exports = last.out;
    shell("sed 's/@.*//' " SOURCE_FOLDER "/tests/exports.txt | grep -v -E '(KHR|EXT)$' | LC_ALL=C sort");
    assert_string_equal(exports, last.out);
    assert_int_equal(occurrences(exports, "\n"), 124);
}

TEST(adapters_components_and_the_registry_are_merged)
{
    static const char *const names[] = {"first", "second", "component", "listed", "off"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        add_driver(names[i], "");
    put_fake("layer", "low.so", "name=low");
    put_fake("layer", "high.so", "name=high");
    clear_registry();
    import(format("%s%s\"OpenCLDriverName\"=\"@/lib/component.so\"\n"
                  "[" KHRONOS "\\OpenCL\\Vendors]\n\"@/lib/listed.so\"=dword:0\n\"@/lib/"
                  "off.so\"=dword:1\n\"@/lib/first.so\"=dword:0\n\"text\"=\"a long string\"\n"
                  "[" KHRONOS "\\OpenCL\\Layers]\n\"@/high.so\"=dword:9\n\"@/low.so\"=dword:2\n",
                  device("GPU", DISPLAY), device("PART", COMPONENT)));
    wine("reg", "add", CONTROL "\\Control\\Class\\" DISPLAY "\\0077", "/v", "OpenCLDriverName", "/t",
         "REG_MULTI_SZ", "/d", "Z:@/lib/first.so\\0Z:@/lib/second.so", "/f");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_LAYER_PATH", NULL);
    client("route");
    const char *route = last.out;
    client("report");
    const char *report = last.out;
    clear_registry();
    expect(route, "route: high>low>driver\n");
    expect(report, "platforms: first second component listed\n");
    expect(report, "first=duplicate");
}

TEST(the_working_folder_and_path_are_not_searched)
{
    put_fake("driver", "planted.dll", "name=planted");
    put("vendors/bare.icd", "planted.dll");
    put_fake("needy", "lib/needy.dll", "name=needy");
    put("vendors/needy.icd", "@/lib/needy.dll");
    copy("^/tests/libfakehelper.dll", "libfakehelper.dll");
    set("WINEPATH", "@");
    expect_platforms("");
    copy("^/tests/libfakehelper.dll", "lib/libfakehelper.dll");
    expect_platforms("needy");
}

TEST(an_elevated_process_ignores_the_variables)
{
    add_driver("planted", "");
    wine("^/bin/client.exe", "list");
    expect_our_loader();
    expect(last.out, "platforms:\n");
    expect_platforms("planted");
}

TEST(a_dll_for_another_processor_is_named_as_such)
{
    const uint16_t arm64 = 0xAA64;
    int32_t headers;
    add_driver("foreign", "");
    memcpy(&headers, contents("lib/foreign.so") + 0x3C, sizeof headers);
    patch("lib/foreign.so", headers + 4, &arm64, sizeof arm64);
    expect_platforms("");
    expect(last.out, "foreign=wrong-architecture!");
}

TEST(probing_says_that_it_is_not_available)
{
    add_driver("good", "");
    set("OCL_ICD_PROBE", "1");
    expect_platforms("good");
    expect(last.out, "so they are loaded untried");
}
