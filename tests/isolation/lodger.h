/* The lodger is the fake driver with experiments on its C library, which a program gets by LODGER_NAME. */
#ifndef CLUTCH_TESTS_LODGER_H
#define CLUTCH_TESTS_LODGER_H

#include <pthread.h>
#include <stdbool.h>

#define LODGER_NAME "clLodger"

struct lodger {
    void *(*c_library)(void); /* the address of its printf */
    void (*call_on_own_thread)(void (*callback)(void), bool with_c11);
    pthread_key_t (*make_key)(void *value, bool with_c11);
    char *(*variable)(const char *name);
    int (*set_variable)(const char *name, const char *value);
    void (*run_shell)(const char *line); /* in each of the ways in which it can be started */
    void *(*allocate)(unsigned way);     /* NULL past the last way */
    void (*watch_forks_and_exit)(void);
    void (*fork_and_exit)(int status);
    void (*write_unflushed)(const char *path);
    bool (*sees_symbol)(const char *library, int mode, const char *name);
};

#endif
