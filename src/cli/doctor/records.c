/* Turns discovery's verdicts into causes and fixes. */
#include "cli/doctor/doctor.h"

#include "discover/entry.h"
#include "discover/search.h"

static const char *between(const char *text, const char *before, const char *ends)
{
    const char *start = strstr(text, before);
    return start ? keep_span(start + strlen(before), strcspn(start + strlen(before), ends)) : NULL;
}

static const char *adding_to_library_path(const char *file)
{
    const char *name = os_library_path_variable;
    return keep_format("export %s=%s${%s:+:$%s}", name, quoted(path_folder(file)), name, name);
}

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
static const char *fix_in_variable(const struct checkup *checkup, const clutch_record *record,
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
    return fix_by_editing(record->origin, &dead, record_label(record), better);
}

/* Writing through a link would change the file that it leads to, which may be a package's. */
static const char *fix_in_file(const char *file, const char *library)
{
    const char *real = path_real(file), *folder = path_real(path_folder(file));
    bool is_link = real && folder && strcmp(real, path_join(folder, path_leaf(file))) != 0;
    if (!system_may_write(is_link ? folder : file))
        return keep_format("clutch add %s", quoted(library));
    return keep_format("%secho %s > %s", is_link ? keep_format("rm %s && ", quoted(file)) : "",
                       quoted(library), quoted(file));
}

static void advise_on_missing_library(const struct checkup *checkup, const struct seen_record *seen,
                                      struct diagnosis *advice)
{
    const clutch_record *record = &seen->record;
    const char *found = stray_library(record);
    advice->cause =
        keep_format("%s does not exist%s%s", record->library,
                    found ? "; a file of that name is at " : ", and none of that name was found nearby",
                    found ? found : "");
    if (found && *record->path)
        advice->fix = fix_in_file(record->path, found);
    else if (!*record->path && is_named_directly(seen))
        advice->fix = fix_in_variable(checkup, record, found);
    else
        advice->remark = "Installing the driver again would bring the library back.";
}

static void advise_on_unreadable(struct checkup *checkup, const struct seen_record *seen,
                                 struct diagnosis *advice)
{
    const char *closed = closed_part_of(*seen->file ? seen->file : seen->record.path);
    checkup->has_curable_driver |= closed && seen->record.kind == CLUTCH_KIND_DRIVER;
    if (closed)
        advice->fix = keep_format("sudo chmod a+rX %s", quoted(closed));
    else if (seen->record.kind == CLUTCH_KIND_FOLDER)
        advice->fix =
            is_named_directly(seen) ? fix_by_editing(seen->record.origin, NULL, seen->record.path, NULL) : "";
}

/* The dynamic linker's messages are all that it tells. These are glibc's and musl's. */
static void advise_on_load_failure(struct checkup *checkup, const struct seen_record *seen,
                                   struct diagnosis *advice)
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
        if (has_better)
            advice->fix = keep_format("export LD_PRELOAD=%s", quoted(beside));
        else
            advice->remark = keep_format("A newer %s would cure it.", path_leaf(provider));
    } else if (symbol) {
        advice->code = "missing-symbol";
        advice->cause = keep_format("it needs the symbol %s, which none of its libraries has", symbol);
    } else if (needed) {
        const char *install = command_installing(needed, seen);
        const char *found = install ? NULL : find_stray_file(path_leaf(needed), seen->file);
        advice->code = "missing-dependency";
        advice->cause = keep_format("it needs %s, which the dynamic linker does not find%s%s", needed,
                                    found ? "; there is one at " : "", found ? found : "");
        if (install || found) {
            advice->fix = install ? install : adding_to_library_path(found);
            checkup->has_curable_driver = true;
        } else {
            advice->remark = keep_format("Installing the package that has %s would cure it.", needed);
        }
    }
}

/* A driver that takes programs down must go, even if it is the only one of a GPU. */
static void advise_on_fall(const struct seen_record *seen, struct diagnosis *advice)
{
    if (seen->record.kind != CLUTCH_KIND_DRIVER)
        return;
    advice->fix = *advice->fix ? advice->fix : "export OCL_ICD_PROBE=1";
    advice->remark = "With OCL_ICD_PROBE=1, Clutch skips any such driver.";
    if (seen->origin == ORIGIN_SYSTEM && os_file_kind(seen->record.path) == OS_REGULAR)
        advice->remark = keep_format("%s For all users, and for programs on other loaders: sudo %s",
                                     advice->remark, fix_by_renaming(seen->record.path));
}

