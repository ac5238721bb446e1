/* A zone is a stretch of memory next to a kernel's argument that the kernel must leave alone. Most are
 * *guards*, which the checker adds and fills with a pattern when the memory is made. Next to a sub-buffer lie
 * the program's own data. */
#ifndef CLUTCH_TOOLS_GUARD_ZONES_H
#define CLUTCH_TOOLS_GUARD_ZONES_H

#include "tools/guard/notes.h"

enum { FRONT_GUARD = 4096, LONGEST_BACK_GUARD = 65536, MOST_BLAMED = 4 };

struct zone {
    long long offset; /* of its first byte, from the start of the buffer or the allocation */
    size_t length;
    const unsigned char *expected, *found;
};

/* The changed bytes of a zone, counted like its offset. */
struct damage {
    long long first, end;
    bool exists, may_go_on;
};

/* A launch, with the argument through which it can reach the zone. Both are pinned. */
struct blamed {
    struct command *launch;
    struct object *named;
    unsigned argument;
};

/* What an inspection of the zones before and behind some memory has found. */
struct verdict {
    struct damage sides[2];
    struct blamed blamed[MOST_BLAMED];
    size_t blamed_count;
    bool has_more_blamed;
};

/* Chooses the pattern for new memory, and writes it around the `size` bytes at `start`. */
void zones_arm(struct notes *notes, unsigned char *start, size_t size);
/* The two guards of such memory, with `found` as for its bytes at `start`. */
void zones_of_guards(const struct notes *notes, const unsigned char *start, size_t size,
                     struct zone zones[2]);
/* `reported` is NULL, or what the zone held at its last report, which is then brought up to date. */
struct damage zone_compare(const struct zone *zone, unsigned char *reported);

void verdict_blame(struct verdict *verdict, struct blamed blamed);
/* Logs its damage, if any, and unpins it. Only with `may_ask_driver` are the arguments' declarations given.
 */
void verdict_report(struct verdict *verdict, bool may_ask_driver);

void zones_start(void);

#endif
