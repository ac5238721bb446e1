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

static uint64_t bytes_per_second(const struct row *row)
{
    double rate = row->time_ns ? (double)row->timed_bytes * 1e9 / (double)row->time_ns : 0;
    return rate < (double)INT64_MAX ? (uint64_t)rate : INT64_MAX;
}

static void add_sizes(struct text *out, const uint64_t sizes[3], uint64_t dimensions)
{
    for (unsigned i = 0; i < 3 && i < dimensions && sizes[0]; i++)
        text_format(out, "%s%" PRIu64, i ? "x" : "", sizes[i]);
}

static void add_count(struct text *out, uint64_t count, const char *what)
{
    if (count)
        text_format(out, "%s%" PRIu64 " %s", out->length ? ", " : "", count, what);
}

static void add_details(struct text *out, const struct row *row, const char *global, const char *local)
{
    if (*global)
        text_format(out, "%s%s%s%s", global, *local ? " / " : "", local,
                    row->sizes_vary ? " and others" : "");
    if (row->bytes)
        text_add(out, figure_of_bytes(row->bytes).text);
    if (row->kind == ROW_TRANSFER && bytes_per_second(row))
        text_format(out, " at %s/s", figure_of_bytes(bytes_per_second(row)).text);
    add_count(out, row->untimed, "without a time");
    add_count(out, row->failed, "failed");
    add_count(out, row_unfinished(row), "unfinished");
}

static void report_row(const struct ledger *ledger, const struct row *row, uint64_t all_ns, int name_width,
                       const struct report_reader *reader)
{
    struct text global, local, details, line;
    struct text *const texts[] = {&global, &local, &details, &line};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_init(texts[i]);
    add_sizes(&global, row->size.global, row->size.dimensions);
    add_sizes(&local, row->size.local, row->size.dimensions);
    add_details(&details, row, global.data, local.data);

    uint64_t count = row->timed + row->untimed;
    struct figure counted, figures[] = {figure_of_share(row->time_ns, all_ns), figure_of_time(row->time_ns),
                                        figure_of_time(row_mean_ns(row)), figure_of_time(row->worst_ns)};
    snprintf(counted.text, sizeof counted.text, "%" PRIu64, count);
    for (size_t i = 0; !row->timed && i < COUNT_OF(figures); i++)
        figures[i] = (struct figure){"-"};
    text_format(&line, ROW_FORMAT "%s%s", figures[0].text, figures[1].text, counted.text, figures[2].text,
                figures[3].text, details.length ? name_width : 0, row->name, details.length ? "  " : "",
                details.data);

    bool is_kernel = row->kind == ROW_KERNEL;
    const struct log_field fields[] = {
        {"device", ledger->devices[row->device].name, 0},
        {is_kernel ? "kernel" : "command", row->name, 0},
        {"count", NULL, count},
        {"time_ns", NULL, row->time_ns},
        {"mean_ns", NULL, row_mean_ns(row)},
        {"best_ns", NULL, row->best_ns},
        {"worst_ns", NULL, row->worst_ns},
        {"deviation_ns", NULL, row_deviation_ns(row)},
        {"untimed", NULL, row->untimed},
        {"failed", NULL, row->failed},
        {"unfinished", NULL, row_unfinished(row)},
        is_kernel ? (struct log_field){"global_size", global.data, 0}
                  : (struct log_field){"bytes", NULL, row->bytes},
        is_kernel ? (struct log_field){"local_size", local.data, 0}
                  : (struct log_field){"bytes_per_second", NULL,
                                       row->kind == ROW_TRANSFER ? bytes_per_second(row) : 0},
    };
    reader->take(ROW_EVENT, fields, COUNT_OF(fields), line.data, reader->context);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}

static int by_time(const void *first, const void *second)
{
    const struct row *one = *(const struct row *const *)first, *other = *(const struct row *const *)second;
    return one->time_ns != other->time_ns ? (one->time_ns < other->time_ns ? 1 : -1)
                                          : strcmp(one->name, other->name);
}

