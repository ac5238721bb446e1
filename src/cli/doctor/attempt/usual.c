/* The fixes that many diagnoses share. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/machine/machine.h"

/* Disabling goes by name. Where that would take a namesake that works, its attempt fails, and the file is
 * renamed. */
bool try_leaving_out(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    struct fix *renaming = fix_renaming(record->path, keep_format("%s.off", record->path));
    if (record->kind == CLUTCH_KIND_LAYER)
        return try_fix(checkup, diagnosis, GOAL_TIDY,
                       *record->path ? renaming : fix_editing("OPENCL_LAYERS", NULL, record->library, NULL));
    /* With nothing that works, leaving a driver out brings no device, unless the driver is in others' way. */
    if (record->kind != CLUTCH_KIND_DRIVER || hardware_for(&checkup->survey, record) == HARDWARE_IDLE ||
        !survey_has_working_device(&checkup->survey))
        return false;
    return (!origins[seen->origin].is_request &&
            try_fix(checkup, diagnosis, GOAL_TIDY, fix_disable(record->name))) ||
           try_fix(checkup, diagnosis, GOAL_TIDY, fix_naming("OCL_ICD_DISABLE", record->name)) ||
           try_fix(checkup, diagnosis, GOAL_TIDY, renaming);
}

/* The attempts tell which of these the program would see: a variable may replace the user's folder, and a
 * privileged program heeds neither. */
bool try_registering(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal,
                     const char *library, const char *name)
{
    struct fix *for_user = fix_if_trusted(fix_add(library, name), library);
    struct fix *for_all = is_roots_own(library) ? fix_add_for_all(library, name) : NULL;
    const struct loader_use *use;
    bool needs_all = checkup->patient->is_privileged;
    LIST_EACH (use, &checkup->patient->loader_uses)
        needs_all |= !use->is_clutch;
    return (needs_all && for_all && *for_all->command && try_fix(checkup, diagnosis, goal, for_all)) ||
           try_fix(checkup, diagnosis, goal, for_user) ||
           try_fix(checkup, diagnosis, goal,
                   fix_if_trusted(fix_prepending("OCL_ICD_FILENAMES", library), library)) ||
           try_fix(checkup, diagnosis, goal, for_all);
}
