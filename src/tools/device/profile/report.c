#include "tools/device/profile/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDEST_NAME = 40 };

#define ROW_FORMAT "%6s %9s %9s %9s %9s  %-*s"

/* Floating-point formats are avoided, since the host program's locale would change them. */
static struct figure figure_in_units(uint64_t amount, const char *const units[4])
{
    struct figure figure;
    uint64_t scale = 1;
    unsigned unit = 0;
    for (; unit < 3 && amount / scale >= 1000; unit++)
        scale *= 1000;
    uint64_t whole = amount / scale;
    if (!unit || whole >= 100)
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 " %s", whole, units[unit]);
    else
        snprintf(figure.text, sizeof figure.text, "%u.%0*u %s", (unsigned)whole, whole < 10 ? 2 : 1,
                 (unsigned)(amount % scale / (scale / (whole < 10 ? 100 : 10))), units[unit]);
    return figure;
}

struct figure figure_of_time(uint64_t time_ns)
{
    return figure_in_units(time_ns, (const char *const[]){"ns", "us", "ms", "s"});
}

struct figure figure_of_bytes(uint64_t bytes)
{
    return figure_in_units(bytes, (const char *const[]){"B", "kB", "MB", "GB"});
}

struct figure figure_of_share(uint64_t part, uint64_t whole)
{
    struct figure figure;
    uint64_t thousandths = whole ? (uint64_t)(((double)part * 2000 / (double)whole + 1) / 2) : 0;
    snprintf(figure.text, sizeof figure.text, "%" PRIu64 ".%u%%", thousandths / 10,
             (unsigned)(thousandths % 10));
    return figure;
}

struct figure figure_of_sizes(const uint64_t sizes[3], uint64_t dimensions)
{
    struct figure figure = {""};
    for (size_t i = 0, at = 0; i < 3 && i < dimensions && sizes[0]; i++)
        at +=
            (size_t)snprintf(figure.text + at, sizeof figure.text - at, "%s%" PRIu64, i ? "x" : "", sizes[i]);
    return figure;
}

struct figure figure_of_program(struct build_id program)
{
    struct figure figure = {""};
    if (program.source)
        snprintf(figure.text, sizeof figure.text, "%016" PRIx64 "-%08" PRIx32, program.source,
                 (uint32_t)program.options);
    return figure;
}

struct report {
    const struct ledger *ledger;
    const struct report_reader *reader;
    const struct entry **sorted;
    struct text line, details;
};

/* Hands on the line, and starts another. */
static void emit(struct report *report, const char *event, const struct entry *entry,
                 const struct log_field *fields, size_t count)
{
    report->reader->take(&(struct report_event){event, report->line.data, entry, fields, count},
                         report->reader->context);
    text_truncate(&report->line, 0);
}

static const char *shown_name(const struct report *report, const char *name)
{
    return report->reader->demangle ? report->reader->demangle(name) : name;
}

static uint64_t time_of(const struct entry *entry)
{
    return entry->kind == ENTRY_ROW ? entry->row.times.total_ns : entry->build.time_ns;
}

static int by_time(const void *first, const void *second)
{
    const struct entry *one = *(const struct entry *const *)first,
                       *other = *(const struct entry *const *)second;
    return time_of(one) != time_of(other) ? (time_of(one) < time_of(other) ? 1 : -1)
                                          : strcmp(one->name, other->name);
}

static size_t sort_entries(struct report *report, enum entry_kind kind, uint64_t owner)
{
    const struct entry *entry;
    size_t count = 0;
    for (size_t at = 0; (entry = ledger_next(report->ledger, kind, &at));)
        if (entry->owner == owner)
            report->sorted[count++] = entry;
    qsort((void *)report->sorted, count, sizeof *report->sorted, by_time);
    report->sorted[count] = NULL;
    return count;
}

static uint64_t bytes_per_second(const struct row *row)
{
    double rate = row->times.total_ns ? (double)row->timed_bytes * 1e9 / (double)row->times.total_ns : 0;
    return row->kind != ROW_TRANSFER ? 0 : rate < (double)INT64_MAX ? (uint64_t)rate : INT64_MAX;
}

static void add_count(struct text *out, uint64_t count, const char *what)
{
    if (count)
        text_format(out, "%s%" PRIu64 " %s", out->length ? ", " : "", count, what);
}

static bool shares_name(const struct report *report, const struct entry *entry)
{
    const struct entry **other = report->sorted;
    while (*other && (*other == entry || strcmp((*other)->name, entry->name) != 0))
        other++;
    return *other != NULL;
}

