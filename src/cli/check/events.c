#include "cli/check/events.h"

#include "cli/check/rules.h"

struct log_reader *log_reader_new(struct report *report)
{
    struct log_reader *reader = allocate(sizeof *reader);
    reader->report = report;
    reader->first_sighting = reader->first_of_test = report->sightings.count;
    return reader;
}

static const char *kept_member(const struct json *object, const char *key)
{
    return keep_string(json_string(object, key));
}

static enum sighting_kind kind_of_cause(const struct json *event)
{
    return strcmp(json_string(event, "severity"), "warning") == 0 ? WARNING : FINDING;
}

static struct sighting *add_sighting(struct log_reader *reader, const struct json *event,
                                     enum sighting_kind kind, const char *rule)
{
    struct sighting *sighting = allocate(sizeof *sighting);
    *sighting = (struct sighting){.kind = kind,
                                  .rule = keep_string(rule),
                                  .function = kept_member(event, "function"),
                                  .kernel = kept_member(event, "kernel"),
                                  .message = kept_member(event, "message"),
                                  .test = keep_string(frames_test(json_member(event, "frames"))),
                                  .process = reader->process,
                                  .count = 1};
    place_read(&sighting->place, json_member(event, "frames"));
    JSON_EACH (logged, json_member(event, "places")) {
        struct related_place *related = allocate(sizeof *related);
        related->what = kept_member(logged, "what");
        place_read(&related->place, json_member(logged, "frames"));
        list_append(&sighting->related, related);
    }
    list_append(&reader->report->sightings, sighting);
    return sighting;
}

/* A process stops logging a cause that repeats at one site, and logs a growing count of those instead. */
struct site {
    uint64_t repeats;
    struct sighting *latest;
    size_t position; /* of that one in the report's sightings */
};

static struct site *site_of(struct log_reader *reader, const struct json *event)
{
    uint64_t hash =
        hash_string(hash_string(HASH_SEED, json_string(event, "rule")), json_string(event, "function"));
    uint64_t kernel_line = json_unsigned(event, "kernel_line");
    JSON_EACH (frame, json_member(event, "frames")) {
        uint64_t position = json_unsigned(frame, "offset") + json_unsigned(frame, "line");
        if (json_member(frame, "kernel")) {
            kernel_line = position;
            continue;
        }
        hash = hash_string(hash, json_string(frame, json_member(frame, "module") ? "module" : "file"));
        hash = hash_string(hash_bytes(hash, &position, sizeof position), json_string(frame, "test"));
    }
    const char *key = keep_format("%llx %llu %d", (unsigned long long)hash, (unsigned long long)kernel_line,
                                  (int)kind_of_cause(event));
    struct site *site = table_find(&reader->sites, key);
    if (!site)
        table_add(&reader->sites, key, site = allocate(sizeof *site));
    return site;
}

static void take_cause(struct log_reader *reader, struct site *site, const struct json *event)
{
    site->position = reader->report->sightings.count;
    site->latest = add_sighting(reader, event, kind_of_cause(event), json_string(event, "rule"));
}

static void take_repeats(struct log_reader *reader, const struct json *event)
{
    struct site *site = site_of(reader, event);
    uint64_t count = json_unsigned(event, "count");
    if (json_member(event, "harmless") || count <= site->repeats)
        return;
    if (!site->latest) { /* the count stands in for a cause that is not among the lines that were read */
        take_cause(reader, site, event);
        site->latest->count = 0;
    } else if (site->position < reader->first_of_test && !*frames_test(json_member(event, "frames"))) {
        struct sighting *in_this_test = allocate(sizeof *in_this_test);
        *in_this_test = *site->latest;
        in_this_test->test = "";
        in_this_test->count = 0;
        in_this_test->is_expected = false;
        site->position = reader->report->sightings.count;
        list_append(&reader->report->sightings, site->latest = in_this_test);
    }
    site->latest->count += count - site->repeats;
    site->repeats = count;
}

static void take_withdrawal(struct log_reader *reader, const struct json *event)
{
    for (size_t i = reader->report->sightings.count; i-- > reader->first_sighting;) {
        struct sighting *sighting = list_at(&reader->report->sightings, i);
        if (sighting->count && strcmp(sighting->rule, json_string(event, "rule")) == 0) {
            sighting->count--;
            return;
        }
    }
}

/* The pytest plugin marks the end of each test in the logs that grew during it. That also names the test for
 * a child process or a thread, whose frames do not. */
static void take_end_of_test(struct log_reader *reader, const struct json *event)
{
    for (struct sighting *sighting; (sighting = list_at(&reader->report->sightings, reader->first_of_test));
         reader->first_of_test++) {
        if (!*sighting->test)
            sighting->test = kept_member(event, "test");
        sighting->is_expected = rule_is_among(json_string(event, "expects"), sighting->rule);
    }
}

/* --deep turns the guards and the rewriter off because the simulator does their work, so that leaves no gap.
 */
static void take_coverage(struct report *report, const struct json *event)
{
    const char *what = json_string(event, "what");
    if (!report->policy.is_deep || !has_word("launches arguments", what))
        report_cover(report, what, json_string(event, "why"), json_unsigned(event, "count"));
}

static void take_event(struct log_reader *reader, const struct json *event)
{
    struct report *report = reader->report;
    const char *kind = json_string(event, "event");
    if (json_member(event, "pid"))
        reader->process = json_unsigned(event, "pid");
    if (strcmp(kind, "checking") == 0) { /* after an exec, one file has several programs */
        memset((void *)&reader->sites, 0, sizeof reader->sites);
        reader->first_sighting = report->sightings.count;
        report->processes++;
    } else if (strcmp(kind, "cause") == 0) {
        take_cause(reader, site_of(reader, event), event);
    } else if (strcmp(kind, "repeats") == 0) {
        take_repeats(reader, event);
    } else if (strcmp(kind, "withdrawn") == 0) {
        take_withdrawal(reader, event);
    } else if (strcmp(kind, "wait") == 0) {
        add_sighting(reader, event, LONG_WAIT, "long-wait");
    } else if (strcmp(kind, "driver") == 0) {
        add_sighting(reader, event, DRIVER_MESSAGE, "driver-message");
    } else if (strcmp(kind, "coverage") == 0) {
        take_coverage(report, event);
    } else if (strcmp(kind, "lost") == 0) {
        report_loss(report, keep_format("In process %llu, %s.", (unsigned long long)reader->process,
                                        json_string(event, "message")));
    } else if (strcmp(kind, "test-ended") == 0) {
        take_end_of_test(reader, event);
    }
}

void log_reader_take(const char *line, size_t length, void *reader)
{
    struct log_reader *own = reader;
    struct json *event = json_parse(line, length);
    own->lines++;
    if (event && event->type == JSON_OBJECT)
        take_event(own, event);
    else
        own->damaged_lines++;
    json_free(event);
}
