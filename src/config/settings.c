#include "config/settings.h"

#include "base/index.h"
#include "base/keep.h"
#include "os/os.h"
#include "os/path.h"

enum { DEFAULT_PROBE_LIMIT_MS = 10000, LONGEST_PROBE_LIMIT_S = 3600, LONGEST_VALUE = 128 * 1024 };

struct settings settings;

const struct documented_word variable_words[] = {
#define VARIABLE(name, help) {#name, help},
#include "config/variables.h"
};

static void take_if_named(const char *assignment, const char *name, const char **value)
{
    if (assignment[0] != name[0] || *value || !starts_with(assignment, name))
        return;
    const char *rest = assignment + strlen(name);
    if (rest[0] == '=' && rest[1]) {
        const char *copy = keep_string(rest + 1);
        *value = *copy ? copy : NULL;
    }
}

static void take_variable(const char *assignment)
{
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        take_if_named(assignment, variable_words[i].word, &settings.values[i]);
    take_if_named(assignment, os_home_variable, &settings.home);
    take_if_named(assignment, os_library_path_variable, &settings.library_path);
    take_if_named(assignment, "XDG_CONFIG_HOME", &settings.config_home);
    take_if_named(assignment, "XDG_CACHE_HOME", &settings.cache_home);
    take_if_named(assignment, "POCL_DEVICES", &settings.pocl_devices);
    take_if_named(assignment, "CONDA_PREFIX", &settings.conda_prefix);
    take_if_named(assignment, "PYOPENCL_HOME", &settings.pyopencl_home);
}

/* The shell changes these from one command to the next, and the log's variables reach no driver. */
static void stamp_variable(const char *assignment)
{
    if (!any_glob_matches("_=*,OLDPWD=*,SHLVL=*,OCL_ICD_DEBUG*", assignment))
        settings.environment_stamp += hash_string(HASH_SEED, assignment); /* A sum ignores their order. */
}

void settings_complain(struct entries *entries, enum variable variable, const char *format, ...)
{
    struct entry *entry = entries_add(entries, CLUTCH_KIND_SETTING, variable_words[variable].word,
                                      (struct source){.origin = ORIGIN_SETTING});
    va_list arguments;
    va_start(arguments, format);
    entry_decide_list(entry, CLUTCH_BAD_SETTING, format, arguments);
    va_end(arguments);
}

static void refuse(struct entries *entries, enum variable variable, const char *expected)
{
    settings_complain(entries, variable, "\"%.80s\" is ignored: expected %s", settings.values[variable],
                      expected);
    settings.values[variable] = NULL;
}

/* The position of the variable's value in a comma-separated list, or -1. */
static int position_in(enum variable variable, const char *choices)
{
    struct span choice;
    char word[16] = "";
    struct span value = span_trim(span_of(settings.values[variable]));
    if (value.length < sizeof word)
        memcpy(word, value.start, value.length);
    for (int position = 0; span_next_word(&choices, &choice); position++)
        if (span_is(choice, word))
            return position;
    return -1;
}

/* The first choice is the default. */
static int read_choice(struct entries *entries, enum variable variable, const char *choices)
{
    int position = settings.values[variable] ? position_in(variable, choices) : 0;
    if (position < 0)
        refuse(entries, variable, keep_format("one of %s", choices));
    return position < 0 ? 0 : position;
}

static bool read_switch(struct entries *entries, enum variable variable)
{
    return read_choice(entries, variable, "0, 1, false, true, f, t, no, yes, off, on") % 2;
}

static unsigned topics_of_word(struct entries *entries, struct span word)
{
    unsigned topics = 0;
    if (log_add_topics(word, &topics))
        return topics;
    settings_complain(entries, OCL_ICD_DEBUG, "\"%.*s\" is ignored: OCL_ICD_DEBUG=help lists the words",
                      (int)(word.length < 80 ? word.length : 80), word.start);
    return LOG_PROBLEMS; /* whoever set it wants to hear something */
}

bool settings_parse_device_choice(struct span word, struct device_choice *choice)
{
    const char *colon = memchr(word.start, ':', word.length);
    struct span name = {word.start, colon ? (size_t)(colon - word.start) : word.length};
    *choice = (struct device_choice){.driver = name, .has_index = colon != NULL};
    choice->type = span_is(name, "gpu")           ? CL_DEVICE_TYPE_GPU
                   : span_is(name, "cpu")         ? CL_DEVICE_TYPE_CPU
                   : span_is(name, "accelerator") ? CL_DEVICE_TYPE_ACCELERATOR
                                                  : 0;
    return !colon || (name.length && !choice->type &&
                      span_to_number((struct span){colon + 1, word.length - name.length - 1}, UINT32_MAX,
                                     &choice->index));
}

static void check_lists(struct entries *entries)
{
    static const enum variable lists[] = {OCL_ICD_SELECT, OCL_ICD_DISABLE, OCL_ICD_ISOLATE,
                                          OCL_ICD_VISIBLE_DEVICES};
    struct span word;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *list = settings.values[lists[i]];
        if (list && !span_next_word(&list, &word))
            refuse(entries, lists[i], "at least one name");
    }
    struct device_choice choice;
    for (const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES]; span_next_word(&list, &word);) {
        if (!settings_parse_device_choice(word, &choice)) {
            refuse(entries, OCL_ICD_VISIBLE_DEVICES,
                   "a list of DRIVER-GLOB[:INDEX], gpu, cpu or accelerator");
            break;
        }
    }
}

