/* The doctor's report and the quick table, for people. */
#include "cli/doctor/report/report.h"

enum colour { BOLD = 1, RED = 31, GREEN = 32, YELLOW = 33, PLAIN = 0 };

static const char *coloured(enum colour colour, const char *text)
{
    const char *terminal = system_variable("TERM");
    bool is_wanted = system_is_terminal(stdout) && !system_variable("NO_COLOR") && terminal &&
                     strcmp(terminal, "dumb") != 0;
    return is_wanted && colour != PLAIN ? keep_format("\x1b[%dm%s\x1b[0m", (int)colour, text) : text;
}

/* Later lines get a bar, so that a driver's text cannot pass for ours. */
static void print_lines(const char *lead, const char *text)
{
    struct span line;
    const char *trimmed =
        keep_span(text, span_trim(span_of(text)).length + (size_t)(span_trim(span_of(text)).start - text));
    for (bool is_first = true; span_next(&trimmed, '\n', &line); is_first = false)
        printf("%s%s\n", is_first ? lead : "      | ", printable(keep_span(line.start, line.length)));
}

static const char *first_line(const char *text)
{
    return printable(keep_span(text, strcspn(text, "\n")));
}

static void print_record(const struct seen_record *seen)
{
    const clutch_record *record = &seen->record;
    if (record->kind == CLUTCH_KIND_FOLDER) {
        printf("  %s (%s): %s\n", printable(record->path), record->origin,
               coloured(record->is_problem ? RED : PLAIN, record->reason));
        return;
    }
    enum colour colour = record->is_problem ? RED : record->verdict == CLUTCH_LOADED ? GREEN : PLAIN;
    bool is_in_folder = os_file_kind(path_folder(record->path)) == OS_FOLDER && !path_is_bare(record->path);
    printf("  %s%s", is_in_folder ? "  " : "", printable(record_label(record)));
    if (!is_in_folder)
        printf(" (%s)", record->origin);
    bool is_absent_as_expected = record->verdict == CLUTCH_MISSING_LIBRARY && !record->is_problem;
    printf(": %s", is_absent_as_expected ? "not installed" : coloured(colour, record->verdict_name));
    if (record->verdict == CLUTCH_LOADED)
        printf(", %s, from %s", printable(record->reason), printable(seen->file));
    else if (!is_absent_as_expected)
        printf(" (%s)", first_line(record->reason));
    printf("\n");
}

static void print_records(const struct survey *survey, const char *title, bool of_layers)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records) {
        if (seen->record.kind == CLUTCH_KIND_SETTING || (seen->record.kind == CLUTCH_KIND_LAYER) != of_layers)
            continue;
        if (title)
            printf("\n%s\n", coloured(BOLD, title));
        title = NULL;
        print_record(seen);
    }
}

/* "OpenCL 3.0 PoCL ..." is "3.0". */
static const char *short_version(const char *version)
{
    version += starts_with(version, "OpenCL ") ? strlen("OpenCL ") : 0;
    return printable(keep_span(version, strcspn(version, " ")));
}

static void print_platforms(const struct survey *survey, bool is_short)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    printf("\n%s\n%s", coloured(BOLD, "Platforms"), survey->platforms.count ? "" : "  none\n");
    LIST_EACH (platform, &survey->platforms) {
        if (is_short && !platform->devices.count)
            continue;
        printf("  %u: %s, OpenCL %s (driver %s)\n", (unsigned)platform_at, printable(platform->name),
               short_version(platform->version), printable(platform->driver->record.name));
        LIST_EACH (device, &platform->devices)
            printf("       %s: %s, OpenCL %s, %s: %s\n", printable(device->name), device->type,
                   short_version(device->version), device->has_fp64 ? "fp64" : "no fp64",
                   device_works(device) ? coloured(GREEN, "works") : coloured(RED, device->outcome));
    }
}

static const char *reach_of(const struct patient *patient, const struct fix *fix)
{
    const struct loader_use *use;
    LIST_EACH (use, &patient->loader_uses)
        if (!use->is_clutch)
            return keep_format("only programs on Clutch%s, and so not those that use %s",
                               fix->undo ? " of this user" : "", use->path);
    return fix->undo ? "only this user's programs on Clutch" : "only programs on Clutch";
}

