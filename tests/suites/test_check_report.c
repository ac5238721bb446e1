/* The reports of clutch check. The job here only copies a prepared log, so that any event can be had. */
#include "../command/jobs.h"

/* The events are written with ' for ", to be legible. */
static void put_log(const char *events)
{
    char *text = format("{'pid':7,'event':'checking'}\n%s", events);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    put("events", text);
}

#define check(...) clutch("check", __VA_ARGS__, "sh", "-c", "cp events $CLUTCH_CHECK_FOLDER/7.log")
#define CAUSE(rule, rest) "{'event':'cause','rule':'" rule "'," rest "}\n"
#define HOST(line, test) "{'file':'@/src/blur.py','line':" #line ",'symbol':'run','test':'" test "'}"
#define IN_KERNEL(line, text) \
    "{'symbol':'smooth','file':'filter.cl','line':" #line ",'kernel':true,'text':'" text "'}"
#define OVERRUN(frames) \
    CAUSE("write-past-buffer", "'kernel':'smooth','message':'it wrote 4 bytes','frames':[" frames "]")
#define LEAK(frames) \
    CAUSE("leak", "'severity':'warning','function':'clCreateBuffer','message':'held','frames':[" frames "]")
#define IN_LIBRARY "{'module':'/opt/lib/libsim.so.8.1','offset':4096,'symbol':'step'}"
#define FIRST \
    OVERRUN(IN_KERNEL(5, "  out[i] = in[i + 1];") "," HOST(9, "tests/test_a.py::Blur::test_edge[1-2]"))

TEST(a_kernels_line_comes_before_the_hosts_and_the_test)
{
    put_log(FIRST);
    check("--");
    expect_status(1);
    expect(last.err, "write-past-buffer\n    it wrote 4 bytes\n    filter.cl:5:  out[i] = in[i + 1];\n"
                     "    launched at\n      src/blur.py:9 in run\n    in the test "
                     "tests/test_a.py::Blur::test_edge[1-2]\n");
    check("--json");
    expect(last.out, "\"frames\":[{\"symbol\":\"smooth\",\"file\":\"filter.cl\",\"line\":5,\"kernel\":true,");
}

TEST(findings_in_kernels_are_told_apart_by_line_and_text_alone)
{
    put_log(OVERRUN(IN_KERNEL(5, "a") "," HOST(9, "one")) OVERRUN(IN_KERNEL(5, "a") "," HOST(20, "two"))
                OVERRUN(IN_KERNEL(6, "a") "," HOST(9, "one")) OVERRUN(IN_KERNEL(5, "b") "," HOST(9, "one")));
    check("--");
    expect(last.err, "3 findings");
    expect(last.err, "write-past-buffer, 2 times\n");
    expect(last.err, "in the test one\n    in the test two\n");
}

TEST(repeats_are_added_to_their_cause_and_never_dropped)
{
    put_log(OVERRUN(IN_KERNEL(5, "a") "," HOST(
        9, "t")) "{'event':'repeats','rule':'write-past-buffer','count':10,'kernel_line':5,'frames':"
                 "[" HOST(9, "t") "]}\n"
                                  "{'event':'repeats','rule':'write-past-buffer','count':41,'kernel_line'"
                                  ":5,'frames':[" HOST(
                                      9, "t") "]}\n"
                                              "{'event':'repeats','rule':'null-handle','count':3,'"
                                              "message':'it happened more times','frames':[]}\n");
    check("--");
    expect(last.err, "write-past-buffer, 42 times\n");
    expect(last.err, "null-handle, 3 times\n");
}

TEST(a_withdrawn_cause_is_dropped)
{
    put_log(OVERRUN(HOST(1, "")) OVERRUN(HOST(2, "")) "{'event':'withdrawn','rule':'write-past-buffer'}\n");
    check("--");
    expect(last.err, "blur.py:1 "), expect_no(last.err, "blur.py:2 ");
}

TEST(a_warning_fails_only_a_strict_job)
{
    put_log(LEAK(HOST(3, "")));
    check("--json");
    expect_status(0);
    expect(last.out, "\"findings\":[],\"warnings\":[{\"rule\":\"leak\"");
    check("--strict");
    expect_status(1);
    expect(last.err, "leak (a warning)\n");
    expect(last.err, "no findings and 1 warning in 1 process");
    check("--strict", "--ignore", "leak");
    expect_status(0);
}

