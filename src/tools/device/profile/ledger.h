/* A ledger holds all the figures of a profile, in a fixed amount of memory. Each process keeps one. Under
 * `clutch profile` it lives in a file, which the command reads however the process ended, and adds to those
 * of the job's other processes. It therefore holds no pointers, and 32-bit code lays it out the same way. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_LEDGER_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

/* The folder in which each process keeps its files for `clutch profile`, and how their names end. */
#define PROFILE_FOLDER_VARIABLE "CLUTCH_PROFILE_FOLDER"
#define LEDGER_SUFFIX ".ledger"
#define TIMELINE_SUFFIX ".timeline"
#define PROGRAMS_VARIABLE "OCL_ICD_PROFILE_PROGRAMS"

/* Change it whenever the layout changes. */
#define LEDGER_MAGIC UINT64_C(0x3152454744454C43)

enum {
    LEDGER_NAME_SIZE = 128,
    LEDGER_DEVICES = 32,
    LEDGER_ROWS = 2048,
    LEDGER_PROGRAMS = 1024,
    TINY_TRANSFER_BYTES = 4096,
};

struct device_figures {
    char name[LEDGER_NAME_SIZE];
    uint64_t span_ns; /* from the start of its first command to the end of its last */
    uint64_t busy_ns; /* the part of that in which any command ran */
    /* A stall is a gap before the first command that the program enqueued after a blocking call. */
    uint64_t stalls, stalled_ns;
};

/* A local size that the program left to the driver is 0. */
struct work_size {
    uint64_t dimensions, global[3], local[3];
};

enum row_kind { ROW_KERNEL, ROW_TRANSFER, ROW_OTHER };

/* All launches of one kernel, or all commands of one function, on one device. */
struct row {
    char name[LEDGER_NAME_SIZE];
    uint32_t device, kind;
    /* The commands that have not ended are those that are enqueued and none of the other three. */
    uint64_t enqueued, timed, untimed, failed;
    /* These are of the timed commands. */
    uint64_t time_ns, best_ns, worst_ns, timed_bytes;
    double sum_of_squares;
    uint64_t bytes, tiny_transfers;
    struct work_size size; /* of the slowest launch */
    uint64_t sizes_vary;
};

/* All builds of one source with one string of options. */
struct program_figures {
    char kernel[64]; /* the first that was made from it, by which a user knows it */
    uint64_t source_hash, options_hash;
    uint64_t builds, time_ns;
    uint64_t repeats, repeated_ns; /* the builds that were not a process's first */
};

struct ledger {
    uint64_t magic, processes;
    uint64_t start_up_ns;
    uint64_t builds, build_ns;
    uint64_t waits, wait_ns;
    uint64_t peak_memory; /* of the process that had most */
    uint32_t device_count, row_count, program_count, unused;
    uint16_t row_index[2 * LEDGER_ROWS]; /* a hash table of row numbers, counted from 1 */
    struct device_figures devices[LEDGER_DEVICES];
    struct row rows[LEDGER_ROWS];
    struct program_figures programs[LEDGER_PROGRAMS];
};

/* These find an entry or add it. In a full ledger, further devices and rows share an entry that is named as
 * such, and further programs get NULL. */
uint32_t ledger_device(struct ledger *ledger, const char *name);
struct row *ledger_row(struct ledger *ledger, uint32_t device, enum row_kind kind, const char *name);
struct program_figures *ledger_program(struct ledger *ledger, uint64_t source_hash, uint64_t options_hash);

void row_add_enqueued(struct row *row, uint64_t bytes, const struct work_size *size);
void row_add_time(struct row *row, uint64_t time_ns, uint64_t bytes, const struct work_size *size);

uint64_t row_unfinished(const struct row *row);
uint64_t row_mean_ns(const struct row *row);
/* The standard deviation of its commands' times. */
uint64_t row_deviation_ns(const struct row *row);

/* False, and nothing is added, if `part` is damaged or comes from another version of Clutch. */
bool ledger_add(struct ledger *sum, const struct ledger *part);

#endif
