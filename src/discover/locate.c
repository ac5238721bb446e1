#include "discover/locate.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/trust.h"
#include "os/path.h"

enum { MOST_READINGS = 4, LONGEST_PATH = 4096 };

/* One thing that a library's name may mean. */
struct reading {
    const char *library; /* what to call it, and what to give to dlopen if `file` stays unknown */
    const char *anchor;  /* for os_is_trusted, or NULL if this is just what somebody named */
    bool is_searched;    /* The dynamic linker finds the file, by a bare name or a token such as $LIB. */
    bool is_standard;    /* Other loaders take the name this way. */
    /* What was found there. */
    const char *file, *soname, *fault;
    enum os_library_state state;
    bool is_untrusted;
};

struct readings {
    struct reading all[MOST_READINGS];
    size_t count;
};

static void add_reading(struct readings *readings, struct reading reading)
{
    for (size_t i = 0; i < readings->count; i++)
        if (strcmp(readings->all[i].library, reading.library) == 0)
            return;
    readings->all[readings->count++] = reading;
}

static const char *after_origin(const char *library)
{
    static const char *const spellings[] = {"$ORIGIN/", "${ORIGIN}/"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (starts_with(library, spellings[i]))
            return library + strlen(spellings[i]);
    return NULL;
}

/* A package that was built for another prefix, as Intel's wheel was, has an .icd file in
 * PREFIX/etc/OpenCL/vendors that names ELSEWHERE/lib/NAME. Gives PREFIX/lib/NAME, or NULL. */
static const char *in_own_prefix(const char *library, const char *icd_file)
{
    const char *folder = path_folder(icd_file), *below = NULL, *suffix = "/etc/OpenCL/vendors";
    for (const char *at = library; (at = strstr(at, "/lib/")); at++)
        below = at;
    if (!below || !span_ends_with(span_of(folder), suffix) || strlen(folder) == strlen(suffix))
        return NULL;
    return path_join(keep_span(folder, strlen(folder) - strlen(suffix)), below + 1);
}

/* Lists the readings in the order in which they are tried. */
static struct readings readings_of(const struct entry *entry, const char *loader_file)
{
    struct readings readings = {.count = 0};
    const char *name = entry->written, *rest = after_origin(name);
    const char *icd_file = entry->source.origin == ORIGIN_BUILT_IN ? "" : entry->record.path;
    /* A guess of ours is always checked. A whole path is checked unless its file is named or the user's own.
     */
    const char *guess_anchor = entry->source.anchor ? entry->source.anchor : icd_file;
    const char *path_anchor = entry->source.origin == ORIGIN_USER ? NULL : entry->source.anchor;
    bool is_bare = path_is_bare(name), has_token = strchr(name, '$') != NULL;

    if (rest && loader_file && !strchr(rest, '$')) {
        add_reading(&readings,
                    (struct reading){path_join(path_folder(loader_file), rest), .anchor = path_anchor});
    } else if (!is_bare && (rest || os_path_is_absolute(name) || !*icd_file)) {
        add_reading(&readings, (struct reading){name, .anchor = path_anchor,
                                                .is_searched = has_token && os_file_kind(name) == OS_MISSING,
                                                .is_standard = true});
        const char *moved = *icd_file ? in_own_prefix(name, icd_file) : NULL;
        if (moved)
            add_reading(&readings, (struct reading){moved, .anchor = guess_anchor});
    } else {
        const char *real_file = *icd_file ? path_real(icd_file) : NULL;
        if (*icd_file)
            add_reading(&readings,
                        (struct reading){path_join(path_folder(icd_file), name), .anchor = guess_anchor});
        if (real_file)
            add_reading(&readings,
                        (struct reading){path_join(path_folder(real_file), name), .anchor = guess_anchor});
        if (is_bare)
            add_reading(&readings, (struct reading){name, .is_searched = true, .is_standard = true});
        else if (origins[entry->source.origin].is_standard && !os_is_privileged())
            add_reading(&readings, (struct reading){name, .anchor = guess_anchor,
                                                    .is_standard = true}); /* from the working folder */
        /* conda's loader finds a library beside itself, through its run path. */
        if (is_bare && loader_file && entry->source.origin != ORIGIN_BUILT_IN)
            add_reading(&readings,
                        (struct reading){path_join(path_folder(loader_file), name), .anchor = loader_file});
    }
    return readings;
}

static void tell_file(struct os_trial_progress *progress, void *name)
{
    struct text path;
    text_init(&path);
    progress->step = 1;
    void *library = os_driver_open(name, true, &path);
    if (library && os_library_path(library, &path) && path.length < LONGEST_PATH)
        memcpy(progress->results, path.data, path.length);
}

/* Where only the dynamic linker can tell which file it means, it is asked in a copy of the process. A file
 * that was cut short ends that copy with SIGBUS. */
static void ask_in_child(struct reading *reading)
{
    char *path = keep_bytes(LONGEST_PATH);
    reading->state = OS_LIBRARY_FINE;
    if (!path)
        return;
    struct os_trial trial =
        os_run_trial(tell_file, (void *)reading->library, settings.probe_limit_ms, path, LONGEST_PATH);
    reading->file = path;
    if (trial.end == OS_TRIAL_SIGNALLED && strcmp(os_signal_name(trial.detail), "SIGBUS") == 0) {
        reading->state = OS_LIBRARY_DAMAGED;
        reading->fault =
            keep_format("%s is truncated: opening it in a child process gave SIGBUS", reading->library);
    }
}

static void find_file(struct reading *reading)
{
    struct text path;
    text_init(&path);
    enum os_search_result result = os_library_locate(reading->library, &path);
    reading->file = result == OS_SEARCH_FOUND ? keep_string(path.data) : "";
    text_free(&path);
    if (result == OS_SEARCH_UNSURE)
        ask_in_child(reading);
}

static void look_at(struct reading *reading)
{
    struct os_library_file file;
    reading->file = reading->library;
    reading->soname = "";
    reading->state = OS_LIBRARY_MISSING;
    if (reading->is_searched)
        find_file(reading);
    if (!*reading->file)
        return;
    os_library_inspect(reading->file, &file);
    reading->state = file.state;
    if (file.state == OS_LIBRARY_MISSING)
        return;
    reading->soname = keep_string(file.soname);
    reading->fault = trust_objection(reading->file, reading->anchor);
    reading->is_untrusted = reading->fault != NULL;
    if (!reading->is_untrusted && file.state != OS_LIBRARY_FINE)
        reading->fault = keep_format("%s %s", reading->file, file.fault);
}

static bool is_usable(const struct reading *reading)
{
    return !reading->is_untrusted &&
           (reading->state == OS_LIBRARY_FINE ||
            (reading->state == OS_LIBRARY_DAMAGED && settings_allow(ALLOW_DAMAGED)));
}

static void take(struct entry *entry, const struct reading *reading)
{
    entry->record.library = reading->library;
    entry->located = reading->file;
    entry->soname = reading->soname;
}

static void refuse(struct entry *entry, const struct reading *reading)
{
    static const clutch_verdict verdicts[] = {[OS_LIBRARY_UNREADABLE] = CLUTCH_UNREADABLE,
                                              [OS_LIBRARY_DAMAGED] = CLUTCH_DAMAGED_LIBRARY,
                                              [OS_LIBRARY_OTHER_MACHINE] = CLUTCH_WRONG_ARCHITECTURE,
                                              [OS_LIBRARY_OTHER_WORD_SIZE] = CLUTCH_WRONG_ARCHITECTURE};
    take(entry, reading);
    entry_decide(entry, reading->is_untrusted ? CLUTCH_UNTRUSTED : verdicts[reading->state], "%s",
                 reading->fault);
    /* 32-bit and 64-bit drivers share one vendors folder by design. */
    if (reading->state == OS_LIBRARY_OTHER_WORD_SIZE && *entry->record.path)
        entry->record.is_problem = CL_FALSE;
}

/* Clutch looks beside the .icd file first. The driver that other loaders would load must not be lost to that.
 */
static void add_standard_reading(struct entries *entries, struct entry *entry, struct reading *reading)
{
    if (!reading->is_standard || !origins[entry->source.origin].is_standard)
        return;
    look_at(reading);
    struct entry *second = is_usable(reading) && !path_is_same_file(reading->file, entry->located)
                               ? keep_bytes(sizeof *second)
                               : NULL;
    if (!second)
        return;
    *second = *entry;
    take(second, reading);
    entry->next = second;
    entries->last = entries->last == entry ? second : entries->last;
}

static void locate(struct entries *entries, struct entry *entry, const char *loader_file)
{
    if (strstr(entry->written, "ORIGIN") && strchr(entry->written, '$') && !loader_file) {
        entry_decide(entry, CLUTCH_UNTRUSTED,
                     "$ORIGIN has no meaning that can be trusted in this program; "
                     "write the library's whole path");
        return;
    }
    struct readings readings = readings_of(entry, loader_file);
    const struct reading *faulty = NULL, *end = readings.all + readings.count;
    for (struct reading *reading = readings.all; reading < end; reading++) {
        look_at(reading);
        if (is_usable(reading)) {
            take(entry, reading);
            while (entry->record.kind == CLUTCH_KIND_DRIVER && ++reading < end)
                add_standard_reading(entries, entry, reading);
            return;
        }
        faulty = !faulty && reading->state != OS_LIBRARY_MISSING ? reading : faulty;
    }
    if (faulty) {
        refuse(entry, faulty);
        return;
    }
    bool is_bare = path_is_bare(entry->written);
    entry->record.library = is_bare ? entry->written : readings.all[0].library;
    entry_decide(entry, keep_ran_out() ? CLUTCH_OUT_OF_MEMORY : CLUTCH_MISSING_LIBRARY, "%s %s",
                 entry->record.library,
                 is_bare ? "is in no folder where libraries are looked for" : "does not exist");
}

void locate_all(struct entries *entries, const char *loader_file)
{
    for (struct entry *entry = entries->first, *next; entry; entry = next) {
        next = entry->next; /* which skips an entry that is added after this one */
        if (!entry->is_decided)
            locate(entries, entry, loader_file);
    }
}
