/* OCL_ICD_PROBE: what it catches, what it remembers, and that the host is neither touched nor blamed. */
#include "site.h"

#include <sys/resource.h>

TEST(probing_skips_drivers_that_crash_hang_exit_or_clash)
{
    add_driver("a", "mark=A_IS_LOADED");
    add_driver("clash", "clash=A_IS_LOADED");
    add_driver("crash", "crash=load");
    add_driver("exit", "exit=enumerate");
    add_driver("hang", "hang=enumerate");
    add_driver("late", "crash=clGetDeviceIDs");
    add_driver("z", "");
    set("OCL_ICD_PROBE", "1");
    set("OCL_ICD_PROBE_TIMEOUT", "2");
    client("host_is_untouched");
    expect(last.out, "platforms: a z\n");
    if (!target_is("musl") && !target_is("emulated")) /* which need a real fork */
        expect(last.out, "signals: 0\n");
    assert_string_equal(contents("exits"), "exit\n");
    expect_platforms("a z");
    expect(last.out, "clash=crashed!: it crashed with SIGSEGV while listing its platforms, when tried in a "
                     "child process together");
    expect(last.out, "crash=crashed!: it crashed with SIGSEGV while loading");
    expect(last.out, "exit=crashed!: it ended the process");
    expect(last.out, "hang=hung!: it hung for 2 s");
    expect(last.out, "late=crashed!: it crashed with SIGSEGV while listing its devices");
    set("OCL_ICD_SELECT", "clash");
    expect_platforms("clash");
}

static void expect_loads(int count)
{
    expect_platforms("good");
    assert_int_equal(occurrences(contents("journal"), "loaded"), count);
    assert_int_equal(unlink("journal"), 0);
}

TEST(a_pass_is_remembered_until_a_file_changes_and_the_cache_is_never_needed)
{
    add_driver("good", "journal=@/journal");
    set("OCL_ICD_PROBE", "1");
    expect_loads(2);
    expect_loads(1);
    shell("for file in .cache/clutch/probe/*; do echo 1,2,3 > $file; done");
    expect_loads(2);
    expect_loads(1);
    shell("touch -d yesterday lib/good.so");
    expect_loads(2);
    put("blocked", "");
    set("XDG_CACHE_HOME", "@/blocked");
    expect_loads(2);
    expect_loads(2);
    set("XDG_CACHE_HOME", NULL);
    set("HOME", NULL);
    expect_loads(2);
}

TEST(one_jobs_failure_never_takes_a_driver_from_the_next)
{
    set("OCL_ICD_PROBE", "1");
    set("OCL_ICD_PROBE_TIMEOUT", "1");
    static const char *const faults[] = {"crash=load", "hang=load"};
    add_driver("moody", "");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        /* The fake's options are in a file that no probe can know of, as the cause of a real failure may be.
         */
        put("lib/moody.so.conf", format("%s\n", faults[i]));
        expect_platforms("");
        put("lib/moody.so.conf", "name=moody\n");
        expect_platforms("moody");
        shell("rm -r .cache");
    }
}

TEST(a_pass_holds_only_in_the_same_environment_and_limits)
{
    add_driver("good", "journal=@/journal,clash=BAD");
    set("OCL_ICD_PROBE", "1");
    expect_loads(2);
    set("BAD", "1");
    expect_platforms("");
    assert_int_equal(unlink("journal"), 0);
    set("BAD", NULL);
    set("SHLVL", "7");
    expect_loads(1);
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){before.rlim_cur - 1, before.rlim_max}), 0);
    expect_loads(2);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
}

TEST(a_pass_ends_when_anything_that_the_driver_loaded_changes)
{
    move_loader("home");
    set("LD_LIBRARY_PATH", "@/home:@/later");
    set("OCL_ICD_PROBE", "1");
    put_fake("needy", "lib/needy.so", "name=needy,module=@/module.so");
    put("vendors/needy.icd", "@/lib/needy.so");
    static const char *const changed[] = {"later/libfakehelper.so", "module.so", "home/libfakehelper.so"};
    for (size_t i = 0; i < COUNT_OF(changed); i++) {
        copy("^/tests/helper.fake", "later/libfakehelper.so");
        copy("^/tests/helper.fake", "module.so");
        expect_platforms("needy");
        copy("^/tests/helper.fake", changed[i]);
        assert_int_equal(truncate(changed[i], 1500), 0);
        expect_platforms("");
        expect(last.out, "needy=");
    }
}

TEST(the_trial_acts_on_its_own_thread)
{
    add_driver("good", "thread_id=1");
    set("OCL_ICD_PROBE", "1");
    client("keeps_its_processors");
    expect(last.out, "platforms: good\n");
}

TEST(a_driver_is_blamed_for_its_own_locks_and_not_for_the_hosts)
{
    skip_if(target_is("emulated") || target_is("sanitized"),
            "the process's threads and locks are not its own here");
    set("OCL_ICD_PROBE", "1");
    set("OCL_ICD_PROBE_TIMEOUT", "1");
    static const char *const cases[][2] = {{"stderr", "lock=stderr"}, {"own", "lock=host"}};
    add_driver("stuck", "lock=twice");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        /* Where the copy cannot get past the host's lock, all drivers are loaded untried. */
        if (i || target_is("musl"))
            unlink("vendors/stuck.icd");
        add_driver("good", cases[i][1]);
        client("holds_a_lock", cases[i][0]);
        expect(last.out, "platforms: good\n");
        assert_int_equal(unlink("starting"), 0);
    }
}

TEST(the_doctor_shows_and_clears_a_pass_that_it_contradicts)
{
    skip_if(access(here("^/bin/clutch"), F_OK) != 0 || target_is("emulated"),
            "the command cannot be run in this build");
    add_driver("moody", "");
    set("OCL_ICD_PROBE", "1");
    expect_platforms("moody");
    clutch("doctor");
    expect_no(last.out, "stale-probe");
    put("lib/moody.so.conf", "crash=enumerate\n");
    clutch("doctor");
    expect(last.out, "[stale-probe]");
    expect(last.out,
           "remembered that @/vendors/moody.icd starts, and now it has crashed; the file has been deleted");
    expect_platforms("");
}

TEST(another_users_cache_is_not_used)
{
    skip_if(geteuid() != 0, "only root can give files to others");
    add_driver("good", "journal=@/journal");
    set("OCL_ICD_PROBE", "1");
    expect_loads(2);
    shell("chown -R 4002 .cache");
    expect_loads(2);
    expect_loads(2);
}
