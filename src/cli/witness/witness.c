/* The doctor preloads this into a command. When a loader begins its discovery there, it writes down what the
 * drivers are about to meet, in the private folder that its own file is in.
 *
 * Clutch tells it when. ocl-icd, the Khronos loader and CUDA's all begin by asking for OCL_ICD_VENDORS. */
#include "cli/witness/scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static void put(FILE *scene, enum scene_field field, const char *value)
{
    fprintf(scene, "%c%s%c", field, value, '\0');
}

static int put_library(struct dl_phdr_info *info, size_t size, void *scene)
{
    (void)size;
    if (info->dlpi_name && strchr(info->dlpi_name, '/'))
        put(scene, SCENE_LIBRARY, info->dlpi_name);
    return 0;
}

/* The path that was executed shows a virtual environment, whose Python is a link. But it may be a script's.
 */
static void put_program(FILE *scene)
{
    const char *const spellings[] = {(const char *)getauxval(AT_EXECFN), program_invocation_name};
    struct stat running, named;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings && stat("/proc/self/exe", &running) == 0;
         i++) {
        if (spellings[i] && stat(spellings[i], &named) == 0 && named.st_dev == running.st_dev &&
            named.st_ino == running.st_ino) {
            put(scene, SCENE_PROGRAM, spellings[i]);
            return;
        }
    }
    char *real = realpath("/proc/self/exe", NULL);
    put(scene, SCENE_PROGRAM, real ? real : program_invocation_name);
    free(real);
}

static FILE *open_scene(void)
{
    Dl_info own;
    char *path = NULL;
    if (!dladdr((const void *)open_scene, &own) || !strrchr(own.dli_fname, '/') ||
        asprintf(&path, "%.*s/%ld" SCENE_SUFFIX, (int)(strrchr(own.dli_fname, '/') - own.dli_fname),
                 own.dli_fname, (long)getpid()) < 0)
        return NULL;
    FILE *scene = fopen(path, "wxe"); /* which fails for a second loader of the process */
    free(path);
    return scene;
}

EXPORT void clutch_witness(const char *loader)
{
    int error_number = errno;
    FILE *scene = open_scene();
    if (scene) {
        char *folder = getcwd(NULL, 0);
        put(scene, SCENE_LOADER, loader);
        put_program(scene);
        put(scene, SCENE_FOLDER, folder ? folder : "/");
        for (char **variable = environ; variable && *variable; variable++)
            put(scene, SCENE_VARIABLE, *variable);
        dl_iterate_phdr(put_library, scene);
        fclose(scene);
        free(folder);
    }
    errno = error_number;
}

/* This walks the environment itself, since dlsym may need getenv to find the C library's. */
static char *look_up(const char *name, const void *caller)
{
    Dl_info module;
    size_t length = strlen(name);
    if (strcmp(name, "OCL_ICD_VENDORS") == 0 && dladdr(caller, &module) && strstr(module.dli_fname, "OpenCL"))
        clutch_witness(module.dli_fname);
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

EXPORT char *getenv(const char *name)
{
    return look_up(name, __builtin_return_address(0));
}

/* Nothing is preloaded into a privileged program, so the two do the same. */
EXPORT char *secure_getenv(const char *name)
{
    return look_up(name, __builtin_return_address(0));
}

/* CUDA's loader is built for a glibc so old that the function had this name. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
EXPORT char *__secure_getenv(const char *name)
{
    return look_up(name, __builtin_return_address(0));
}
