#include "tools/device/kernels/findings.h"

#include "tools/report/cause.h"
#include "tools/report/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

bool launch_records_are_equal(const struct launch_record *one, const struct launch_record *other)
{
    return one->kernel == other->kernel && one->place == other->place && one->shadow == other->shadow &&
           one->dimensions == other->dimensions &&
           memcmp(one->arguments, other->arguments, one->kernel->parameter_count * sizeof *one->arguments) ==
               0;
}

void launch_record_free(struct launch_record *record)
{
    for (unsigned i = 0; i < record->kernel->parameter_count; i++)
        object_unpin(record->arguments[i]);
    if (record->shadow)
        BELOW(clReleaseMemObject)(record->shadow);
    rewriting_unpin(record->rewriting);
    free(record);
}

/* A note, with what its numbers stand for. */
struct fault {
    const uint32_t *note;
    const struct launch_record *launch;
    const struct rewritten_site *site;
    /* The object is one of these two, or neither. */
    const struct rewritten_parameter *parameter;
    const struct rewritten_variable *variable;
    struct object *memory; /* the parameter's, or NULL */
    uint64_t details[3];
    struct cause cause;
};

static struct kernel_line line_of(const struct rewritten_site *site)
{
    /* A program's own source has no name. The rewriter numbers those that were linked. */
    return (struct kernel_line){site->function,
                                strcmp(site->file, "<source 0>") == 0 ? "<source>" : site->file, site->text,
                                site->line};
}

static void begin_at(struct fault *fault, const char *rule, const struct rewritten_site *site)
{
    cause_begin(&fault->cause, rule, fault->launch->place);
    fault->cause.kernel = fault->launch->kernel->name;
    fault->cause.in_kernel = line_of(site);
}

static void begin(struct fault *fault, const char *rule, bool is_write)
{
    begin_at(fault, rule, fault->site);
    cause_say(&fault->cause, "%s %s ", fault->cause.kernel, is_write ? "wrote" : "read");
}

static uint64_t element_size(const struct fault *fault)
{
    return fault->parameter ? fault->parameter->size : fault->variable ? fault->variable->element_size : 0;
}

static void say_bytes(struct fault *fault, int64_t offset, uint64_t size)
{
    int64_t element = (int64_t)element_size(fault);
    if (fault->variable && !strchr(fault->variable->declarator, '[') && !offset && size == (uint64_t)element)
        return;
    int64_t inside = element ? (offset % element + element) % element : 0;
    if (!element || (uint64_t)inside + size > (uint64_t)element) {
        cause_say(&fault->cause, "%" PRIu64 " byte%s at offset %" PRId64 " of ", size, size == 1 ? "" : "s",
                  offset);
        return;
    }
    if (size != (uint64_t)element)
        cause_say(&fault->cause, "%" PRIu64 " byte%s of ", size, size == 1 ? "" : "s");
    cause_say(&fault->cause, "element %" PRId64 " of ", offset / element - (offset < 0 && inside));
}

static void say_name(struct fault *fault)
{
    static const char *const spaces[] = {
        [KIND_LOCAL] = "local", [KIND_CONSTANT] = "constant", [KIND_PRIVATE] = "private"};
    const struct rewritten_variable *variable = fault->variable;
    if (fault->parameter)
        cause_say(&fault->cause, "argument %td, `%s`", fault->parameter - fault->launch->kernel->parameters,
                  fault->parameter->declaration);
    else if (variable && variable->space >= KIND_LOCAL && variable->space <= KIND_PRIVATE)
        cause_say(&fault->cause, "the %s %s `%s`", spaces[variable->space],
                  strchr(variable->declarator, '[') ? "array" : "variable", variable->declarator);
    else
        cause_say(&fault->cause, "memory that is none of its arguments");
    if (fault->memory) {
        cause_say(&fault->cause, ", which is ");
        object_add_name(&fault->cause.message, fault->memory);
    }
}

