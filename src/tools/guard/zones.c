#include "tools/guard/zones.h"

#include "tools/model/signature.h"

enum { PATTERN_STEP = 4, PATTERN_SHIFTS = 1021 };

static unsigned char pattern[LONGEST_BACK_GUARD + PATTERN_STEP * PATTERN_SHIFTS];

/* No byte is one that programs often store, and as floats and doubles they are small and finite. */
void zones_start(void)
{
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof pattern; i++) {
        state = state * 1664525 + 1013904223;
        pattern[i] = (unsigned char)(0xA1 + (state >> 24) % 29);
    }
}

/* Each buffer has a pattern of its own, or a kernel that copies one guard into another would go unseen. */
void zones_arm(struct notes *notes, unsigned char *start, size_t size)
{
    static atomic_uint count;
    struct zone zones[2];
    if (!notes->pattern)
        notes->pattern = pattern + count++ % PATTERN_SHIFTS * PATTERN_STEP;
    zones_of_guards(notes, start, size, zones);
    for (size_t i = 0; i < COUNT_OF(zones); i++)
        memcpy(start + zones[i].offset, zones[i].expected, zones[i].length);
}

void zones_of_guards(const struct notes *notes, const unsigned char *start, size_t size, struct zone zones[2])
{
    size_t front = notes->padding.front ? FRONT_GUARD : 0;
    zones[0] = (struct zone){-(long long)front, front, notes->pattern, start ? start - front : NULL};
    zones[1] =
        (struct zone){(long long)size, notes->padding.back, notes->pattern, start ? start + size : NULL};
}

struct damage zone_compare(const struct zone *zone, unsigned char *reported)
{
    size_t first = zone->length, end = 0;
    if (!zone->length || memcmp(zone->found, zone->expected, zone->length) == 0)
        return (struct damage){0};
    for (size_t i = 0; i < zone->length; i++) {
        unsigned char found = zone->found[i];
        if (found == zone->expected[i] || (reported && found == reported[i]))
            continue;
        first = first < i ? first : i;
        end = i + 1;
        if (reported)
            reported[i] = found;
    }
    return (struct damage){zone->offset + (long long)first, zone->offset + (long long)end, end > 0,
                           zone->offset < 0 ? first < sizeof(cl_long) : zone->length - end < sizeof(cl_long)};
}

void verdict_blame(struct verdict *verdict, struct blamed blamed)
{
    verdict->has_more_blamed |= verdict->blamed_count == MOST_BLAMED;
    if (verdict->blamed_count == MOST_BLAMED)
        return;
    command_pin(blamed.launch);
    object_pin(blamed.named);
    verdict->blamed[verdict->blamed_count++] = blamed;
}

static void say_argument(struct cause *cause, const struct blamed *blamed, bool may_ask_driver)
{
    struct object *kernel = blamed->launch->kernel;
    if (kernel && may_ask_driver)
        signature_add_argument(&cause->message, kernel, blamed->argument);
    else
        cause_say(cause, "argument %u of %s", blamed->argument,
                  !kernel        ? "a kernel in a command buffer"
                  : kernel->name ? kernel->name
                                 : "a kernel");
}

static void say_others(struct cause *cause, const struct verdict *verdict)
{
    if (verdict->blamed_count == 1 && !verdict->has_more_blamed)
        return;
    cause_say(cause, "; or it was ");
    for (size_t i = 1; i < verdict->blamed_count; i++) {
        const struct command *launch = verdict->blamed[i].launch;
        cause_say(cause, i > 1 ? " or " : "");
        say_argument(cause, &verdict->blamed[i], false);
        cause_point_to(cause, launch->place, "%.70s was launched",
                       launch->kernel && launch->kernel->name ? launch->kernel->name : "a kernel");
    }
    if (verdict->has_more_blamed)
        cause_say(cause, verdict->blamed_count > 1 ? " or another launch" : "another launch");
    cause_say(cause, ", with no wait in between; the word sync would tell which");
}

static long long round_down(long long offset, long long unit)
{
    return offset - (offset % unit + unit) % unit;
}

/* A store may leave some bytes of an element as they were, so the range is widened to whole elements. */
static void report(const struct verdict *verdict, struct damage damage, bool is_before, bool may_ask_driver)
{
    const struct blamed *blamed = verdict->blamed;
    struct object *kernel = blamed->launch->kernel;
    const struct object *named = blamed->named->size ? blamed->named : memory_root(blamed->named);
    struct parameter parameter = {0};
    if (kernel && may_ask_driver)
        signature_parameter(kernel, blamed->argument, true, &parameter);
    long long unit = parameter.element_size ? (long long)parameter.element_size : 1,
              size = (long long)named->size;
    long long first = round_down(damage.first - (long long)named->mem.offset, unit);
    long long end = round_down(damage.end - (long long)named->mem.offset + unit - 1, unit);
    if (!is_before && first < size)
        first = size;
    struct cause cause;
    if (is_before)
        cause_begin(&cause, "write-before-buffer", blamed->launch->place);
    else
        cause_begin(&cause, "write-past-buffer", blamed->launch->place);
    cause.kernel = kernel ? kernel->name : NULL;
    say_argument(&cause, blamed, may_ask_driver);
    cause_say(&cause, " is ");
    object_add_name(&cause.message, named);
    cause_say(&cause,
              ", which has %lld bytes, but the kernel wrote %s%lld bytes %s: from offset %lld up to %lld",
              size, damage.may_go_on ? "at least " : "", end - first,
              is_before ? "before its start" : "past its end", first, end);
    if (unit > 1 && named->kind == ARG_MEM && end - first > unit)
        cause_say(&cause, " (elements %lld to %lld)", first / unit, end / unit - 1);
    else if (unit > 1 && named->kind == ARG_MEM)
        cause_say(&cause, " (element %lld)", first / unit);
    cause_point_to_object(&cause, named);
    say_others(&cause, verdict);
    cause_log(&cause, NULL);
}

void verdict_report(struct verdict *verdict, bool may_ask_driver)
{
    for (size_t side = 0; side < COUNT_OF(verdict->sides) && verdict->blamed_count; side++)
        if (verdict->sides[side].exists)
            report(verdict, verdict->sides[side], side == 0, may_ask_driver);
    while (verdict->blamed_count) {
        const struct blamed *blamed = &verdict->blamed[--verdict->blamed_count];
        command_unpin(blamed->launch);
        object_unpin(blamed->named);
    }
}
