/* Calls reach the right function of the right driver, or fail cleanly. */
#include "site.h"

TEST(every_entry_point_reaches_its_slot_on_every_path)
{
    static const char *const kinds[] = {"", "icd2=pure", "icd2=classic"};
    static const char *const words[] = {"", "errors", "calls,summary"};
    set("OCL_ICD_DEBUG_FILE", "@/log");
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        add_driver("recorder", format("version=3.1,%s", kinds[kind]));
        set("OCL_ICD_DEBUG", "");
        client("every_entry_point");
        expect(last.out, "reached: 146");
    }
    /* A neighbour that lacks functions sends those through the checked path. */
    add_driver("recorder", "version=3.1");
    add_driver("short", "version=1.1,table=short");
    for (size_t word = 0; word < COUNT_OF(words); word++) {
        set("OCL_ICD_DEBUG", words[word]);
        client("every_entry_point");
        expect(last.out, "reached: 146");
    }
}

TEST(null_handles_give_the_error_of_their_kind)
{
    client("null_handles");
    expect(last.out, "refused: 143");
    add_driver("good", "");
    client("null_handles");
    set("OCL_ICD_DEBUG", "errors");
    client("null_handles");
    expect(last.err, "clCreateBuffer(context=NULL");
}

TEST(bad_arguments_are_refused)
{
    add_driver("two", "platforms=2");
    client("bad_arguments");
}

TEST(no_driver_gives_not_found_in_silence)
{
    expect_platforms("");
    assert_string_equal(last.err, "");
}

TEST(nothing_happens_before_the_first_call)
{
    add_driver("bad", "crash=load");
    set("OCL_ICD_DEBUG", "all");
    client("nothing");
    assert_string_equal(last.err, "");
}

TEST(extension_functions_are_found_by_suffix_and_by_platform)
{
    add_driver("a", "");
    add_driver("b", "suffix=BEE,version=1.1,table=short");
    add_driver("c", "suffix=SEA");
    client("extensions", "clWhoAmISEA");
    expect(last.out, "by suffix: c\nby platform: b\n");
    client("extensions", "clWhoAmIOTHER");
    expect(last.out, "by suffix: a\n");
    client("extensions", "clUnknownBEE");
    expect(last.out, "by suffix: none\n");
}

