#include "record/report.h"

#include "base/keep.h"
#include "record/log.h"

static bool is_logged(const clutch_record *record)
{
    return log_wants(LOG_DISCOVERY | (record->is_problem ? LOG_PROBLEMS : 0));
}

static void log_record(const clutch_record *record, const char *event)
{
    const struct log_field fields[] = {
        {"kind", record_kind_name(record->kind), 0},
        {"verdict", record->verdict_name, 0},
        {"name", record->name, 0},
        {"origin", record->origin, 0},
        {"path", record->path, 0},
        {"library", record->library, 0},
        {"reason", record->reason, 0},
        {"platforms", NULL, record->platform_count},
    };
    bool names_both = *record->path && *record->library;
    log_event(event, fields, COUNT_OF(fields), "%s %s%s%s (%s): %s: %s", record_kind_name(record->kind),
              record_label(record), names_both ? " -> " : "", names_both ? record->library : "",
              record->origin, record->verdict_name, record->reason);
}

void report_publish(struct list *records, const struct entry *entry)
{
    list_append(records, &entry->record);
    if (is_logged(&entry->record))
        log_record(&entry->record, entry->record.is_problem ? "problem" : "discovery");
}

void report_no_platform(const struct list *records)
{
    static atomic_bool is_said;
    if (!log_wants(LOG_PROBLEMS | LOG_DISCOVERY | LOG_ERRORS | LOG_CALLS) || atomic_exchange(&is_said, true))
        return;
    /* With no platform, even what was skipped on purpose may be the cause. */
    const clutch_record *record;
    LIST_EACH (record, records)
        if (!is_logged(record) && record->kind != CLUTCH_KIND_LAYER)
            log_record(record, record->is_problem ? "problem" : "discovery");
    log_message("problem", "no OpenCL platform was found%s; `clutch doctor` suggests fixes",
                keep_ran_out() ? ", and memory ran out" : "");
}
