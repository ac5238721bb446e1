/* A working OpenCL set-up on the first device, for the scenes of `checked`. A scene is a small program with
 * one mistake, or with none. A step that should work and does not ends the process with status 3. */
#ifndef CLUTCH_TESTS_CHECK_STAGE_H
#define CLUTCH_TESTS_CHECK_STAGE_H

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_int status;

void add_scene(const char *name, void (*play)(void));
#define SCENE(name)                                           \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_scene(#name, name);                               \
    }                                                         \
    static void name(void)

/* For a function that a report should name. */
#define NAMED __attribute__((noinline))

_Noreturn void give_up(const char *what, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))
#define GIVES(expected, call) ((call) == (expected) ? (void)0 : give_up(#call " gives " #expected, __LINE__))
#define MUST(call) GIVES(CL_SUCCESS, call)
/* Ends the scene, and says so, if the device cannot play it. */
void need(bool has_it);
void need_svm(void);

cl_ulong device_number(cl_device_info name);
cl_command_queue new_queue(cl_command_queue_properties properties);
cl_mem buffer(cl_mem_flags flags, size_t size, void *host);
cl_mem part_of(cl_mem whole, size_t origin, size_t size);
cl_mem image(size_t width, size_t height);
cl_event user_event(void);
/* One of the kernels in stage.c. */
cl_kernel kernel(const char *name);
/* paint(canvas, from) stores 1 in canvas[from + its number]. */
cl_kernel painter(cl_mem canvas, cl_long from);
cl_int launch(cl_kernel what, size_t items);
void nap_ms(long milliseconds);

#endif
