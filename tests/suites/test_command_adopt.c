/* clutch adopt, on environments of a few small files. tests/packaging has the real packages. */
#include "test_command.h"

#define SITE "env/lib/python3.11/site-packages"
#define LOADER SITE "/tool.libs/libOpenCL-1234.so.1.0.0"
#define RECORD SITE "/tool-1.dist-info/RECORD"

/* What pip does with a RECORD. */
#define UNINSTALL(record)                    \
    "(cd " SITE " && tr -d '\\r' <@/" record \
    " | cut -d , -f 1 | xargs rm -f && find . -mindepth 1 -type d -empty -delete)"

static void make_wheel(void)
{
    put(LOADER, "the wheel's own");
    put(RECORD, "tool.libs/libOpenCL-1234.so.1.0.0,sha256=x,15\r\ntool-1.dist-info/RECORD,,");
    assert_true(chmod(LOADER, 0751) == 0 && chmod(RECORD, 0644) == 0);
}

static void expect_clutch(const char *path)
{
    must(format("cmp ^/lib/libOpenCL.so.1 '%s'", path));
}

static void expect_undone(const char *before)
{
    clutch("adopt", "--undo", "env");
    expect_status(0);
    assert_string_equal(state_of("env"), before);
}

TEST(every_layout_is_covered_and_given_back)
{
    static const char *const loaders[] = {
        "lib/python3.11/dist-packages/a.libs/libOpenCL-1.so.1",
        "lib64/python3.12/site-packages/b/.libs/libOpenCL-2.so.1.0.0",
        "local/lib/python3.9/dist-packages/c.libs/libOpenCL-3.so",
        "lib/python3.11/site-packages/nvidia/cuda_opencl/lib/libOpenCL.so.1"};
    for (size_t i = 0; i < COUNT_OF(loaders); i++) {
        const char *loader = format("env/%s", loaders[i]);
        copy(SYSTEM_LOADER, loader);
        const char *before = state_of("env");
        clutch("adopt", "env");
        expect_status(0);
        expect_clutch(loader);
        expect_undone(before);
        must("rm -r env");
    }
}

TEST(condas_loader_is_replaced_once_and_its_package_cache_is_untouched)
{
    put("cache/loader", "conda's own");
    put("env/conda-meta/ocl-icd-2-0.json", "{\"files\": [\"lib/libOpenCL.so.1.0.0\"]}");
    make_folder(SITE);
    must("cd env/lib; ln -s python3.11 python3.1; ln ../../cache/loader libOpenCL.so.1.0.0; "
         "ln -s libOpenCL.so.1.0.0 libOpenCL.so.1; ln -s libOpenCL.so.1.0.0 libOpenCL.so");
    const char *before = state_of("env");
    clutch("adopt", "env");
    assert_string_equal(last.out, here("@/env/lib/libOpenCL.so.1.0.0 is now Clutch\n"));
    expect_clutch("env/lib/libOpenCL.so");
    assert_string_equal(contents("cache/loader"), "conda's own");
    must("ls env/lib"); /* ldconfig must not see the backup */
    expect_no(last.out, "before-clutch");
    expect_undone(before);
}

TEST(an_active_environment_comes_before_a_prefix_that_only_happens_to_have_packages)
{
    install_copy();
    make_wheel();
    put("prefix/lib/python3.11/dist-packages/a.libs/libOpenCL-1.so.1", "the system's");
    set("VIRTUAL_ENV", "@/env");
    must("prefix/bin/clutch adopt");
    assert_string_equal(last.out, here("@/" LOADER " is now Clutch\n"));
}

TEST(a_link_into_a_cache_is_replaced_and_comes_back_as_a_link)
{
    make_wheel();
    must("mv " LOADER " cached && ln -s @/cached " LOADER);
    const char *before = state_of("env");
    clutch("adopt", "env");
    expect_clutch(LOADER);
    assert_string_equal(contents("cached"), "the wheel's own");
    expect_undone(before);
}

TEST(a_driver_or_a_script_with_a_loaders_name_is_left_alone)
{
    put_fake("driver", SITE "/clvk/libOpenCL.so.0.1", "");
    put(SITE "/tool/libOpenCL.so", "INPUT(libOpenCL.so.1)\n");
    put(SITE "/tool/libOpenCL.so.1.debug", "");
    const char *before = state_of("env");
    clutch("adopt", "env");
    expect_status(1);
    assert_string_equal(state_of("env"), before);
}

TEST(modes_and_owners_are_kept_under_any_umask)
{
    make_wheel();
    if (geteuid() == 0)
        must("chown -R 65534:65534 env");
    const char *before = state_of("env");
    must("umask 077; a=$(stat -c %a%u%g " LOADER " " RECORD "); ^/bin/clutch adopt env && "
         "test \"$a\" = \"$(stat -c %a%u%g " LOADER " " RECORD ")\" && ^/bin/clutch adopt --undo env");
    assert_string_equal(state_of("env"), before);
}

