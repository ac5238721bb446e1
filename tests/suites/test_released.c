/* What a release has promised keeps working. The files in tests/released/VERSION are what that release wrote
 * or printed in these same tests. They are never changed: a later release may only add. */
#include "site.h"

#define RELEASE SOURCE_FOLDER "/tests/released/0.1/"

static void expect_each_line(const char *text, const char *file, const char *before, const char *after)
{
    int count = 0;
    for (const char *line = contents(file); *line; line += strcspn(line, "\n") + 1, count++)
        expect(text, format("%s%.*s%s", before, (int)strcspn(line, "\n"), line, after));
    assert_true(count > 0);
}

static void expect_shape(const char *json, const char *file)
{
    put_bytes("shape.json", json, strlen(json));
    run("python3", SOURCE_FOLDER "/tests/released/shape.py", "shape.json");
    expect_status(0);
    expect_each_line(format("\n%s", last.out), file, "\n", "\n");
}

static void needs_the_command(void)
{
    skip_if(access(here(target_is("windows") ? "^/bin/clutch.exe" : "^/bin/clutch"), F_OK) != 0 ||
                target_is("emulated"),
            "the command cannot be run in this build");
}

TEST(a_program_with_the_released_header_reads_the_records)
{
    add_driver("good", "platforms=2");
    put("vendors/gone.icd", "@/gone.so");
    client("released_header");
    expect(last.out, "1 1 searched  (OCL_ICD_VENDORS) 0 0\n2 12 missing-library gone (OCL_ICD_VENDORS) 1 0\n"
                     "2 0 loaded good (OCL_ICD_VENDORS) 0 2\n");
}

TEST(the_released_exports_are_there)
{
    expect_each_line(contents(SOURCE_FOLDER "/tests/exports.txt"), RELEASE "exports.txt", "", "\n");
}

TEST(the_released_variables_and_words_are_read)
{
    set("OCL_ICD_DEBUG", "help");
    client("list");
    expect_each_line(last.err, RELEASE "variables-and-words.txt", "  ", " ");
}

TEST(the_released_commands_and_flags_are_there)
{
    needs_the_command();
    for (const char *line = contents(RELEASE "commands.txt"); *line; line += strcspn(line, "\n") + 1) {
        char *words = format("%.*s", (int)strcspn(line, "\n"), line), *rest;
        const char *command = strtok_r(words, " ", &rest);
        clutch(command, "--help");
        expect_status(0);
        for (const char *flag; !strstr(last.out, "for Linux only") && (flag = strtok_r(NULL, " ", &rest));)
            expect(last.out, flag);
    }
    clutch("doctor");
    expect_status(1);
    clutch("doctor", "--no-such-flag");
    expect_status(2);
}

TEST(the_files_of_add_and_disable_are_obeyed_and_can_be_changed)
{
    move_loader("home");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    set("OCL_ICD_SELECT", "added,disabled,added-and-disabled");
    add_driver("disabled", "");
    put_fake("driver", "lib/added.so", "name=added");
    put_fake("driver", "lib/added-and-disabled.so", "name=kept");
    static const char *const names[] = {"added", "disabled", "added-and-disabled"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put(format(".config/OpenCL/vendors/%s.icd", names[i]), contents(format(RELEASE "%s.icd", names[i])));
    expect_platforms("added");
    needs_the_command();
    clutch("enable", "disabled");
    clutch("enable", "added-and-disabled");
    clutch("disable", "added");
    expect_platforms("kept disabled");
}

TEST(a_released_probe_cache_does_no_harm)
{
    needs_linux("the probe");
    add_driver("good", "");
    set("OCL_ICD_PROBE", "1");
    expect_platforms("good");
    shell("for file in .cache/clutch/probe/*; do cp " RELEASE "probe-failure.txt $file; done");
    expect_status(0);
    copy(RELEASE "probe-failure.txt", ".cache/clutch/probe/0123456789abcdef");
    expect_platforms("good");
    needs_the_command();
    clutch("doctor");
    expect(last.out, "0123456789abcdef [stale-probe]");
    assert_int_not_equal(access(".cache/clutch/probe/0123456789abcdef", F_OK), 0);
}

TEST(the_doctors_json_keeps_its_fields)
{
    needs_the_command();
    add_driver("good", "uuid=1");
    put("vendors/gone.icd", "@/gone.so");
    clutch("doctor", "--json");
    expect(last.out, "\"format\": 1");
    expect_shape(last.out, RELEASE "doctor-fields.txt");
}

TEST(the_traces_json_keeps_its_fields)
{
    add_driver("good", "fail=clBuildProgram,log=wrong");
    put("vendors/gone.icd", "@/gone.so");
    set("OCL_ICD_DEBUG", "all");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("released_trace");
    expect_shape(last.err, RELEASE "trace-fields.txt");
}
