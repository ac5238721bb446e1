/* The environment, read once. */
#ifndef CLUTCH_CONFIG_SETTINGS_H
#define CLUTCH_CONFIG_SETTINGS_H

#include "base/span.h"
#include "record/entries.h"
#include "record/log.h"

enum variable {
#define VARIABLE(name, help) name,
#include "config/variables.h"
    VARIABLE_COUNT
};

/* The words of OCL_ICD_ALLOW. */
enum allowance { ALLOW_CLASHES, ALLOW_UNRESOLVED, ALLOW_DAMAGED, ALLOW_UNTRUSTED };

/* A variable that is empty, makes no sense or may not be trusted is NULL, as one that is unset. */
struct settings {
    const char *values[VARIABLE_COUNT];
    const char *home, *config_home, *cache_home, *pyopencl_home, *conda_prefix, *library_path, *pocl_devices;
    uint64_t environment_stamp; /* with `probe`: a hash of all variables that could matter to a driver */
    unsigned allowances;
    struct log_options log;
    enum platform_sort { SORT_BY_DEVICES, SORT_NONE, SORT_EXTRA_FIRST } sort;
    bool probe, assume_icd_extension, legacy_termination;
    unsigned probe_limit_ms;
};

/* Only settings_read and settings_forget change it. */
extern struct settings settings;

static inline bool settings_allow(enum allowance allowance)
{
    return settings.allowances >> allowance & 1;
}

extern const struct documented_word variable_words[VARIABLE_COUNT];

/* Values that make no sense are added to `entries`. */
void settings_read(struct entries *entries);
/* Makes them what they are without any variable. */
void settings_forget(void);
PRINTF_LIKE(3, 4)
void settings_complain(struct entries *entries, enum variable variable, const char *format, ...);

/* The user's own vendors folder; the one that has a file for each driver to isolate; and Clutch's cache
 * folder. NULL without a home. */
const char *settings_user_vendors(void);
const char *settings_isolation_folder(void);
const char *settings_cache_folder(void);
/* For any of those: the folder that the user has named and that it lies in, as an anchor for
 * os_is_trusted. */
const char *settings_anchor_of(const char *folder);

/* One element of OCL_ICD_VISIBLE_DEVICES. */
struct device_choice {
    cl_device_type type; /* 0 if it names a driver */
    struct span driver;
    bool has_index;
    uint64_t index;
};
bool settings_parse_device_choice(struct span word, struct device_choice *choice);

#endif