TEST(slots_are_trusted_as_far_as_they_can_be)
{
    static const char *const cases[][2] = {
        {"version=3.1", "flush=0 queue=0 retain=0 suggest=0"},
        {"omit=clFlush", "flush=-59 queue=0 retain=0 suggest=-59"},
        {"omit=clCreateCommandQueueWithProperties", "flush=0 queue=-59"},
        {"omit=clGetPlatformInfo", "flush=0 queue=0"},
        {"late=clFlush", "flush=0 queue=0"},
        {"version=1.1", "flush=0 queue=0 retain=0 suggest=-59"},
        {"version=1.1,table=data", "flush=0 queue=-59 retain=0 suggest=-59"},
        {"version=3.0,table=short", "flush=0 queue=-59"},
        {"version=nonsense", "flush=0 queue=0"},
        {"table=per-kind,omit=clFlush", "flush=-59 queue=0"},
        {"icd2=pure,omit=clFlush", "flush=-59 queue=0 retain=0 suggest=0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        add_driver("subject", cases[i][0]);
        client("slots");
        expect(last.out, cases[i][1]);
    }
}

TEST(every_call_past_a_short_table_fails_in_its_own_way)
{
    add_driver("old", "version=1.1,table=short");
    client("missing_from", "clCreateSubDevices");
    expect(last.out, "refused: 57");
}

TEST(icd1_and_icd2_drivers_work_side_by_side)
{
    add_driver("classic", "");
    add_driver("managed", "icd2=pure,platforms=2");
    expect_platforms("classic managed.0 managed.1");
}

TEST(faulty_drivers_are_skipped_with_their_reason)
{
    static const char *const cases[][3] = {
        {"enumerate=error", "no-platform!", "CL_OUT_OF_RESOURCES (-5)"},
        {"enumerate=empty", "no-platform!", "lists no platform"},
        {"enumerate=null", "bad-platform!", "NULL"},
        {"enumerate=wild", "bad-platform!", "no dispatch table"},
        {"enumerate=no-table", "bad-platform!", "no dispatch table"},
        {"enumerate=countless", "over-limit!", "4294967295 platforms"},
        {"omit=clIcdGetPlatformIDsKHR", "not-a-driver!", "does not offer"},
        {"extensions=cl_khr_icd_not,suffix=none", "bad-platform!", "does not list cl_khr_icd"},
        {"fail=clGetPlatformInfo", "bad-platform!", "CL_OUT_OF_RESOURCES"},
        {"icd2=first", "bad-platform!", "only one"},
        {"icd2=second", "bad-platform!", "only one"},
        {"icd2=bare", "bad-platform!", "lacks clIcdGetFunctionAddressForPlatformKHR"},
        {"icd2=refusing", "bad-platform!", "CL_INVALID_PLATFORM"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        add_driver(format("bad%zu", i), cases[i][0]);
    add_driver("good", "");
    expect_platforms("good");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *start = format("bad%zu=%s", i, cases[i][1]);
        expect(last.out, start);
        const char *line = strstr(last.out, start);
        expect(format("%.*s", (int)strcspn(line, "\n"), line), cases[i][2]);
    }
}

TEST(the_icd_extension_is_shown_by_its_name_or_its_query_or_can_be_assumed)
{
    add_driver("answers", "extensions=none");
    add_driver("lists", "suffix=none");
    add_driver("shy", "extensions=none,suffix=none");
    add_driver("tagged", "icd2=second");
    expect_platforms("answers lists");
    set("OCL_ICD_ASSUME_ICD_EXTENSION", "debug");
    expect_platforms("answers lists shy tagged");
}

TEST(a_changing_or_partly_bad_platform_list_keeps_the_good_ones)
{
    add_driver("a", "platforms=3,enumerate=grows");
    add_driver("b", "platforms=3,enumerate=shrinks");
    add_driver("c", "platforms=2,enumerate=null");
    add_driver("d", "platforms=2,enumerate=twice");
    expect_platforms("a.0 b.0 c.1 d.0");
    expect(last.out, "c=loaded!: 1 platform; another was refused");
}

TEST(bad_files_and_libraries_are_skipped_with_their_reason)
{
    add_driver("good", "");
    add_driver("cut", "");
    assert_int_equal(truncate("lib/cut.so", 5000), 0);
    add_driver("stub", "");
    assert_int_equal(truncate("lib/stub.so", 30), 0);
    put("vendors/text.icd", "@/vendors/good.icd");
    put("vendors/gone.icd", "@/gone.so");
    put_bytes("vendors/junk.icd",
              "\x7F"
              "ELF\x02\x01",
              6);
    make_folder("vendors/folder.icd");
    put_fake("helper", "lib/helper.so", "");
    put("vendors/helper.icd", "@/lib/helper.so");
    put_fake("needy", "lib/needy.so", "");
    put("vendors/needy.icd", "@/lib/needy.so");
    put("vendors/self.icd", built_loader());
    copy(built_loader(), "lib/renamed.so");
    put("vendors/copy.icd", "@/lib/renamed.so");
    expect_platforms("good");
    static const char *const verdicts[] = {
        "cut=damaged-library!", "stub=damaged-library!", "text=damaged-library!", "gone=missing-library!",
        "junk=malformed!",      "folder=malformed!",     "helper=not-a-driver!",  "needy=load-failed!",
        "self=is-loader!",      "copy=is-loader!",       "libfakehelper"};
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        expect(last.out, verdicts[i]);
}

TEST(a_driver_may_call_opencl_while_it_starts)
{
    add_driver("a", "reenter=load");
    add_driver("b", "reenter=enumerate");
    add_driver("c", "thread=enumerate");
    add_driver("d", "reenter=clGetDeviceIDs");
    expect_platforms("a b c d");
}

TEST(threads_that_race_the_first_call_all_see_every_platform)
{
    add_driver("quick", "");
    add_driver("slow", "slow=enumerate,ms=30,icd2=pure");
    client("race", "2");
    expect(last.out, "platforms: quick slow");
}

TEST(calls_work_from_exit_handlers_and_destructors)
{
    add_driver("good", "");
    client("late_calls");
    assert_int_equal(occurrences(last.out, "late call"), 2);
}
