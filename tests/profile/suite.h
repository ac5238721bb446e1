/* What the profiler's two suites share. */
#ifndef CLUTCH_TESTS_PROFILE_SUITE_H
#define CLUTCH_TESTS_PROFILE_SUITE_H

#include "../suites/site.h"

static inline void use_timed_driver(const char *options)
{
    put_fake("timed", "lib/timed.so", options);
    put("vendors/timed.icd", "@/lib/timed.so\n");
    set("ASAN_OPTIONS", "detect_leaks=0"); /* the scenes release nothing that they need not */
}

static inline void use_pocl(void)
{
    skip_if(target_is("cross") || target_is("thread"),
            "pocl runs only in a native build without ThreadSanitizer");
    skip_if(access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0, "this build has no bundled pocl");
    set("OCL_ICD_VENDORS", "^/lib/icd-vendors/pocl.icd");
    set("POCL_CACHE_DIR", "^/tests/profile-cache");
    set("ASAN_OPTIONS", "detect_leaks=0 alloc_dealloc_mismatch=0"); /* the driver's and LLVM's own */
}

#define PROFILED "^/bin/profiled"
#define PROFILE "^/bin/clutch profile"

static inline void expect_valid_json(const char *path)
{
    skip_if(access("/usr/bin/python3", X_OK) != 0, "Python is the witness of valid JSON");
    run("/usr/bin/python3", "-m", "json.tool", path);
    expect_status(0);
}

/* The first line that holds `part`, from there on. */
static inline const char *rest_of_line(const char *text, const char *part)
{
    expect(text, part);
    const char *start = strstr(text, part);
    return format("%.*s", (int)strcspn(start, "\n"), start);
}

static inline double number_after(const char *text, const char *label)
{
    return strtod(rest_of_line(text, label) + strlen(label), NULL);
}

#endif
