/* Libraries that the dynamic linker refuses. Its messages are all that it tells; these are glibc's and
 * musl's. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/target/target.h"

static const char *between(const char *text, const char *before, const char *ends)
{
    const char *start = strstr(text, before);
    return start ? keep_span(start + strlen(before), strcspn(start + strlen(before), ends)) : NULL;
}

/* A folder of the user's on the library path, or a preloaded library, may hold an older copy of something. */
static bool try_clearing_the_way(struct checkup *checkup, struct diagnosis *advice)
{
    const char *const variables[] = {"LD_PRELOAD", os_library_path_variable};
    enum { MOST_TRIED = 6 };
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *list = system_variable(variables[i]) ? keep_string(system_variable(variables[i])) : NULL;
        struct span span;
        for (unsigned count = 0; count < MOST_TRIED && span_next(&list, os_list_separator, &span); count++) {
            const char *element = keep_span(span.start, span.length);
            struct fix *fix = fix_remarking(
                fix_editing(variables[i], NULL, element, NULL),
                keep_format("%s brings the older library, from %s. Other programs may need that.",
                            variables[i], element));
            if (try_fix(checkup, advice, GOAL_CURE, fix))
                return true;
        }
    }
    return false;
}

static bool advise_on_version(struct checkup *checkup, const struct seen_record *seen,
                              struct diagnosis *advice, const char *version)
{
    const char *provider = between(seen->record.reason, "", ":");
    const char *beside = path_join(path_folder(seen->file), path_leaf(provider));
    bool has_own = os_file_stamp(beside) && !path_is_same_file(beside, provider);
    advice->code = "missing-symbol-version";
    advice->cause =
        keep_format("it needs the symbol version %s, which %s is too old to have", version, provider);
    if (try_fix(checkup, advice, GOAL_CURE, fix_preloading_runtime(checkup)) ||
        try_clearing_the_way(checkup, advice) ||
        (has_own && try_fix(checkup, advice, GOAL_CURE, fix_prepending("LD_PRELOAD", beside))) ||
        try_fix(checkup, advice, GOAL_CURE, fix_isolate(seen->record.name)))
        return true;
    add_remark(advice, keep_format("A newer %s would cure it.", path_leaf(provider)));
    return false;
}

static bool advise_on_dependency(struct checkup *checkup, const struct seen_record *seen,
                                 struct diagnosis *advice, const char *needed)
{
    struct fix *installing = fix_installing_dependency(needed, seen);
    const char *found = installing ? NULL : find_stray_file(path_leaf(needed), seen->file);
    advice->code = "missing-dependency";
    advice->cause = keep_format("it needs %s, which the dynamic linker does not find%s%s", needed,
                                found ? "; there is one at " : "", found ? found : "");
    if (try_fix(checkup, advice, GOAL_MEND,
                found ? fix_if_trusted(fix_prepending(os_library_path_variable, path_folder(found)), found)
                      : installing))
        return true;
    add_remark(advice, keep_format("Installing the package that has %s would cure it.", needed));
    return false;
}

bool advise_on_load_failure(struct checkup *checkup, const struct seen_record *seen, struct diagnosis *advice)
{
    const char *reason = seen->record.reason;
    const char *version = between(reason, "version `", "'"),
               *symbol = between(reason, "undefined symbol: ", ", ");
    const char *needed = strstr(reason, ": cannot open shared object")
                             ? between(reason, "", ":")
                             : between(reason, "Error loading shared library ", ":");
    if (version)
        return advise_on_version(checkup, seen, advice, version);
    if (!symbol)
        return needed && advise_on_dependency(checkup, seen, advice, needed);
    advice->code = "missing-symbol";
    advice->cause = keep_format("it needs the symbol %s, which none of its libraries has", symbol);
    return try_clearing_the_way(checkup, advice);
}
