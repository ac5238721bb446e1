/* What the drivers did in a child process. */
#ifndef CLUTCH_CLI_SURVEY_H
#define CLUTCH_CLI_SURVEY_H

#include "cli/common.h"
#include "record/finding.h"

struct seen_record {
    clutch_record record;
    int id; /* -1 for a complaint that came after the candidates */
    enum origin origin;
    bool is_plain, gave_way;        /* as its finding has them */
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

struct survey_plan {
    const char *loader;
    const char *via; /* Unless it is NULL, this loader is opened and does the discovery. It has one record. */
    bool tests_kernels;
    unsigned limit_s;      /* for each stage; a kernel's get three times that */
    struct list words;     /* more arguments for the child; see examine.c */
    struct list variables; /* changes to the child's environment; see change_variables */
    struct list shared;    /* the paths of libraries that the child loads before any driver */
};

/* A copy with lists of its own. */
struct survey_plan survey_plan_like(const struct survey_plan *plan);
/* Runs children until one gets through, each without what ended the one before. */
struct survey survey_take(const struct survey_plan *plan);
/* Starts just these drivers of an earlier survey, in this order. `second` may be NULL. */
struct survey survey_only(const struct survey_plan *like, bool tests_kernels, const struct seen_record *first,
                          const struct seen_record *second);

/* Fills in the properties of the survey's devices. Another child asks for them, so that a driver which falls
 * over an unusual query loses only its properties. */
void survey_add_properties(const struct survey *survey, const struct survey_plan *like);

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
