/* A ledger holds all the figures of a profile, as entries. Each process keeps one. Under `clutch profile` its
 * entries lie in files, the ledger's pages, which the command reads however the process ended, and adds to
 * those of the job's other processes. Entries therefore hold no pointers, and 32-bit code lays them out the
 * same way. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_LEDGER_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_LEDGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The folders in which each process keeps its files for `clutch profile`, and how their names end. */
#define PROFILE_FOLDER_VARIABLE "CLUTCH_PROFILE_FOLDER"
#define TIMELINE_FOLDER_VARIABLE "CLUTCH_TIMELINE_FOLDER"
#define LEDGER_SUFFIX ".ledger"
#define TIMELINE_SUFFIX ".timeline"
#define PROGRAMS_VARIABLE "OCL_ICD_PROFILE_PROGRAMS"

enum {
    LEDGER_ENTRIES = 16384,
    LARGEST_PAGE = 1 << 20,
    SIZES_OF_A_ROW = 32,
    TINY_TRANSFER_BYTES = 4096,
    /* A launch has tiny groups if it asks for fewer work-items in each than this, and has many in all. */
    FEWEST_IN_A_GROUP = 16,
    MANY_WORK_ITEMS = 4096,
};

struct totals {
    uint64_t processes, start_up_ns, builds, build_ns, waits, wait_ns, timeline_bytes;
    uint64_t peak_memory; /* of the process that had most */
};

struct device_figures {
    uint64_t span_ns; /* from the start of its first command to the end of its last */
    uint64_t busy_ns; /* the part of that in which any command ran */
    /* A stall is a gap before the first command that the program enqueued after a blocking call. */
    uint64_t stalls, stalled_ns;
};

/* A local size that the program left to the driver is 0. */
struct work_size {
    uint64_t dimensions, global[3], local[3];
};

/* Hashes of what a program was made from, and of that with the options of its build. Both are 0 if it is
 * unknown. */
struct build_id {
    uint64_t source, options;
};

struct times {
    uint64_t count, total_ns, best_ns, worst_ns;
    double sum_of_squares;
};

enum row_kind { ROW_KERNEL, ROW_TRANSFER, ROW_OTHER };

/* All launches of one kernel of one program, or all commands of one function, on one device. */
struct row {
    /* The commands that have not ended are those that are enqueued and neither timed nor one of the next two.
     */
    uint64_t enqueued, untimed, failed;
    uint64_t bytes, timed_bytes;
    uint64_t tiny; /* transfers of few bytes, or launches with tiny groups */
    struct times times;
    struct work_size size; /* of the slowest launch */
    struct build_id program;
    uint32_t kind;
    uint16_t sizes_vary, size_count;
};

/* The launches of a row that have one global size. */
struct size_figures {
    struct times times;
    struct work_size size;
};

/* All builds of one source with one string of options. */
struct build_figures {
    uint64_t builds, time_ns;
    uint64_t repeats, repeated_ns; /* the builds that were not a process's first */
    struct build_id program;
    char kernel[120]; /* the start of the name of the first that was made from it */
};

enum entry_kind {
    ENTRY_TOTALS,
    ENTRY_DEVICE,
    ENTRY_ROW,    /* owned by a device */
    ENTRY_SIZE,   /* owned by a row */
    ENTRY_BUILD,  /* named after the place of the first build */
    ENTRY_UNSEEN, /* named after a function that the program asked for, and that the tools do not know */
};

struct entry {
    uint32_t length, kind;
    uint64_t key, owner; /* a key is a hash, which all processes agree on; `owner` is another entry's */
    union {
        struct totals totals;
        struct device_figures device;
        struct row row;
        struct size_figures of_size;
        struct build_figures build;
    };
    char name[];
};

struct ledger {
    void *(*new_page)(size_t size); /* gives zeros that last, or NULL */
    struct totals *totals;
    char *room;
    size_t room_left, page_size, count;
    struct entry *entries[LEDGER_ENTRIES + 1]; /* in the order of their arrival, and then NULL */
    uint16_t index[2 * LEDGER_ENTRIES];        /* a hash table of their numbers, counted from 1 */
};

/* The next entry of a kind, or NULL. `at` starts as 0. */
const struct entry *ledger_next(const struct ledger *ledger, enum entry_kind kind, size_t *at);

/* NULL if there is no memory. */
struct ledger *ledger_new(void *(*new_page)(size_t size));
/* NULL if there is none. */
struct entry *ledger_find(const struct ledger *ledger, uint64_t key);
/* These find an entry or add it, and give NULL if there is no room. In a ledger that is nearly full, further
 * kernels share a row that is named as such. */
struct entry *ledger_named(struct ledger *ledger, enum entry_kind kind, const char *name);
struct entry *ledger_row(struct ledger *ledger, const struct entry *device, enum row_kind kind,
                         const char *name, struct build_id program);
/* Without a place, it only finds. */
struct entry *ledger_build(struct ledger *ledger, struct build_id program, const char *place);

void row_add_enqueued(struct row *row, uint64_t bytes, const struct work_size *size);
void row_add_time(struct ledger *ledger, struct entry *row, uint64_t time_ns, uint64_t bytes,
                  const struct work_size *size);
uint64_t row_unfinished(const struct row *row);

uint64_t times_mean_ns(const struct times *times);
uint64_t times_deviation_ns(const struct times *times);

/* False if the page is damaged, or comes from another version of Clutch. */
bool ledger_add_page(struct ledger *sum, const char *page, size_t size);

#endif