static void print_diagnosis(const struct patient *patient, const struct diagnosis *diagnosis)
{
    static const char *const titles[] = {
        [PROBLEM] = "Problem:", [WARNING] = "Warning:", [DETAIL] = "Detail:"};
    static const enum colour colours[] = {[PROBLEM] = RED, [WARNING] = YELLOW, [DETAIL] = PLAIN};
    const struct fix *fix = diagnosis->fix;
    printf("\n%s %s [%s]\n", coloured(colours[diagnosis->severity], titles[diagnosis->severity]),
           printable(diagnosis->subject), diagnosis->code);
    print_lines("  Cause: ", diagnosis->cause);
    if (fix && *fix->command) {
        print_lines("  Fix:   ", fix->command);
        print_lines("  Tried: ",
                    keep_format("%s; %s", diagnosis->is_tried ? "yes" : "no", diagnosis->attempt));
        if (fix->needs_clutch)
            print_lines("  Reach: ", reach_of(patient, fix));
    }
    if (*diagnosis->remark)
        print_lines("  Note:  ", diagnosis->remark);
}

static void print_use(const struct loader_use *use)
{
    unsigned count = survey_count_working(&use->survey);
    printf("%s loads %s (%s), which is %s%s\n", printable(use->user), printable(use->path), use->how,
           use->is_clutch ? "Clutch" : coloured(YELLOW, "not Clutch"),
           use->is_surveyed ? keep_format("; %u device%s on it", count, count == 1 ? " works" : "s work")
                            : "");
}

/* The search path is shown only where it may explain something. */
void present_text(const struct checkup *checkup, const char *conclusion)
{
    const struct patient *patient = checkup->patient;
    const struct diagnosis *diagnosis = list_at(&checkup->diagnoses, 0);
    const struct loader_use *use;
    bool is_short =
        !patient->is_verbose && is_satisfied(checkup) && (!diagnosis || diagnosis->severity != PROBLEM);
    printf("Clutch " CLUTCH_VERSION ", %s\n", printable(patient->plan.loader));
    if (patient->ending)
        printf("The command %s.\n", patient->ending);
    LIST_EACH (use, &patient->loader_uses)
        print_use(use);
    if (!is_short) {
        print_records(&checkup->survey, "Search path", false);
        print_records(&checkup->survey, "Layers", true);
    }
    print_platforms(&checkup->survey, is_short);
    LIST_EACH (diagnosis, &checkup->diagnoses)
        if (diagnosis->severity != DETAIL || patient->is_verbose)
            print_diagnosis(patient, diagnosis);
    printf("\n%s\n", coloured(BOLD, printable(conclusion)));
}

enum { COLUMNS = 7 };

static void add_row(struct list *rows, const char *const cells[COLUMNS])
{
    list_append(rows, memcpy(allocate(COLUMNS * sizeof *cells), cells, COLUMNS * sizeof *cells));
}

static void add_driver_row(struct list *rows, const struct seen_record *driver, const char *platform,
                           const struct seen_device *device)
{
    add_row(rows,
            (const char *[]){printable(driver->record.name),
                             keep_format("%u ms", (unsigned)((driver->record.start_ns + 500000) / 1000000)),
                             platform, device ? printable(device->name) : "-", device ? device->type : "-",
                             device ? short_version(device->version) : "-",
                             !device            ? "-"
                             : device->has_fp64 ? "yes"
                                                : "no"});
}

void present_table(const struct survey *survey)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    const struct seen_record *seen;
    const char *const *row;
    struct list rows = {.capacity = 0};
    size_t widths[COLUMNS] = {0};
    add_row(&rows, (const char *[]){"DRIVER", "START", "PLATFORM", "DEVICE", "TYPE", "OPENCL", "FP64"});
    LIST_EACH (platform, &survey->platforms) {
        if (!platform->devices.count)
            add_driver_row(&rows, platform->driver, printable(platform->name), NULL);
        LIST_EACH (device, &platform->devices)
            add_driver_row(&rows, platform->driver, printable(platform->name), device);
    }
    LIST_EACH (seen, &survey->records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER && seen->record.is_problem &&
            !seen->record.platform_count)
            add_driver_row(&rows, seen, keep_format("(%s)", seen->record.verdict_name), NULL);
    LIST_EACH (row, &rows)
        for (size_t i = 0; i < COLUMNS; i++)
            widths[i] = strlen(row[i]) > widths[i] ? strlen(row[i]) : widths[i];
    LIST_EACH (row, &rows)
        for (size_t i = 0; i < COLUMNS; i++)
            printf("%-*s%s", i + 1 < COLUMNS ? (int)widths[i] : 0, row[i], i + 1 < COLUMNS ? "  " : "\n");
}
