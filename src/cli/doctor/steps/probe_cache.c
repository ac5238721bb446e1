/* What OCL_ICD_PROBE has remembered, against what the doctor has just seen. */
#include "cli/doctor/steps/steps.h"

#include "config/settings.h"
#include "discover/probe_cache.h"

struct review {
    struct checkup *checkup;
    const char *folder;
    struct list fallen; /* of struct seen_record: the drivers that crashed or hung as they started */
};

static const struct seen_record *fallen_driver_in(const struct review *review, const char *libraries)
{
    const struct seen_record *seen;
    for (struct span line; span_next(&libraries, '\n', &line);)
        LIST_EACH (seen, &review->fallen)
            if (path_is_same_file(keep_span(line.start, line.length), seen->file))
                return seen;
    return NULL;
}

/* Format 1 is four numbers, and three more for each failure. Copies of Clutch 0.1 still obey it. */
static bool is_remembered_failure(const char *content)
{
    size_t count = 0;
    struct span word;
    for (const char *rest = content; span_next_word(&rest, &word);)
        count++;
    return starts_with(content, "1,") && count > 4;
}

static void review_file(const char *name, void *context)
{
    struct review *review = context;
    struct text content;
    struct probe_pass pass;
    const char *path = path_join(review->folder, name), *cause = NULL;
    text_init(&content);
    os_read_file(path, PROBE_LARGEST_CACHE, &content);
    const struct seen_record *fallen = probe_cache_parse(content.data, content.length, &pass)
                                           ? fallen_driver_in(review, pass.libraries)
                                           : NULL;
    if (fallen)
        cause = keep_format("OCL_ICD_PROBE remembered that %s starts, and now it has %s",
                            record_label(&fallen->record), fallen->record.verdict_name);
    else if (!review->fallen.count && is_remembered_failure(content.data))
        cause = "an earlier Clutch's OCL_ICD_PROBE remembered that a driver fails, and now none does";
    text_free(&content);
    if (!cause)
        return;
    bool is_removed = system_remove(path) == 0;
    give_fix(diagnose(&review->checkup->diagnoses, WARNING, "stale-probe", path,
                      keep_format("%s; the file %s", cause,
                                  is_removed ? "has been deleted" : "could not be deleted")),
             is_removed ? NULL : fix_as_root(keep_format("rm %s", quoted(path)), NULL));
}

void diagnose_probe_cache(struct checkup *checkup)
{
    struct entries ignored = {0};
    settings_read(&ignored);
    struct review review = {checkup, settings_cache_folder(), {.capacity = 0}};
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (has_fallen(seen))
            list_append(&review.fallen, seen);
    if (review.folder)
        os_list_folder(review.folder, review_file, &review);
}
