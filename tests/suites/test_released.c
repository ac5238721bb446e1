/* What a release has promised keeps working. The files in tests/released/VERSION are what that release wrote
 * or printed in these same tests. They are never changed: a later release may only add. */
#include "site.h"

#define RELEASE SOURCE_FOLDER "/tests/released/0.1/"
#define SECOND_RELEASE SOURCE_FOLDER "/tests/released/0.2/"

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
    expect_each_line(last.err, SECOND_RELEASE "variables-and-words.txt", "  ", " ");
}

static void expect_commands(const char *file)
{
    for (const char *line = contents(file); *line; line += strcspn(line, "\n") + 1) {
        char *words = format("%.*s", (int)strcspn(line, "\n"), line), *rest;
        const char *command = strtok_r(words, " ", &rest);
        clutch(command, "--help");
        expect_status(0);
        for (const char *flag; !strstr(last.out, "for Linux only") && (flag = strtok_r(NULL, " ", &rest));)
            expect(last.out, flag);
    }
}

TEST(the_released_commands_and_flags_are_there)
{
    needs_the_command();
    expect_commands(RELEASE "commands.txt");
    expect_commands(SECOND_RELEASE "commands.txt");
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
    const char *json = last.out;
    expect_shape(json, RELEASE "doctor-fields.txt");
    if (!target_is("windows") && !target_is("macos"))
        expect_shape(json, SECOND_RELEASE "doctor-fields.txt");
}

TEST(the_traces_json_keeps_its_fields)
{
    add_driver("good", "fail=clBuildProgram,log=wrong");
    put("vendors/gone.icd", "@/gone.so");
    set("OCL_ICD_DEBUG", "all");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("released_trace");
    const char *log = last.err;
    expect_shape(log, RELEASE "trace-fields.txt");
    if (!target_is("windows") && !target_is("macos"))
        expect_shape(log, SECOND_RELEASE "trace-fields.txt");
}

/* The command puts its loader into the job, which a cross or sanitized build cannot do. */
static void needs_a_job(void)
{
    needs_linux("the driver with known times");
    needs_the_command();
    skip_if(target_is("cross") || target_is("sanitized"), "it needs a plain, native build");
    put_fake("timed", "lib/timed.so", "");
    put("vendors/timed.icd", "@/lib/timed.so\n");
}

TEST(the_released_rules_keep_their_names)
{
    needs_a_job();
    shell("cat ^/lib/libclutch-tools.so ^/bin/clutch | tr '\\0' '\\n' | grep -a -E -o '[a-z0-9-]{4,}$'");
    expect_each_line(last.out, SECOND_RELEASE "rules.txt", "", "\n");
    shell("^/bin/clutch check --ignore $(paste -s -d , " SECOND_RELEASE
          "rules.txt) -- ^/bin/client released_job mistake");
    expect_status(0);
}

TEST(the_json_of_check_keeps_its_fields)
{
    needs_a_job();
    clutch("check", "--json", "--", "^/bin/client", "released_job", "mistake");
    expect_status(1);
    expect(last.out, "\"used-after-release\"");
    expect_shape(last.out, SECOND_RELEASE "check-fields.txt");
}

TEST(a_released_baseline_is_read_and_the_json_of_profile_keeps_its_fields)
{
    needs_a_job();
    clutch("profile", "--json", "--baseline", SECOND_RELEASE "baseline.json", "--", "^/bin/client",
           "released_job");
    expect_status(0);
    expect(last.out, "\"same\"");
    expect_shape(last.out, SECOND_RELEASE "profile-fields.txt");
    put("faster.json", contents(SECOND_RELEASE "baseline.json"));
    shell("sed -i 's/1048576,/10485,/g' faster.json");
    clutch("profile", "--baseline", "faster.json", "--", "^/bin/client", "released_job");
    expect_status(1);
    expect(last.err, "slower");
}

TEST(the_profiles_events_keep_their_fields)
{
    needs_a_job();
    set("OCL_ICD_DEBUG", "profile");
    set("OCL_ICD_DEBUG_FORMAT", "json");
    client("released_job");
    expect_shape(last.err, SECOND_RELEASE "profile-event-fields.txt");
}

TEST(a_file_of_isolate_is_obeyed_and_can_be_undone)
{
    needs_a_job();
    copy(SECOND_RELEASE "isolate/timed", ".config/OpenCL/isolate/timed");
    client("report");
    skip_if(strstr(last.out, "glibc") != NULL, "isolation needs glibc 2.34");
    expect(last.out, "timed=loaded: 1 platform, isolated");
    clutch("isolate", "--undo", "timed");
    client("report");
    expect(last.out, "timed=loaded: 1 platform\n");
}

TEST(a_bundle_of_format_2_works_with_this_command_and_loader)
{
    needs_a_job();
    copy("^/bin/clutch", "old/bin/clutch");
    move_loader("old/lib");
    copy(SECOND_RELEASE "bundle/clutch-bundle.txt", "old/clutch-bundle.txt");
    copy(SECOND_RELEASE "bundle/spare.icd", "old/lib/icd-vendors/spare.icd");
    shell("printf old/lib/icd-vendors/%s $(tail -n 1 old/lib/icd-vendors/spare.icd)");
    put_fake("driver", last.out, "name=spare");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_DISABLE", "nvidia");
    set("OPENCL_VENDOR_PATH", "@/layers");
    run("old/bin/clutch", "run", "--", "^/bin/client", "list");
    expect(last.out, "platforms: spare\n");
    run("old/bin/clutch", "doctor", "--strict");
    expect_status(0);
    set("OPENCL_VENDOR_PATH", "@/vendors");
    client("report");
    expect(last.out, "spare=not-needed");
}
