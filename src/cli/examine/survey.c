#include "cli/examine/survey.h"

#include "cli/examine/transcript.h"

enum { MOST_ROUNDS = 256 };

static const char *describe_end(const struct transcript *ended)
{
    const char *what = ended->end.end == OS_TRIAL_HUNG ? keep_format("hung for %u s", ended->limit_s)
                       : ended->end.end == OS_TRIAL_SIGNALLED
                           ? keep_format("crashed with %s", os_signal_name(ended->end.detail))
                           : keep_format("ended the process with status %u", ended->end.detail);
    return keep_format("it %s while %s%s%s", what, ended->phrase, *ended->last_words ? "\nIt printed: " : "",
                       ended->last_words);
}

static struct seen_device *device_of(const struct survey *survey, const struct seen_record *driver,
                                     int number)
{
    struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (device->driver == driver && number-- == 0)
            return device;
    return NULL;
}

static void enter_ending(const struct survey *survey, const struct transcript *ended)
{
    struct seen_record *seen = survey_record(survey, ended->id);
    struct seen_device *device = seen && ended->device >= 0 ? device_of(survey, seen, ended->device) : NULL;
    clutch_verdict verdict = ended->end.end == OS_TRIAL_HUNG ? CLUTCH_HUNG : CLUTCH_CRASHED;
    if (device) {
        device->outcome = verdict_name(verdict);
        device->detail = describe_end(ended);
    } else if (seen && ended->device < 0) {
        seen->record.verdict = verdict;
        seen->record.verdict_name = verdict_name(verdict);
        seen->record.is_problem = CL_TRUE;
        seen->record.reason = describe_end(ended);
    }
}

static void count_devices(const struct survey *survey)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices) {
        device->driver->device_count++;
        device->driver->working_count += device_works(device);
    }
}

struct survey_plan survey_plan_like(const struct survey_plan *plan)
{
    struct survey_plan copy = {.loader = plan->loader,
                               .via = plan->via,
                               .tests_kernels = plan->tests_kernels,
                               .limit_s = plan->limit_s};
    append_all(&copy.words, &plan->words);
    append_all(&copy.variables, &plan->variables);
    append_all(&copy.shared, &plan->shared);
    return copy;
}

struct survey survey_take(const struct survey_plan *plan)
{
    struct list endings = {.capacity = 0}, exclusions = {.capacity = 0};
    for (;;) {
        struct transcript *transcript = allocate(sizeof *transcript);
        *transcript = transcript_take(plan, &exclusions);
        if (transcript->survey.failure)
            return transcript->survey;
        if (transcript->is_complete) {
            const struct transcript *ended;
            LIST_EACH (ended, &endings)
                enter_ending(&transcript->survey, ended);
            count_devices(&transcript->survey);
            return transcript->survey;
        }
        if (transcript->id < 0 || endings.count == MOST_ROUNDS)
            return (struct survey){.failure = keep_format("the child process failed outside any driver: %s",
                                                          describe_end(transcript))};
        list_append(&endings, transcript);
        list_append(&exclusions, transcript->device < 0
                                     ? keep_format("skip=%d", transcript->id)
                                     : keep_format("spare=%d:%d", transcript->id, transcript->device));
    }
}

struct survey survey_only(const struct survey_plan *like, bool tests_kernels, const struct seen_record *first,
                          const struct seen_record *second)
{
    struct survey_plan plan = survey_plan_like(like);
    plan.tests_kernels = tests_kernels;
    list_append(&plan.words, keep_format("only=%d", first->id));
    if (second)
        list_append(&plan.words, keep_format("only=%d", second->id));
    return survey_take(&plan);
}

static void copy_properties(const struct survey *to, const struct survey *from,
                            const struct seen_record *driver)
{
    const struct seen_record *same = survey_record(from, driver->id);
    for (int number = 0; number < (int)driver->device_count; number++) {
        struct seen_device *device = device_of(to, driver, number);
        const struct seen_device *described = device_of(from, same, number);
        if (described && strcmp(described->name, device->name) == 0)
            append_all(&device->properties, &described->properties);
    }
}

void survey_add_properties(const struct survey *survey, const struct survey_plan *like)
{
    struct survey_plan plan = survey_plan_like(like);
    const struct seen_record *seen;
    if (!survey->devices.count)
        return;
    plan.tests_kernels = false;
    list_append(&plan.words, "properties");
    LIST_EACH (seen, &survey->records)
        if (has_fallen(seen))
            list_append(&plan.words, keep_format("skip=%d", seen->id));
    struct survey described = survey_take(&plan);
    LIST_EACH (seen, &survey->records)
        copy_properties(survey, &described, seen);
}
