/* Turns discovery's verdicts into causes and fixes. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/steps/steps.h"

#include "discover/entry.h"

/* What a variable has put on the search path has that variable's name as its origin. */
static bool is_named_directly(const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    const char *list = system_variable(record->origin);
    for (struct span element; span_next(&list, os_list_separator, &element);)
        if (element.length && strcmp(keep_span(element.start, element.length), record_label(record)) == 0)
            return true;
    return false;
}

static const char *stray_library(const clutch_record *record)
{
    return record->verdict == CLUTCH_MISSING_LIBRARY
               ? find_stray_file(path_leaf(record->library), *record->path ? record->path : record->library)
               : NULL;
}

/* The other elements of the variable stay, unless they lead nowhere too. */
static struct fix *fix_in_variable(const struct checkup *checkup, const clutch_record *record,
                                   const char *better)
{
    struct list dead = {.capacity = 0};
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (strcmp(seen->record.origin, record->origin) == 0 && is_named_directly(seen) &&
            (seen->record.verdict == CLUTCH_NOT_FOUND ||
             (seen->record.verdict == CLUTCH_MISSING_LIBRARY && !*seen->record.path &&
              !stray_library(&seen->record))))
            list_append(&dead, record_label(&seen->record));
    return fix_editing(record->origin, &dead, record_label(record), better);
}

static bool advise_on_missing_library(struct checkup *checkup, const struct seen_record *seen,
                                      struct diagnosis *advice)
{
    const clutch_record *record = &seen->record;
    const char *found = stray_library(record);
    bool is_in_variable = !*record->path && is_named_directly(seen);
    enum goal goal = record->kind == CLUTCH_KIND_DRIVER ? GOAL_MEND : GOAL_TIDY;
    advice->cause =
        keep_format("%s does not exist%s%s", record->library,
                    found ? "; a file of that name is at " : ", and none of that name was found nearby",
                    found ? found : "");
    if (found && (try_fix(checkup, advice, goal,
                          fix_if_trusted(is_in_variable ? fix_in_variable(checkup, record, found)
                                                        : fix_rewriting(record->path, found),
                                         found)) ||
                  (goal == GOAL_MEND && try_registering(checkup, advice, goal, found, record->name))))
        return true;
    if (is_in_variable)
        return try_fix(checkup, advice, GOAL_TIDY, fix_in_variable(checkup, record, NULL));
    add_remark(advice, "Installing the driver again would bring the library back.");
    return false;
}

static bool advise_on_unreadable(struct checkup *checkup, const struct seen_record *seen,
                                 struct diagnosis *advice)
{
    give_fix(advice, fix_opening(*seen->file ? seen->file : seen->record.path));
    return advice->fix || (seen->record.kind == CLUTCH_KIND_FOLDER && is_named_directly(seen) &&
                           try_fix(checkup, advice, GOAL_TIDY,
                                   fix_editing(seen->record.origin, NULL, seen->record.path, NULL)));
}

/* The only driver of a GPU is not turned off for good. The probe skips it for as long as it falls. */
static void advise_on_fall(struct checkup *checkup, const struct seen_record *seen, struct diagnosis *advice)
{
    struct fix *probing = fix_remarking(fix_changing("OCL_ICD_PROBE=1"),
                                        "Clutch then skips any driver that crashes or hangs as it starts.");
    probing->needs_real_start = true;
    advice->rank = RANK_TARGET;
    if (seen->record.verdict ==
        CLUTCH_HUNG) /* The probe waits for it too, and the child must outlast that. */
        fix_also_changing(probing,
                          keep_format("OCL_ICD_PROBE_TIMEOUT=%u", (checkup->patient->plan.limit_s + 1) / 2));
    if (!try_leaving_out(checkup, advice, seen) && seen->record.kind == CLUTCH_KIND_DRIVER &&
        survey_has_working_device(&checkup->survey))
        try_fix(checkup, advice, GOAL_TIDY, probing);
    if (seen->record.kind == CLUTCH_KIND_DRIVER)
        add_remark(advice, "Another version of the driver may work.");
}