static void say_object(struct fault *fault, uint64_t size)
{
    uint64_t element = element_size(fault);
    say_name(fault);
    if (!fault->parameter && !fault->variable)
        return;
    cause_say(&fault->cause, fault->memory ? " with " : ", which has ");
    if (element > 1)
        cause_say(&fault->cause, "%" PRIu64 " element%s (%" PRIu64 " bytes)", size / element,
                  size / element == 1 ? "" : "s", size);
    else
        cause_say(&fault->cause, "%" PRIu64 " byte%s", size, size == 1 ? "" : "s");
}

static void say_work_item(struct fault *fault)
{
    const uint32_t *item = fault->note + NOTE_ITEM;
    unsigned dimensions = fault->launch->dimensions;
    cause_say(&fault->cause, ", in work-item %s%u", dimensions > 1 ? "(" : "", item[0]);
    for (unsigned i = 1; i < dimensions && i < 3; i++)
        cause_say(&fault->cause, ", %u%s", item[i], i + 1 == dimensions ? ")" : "");
}

static void say_access(struct fault *fault, const char *rule, bool is_write, uint64_t size)
{
    begin(fault, rule, is_write);
    say_bytes(fault, (int64_t)fault->details[0], size);
    say_object(fault, fault->details[1]);
    say_work_item(fault);
}

static void tell_outside(struct fault *fault, bool is_write)
{
    static const char *const buffer_rules[2][2] = {{"read-past-buffer", "read-before-buffer"},
                                                   {"write-past-buffer", "write-before-buffer"}};
    bool is_buffer = fault->parameter && fault->parameter->kind != KIND_LOCAL;
    if (fault->note[NOTE_OBJECT] == OBJECT_NULL || (is_buffer && !fault->memory)) {
        begin(fault, "null-access", is_write);
        cause_say(&fault->cause, "through ");
        if (is_buffer)
            say_name(fault);
        cause_say(&fault->cause, is_buffer ? ", which is NULL" : "a null pointer");
        say_work_item(fault);
        return;
    }
    say_access(fault,
               is_buffer  ? buffer_rules[is_write][(int64_t)fault->details[0] < 0]
               : is_write ? "write-outside-array"
                          : "read-outside-array",
               is_write, fault->details[2]);
    /* The commonest cause of that is a struct or a 3-vector that has another size on the host. */
    if (is_buffer && element_size(fault) > fault->details[2])
        cause_say(&fault->cause, "; in the kernel an element has %" PRIu64 " bytes", element_size(fault));
}

