/* Variables that are misspelt, in their name or in their words. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/steps/steps.h"

#include "config/settings.h"

enum { LONGEST_NAME = 48, MOST_SLIPS = 2 };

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

static void check_spelling(struct checkup *checkup, const char *assignment)
{
    const char *name = name_in(assignment), *meant = meant_variable(span_of(name)),
               *value = assignment + strlen(name);
    if (!meant || !*value || strcmp(meant, name) == 0)
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, PROBLEM, "misspelt-variable", name,
                 keep_format("no loader reads this variable; %s was probably meant", meant));
    if (system_variable(meant) ||
        !try_fix(checkup, diagnosis, GOAL_TIDY,
                 fix_also_changing(fix_changing(keep_format("%s%s", meant, value)), name))) {
        add_remark(diagnosis, keep_format(system_variable(meant) ? "%s is set too."
                                                                 : "As %s, its value would lose a device.",
                                          meant));
        try_fix(checkup, diagnosis, GOAL_TIDY, fix_changing(name));
    }
}

void diagnose_spelling(struct checkup *checkup)
{
    struct entries complaints = {0};
    const char *assignment;
    struct list assignments = all_variables(); /* A copy, since each attempt changes the environment. */
    LIST_EACH (assignment, &assignments)
        check_spelling(checkup, assignment);
    settings_read(&complaints);
    ENTRIES_EACH(entry, &complaints)
    if (strcmp(entry->record.name, "OCL_ICD_DEBUG") == 0) /* the child runs without this one */
        try_fix(checkup,
                diagnose_record(checkup, PROBLEM, "bad-setting", &entry->record, entry->record.reason),
                GOAL_TIDY, fix_changing("OCL_ICD_DEBUG"));
}
