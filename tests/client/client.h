/* The client is the OpenCL program under test: `client SCENARIO [ARGUMENT...]`. It is built for the
 * target system, and the cmocka suites, which are built for the host, run it and judge its output. */
#ifndef CLUTCH_TESTS_CLIENT_H
#define CLUTCH_TESTS_CLIENT_H

#include "../fakes/fake.h"

#include <clutch/clutch.h>

#define CHECK(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == CL_SUCCESS)
_Noreturn void give_up(const char *file, int line, const char *condition);

struct scenario {
    const char *name;
    void (*play)(char **arguments);
    struct scenario *next;
};
void add_scenario(struct scenario *scenario);

#define SCENARIO(name)                                             \
    static void play_##name(char **arguments);                     \
    __attribute__((constructor)) static void add_##name(void)      \
    {                                                              \
        static struct scenario entry = {#name, play_##name, NULL}; \
        add_scenario(&entry);                                      \
    }                                                              \
    static void play_##name(__attribute__((unused)) char **arguments)

struct session {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
};

cl_platform_id platform_at(cl_uint index);
struct session open_session(cl_platform_id platform);
void close_session(struct session session);
/* These give a buffer that the thread's next call overwrites. */
const char *platform_name(cl_platform_id platform);
const char *device_string(cl_device_id device, cl_device_info query);
/* Uses every platform, and prints "platforms: NAME NAME". */
void list_platforms(void);

#endif
