#include "tools/device/profile/ledger.h"

#include "base/index.h"
#include "base/text.h"

#include <stdio.h>

_Static_assert(sizeof(struct row) % 8 == 0 && offsetof(struct ledger, devices) % 8 == 0,
               "no member needs padding, in which 32-bit and 64-bit code would differ");

/* Names stop getting rows of their own early enough to leave a shared row for each device and kind. */
enum { NAMED_ROWS = LEDGER_ROWS - LEDGER_DEVICES * (ROW_OTHER + 1) };

uint32_t ledger_device(struct ledger *ledger, const char *name)
{
    for (uint32_t i = 0; i < ledger->device_count; i++)
        if (strncmp(ledger->devices[i].name, name, LEDGER_NAME_SIZE - 1) == 0)
            return i;
    uint32_t last = LEDGER_DEVICES - 1, added = ledger->device_count < last ? ledger->device_count : last;
    snprintf(ledger->devices[added].name, LEDGER_NAME_SIZE, "%s", added == last ? "(other devices)" : name);
    ledger->device_count = added + 1;
    return added;
}

static uint16_t *index_entry(struct ledger *ledger, uint32_t device, enum row_kind kind, const char *name)
{
    size_t length = strlen(name);
    uint64_t at =
        hash_bytes(HASH_SEED + device, name, length < LEDGER_NAME_SIZE ? length : LEDGER_NAME_SIZE - 1);
    for (;; at++) {
        uint16_t *entry = &ledger->row_index[at % COUNT_OF(ledger->row_index)];
        const struct row *row = *entry ? &ledger->rows[*entry - 1] : NULL;
        if (!row || (row->device == device && row->kind == kind &&
                     strncmp(row->name, name, LEDGER_NAME_SIZE - 1) == 0))
            return entry;
    }
}

struct row *ledger_row(struct ledger *ledger, uint32_t device, enum row_kind kind, const char *name)
{
    uint16_t *entry = index_entry(ledger, device, kind, name);
    if (!*entry && ledger->row_count >= NAMED_ROWS) {
        name = kind == ROW_KERNEL ? "(other kernels)" : "(other commands)";
        entry = index_entry(ledger, device, kind, name);
    }
    if (!*entry) {
        struct row *row = &ledger->rows[ledger->row_count];
        snprintf(row->name, sizeof row->name, "%s", name);
        row->device = device;
        row->kind = kind;
        *entry = (uint16_t)++ledger->row_count;
    }
    return &ledger->rows[*entry - 1];
}

struct program_figures *ledger_program(struct ledger *ledger, uint64_t source_hash, uint64_t options_hash)
{
    struct program_figures *program = ledger->programs;
    for (; program < ledger->programs + ledger->program_count; program++)
        if (program->source_hash == source_hash && program->options_hash == options_hash)
            return program;
    if (ledger->program_count == LEDGER_PROGRAMS)
        return NULL;
    program->source_hash = source_hash;
    program->options_hash = options_hash;
    ledger->program_count++;
    return program;
}

static void note_size(struct row *row, const struct work_size *size)
{
    if (!row->enqueued)
        row->size = *size;
    else if (memcmp(&row->size, size, sizeof *size) != 0)
        row->sizes_vary = true;
}

static void note_extremes(struct row *row, uint64_t best_ns, uint64_t worst_ns, const struct work_size *size)
{
    if (!row->timed || best_ns < row->best_ns)
        row->best_ns = best_ns;
    if (worst_ns > row->worst_ns) {
        row->worst_ns = worst_ns;
        row->size = *size;
    }
}

void row_add_enqueued(struct row *row, uint64_t bytes, const struct work_size *size)
{
    note_size(row, size);
    row->enqueued++;
    row->bytes += bytes;
    row->tiny_transfers += row->kind == ROW_TRANSFER && bytes <= TINY_TRANSFER_BYTES;
}

void row_add_time(struct row *row, uint64_t time_ns, uint64_t bytes, const struct work_size *size)
{
    note_extremes(row, time_ns, time_ns, size);
    row->timed++;
    row->time_ns += time_ns;
    row->timed_bytes += bytes;
    row->sum_of_squares += (double)time_ns * (double)time_ns;
}

