#include "record/entries.h"

#include "base/keep.h"

static const struct {
    char name[19];
    bool is_problem;
} verdicts[] = {
    [CLUTCH_LOADED] = {"loaded", false},
    [CLUTCH_SEARCHED] = {"searched", false},
    [CLUTCH_NOT_FOUND] = {"not-found", true},
    [CLUTCH_UNREADABLE] = {"unreadable", true},
    [CLUTCH_WRONG_EXTENSION] = {"wrong-extension", true},
    [CLUTCH_MALFORMED] = {"malformed", true},
    [CLUTCH_OVER_LIMIT] = {"over-limit", true},
    [CLUTCH_EMPTY] = {"empty", false},
    [CLUTCH_HIDDEN] = {"hidden", false},
    [CLUTCH_DISABLED] = {"disabled", false},
    [CLUTCH_DUPLICATE] = {"duplicate", false},
    [CLUTCH_SONAME_CLASH] = {"soname-clash", true},
    [CLUTCH_MISSING_LIBRARY] = {"missing-library", true},
    [CLUTCH_WRONG_ARCHITECTURE] = {"wrong-architecture", true},
    [CLUTCH_DAMAGED_LIBRARY] = {"damaged-library", true},
    [CLUTCH_LOAD_FAILED] = {"load-failed", true},
    [CLUTCH_NOT_A_DRIVER] = {"not-a-driver", true},
    [CLUTCH_IS_LOADER] = {"is-loader", true},
    [CLUTCH_NO_PLATFORM] = {"no-platform", true},
    [CLUTCH_BAD_PLATFORM] = {"bad-platform", true},
    [CLUTCH_CRASHED] = {"crashed", true},
    [CLUTCH_HUNG] = {"hung", true},
    [CLUTCH_BAD_LAYER] = {"bad-layer", true},
    [CLUTCH_BAD_SETTING] = {"bad-setting", true},
    [CLUTCH_OUT_OF_MEMORY] = {"out-of-memory", true},
    [CLUTCH_UNTRUSTED] = {"untrusted", true},
    [CLUTCH_NOT_NEEDED] = {"not-needed", false},
};

const struct origin_facts origins[] = {
    [ORIGIN_SETTING] = {"the environment", false, false},
    [ORIGIN_FILENAMES] = {"OCL_ICD_FILENAMES", true, true},
    [ORIGIN_VENDORS] = {"OCL_ICD_VENDORS", true, true},
    [ORIGIN_VENDOR_PATH] = {"OPENCL_VENDOR_PATH", false, true},
    [ORIGIN_EXTRA_VENDORS] = {"OCL_ICD_EXTRA_VENDORS", false, false},
    [ORIGIN_PROGRAM] = {"the program's prefix", false, false},
    [ORIGIN_LOADER] = {"beside the loader", false, false},
    [ORIGIN_PYOPENCL] = {"PYOPENCL_HOME", false, false},
    [ORIGIN_CONDA] = {"CONDA_PREFIX", false, false},
    [ORIGIN_USER] = {"the user's folder", false, false},
    [ORIGIN_SYSTEM] = {"the system", false, true},
    [ORIGIN_BUILT_IN] = {"built in", false, false},
    [ORIGIN_ADDED] = {"added by the program", false, false},
    [ORIGIN_LAYERS] = {"OPENCL_LAYERS", true, true},
    [ORIGIN_LAYER_PATH] = {"OPENCL_LAYER_PATH", false, true},
};

void entries_append(struct entries *entries, struct entry *entry)
{
    *(entries->last ? &entries->last->next : &entries->first) = entry;
    entries->last = entry;
    entry->next = NULL;
}

struct entry *entries_add(struct entries *entries, clutch_kind kind, const char *name, struct source source)
{
    static struct entry discarded;
    struct entry *entry = keep_bytes(sizeof *entry);
    if (entry) {
        entries_append(entries, entry);
    } else {
        entry = &discarded;
        entry->is_decided = true;
    }
    entry->record = (clutch_record){.size = sizeof entry->record,
                                    .kind = kind,
                                    .verdict_name = "",
                                    .name = name,
                                    .origin = origins[source.origin].name,
                                    .path = "",
                                    .library = "",
                                    .reason = ""};
    entry->source = source;
    entry->written = entry->located = entry->soname = "";
    return entry;
}

void entry_decide_list(struct entry *entry, clutch_verdict verdict, const char *format, va_list arguments)
{
    bool is_absent = verdict == CLUTCH_NOT_FOUND || verdict == CLUTCH_MISSING_LIBRARY;
    const char *reason = keep_format_list(format, arguments);
    entry->is_decided = true;
    entry->record.verdict = verdict;
    entry->record.verdict_name = verdicts[verdict].name;
    entry->record.is_problem = verdicts[verdict].is_problem && !(is_absent && entry->source.is_optional);
    entry->record.reason = *reason ? reason : "there was no memory to say why";
}

bool entry_decide(struct entry *entry, clutch_verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    entry_decide_list(entry, verdict, format, arguments);
    va_end(arguments);
    return false;
}

const char *verdict_name(clutch_verdict verdict)
{
    return verdicts[verdict].name;
}

const char *record_kind_name(clutch_kind kind)
{
    static const char names[][8] = {"setting", "folder", "driver", "layer"};
    return names[kind];
}

const char *record_label(const clutch_record *record)
{
    return *record->path ? record->path : *record->library ? record->library : record->name;
}
