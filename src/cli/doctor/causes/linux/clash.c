/* Drivers that fail beside the libraries of the user's program. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/target/linux/surroundings.h"
#include "cli/linux/linking.h"

/* The program's libraries that stand in place of the driver's own, and those. With a `message`, only the ones
 * that it names. */
static void find_displaced(const struct patient *patient, const struct seen_record *driver,
                           const char *message, struct list *theirs, struct list *own)
{
    struct list needs = needed_libraries(driver->file, NULL);
    const struct needed_library *library;
    LIST_EACH (library, &patient->libraries) {
        const char *drivers_own = needed_path(&needs, library->name);
        if (library->path && drivers_own && has_string(&patient->plan.shared, library->path) &&
            !path_is_same_file(drivers_own, library->path) && (!message || strstr(message, library->name))) {
            list_append(theirs, library->path);
            list_append(own, drivers_own);
        }
    }
}

bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver)
{
    const struct patient *patient = checkup->patient;
    if (!patient->plan.shared.count)
        return false;
    struct survey_plan bare = survey_plan_like(&patient->plan);
    bare.shared.count = 0;
    struct survey alone = survey_only(&bare, true, driver, NULL),
                  beside = survey_only(&patient->plan, true, driver, NULL);
    if (survey_count_working(&alone) <= survey_count_working(&beside))
        return false;
    struct list theirs = {.capacity = 0}, own = {.capacity = 0};
    find_displaced(patient, driver, driver->record.reason, &theirs, &own);
    if (!own.count)
        find_displaced(patient, driver, NULL, &theirs, &own);
    struct diagnosis *diagnosis = diagnose_record(
        checkup, PROBLEM, "conflict", &driver->record,
        keep_format("it works alone, and fails in %s, which has loaded %s%s. Then %s", patient->program,
                    joined(own.count ? &theirs : &patient->plan.shared, " and "),
                    own.count ? " in place of the driver's own" : "", symptom_of(&checkup->survey, driver)));
    if (!(*newer_runtime_for(patient) && try_fix(checkup, diagnosis, GOAL_CURE, fix_running(patient))) &&
        !try_fix(checkup, diagnosis, GOAL_CURE, fix_preloading(patient, &own)))
        try_fix(checkup, diagnosis, GOAL_CURE, fix_isolate(driver->record.name));
    diagnosis->may_bring_device = true;
    return true;
}
