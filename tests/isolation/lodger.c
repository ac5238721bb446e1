#include "lodger.h"

#include "../fakes/driver.h"

#include <ctype.h>
#include <errno.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <threads.h>

static void *c_library(void)
{
    return (void *)printf;
}

/* The function, unlike the macro, reads the thread's table without asking the bridge. */
static void use_ctype(void)
{
    int (*volatile is_space)(int) = isspace;
    if (!is_space(' '))
        abort();
}

static void *call(void *callback)
{
    use_ctype();
    ((void (*)(void))callback)();
    pthread_exit(NULL);
}

static int call_from_c11(void *callback)
{
    use_ctype();
    ((void (*)(void))callback)();
    return 7;
}

static void call_on_own_thread(void (*callback)(void), bool with_c11)
{
    pthread_t thread;
    int result = 0;
    if (with_c11 ? thrd_create(&thread, call_from_c11, (void *)callback) || thrd_join(thread, &result) ||
                       result != 7
                 : pthread_create(&thread, NULL, call, (void *)callback) || pthread_join(thread, NULL))
        abort();
}

static pthread_key_t make_key(void *value, bool with_c11)
{
    pthread_key_t key;
    if (with_c11 ? tss_create(&key, NULL) || tss_set(key, value) || tss_get(key) != value
                 : pthread_key_create(&key, NULL) || pthread_setspecific(key, value) ||
                       pthread_getspecific(key) != value)
        abort();
    return key;
}

static int set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 ? 0 : errno;
}

static void run_shell(const char *line)
{
    char *words[] = {"sh", "-c", (char *)line, NULL};
    pid_t child;
    if (system(line) != 0 || posix_spawn(&child, "/bin/sh", NULL, NULL, words, environ) != 0 ||
        wait(NULL) != child || posix_spawnp(&child, "sh", NULL, NULL, words, environ) != 0 ||
        wait(NULL) != child)
        abort();
    FILE *pipe = popen(line, "w");
    if (!pipe || pclose(pipe) != 0)
        abort();
    for (int way = 0; way < 3; way++) {
        if (fork() == 0)
            _exit(way == 0   ? execvp("sh", words)
                  : way == 1 ? execv("/bin/sh", words)
                             : execlp("sh", "sh", "-c", line, NULL));
        wait(NULL);
    }
}

static void *allocate(unsigned way)
{
    void *memory = NULL;
    switch (way) {
    case 0: return strdup("by the C library itself");
    case 1: return realloc(calloc(1, 1), 64); // NOLINT(clang-analyzer-unix.Malloc)
    case 2: return aligned_alloc(64, 64);
    case 3: return posix_memalign(&memory, 64, 64) ? NULL : memory;
    case 4: return pvalloc(1);
    default: return NULL;
    }
}

static void before_fork(void)
{
    puts("the driver saw the fork");
}

static void at_exit(void)
{
    puts("the driver saw the exit");
}

static void watch_forks_and_exit(void)
{
    pthread_atfork(before_fork, NULL, NULL);
    atexit(at_exit);
}

static void fork_and_exit(int status)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    exit(status);
}

static void write_unflushed(const char *path)
{
    fputs("kept", fopen(path, "w"));
}

static bool sees_symbol(const char *library, int mode, const char *name)
{
    if (library && !dlopen(library, mode | RTLD_NOW))
        abort();
    bool by_default = dlsym(RTLD_DEFAULT, name) != NULL;
    if (by_default != (dlsym(dlopen(NULL, RTLD_NOW | RTLD_GLOBAL), name) != NULL))
        abort();
    return by_default;
}

void *look_up_extra(const char *name)
{
    static const struct lodger lodger = {c_library,     call_on_own_thread, make_key,   getenv,
                                         set_variable,  run_shell,          allocate,   watch_forks_and_exit,
                                         fork_and_exit, write_unflushed,    sees_symbol};
    return strcmp(name, LODGER_NAME) == 0 ? (void *)&lodger : NULL;
}

void misbehave_extra(const char *point)
{
    (void)point;
    use_ctype();
}
