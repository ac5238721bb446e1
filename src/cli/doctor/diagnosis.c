#include "cli/doctor/doctor.h"

struct diagnosis *diagnose(struct checkup *checkup, enum severity severity, const char *code,
                           const char *subject, const char *cause, const char *fix)
{
    struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        if (strcmp(diagnosis->subject, subject) == 0 && strcmp(diagnosis->cause, cause) == 0)
            return diagnosis;
    diagnosis = allocate(sizeof *diagnosis);
    *diagnosis = (struct diagnosis){severity, code, subject, cause, fix, ""};
    list_append(&checkup->diagnoses, diagnosis);
    return diagnosis;
}

const char *fix_by_renaming(const char *file)
{
    return keep_format("mv -i %s %s", quoted(file), quoted(keep_format("%s.off", file)));
}

static const char *setting(const char *variable, const struct list *elements)
{
    const char *value = joined(elements, keep_span(&os_list_separator, 1));
    return *value ? keep_format("export %s=%s", variable, quoted(value)) : keep_format("unset %s", variable);
}

const char *fix_by_editing(const char *variable, const struct list *dead, const char *element,
                           const char *better)
{
    struct list kept = {.capacity = 0};
    struct span span;
    for (const char *list = system_variable(variable); span_next(&list, os_list_separator, &span);) {
        const char *text = keep_span(span.start, span.length);
        if (better && strcmp(text, element) == 0)
            list_append(&kept, better);
        else if (strcmp(text, element) != 0 && !(dead && has_string(dead, text)))
            list_append(&kept, text);
    }
    return setting(variable, &kept);
}

const char *fix_by_leaving_out(const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    if (record->kind == CLUTCH_KIND_LAYER)
        return *record->path ? fix_by_renaming(record->path)
                             : fix_by_editing("OPENCL_LAYERS", NULL, record->library, NULL);
    if (seen->origin == ORIGIN_VENDORS || seen->origin == ORIGIN_FILENAMES) {
        const char *before = system_variable("OCL_ICD_DISABLE");
        return keep_format("export OCL_ICD_DISABLE=%s",
                           quoted(before ? keep_format("%s,%s", before, record->name) : record->name));
    }
    return keep_format("clutch disable %s", quoted(record->name));
}

/* Disabling goes by name, so it would also take a namesake that works. */
const char *fix_by_sparing(const struct checkup *checkup, const struct seen_record *seen)
{
    const struct seen_record *other;
    if (seen->record.kind != CLUTCH_KIND_DRIVER)
        return fix_by_leaving_out(seen);
    LIST_EACH (other, &checkup->survey.records)
        if (other != seen && other->working_count && strcmp(other->record.name, seen->record.name) == 0)
            return *seen->record.path ? fix_by_renaming(seen->record.path) : "";
    bool is_bundled = strcmp(path_leaf(path_folder(seen->record.path)), "icd-vendors") == 0;
    return is_only_driver_of_a_gpu(&checkup->survey, seen) ||
                   (is_bundled && !survey_has_working_device(&checkup->survey))
               ? ""
               : fix_by_leaving_out(seen);
}
