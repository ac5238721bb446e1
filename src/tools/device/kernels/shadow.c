#include "tools/device/kernels/shadow.h"

#include "base/index.h"
#include "tools/device/kernels/kernels.h"
#include "tools/model/completion.h"
#include "tools/model/memory.h"
#include "tools/report/coverage.h"
#include "tools/unknown.h"

#include <stdlib.h>

enum {
    /* A kernel's launches are all thorough until they have used up an allowance. Each costs its work-items
     * and the words of its shadow. */
    ALLOWANCE = 1 << 22,
    LEAST_COST = 1 << 19,
    MOST_SHAPES = 16,
    /* Until then, launches of at most so many work-items are not worth a second build. */
    YOUNG_SECONDS = 60,
    SMALL_LAUNCH = 1 << 16,
    /* Drivers take very long to compile more. */
    MOST_WATCHED_SITES = 500,
    MOST_GLOBAL_CELLS = 1 << 19,
    MOST_LOCAL_CELLS = 1 << 15,
};

/* From the first byte that may have been written to the last. A buffer without one has had no write. */
struct written {
    uint64_t from, to;
};

static bool starts_blank(const struct object *buffer)
{
    return buffer->made_by == SLOT_clCreateBuffer && buffer->origin == ORIGIN_MADE &&
           !(buffer->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
}

static bool has_lost_track;

void shadow_note_command_inlock(struct call *call, struct command *command)
{
    for (unsigned i = 0; i < command->access_count; i++) {
        const struct access *access = &command->accesses[i];
        if (!access->memory || !starts_blank(access->memory) ||
            !(access->mode & ACCESS_WRITES || call_does(call, DOES_MAP)))
            continue;
        struct written *written = access->memory->state[TOOL_kernels];
        if (!written && (written = access->memory->state[TOOL_kernels] = malloc(sizeof *written)))
            *written = (struct written){UINT64_MAX, 0};
        has_lost_track |= !written;
        if (written && access->range.start < written->from)
            written->from = access->range.start;
        if (written && range_end(&access->range) > written->to)
            written->to = range_end(&access->range);
    }
    has_lost_track |=
        call->slot == SLOT_clUpdateMutableCommandsKHR || call->slot == SLOT_clEnqueueNativeKernel;
}

void shadow_forget(struct object *memory)
{
    free(memory->state[TOOL_kernels]);
}

static bool has_something_to_watch(const struct rewritten_kernel *kernel)
{
    bool touches_global = false;
    for (unsigned i = 0; i < kernel->parameter_count; i++)
        touches_global |= kernel->parameters[i].kind == KIND_GLOBAL && kernel->parameters[i].access;
    return touches_global || kernel->traits & (TRAIT_USES_LOCAL | TRAIT_HAS_BARRIER);
}

static uint64_t product(const struct call *launch, const size_t *sizes)
{
    uint64_t all = 1;
    for (unsigned i = 0; sizes && i < CALL_NUMBER(launch, work_dim) && i < 3; i++)
        all *= sizes[i];
    return all;
}

/* Afterwards, a launch is thorough if it has a new shape (its sizes and pytest's test), or its number is a
 * power of 8. */
bool shadow_is_due(struct call *launch, struct rewritten_kernel *kernel, bool is_on_llvmpipe,
                   const char **why_not)
{
    if (!has_something_to_watch(kernel))
        return false;
    /* Their work-items may rely on running in step, and a thorough twin's sub-groups may have another size.
     */
    *why_not = "their kernel uses sub-groups";
    if (kernel->traits & TRAIT_USES_SUB_GROUPS)
        return false;
    *why_not = "their kernel has too many accesses";
    if (kernel->watched_count > MOST_WATCHED_SITES || kernel->traits & TRAIT_TOO_MANY_SITES)
        return false;
    *why_not = "their kernel has accesses that are too wide to be watched on llvmpipe";
    if (kernel->traits & TRAIT_SPANS_MANY_CELLS && is_on_llvmpipe)
        return false;
    *why_not = "they are outside the sample of their kernel's launches";

    uint64_t items = product(launch, CALL_POINTER(launch, global_work_size));
    uint64_t group = product(launch, CALL_POINTER(launch, local_work_size));
    const uint64_t sizes[] = {items, group};
    uint64_t shape = (uint64_t)1 << hash_string(hash_bytes(HASH_SEED, sizes, sizeof sizes),
                                                place_test(call_place(launch))) %
                                        61;
    uint64_t number = ++kernel->launch_count, shapes = kernel->shapes;
    bool is_new = !(shapes & shape) && __builtin_popcountll(shapes) < MOST_SHAPES;
    bool is_round = !(number & (number - 1)) && __builtin_ctzll(number) % 3 == 0;
    if (kernel->spent >= ALLOWANCE && !is_new && !is_round)
        return false;
    kernel->shapes |= shape;
    kernel->spent += LEAST_COST + items;
    return true;
}

bool shadow_may_idle(const struct call *launch, const struct rewritten_kernel *kernel)
{
    return kernel->first_watched_ns &&
           product(launch, CALL_POINTER(launch, global_work_size)) <= SMALL_LAUNCH &&
           (os_monotonic_ns() - kernel->first_watched_ns) / 1000000000 < YOUNG_SECONDS;
}

void shadow_count(const struct call *launch, struct rewritten_kernel *kernel)
{
    if (!kernel->first_watched_ns)
        kernel->first_watched_ns = os_monotonic_ns();
    const size_t *local = CALL_POINTER(launch, local_work_size);
    uint64_t group = product(launch, local);
    uint64_t groups = product(launch, CALL_POINTER(launch, global_work_size)) / (group ? group : 1);
    coverage_add(COVERED_THOROUGHLY,
                 kernel->traits & (TRAIT_SYNCHRONISES_GLOBAL | TRAIT_SYNCHRONISES_LOCAL)
                     ? "their kernel may order its accesses with atomics or assembly"
                     : NULL,
                 1);
    if (!local)
        return;
    coverage_add(COVERED_GROUPS, NULL, groups < WATCHED_GROUPS ? groups : WATCHED_GROUPS);
    if (groups > WATCHED_GROUPS)
        coverage_add(COVERED_GROUPS, "only the first and the last 16 of a launch are watched",
                     groups - WATCHED_GROUPS);
}

static uint32_t at_most(uint64_t number, uint32_t limit)
{
    return number < limit ? (uint32_t)number : limit;
}

static void plan_row(uint32_t *row, unsigned flags, unsigned access, uint64_t size, uint32_t most_cells)
{
    row[ROW_FLAGS] = flags;
    row[ROW_SHIFT] = cell_shift(access);
    row[ROW_CELL_COUNT] =
        flags & (WATCH_RACES | WATCH_UNWRITTEN) ? at_most(size >> row[ROW_SHIFT], most_cells) : 0;
}

static void plan_local(uint32_t *row, const struct rewritten_kernel *kernel, unsigned access, uint64_t size)
{
    plan_row(row,
             WATCH_LOCAL | (kernel->traits & TRAIT_SYNCHRONISES_LOCAL ? 0 : WATCH_RACES) |
                 (kernel->traits & TRAIT_HIDES_ACCESSES ? 0 : WATCH_UNWRITTEN),
             access, size, MOST_LOCAL_CELLS);
}

/* Gives the part of an argument that may have been written. While a user event holds commands up, a write
 * that is enqueued later may run earlier. */
static struct written written_part(struct object *memory)
{
    const struct object *root = memory_root(memory);
    struct written part = {0, memory->size};
    objects_lock();
    if (starts_blank(root) && !has_lost_track && !unknown_functions_may(UNKNOWN_ENQUEUES) &&
        !waiting_could_deadlock()) {
        const struct written *written = root->state[TOOL_kernels];
        uint64_t offset = memory == root ? 0 : memory->mem.offset;
        part.from = written && written->from > offset ? written->from - offset : 0;
        part.to = written && written->to > offset ? written->to - offset : 0;
    }
    objects_unlock();
    return part;
}

/* An argument that is the same memory as an earlier one shares its cells. Others that overlap, as a
 * sub-buffer may, have their own, and then a write through one is not seen through the other. */
static void plan_global(uint32_t *table, unsigned index, const struct rewritten_kernel *kernel,
                        const struct watched_argument *arguments)
{
    struct object *memory = arguments[index].memory;
    uint32_t *row = table + index * ROW_WORDS, global_count = 0;
    unsigned access = 0;
    bool sees_all_writes = !(kernel->traits & TRAIT_HIDES_ACCESSES);
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        global_count += kernel->parameters[i].kind == KIND_GLOBAL;
        if (arguments[i].memory == memory && kernel->parameters[i].kind == KIND_GLOBAL)
            access |= kernel->parameters[i].access;
        else if (memory_root(arguments[i].memory) == memory_root(memory) &&
                 kernel->parameters[i].access & SITE_WRITES)
            sees_all_writes = false;
    }
    struct written written = written_part(memory);
    bool has_blanks =
        access & SITE_READS && sees_all_writes && (written.from || written.to < arguments[index].size);
    unsigned flags = (access & SITE_WRITES ? WATCH_RACES : 0) | (has_blanks ? WATCH_UNWRITTEN : 0);
    plan_row(row, kernel->traits & TRAIT_SYNCHRONISES_GLOBAL ? 0 : flags, access, arguments[index].size,
             MOST_GLOBAL_CELLS / (global_count ? global_count : 1));
    row[ROW_WRITTEN_FROM] = at_most(written.from >> row[ROW_SHIFT], UINT32_MAX);
    row[ROW_WRITTEN_TO] = at_most((written.to + (1U << row[ROW_SHIFT]) - 1) >> row[ROW_SHIFT], UINT32_MAX);
}

