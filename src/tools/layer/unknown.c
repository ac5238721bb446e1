#include "tools/unknown.h"

#include "record/log.h"
#include "tools/model/objects.h"
#include "tools/report/coverage.h"

enum { MOST_FUNCTIONS = 64, LONGEST_NAME = 80 };

/* Guarded by objects_lock. Past the limit, only the effects are kept. */
static struct unknown {
    char name[LONGEST_NAME];
    unsigned effects;
} functions[MOST_FUNCTIONS];
static size_t function_count;
static atomic_uint all_effects;

static unsigned effects_of(const char *name)
{
    static const struct {
        const char *part;
        unsigned effect;
    } signs[] = {{"Enqueue", UNKNOWN_ENQUEUES},           {"clCommand", UNKNOWN_ENQUEUES},
                 {"Mutable", UNKNOWN_ENQUEUES},           {"Create", UNKNOWN_MAKES_OBJECTS},
                 {"Import", UNKNOWN_MAKES_OBJECTS},       {"Alloc", UNKNOWN_MAKES_OBJECTS},
                 {"SetKernelArg", UNKNOWN_SETS_ARGUMENTS}};
    unsigned effects = 0;
    for (size_t i = 0; i < COUNT_OF(signs) && !starts_with(name, "clGet"); i++)
        effects |= strstr(name, signs[i].part) ? signs[i].effect : 0;
    return effects;
}

bool unknown_functions_may(unsigned effects)
{
    return (all_effects & effects) != 0;
}

void unknown_add_names(struct text *out, unsigned effects)
{
    const size_t start = out->length;
    objects_lock();
    for (size_t i = 0; i < function_count; i++)
        if (functions[i].effects & effects)
            text_format(out, "%s%s", out->length > start ? ", " : "", functions[i].name);
    if (function_count == MOST_FUNCTIONS)
        text_add(out, out->length > start ? " and others" : "many functions");
    objects_unlock();
}

static bool remember(const char *name, unsigned effects)
{
    objects_lock();
    size_t i = 0;
    while (i < function_count && strncmp(functions[i].name, name, LONGEST_NAME - 1) != 0)
        i++;
    bool is_new = i == function_count;
    if (is_new && i < MOST_FUNCTIONS) {
        memcpy(functions[i].name, name, strnlen(name, LONGEST_NAME - 1));
        functions[function_count++].effects = effects;
    }
    objects_unlock();
    return is_new;
}

void unknown_note(const char *function, const char *why)
{
    const unsigned effects = effects_of(function);
    all_effects |= effects;
    if (!remember(function, effects))
        return;
    const struct log_field fields[] = {{"function", function, 0}, {"reason", why, 0}};
    if (log_wants(LOG_CALLS | LOG_SUMMARY))
        log_event("unknown", fields, COUNT_OF(fields),
                  "calls of %s go straight to the driver, and are neither traced nor counted: %s", function,
                  why);
    struct text reason;
    text_init(&reason);
    text_format(&reason, "the program looked up %s, and %s%s", function, why,
                effects ? "; the rules that its calls could mislead are off" : "");
    /* A query changes nothing that a rule depends on. */
    coverage_add("extension functions", reason.data, !starts_with(function, "clGet"));
    text_free(&reason);
}