TEST(the_report_ends_with_the_sum_of_the_coverage)
{
    put_log("{'event':'coverage','what':'launches','why':'','count':2}\n"
            "{'event':'coverage','what':'launches','why':'they are rare','count':1}\n"
            "{'event':'coverage','what':'launches','why':'they are odd','count':2}\n"
            "{'event':'coverage','what':'launches','why':'','count':4}\n"
            "{'event':'coverage','what':'launches','why':'they are odd','count':3}\n");
    check("--");
    assert_string_equal(strstr(last.err, "Coverage"),
                        "Coverage:\n    processes: 1 checked\n    launches: 6 checked, 6 not\n"
                        "      5 since they are odd\n      1 since they are rare\n");
    check("--json");
    expect(last.out, "{\"what\":\"launches\",\"checked\":6,\"unchecked\":6,\"reasons\":[{\"why\":\"they are "
                     "rare\",\"count\":1},");
}

TEST(an_entry_suppresses_only_what_all_its_keys_match)
{
    static const struct {
        const char *entry;
        int status;
    } cases[] = {
        {"write-past-buffer", 0},
        {"leak", 1},
        {"write-* kernel=smooth # why", 0},
        {"kernel=Smooth", 1},
        {"* file=blur.py function=run", 0},
        {"* file=lur.py", 1},
        {"* file=./src/*.py", 0},
        {"* file=filter.cl", 0},
        {"* kernel=smooth function=other", 1},
        {"* test=test_edge", 0},
        {"* test=Blur::test_edge[1-2]", 0},
        {"* test=test_edge[1]", 1},
        {"* test=test_a.py::*", 0},
        {"* module=*", 1},
        {"rule=write-past-buffer source=\"out[i] = in[i + 1];\"", 0},
        {"* source='out[i] = in[i];'", 1},
    };
    put_log(FIRST);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put("known", cases[i].entry);
        check("--suppressions", "known");
        if (last.status != cases[i].status)
            fail_msg("%s gave %d: %s", cases[i].entry, last.status, last.err);
        expect(last.err, cases[i].status ? "known:1: this entry matched nothing" : "and 1 suppressed");
    }
}

TEST(a_file_from_windows_is_read_and_a_broken_one_gives_its_line)
{
    static const char *const broken[] = {"Known findings", "leak kernal=x",      "leak kernel=\"x",
                                         "leak kernel= x", "leak file=a file=b", "leak;"};
    put_log(FIRST);
    put("known", "\xEF\xBB\xBF# comment\r\n\r\n\twrite-past-buffer\xC2\xA0kernel=smooth \r\n");
    check("--suppressions", "known");
    expect_status(0);
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        put("known", format("# comment\r\n\n%s\n", broken[i]));
        check("--suppressions", "known");
        expect_status(2);
        expect(last.err, "known:3: ");
    }
    put_bytes("known", "\xFF\xFEl\0", 4);
    check("--suppressions", "known");
    expect(last.err, "save it as UTF-8");
    check("--suppressions", "/dev/zero");
    expect(last.err, "larger than");
}

TEST(a_mistyped_rule_is_reported)
{
    put_log("");
    put("known", "\nnull-handel\n");
    check("--ignore", "laek,write-*", "--suppressions", "known");
    expect_status(0);
    expect(last.err, "--ignore: there is no rule \"laek\". Did you mean leak?\n");
    expect(last.err, "known:2: there is no rule \"null-handel\". Did you mean null-handle?\n");
    expect_no(last.err, "write-*");
}

TEST(written_suppressions_survive_moved_lines_and_hide_nothing_new)
{
    put_log(FIRST LEAK(HOST(3, "")) LEAK(IN_LIBRARY) OVERRUN(IN_KERNEL(7, "f(\\'\\u001b #\\\\\\')")));
    check("--write-suppressions", "known");
    expect(contents("known"), "\nleak function=run file=src/blur.py\n");
    expect(contents("known"), "\nleak function=step module=libsim.so*\n");
    put_log(OVERRUN(IN_KERNEL(8, "out[i] = in[i + 1];") "," HOST(30, "other")) LEAK(HOST(4, ""))
                LEAK(IN_LIBRARY) OVERRUN(IN_KERNEL(1, "f(\\'\\u001b #\\\\\\')")));
    check("--strict", "--suppressions", "known");
    expect_status(0);
    expect_no(last.err, "matched nothing");

    const char *before = format("%s# mine", contents("known"));
    put("known", before);
    put_log(FIRST OVERRUN(IN_KERNEL(6, "out[i + 1] = 0;")));
    check("--suppressions", "known", "--write-suppressions", "known");
    expect_status(1);
    assert_string_equal(
        contents("known"),
        format("%s\n# it wrote 4 bytes\nwrite-past-buffer kernel=smooth source=\"out[i + 1] = 0;\"\n",
               before));
}

