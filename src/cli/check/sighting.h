/* One cause that a process logged, with the count of its repeats. Strings are "" where nothing is known. */
#ifndef CLUTCH_CLI_CHECK_SIGHTING_H
#define CLUTCH_CLI_CHECK_SIGHTING_H

#include "cli/check/frames.h"

enum sighting_kind { FINDING, WARNING, LONG_WAIT, DRIVER_MESSAGE };

/* Another place that a finding speaks of, such as where an object was released. */
struct related_place {
    const char *what;
    struct place place;
};

struct sighting {
    enum sighting_kind kind;
    const char *rule, *function, *kernel, *message, *test;
    struct place place;
    struct list related;
    uint64_t process, count; /* the count is 0 if it was withdrawn */
    bool is_expected;        /* by its test's marker */
};

static inline bool is_mistake(const struct sighting *sighting)
{
    return sighting->kind == FINDING || sighting->kind == WARNING;
}

/* Its own place. What is found at the exit has none, and takes the first related one. */
static inline const struct place *host_place_of(const struct sighting *sighting)
{
    const struct related_place *related;
    if (!sighting->place.frames.count)
        LIST_EACH (related, &sighting->related)
            if (related->place.frames.count)
                return &related->place;
    return &sighting->place;
}

#endif