static void find_details(struct report *report, const struct entry *entry, const char *global,
                         const char *local)
{
    const struct row *row = &entry->row;
    struct text *out = &report->details;
    text_truncate(out, 0);
    if (*global)
        text_format(out, "%s%s%s%s", global, *local ? " / " : "", local,
                    row->sizes_vary ? " and others" : "");
    if (row->bytes)
        text_add(out, figure_of_bytes(row->bytes).text);
    if (bytes_per_second(row))
        text_format(out, " at %s/s", figure_of_bytes(bytes_per_second(row)).text);
    add_count(out, row->untimed, "without a time");
    add_count(out, row->failed, "failed");
    add_count(out, row_unfinished(row), "unfinished");
    if (row->program.source && shares_name(report, entry))
        text_format(out, "%sprogram %s", out->length ? ", " : "", figure_of_program(row->program).text);
}

/* The details of a row with a long name go on a line of their own, so that they stay in their column. */
static void report_row(struct report *report, const char *device, const struct entry *entry, uint64_t all_ns,
                       int width)
{
    const struct row *row = &entry->row;
    const struct times *times = &row->times;
    const struct figure global = figure_of_sizes(row->size.global, row->size.dimensions),
                        local = figure_of_sizes(row->size.local, row->size.dimensions),
                        program = figure_of_program(row->program);
    const char *name = shown_name(report, entry->name);
    const bool is_kernel = row->kind == ROW_KERNEL;
    const uint64_t count = times->count + row->untimed;
    struct figure counted,
        figures[] = {figure_of_share(times->total_ns, all_ns), figure_of_time(times->total_ns),
                     figure_of_time(times_mean_ns(times)), figure_of_time(times->worst_ns)};
    snprintf(counted.text, sizeof counted.text, "%" PRIu64, count);
    for (size_t i = 0; !times->count && i < COUNT_OF(figures); i++)
        figures[i] = (struct figure){"-"};
    find_details(report, entry, global.text, local.text);
    const bool has_details = report->details.length, has_room = has_details && strlen(name) <= WIDEST_NAME;
    text_format(&report->line, ROW_FORMAT "%s%s", figures[0].text, figures[1].text, counted.text,
                figures[2].text, figures[3].text, has_room ? width : 0, name, has_room ? "  " : "",
                has_room ? report->details.data : "");
    const struct log_field fields[] = {
        {"device", device, 0},
        {is_kernel ? "kernel" : "command", entry->name, 0},
        {"count", NULL, count},
        {"time_ns", NULL, times->total_ns},
        {"mean_ns", NULL, times_mean_ns(times)},
        {"best_ns", NULL, times->best_ns},
        {"worst_ns", NULL, times->worst_ns},
        {"deviation_ns", NULL, times_deviation_ns(times)},
        {"untimed", NULL, row->untimed},
        {"failed", NULL, row->failed},
        {"unfinished", NULL, row_unfinished(row)},
        is_kernel ? (struct log_field){"global_size", global.text, 0}
                  : (struct log_field){"bytes", NULL, row->bytes},
        is_kernel ? (struct log_field){"local_size", local.text, 0}
                  : (struct log_field){"bytes_per_second", NULL, bytes_per_second(row)},
        {"program", program.text, 0},
    };
    emit(report, ROW_EVENT, entry, fields, COUNT_OF(fields) - !is_kernel);
    if (has_details && !has_room) {
        text_format(&report->line, ROW_FORMAT "  %s", "", "", "", "", "", width, "", report->details.data);
        emit(report, ROW_EVENT, entry, NULL, 0);
    }
}

bool report_knows_idle(const struct ledger *ledger, const struct entry *device)
{
    const struct entry *row;
    for (size_t at = 0; (row = ledger_next(ledger, ENTRY_ROW, &at));)
        if (row->owner == device->key && row->row.untimed)
            return false;
    return !ledger_next(ledger, ENTRY_UNSEEN, &(size_t){0});
}

static void report_use(struct report *report, const struct entry *entry, const struct row *sum)
{
    const struct device_figures *device = &entry->device;
    const uint64_t idle_ns = device->span_ns > device->busy_ns ? device->span_ns - device->busy_ns : 0;
    const bool knows_idle = report_knows_idle(report->ledger, entry);
    text_format(&report->line, "%s: ", entry->name);
    if (!sum->times.count)
        text_add(&report->line,
                 sum->untimed ? "its driver's times are missing or useless, so commands are only counted"
                              : "no command has ended");
    else if (knows_idle)
        text_format(&report->line, "busy for %s of %s, idle %s",
                    figure_of_time(device->span_ns - idle_ns).text, figure_of_time(device->span_ns).text,
                    figure_of_share(idle_ns, device->span_ns).text);
    else
        text_format(&report->line, "busy for at least %s", figure_of_time(device->span_ns - idle_ns).text);
    const struct log_field fields[] = {
        {"device", entry->name, 0},
        {"busy_ns", NULL, device->span_ns - idle_ns},
        {"idle_ns", NULL, knows_idle ? idle_ns : 0},
        {"idle_after_waits_ns", NULL, knows_idle ? device->stalled_ns : 0},
        {"timed", NULL, sum->times.count},
        {"untimed", NULL, sum->untimed},
    };
    emit(report, DEVICE_EVENT, entry, fields, COUNT_OF(fields));
}

