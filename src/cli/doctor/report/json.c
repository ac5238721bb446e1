/* The report for programs. docs/doctor.md describes its fields, which only ever grow. */
#include "cli/doctor/report/report.h"

#include "base/json_writer.h"

static void put_objects(struct json_writer *json, const char *key, const struct list *items,
                        void (*put_members)(struct json_writer *, const void *))
{
    const void *item;
    json_begin_array(json, key);
    LIST_EACH (item, items) {
        json_begin_object(json, NULL);
        put_members(json, item);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_record(struct json_writer *json, const void *item)
{
    const struct seen_record *seen = item;
    const clutch_record *record = &seen->record;
    json_put_string(json, "kind", record_kind_name(record->kind));
    json_put_string(json, "name", record->name);
    json_put_string(json, "origin", record->origin);
    json_put_string(json, "path", record->path);
    json_put_string(json, "library", *seen->file ? seen->file : record->library);
    json_put_string(json, "verdict", record->verdict_name);
    json_put_string(json, "reason", record->reason);
    json_put_bool(json, "problem", record->is_problem);
    json_put_decimal(json, "start_ms", (int64_t)(record->start_ns / 1000), 3);
}

static void put_device(struct json_writer *json, const void *item)
{
    const struct seen_device *device = item;
    const struct seen_property *property;
    json_put_string(json, "name", device->name);
    json_put_string(json, "type", device->type);
    json_put_string(json, "version", device->version);
    json_put_string(json, "uuid", device->uuid);
    json_put_string(json, "pci_address", device->pci_address);
    json_put_string(json, "test", device->outcome);
    json_put_string(json, "detail", device->detail);
    json_put_bool(json, "fp64", device->has_fp64);
    json_begin_object(json, "properties");
    LIST_EACH (property, &device->properties)
        json_put_raw(json, property->name, property->json);
    json_end_object(json);
}

static void put_platform(struct json_writer *json, const void *item)
{
    const struct seen_platform *platform = item;
    json_put_string(json, "name", platform->name);
    json_put_string(json, "version", platform->version);
    json_put_string(json, "driver", platform->driver->record.name);
    put_objects(json, "devices", &platform->devices, put_device);
}

static void put_diagnosis(struct json_writer *json, const void *item)
{
    const struct diagnosis *diagnosis = item;
    const struct fix *fix = diagnosis->fix;
    json_put_string(json, "severity", diagnosis->severity == PROBLEM ? "problem" : "warning");
    json_put_string(json, "code", diagnosis->code);
    json_put_string(json, "subject", diagnosis->subject);
    json_put_string(json, "cause", diagnosis->cause);
    json_put_string(json, "fix", fix ? fix->command : "");
    json_put_string(json, "remark", diagnosis->remark);
    json_put_bool(json, "tried", diagnosis->is_tried);
    json_put_string(json, "trial", diagnosis->attempt);
    json_put_string(json, "undo", fix && fix->undo ? fix->undo : "");
    json_put_bool(json, "clutch_only", fix && fix->needs_clutch);
    json_put_bool(json, "minor", diagnosis->severity == DETAIL);
}

static void put_loader_use(struct json_writer *json, const void *item)
{
    const struct loader_use *use = item;
    json_put_string(json, "user", use->user);
    json_put_string(json, "path", use->path);
    json_put_string(json, "how", use->how);
    json_put_bool(json, "is_clutch", use->is_clutch);
    if (use->is_surveyed)
        json_put_unsigned(json, "working_devices", survey_count_working(&use->survey));
}

void present_json(const struct checkup *checkup, bool is_ok)
{
    const struct patient *patient = checkup->patient;
    struct text out;
    struct json_writer json = {.out = &out, .style = JSON_ROOMY};
    survey_add_properties(&checkup->survey, &patient->plan);
    text_init(&out);
    json_begin_object(&json, NULL);
    json_put_unsigned(&json, "format", 1);
    json_put_string(&json, "version", CLUTCH_VERSION);
    json_put_bool(&json, "ok", is_ok);
    json_put_string(&json, "loader", patient->plan.loader);
    if (patient->ending)
        json_put_string(&json, "command_ending", patient->ending);
    put_objects(&json, "loader_uses", &patient->loader_uses, put_loader_use);
    put_objects(&json, "records", &checkup->survey.records, put_record);
    put_objects(&json, "platforms", &checkup->survey.platforms, put_platform);
    put_objects(&json, "diagnoses", &checkup->diagnoses, put_diagnosis);
    json_end_object(&json);
    puts(out.data);
    text_free(&out);
}
