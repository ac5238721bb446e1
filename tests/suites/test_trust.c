/* What nobody named is used only if no stranger could have put it there. */
#include "site.h"

enum { OWNER = 4001, STRANGER = 4002, TEAM = 4003, OTHER_GROUP = 4004 };

static const char file[] = "prefix/etc/OpenCL/vendors/found.icd";

static void lay_out_prefix(void)
{
    move_loader("prefix/lib");
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "found");
    put_fake("driver", "prefix/drivers/found.so", "name=found");
    put(file, "@/prefix/drivers/found.so");
}

static void needs_other_owners(void)
{
    skip_if(geteuid() != 0 || target_is("windows"), "only root on Unix can give files to others");
}

static void expect_refusal(const char *fault)
{
    expect_platforms("");
    expect(last.out, "=untrusted!: ");
    expect(last.out, fault);
    expect(last.out, "set OCL_ICD_ALLOW=untrusted");
    set("OCL_ICD_ALLOW", "untrusted");
    expect_platforms("found");
    set("OCL_ICD_ALLOW", NULL);
}

static const char *const parts[] = {"prefix/etc", "prefix/etc/OpenCL/vendors", file, "prefix/drivers",
                                    "prefix/drivers/found.so"};

TEST(what_anybody_can_replace_is_refused)
{
    lay_out_prefix();
    expect_platforms("found");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(chmod(parts[i], 0777), 0);
        expect_refusal(format("%s can be written by other users", strrchr(parts[i], '/') + 1));
        assert_int_equal(chmod(parts[i], 0755), 0);
    }
}

TEST(what_a_stranger_owns_is_refused)
{
    needs_other_owners();
    lay_out_prefix();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(chown(parts[i], STRANGER, 0), 0);
        expect_refusal(format("@/%s belongs to another user (uid 4002)", parts[i]));
        assert_int_equal(chown(parts[i], 0, 0), 0);
    }
    assert_true(rename("prefix/etc", "real") == 0 && symlink("../real", "prefix/etc") == 0);
    expect_platforms("found");
    assert_int_equal(lchown("prefix/etc", STRANGER, 0), 0);
    expect_refusal("@/prefix/etc belongs to another user");
    assert_true(lchown("prefix/etc", 0, 0) == 0 && chown("real/OpenCL", STRANGER, 0) == 0);
    expect_refusal("@/real/OpenCL belongs to another user");
}

TEST(what_somebody_named_is_used_whoever_owns_it)
{
    needs_other_owners();
    lay_out_prefix();
    shell("chown -R 4002 prefix/etc prefix/drivers && chmod -R 777 prefix/etc prefix/drivers");
    set("OCL_ICD_VENDORS", "@/prefix/etc/OpenCL/vendors");
    expect_platforms("found");
    set("OCL_ICD_VENDORS", NULL);
    put(".config/OpenCL/vendors/found.icd", "@/prefix/drivers/found.so");
    expect_platforms("found");
}

TEST(a_teams_prefix_works)
{
    needs_other_owners();
    lay_out_prefix();
    shell(format("chown -R %d:%d prefix && chmod -R g+w prefix", OWNER, TEAM));
    expect_platforms("found");
    assert_int_equal(chown(file, OWNER, OTHER_GROUP), 0);
    expect_refusal("found.icd can be written by other users (mode 775)");
}

TEST(open_modes_do_no_harm_below_a_closed_folder_or_beside_an_open_loader)
{
    skip_if(target_is("windows"), "a closed folder does not guard its files there");
    lay_out_prefix();
    shell("chmod -R 777 prefix/etc && chmod 700 prefix");
    expect_platforms("found");
    shell("chmod -R 777 prefix");
    expect_platforms("found");
}

TEST(in_a_folder_like_tmp_a_strangers_files_neither_load_nor_hide_nor_crowd_out)
{
    needs_other_owners();
    move_loader("tmp");
    assert_int_equal(chmod("tmp", 01777), 0);
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_DISABLE", "nvidia");
    set("OPENCL_VENDOR_PATH", "@/vendors");
    add_driver("good", "");
    put_fake("driver", "tmp/planted.so", "crash=load");
    put("tmp/a.icd", "planted.so");
    put("tmp/good.icd", "");
    shell("seq -f tmp/z%g.icd 4100 | xargs touch && chown 4002 tmp/*.icd tmp/planted.so");
    expect_platforms("good");
    expect(last.out, "a=untrusted!");

    /* A named file does not vouch for a library that only Clutch would look for beside it. */
    put("tmp/mine.icd", "planted.so");
    set("OCL_ICD_VENDORS", "@/tmp/mine.icd");
    move_loader("home");
    expect_platforms("");
    expect(last.out, "mine=untrusted!");
}

TEST(root_does_not_load_from_another_users_home)
{
    needs_other_owners();
    lay_out_prefix();
    assert_int_equal(unlink(file), 0);
    put("alice/.config/OpenCL/vendors/found.icd", "@/prefix/drivers/found.so");
    set("HOME", "@/alice");
    expect_platforms("found");
    shell("chown -R 4002 alice");
    expect_refusal("@/alice belongs to another user");
}

TEST(a_privileged_program_that_is_linked_statically_searches_nothing_beside_itself)
{
    needs_other_owners();
    needs_linux("the static client");
    skip_if(target_is("instrumented") || target_is("cross"), "it needs a plain, native build");
    put_fake("driver", "else/x.so", "name=chosen-by-the-caller");
    put("else/x.icd", "x.so");
    put("etc/OpenCL/vendors/x.icd", "@/else/x.so");
    copy("^/bin/static_client", "real/program");
    assert_int_equal(symlink("../real/program", "else/link"), 0);
    set("OCL_ICD_VENDORS", NULL);
    run("@/else/link");
    expect(last.out, "secure=0\n");
    expect(last.out, "chosen-by-the-caller");
    assert_true(chown("real/program", 65534, 65534) == 0 && chmod("real/program", 04755) == 0);
    assert_int_equal(link("real/program", "else/hard-link"), 0);
    static const char *const paths[] = {"@/else/link", "@/else/hard-link"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        run(paths[i]);
        skip_if(strstr(last.out, "secure=0") != NULL, "/tmp is mounted nosuid");
        expect(last.out, "the caller of a privileged program can choose its path");
        expect_no(last.out, "@/");
    }
}
