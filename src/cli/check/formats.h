/* The forms of a report. Each adds to `out`. */
#ifndef CLUTCH_CLI_CHECK_FORMATS_H
#define CLUTCH_CLI_CHECK_FORMATS_H

#include "cli/check/report.h"

void report_add_text(struct text *out, const struct report *report);
void report_add_json(struct text *out, const struct report *report);
void report_add_sarif(struct text *out, const struct report *report);
void report_add_junit(struct text *out, const struct report *report);
/* The workflow commands by which GitHub Actions shows each finding beside its line. */
void report_add_annotations(struct text *out, const struct report *report);

/* Parts of the text, which other forms quote. Foreign text in them is escaped as for a terminal. */
void report_add_mistakes(struct text *out, const struct report *report);
const char *text_of_group(const struct group *group);
const char *text_of_coverage(const struct report *report);

#endif
