/* Places in the user's program: the remembered walks of the stack, and the frames of each CPython. */
#include "site.h"

static const char *const mock_versions[] = {"9", "10", "11", "12", "13", "14", "15", "99"};

static void ask_for_errors(void)
{
    add_driver("a", "");
    set("OCL_ICD_DEBUG", "errors");
}

TEST(a_remembered_stack_gives_what_the_unwinder_gives)
{
    skip_if(target_is("musl"), "its C library has no tables for the unwinder");
    run_built("stacks_omit");
    expect(format("[%s", last.out), "[0 wrong of 4491\n");
    run_built("stacks_no-omit");
    expect(format("[%s", last.out), "[0 wrong of 4491\n");
}

TEST(the_frames_of_each_version_of_python_are_read)
{
    ask_for_errors();
    for (size_t i = 0; i < COUNT_OF(mock_versions); i++) {
        run_built("mock_python", mock_versions[i]);
        expect_status(0);
        assert_int_equal(occurrences(last.err, "inner at job.py:7, called from outer at job.py:12\n"), 2);
    }
}

TEST(a_wrong_layout_neither_crashes_python_nor_invents_frames)
{
    enum { HOLDER_MEMBER = 1, MEMBERS = 8 };
    ask_for_errors();
    for (size_t i = 0; i < COUNT_OF(mock_versions); i++) {
        const bool has_holder = strstr("11 12", mock_versions[i]) != NULL;
        for (int member = 0; member < MEMBERS; member++) {
            if (member == HOLDER_MEMBER && !has_holder)
                continue;
            run_built("mock_python", mock_versions[i], format("%d", member));
            expect_status(0);
            expect(last.err, "clFinish");
            expect_no(last.err, "job.py");
        }
    }
}

/* CLUTCH_TEST_PYTHONS is a list of further interpreters, separated by spaces. */
TEST(real_pythons_give_their_files_and_lines)
{
    skip_if(target_is("cross") || target_is("sanitized") || target_is("musl"),
            "the host's Python cannot load this build");
    skip_if(access("/usr/bin/python3", X_OK) != 0, "Python is not installed");
    const char *more = getenv("CLUTCH_TEST_PYTHONS");
    char *pythons = format("/usr/bin/python3 %s", more ? more : ""), *rest = NULL;
    ask_for_errors();
    set("LD_PRELOAD", built_loader());
    copy(SOURCE_FOLDER "/tests/place/frames.py", "frames.py");
    for (char *python = strtok_r(pythons, " ", &rest); python; python = strtok_r(NULL, " ", &rest)) {
        run(python, "-B", "@/frames.py");
        expect_status(0);
        expect(last.err, here("<module> at @/frames.py:17\n"));
        for (int line = 18; line <= 19; line++)
            expect(last.err, here(format("größe at @/frames.py:9, called from outer at @/frames.py:13, "
                                         "called from <module> at @/frames.py:%d\n",
                                         line)));
    }
}
