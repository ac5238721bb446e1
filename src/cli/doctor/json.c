/* The report for programs. docs/doctor.md describes its fields, which only ever grow. */
#include "cli/doctor/doctor.h"

#include "base/escape.h"

static void add_string(struct text *out, const char *lead, const char *name, const char *value)
{
    text_format(out, "%s\"%s\": ", lead, name);
    escape_json_string(out, value);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void add_record(struct text *out, const void *item)
{
    const struct seen_record *seen = item;
    const clutch_record *record = &seen->record;
    add_string(out, "", "kind", record_kind_name(record->kind));
    add_string(out, ", ", "name", record->name);
    add_string(out, ", ", "origin", record->origin);
    add_string(out, ", ", "path", record->path);
    add_string(out, ", ", "library", *seen->file ? seen->file : record->library);
    add_string(out, ", ", "verdict", record->verdict_name);
    add_string(out, ", ", "reason", record->reason);
    text_format(out, ", \"problem\": %s, \"start_ms\": ", truth(record->is_problem));
    text_add_thousandths(out, record->start_ns / 1000);
}

static void add_list(struct text *out, const char *name, const struct list *items, int depth,
                     void (*add)(struct text *, const void *))
{
    const void *item;
    text_format(out, ",\n%*s\"%s\": [", depth, "", name);
    LIST_EACH (item, items) {
        text_format(out, "%s\n%*s{", item_at ? "," : "", depth + 2, "");
        add(out, item);
        text_add_char(out, '}');
    }
    text_add_char(out, ']');
}

static void add_device(struct text *out, const void *item)
{
    const struct seen_device *device = item;
    add_string(out, "", "name", device->name);
    add_string(out, ", ", "type", device->type);
    add_string(out, ", ", "version", device->version);
    add_string(out, ", ", "uuid", device->uuid);
    add_string(out, ", ", "pci_address", device->pci_address);
    add_string(out, ", ", "test", device->outcome);
    add_string(out, ", ", "detail", device->detail);
    text_format(out, ", \"fp64\": %s", truth(device->has_fp64));
}

static void add_platform(struct text *out, const void *item)
{
    const struct seen_platform *platform = item;
    add_string(out, "", "name", platform->name);
    add_string(out, ", ", "version", platform->version);
    add_string(out, ", ", "driver", platform->driver->record.name);
    add_list(out, "devices", &platform->devices, 5, add_device);
}

static void add_diagnosis(struct text *out, const void *item)
{
    const struct diagnosis *diagnosis = item;
    add_string(out, "", "severity", diagnosis->severity == PROBLEM ? "problem" : "warning");
    add_string(out, ", ", "code", diagnosis->code);
    add_string(out, ", ", "subject", diagnosis->subject);
    add_string(out, ", ", "cause", diagnosis->cause);
    add_string(out, ", ", "fix", diagnosis->fix ? diagnosis->fix->command : "");
    add_string(out, ", ", "remark", diagnosis->remark);
    text_format(out, ", \"tried\": %s", truth(diagnosis->is_tried));
    add_string(out, ", ", "trial", diagnosis->trial);
    add_string(out, ", ", "undo", diagnosis->fix && diagnosis->fix->undo ? diagnosis->fix->undo : "");
    text_format(out, ", \"clutch_only\": %s, \"minor\": %s",
                truth(diagnosis->fix && diagnosis->fix->needs_clutch), truth(diagnosis->severity == DETAIL));
}

static void add_loader_use(struct text *out, const void *item)
{
    const struct loader_use *use = item;
    add_string(out, "", "user", use->user);
    add_string(out, ", ", "path", use->path);
    add_string(out, ", ", "how", use->how);
    text_format(out, ", \"is_clutch\": %s", truth(use->is_clutch));
    if (use->is_surveyed)
        text_format(out, ", \"working_devices\": %u", survey_count_working(&use->survey));
}

void present_json(const struct checkup *checkup, bool is_ok)
{
    struct text out;
    text_init(&out);
    text_format(&out, "{\n  \"format\": 1,\n  \"version\": \"" CLUTCH_VERSION "\",\n  \"ok\": %s",
                truth(is_ok));
    add_string(&out, ",\n  ", "loader", checkup->patient->plan.loader);
    if (checkup->patient->ending)
        add_string(&out, ",\n  ", "command_ending", checkup->patient->ending);
    add_list(&out, "loader_uses", &checkup->patient->loader_uses, 2, add_loader_use);
    add_list(&out, "records", &checkup->survey.records, 2, add_record);
    add_list(&out, "platforms", &checkup->survey.platforms, 2, add_platform);
    add_list(&out, "diagnoses", &checkup->diagnoses, 2, add_diagnosis);
    printf("%s\n}\n", out.data);
    text_free(&out);
}
