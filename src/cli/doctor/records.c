/* Turns discovery's verdicts into causes and fixes. */
#include "cli/doctor/doctor.h"

#include "discover/entry.h"

struct advice {
    const char *code, *cause, *fix;
};

static const char *between(const char *text, const char *before, const char *ends)
{
    const char *start = strstr(text, before);
    return start ? keep_span(start + strlen(before), strcspn(start + strlen(before), ends)) : NULL;
}

static bool is_variable(const char *origin)
{
    return starts_with(origin, "OCL_ICD_") || starts_with(origin, "OPENCL_");
}

static const char *adding_to_library_path(const char *file)
{
    const char *name = os_library_path_variable;
    return keep_format("export %s=%s${%s:+:$%s}", name, quoted(path_folder(file)), name, name);
}

static void advise_on_missing_library(const struct seen_record *seen, struct advice *advice)
{
    const clutch_record *record = &seen->record;
    const char *found =
        find_stray_file(path_leaf(record->library), *record->path ? record->path : record->library);
    advice->cause =
        keep_format("%s does not exist%s%s", record->library,
                    found ? "; a file of that name is at " : ", and none of that name was found nearby",
                    found ? found : "");
    if (found && *record->path)
        advice->fix = keep_format("echo %s > %s  # without the right to: clutch add %s", quoted(found),
                                  quoted(record->path), quoted(found));
    else if (found)
        advice->fix = keep_format("export %s=%s", record->origin, quoted(found));
    else if (!*record->path && is_variable(record->origin))
        advice->fix = keep_format("unset %s", record->origin);
    else
        advice->fix = keep_format("%s  # or install it again", advice->fix);
}

/* The dynamic linker's messages are all that it tells. These are glibc's and musl's. */
static void advise_on_load_failure(const struct seen_record *seen, struct advice *advice)
{
    const char *reason = seen->record.reason;
    const char *version = between(reason, "version `", "'"),
               *symbol = between(reason, "undefined symbol: ", ", ");
    const char *needed = strstr(reason, ": cannot open shared object")
                             ? between(reason, "", ":")
                             : between(reason, "Error loading shared library ", ":");
    if (version) {
        const char *provider = between(reason, "", ":");
        const char *beside = path_join(path_folder(seen->file), path_leaf(provider));
        bool has_better = os_file_stamp(beside) && os_file_stamp(beside) != os_file_stamp(provider);
        advice->code = "missing-symbol-version";
        advice->cause =
            keep_format("it needs the symbol version %s, which %s is too old to have", version, provider);
        advice->fix = has_better
                          ? keep_format("export LD_PRELOAD=%s", quoted(beside))
                          : keep_format("%s  # or install a newer %s", advice->fix, path_leaf(provider));
    } else if (symbol) {
        advice->code = "missing-symbol";
        advice->cause = keep_format("it needs the symbol %s, which none of its libraries has", symbol);
    } else if (needed) {
        const char *found = find_stray_file(path_leaf(needed), seen->file);
        advice->code = "missing-dependency";
        advice->cause = keep_format("it needs %s, which the dynamic linker does not find%s%s", needed,
                                    found ? "; there is one at " : "", found ? found : "");
        advice->fix = found ? adding_to_library_path(found)
                            : keep_format("%s  # or install the package that has %s", advice->fix, needed);
    }
}

static void advise(const struct seen_record *seen, struct advice *advice)
{
    const clutch_record *record = &seen->record;
    switch (record->verdict) {
    case CLUTCH_BAD_SETTING: advice->fix = keep_format("unset %s", record->name); break;
    case CLUTCH_UNREADABLE:
        advice->fix = keep_format("sudo chmod a+rX %s", quoted(*seen->file ? seen->file : record->path));
        break;
    case CLUTCH_WRONG_EXTENSION:
        advice->fix =
            keep_format("mv -i %s %s", quoted(record->path),
                        quoted(path_join(path_folder(record->path),
                                         keep_format("%s%s", record->name, entry_extension(record->kind)))));
        break;
    case CLUTCH_MISSING_LIBRARY: advise_on_missing_library(seen, advice); break;
    case CLUTCH_LOAD_FAILED: advise_on_load_failure(seen, advice); break;
    case CLUTCH_WRONG_ARCHITECTURE:
    case CLUTCH_DAMAGED_LIBRARY:
        advice->fix = keep_format("%s  # or install a whole copy for this machine", advice->fix);
        break;
    case CLUTCH_CRASHED:
    case CLUTCH_HUNG:
        if (record->kind == CLUTCH_KIND_DRIVER)
            advice->fix = keep_format("%s  # or skip any such driver: export OCL_ICD_PROBE=1", advice->fix);
        break;
    default: break;
    }
}

