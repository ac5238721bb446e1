/* A profile is what is known of a device that the real one is to stand in for. The library and the command
 * get theirs from the same code, and the built-in ones are text for the same reader as a user's file. */
#ifndef CLUTCH_TOOLS_DEVICE_LIKE_PROFILES_H
#define CLUTCH_TOOLS_DEVICE_LIKE_PROFILES_H

#include "api/api.h"
#include "base/span.h"
#include "base/text.h"

enum trait {
#define TRAIT(name, ...) TRAIT_##name,
#include "tools/device/like/traits.h"
    TRAIT_COUNT
};

enum trait_kind {
    KIND_LIMIT,     /* a number, of which the smaller is stricter */
    KIND_ALIGNMENT, /* a number, of which the larger is stricter */
    KIND_VERSION,   /* 12 for 1.2 */
    KIND_ABILITY,   /* 0 or 1; a device without it answers 0 */
    KIND_BIT,       /* 0 or 1; one bit of the answer */
};

struct trait_row {
    enum trait_kind kind;
    cl_device_info query;
    unsigned part, label_position;
    const char *query_name, *label, *amd_label, *word;
};

extern const struct trait_row trait_rows[TRAIT_COUNT];

enum { MOST_PROFILES = 16, MOST_REPORTED_DEVICES = 64, LARGEST_REPORT = 4 << 20 };

/* A trait that is not known, or a list that is NULL, limits nothing. */
struct profile {
    char name[256];   /* for messages: "mali", or "NVIDIA H200 (report.txt)" */
    char device[128]; /* as the report names it */
    uint64_t values[TRAIT_COUNT];
    bool is_known[TRAIT_COUNT];
    char *extensions, *features; /* names between blanks */
};

void profile_free(struct profile *profile);
bool profile_lacks(const struct profile *profile, enum trait trait);
/* The name is an extension's, or a feature's such as __opencl_c_fp64. */
bool profile_offers(const struct profile *profile, const char *name);
/* The newest OpenCL C that it compiles, as 12 for 1.2; 0 if that is not known. */
unsigned profile_newest_language(const struct profile *profile);
/* Fills in the traits that follow from others, such as that OpenCL 1.2 has no SVM. */
void profile_complete(struct profile *profile);
/* Gives `least`, which may start as all zeros, the stricter of each trait. Its lists are left alone. */
void profile_narrow(struct profile *least, const struct profile *other);

/* Reads the devices in a report, up to MOST_REPORTED_DEVICES, and gives their number. Changes `text`. */
unsigned report_read(struct text *text, struct profile *devices);

struct built_in_profile {
    const char *name, *source, *report;
};
/* It ends with a name of NULL. */
extern const struct built_in_profile built_in_profiles[];

struct choice {
    unsigned count;
    struct profile profiles[MOST_PROFILES];
    /* The same choice as a value of OCL_ICD_LIKE that holds in any folder. */
    struct text value;
    /* Lines for the user: which device of a file was taken, and what the file does not tell. */
    struct text notes;
    struct text fault;
};

/* Takes a value of OCL_ICD_LIKE. If it is bad, this gives false and `fault` says why. */
bool choice_make(struct choice *choice, const char *value);
void choice_free(struct choice *choice);

#endif