#define HOSTILE "::warning::<a>&%0A ]]> {0} [x](y) ##[group] \\u001b\\uffff\\n::error::b"

TEST(each_output_parses_and_keeps_foreign_text_as_text)
{
    skip_without("command -v python3", "Python is not installed");
    put("src/a b,c.py", "");
    put_log(CAUSE("null-handle", "'message':'" HOSTILE "','frames':[" IN_KERNEL(
                                     2, "x") ",{'file':'::x','line':1},"
                                             "{'file':'@/src/a b,c.py','line':4}]") LEAK(IN_LIBRARY));
    set("GITHUB_ACTIONS", "true");
    check("--output", "out/r.json", "--output", "out/r.sarif", "--output", "out/r.XML");
    expect_status(1);
    expect(last.err, "\n::error file=src/a b%2Cc.py,line=4,title=null-handle::null-handle%0A");
    expect(last.err, "<a>&%250A");
    expect(last.err, "\n::warning title=leak::");
    assert_int_equal(occurrences(last.err, "\n::"), 2);
    expect_no(last.err, "  ::"), expect_no(last.err, "##["), expect_no(last.err, "\x1b");
    run("python3", "-c",
        "import json, xml.etree.ElementTree as x\n"
        "print(json.load(open('out/r.json'))['findings'][0]['message'][:20])\n"
        "for r in json.load(open('out/r.sarif'))['runs'][0]['results']:\n"
        "    print(r['ruleId'], r['level'], r['locations'][0]['physicalLocation'], '{{0}} [x] (y)' in "
        "r['message']['text'])\n"
        "s = x.parse('out/r.XML').getroot()[0]\n"
        "print(s.get('tests'), s.get('failures'), [len(c.findall('failure')) for c in s], "
        "s[0][0].get('message')[:20])\n");
    assert_string_equal(last.out,
                        "::warning::<a>&%0A ]\n"
                        "null-handle error {'artifactLocation': {'uri': 'src/a%20b%2Cc.py'}, 'region': "
                        "{'startLine': 4}} True\n"
                        "leak warning {'artifactLocation': {'uri': 'file:///opt/lib/libsim.so.8.1'}} False\n"
                        "3 1 [1, 0, 0] ::warning::<a>&%0A ]\n");
}

TEST(a_failed_command_fails_in_junit_too)
{
    clutch("check", "--output", "r.xml", "false");
    expect(contents("r.xml"), "failures=\"1\"");
}

TEST(an_output_that_cannot_be_written_fails_the_job)
{
    clutch("check", "--output", "r.txt", "touch", "ran");
    expect_status(2);
    make_folder("r.json");
    clutch("check", "--output", "r.json", "touch", "ran");
    expect_status(1);
    assert_int_not_equal(access("ran", F_OK), 0);
    clutch("check", "--output", "full.json", "ln", "-s", "/dev/full", "full.json");
    expect_status(1);
    expect(last.err, "cannot write full.json: No space left");
}

/* The command knows the rules from the manual's tables, so this holds the manual to the source. */
TEST(every_rule_of_the_source_is_known)
{
    clutch("--complete", "", "check", "--ignore");
    put("known", format("%sdriver-message\n", last.out)); /* which is folded like a cause, but is none */
    shell("grep -rhE '(cause_begin|RULE[A-Z_]*)\\(|\"oclgrind-' '" SOURCE_FOLDER "/src/tools' | "
          "grep -oE '\"[a-z0-9]+(-[a-z0-9]+)+\"' | tr -d '\"' | sort -u >used; wc -l <used >&2; grep -vxFf "
          "known used");
    assert_string_equal(last.out, "");
    assert_true(strtol(last.err, NULL, 10) > 80);
}
