/* What a driver meets in the user's program and not in the doctor: its libraries, its prefix and its rights.
 */
#include "cli/doctor/linux/parts.h"
#include "cli/drivers.h"
#include "cli/linux/clashes.h"
#include "cli/linux/linking.h"

/* The C++ runtime and a compiler are in the way of any driver, even one that a fix has yet to bring. A
 * library comes after those that need it, so the list is loaded from its end. */
void share_surroundings(struct patient *patient)
{
    const char *spellings[] = {absolute(patient->program), path_real(patient->program)};
    for (size_t i = 0; i < COUNT_OF(spellings) && !patient->is_privileged; i++) {
        const char *prefix = spellings[i] ? path_folder(path_folder(spellings[i])) : "/";
        if (strcmp(prefix, "/") != 0)
            add_vendors_folder(path_join(prefix, "etc/OpenCL/vendors"), patient->program, false);
    }
    struct list in_the_way = libraries_in_drivers_way(&patient->libraries, patient->plan.loader);
    for (size_t i = patient->libraries.count; i-- > 0;) {
        const struct needed_library *library = list_at(&patient->libraries, i);
        if (library->path &&
            (has_string(&in_the_way, library->path) || has_word(CXX_RUNTIME, library->name) ||
             any_glob_matches("libLLVM*, libclang*", library->name)))
            list_append(&patient->plan.shared, library->path);
    }
}

static const char *newer_runtime_for(const struct patient *patient)
{
    struct list libraries =
        patient->program ? patient->libraries : needed_libraries(system_own_program(), CXX_RUNTIME);
    struct list paths = newer_runtime(&libraries, patient->plan.loader);
    return joined(&paths, " ");
}

static void add_preloads(struct fix *fix, const char *paths)
{
    const char *rest = system_variable("LD_PRELOAD");
    if (*paths)
        list_append(&fix->variables,
                    keep_format("LD_PRELOAD=%s%s%s", paths, rest ? " " : "", rest ? rest : ""));
}

struct fix *fix_preloading_runtime(const struct checkup *checkup)
{
    const char *paths = newer_runtime_for(checkup->patient);
    return *paths ? fix_remarking(
                        fix_prepending("LD_PRELOAD", paths),
                        "That is a newer C++ runtime. `clutch run` preloads it by itself, for one program.")
                  : NULL;
}

struct fix *fix_running(const struct patient *patient)
{
    if (!patient->invocation || patient->is_privileged)
        return NULL;
    struct fix *fix = fix_untried(keep_format("%s run -- %s", own_command(), patient->invocation));
    fix->obstacle = NULL;
    fix->loader = own_loader();
    add_preloads(fix, newer_runtime_for(patient));
    return fix;
}

/* The program gets the driver's copies too, so they must have all that it needs. */
static struct fix *fix_preloading(const struct patient *patient, const struct list *paths)
{
    const char *list = joined(paths, ":");
    if (!patient->invocation || !paths->count || strchr(list, ' ') ||
        !links_as_well_with(patient->program, list))
        return NULL;
    struct fix *fix = fix_untried(keep_format("LD_PRELOAD=%s %s", quoted(list), patient->invocation));
    fix->obstacle = NULL;
    add_preloads(fix, list);
    return fix;
}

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
    if (!(*newer_runtime_for(patient) && offer(checkup, diagnosis, GOAL_CURE, fix_running(patient))) &&
        !offer(checkup, diagnosis, GOAL_CURE, fix_preloading(patient, &own)))
        offer(checkup, diagnosis, GOAL_CURE, fix_isolate(driver->record.name));
    diagnosis->may_bring_device = true;
    return true;
}

void diagnose_privileges(struct checkup *checkup)
{
    const struct patient *patient = checkup->patient;
    struct survey_plan plain = survey_plan_like(&patient->plan);
    const struct seen_record *seen;
    plain.words.count = 0;
    if (!patient->is_privileged)
        return;
    struct survey survey = survey_take(&plain);
    if (!loses_device(&survey, &checkup->survey))
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, is_satisfied(checkup) ? WARNING : PROBLEM, "privileged-program",
                 patient->program,
                 "it starts with rights of its own, so the loader ignores all variables and your own folder, "
                 "and a driver that you have is lost");
    diagnosis->rank = RANK_TARGET;
    diagnosis->may_bring_device = true;
    LIST_EACH (seen, &survey.records)
        if (seen->working_count && is_roots_own(seen->file) &&
            offer(checkup, diagnosis, GOAL_CURE, fix_add_for_all(seen->file, seen->record.name)))
            return;
    add_remark(diagnosis, "The driver must belong to root, and be registered with `clutch add --system`.");
}
