/* What only Unix has: ELF, forks, signals, probing and privileges. */
#include "site.h"

#include <elf.h>
#include <glob.h>

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void add_copy(const char *fake, const char *name, const char *options)
{
    put_fake(fake, format("lib/%s.so", name), format("name=%s,%s", name, options));
    put(format("vendors/%s.icd", name), format("@/lib/%s.so", name));
}

TEST(the_exports_are_the_committed_ones)
{
    run("sh", "-c",
        "readelf --dyn-syms -W \"$0\" | awk '$4 == \"FUNC\" && $7 != \"UND\" {print $8}' | LC_ALL=C sort",
        built_loader());
    assert_string_equal(last.out, contents(SOURCE_FOLDER "/tests/exports.txt"));
    run("readelf", "-d", built_loader());
    expect(last.out, "[libOpenCL.so.1]");
    expect(last.out, "NODELETE");
    if (!target_is("instrumented")) /* glibc's own parts, which were separate before 2.34, count as libc */
        assert_int_equal(occurrences(last.out, "(NEEDED)") - occurrences(last.out, "[libdl.") -
                             occurrences(last.out, "[libpthread.") - occurrences(last.out, "[ld-linux"),
                         1);
}

TEST(the_library_is_hardened)
{
    skip_if(target_is("instrumented"), "fortification needs the optimiser, and no sanitizer");
    run("readelf", "-W", "--dynamic", "--segments", "--dyn-syms", built_loader());
    expect(last.out, "BIND_NOW");
    expect(last.out, "GNU_RELRO");
    expect(last.out, "__stack_chk_fail");
    expect_no(last.out, " RWE ");
    if (!target_is("musl")) /* which has no fortified functions */
        expect(last.out, "snprintf_chk");
    if (target_is("x86_64")) {
        run("objdump", "--disassemble=clFinish", built_loader());
        expect(last.out, "endbr64");
    }
}

TEST(an_error_while_listing_a_folder_is_a_reason)
{
    skip_if(target_is("sanitized") || target_is("cross"), "it needs a plain, native build");
    add_driver("good", "");
    set("LD_PRELOAD", "^/tests/odd_system.fake");
    set("FAKE_LISTING_FAILS", "1");
    expect_platforms("good");
    expect(last.out, "@/vendors=unreadable!: listing it failed after 1 .icd file: Input/output error");
}

TEST(special_files_do_not_block)
{
    add_driver("good", "");
    assert_int_equal(mkfifo("vendors/fifo.icd", 0600), 0);
    assert_int_equal(symlink("gone", "vendors/link.icd"), 0);
    assert_int_equal(symlink("loop.icd", "vendors/loop.icd"), 0);
    put("vendors/pipe.icd", "@/vendors/fifo.icd");
    put("vendors/device.icd", "/dev/zero");
    expect_platforms("good");
    expect(last.out, "fifo=malformed!");
    expect(last.out, "link=not-found!");
    expect(last.out, "loop=unreadable!");
    expect(last.out, "pipe=damaged-library!");
    expect(last.out, "device=damaged-library!");
}

TEST(a_library_cut_anywhere_in_its_segments_is_refused)
{
    move_loader("home");
    add_driver("good", "");
    for (long size = 0; size < 16000; size += 997) {
        put_fake("driver", format("home/cut%ld.so", size), "");
        assert_int_equal(truncate(format("home/cut%ld.so", size), size), 0);
        put(format("vendors/cut%ld.icd", size), format("%scut%ld.so", size % 2 ? "@/home/" : "", size));
    }
    expect_platforms("good");
    assert_int_equal(occurrences(last.out, "=damaged-library!"), 17);
}

TEST(a_foreign_machine_is_a_problem_and_a_foreign_word_size_is_not)
{
    const uint16_t risc_v = EM_RISCV;
    const unsigned char other_class =
        contents("^/tests/driver.fake")[EI_CLASS] == ELFCLASS64 ? ELFCLASS32 : ELFCLASS64;
    add_driver("good", "");
    add_driver("sibling", "");
    patch("lib/sibling.so", EI_CLASS, &other_class, 1);
    set("OCL_ICD_DEBUG", "problems");
    expect_platforms("good");
    expect(last.out, "sibling=wrong-architecture:");
    assert_string_equal(last.err, "");
    add_driver("good", "");
    patch("lib/good.so", offsetof(Elf64_Ehdr, e_machine), &risc_v, sizeof risc_v);
    expect_platforms("");
    expect(last.err, "it is built for RISC-V");
    expect(last.err, "sibling.so has the wrong architecture");
}

