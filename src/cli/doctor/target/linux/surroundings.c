#include "cli/doctor/target/linux/surroundings.h"
#include "cli/doctor/target/target.h"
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

const char *newer_runtime_for(const struct patient *patient)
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
struct fix *fix_preloading(const struct patient *patient, const struct list *paths)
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
