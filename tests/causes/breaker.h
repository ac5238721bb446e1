/* rule_breaker MODE makes each mistake in turn, and reads its own log for the cause. */
#ifndef CLUTCH_TESTS_CAUSES_BREAKER_H
#define CLUTCH_TESTS_CAUSES_BREAKER_H

#include "referee.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern struct referee *referee;
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context, other_context;
extern cl_command_queue queue;
extern char host[1 << 16];

#define MUST(condition) ((condition) ? (void)0 : (printf("failed: %s:%d\n", __FILE__, __LINE__), exit(3)))
#define SIZES(...) ((const size_t[3]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

bool begin_mistake(enum api_slot slot, cl_int status, bool is_certain);
void end_mistake(const char *rule, const char *words, const char *file, int line);

/* A call that a strict driver answers with `status`, and whose cause must hold `words`. The first is for a
 * mistake that `check` must also find on a lax driver. */
#define CERTAIN(...) MISTAKE(true, __VA_ARGS__)
#define REFUSED(...) MISTAKE(false, __VA_ARGS__)
#define MISTAKE(is_certain, rule, words, status, function, ...)                        \
    (begin_mistake(SLOT_##function, status, is_certain)                                \
         ? ((void)function(__VA_ARGS__), end_mistake(rule, words, __FILE__, __LINE__)) \
         : (void)0)

/* Makes the driver give this answer to a query, until the end of the next mistake. */
#define PRETEND(name, type, ...) \
    (referee->query = (name), referee->answer = &(type){__VA_ARGS__}, referee->answer_size = sizeof(type))

cl_mem new_buffer(cl_context owner, cl_mem_flags flags, size_t size);
cl_mem new_image(cl_mem_flags flags, cl_channel_type type, size_t width, size_t height, size_t depth);
cl_program new_program(const char *source);
/* Of one program, built once, that has all the kernels of the tests. */
cl_kernel new_kernel(const char *name);
cl_program common_program(void);

void break_memory_rules(void);
void break_program_rules(void);
void break_other_rules(void);
/* False if there is none of that name. */
bool tell_story(const char *name);

#endif