static void tell_forbidden(struct fault *fault)
{
    bool is_write = fault->details[2] & EXTENT_NO_WRITES;
    begin(fault, is_write ? "write-to-read-only-buffer" : "read-of-write-only-buffer", is_write);
    say_name(fault);
    cause_say(&fault->cause, " and was made with %s", is_write ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
    say_work_item(fault);
}

static void tell_pixel(struct fault *fault, bool is_write)
{
    const uint32_t *pairs = fault->note + NOTE_DETAILS;
    unsigned count = pairs[4] || pairs[5] > 1 ? 3 : 2;
    begin(fault, is_write ? "write-outside-image" : "read-outside-image", is_write);
    cause_say(&fault->cause, "pixel (");
    for (unsigned i = 0; i < count; i++)
        cause_say(&fault->cause, "%d%s", (int32_t)pairs[2 * i], i + 1 < count ? ", " : ") of ");
    say_name(fault);
    for (unsigned i = 0; i < count; i++)
        cause_say(&fault->cause, "%s%u", i ? " x " : " with ", pairs[2 * i + 1]);
    cause_say(&fault->cause, " pixels");
    say_work_item(fault);
    fault->cause.is_warning = fault->site->access & SITE_SAMPLES;
    if (fault->cause.is_warning)
        cause_say(&fault->cause, "; its sampler has no addressing mode, so the value is undefined");
}

/* The second site of a race or of a barrier, or NULL. */
static const struct rewritten_site *other_site(const struct fault *fault)
{
    uint64_t number = fault->details[1] >> 32;
    return number < fault->launch->rewriting->site_count ? &fault->launch->rewriting->sites[number] : NULL;
}

static bool is_update(const struct rewritten_site *site)
{
    return (site->access & (SITE_READS | SITE_WRITES | SITE_IS_ATOMIC)) == (SITE_READS | SITE_WRITES);
}

static const char *verb_of(const struct rewritten_site *site)
{
    return site->access & SITE_IS_ATOMIC ? "atomically changed"
           : is_update(site)             ? "updated"
           : site->access & SITE_WRITES  ? "wrote"
                                         : "read";
}

/* Either side may be the one that notices, so the write is put first, to make one finding of the two. In
 * global memory programs often race on purpose, and only a lost update is certain to be a mistake. */
static void tell_race(struct fault *fault)
{
    const struct rewritten_site *other = other_site(fault), *sites[] = {fault->site, other};
    uint32_t items[] = {(uint32_t)fault->details[2], (uint32_t)(fault->details[2] >> 32)};
    bool is_local = fault->variable || (fault->parameter && fault->parameter->kind == KIND_LOCAL);
    bool are_writes = fault->site->access & SITE_WRITES && (!other || other->access & SITE_WRITES);
    unsigned first = other && (are_writes ? other < fault->site : (other->access & SITE_WRITES) != 0);
    begin_at(fault, is_local ? "local-race" : "global-race", sites[first]);
    cause_say(&fault->cause, "%s has a race on ", fault->cause.kernel);
    say_bytes(fault, (int64_t)fault->details[0], (uint32_t)fault->details[1]);
    say_name(fault);
    const char *second_verb = other ? verb_of(sites[!first]) : "wrote";
    if (items[1] == UINT32_MAX)
        cause_say(&fault->cause, ": one work-group %s it and another %s it, and no barrier orders two groups",
                  verb_of(sites[first]), second_verb);
    else
        cause_say(&fault->cause,
                  ": work-item %u of a group %s it and work-item %u %s it, with no barrier%s between them",
                  items[first], verb_of(sites[first]), items[!first], second_verb,
                  is_local ? " for local memory" : "");
    if (other)
        cause_point_to_kernel_line(&fault->cause, line_of(sites[!first]), "the other access is");
    bool loses_update = are_writes && (is_update(fault->site) || (other && is_update(other)));
    /* Code that relies on work-items running in step marks its memory volatile. */
    fault->cause.is_warning = (!is_local && !loses_update) ||
                              (fault->site->access | (other ? other->access : 0)) & SITE_IS_VOLATILE;
}

static void tell_unwritten(struct fault *fault)
{
    begin(fault, "read-of-unwritten-memory", false);
    say_bytes(fault, (int64_t)fault->details[0], (uint32_t)fault->details[1]);
    say_name(fault);
    say_work_item(fault);
    cause_say(&fault->cause, ", and nothing had written it");
    fault->cause.is_warning = true;
}

/* The site after a decision's or an end's is that of the nearest barrier. */
static void tell_divergence(struct fault *fault)
{
    const struct rewriting *rewriting = fault->launch->rewriting;
    const struct rewritten_site *barrier = fault->site, *other = other_site(fault);
    if (other && other->access & SITE_IS_BARRIER &&
        (!(barrier->access & SITE_IS_BARRIER) || other < barrier)) {
        barrier = other;
        other = fault->site;
    } else if (other && other->access & SITE_IS_DECISION) {
        barrier = other + 1;
    } else if (barrier->access & SITE_IS_END) {
        other = barrier++;
    }
    begin_at(fault, "divergent-barrier",
             barrier < rewriting->sites + rewriting->site_count ? barrier : fault->site);
    cause_say(&fault->cause,
              "in %s, only some work-items of a group reach this barrier, which all of them must",
              fault->cause.kernel);
    if (other)
        cause_point_to_kernel_line(&fault->cause, line_of(other),
                                   other->access & SITE_IS_DECISION ? "they part"
                                   : other->access & SITE_IS_END    ? "the others end"
                                                                    : "the others wait");
}

static bool put_into_words(struct fault *fault)
{
    bool is_write = fault->site->access & SITE_WRITES;
    switch (fault->note[NOTE_FAULT]) {
    case FAULT_OUTSIDE: tell_outside(fault, is_write); return true;
    case FAULT_FORBIDDEN: tell_forbidden(fault); return true;
    case FAULT_PIXEL: tell_pixel(fault, is_write); return true;
    case FAULT_RACE: tell_race(fault); return true;
    case FAULT_UNWRITTEN: tell_unwritten(fault); return true;
    case FAULT_DIVERGED: tell_divergence(fault); return true;
    case FAULT_UNWATCHED:
        coverage_add("long loops for races", "only a work-item's first accesses are watched", 1);
        return false;
    case FAULT_MISALIGNED:
        say_access(fault, "misaligned-access", is_write, fault->details[2]);
        cause_say(&fault->cause, ", at an address that is not a multiple of %u, as the type demands",
                  fault->site->alignment);
        return true;
    default: return false;
    }
}

static void tell_note(const uint32_t *note, const struct launch_record *launch)
{
    const struct rewriting *rewriting = launch->rewriting;
    if (note[NOTE_SITE] >= rewriting->site_count)
        return;
    struct fault fault = {.note = note, .launch = launch, .site = &rewriting->sites[note[NOTE_SITE]]};
    uint32_t argument = note[NOTE_OBJECT] - OBJECT_FIRST_ARGUMENT,
             variable = note[NOTE_OBJECT] - OBJECT_FIRST_VARIABLE;
    if (argument < launch->kernel->parameter_count) {
        fault.parameter = &launch->kernel->parameters[argument];
        fault.memory = launch->arguments[argument];
    } else if (variable < rewriting->variable_count) {
        fault.variable = &rewriting->variables[variable];
    }
    for (size_t i = 0; i < COUNT_OF(fault.details); i++)
        fault.details[i] = (uint64_t)note[NOTE_DETAILS + 2 * i + 1] << 32 | note[NOTE_DETAILS + 2 * i];
    if (!put_into_words(&fault))
        return;
    if (fault.memory) {
        struct text name;
        text_init(&name);
        object_add_name(&name, fault.memory);
        cause_point_to(&fault.cause, fault.memory->made_at, "%s was made", name.data);
        text_free(&name);
    }
    cause_log(&fault.cause, NULL);
}

/* Each side of a race may have noted the other. */
static bool are_one_race(const uint32_t *one, const uint32_t *other)
{
    enum { OTHER_SITE = NOTE_DETAILS + 3 };
    return one[NOTE_FAULT] == FAULT_RACE && other[NOTE_FAULT] == FAULT_RACE &&
           one[NOTE_LAUNCH] == other[NOTE_LAUNCH] && one[NOTE_OBJECT] == other[NOTE_OBJECT] &&
           one[NOTE_SITE] == other[OTHER_SITE] && other[NOTE_SITE] == one[OTHER_SITE];
}

static int compare_notes(const void *left, const void *right)
{
    const uint32_t *one = *(const uint32_t *const *)left, *other = *(const uint32_t *const *)right;
    unsigned word = one[NOTE_LAUNCH] == other[NOTE_LAUNCH] ? NOTE_SITE : NOTE_LAUNCH;
    return (one[word] > other[word]) - (one[word] < other[word]);
}

bool findings_tell(const uint32_t *report, struct launch_record *const *launches, unsigned launch_count)
{
    const uint32_t *notes[REPORT_NOTES];
    size_t count = 0;
    for (size_t i = 0; i < REPORT_NOTES; i++)
        if (report[i * NOTE_WORDS + NOTE_KEY])
            notes[count++] = report + i * NOTE_WORDS;
    qsort(notes, count, sizeof *notes, compare_notes);
    for (size_t i = 0; i < count; i++) {
        bool is_new = notes[i][NOTE_LAUNCH] < launch_count;
        for (size_t j = 0; j < i; j++)
            is_new &= !are_one_race(notes[i], notes[j]);
        if (is_new)
            tell_note(notes[i], launches[notes[i][NOTE_LAUNCH]]);
    }
    return count > 0;
}