static struct fix *fix_extension(const clutch_record *record)
{
    const char *right = path_join(path_folder(record->path),
                                  keep_format("%s%s", record->name, entry_extension(record->kind)));
    return fix_if_trusted(fix_renaming(record->path, right), record->path);
}

/* Gives false if the best that is left is to leave the driver out. */
static bool advise(struct checkup *checkup, const struct seen_record *seen, struct diagnosis *advice)
{
    const clutch_record *record = &seen->record;
    switch (record->verdict) {
    case CLUTCH_BAD_SETTING: return try_fix(checkup, advice, GOAL_TIDY, fix_changing(record->name));
    case CLUTCH_NOT_FOUND:
        if (!is_named_directly(seen))
            return false;
        advice->cause = keep_format("%s names it, and it does not exist", record->origin);
        return try_fix(checkup, advice, GOAL_TIDY, fix_in_variable(checkup, record, NULL));
    case CLUTCH_UNREADABLE: return advise_on_unreadable(checkup, seen, advice);
    case CLUTCH_WRONG_EXTENSION:
        try_fix(checkup, advice, record->is_problem ? GOAL_TIDY : GOAL_CURE, fix_extension(record));
        return true;
    case CLUTCH_MISSING_LIBRARY: return advise_on_missing_library(checkup, seen, advice);
    case CLUTCH_LOAD_FAILED: return advise_on_load_failure(checkup, seen, advice);
    case CLUTCH_SONAME_CLASH: return try_fix(checkup, advice, GOAL_CURE, fix_isolate(record->name));
    case CLUTCH_WRONG_ARCHITECTURE:
    case CLUTCH_DAMAGED_LIBRARY:
        add_remark(advice, "It needs a whole copy that is built for this machine.");
        return false;
    case CLUTCH_UNTRUSTED: /* No fix is tried, since that would run what may be a stranger's code. */
        add_remark(advice, "Mend its owner or its mode, or, if you trust whoever can change it, set "
                           "OCL_ICD_ALLOW=untrusted.");
        advice->may_bring_device = true;
        return true;
    case CLUTCH_CRASHED:
    case CLUTCH_HUNG: advise_on_fall(checkup, seen, advice); return true;
    default: return false;
    }
}

static bool may_be_anothers_fault(clutch_verdict verdict)
{
    return verdict == CLUTCH_LOAD_FAILED || verdict == CLUTCH_BAD_PLATFORM || verdict == CLUTCH_CRASHED ||
           verdict == CLUTCH_HUNG;
}

static void diagnose_problem(struct checkup *checkup, const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    bool is_driver = record->kind == CLUTCH_KIND_DRIVER;
    if (strcmp(record_label(record), "/dev/null") == 0) /* the usual way to name no driver */
        return;
    if (seen->is_unrepeated) {
        add_remark(
            diagnose_record(checkup, PROBLEM, record->verdict_name, record, record->reason),
            keep_format(
                "That happened in the command, and not when the doctor repeated its discovery, so no fix "
                "could be "
                "tried. If something that the command has loaded is in the way, OCL_ICD_ISOLATE=%s may help.",
                record->name));
        return;
    }
    if (record->verdict == CLUTCH_NO_PLATFORM) {
        diagnose_emptiness(checkup, seen, record->verdict_name, record->reason);
        return;
    }
    if (is_driver && may_be_anothers_fault(record->verdict) &&
        (diagnose_clash(checkup, seen) || diagnose_conflict(checkup, seen)))
        return;
    if (is_driver && record->verdict == CLUTCH_CRASHED && diagnose_driver_setting(checkup, seen))
        return;
    struct diagnosis *diagnosis = diagnose_record(
        checkup, PROBLEM, record->verdict == CLUTCH_LOADED ? "bad-platform" : record->verdict_name, record,
        record->reason);
    if (!advise(checkup, seen, diagnosis))
        try_leaving_out(checkup, diagnosis, seen);
}

