/* pocl runs a linker for each kernel, and learns where things are from variables. In a bundle, the calls that
 * pocl and its libraries make to getenv, posix_spawn and dlopen come here instead (see
 * src/cli/bundle/linux/elf_rewrite.c). So they find the bundle's linker, while the program's environment
 * stays as it is. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static pthread_once_t once = PTHREAD_ONCE_INIT;
/* Each is NULL where it is not needed, or cannot be had. */
static char *libexec, *search_path, *cache_folder, *topology;
static atomic_bool has_wanted_global;

static char *concatenated(const char *first, const char *second, const char *third)
{
    char *text;
    return asprintf(&text, "%s%s%s", first, second, third) < 0 ? NULL : text;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void find_libexec(void)
{
    Dl_info own;
    char *root = dladdr(&once, &own) ? realpath(own.dli_fname, NULL) : NULL, *end = NULL;
    for (char *at = root; at && (at = strstr(at, "/lib/icd-vendors/")); at++)
        end = at;
    if (end) {
        *end = '\0';
        libexec = concatenated(root, "/libexec", "");
    }
    if (libexec)
        search_path = concatenated(libexec, ":", variable("PATH") ? variable("PATH") : "/usr/bin:/bin");
    free(root);
}

/* A folder in pocl's usual cache, or NULL if that cannot be written. The kernels are kept apart from those of
 * an installed pocl, since they are linked differently. */
static char *usual_cache(void)
{
    const char *cache = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    char *folder = cache || home
                       ? concatenated(cache ? cache : home, cache ? "" : "/.cache", "/pocl/clutch-bundle")
                       : NULL;
    char *existing = folder ? strdup(folder) : NULL;
    while (existing && access(existing, F_OK) != 0 && errno == ENOENT && strrchr(existing, '/'))
        *strrchr(existing, '/') = '\0';
    if (!existing || access(existing, W_OK | X_OK) != 0) {
        free(folder);
        folder = NULL;
    }
    free(existing);
    return folder;
}

/* pocl runs what it finds in its cache, so the folder must be this user's alone. */
static char *private_folder_in(const char *parent)
{
    struct stat status;
    char *folder;
    if (!parent || asprintf(&folder, "%s/clutch-pocl-%lu.XXXXXX", parent, (unsigned long)geteuid()) < 0)
        return NULL;
    char *random_part = strrchr(folder, '.');
    *random_part = '\0';
    mkdir(folder, 0700);
    if (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    *random_part = '.';
    if (mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

/* pocl asks hwloc for the processors and the memory, and aborts if there is no /sys to tell of them. */
static void describe_machine(void)
{
    struct sysinfo machine;
    cpu_set_t processors;
    int count = sched_getaffinity(0, sizeof processors, &processors) == 0 ? CPU_COUNT(&processors) : 1;
    if (sysinfo(&machine) != 0 ||
        asprintf(&topology, "numa:1(memory=%llu) l2:1(size=1048576) core:%d pu:1",
                 (unsigned long long)machine.totalram * machine.mem_unit, count) < 0)
        topology = NULL;
}

static void prepare(void)
{
    const char *parents[] = {variable("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    int error = errno;
    find_libexec();
    if (!variable("POCL_CACHE_DIR") && !(cache_folder = usual_cache()))
        for (size_t i = 0; i < sizeof parents / sizeof *parents && !cache_folder; i++)
            cache_folder = private_folder_in(parents[i]);
    if (access("/sys/devices/system/cpu", F_OK) != 0 || access("/proc/meminfo", F_OK) != 0)
        describe_machine();
    errno = error;
}

EXPORTED char *clutch_glue_getenv(const char *name)
{
    char *value = getenv(name);
    pthread_once(&once, prepare);
    if (search_path && strcmp(name, "PATH") == 0)
        return search_path;
    if (!value && strcmp(name, "POCL_CACHE_DIR") == 0)
        return cache_folder;
    return !value && strcmp(name, "HWLOC_SYNTHETIC") == 0 ? topology : value;
}

/* Newer pocl opens its modules with RTLD_GLOBAL, so that kernels can call into it. That would offer the
 * symbols of all the bundle's libraries to whatever the process loads later. Instead, each kernel is linked
 * to pocl. */
EXPORTED void *clutch_glue_dlopen(const char *path, int flags)
{
    if (flags & RTLD_GLOBAL)
        has_wanted_global = true;
    return dlopen(path, flags & ~RTLD_GLOBAL);
}

static bool is_linker(const char *path)
{
    size_t length = strlen(path);
    return length > 2 && strcmp(path + length - 2, "ld") == 0 && strchr("/-", path[length - 3]);
}

/* Whichever linker clang has found, the bundle's runs, and looks in the bundle first: the host's libraries
 * may be too new for it. LD_ORIGIN_PATH stands in for /proc, without which it could not find its own. */
EXPORTED int clutch_glue_posix_spawn(pid_t *child, const char *path,
                                     const posix_spawn_file_actions_t *actions,
                                     const posix_spawnattr_t *attributes, char *const *words,
                                     char *const *variables)
{
    pthread_once(&once, prepare);
    if (!libexec || !is_linker(path) || !words[0])
        return posix_spawn(child, path, actions, attributes, words, variables);
    size_t count = 0;
    while (words[count])
        count++;
    char **longer = calloc(count + 3, sizeof *longer);
    char *linker = concatenated(libexec, "/ld", ""), *option = concatenated("-L", libexec, "/lib");
    char *own_variables[] = {concatenated("LD_ORIGIN_PATH=", libexec, ""), NULL};
    int error = ENOMEM;
    if (longer && linker && option && own_variables[0]) {
        longer[0] = linker;
        longer[1] = option;
        char **next = longer + 2;
        if (has_wanted_global)
            *next++ = "-lpocl";
        memcpy(next, words + 1, (count - 1) * sizeof *words);
        error = posix_spawn(child, linker, actions, attributes, longer, own_variables);
    }
    free(longer);
    free(linker);
    free(option);
    free(own_variables[0]);
    return error;
}
