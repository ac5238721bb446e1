/* `profiled SCENE [NUMBER]` plays a scene on the first device of the first platform, which may be real or
 * fake. */
#ifndef CLUTCH_TESTS_PROFILE_STAGE_H
#define CLUTCH_TESTS_PROFILE_STAGE_H

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { QUICK_ITEMS = 1024, PLANTED_ITEMS = 2 * 1024 * 1024, BUFFER_BYTES = 100000 };

extern cl_device_id device, other_device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_mem buffer;
extern cl_program program;
extern cl_kernel quick, planted;
extern char host[BUFFER_BYTES];
extern unsigned long number; /* from the command line, or 0 */

void require_at(bool holds, const char *what, int line);
#define REQUIRE(condition) require_at(condition, #condition, __LINE__)
#define OK(call) REQUIRE((call) == CL_SUCCESS)

cl_program new_program(void);
cl_kernel new_kernel(cl_program from, const char *name);
cl_command_queue new_queue(cl_command_queue_properties properties);
/* `gate` and `event` may be NULL. */
void launch(cl_command_queue on, cl_kernel kernel, cl_event gate, cl_event *event);
/* Makes no call of OpenCL. False after five seconds. */
bool await_flag(atomic_int *flag);

void add_scene(const char *name, void (*play)(void));
#define SCENE(name)                                           \
    static void play_##name(void);                            \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_scene(#name, play_##name);                        \
    }                                                         \
    static void play_##name(void)

#endif