uint64_t row_unfinished(const struct row *row)
{
    uint64_t ended = row->timed + row->untimed + row->failed;
    return row->enqueued > ended ? row->enqueued - ended : 0;
}

uint64_t row_mean_ns(const struct row *row)
{
    return row->timed ? row->time_ns / row->timed : 0;
}

uint64_t row_deviation_ns(const struct row *row)
{
    if (row->timed < 2)
        return 0;
    double count = (double)row->timed, total = (double)row->time_ns;
    double variance = (row->sum_of_squares - total * total / count) / (count - 1);
    uint64_t root = 0; /* found a bit at a time, since the library does not link to libm */
    for (uint64_t bit = UINT64_C(1) << 52; bit; bit >>= 1)
        if ((double)(root | bit) * (double)(root | bit) <= variance)
            root |= bit;
    return root;
}

#define IS_STRING(array) (memchr(array, '\0', sizeof(array)) != NULL)

static bool is_sound(const struct ledger *ledger)
{
    bool is_so = ledger->magic == LEDGER_MAGIC && ledger->device_count <= LEDGER_DEVICES &&
                 ledger->row_count <= LEDGER_ROWS && ledger->program_count <= LEDGER_PROGRAMS;
    for (uint32_t i = 0; is_so && i < ledger->device_count; i++)
        is_so = IS_STRING(ledger->devices[i].name);
    for (uint32_t i = 0; is_so && i < ledger->row_count; i++)
        is_so = IS_STRING(ledger->rows[i].name) && ledger->rows[i].device < ledger->device_count &&
                ledger->rows[i].kind <= ROW_OTHER;
    for (uint32_t i = 0; is_so && i < ledger->program_count; i++)
        is_so = IS_STRING(ledger->programs[i].kernel);
    return is_so;
}

static void add_device(struct device_figures *sum, const struct device_figures *part)
{
    sum->span_ns += part->span_ns;
    sum->busy_ns += part->busy_ns;
    sum->stalls += part->stalls;
    sum->stalled_ns += part->stalled_ns;
}

static void add_row(struct row *sum, const struct row *part)
{
    note_size(sum, &part->size);
    if (part->timed)
        note_extremes(sum, part->best_ns, part->worst_ns, &part->size);
    sum->sizes_vary |= part->sizes_vary;
    sum->enqueued += part->enqueued;
    sum->timed += part->timed;
    sum->untimed += part->untimed;
    sum->failed += part->failed;
    sum->time_ns += part->time_ns;
    sum->timed_bytes += part->timed_bytes;
    sum->sum_of_squares += part->sum_of_squares;
    sum->bytes += part->bytes;
    sum->tiny_transfers += part->tiny_transfers;
}

static void add_program(struct program_figures *sum, const struct program_figures *part)
{
    if (!sum)
        return;
    if (!*sum->kernel)
        memcpy(sum->kernel, part->kernel, sizeof sum->kernel);
    sum->builds += part->builds;
    sum->time_ns += part->time_ns;
    sum->repeats += part->repeats;
    sum->repeated_ns += part->repeated_ns;
}

bool ledger_add(struct ledger *sum, const struct ledger *part)
{
    if (!is_sound(part))
        return false;
    sum->processes += part->processes;
    sum->start_up_ns += part->start_up_ns;
    sum->builds += part->builds;
    sum->build_ns += part->build_ns;
    sum->waits += part->waits;
    sum->wait_ns += part->wait_ns;
    if (part->peak_memory > sum->peak_memory)
        sum->peak_memory = part->peak_memory;

    uint32_t numbers[LEDGER_DEVICES] = {0};
    for (uint32_t i = 0; i < part->device_count; i++) {
        numbers[i] = ledger_device(sum, part->devices[i].name);
        add_device(&sum->devices[numbers[i]], &part->devices[i]);
    }
    for (const struct row *row = part->rows; row < part->rows + part->row_count; row++)
        add_row(ledger_row(sum, numbers[row->device], (enum row_kind)row->kind, row->name), row);
    for (const struct program_figures *program = part->programs;
         program < part->programs + part->program_count; program++)
        add_program(ledger_program(sum, program->source_hash, program->options_hash), program);
    return true;
}