static void report_use(const struct device_figures *device, const struct row *sum,
                       const struct report_reader *reader)
{
    uint64_t idle_ns = device->span_ns > device->busy_ns ? device->span_ns - device->busy_ns : 0;
    struct text line;
    text_init(&line);
    if (sum->timed)
        text_format(&line, "%s: busy for %s of %s, idle %s", device->name,
                    figure_of_time(device->span_ns - idle_ns).text, figure_of_time(device->span_ns).text,
                    figure_of_share(idle_ns, device->span_ns).text);
    else
        text_format(&line, "%s: %s", device->name,
                    sum->untimed ? "its driver's times are missing or useless, so commands are only counted"
                                 : "no command has ended");
    const struct log_field fields[] = {
        {"device", device->name, 0}, {"busy_ns", NULL, device->span_ns - idle_ns},
        {"idle_ns", NULL, idle_ns},  {"idle_after_waits_ns", NULL, device->stalled_ns},
        {"timed", NULL, sum->timed}, {"untimed", NULL, sum->untimed},
    };
    reader->take(DEVICE_EVENT, fields, COUNT_OF(fields), line.data, reader->context);
    text_free(&line);
}

static void report_device(const struct ledger *ledger, uint32_t device, const struct row **rows,
                          const struct report_reader *reader)
{
    struct row sum = {.timed = 0};
    size_t count = 0, width = strlen("kernel or command");
    for (const struct row *row = ledger->rows; row < ledger->rows + ledger->row_count; row++) {
        if (row->device != device)
            continue;
        rows[count++] = row;
        sum.timed += row->timed;
        sum.untimed += row->untimed;
        sum.time_ns += row->time_ns;
        if (strlen(row->name) > width && strlen(row->name) <= WIDEST_NAME)
            width = strlen(row->name);
    }
    qsort((void *)rows, count, sizeof *rows, by_time);

    char heading[2 * LEDGER_NAME_SIZE];
    snprintf(heading, sizeof heading, ROW_FORMAT "  work size or bytes", "share", "time", "count", "mean",
             "worst", (int)width, "kernel or command");
    report_use(&ledger->devices[device], &sum, reader);
    reader->take(ROW_EVENT, NULL, 0, heading, reader->context);
    for (size_t i = 0; i < count; i++)
        report_row(ledger, rows[i], sum.time_ns, (int)width, reader);
}

static void report_totals(const struct ledger *ledger, const struct report_reader *reader)
{
    struct text line;
    text_init(&line);
    text_format(&line,
                "start-up %s; %" PRIu64 " build%s %s; %" PRIu64 " blocking call%s %s; peak device memory %s",
                figure_of_time(ledger->start_up_ns).text, ledger->builds, ledger->builds == 1 ? "" : "s",
                figure_of_time(ledger->build_ns).text, ledger->waits, ledger->waits == 1 ? "" : "s",
                figure_of_time(ledger->wait_ns).text, figure_of_bytes(ledger->peak_memory).text);
    const struct log_field fields[] = {
        {"start_up_ns", NULL, ledger->start_up_ns}, {"builds", NULL, ledger->builds},
        {"build_ns", NULL, ledger->build_ns},       {"waits", NULL, ledger->waits},
        {"wait_ns", NULL, ledger->wait_ns},         {"peak_memory_bytes", NULL, ledger->peak_memory},
    };
    reader->take(TOTALS_EVENT, fields, COUNT_OF(fields), line.data, reader->context);
    text_free(&line);
}

void report_ledger(const struct ledger *ledger, const struct report_reader *reader)
{
    const struct row **rows = calloc(LEDGER_ROWS, sizeof *rows);
    for (uint32_t device = 0; rows && device < ledger->device_count; device++)
        report_device(ledger, device, rows, reader);
    free((void *)rows);
    report_totals(ledger, reader);
}