/* Gives the shadow's length in words. */
static size_t plan(uint32_t *table, const struct rewritten_kernel *kernel,
                   const struct watched_argument *arguments)
{
    unsigned row_count = kernel->parameter_count + kernel->local_count;
    size_t length = SHADOW_TABLE + row_count * ROW_WORDS;
    for (unsigned i = 0; i < row_count; i++) {
        const struct rewritten_parameter *parameter =
            i < kernel->parameter_count ? &kernel->parameters[i] : NULL;
        uint32_t *row = table + i * ROW_WORDS;
        unsigned first_same = i;
        if (!parameter) {
            const struct rewritten_local *local = &kernel->locals[i - kernel->parameter_count];
            plan_local(row, kernel, local->access, local->size);
        } else if (parameter->kind == KIND_LOCAL) {
            plan_local(row, kernel, parameter->access, arguments[i].size);
        } else if (parameter->kind == KIND_GLOBAL && arguments[i].memory) {
            plan_global(table, i, kernel, arguments);
            for (first_same = 0; arguments[first_same].memory != arguments[i].memory ||
                                 kernel->parameters[first_same].kind != KIND_GLOBAL;)
                first_same++;
        }
        row[ROW_CELLS] = first_same < i ? table[first_same * ROW_WORDS + ROW_CELLS] : (uint32_t)length;
        if (first_same == i)
            length += (size_t)row[ROW_CELL_COUNT] * CELL_WORDS *
                      (row[ROW_FLAGS] & WATCH_LOCAL ? WATCHED_GROUPS : 1);
    }
    return length;
}

/* It is made with its content, so that no command has to clear it. */
cl_mem shadow_make(cl_context context, struct rewritten_kernel *kernel,
                   const struct watched_argument *arguments)
{
    size_t table_length = (size_t)(kernel->parameter_count + kernel->local_count) * ROW_WORDS;
    uint32_t *table = calloc(table_length + 1, sizeof *table);
    size_t length = table ? plan(table, kernel, arguments) : 0;
    uint32_t *words = length && length <= UINT32_MAX / sizeof *words ? calloc(length, sizeof *words) : NULL;
    cl_mem shadow = NULL;
    if (words) {
        memcpy(words + SHADOW_TABLE, table, table_length * sizeof *table);
        shadow = BELOW(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, length * sizeof *words, words, NULL);
    }
    kernel->spent += length;
    free(words);
    free(table);
    return shadow;
}
