/* An isolated driver and the program must behave as if they had one C library. */
#include "../client/client.h"
#include "lodger.h"

#include <errno.h>
#include <malloc.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

static const struct lodger *meet_lodger(void)
{
    const struct lodger *lodger = clGetExtensionFunctionAddressForPlatform(platform_at(0), LODGER_NAME);
    CHECK(lodger && lodger->c_library() != dlsym(RTLD_DEFAULT, "printf"));
    return lodger;
}

static void format_a_number(void)
{
    char text[16];
    snprintf(text, sizeof text, "%.1f", strtod(" 2.5", NULL));
    CHECK(strcmp(text, "2.5") == 0 && !__libc_single_threaded);
}

static void *finish(void *queue)
{
    OK(clFinish(queue));
    return NULL;
}

SCENARIO(isolated_threads)
{
    const struct lodger *lodger = meet_lodger();
    pthread_key_t key;
    pthread_t thread;
    for (int with_c11 = 0; with_c11 < 2; with_c11++) {
        lodger->call_on_own_thread(format_a_number, with_c11);
        CHECK(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, &key) == 0);
        CHECK(pthread_getspecific(lodger->make_key(&thread, with_c11)) == &thread &&
              pthread_getspecific(key) == &key);
    }
    struct session session = open_session(platform_at(0));
    CHECK(pthread_create(&thread, NULL, finish, session.queue) == 0 && pthread_join(thread, NULL) == 0);
}

SCENARIO(isolated_environment)
{
    CHECK(setenv("EARLY", "1", 1) == 0); /* From now on the array is one that glibc frees when it grows. */
    const struct lodger *lodger = meet_lodger();
    for (int i = 0; i < 200; i++) {
        char name[16];
        snprintf(name, sizeof name, "LATE%d", i);
        CHECK(setenv(name, "program", 1) == 0);
    }
    CHECK(strcmp(lodger->variable("LATE199"), "program") == 0);
    CHECK(lodger->set_variable("OWN", "driver") == 0 && getenv("OWN"));
    CHECK(lodger->set_variable("EARLY", NULL) == 0 && !getenv("EARLY") &&
          lodger->set_variable("=", "") == EINVAL);
    lodger->run_shell("echo \"child: $LATE199 $OWN\"");
}

static void do_nothing(void)
{
}

SCENARIO(isolated_heap)
{
    const struct lodger *lodger = meet_lodger();
    void *volatile first = malloc(1);
    /* A thread that does not allocate gets no arena. */
    size_t arenas = mallinfo2().arena;
    lodger->call_on_own_thread(do_nothing, true);
    CHECK(mallinfo2().arena == arenas);
    for (unsigned way = 0; way < 5; way++) {
        size_t before = mallinfo2().uordblks;
        for (int i = 0; i < 100; i++) /* more than the thread's cache holds */
            CHECK(lodger->allocate(way));
        CHECK(mallinfo2().uordblks > before);
        free(lodger->allocate(way));
    }
    free(first);
}

static void before_fork(void)
{
    puts("the program saw the fork");
    fflush(stdout);
}

static void at_exit(void)
{
    puts("the program saw the exit");
}

SCENARIO(isolated_exit)
{
    int status;
    const struct lodger *lodger = meet_lodger();
    lodger->watch_forks_and_exit();
    lodger->write_unflushed("unflushed");
    if (fork() == 0)
        exit(0);
    CHECK(wait(&status) > 0 && status == 0);
    pthread_atfork(before_fork, NULL, NULL);
    atexit(at_exit);
    lodger->fork_and_exit(0);
}

SCENARIO(isolated_symbols)
{
    const struct lodger *lodger = meet_lodger();
    CHECK(lodger->sees_symbol(NULL, 0, "printf") && !lodger->sees_symbol(NULL, 0, "clSVMFree"));
    /* The name is bare, and only the driver's own run path leads to it. */
    CHECK(!lodger->sees_symbol("libmodule.so", RTLD_LOCAL | RTLD_DEEPBIND, "helper_function"));
    for (int again = 0; again < 2; again++)
        CHECK(lodger->sees_symbol("libmodule.so", RTLD_GLOBAL, "helper_function"));
    CHECK(!dlsym(RTLD_DEFAULT, "helper_function"));
}
