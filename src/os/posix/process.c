#include "os/posix/posix.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

const char os_list_separator = ':', os_path_separator = '/';
const char os_home_variable[] = "HOME";

void os_each_variable(void (*visit)(const char *assignment))
{
    for (char **entry = posix_environment(); entry && *entry; entry++)
        visit(*entry);
}

/* Unix registers drivers and layers by files alone. */
void os_each_registered_driver(os_library_visitor visit, void *context)
{
    (void)visit, (void)context;
}

void os_each_registered_layer(os_library_visitor visit, void *context)
{
    (void)visit, (void)context;
}

uint64_t os_process_id(void)
{
    return (uint64_t)getpid();
}

uintptr_t os_thread_token(void)
{
    return (uintptr_t)pthread_self();
}

bool os_other_threads_are_gone(void)
{
    return false;
}

uint64_t os_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void os_sleep_us(unsigned microseconds)
{
    struct timespec nap = {(time_t)(microseconds / 1000000), (long)(microseconds % 1000000) * 1000};
    nanosleep(&nap, NULL);
}

void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
#include <sys/single_threaded.h>
#define IS_ALONE __libc_single_threaded
#else
#define IS_ALONE false
#endif

bool os_is_only_thread(void)
{
    return IS_ALONE;
}

#ifdef __BIONIC__ /* On Android no thread can be cancelled. */
#define PTHREAD_CANCEL_DISABLE 0
#define pthread_setcancelstate(state, before) (void)0
#endif

/* With no other thread, nobody can cancel this one. */
void os_shield_raise(struct os_shield *shield)
{
    int state = PTHREAD_CANCEL_DISABLE;
    shield->error_place = &errno;
    shield->error_number = *shield->error_place;
    if (!IS_ALONE)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    shield->saved = (unsigned long)state;
}

void os_shield_lower(const struct os_shield *shield)
{
    if (shield->saved != PTHREAD_CANCEL_DISABLE)
        pthread_setcancelstate((int)shield->saved, NULL);
    *shield->error_place = shield->error_number;
}

/* The kernel answers EFAULT where reading the memory ourselves would crash. */
bool posix_read_memory_through_pipe(void *copy, const void *address, size_t size)
{
    enum { PIECE = 512 }; /* fits in any pipe */
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool readable = true;
    for (size_t done = 0; readable && done < size; done += PIECE) {
        size_t piece = size - done < PIECE ? size - done : PIECE;
        readable = write(ends[1], (const char *)address + done, piece) == (ssize_t)piece &&
                   read(ends[0], (char *)copy + done, piece) == (ssize_t)piece;
    }
    close(ends[0]);
    close(ends[1]);
    return readable;
}

const char *os_signal_name(unsigned signal_number)
{
    switch (signal_number) {
    case SIGSEGV: return "SIGSEGV";
    case SIGABRT: return "SIGABRT";
    case SIGBUS: return "SIGBUS";
    case SIGILL: return "SIGILL";
    case SIGFPE: return "SIGFPE";
    case SIGKILL: return "SIGKILL";
    case SIGTRAP: return "SIGTRAP";
    case SIGSYS: return "SIGSYS";
    case SIGINT: return "SIGINT";
    case SIGTERM: return "SIGTERM";
    case SIGHUP: return "SIGHUP";
    case SIGPIPE: return "SIGPIPE";
    case SIGCHLD: return "SIGCHLD";
    case SIGQUIT: return "SIGQUIT";
    case SIGUSR1: return "SIGUSR1";
    case SIGUSR2: return "SIGUSR2";
    case SIGALRM: return "SIGALRM";
    default: return "another signal";
    }
}