static bool may_be_anothers_fault(clutch_verdict verdict)
{
    return verdict == CLUTCH_LOAD_FAILED || verdict == CLUTCH_NO_PLATFORM || verdict == CLUTCH_BAD_PLATFORM ||
           verdict == CLUTCH_CRASHED || verdict == CLUTCH_HUNG;
}

static void diagnose_problem(struct checkup *checkup, const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    if (record->verdict == CLUTCH_NO_PLATFORM && diagnose_mask(checkup, seen))
        return;
    if (record->kind == CLUTCH_KIND_DRIVER && may_be_anothers_fault(record->verdict) &&
        diagnose_conflict(checkup, seen))
        return;
    struct advice advice = {record->verdict == CLUTCH_LOADED ? "bad-platform" : record->verdict_name,
                            record->reason, fix_by_leaving_out(seen)};
    const char *variable = is_variable(record->origin) ? system_variable(record->origin) : NULL;
    if (record->verdict == CLUTCH_NOT_FOUND && variable && strstr(variable, record->path)) {
        advice.cause = keep_format("%s names it, and it does not exist", record->origin);
        advice.fix = keep_format("unset %s", record->origin);
    }
    advise(seen, &advice);
    diagnose(checkup, PROBLEM, advice.code, record_label(record), advice.cause, advice.fix);
}

/* If it was first named by a variable, its file is still needed wherever that is not set. */
static bool is_second_file(const struct checkup *checkup, const struct seen_record *seen)
{
    const struct seen_record *first;
    LIST_EACH (first, &checkup->survey.records)
        if (first->record.verdict == CLUTCH_LOADED &&
            os_file_stamp(first->file) == os_file_stamp(seen->file) && is_variable(first->record.origin) &&
            strcmp(first->record.origin, seen->record.origin) != 0)
            return false;
    return os_file_kind(seen->record.path) == OS_REGULAR;
}

/* What is skipped by design is worth a word if it is a surprise, or if nothing else works. */
static void diagnose_skip(struct checkup *checkup, const struct seen_record *seen, bool has_device)
{
    const clutch_record *record = &seen->record;
    const char *fix = NULL;
    if (record->verdict == CLUTCH_DUPLICATE && is_second_file(checkup, seen))
        fix = keep_format("rm %s  # other loaders may list the platform twice", quoted(record->path));
    else if (record->verdict == CLUTCH_HIDDEN && !has_device && os_file_kind(record->path) == OS_REGULAR)
        fix = keep_format("export OCL_ICD_VENDORS=%s", quoted(record->path));
    else if (record->verdict == CLUTCH_EMPTY && !has_device)
        fix = keep_format("rm %s", quoted(record->path));
    else if (record->verdict == CLUTCH_DISABLED && !has_device && !*record->library)
        fix = keep_format("clutch enable %s", quoted(record->name));
    else if ((record->verdict == CLUTCH_WRONG_ARCHITECTURE || record->verdict == CLUTCH_WRONG_EXTENSION) &&
             !has_device)
        diagnose_problem(checkup, seen);
    if (fix)
        diagnose(checkup, WARNING, record->verdict_name, record_label(record), record->reason, fix);
}

static void diagnose_manners(struct checkup *checkup, const struct seen_record *seen)
{
    const char *label = record_label(&seen->record);
    struct span printed = span_trim(span_of(seen->printed));
    if (*seen->handlers)
        diagnose(checkup, WARNING, "replaces-signal-handlers", label,
                 keep_format("as it starts, it replaces the program's handlers for %s", seen->handlers),
                 "# in a program that needs its own, install them after clGetDeviceIDs");
    if (printed.length)
        diagnose(checkup, WARNING, "prints-at-start", label,
                 keep_format("as it starts, it prints: %.*s", (int)printed.length, printed.start),
                 keep_format("%s  # if you do not need it", fix_by_leaving_out(seen)));
}

void diagnose_records(struct checkup *checkup)
{
    const struct seen_record *seen;
    bool has_device = survey_has_working_device(&checkup->survey);
    LIST_EACH (seen, &checkup->survey.records) {
        if (seen->record.is_problem)
            diagnose_problem(checkup, seen);
        else
            diagnose_skip(checkup, seen, has_device);
        if (seen->record.kind == CLUTCH_KIND_DRIVER)
            diagnose_manners(checkup, seen);
    }
}