TEST(a_race_loses_nothing)
{
    make_wheel();
    const char *before = state_of("env");
    must("for round in $(seq 15); do for target in env env " SITE
         " '--undo env'; do ^/bin/clutch adopt $target & "
         "done; wait; ^/bin/clutch adopt --undo env; done");
    assert_string_equal(last.err, "");
    assert_string_equal(state_of("env"), before);
}

TEST(killed_at_any_step_it_leaves_a_loader_and_a_way_back)
{
    need_strace();
    make_wheel();
    const char *before = state_of("env");
    static const char *const calls[] = {"/^rename", "/^link", "/^unlink", "write"};
    int kills = 0;
    for (int undoes = 0; undoes < 2; undoes++) {
        for (size_t i = 0; i < COUNT_OF(calls); i++) {
            for (int nth = 1, was_killed = 1; was_killed; nth++, kills += was_killed) {
                shell(format(
                    "%s strace -o /dev/null -e inject=%s:signal=KILL:when=%d ^/bin/clutch adopt %s env",
                    undoes ? "^/bin/clutch adopt env;" : "", calls[i], nth, undoes ? "--undo" : ""));
                was_killed = last.status != 0;
                must("cmp -s " LOADER " ^/lib/libOpenCL.so.1 || grep -q 'own$' " LOADER);
                expect_undone(before);
            }
        }
    }
    assert_true(kills > 8);
}

TEST(removing_the_wheel_removes_all_that_was_added_to_it)
{
    make_wheel();
    clutch("adopt", "env");
    must(UNINSTALL(RECORD) " && ls -A " SITE);
    assert_string_equal(last.out, "");
}

/* Version 0.1.0 copied the loader to NAME.before-clutch, under the umask, and listed it nowhere. */
TEST(the_backups_of_the_first_release_are_undone_or_swept_up)
{
    make_wheel();
    assert_int_equal(chmod(LOADER, 0755), 0);
    const char *before = state_of("env");
    for (int adopts_again = 0; adopts_again < 2; adopts_again++) {
        must("umask 077; cp " LOADER " " LOADER ".before-clutch; rm " LOADER
             "; cp ^/lib/libOpenCL.so.1 " LOADER);
        put(LOADER ".before-clutch.5225.tmp", "");
        put(SITE "/gone/.libs/libOpenCL-old.so.1.before-clutch", "of a package that was removed");
        if (adopts_again)
            clutch("adopt", "env");
        expect_undone(before);
    }
    must("cp ^/lib/libOpenCL.so.1 " LOADER "; cp " LOADER " " LOADER ".before-clutch");
    clutch("adopt", "--undo", "env");
    expect_status(1);
    expect(last.err, "is lost; install its package again");
}

#define OUR_RECORD SITE "/clutch_opencl-1.dist-info/RECORD"

static void install_our_wheel(void)
{
    copy("^/lib/libOpenCL.so.1", "env/lib/clutch-opencl/lib/libOpenCL.so.1");
    copy("^/lib/libOpenCL.so.1", "env/lib/clutch-opencl/lib/libOpenCL.so");
    put("env/lib/clutch-opencl/lib/pkgconfig/OpenCL.pc", "Name: OpenCL");
    put(OUR_RECORD, "../../clutch-opencl/lib/libOpenCL.so.1,,\n");
}

TEST(the_names_of_the_first_wheel_come_back_where_nobody_owns_them)
{
    install_our_wheel();
    const char *before = state_of("env");
    clutch("adopt", "env");
    expect_status(0);
    expect_clutch("env/lib/libOpenCL.so");
    assert_string_equal(contents("env/lib/pkgconfig/OpenCL.pc"), "Name: OpenCL");
    expect(contents(OUR_RECORD), "../../libOpenCL.so.1,,\n");
    expect_undone(before);

    /* Once another package has taken a name, removing ours must not remove that. */
    clutch("adopt", "env");
    must("rm env/lib/libOpenCL.so.1; echo theirs > env/lib/libOpenCL.so.1");
    clutch("adopt", "env");
    expect_no(contents(OUR_RECORD), "../../libOpenCL");
    clutch("adopt", "--undo", "env");
    assert_string_equal(contents("env/lib/libOpenCL.so.1"), "theirs\n");
}

/* The first wheel overwrote conda's loader, so pip removes that when it upgrades the wheel. */
TEST(a_conda_environment_that_an_upgrade_left_without_a_loader_is_mended)
{
    install_our_wheel();
    put("env/conda-meta/ocl-icd-2-0.json", "{\"files\": [\"lib/libOpenCL.so\", \"lib/libOpenCL.so.1\"]}");
    clutch("doctor", "env");
    expect(last.out, "The environment [no-loader]");
    clutch("adopt", "env");
    expect_clutch("env/lib/libOpenCL.so.1");
    expect_no(contents(OUR_RECORD), "../../libOpenCL");
    clutch("doctor", "env");
    expect(last.out, "(from its lib), which is Clutch");
}
