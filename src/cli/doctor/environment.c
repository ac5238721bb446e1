/* Variables that are misspelt, or that hide drivers. */
#include "cli/doctor/doctor.h"

#include "config/settings.h"
#include "discover/locate.h"
#include "discover/search.h"

enum { LONGEST_NAME = 48, MOST_SLIPS = 2 };

static struct checkup *current;

/* How many characters must be added, dropped or changed, whatever their case. */
static unsigned edit_distance(struct span a, const char *b)
{
    unsigned row[LONGEST_NAME + 1] = {0};
    for (unsigned j = 0; j <= a.length; j++)
        row[j] = j;
    for (unsigned i = 1; *b; i++, b++) {
        unsigned diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= a.length; j++) {
            unsigned changed = diagonal + ((a.start[j - 1] | 0x20) != (*b | 0x20));
            unsigned shifted = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < shifted ? changed : shifted;
        }
    }
    return row[a.length];
}

static const char *meant_variable(struct span name)
{
    /* Names that people bring from elsewhere, or from memory. */
    static const char *const confusions[][2] = {{"OPENCL_VENDORS", "OCL_ICD_VENDORS"},
                                                {"OPENCL_ICD_VENDORS", "OCL_ICD_VENDORS"},
                                                {"OCL_VENDORS", "OCL_ICD_VENDORS"},
                                                {"OCL_ICD_PATH", "OCL_ICD_VENDORS"},
                                                {"OCL_ICD_VENDOR_PATH", "OPENCL_VENDOR_PATH"},
                                                {"OCL_ICD_LAYERS", "OPENCL_LAYERS"},
                                                {"OPENCL_ICD_FILENAMES", "OCL_ICD_FILENAMES"},
                                                {"OPENCL_VISIBLE_DEVICES", "OCL_ICD_VISIBLE_DEVICES"}};
    for (size_t i = 0; i < COUNT_OF(confusions); i++)
        if (span_is(name, confusions[i][0]))
            return confusions[i][1];
    const char *best = NULL;
    unsigned fewest = MOST_SLIPS + 1;
    for (size_t i = 0; i < VARIABLE_COUNT && name.length <= LONGEST_NAME; i++) {
        unsigned slips = edit_distance(name, variable_words[i].word);
        if (slips < fewest)
            fewest = slips, best = variable_words[i].word;
    }
    return best;
}

static void check_spelling(const char *assignment)
{
    const char *name = keep_span(assignment, strcspn(assignment, "="));
    const char *meant = meant_variable(span_of(name)), *value = assignment + strlen(name);
    if (meant && *value && strcmp(meant, name) != 0)
        diagnose(current, PROBLEM, "misspelt-variable", name,
                 keep_format("no loader reads this variable; %s was probably meant", meant),
                 keep_format("export %s=%s; unset %s", meant, quoted(value + 1), quoted(name)));
}

static bool is_on_search_path(const struct checkup *checkup, const struct finding *finding)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER &&
            (os_file_stamp(seen->record.path) == os_file_stamp(finding->record.path) ||
             os_file_stamp(seen->file) == os_file_stamp(finding->located)))
            return true;
    return false;
}

static void check_hiding(struct checkup *checkup, enum severity severity)
{
    const char *vendors = settings.values[OCL_ICD_VENDORS],
               *vendor_path = settings.values[OPENCL_VENDOR_PATH];
    struct text hidden;
    text_init(&hidden);
    settings.values[OPENCL_VENDOR_PATH] = NULL;
    search_default_path(&checkup->default_path, checkup->plan.loader);
    locate_all(&checkup->default_path, checkup->plan.loader);
    for (struct finding *finding = checkup->default_path.first; finding; finding = finding->next) {
        if (finding->is_decided)
            continue;
        if (os_file_stamp(finding->located) && os_file_stamp(finding->record.path) &&
            !is_on_search_path(checkup, finding))
            text_format(&hidden, "%s%s", hidden.length ? ", " : "", finding->record.path);
    }
    const char *cause = hidden.length ? keep_format("it hides %s", keep_text(&hidden)) : NULL;
    if (cause && vendors)
        diagnose(checkup, severity, "variable-hides-drivers", "OCL_ICD_VENDORS", cause,
                 keep_format("export OCL_ICD_VENDORS=%s%s",
                             quoted(keep_format("%s%c", vendors, os_list_separator)),
                             vendor_path ? "; unset OPENCL_VENDOR_PATH" : ""))
            ->remark = "The empty element adds the default path.";
    else if (cause && vendor_path)
        diagnose(checkup, severity, "variable-hides-drivers", "OPENCL_VENDOR_PATH", cause,
                 "unset OPENCL_VENDOR_PATH");
}

static unsigned count_devices(const struct survey *survey)
{
    const struct seen_record *seen;
    unsigned count = 0;
    LIST_EACH (seen, &survey->records)
        count += seen->device_count;
    return count;
}

/* Where a driver was loaded, the fault is probably its own, so the variable must be shown to hide a device.
 */
static bool may_hide_devices(const struct checkup *checkup, enum variable filter)
{
    const struct survey_plan plan = {.loader = checkup->plan.loader, .limit_s = checkup->plan.limit_s};
    const char *value = keep_string(settings.values[filter]);
    if (!checkup->survey.platforms.count)
        return true;
    system_set_variable(variable_words[filter].word, NULL);
    struct survey without = survey_take(&plan);
    system_set_variable(variable_words[filter].word, value);
    return count_devices(&without) > count_devices(&checkup->survey);
}

static void check_filters(struct checkup *checkup)
{
    static const enum variable filters[] = {OCL_ICD_SELECT, OCL_ICD_DISABLE, OCL_ICD_VISIBLE_DEVICES};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (settings.values[filters[i]] && may_hide_devices(checkup, filters[i]))
            diagnose(checkup, PROBLEM, "variable-hides-drivers", variable_words[filters[i]].word,
                     keep_format("it is set to %s, and no device that is left works",
                                 quoted(settings.values[filters[i]])),
                     keep_format("unset %s", variable_words[filters[i]].word));
}

void diagnose_environment(struct checkup *checkup)
{
    struct findings complaints = {0};
    bool has_device = survey_has_working_device(&checkup->survey);
    current = checkup;
    os_each_variable(check_spelling);
    settings_read(&complaints);
    for (const struct finding *finding = complaints.first; finding; finding = finding->next)
        if (strcmp(finding->record.name, "OCL_ICD_DEBUG") == 0) /* the child runs without this one */
            diagnose(checkup, PROBLEM, "bad-setting", finding->record.name, finding->record.reason,
                     "unset OCL_ICD_DEBUG");
    check_hiding(checkup, has_device ? WARNING : PROBLEM);
    if (!has_device)
        check_filters(checkup);
}
