/* What the drivers did in a child process. */
#ifndef CLUTCH_CLI_SEEN_H
#define CLUTCH_CLI_SEEN_H

#include "cli/common.h"
#include "record/entries.h"

struct seen_record {
    clutch_record record;
    int id; /* -1 for a complaint that came after the candidates */
    enum origin origin;
    bool is_plain, gave_way;        /* as its entry has them */
    bool is_unrepeated;             /* It failed in the user's command, and not in our child. */
    const char *file;               /* the library's, where it is known */
    const char *printed, *handlers; /* while it started */
    unsigned device_count, working_count;
};

struct seen_property {
    const char *name, *json;
};

struct seen_device {
    struct seen_record *driver;
    const char *name, *type, *version, *uuid, *pci_address;
    bool has_fp64;
    /* As kernel_test.h has them; or "crashed", "hung" or "untested". */
    const char *outcome, *detail;
    struct list properties; /* of struct seen_property; see survey_add_properties */
};

struct seen_platform {
    struct seen_record *driver;
    const char *name, *version;
    struct list devices;
};

struct survey {
    struct list records, platforms, devices;
    const char *failure; /* why there is no survey, or NULL */
};

struct seen_record *survey_record(const struct survey *survey, int id);
/* Whether the driver, layer or other loader crashed or hung as it started. */
bool has_fallen(const struct seen_record *seen);
/* How a driver that has no working device fails. */
const char *symptom_of(const struct survey *survey, const struct seen_record *driver);
bool is_same_gpu(const struct seen_device *a, const struct seen_device *b);
bool device_works(const struct seen_device *device);
unsigned survey_count_working(const struct survey *survey);
bool survey_has_working_device(const struct survey *survey);

#endif