static void advise(struct checkup *checkup, const struct seen_record *seen, struct diagnosis *advice)
{
    const clutch_record *record = &seen->record;
    switch (record->verdict) {
    case CLUTCH_BAD_SETTING: advice->fix = keep_format("unset %s", record->name); break;
    case CLUTCH_NOT_FOUND:
        if (is_named_directly(seen)) {
            advice->cause = keep_format("%s names it, and it does not exist", record->origin);
            advice->fix = fix_in_variable(checkup, record, NULL);
        }
        break;
    case CLUTCH_UNREADABLE: advise_on_unreadable(checkup, seen, advice); break;
    case CLUTCH_WRONG_EXTENSION:
        advice->fix =
            keep_format("mv -i %s %s", quoted(record->path),
                        quoted(path_join(path_folder(record->path),
                                         keep_format("%s%s", record->name, entry_extension(record->kind)))));
        break;
    case CLUTCH_MISSING_LIBRARY: advise_on_missing_library(checkup, seen, advice); break;
    case CLUTCH_LOAD_FAILED: advise_on_load_failure(checkup, seen, advice); break;
    case CLUTCH_WRONG_ARCHITECTURE:
    case CLUTCH_DAMAGED_LIBRARY:
        advice->remark = "It needs a whole copy that is built for this machine.";
        break;
    case CLUTCH_UNTRUSTED:
        advice->fix = "";
        advice->remark = "Mend its owner or its mode, or, if you trust whoever can change it: export "
                         "OCL_ICD_ALLOW=untrusted";
        break;
    case CLUTCH_CRASHED:
    case CLUTCH_HUNG: advise_on_fall(seen, advice); break;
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
    bool is_driver = record->kind == CLUTCH_KIND_DRIVER;
    if (strcmp(record_label(record), "/dev/null") == 0) /* the usual way to name no driver */
        return;
    if (record->verdict == CLUTCH_NO_PLATFORM && diagnose_mask(checkup, seen))
        return;
    if (is_driver && may_be_anothers_fault(record->verdict) &&
        (diagnose_clash(checkup, seen) || diagnose_conflict(checkup, seen)))
        return;
    if (is_driver && (record->verdict == CLUTCH_NO_PLATFORM || record->verdict == CLUTCH_MISSING_LIBRARY) &&
        diagnose_surroundings(checkup, seen))
        return;
    advise(checkup, seen,
           diagnose(checkup, PROBLEM,
                    record->verdict == CLUTCH_LOADED ? "bad-platform" : record->verdict_name,
                    record_label(record), record->reason, fix_by_sparing(checkup, seen)));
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

/* What is skipped by design is worth a word if it is a surprise, or if nothing else works. */
static void diagnose_skip(struct checkup *checkup, const struct seen_record *seen, bool has_device)
{
    const clutch_record *record = &seen->record;
    const char *fix = NULL;
    if ((record->verdict == CLUTCH_DUPLICATE && is_second_file(checkup, seen)) ||
        (record->verdict == CLUTCH_EMPTY && !has_device))
        fix = keep_format("rm %s", quoted(record->path));
    else if (record->verdict == CLUTCH_HIDDEN && !has_device && os_file_kind(record->path) == OS_REGULAR)
        fix = keep_format("export OCL_ICD_VENDORS=%s", quoted(record->path));
    else if (record->verdict == CLUTCH_DISABLED && !has_device && !*record->library)
        fix = keep_format("clutch enable %s", quoted(record->name));
    else if ((record->verdict == CLUTCH_WRONG_ARCHITECTURE || record->verdict == CLUTCH_WRONG_EXTENSION) &&
             !has_device)
        diagnose_problem(checkup, seen);
    if (fix)
        diagnose(checkup, WARNING, record->verdict_name, record_label(record), record->reason, fix)->remark =
            record->verdict == CLUTCH_DUPLICATE ? "Other loaders may list the platform twice." : "";
}

static void diagnose_manners(struct checkup *checkup, const struct seen_record *seen)
{
    const char *label = record_label(&seen->record);
    struct span printed = span_trim(span_of(seen->printed));
    if (*seen->handlers)
        diagnose(checkup, WARNING, "replaces-signal-handlers", label,
                 keep_format("as it starts, it replaces the program's handlers for %s", seen->handlers), "")
            ->remark = "A program that needs its own must install them after clGetDeviceIDs.";
    if (printed.length)
        diagnose(checkup, WARNING, "prints-at-start", label,
                 keep_format("as it starts, it prints: %.*s", (int)printed.length, printed.start),
                 seen->working_count ? "" : fix_by_sparing(checkup, seen))
            ->remark = "That mixes with what programs print.";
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
