/* For the suites that run on the fake driver with memory. driver.h lists its options. */
#ifndef CLUTCH_TESTS_WORST_SUITE_H
#define CLUTCH_TESTS_WORST_SUITE_H

#include "../suites/site.h"

static inline void use_worst_driver(const char *options)
{
    put_fake("worst", "lib/worst.so", options);
    set("OCL_ICD_VENDORS", "@/lib/worst.so");
    set("OCL_ICD_CHECK_KERNELS", "none"); /* It has no compiler for a rewritten kernel. */
}

/* For a program whose commands really race. */
static inline void allow_races(void)
{
    set("TSAN_OPTIONS", "atexit_sleep_ms=0 report_bugs=0");
}

#endif
