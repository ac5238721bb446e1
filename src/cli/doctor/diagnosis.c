#include "cli/doctor/doctor.h"

void diagnose(struct checkup *checkup, enum severity severity, const char *code, const char *subject,
              const char *cause, const char *fix)
{
    struct diagnosis *diagnosis = allocate(sizeof *diagnosis);
    *diagnosis = (struct diagnosis){severity, code, subject, cause, fix};
    list_append(&checkup->diagnoses, diagnosis);
}

const char *fix_by_leaving_out(const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    if (record->kind == CLUTCH_KIND_LAYER)
        return *record->path ? keep_format("mv %s %s", quoted(record->path),
                                           quoted(keep_format("%s.off", record->path)))
                             : "unset OPENCL_LAYERS  # or take this layer out of it";
    if (starts_with(record->origin, "OCL_ICD_")) {
        const char *before = system_variable("OCL_ICD_DISABLE");
        return keep_format("export OCL_ICD_DISABLE=%s",
                           quoted(before ? keep_format("%s,%s", before, record->name) : record->name));
    }
    return keep_format("clutch disable %s", quoted(record->name));
}