static void report_device(struct report *report, const struct entry *device)
{
    struct row sum = {.enqueued = 0};
    size_t count = sort_entries(report, ENTRY_ROW, device->key), width = strlen("kernel or command");
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = report->sorted[i];
        const size_t length = strlen(shown_name(report, entry->name));
        sum.times.count += entry->row.times.count;
        sum.times.total_ns += entry->row.times.total_ns;
        sum.untimed += entry->row.untimed;
        if (length > width && length <= WIDEST_NAME)
            width = length;
    }
    report_use(report, device, &sum);
    text_format(&report->line, ROW_FORMAT "  work size or bytes", "share", "time", "count", "mean", "worst",
                (int)width, "kernel or command");
    emit(report, ROW_EVENT, NULL, NULL, 0);
    for (size_t i = 0; i < count; i++)
        report_row(report, device->name, report->sorted[i], sum.times.total_ns, (int)width);
}

/* A mangled name is of use only whole, as the kernel's row has it. */
const char *report_first_kernel(const struct ledger *ledger, const struct build_figures *build)
{
    const struct entry *row = NULL;
    if (strlen(build->kernel) == sizeof build->kernel - 1)
        for (size_t at = 0; (row = ledger_next(ledger, ENTRY_ROW, &at));)
            if (row->row.program.options == build->program.options)
                break;
    return row ? row->name : build->kernel;
}

static void report_builds(struct report *report)
{
    const size_t count = sort_entries(report, ENTRY_BUILD, 0);
    if (count) {
        text_format(&report->line, "%6s %9s %9s  %-25s  first kernel, and where it was built", "share",
                    "time", "builds", "program");
        emit(report, BUILD_EVENT, NULL, NULL, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = report->sorted[i];
        const struct build_figures *build = &entry->build;
        const struct figure program = figure_of_program(build->program);
        const char *kernel = report_first_kernel(report->ledger, build);
        text_format(&report->line, "%6s %9s %9" PRIu64 "  %s  %s, %s",
                    figure_of_share(build->time_ns, report->ledger->totals->build_ns).text,
                    figure_of_time(build->time_ns).text, build->builds, program.text,
                    *build->kernel ? shown_name(report, kernel) : "no kernel", entry->name);
        const struct log_field fields[] = {
            {"program", program.text, 0}, {"count", NULL, build->builds}, {"time_ns", NULL, build->time_ns},
            {"first_kernel", kernel, 0},  {"place", entry->name, 0},
        };
        emit(report, BUILD_EVENT, entry, fields, COUNT_OF(fields));
    }
}

static void report_totals(struct report *report)
{
    const struct totals *totals = report->ledger->totals;
    text_format(&report->line,
                "start-up %s; %" PRIu64 " build%s %s; %" PRIu64 " blocking call%s %s; peak device memory %s",
                figure_of_time(totals->start_up_ns).text, totals->builds, totals->builds == 1 ? "" : "s",
                figure_of_time(totals->build_ns).text, totals->waits, totals->waits == 1 ? "" : "s",
                figure_of_time(totals->wait_ns).text, figure_of_bytes(totals->peak_memory).text);
    const struct log_field fields[] = {
        {"start_up_ns", NULL, totals->start_up_ns}, {"builds", NULL, totals->builds},
        {"build_ns", NULL, totals->build_ns},       {"waits", NULL, totals->waits},
        {"wait_ns", NULL, totals->wait_ns},         {"peak_memory_bytes", NULL, totals->peak_memory},
    };
    emit(report, TOTALS_EVENT, NULL, fields, COUNT_OF(fields));
}

void report_ledger(const struct ledger *ledger, const struct report_reader *reader)
{
    struct report report = {ledger, reader, .sorted = calloc(ledger->count + 1, sizeof *report.sorted)};
    const struct entry *entry;
    text_init(&report.line);
    text_init(&report.details);
    if (report.sorted) {
        for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_DEVICE, &at));)
            report_device(&report, entry);
        report_builds(&report);
    }
    for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_UNSEEN, &at));) {
        text_format(
            &report.line,
            "the program asked for %s, which Clutch does not know; its commands and memory are missing here",
            entry->name);
        emit(&report, UNSEEN_EVENT, entry, &(struct log_field){"function", entry->name, 0}, 1);
    }
    report_totals(&report);
    free((void *)report.sorted);
    text_free(&report.line);
    text_free(&report.details);
}
