#include "cli/check/outputs.h"

#include "cli/check/formats.h"

#include <errno.h>

const struct flag output_flag = {
    "--output", "FILE",
    .help =
        "Also write the report to this file, in the format of its extension: .json, .sarif or .xml (JUnit). "
        "It may be repeated."};
const struct flag suppressions_flag = {"--suppressions", "FILE",
                                       .help = "Leave out the findings that this file lists by rule, kernel, "
                                               "source, function, file, module or test. "
                                               "It may be repeated."};
const struct flag write_suppressions_flag = {
    "--write-suppressions", "FILE",
    .help =
        "Write a file that suppresses this run's findings and warnings. If the file is there, add to it."};

static const struct format {
    const char *extension;
    void (*add)(struct text *out, const struct report *report);
} formats[] = {{".sarif", report_add_sarif},
               {".sarif.json", report_add_sarif},
               {".json", report_add_json},
               {".xml", report_add_junit}};

static const struct format *format_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (span_ends_with(span_of(path), formats[i].extension))
            return &formats[i];
    return NULL;
}

static int prepare(const char *path)
{
    os_make_folders(path_folder(absolute(path)));
    int error = writing_error(path);
    return error ? fail("cannot write %s: %s", path, strerror(error)) : EXIT_FINE;
}

/* The text of the file that --write-suppressions adds to, or NULL. Its comments are the user's work. */
static const char *earlier_suppressions;

static int prepare_suppressions(const char *path)
{
    struct list entries = {.capacity = 0};
    const char *fault =
        os_file_kind(path) == OS_REGULAR ? suppressions_read(&entries, path, &earlier_suppressions) : NULL;
    return fault ? usage_error("%s", fault) : prepare(path);
}

int outputs_prepare(void)
{
    struct list paths = flag_values(&output_flag);
    const char *path;
    LIST_EACH (path, &paths) {
        if (!format_of(path))
            return usage_error("--output takes a file that ends in .json, .sarif or .xml, not %s",
                               quoted(path));
        if (prepare(path) != EXIT_FINE)
            return EXIT_FAILED;
    }
    path = flag_value(&write_suppressions_flag);
    return path ? prepare_suppressions(path) : EXIT_FINE;
}

/* The job may have removed the folder, as a clean build does. */
static int write_file(const char *path, const char *mode, const char *text)
{
    os_make_folders(path_folder(absolute(path)));
    FILE *file = fopen(path, mode);
    bool has_failed = !file || fputs(text, file) < 0;
    has_failed |= file && fclose(file) != 0;
    return has_failed ? fail("cannot write %s: %s", path, strerror(errno)) : EXIT_FINE;
}

int outputs_write(const struct report *report)
{
    struct list paths = flag_values(&output_flag);
    const char *path;
    int status = EXIT_FINE;
    LIST_EACH (path, &paths) {
        struct text text;
        text_init(&text);
        format_of(path)->add(&text, report);
        status |= text.failed ? fail("out of memory") : write_file(path, "wb", text.data);
        text_free(&text);
    }
    path = flag_value(&write_suppressions_flag);
    if (path)
        status |= write_file(path, "ab", suppressions_for(&report->sightings, earlier_suppressions));
    return status;
}
