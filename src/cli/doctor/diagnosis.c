#include "cli/doctor/doctor.h"

struct diagnosis *diagnose(struct list *diagnoses, enum severity severity, const char *code,
                           const char *subject, const char *cause)
{
    struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, diagnoses)
        if (strcmp(diagnosis->subject, subject) == 0 && strcmp(diagnosis->cause, cause) == 0)
            return diagnosis;
    diagnosis = allocate(sizeof *diagnosis);
    *diagnosis = (struct diagnosis){severity, RANK_FAULT, code, subject, cause, "", .trial = ""};
    list_append(diagnoses, diagnosis);
    return diagnosis;
}

struct diagnosis *diagnose_record(struct checkup *checkup, enum severity severity, const char *code,
                                  const clutch_record *record, const char *cause)
{
    struct diagnosis *diagnosis = diagnose(&checkup->diagnoses, severity, code, record_label(record), cause);
    diagnosis->about = record;
    return diagnosis;
}

void add_remark(struct diagnosis *diagnosis, const char *sentence)
{
    if (*sentence && !strstr(diagnosis->remark, sentence))
        diagnosis->remark = keep_format("%s%s%s", diagnosis->remark, *diagnosis->remark ? " " : "", sentence);
}

/* Disabling goes by name. Where that would take a namesake that works, its trial fails, and the file is
 * renamed. */
bool offer_leaving_out(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    struct fix *renaming = fix_renaming(record->path, keep_format("%s.off", record->path));
    if (record->kind == CLUTCH_KIND_LAYER)
        return offer(checkup, diagnosis, GOAL_TIDY,
                     *record->path ? renaming : fix_editing("OPENCL_LAYERS", NULL, record->library, NULL));
    /* With nothing that works, leaving a driver out brings no device, unless the driver is in others' way. */
    if (record->kind != CLUTCH_KIND_DRIVER || hardware_for(&checkup->survey, record) == HARDWARE_IDLE ||
        !survey_has_working_device(&checkup->survey))
        return false;
    return (!origins[seen->origin].is_request &&
            offer(checkup, diagnosis, GOAL_TIDY, fix_disable(record->name))) ||
           offer(checkup, diagnosis, GOAL_TIDY, fix_naming("OCL_ICD_DISABLE", record->name)) ||
           offer(checkup, diagnosis, GOAL_TIDY, renaming);
}

/* The trials tell which of these the program would see: a variable may replace the user's folder, and a
 * privileged program heeds neither. */
bool offer_registering(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal,
                       const char *library, const char *name)
{
    struct fix *for_user = fix_if_trusted(fix_add(library, name), library);
    struct fix *for_all = is_roots_own(library) ? fix_add_for_all(library, name) : NULL;
    const struct loader_use *use;
    bool needs_all = checkup->patient->is_privileged;
    LIST_EACH (use, &checkup->patient->loader_uses)
        needs_all |= !use->is_clutch;
    return (needs_all && for_all && *for_all->command && offer(checkup, diagnosis, goal, for_all)) ||
           offer(checkup, diagnosis, goal, for_user) ||
           offer(checkup, diagnosis, goal,
                 fix_if_trusted(fix_prepending("OCL_ICD_FILENAMES", library), library)) ||
           offer(checkup, diagnosis, goal, for_all);
}
