#include "cli/doctor/target/linux/loaders.h"
#include "cli/doctor/target/target.h"
#include "cli/linux/linking.h"

struct loader_use *note_use(struct patient *patient, const char *user, const char *path, const char *how,
                            struct fix *fix)
{
    struct loader_use *use = allocate(sizeof *use);
    *use = (struct loader_use){user, absolute(path), how, fix, .is_clutch = library_is_clutch(path)};
    list_append(&patient->loader_uses, use);
    if (use->is_clutch && patient->loader_uses.count == 1)
        patient->plan.loader = use->path; /* whose folder is part of the search path */
    return use;
}

void survey_other_loaders(struct checkup *checkup)
{
    struct loader_use *use;
    LIST_EACH (use, &checkup->patient->loader_uses) {
        if (use->is_clutch)
            continue;
        struct survey_plan plan = survey_plan_like(&checkup->patient->plan);
        plan.via = use->path;
        use->survey = survey_take(&plan);
        const struct seen_record *loader = list_at(&use->survey.records, 0);
        use->is_surveyed = loader && loader->record.verdict != CLUTCH_LOAD_FAILED;
    }
}
