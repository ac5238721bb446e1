/* The properties of devices in the doctor's JSON. */
#include "test_command.h"

static void print_from_report(const char *expression)
{
    put_bytes("report.json", last.out, strlen(last.out));
    run("python3", "-c",
        format("import json; report = json.load(open('report.json', encoding='utf-8'))\n"
               "devices = [d for p in report['platforms'] for d in p['devices']]\nprint(%s)",
               expression));
    expect_status(0);
}

TEST(the_properties_of_pocl_are_those_that_clinfo_prints)
{
    static const char *const names[] = {"CL_DRIVER_VERSION",
                                        "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                                        "CL_DEVICE_LOCAL_MEM_SIZE",
                                        "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE",
                                        "CL_DEVICE_MAX_PARAMETER_SIZE",
                                        "CL_DEVICE_MEM_BASE_ADDR_ALIGN",
                                        "CL_DEVICE_IMAGE3D_MAX_DEPTH",
                                        "CL_DEVICE_OPENCL_C_VERSION"};
    need_pocl();
    skip_if(target_is("sanitized"), "clinfo cannot load a sanitized library");
    shell("command -v clinfo");
    skip_if(last.status != 0, "it needs clinfo");
    set("OCL_ICD_VENDORS", "^/lib/icd-vendors/pocl.icd");
    must("clinfo --raw | sed 's/  */ /g'");
    const char *wanted = last.out;
    clutch("list", "--json");
    print_from_report("*(f' {k} {v}\\n'.translate({ord(c): None for c in '[,]'}) for k, v in "
                      "devices[0]['properties'].items())");
    const char *ours = last.out;
    for (size_t i = 0; i <= COUNT_OF(names); i++) {
        const char *name = format(" %s ", i < COUNT_OF(names) ? names[i] : "CL_DEVICE_MAX_WORK_ITEM_SIZES");
        expect(wanted, name);
        const char *line = strstr(wanted, name);
        expect(ours, format("%.*s\n", (int)strcspn(line, "\n"), line));
    }
    expect(ours, " __opencl_c_images ");
    expect(ours, " CL_DEVICE_OPENCL_C_ALL_VERSIONS 4194304 ");
}

TEST(a_query_that_the_device_refuses_is_left_out)
{
    add_driver("good", "devices=g");
    clutch("doctor", "--json");
    print_from_report(
        "devices[0]['properties']['CL_DEVICE_TYPE'], 'CL_DEVICE_PIPE_SUPPORT' in devices[0]['properties']");
    assert_string_equal(last.out, "4 False\n");
}

TEST(a_driver_that_falls_over_an_unusual_query_loses_only_its_properties)
{
    add_driver("a_touchy", "crash=unusual_query");
    add_driver("good", "");
    clutch("doctor", "--json", "--strict");
    expect_status(0);
    print_from_report("[(d['test'], 'CL_DEVICE_NAME' in d['properties']) for d in devices]");
    assert_string_equal(last.out, "[('ok', False), ('ok', True)]\n");
}
