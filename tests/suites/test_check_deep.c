/* clutch check --deep, on the real Oclgrind. */
#include "../command/jobs.h"

#define KERNEL(body) "kernel void k(global int *a, global int *b) {\n  int i = get_global_id(0);\n" body "\n}"
#define RACE KERNEL("a[0] += i;")
#define deep(...) \
    (skip_without("command -v oclgrind", "Oclgrind is not installed"), clutch("check", "--deep", __VA_ARGS__))
#define SIMULATED "^/bin/simulated"

TEST(a_finding_has_the_argument_the_kernels_line_and_the_hosts)
{
    deep(SIMULATED, "", KERNEL("a[i] = b[i];"));
    expect_status(1);
    expect(last.err,
           "oclgrind-invalid-read\n"
           "    work-item (8,0,0) read element 8 of argument 1 of k, `global int* b`, which is mem#2 with 8 "
           "elements (32 bytes)\n"
           "    input.cl:3:  a[i] = b[i];\n"
           "    clEnqueueNDRangeKernel was called at\n");
    expect(last.err, "1 finding in 1 process");
    deep(SIMULATED, "", KERNEL("a[i - 2] = 1;"));
    expect(last.err, "wrote element -2 of argument 0");
}

TEST(one_bug_is_one_finding)
{
    deep("--json", SIMULATED, "", KERNEL("local int t[15];\nt[i] = i;"),
         KERNEL("local int t[16];\nfor (int n = 0; n < 2; n++) {\nt[i] = i + n;\na[i] = t[15 - i];\n}"),
         KERNEL("if (i < 3) return;\nbarrier(CLK_LOCAL_MEM_FENCE);"));
    assert_int_equal(occurrences(last.out, "\"rule\":\"oclgrind-invalid-write\""), 1);
    assert_int_equal(occurrences(last.out, "\"rule\":\"oclgrind-data-race\""), 1);
    assert_int_equal(occurrences(last.out, "\"rule\":\"oclgrind-divergence\""), 1);
    expect_no(last.out, "oclgrind-other");
    expect(last.out, "\"detail\":\"\\tKernel: k\\n\\tAt line 4 of input.cl:");
}

TEST(programs_that_share_a_name_and_a_line_are_kept_apart)
{
    deep(SIMULATED, "", KERNEL("b[i] = 1;"), KERNEL("b[i] = 2;"), KERNEL("b[i] = 2;"));
    expect(last.err, "input.cl:3:  b[i] = 1;");
    expect(last.err, "oclgrind-invalid-write, 2 times\n");
    expect(last.err, "2 findings");
}

TEST(a_flood_of_messages_hides_no_later_bug_and_a_limit_fails_the_job)
{
    const char *flood = KERNEL("for (int n = 0; n < 200; n++) a[i] += b[8];");
    deep("--ignore", "oclgrind-invalid-read", SIMULATED, "", flood, RACE);
    expect_status(1);
    expect(last.err, "oclgrind-data-race\n");
    set("OCLGRIND_MAX_ERRORS", "10");
    deep("--ignore", "oclgrind-invalid-read", SIMULATED, "", flood, RACE);
    expect_status(1);
    expect(last.err, "Oclgrind reached its limit");
}

TEST(what_the_simulator_cannot_run_is_coverage)
{
    deep(SIMULATED, "", KERNEL("uint v = a[i]; a[i] = v << 5 | v >> 27;"));
    expect_status(0);
    expect(last.err, "simulated launches: 1 checked\n");
    expect_no(last.err, "since");
    deep(SIMULATED, "-cl-std=CL2.0", KERNEL("a[i] = work_group_reduce_add(i);"));
    expect_status(0);
    expect(last.err, "kernels: 1 not checked\n      1 since the simulator");
    deep(SIMULATED, "-cl-std=CL3.0", KERNEL("a[i] = 1;"));
    expect_status(0);
    deep(SIMULATED, "", KERNEL("a[i] = undeclared;"));
    expect_status(1);
    expect(last.err, "build-failed");
}

TEST(the_released_name_still_covers_the_rules_that_were_split_from_it)
{
    deep("--ignore", "oclgrind-other", SIMULATED, "", KERNEL("if (i) barrier(CLK_LOCAL_MEM_FENCE);"));
    expect_status(0);
    expect(last.err, "and 1 ignored");
}

TEST(a_registered_oclgrind_needs_no_command)
{
    skip_without("ls /usr/lib/oclgrind/liboclgrind-rt-icd.so", "Debian's Oclgrind is not installed");
    set("PATH", "@");
    clutch("check", "--deep", SIMULATED, "");
    expect_status(1);
    expect(last.err, "--deep needs Oclgrind");
    put("vendors/simulator.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n");
    clutch("check", "--deep", SIMULATED, "", RACE);
    expect(last.err, "oclgrind-data-race\n");
}