TEST(slots_that_are_bound_to_the_loader_do_not_loop)
{
    static const char *const kinds[] = {"", "icd2=pure", "table=per-kind"};
    set("OCL_ICD_DEBUG", "tables");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        add_copy("exporting", "bound", kinds[i]);
        client("slots");
        expect(last.out, "flush=-59 queue=0 retain=0");
    }
    expect(last.err, "replaced: clGetPlatformInfo clRetainDeviceEXT");
}

TEST(the_loader_is_found_through_links_and_after_a_change_of_folder)
{
    move_loader("real");
    put_fake("driver", "real/near.so", "name=near");
    put("real/near.icd", "near.so");
    make_folder("linked");
    assert_int_equal(symlink("../real/libOpenCL.so.1", "linked/libOpenCL.so.1"), 0);
    set("OCL_ICD_VENDORS", NULL);
    set("OCL_ICD_SELECT", "near");
    static const char *const paths[] = {"real", "@/linked"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        set("LD_LIBRARY_PATH", paths[i]);
        run_built("client", "change_folder");
        expect(last.out, format("loader: %s/libOpenCL.so.1\nplatforms: near\n", paths[i]));
    }
}

TEST(two_copies_of_the_loader_share_handles)
{
    static const char *const kinds[] = {"", "icd2=pure", "icd2=pure,platforms=2"};
    copy(built_loader(), "copy.so");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        add_driver("shared", format("omit=clFlush,%s", kinds[i]));
        client("two_loaders", "@/copy.so");
        expect(last.out, "flush=-59");
        client("two_loaders", "@/copy.so", "@/layers");
        expect(last.out, "flush=-59");
    }
}

TEST(handles_pass_to_and_from_ocl_icd)
{
    skip_if(target_is("cross") || access(SYSTEM_LOADER, R_OK) != 0,
            "there is no system loader for this target");
    copy(SYSTEM_LOADER, "ocl-icd.so");
    static const char *const kinds[] = {"", "icd2=classic"};
    set("ASAN_OPTIONS", "detect_leaks=0"); /* it frees nothing when it is unloaded */
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        add_driver("shared", format("omit=clFlush,extensions=cl_khr_icd,suffix=X,%s", kinds[i]));
        set("OCL_ICD_ASSUME_ICD_EXTENSION", "1");
        client("two_loaders", "@/ocl-icd.so");
        expect(last.out, "flush=-59");
    }
    put("vendors/other.icd", "@/ocl-icd.so");
    expect_platforms("shared");
    expect(last.out, "other=is-loader!");
}

TEST(memory_does_not_grow)
{
    skip_if(target_is("sanitized") || target_is("emulated"), "the process's size is not its own here");
    add_driver("good", "");
    copy(built_loader(), "copy.so");
    client("reload", "@/copy.so");
    expect(last.out, "grown: no");
    set("OCL_ICD_DEBUG", "calls,summary");
    set("OCL_ICD_DEBUG_FILE", "/dev/null");
    client("churn");
    expect(last.out, "grown: no");
}

TEST(a_child_that_is_forked_during_discovery_can_call)
{
    set("ASAN_OPTIONS", "detect_leaks=0"); /* in the child, the other thread's memory is lost */
    add_driver("a", "fork=enumerate");
    add_driver("slow", "slow=enumerate,ms=50");
    add_driver("z", "");
    client("fork_during");
    expect(last.out, "platforms: a slow z\n");
    assert_int_equal(unlink("starting"), 0);
    add_driver("slow", "slow=enumerate,ms=2000");
    client("fork_during");
    expect(last.out, "platforms: a z\n");
}

TEST(a_thread_that_is_cancelled_during_discovery_finishes_it)
{
    add_driver("slow", "slow=enumerate,ms=50");
    client("cancel_during");
    expect(last.out, "platforms: slow\n");
}

TEST(threads_may_go_on_calling_during_exit)
{
    add_driver("good", "");
    put_fake("layer", "layer.so", "name=layer");
    set("OPENCL_LAYERS", "@/layer.so");
    set("OCL_ICD_DEBUG", "summary");
    client("threads_at_exit");
    expect(last.out, "layer deinit");
    expect(last.err, "leaks: 2 objects");
}

