/* Reads an earlier report, and compares this run's with it. */
#include "cli/profile/profile.h"

enum { LARGEST_REPORT = 64 << 20 };

static const char *fault_in(const struct text *content, size_t fault_at)
{
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < fault_at && i < content->length; i++)
        if (content->data[i] == '\n')
            line++, line_start = i + 1;
    if (!span_trim(span_of(content->data)).length)
        return "it is empty";
    return fault_at >= content->length
               ? keep_format("it is cut off in line %zu", line)
               : keep_format("it is not valid JSON at line %zu, column %zu", line, fault_at - line_start + 1);
}

const char *baseline_read(struct baseline *baseline)
{
    struct text content;
    size_t fault_at = 0;
    text_init(&content);
    const char *refusal = read_user_file(baseline->path, LARGEST_REPORT, &content);
    baseline->report = refusal ? NULL : json_parse_to_fault(content.data, content.length, &fault_at);
    const char *fault = refusal || baseline->report ? "" : keep_format(": %s", fault_in(&content, fault_at));
    text_free(&content);
    if (refusal)
        return keep_format("cannot read the baseline %s: %s", baseline->path, refusal);
    if (strcmp(json_string(baseline->report, "report"), PROFILE_REPORT) != 0)
        return keep_format("%s is not a report of `clutch profile --json`%s", baseline->path, fault);
    if (json_unsigned(baseline->report, "format") != PROFILE_FORMAT)
        return keep_format("%s is in another format than %d, which this command reads", baseline->path,
                           PROFILE_FORMAT);
    return NULL;
}

void baseline_compare(struct profile *profile)
{
    struct baseline *baseline = &profile->baseline;
    struct text text;
    text_init(&text);
    write_profile_json(profile, &text);
    const struct json *report = json_parse(text.data, text.length);
    text_free(&text);
    compare_times(baseline, report);
    compare_counts(baseline, report);
    if (baseline->judges_counts && profile->lacks_figures)
        list_append(&baseline->failures,
                    "the counts cannot be judged, since some figures of this run were lost");
}
