/* For LD_PRELOAD: a system with the faults that the environment asks for.
 *
 *   FAKE_LISTING_FAILS   reading a folder ends in an I/O error
 *   FAKE_CLOCK_SPEED=N   the monotonic clock runs N times too fast */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#pragma GCC visibility push(default)

struct dirent64 *readdir64(DIR *folder)
{
    struct dirent64 *entry = ((struct dirent64 * (*)(DIR *)) dlsym(RTLD_NEXT, "readdir64"))(folder);
    if (!entry && getenv("FAKE_LISTING_FAILS"))
        errno = EIO;
    return entry;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = ((int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(clock, time);
    const char *speed = clock == CLOCK_MONOTONIC ? getenv("FAKE_CLOCK_SPEED") : NULL;
    if (speed) {
        int64_t microseconds = (time->tv_sec * 1000000 + time->tv_nsec / 1000) * strtol(speed, NULL, 10);
        *time = (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
    }
    return result;
}
