#include "tools/device/profile/ledger.h"

#include "base/index.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdlib.h>

_Static_assert(sizeof(struct row) % 8 == 0 && offsetof(struct entry, name) == sizeof(struct entry),
               "no member needs padding, in which 32-bit and 64-bit code would differ");

/* Each page starts with this. Change it whenever the layout changes. */
static const char magic[8] = "CLEDGER2";

/* Each page is twice as large as the last, so that a small process writes little. The last entries are kept
 * for devices and for rows that are not a kernel's own. */
enum { FIRST_PAGE = 8192, LONGEST_NAME = 4000, NEARLY_FULL = LEDGER_ENTRIES - 1024 };

const struct entry *ledger_next(const struct ledger *ledger, enum entry_kind kind, size_t *at)
{
    while (*at < ledger->count && ledger->entries[*at]->kind != kind)
        ++*at;
    return ledger->entries[(*at)++];
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static size_t position_of(const struct ledger *ledger, uint64_t key)
{
    size_t at = (size_t)(key % COUNT_OF(ledger->index));
    while (ledger->index[at] && ledger->entries[ledger->index[at] - 1]->key != key)
        at = (at + 1) % COUNT_OF(ledger->index);
    return at;
}

struct entry *ledger_find(const struct ledger *ledger, uint64_t key)
{
    const size_t number = ledger->index[position_of(ledger, key)];
    return number ? ledger->entries[number - 1] : NULL;
}

static bool turn_page(struct ledger *ledger)
{
    char *page = ledger->new_page(ledger->page_size);
    if (!page)
        return false;
    ledger->room = (char *)memcpy(page, magic, sizeof magic) + sizeof magic;
    ledger->room_left = ledger->page_size - sizeof magic;
    ledger->page_size *= ledger->page_size < LARGEST_PAGE ? 2 : 1;
    return true;
}

/* The length is stored last, since the process may be killed at any moment. */
static struct entry *find_or_add(struct ledger *ledger, enum entry_kind kind, uint64_t key, uint64_t owner,
                                 const char *name, size_t most_entries)
{
    struct entry *entry = ledger_find(ledger, key);
    if (entry)
        return entry->kind == kind ? entry : NULL;
    const size_t name_length = strnlen(name, LONGEST_NAME),
                 length = sizeof *entry + (name_length / 8 + 1) * 8;
    if (ledger->count >= most_entries || (length > ledger->room_left && !turn_page(ledger)))
        return NULL;
    entry = ledger->entries[ledger->count++] = (void *)ledger->room;
    ledger->index[position_of(ledger, key)] = (uint16_t)ledger->count;
    ledger->room += length;
    ledger->room_left -= length;
    entry->kind = kind;
    entry->key = key;
    entry->owner = owner;
    memcpy(entry->name, name, name_length);
    atomic_thread_fence(memory_order_release);
    entry->length = (uint32_t)length;
    return entry;
}

struct entry *ledger_named(struct ledger *ledger, enum entry_kind kind, const char *name)
{
    return find_or_add(ledger, kind, hash_string(HASH_SEED + kind, name), 0, name, LEDGER_ENTRIES);
}

struct ledger *ledger_new(void *(*new_page)(size_t size))
{
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (!ledger)
        return NULL;
    ledger->new_page = new_page;
    ledger->page_size = FIRST_PAGE;
    struct entry *entry = ledger_named(ledger, ENTRY_TOTALS, "");
    if (!entry) {
        free(ledger);
        return NULL;
    }
    ledger->totals = &entry->totals;
    return ledger;
}

static struct entry *row_of(struct ledger *ledger, uint64_t device, enum row_kind kind, const char *name,
                            struct build_id program)
{
    struct entry *entry =
        find_or_add(ledger, ENTRY_ROW, mix(mix(hash_string(device, name), program.source), program.options),
                    device, name, kind == ROW_KERNEL ? NEARLY_FULL : LEDGER_ENTRIES);
    if (!entry && kind == ROW_KERNEL) {
        program = (struct build_id){0};
        entry = find_or_add(ledger, ENTRY_ROW, mix(device, kind), device, "(other kernels)", LEDGER_ENTRIES);
    }
    if (entry) {
        entry->row.kind = kind;
        entry->row.program = program;
    }
    return entry;
}

struct entry *ledger_row(struct ledger *ledger, const struct entry *device, enum row_kind kind,
                         const char *name, struct build_id program)
{
    return device ? row_of(ledger, device->key, kind, name, program) : NULL;
}

struct entry *ledger_build(struct ledger *ledger, struct build_id program, const char *place)
{
    struct entry *entry =
        find_or_add(ledger, ENTRY_BUILD, mix(mix(ENTRY_BUILD, program.source), program.options), 0,
                    place ? place : "", place ? NEARLY_FULL : 0);
    if (entry)
        entry->build.program = program;
    return entry;
}

static void note_size(struct row *row, const struct work_size *size)
{
    if (!row->enqueued)
        row->size = *size;
    else if (memcmp(&row->size, size, sizeof *size) != 0)
        row->sizes_vary = true;
}

static uint64_t product_of(const uint64_t sizes[3], uint64_t dimensions)
{
    return sizes[0] * (dimensions > 1 ? sizes[1] : 1) * (dimensions > 2 ? sizes[2] : 1);
}

void row_add_enqueued(struct row *row, uint64_t bytes, const struct work_size *size)
{
    note_size(row, size);
    row->enqueued++;
    row->bytes += bytes;
    row->tiny += row->kind == ROW_TRANSFER
                     ? bytes <= TINY_TRANSFER_BYTES
                     : size->local[0] && product_of(size->local, size->dimensions) < FEWEST_IN_A_GROUP &&
                           product_of(size->global, size->dimensions) >= MANY_WORK_ITEMS;
}

static void add_times(struct times *sum, const struct times *part)
{
    if (part->count && (!sum->count || part->best_ns < sum->best_ns))
        sum->best_ns = part->best_ns;
    if (part->worst_ns > sum->worst_ns)
        sum->worst_ns = part->worst_ns;
    sum->count += part->count;
    sum->total_ns += part->total_ns;
    sum->sum_of_squares += part->sum_of_squares;
}

void row_add_time(struct ledger *ledger, struct entry *entry, uint64_t time_ns, uint64_t bytes,
                  const struct work_size *size)
{
    const struct times once = {1, time_ns, time_ns, time_ns, (double)time_ns * (double)time_ns};
    struct row *row = &entry->row;
    if (time_ns > row->times.worst_ns)
        row->size = *size;
    add_times(&row->times, &once);
    row->timed_bytes += bytes;
    if (row->kind != ROW_KERNEL)
        return;
    const uint64_t key = mix(mix(mix(entry->key, size->global[0]), size->global[1]), size->global[2]);
    struct entry *part = find_or_add(ledger, ENTRY_SIZE, key, entry->key, "",
                                     row->size_count < SIZES_OF_A_ROW ? NEARLY_FULL : 0);
    if (part && !part->of_size.times.count) {
        row->size_count++;
        part->of_size.size = *size;
    }
    if (part)
        add_times(&part->of_size.times, &once);
}

uint64_t row_unfinished(const struct row *row)
{
    uint64_t ended = row->times.count + row->untimed + row->failed;
    return row->enqueued > ended ? row->enqueued - ended : 0;
}

uint64_t times_mean_ns(const struct times *times)
{
    return times->count ? times->total_ns / times->count : 0;
}

uint64_t times_deviation_ns(const struct times *times)
{
    if (times->count < 2)
        return 0;
    double count = (double)times->count, total = (double)times->total_ns;
    double variance = (times->sum_of_squares - total * total / count) / (count - 1);
    uint64_t root = 0; /* found a bit at a time, since the library does not link to libm */
    for (uint64_t bit = UINT64_C(1) << 52; bit; bit >>= 1)
        if ((double)(root | bit) * (double)(root | bit) <= variance)
            root |= bit;
    return root;
}

/* Most kinds of figures start with words that are simply added. `size` is that of those. */
static void add_words(void *sum, const void *part, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)part)[i];
}

