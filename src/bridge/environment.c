/* There is one environment, the host's, and the programs that a driver starts get that. Through popen and
 * execl they get it as it was when the driver last changed it. */
#include "bridge/host.h"

#include <string.h>

/* The namespace's own `environ` begins as the host's array, which the host frees when it grows. A variable
 * cannot be forwarded, so it gets a copy, for code that walks it. */
void environment_start(void)
{
    size_t count = 0;
    char **hosts = *host.environ;
    while (hosts && hosts[count])
        count++;
    char **copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = strdup(hosts[i]);
    environ = copy;
}

/* popen and the execl family pass on the copy without a call that could be forwarded. So it is made again
 * after each change by the driver. The old one stays, since the driver may be walking it. */
static int after_change(int result)
{
    if (result == 0)
        environment_start();
    return result;
}

static char *const *current(char *const *environment)
{
    return environment == environ ? *host.environ : environment;
}

EXPORT char *getenv(const char *name)
{
    return host.getenv(name);
}

EXPORT char *secure_getenv(const char *name)
{
    return host.secure_getenv(name);
}

EXPORT int setenv(const char *name, const char *value, int replaces)
{
    return after_change(with_errno(host.setenv(name, value, replaces)));
}

EXPORT int putenv(char *assignment)
{
    return after_change(with_errno(host.putenv(assignment)));
}

EXPORT int unsetenv(const char *name)
{
    return after_change(with_errno(host.unsetenv(name)));
}

EXPORT int clearenv(void)
{
    return after_change(host.clearenv());
}

EXPORT int execve(const char *path, char *const words[], char *const environment[])
{
    return with_errno(host.execve(path, words, current(environment)));
}

EXPORT int execv(const char *path, char *const words[])
{
    return execve(path, words, environ);
}

EXPORT int execvp(const char *name, char *const words[])
{
    return with_errno(host.execvpe(name, words, *host.environ));
}

EXPORT int posix_spawn(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    return host.posix_spawn(process, path, actions, attributes, words, current(environment));
}

EXPORT int posix_spawnp(pid_t *process, const char *name, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const words[], char *const environment[])
{
    return host.posix_spawnp(process, name, actions, attributes, words, current(environment));
}

EXPORT int system(const char *command)
{
    return with_errno(host.system(command));
}
