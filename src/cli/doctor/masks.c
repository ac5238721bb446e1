/* Drivers whose own variables hide all their devices. */
#include "cli/doctor/doctor.h"

static const char *const masks[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                    "ZE_AFFINITY_MASK"};
static const char *values[COUNT_OF(masks)];

/* An empty value counts: that is the usual way to hide everything. */
static void note_value(const char *assignment)
{
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        if (starts_with(assignment, masks[i]) && assignment[strlen(masks[i])] == '=')
            values[i] = keep_string(assignment + strlen(masks[i]) + 1);
}

/* No kernel is run, since a hidden device may be someone else's. */
static bool lists_a_device(const struct checkup *checkup, const struct seen_record *driver)
{
    struct survey survey = survey_only(&checkup->plan, false, driver, NULL);
    const struct seen_record *seen = survey_record(&survey, driver->id);
    return seen && seen->device_count;
}

/* Starts without any, and puts back those that do no harm. */
static void find_guilty(const struct checkup *checkup, const struct seen_record *driver, struct text *names)
{
    bool is_any_set = false;
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        is_any_set |= values[i] != NULL;
        system_set_variable(masks[i], NULL);
    }
    if (!is_any_set || !lists_a_device(checkup, driver))
        return;
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        system_set_variable(masks[i], values[i]);
        if (values[i] && !lists_a_device(checkup, driver)) {
            system_set_variable(masks[i], NULL);
            text_format(names, "%s%s", names->length ? " " : "", masks[i]);
        }
    }
}

bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver)
{
    struct text guilty;
    text_init(&guilty);
    os_each_variable(note_value);
    find_guilty(checkup, driver, &guilty);
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        system_set_variable(masks[i], values[i]);
    const char *names = keep_text(&guilty);
    if (!*names)
        return false;
    checkup->has_masked_gpu = true;
    diagnose(
        checkup, PROBLEM, "variable-hides-drivers", names,
        keep_format("the driver %s has a device without this setting, and none with it", driver->record.name),
        keep_format("unset %s", names))
        ->remark = "If a batch system has set it, ask for a GPU in the job instead.";
    return true;
}
