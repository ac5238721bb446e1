/* The driver that the checker's suites run on: the bundled pocl, or whatever CHECK_TEST_VENDORS names. */
#ifndef CLUTCH_TESTS_CHECK_DRIVER_H
#define CLUTCH_TESTS_CHECK_DRIVER_H

#include "../suites/site.h"

static inline void use_real_driver(void)
{
    const char *vendors = getenv("CHECK_TEST_VENDORS");
    skip_if(!vendors && access(here("^/lib/icd-vendors/pocl.icd"), R_OK) != 0,
            "this build has no bundled pocl");
    char *pocl = vendors ? NULL : strstr(contents(here("^/lib/icd-vendors/pocl.icd")), "\npocl/");
    /* The library itself is named, since other loaders do not follow the relative path in its file. */
    set("OCL_ICD_VENDORS", vendors ? vendors : format("^/lib/icd-vendors/%s", strtok(pocl, "\n")));
    set("ASAN_OPTIONS",
        "detect_leaks=0 alloc_dealloc_mismatch=0 handle_segv=0"); /* the driver's and LLVM's own */
    set("OCL_ICD_CHECK_WAIT", "1");
    set("OCL_ICD_CHECK_KERNELS", "none"); /* Otherwise the guards would stand back. */
}

#endif
