/* like_jobs NAME [WORD...] runs one job, and prints what it saw for test_like.c to judge. */
#ifndef CLUTCH_TESTS_LIKE_JOBS_H
#define CLUTCH_TESTS_LIKE_JOBS_H

#include "api/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(condition) ((condition) ? (void)0 : (printf("failed: %s:%d\n", __FILE__, __LINE__), exit(3)))
#define SIZES(...) ((const size_t[3]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

extern cl_context context;
extern cl_command_queue queue;

cl_kernel kernel_of(const char *source, const char *name);
void forget_maps(char **words);
void use_memory_rightly(char **words);

#endif
