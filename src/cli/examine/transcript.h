/* Runs one examining child, and reads what it says. */
#ifndef CLUTCH_CLI_TRANSCRIPT_H
#define CLUTCH_CLI_TRANSCRIPT_H

#include "cli/examine/plan.h"
#include "cli/examine/seen.h"

struct transcript {
    struct survey survey;
    bool is_complete;
    /* Otherwise: how it ended, in which stage, and what was printed during that. */
    struct os_trial end;
    int id, device;
    const char *phrase, *last_words;
    unsigned limit_s;
};

struct transcript transcript_take(const struct survey_plan *plan, const struct list *more_words);

#endif
