/* A record while discovery works on it. */
#ifndef CLUTCH_RECORD_FINDING_H
#define CLUTCH_RECORD_FINDING_H

#include "base/text.h"

#include <clutch/clutch.h>

struct finding {
    clutch_record record; /* first, so that either leads to the other */
    struct finding *next;
    bool is_decided;
    bool is_optional;   /* its absence is nothing to report */
    const char *beside; /* for a bare library name: the place to try before the system's search */
    /* What library_locate found, once `is_located`. */
    bool is_located;
    int file_state;
    const char *soname, *file_fault;
    const char *located; /* the library's file, where that is known */
};

struct findings {
    struct finding *first, *last;
    unsigned file_count;
};

/* Without memory this gives a finding that is already decided and is in no list. */
struct finding *findings_add(struct findings *findings, clutch_kind kind, const char *name,
                             const char *origin);

/* Gives the verdict and its reason. Returns false, for callers that give up with it. */
PRINTF_LIKE(3, 4)
bool finding_decide(struct finding *finding, clutch_verdict verdict, const char *format, ...);
PRINTF_LIKE(3, 0)
void finding_decide_list(struct finding *finding, clutch_verdict verdict, const char *format,
                         va_list arguments);

const char *verdict_name(clutch_verdict verdict);
const char *record_kind_name(clutch_kind kind);
/* The file, or else the library or the name: what to call the record in a message. */
const char *record_label(const clutch_record *record);

#endif
