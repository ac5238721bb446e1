/* A file of known findings that should not fail the job. Each line is a rule, followed by any KEY=PATTERN
 * that must hold too. docs/ci.md describes it. */
#ifndef CLUTCH_CLI_CHECK_SUPPRESSIONS_H
#define CLUTCH_CLI_CHECK_SUPPRESSIONS_H

#include "cli/check/sighting.h"

enum suppression_key { BY_RULE, BY_KERNEL, BY_SOURCE, BY_FUNCTION, BY_FILE, BY_MODULE, BY_TEST, KEY_COUNT };
extern const char *const suppression_keys[KEY_COUNT];

struct suppression {
    const char *where, *text;        /* "FILE:LINE", and that line */
    const char *patterns[KEY_COUNT]; /* NULL where anything matches */
    bool has_matched;
};

/* Both add to `entries`, and give NULL or else a message that names the file and any line. */
const char *suppressions_read(struct list *entries, const char *path, const char **text);
const char *suppressions_parse(struct list *entries, const char *path, const char *text);
/* The sighting's frames must have been resolved. */
bool suppressions_match(const struct list *entries, const struct sighting *sighting);
/* Adds a sentence to `notes` for each entry that names no rule or has matched nothing. */
void suppressions_review(const struct list *entries, struct list *notes);

/* What must be added to a file so that it suppresses these sightings. `earlier` is the file's text, or NULL
 * if it is new. */
const char *suppressions_for(const struct list *sightings, const char *earlier);

#endif
