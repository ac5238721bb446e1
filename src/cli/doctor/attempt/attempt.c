/* Tries a fix: surveys the drivers again in a child that sees its variables and files, and compares. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/attempt/mirror.h"
#include "cli/examine/pretence.h"

enum { MOST_ATTEMPTS = 48 };

struct attempt {
    const char *description;
    const struct loader_use *use;
    struct survey survey;
};

static bool is_same_record(const clutch_record *a, const clutch_record *b)
{
    return a->kind == b->kind && strcmp(record_label(a), record_label(b)) == 0;
}

static unsigned count_like(const struct survey *survey, const struct seen_device *like)
{
    const struct seen_device *device;
    unsigned count = 0;
    LIST_EACH (device, &survey->devices)
        count += device_works(device) && strcmp(device->name, like->name) == 0;
    return count;
}

static bool still_works(const struct seen_device *device, const struct survey *before,
                        const struct survey *after)
{
    const struct seen_device *other;
    const struct seen_record *seen;
    LIST_EACH (other, &after->devices)
        if (device_works(other) && is_same_gpu(device, other))
            return true;
    /* A fallback is meant to step back when another driver has a device. */
    LIST_EACH (seen, &after->records)
        if (seen->record.verdict == CLUTCH_NOT_NEEDED &&
            is_same_record(&seen->record, &device->driver->record))
            return survey_has_working_device(after);
    return count_like(after, device) >= count_like(before, device);
}

bool loses_device(const struct survey *before, const struct survey *after)
{
    const struct seen_device *device;
    LIST_EACH (device, &before->devices)
        if (device_works(device) && !still_works(device, before, after))
            return true;
    return false;
}

static unsigned count_falls(const struct survey *survey)
{
    const struct seen_record *seen;
    unsigned count = 0;
    LIST_EACH (seen, &survey->records)
        count += has_fallen(seen);
    return count;
}

static bool is_worse(const struct survey *before, const struct survey *after)
{
    return after->failure || loses_device(before, after) || count_falls(after) > count_falls(before);
}

static struct survey take(const struct checkup *checkup, const struct fix *fix, const struct loader_use *use,
                          const clutch_record *about)
{
    struct survey_plan plan = survey_plan_like(&checkup->patient->plan);
    const struct file_edit *edit;
    const struct seen_record *seen;
    plan.loader = fix->loader ? fix->loader : plan.loader;
    plan.via = use ? use->path : fix->needs_real_start ? plan.loader : NULL;
    append_all(&plan.variables, &fix->variables);
    LIST_EACH (edit, &fix->edits)
        pretence_add(&plan.words, edit->path, edit->content);
    /* A driver that hangs has a diagnosis of its own, and would cost each attempt the time limit. */
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.verdict == CLUTCH_HUNG && about != &seen->record)
            pretence_add(&plan.words, record_label(&seen->record), NULL);
    const char *mirror = use ? mirror_edits(use, fix, &plan) : NULL;
    struct survey survey = survey_take(&plan);
    remove_mirror(mirror);
    return survey;
}

/* Through another loader, or through Clutch if `use` is NULL. No attempt is made twice. */
static const struct survey *survey_with(struct checkup *checkup, const struct fix *fix,
                                        const struct loader_use *use, const clutch_record *about)
{
    const char *description = keep_format("%s%s%s", fix->command, fix->remark, joined(&fix->variables, " "));
    struct attempt *attempt;
    LIST_EACH (attempt, &checkup->attempts)
        if (attempt->use == use && strcmp(attempt->description, description) == 0)
            return &attempt->survey;
    attempt = allocate(sizeof *attempt);
    *attempt = (struct attempt){description, use, take(checkup, fix, use, about)};
    list_append(&checkup->attempts, attempt);
    return &attempt->survey;
}

/* A variable that the user exports reaches the programs of every loader, which may read it differently. */
static bool does_harm(struct checkup *checkup, const struct fix *fix, const clutch_record *about)
{
    const struct loader_use *use;
    if (is_worse(&checkup->survey, survey_with(checkup, fix, NULL, about)))
        return true;
    LIST_EACH (use, &checkup->patient->loader_uses)
        if (fix->variables.count && !fix->loader && !fix->undo && survey_has_working_device(&use->survey) &&
            is_worse(&use->survey, survey_with(checkup, fix, use, about)))
            return true;
    return false;
}

static const struct seen_record *counterpart(const struct survey *survey, const clutch_record *record)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if (is_same_record(&seen->record, record))
            return seen;
    return NULL;
}

/* Where devices work and none meets the requirements, one more that fails them is no way out. */
static bool is_wrong_kind(const struct checkup *checkup, const struct survey *after)
{
    return survey_has_working_device(&checkup->survey) && !is_satisfied(checkup) &&
           !count_suitable(checkup->patient, after);
}

