/* A job whose findings were lost must not pass. */
#include "../command/jobs.h"
#include "test_command.h"

#define FAULTY "^/bin/checked released_twice"
#define check(...) (use_real_driver(), clutch("check", __VA_ARGS__))
#define expect_loss(words) (expect_status(1), expect(last.err, "may have been lost"), expect(last.err, words))

TEST(the_jobs_own_log_adds_to_checking)
{
    check("sh", "-c", "OCL_ICD_DEBUG=summary OCL_ICD_DEBUG_FILE=own.txt " FAULTY);
    expect_status(1);
    expect(last.err, "1 finding in 1 process");
    expect(contents("own.txt"), "summary");
    check("^/bin/clutch", "run", "--trace", "errors", "^/bin/checked", "released_twice");
    expect(last.err, "1 finding in 1 process");
}

TEST(an_emptied_folder_fails_the_job)
{
    check("sh", "-c", FAULTY "; rm -r $CLUTCH_CHECK_FOLDER");
    expect_loss("was emptied during the job");
    expect_no(last.err, "Nothing was checked");
    check("--json", "sh", "-c", FAULTY "; rm $CLUTCH_CHECK_FOLDER/*.log");
    expect_status(1);
    expect(last.out, "\"lost\":[\"The folder");
    expect(last.out, "\"ok\":false");
}

TEST(a_spoiled_log_fails_the_job)
{
    check("sh", "-c", FAULTY "; truncate -s 150 $CLUTCH_CHECK_FOLDER/[0-9]*.log");
    expect_loss("is cut off");
    check("sh", "-c", ": >$CLUTCH_CHECK_FOLDER/1.log");
    expect_loss("is empty");
    check("sh", "-c", "echo '{\"event\":' >$CLUTCH_CHECK_FOLDER/1.log");
    expect_loss("is damaged");
}

TEST(a_write_that_fails_fails_the_job)
{
    check("sh", "-c", "(ulimit -f 0; exec ^/bin/client list) 2>&1 | cat >/dev/null");
    expect_loss("could not write its findings");
    expect(last.err, "File too large");
}

TEST(a_full_disk_fails_the_job)
{
    need_namespaces();
    use_real_driver();
    make_folder("small");
    run("unshare", "-m", "sh", "-c",
        "mount -t tmpfs -o size=64k none small && TMPDIR=@/small ^/bin/clutch check sh -c "
        "'cat /dev/zero >small/fill; TMPDIR=@ " FAULTY "'");
    expect_loss("No space left");
}

TEST(a_child_of_another_user_fails_the_job)
{
    need_root();
    install_copy();
    copy("^/bin/client", "prefix/bin/client");
    add_driver("acme", "");
    make_folder("private");
    must("chmod 755 @; chmod 700 private; TMPDIR=@/private prefix/bin/clutch check " AS_NOBODY
         "env LD_PRELOAD=@/prefix/lib/libOpenCL.so.1 prefix/bin/client list; test $? = 1");
    expect(last.err, "could not write its findings");
    expect(last.err, "Permission denied");
}

TEST(only_strict_fails_a_job_that_was_not_checked)
{
    check("env", "-i", "true");
    expect_status(0);
    expect(last.err, "Nothing was checked");
    check("--strict", "env", "-i", "true");
    expect_status(1);
    expect(last.err, "fails if no process was checked");
}

TEST(a_checked_process_that_runs_on_is_not_covered)
{
    check("--strict", "sh", "-c",
          "sleep 4 >&- 2>&- & echo '{\"event\":\"checking\",\"pid\":'$!'}' >$CLUTCH_CHECK_FOLDER/$!.log");
    expect_status(1);
    expect(last.err, "processes: 1 not checked\n      1 since they were still running");
}

TEST(the_test_kernels_of_healthy_are_no_part_of_the_job)
{
    check("--healthy", "--devices", "cpu", "sh", "-c", "echo $OCL_ICD_VISIBLE_DEVICES");
    expect_status(0);
    expect(last.out, "cpu\n");
    expect(last.err, "in 0 processes");
}

TEST(nothing_is_left_behind)
{
    make_folder("tmp");
    set("TMPDIR", "@/tmp");
    check("sh", "-c",
          "mkdir $CLUTCH_CHECK_FOLDER/w; : >$CLUTCH_CHECK_FOLDER/w/f; echo ${CLUTCH_CHECK_ALARM%/*} >alarm");
    must("test -s alarm && ! test -e $(cat alarm) && ! ls -d tmp/clutch-??????");
}
