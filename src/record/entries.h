/* An entry is the record of one thing that discovery looks at (a setting, a folder, a driver or a layer),
 * with what discovery needs in order to reach a verdict on it. Until then it is a candidate. */
#ifndef CLUTCH_RECORD_ENTRIES_H
#define CLUTCH_RECORD_ENTRIES_H

#include "os/os.h"

#include <clutch/clutch.h>

/* What put something on the search path. */
enum origin {
    ORIGIN_SETTING,
    ORIGIN_FILENAMES,
    ORIGIN_VENDORS,
    ORIGIN_VENDOR_PATH,
    ORIGIN_EXTRA_VENDORS,
    ORIGIN_PROGRAM,
    ORIGIN_LOADER,
    ORIGIN_PYOPENCL,
    ORIGIN_CONDA,
    ORIGIN_USER,
    ORIGIN_SYSTEM,
    ORIGIN_BUILT_IN,
    ORIGIN_ADDED,
    ORIGIN_LAYERS,
    ORIGIN_LAYER_PATH,
    ORIGIN_COUNT
};

struct origin_facts {
    const char *name;
    bool is_request;  /* The user asked for these very drivers or layers, by a variable. */
    bool is_standard; /* ocl-icd or the Khronos loader searches it too. */
};
extern const struct origin_facts origins[ORIGIN_COUNT];

/* What a folder passes on to the files in it. */
struct source {
    enum origin origin;
    /* NULL if somebody named the folder. Otherwise its files must pass os_is_trusted with this anchor. */
    const char *anchor;
    bool is_optional; /* Its absence is nothing to report. */
    bool is_fallback; /* Its drivers are opened only if no other has a device. */
};

struct entry {
    clutch_record record; /* first, so that either leads to the other */
    struct entry *next;
    struct source source;
    bool is_decided;
    bool is_isolated;    /* Its library gets a link namespace of its own. */
    bool is_plain;       /* Its library has turned out to be no ICD; see discover/plain.h. */
    bool gave_way;       /* Another build of it is in its way; see discover/clashes.h. */
    const char *written; /* the library, as its .icd file or variable spells it */
    const char *located; /* the library's file, once that is known, or "" */
    const char *soname;  /* of that file, or "" */
};

struct entries {
    struct entry *first, *last;
    unsigned file_count;
};

#define ENTRIES_EACH(entry, entries) for (struct entry *entry = (entries)->first; entry; entry = entry->next)

/* Without memory this gives an entry that is already decided and is in no list. */
struct entry *entries_add(struct entries *entries, clutch_kind kind, const char *name, struct source source);
/* Makes an existing entry the last of a list. */
void entries_append(struct entries *entries, struct entry *entry);

static inline bool is_driver_candidate(const struct entry *entry)
{
    return entry->record.kind == CLUTCH_KIND_DRIVER && !entry->is_decided;
}

/* Gives the verdict and its reason. It returns false, so that a check can give up with `return
 * entry_decide(...)`. */
PRINTF_LIKE(3, 4)
bool entry_decide(struct entry *entry, clutch_verdict verdict, const char *format, ...);
PRINTF_LIKE(3, 0)
void entry_decide_list(struct entry *entry, clutch_verdict verdict, const char *format, va_list arguments);

const char *verdict_name(clutch_verdict verdict);
const char *record_kind_name(clutch_kind kind);
/* The file, or else the library or the name: what to call the record in a message. */
const char *record_label(const clutch_record *record);

#endif