static void add_row(struct row *sum, const struct row *part)
{
    note_size(sum, &part->size);
    if (part->times.worst_ns > sum->times.worst_ns)
        sum->size = part->size;
    sum->sizes_vary |= part->sizes_vary;
    add_words(sum, part, offsetof(struct row, times));
    add_times(&sum->times, &part->times);
}

static void add_figures(struct entry *sum, const struct entry *part)
{
    switch (part->kind) {
    case ENTRY_TOTALS:
        add_words(&sum->totals, &part->totals, offsetof(struct totals, peak_memory));
        if (part->totals.peak_memory > sum->totals.peak_memory)
            sum->totals.peak_memory = part->totals.peak_memory;
        break;
    case ENTRY_DEVICE: add_words(&sum->device, &part->device, sizeof part->device); break;
    case ENTRY_ROW: add_row(&sum->row, &part->row); break;
    case ENTRY_SIZE:
        add_times(&sum->of_size.times, &part->of_size.times);
        sum->of_size.size = part->of_size.size;
        break;
    case ENTRY_BUILD:
        add_words(&sum->build, &part->build, offsetof(struct build_figures, program));
        sum->build.program = part->build.program;
        if (!*sum->build.kernel)
            memcpy(sum->build.kernel, part->build.kernel, sizeof sum->build.kernel - 1);
        break;
    default: break;
    }
}

/* A name that was cut short no longer gives its key, so the key is taken over as it is. */
static struct entry *counterpart(struct ledger *sum, const struct entry *part)
{
    const bool is_of_kernel = part->kind == ENTRY_SIZE || part->kind == ENTRY_BUILD ||
                              (part->kind == ENTRY_ROW && part->row.kind == ROW_KERNEL);
    struct entry *entry = find_or_add(sum, (enum entry_kind)part->kind, part->key, part->owner, part->name,
                                      is_of_kernel ? NEARLY_FULL : LEDGER_ENTRIES);
    if (part->kind != ENTRY_ROW)
        return entry;
    if (!entry)
        return row_of(sum, part->owner, (enum row_kind)part->row.kind, part->name, part->row.program);
    entry->row.kind = part->row.kind;
    entry->row.program = part->row.program;
    return entry;
}

bool ledger_add_page(struct ledger *sum, const char *page, size_t size)
{
    if (size < FIRST_PAGE || memcmp(page, magic, sizeof magic) != 0)
        return false;
    const struct entry *part;
    for (size_t at = sizeof magic; size - at >= sizeof *part; at += part->length) {
        part = (const void *)(page + at);
        if (!part->length)
            break;
        if (part->length <= sizeof *part || part->length % 8 || part->length > size - at ||
            page[at + part->length - 1])
            return false;
        struct entry *entry = counterpart(sum, part);
        if (entry)
            add_figures(entry, part);
    }
    return true;
}
