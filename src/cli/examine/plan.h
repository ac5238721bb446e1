/* What an examining child is to do. */
#ifndef CLUTCH_CLI_PLAN_H
#define CLUTCH_CLI_PLAN_H

#include "cli/common.h"

struct survey_plan {
    const char *loader;
    const char *via; /* Unless it is NULL, this loader is opened and does the discovery. It has one record. */
    bool tests_kernels;
    unsigned limit_s;      /* for each stage; a kernel's get three times that */
    struct list words;     /* more arguments for the child; see examine.c */
    struct list variables; /* changes to the child's environment; see change_variables */
    struct list shared;    /* the paths of libraries that the child loads before any driver */
};

#endif