bool fix_would_cure(struct checkup *checkup, const struct fix *fix, const struct seen_record *driver)
{
    if (!fix || fix->obstacle || checkup->attempts.count >= MOST_ATTEMPTS)
        return false;
    const clutch_record *about = driver ? &driver->record : NULL;
    const struct survey *after = survey_with(checkup, fix, NULL, about);
    const struct seen_record *same = driver ? counterpart(after, about) : NULL;
    bool gains = driver ? same && same->working_count > driver->working_count
                        : loses_device(after, &checkup->survey) && !is_wrong_kind(checkup, after);
    return gains && !does_harm(checkup, fix, about);
}

static bool is_complaint_gone(const struct survey *after, const clutch_record *about)
{
    const struct seen_record *seen = about ? counterpart(after, about) : NULL;
    return !seen ||
           (!seen->record.is_problem && (seen->record.verdict != about->verdict || about->is_problem));
}

/* What a driver does in `after` that none did before, as a sentence; or NULL. */
static const char *news_in(const struct survey *before, const struct survey *after)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &after->records) {
        const clutch_record *record = &seen->record;
        const struct seen_record *old = counterpart(before, record);
        if (record->kind != CLUTCH_KIND_DRIVER || seen->working_count ||
            (!record->is_problem && record->verdict != CLUTCH_LOADED) ||
            (old && strcmp(old->record.reason, record->reason) == 0 &&
             old->device_count == seen->device_count))
            continue;
        return keep_format("then the driver %s %s", record->name,
                           record->is_problem
                               ? keep_format("fails in another way: %.*s", (int)strcspn(record->reason, "\n"),
                                             record->reason)
                           : seen->device_count ? "has a device, on which no kernel runs"
                                                : "loads, but has no device");
    }
    return NULL;
}

static const char *obstacle_to_trying(const struct checkup *checkup, const struct diagnosis *diagnosis,
                                      const struct fix *fix)
{
    if (fix->obstacle)
        return fix->obstacle;
    if (diagnosis->severity == DETAIL && !checkup->patient->is_verbose)
        return "a detail's fix is tried only with --verbose";
    return checkup->attempts.count >= MOST_ATTEMPTS ? "there were too many others to try" : NULL;
}

/* Pasting the fix changes nothing that the command then sets for itself. */
static void check_reach(const struct patient *patient, struct diagnosis *diagnosis)
{
    const char *change;
    LIST_EACH (change, &diagnosis->fix->variables) {
        if (diagnosis->fix->undo || !has_string(&patient->own_variables, name_in(change)))
            continue;
        diagnosis->is_out_of_reach |= diagnosis->is_tried;
        diagnosis->is_tried = false;
        diagnosis->attempt =
            keep_format("the command sets %s for itself, so make the change there", name_in(change));
    }
}

bool try_fix(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal, struct fix *fix)
{
    /* The dynamic linker ignores its variables in a privileged program, but would obey them in the attempt.
     */
    if (!fix || diagnosis->fix ||
        (checkup->patient->is_privileged && starts_with(joined(&fix->variables, " "), "LD_")))
        return diagnosis->fix != NULL;
    const char *attempt = obstacle_to_trying(checkup, diagnosis, fix);
    bool gains = false, is_beside_the_point = false;
    if (!attempt) {
        const struct loader_use *use = diagnosis->loader;
        const struct survey *before = use ? &use->survey : &checkup->survey,
                            *after = survey_with(checkup, fix, fix->loader ? NULL : use, diagnosis->about);
        bool is_about_fault = use || (diagnosis->about && counterpart(before, diagnosis->about));
        is_beside_the_point = loses_device(after, before) && is_wrong_kind(checkup, after);
        gains = loses_device(after, before) && (is_about_fault || !is_beside_the_point);
        bool is_tidied = goal == GOAL_TIDY && is_complaint_gone(after, diagnosis->about);
        const char *news = goal == GOAL_MEND ? news_in(before, after) : NULL;
        if (!(gains || is_tidied || news) || is_worse(before, after) ||
            does_harm(checkup, fix, diagnosis->about) || (fix->loader && count_falls(after)))
            return false;
        diagnosis->is_tried = gains || (is_tidied && survey_has_working_device(after));
        attempt = diagnosis->is_tried
                      ? keep_format("%sa kernel then runs, and no device is lost",
                                    count_falls(after) ? "once no driver crashes, " : "")
                      : keep_format("it is not enough by itself: %s", news ? news : "no device works yet");
    }
    give_fix(diagnosis, fix);
    diagnosis->attempt = attempt;
    diagnosis->may_bring_device = (gains || goal != GOAL_TIDY) && !is_beside_the_point;
    diagnosis->rank = gains && !is_beside_the_point && diagnosis->rank == RANK_FAULT && !diagnosis->loader
                          ? RANK_CAUSE
                          : diagnosis->rank;
    check_reach(checkup->patient, diagnosis);
    return true;
}
