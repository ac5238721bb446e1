/* What counts as success, and the list of diagnoses. */
#include "cli/doctor/checkup.h"
#include "api/api.h"

bool is_requirement(struct span word)
{
    return span_is(word, "gpu") || span_is(word, "cpu") || span_is(word, "accelerator") ||
           span_is(word, "fp64") || (word.length == strlen("3.0") && api_version_number(word.start));
}

static bool meets(const struct seen_device *device, const char *requirements)
{
    unsigned version = api_reported_version(device->version);
    for (struct span word; span_next_word(&requirements, &word);) {
        unsigned needed = api_version_number(word.start);
        if (needed                  ? version < needed
            : span_is(word, "fp64") ? !device->has_fp64
                                    : !span_is(word, device->type))
            return false;
    }
    return device_works(device);
}

unsigned count_suitable(const struct patient *patient, const struct survey *survey)
{
    const struct seen_device *device;
    unsigned count = 0;
    LIST_EACH (device, &survey->devices)
        count += meets(device, patient->requirements);
    return count;
}

bool is_satisfied(const struct checkup *checkup)
{
    return count_suitable(checkup->patient, &checkup->survey) > 0;
}

bool has_way_out(const struct checkup *checkup)
{
    const struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        if (diagnosis->severity == PROBLEM && diagnosis->may_bring_device)
            return true;
    return false;
}

struct diagnosis *diagnose(struct list *diagnoses, enum severity severity, const char *code,
                           const char *subject, const char *cause)
{
    struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, diagnoses)
        if (strcmp(diagnosis->subject, subject) == 0 && strcmp(diagnosis->cause, cause) == 0)
            return diagnosis;
    diagnosis = allocate(sizeof *diagnosis);
    *diagnosis = (struct diagnosis){severity, RANK_FAULT, code, subject, cause, "", .attempt = ""};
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

void give_fix(struct diagnosis *diagnosis, const struct fix *fix)
{
    if (!fix || diagnosis->fix)
        return;
    diagnosis->fix = fix;
    diagnosis->attempt = fix->obstacle ? fix->obstacle : "";
    diagnosis->may_bring_device = true;
    add_remark(diagnosis, fix->remark);
}