/* If the first is in another folder, this file is still needed by loaders and users that do not look there.
 */
static bool is_second_file(const struct checkup *checkup, const struct seen_record *seen)
{
    const struct seen_record *first;
    LIST_EACH (first, &checkup->survey.records)
        if (first->record.verdict == CLUTCH_LOADED &&
            os_file_stamp(first->file) == os_file_stamp(seen->file) &&
            strcmp(path_folder(first->record.path), path_folder(seen->record.path)) == 0 &&
            strcmp(first->record.path, seen->record.path) != 0)
            return os_file_kind(seen->record.path) == OS_REGULAR;
    return false;
}

static struct fix *fix_for_skip(const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    switch (record->verdict) {
    case CLUTCH_EMPTY: return fix_removing(record->path);
    case CLUTCH_DISABLED: return *record->library ? NULL : fix_enable(record->name);
    case CLUTCH_WRONG_EXTENSION: return fix_extension(record);
    case CLUTCH_HIDDEN: return seen->gave_way ? fix_isolate(record->name) : NULL;
    default: return NULL;
    }
}

/* What is skipped by design is worth a word only if a device is wanted, and undoing it would bring one. */
static void diagnose_skip(struct checkup *checkup, const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    bool is_for_idle_gpu = hardware_for(&checkup->survey, record) == HARDWARE_IDLE;
    if (record->verdict == CLUTCH_DUPLICATE && is_second_file(checkup, seen)) {
        struct diagnosis *diagnosis =
            diagnose_record(checkup, DETAIL, record->verdict_name, record, record->reason);
        add_remark(diagnosis, "Other loaders may list the platform twice.");
        try_fix(checkup, diagnosis, GOAL_TIDY,
                fix_renaming(record->path, keep_format("%s.off", record->path)));
    } else if (record->verdict == CLUTCH_WRONG_ARCHITECTURE && !survey_has_working_device(&checkup->survey)) {
        diagnose_problem(checkup, seen);
    } else if (record->kind == CLUTCH_KIND_DRIVER && (is_for_idle_gpu || !is_satisfied(checkup))) {
        struct fix *fix = fix_for_skip(seen);
        if (fix_would_cure(checkup, fix, NULL))
            try_fix(checkup,
                    diagnose_record(checkup, is_satisfied(checkup) ? WARNING : PROBLEM, record->verdict_name,
                                    record, record->reason),
                    GOAL_CURE, fix);
    }
}

static void diagnose_side_effects(struct checkup *checkup, const struct seen_record *seen)
{
    struct span printed = span_trim(span_of(seen->printed));
    if (*seen->handlers)
        add_remark(diagnose_record(checkup, DETAIL, "replaces-signal-handlers", &seen->record,
                                   keep_format("as it starts, it replaces the program's handlers for %s",
                                               seen->handlers)),
                   "A program that needs its own must install them after clGetDeviceIDs.");
    if (!printed.length)
        return;
    /* What a driver without a device prints may well say why it has none. */
    struct diagnosis *diagnosis =
        diagnose_record(checkup, seen->working_count ? DETAIL : WARNING, "prints-at-start", &seen->record,
                        keep_format("as it starts, it prints: %.*s", (int)printed.length, printed.start));
    add_remark(diagnosis, "That mixes with what programs print.");
    if (!seen->working_count)
        try_leaving_out(checkup, diagnosis, seen);
}

void diagnose_records(struct checkup *checkup)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records) {
        if (seen->record.is_problem)
            diagnose_problem(checkup, seen);
        else
            diagnose_skip(checkup, seen);
        if (seen->record.kind == CLUTCH_KIND_DRIVER)
            diagnose_side_effects(checkup, seen);
    }
}
