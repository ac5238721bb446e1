/* Scenarios that watch a call from outside: instruction by instruction, or as it crashes. */
#include "../client/client.h"

#include <execinfo.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#ifdef __x86_64__
static uintptr_t step(pid_t child)
{
    struct user_regs_struct registers;
    int status;
    CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 && waitpid(child, &status, 0) == child);
    CHECK(WIFSTOPPED(status) && ptrace(PTRACE_GETREGS, child, NULL, &registers) == 0);
    return (uintptr_t)registers.rip;
}

static bool is_in_loader(uintptr_t address)
{
    Dl_info place, loader;
    return dladdr((void *)address, &place) && dladdr(fake_loader_function("clFlush"), &loader) &&
           place.dli_fbase == loader.dli_fbase;
}

/* instructions PLATFORM: counts those of the loader in a call of clFlush, apart from a landing pad. */
SCENARIO(instructions)
{
    struct session session = open_session(platform_at((cl_uint)strtoul(arguments[0], NULL, 10)));
    api_clFlush flush = (api_clFlush)fake_loader_function("clFlush");
    int status, count = 0;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
            flush(session.queue);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    if (!WIFSTOPPED(status)) {
        printf("ptrace is forbidden\n");
        return;
    }
    uintptr_t address = step(child);
    while (address != (uintptr_t)flush)
        address = step(child);
    for (; is_in_loader(address); address = step(child))
        count += memcmp((const void *)address, "\xF3\x0F\x1E\xFA", 4) != 0;
    kill(child, SIGKILL);
    printf("instructions: %d\n", count);
    close_session(session);
}
#endif

static void print_backtrace(int signal_number)
{
    void *frames[32];
    (void)signal_number;
    backtrace_symbols_fd(frames, backtrace(frames, 32), STDOUT_FILENO); // NOLINT(bugprone-signal-handler)
    _exit(0);
}

/* crash_below [stale]: crashes in the driver, or on a stale handle in the loader. */
SCENARIO(crash_below)
{
    struct session session = open_session(platform_at(0));
    void *frame;
    backtrace(&frame, 1); /* The first use loads the unwinder, which a handler must not do. */
    fflush(stdout);
    signal(SIGSEGV, print_backtrace);
    signal(SIGABRT, print_backtrace);
    clFinish(arguments[0] ? (cl_command_queue)0xDEAD000 : session.queue);
    give_up(__FILE__, __LINE__, "the call crashes");
}
