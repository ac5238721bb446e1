/* What the suites of the command share on Linux. */
#ifndef CLUTCH_TESTS_TEST_COMMAND_H
#define CLUTCH_TESTS_TEST_COMMAND_H

#include "site.h"

#define AS_NOBODY "setpriv --reuid 65534 --regid 65534 --clear-groups "

/* A line for the shell that must succeed. */
#define must(line) (shell(line), expect_status(0))

static inline void need_root(void)
{
    skip_if(geteuid() != 0, "it needs root");
}

static inline void need_namespaces(void)
{
    shell("unshare -m true");
    skip_if(geteuid() != 0 || last.status != 0, "it needs root and mount namespaces");
}

static inline void need_pocl(void)
{
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
}

/* The tests use it to interrupt the command at a chosen system call. */
static inline void need_strace(void)
{
    shell("strace -o /dev/null true");
    skip_if(last.status != 0, "it needs strace");
}

/* A copy that a user without root's rights can reach, wherever the build is. */
static inline void install_copy(void)
{
    copy("^/bin/clutch", "prefix/bin/clutch");
    move_loader("prefix/lib");
}

/* Each file's and folder's name, mode, owner and content, or a link's target. */
static inline char *state_of(const char *folder)
{
    must(format(
        "cd '%s' && find . -printf '%%p %%m %%u %%l\\n' | sort && find . -type f -exec cksum {} + | sort",
        folder));
    return last.out;
}

#endif