TEST(each_process_gets_its_own_log_and_a_failure_after_fork_says_so)
{
    add_driver("good", "");
    set("OCL_ICD_DEBUG", "errors,summary");
    set("OCL_ICD_DEBUG_FILE", "@/100%%-%p.log");
    client("fork_after");
    assert_int_equal(count_files("100%-[0-9]*.log"), 2);
    shell("grep -l 'forked after' *.log; cat *.log");
    assert_int_equal(occurrences(last.out, ".log\n"), 1);
    assert_int_equal(occurrences(last.out, "leaks: 0 objects"), 2);
}

TEST(a_log_that_cannot_be_written_does_no_harm)
{
    add_driver("good", "");
    set("OCL_ICD_DEBUG", "calls");
    client("closed_pipe");
    set("OCL_ICD_DEBUG_FILE", "/dev/full");
    expect_platforms("good");
    set("OCL_ICD_DEBUG_FILE", "@/log");
    client("file_size_limit");
    assert_int_equal(strlen(contents("log")), 1024);
}

TEST(each_allocation_may_fail_in_turn)
{
    skip_if(target_is("sanitized") || target_is("cross"),
            "malloc can be replaced only in a plain, native build");
    const char *deep = format("%0200d/%0200d/%0200d", 1, 2, 3); /* past the buffers on the stack */
    for (int i = 0; i < 6; i++) {
        put_fake("driver", format("%s/%d.so", deep, i),
                 format("extensions=%0600d cl_khr_icd,%s", 0, i % 2 ? "icd2=pure" : ""));
        put(format("%s/%d.icd", deep, i), format("@/%s/%d.so", deep, i));
    }
    for (int i = 0; i < 8; i++) { /* more than one block of kept memory holds */
        put_fake("layer", format("layers/%d.so", i), "name=layer");
        put(format("layers/%d.lay", i), format("%d.so", i));
    }
    set("OCL_ICD_VENDORS", format("@/%s", deep));
    set("OCL_ICD_VISIBLE_DEVICES", "cpu");
    set("OCL_ICD_DEBUG", "all");
    set("LD_PRELOAD", "^/tests/failing_malloc.fake");
    int point = 0;
    do
        client("starve", format("%d", ++point));
    while (strstr(last.out, "starved: yes"));
    expect(last.out, "starved: no, with 6");
    assert_true(point > 50);
}

TEST(a_setuid_program_ignores_the_environment)
{
    skip_if(geteuid() != 0, "only root can make a program setuid to someone else");
    skip_if(target_is("instrumented") || target_is("cross"), "it needs a plain, native build");
    move_loader("home");
    put_fake("driver", "home/own.so", "name=own");
    put("home/own.icd", "own.so");
    add_driver("planted", "");
    put(".config/OpenCL/vendors/planted.icd", "@/lib/planted.so");
    put_fake("layer", "layer.so", "name=planted");
    put("program.c",
        "#include <stdio.h>\n#include <sys/auxv.h>\n"
        "int clGetPlatformIDs(unsigned, void **, unsigned *), clGetPlatformInfo(void *, unsigned, size_t, "
        "void *, void *);\n"
        "int main(void) { void *p[16]; unsigned n = 0; char name[256]; clGetPlatformIDs(16, p, &n);\n"
        "  printf(\"secure=%lu\\n\", getauxval(AT_SECURE));\n"
        "  while (n--) if (!clGetPlatformInfo(p[n], 0x902, 256, name, 0)) puts(name); }\n");
    shell("cc program.c home/libOpenCL.so.1 -Wl,-rpath,@/home -o program");
    expect_status(0);
    set("OPENCL_LAYERS", "@/layer.so");
    set("OCL_ICD_DEBUG", "all");
    run("./program");
    expect(last.out, "secure=0\nplanted\n");
    assert_true(chown("program", 65534, 65534) == 0 && chmod("program", 04755) == 0);
    run("./program");
    skip_if(!strstr(last.out, "secure=1"), "/tmp is mounted nosuid");
    expect(last.out, "own\n");
    expect_no(last.out, "planted");
    assert_string_equal(last.err, "");
}

TEST(processes_share_one_perfetto_file)
{
    add_driver("good", "");
    set("OCL_ICD_DEBUG", "calls,discovery");
    set("OCL_ICD_DEBUG_FORMAT", "perfetto");
    set("OCL_ICD_DEBUG_FILE", "@/trace");
    client("fork_after");
    client("list");
    run("python3", "-c",
        "import json; print(len({e['pid'] for e in json.loads(open('trace').read()[:-2] + ']')}))");
    assert_string_equal(last.out, "3\n");
}