static unsigned read_allowances(struct entries *entries)
{
    static const char *const words[] = {[ALLOW_CLASHES] = "clashes",
                                        [ALLOW_UNRESOLVED] = "unresolved",
                                        [ALLOW_DAMAGED] = "damaged",
                                        [ALLOW_UNTRUSTED] = "untrusted"};
    unsigned allowances = 0;
    struct span word;
    for (const char *list = settings.values[OCL_ICD_ALLOW]; span_next_word(&list, &word);) {
        unsigned number = 0;
        while (number < COUNT_OF(words) && !span_is(word, words[number]))
            number++;
        if (number == COUNT_OF(words)) {
            refuse(entries, OCL_ICD_ALLOW, "a list of clashes, unresolved, damaged or untrusted");
            return 0;
        }
        allowances |= 1U << number;
    }
    return allowances;
}

static unsigned read_probe_limit(struct entries *entries)
{
    const char *value = settings.values[OCL_ICD_PROBE_TIMEOUT];
    uint64_t seconds;
    if (value && span_to_number(span_trim(span_of(value)), LONGEST_PROBE_LIMIT_S, &seconds) && seconds)
        return (unsigned)seconds * 1000;
    if (value)
        refuse(entries, OCL_ICD_PROBE_TIMEOUT, "whole seconds, from 1 to 3600");
    return DEFAULT_PROBE_LIMIT_MS;
}

static const char *value_of(const char *name)
{
    for (unsigned i = 0; i < VARIABLE_COUNT; i++)
        if (strcmp(variable_words[i].word, name) == 0)
            return settings.values[i];
    return NULL;
}

void settings_forget(void)
{
    settings = (struct settings){.probe_limit_ms = DEFAULT_PROBE_LIMIT_MS};
}

void settings_read(struct entries *entries)
{
    settings_forget();
    os_each_variable(take_variable);
    if (os_is_privileged()) {
        for (unsigned i = 0; i < VARIABLE_COUNT; i++)
            if (settings.values[i])
                settings_complain(entries, (enum variable)i,
                                  "it is ignored, because the program is setuid, setgid or elevated");
        settings_forget();
    }
    for (unsigned i = 0; i < VARIABLE_COUNT; i++)
        if (settings.values[i] && strlen(settings.values[i]) > LONGEST_VALUE)
            refuse(entries, (enum variable)i, "at most 128 KiB");

    struct span word;
    for (const char *list = settings.values[OCL_ICD_DEBUG]; span_next_word(&list, &word);)
        settings.log.topics |= topics_of_word(entries, word);
    if (read_switch(entries, OCL_ICD_ENABLE_TRACE))
        settings.log.topics |= LOG_DISCOVERY;
    log_add_topics_of_variables(&settings.log.topics, &settings.log.unasked, value_of);
    settings.log.file = settings.values[OCL_ICD_DEBUG_FILE];
    if (!log_choose_format(&settings.log, settings.values[OCL_ICD_DEBUG_FORMAT]))
        refuse(entries, OCL_ICD_DEBUG_FORMAT, "one of text, json, perfetto");
    settings.sort = (enum platform_sort)read_choice(entries, OCL_ICD_PLATFORM_SORT, "devices, none, extra");
    settings.probe = read_switch(entries, OCL_ICD_PROBE);
    if (settings.probe)
        os_each_variable(stamp_variable);
    settings.allowances = read_allowances(entries);
    settings.probe_limit_ms = read_probe_limit(entries);
    settings.legacy_termination = read_switch(entries, OCL_ICD_FORCE_LEGACY_TERMINATION);
    /* ocl-icd takes any value for yes. */
    settings.assume_icd_extension = settings.values[OCL_ICD_ASSUME_ICD_EXTENSION] &&
                                    position_in(OCL_ICD_ASSUME_ICD_EXTENSION, "0, false, no, off") < 0;
    check_lists(entries);
}

/* The XDG specification has relative values ignored. */
static const char *user_folder(const char *base, const char *base_in_home, const char *first,
                               const char *second)
{
    if (!base || !os_path_is_absolute(base))
        base = settings.home && os_path_is_absolute(settings.home) ? path_join(settings.home, base_in_home)
                                                                   : NULL;
    const char *folder = base ? path_join(path_join(base, first), second) : "";
    return *folder ? folder : NULL;
}

const char *settings_user_vendors(void)
{
    return user_folder(settings.config_home, ".config", "OpenCL", "vendors");
}

const char *settings_isolation_folder(void)
{
    return user_folder(settings.config_home, ".config", "OpenCL", "isolate");
}

const char *settings_cache_folder(void)
{
    return user_folder(settings.cache_home, ".cache", "clutch", "probe");
}

const char *settings_anchor_of(const char *folder)
{
    const char *const named[] = {settings.config_home, settings.cache_home, settings.home};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i] && starts_with(folder, named[i]))
            return named[i];
    return "";
}
