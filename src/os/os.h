/* Everything that the library needs from the operating system. Strings are the system's bytes on
 * Unix and UTF-8 on Windows. A function that returns int gives 0 or an errno value. */
#ifndef CLUTCH_OS_H
#define CLUTCH_OS_H

#include "base/text.h"

#include <stdatomic.h>

/* Environment */

extern const char os_list_separator, os_path_separator;

/* Whether the process has rights that whoever set its environment may lack. */
bool os_is_privileged(void);
/* Each NAME=VALUE in turn. */
void os_each_variable(void (*visit)(const char *assignment));
/* The variables that name the user's home folder, and that add to the search for libraries. */
extern const char os_home_variable[], os_library_path_variable[];

/* Where the system keeps drivers and layers. Lists end in NULL. */
extern const char *const os_vendor_folders[], *const os_layer_folders[];
/* The system's own OpenCL library, which is no ICD, or NULL if it has none. */
const char *os_own_opencl(void);
/* Whether conda's drivers are the usual ones here, because the system has none of its own. */
extern const bool os_prefers_conda_drivers;
typedef void (*os_library_visitor)(const char *library, const char *origin, void *context);
/* Libraries that are registered other than by a file, in the order in which to load them. */
void os_each_registered_driver(os_library_visitor visit, void *context);
void os_each_registered_layer(os_library_visitor visit, void *context);
bool os_is_system_library_folder(const char *folder);

/* Files */

enum os_file_kind { OS_MISSING, OS_FORBIDDEN, OS_REGULAR, OS_FOLDER, OS_SPECIAL };

enum os_file_kind os_file_kind(const char *path);
bool os_path_is_absolute(const char *path);
bool os_real_path(const char *path, struct text *real);
int os_list_folder(const char *path, void (*visit)(const char *name, void *context), void *context);
/* Never blocks. EFBIG past `limit`, EISDIR for a folder, ENODEV for anything else but a file. */
int os_read_file(const char *path, size_t limit, struct text *content);
/* Readers see the old content or the new. With `exclusive`, EEXIST if the file is there. */
int os_write_file(const char *path, const char *content, size_t length, bool exclusive);
int os_make_folders(const char *path);
/* A hash that changes when the file is replaced or written; 0 if it is missing. */
uint64_t os_file_stamp(const char *path);

/* Whether `path`, with the folders and links that lead to it, belongs to root, the user or the owner of
 * `anchor`, and no stranger can replace it. If not, `fault` says what is wrong, as a sentence. The anchor is
 * the file beside which the path was found (the loader, say), or the user's home folder, or "". */
bool os_is_trusted(const char *path, const char *anchor, struct text *fault);

/* Libraries */

enum os_library_state {
    OS_LIBRARY_FINE,
    OS_LIBRARY_MISSING,
    OS_LIBRARY_UNREADABLE,
    OS_LIBRARY_DAMAGED,
    OS_LIBRARY_OTHER_MACHINE,
    OS_LIBRARY_OTHER_WORD_SIZE,
};

struct os_library_file {
    enum os_library_state state;
    char soname[128]; /* empty if it has none */
    char fault[160];  /* completes a sentence that starts with the file's path */
};

/* Looks at a library without running it: the dynamic linker crashes on some damaged files, and
 * misreports others. */
void os_library_inspect(const char *path, struct os_library_file *file);
/* Whether `test` holds for the name of any library that the file at `path` needs. */
bool os_library_any_needed(const char *path, bool (*test)(const char *name, void *context), void *context);

enum os_search_result {
    OS_SEARCH_FOUND, /* `path` is the file that the system would open, or else one that it passes over */
    OS_SEARCH_NOTHING,
    OS_SEARCH_UNSURE, /* only opening the library would tell */
};

/* Finds the file that the system means by a bare name, or by a path that holds a token such as $LIB. */
enum os_search_result os_library_locate(const char *name, struct text *path);
/* Changes when the system's set of libraries does. */
uint64_t os_library_set_stamp(void);

/* A library stays open for good. On failure this gives NULL and the system's message. */
void *os_library_open(const char *path, struct text *message);
/* The same, but it fails only for a function that the library itself lacks, and not even for that if
 * `allows_unresolved`. */
void *os_driver_open(const char *path, bool allows_unresolved, struct text *message);
/* Why no driver can be isolated in this process, or NULL. */
const char *os_isolation_obstacle(void);
/* Opens a driver in a link namespace of its own. The same file gives the same handle again. */
void *os_driver_isolate(const char *path, bool allows_unresolved, struct text *message);
/* A thread must call this before it calls an isolated driver. */
void os_enter_isolated(void);
/* If one of these libraries brings a newer C++ runtime than the system's, loads it for all of them. */
void os_load_newest_runtime(const char *const *libraries, size_t count);
bool os_library_path(void *library, struct text *path);
void *os_library_symbol(void *library, const char *name);
/* What the dynamic linker would bind a library's reference to `name` to, outside that library. */
void *os_global_symbol(const char *name);
/* Whether a library with this SONAME is in the loader's namespace; `loaded` receives the path of the first.
 */
bool os_soname_is_loaded(const char *soname, struct text *loaded);
/* How many of the modules in the process ask the dynamic linker for this SONAME. */
unsigned os_count_needers(const char *soname);
/* The file of each library in the process. */
void os_each_library(void (*visit)(const char *path, void *context), void *context);
/* Whether `address` is in the library at that path, or in one that was loaded for it alone. */
bool os_is_part_of(const void *address, const char *library);

/* A program or library in memory. */
struct os_module {
    const char *path, *soname; /* valid while the module is loaded; never NULL */
    uintptr_t base;
    unsigned segment_count;
    struct os_segment {
        uintptr_t start, end;
        bool is_code;
    } segments[8];
};

/* Does not wait for a library that another thread is loading. */
bool os_module_at(const void *address, struct os_module *module);
/* The loader's own file and the program's, as absolute paths with their links unresolved. Neither gives a
 * path that the caller of a privileged program could have chosen. */
bool os_own_path(struct text *path);
bool os_program_path(struct text *path);
/* Keeps the loader in memory, whoever closes it. */
void os_stay_resident(void);
/* The function that holds `address`, and how far into it that is. */
bool os_symbol_at(const void *address, struct text *name, size_t *offset);

/* Copies memory that may not be mapped, and says whether it could. */
bool os_read_memory(void *copy, const void *address, size_t size);

static inline const struct os_segment *os_module_segment(const struct os_module *module, const void *address)
{
    for (unsigned i = 0; i < module->segment_count; i++)
        if ((uintptr_t)address >= module->segments[i].start && (uintptr_t)address < module->segments[i].end)
            return &module->segments[i];
    return NULL;
}

/* The process and its threads */

uint64_t os_process_id(void);
/* The number that debuggers show. */
uint64_t os_thread_id(void);
/* Not 0, and the same for a thread and its copy in a forked child. */
uintptr_t os_thread_token(void);
/* True only if it is certain that the process has no other. */
bool os_is_only_thread(void);
/* A hash of what the process is allowed: its user, its limits and its processors. */
uint64_t os_limits_stamp(void);
/* Whether the exit has ended all other threads, wherever they were. */
bool os_other_threads_are_gone(void);
uint64_t os_monotonic_ns(void);
void os_sleep_us(unsigned microseconds);
/* Any of the three may be NULL. */
void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Between these two, the thread cannot be cancelled; afterwards its errno is as it was. */
struct os_shield {
    int *error_place, error_number;
    unsigned long saved;
};
void os_shield_raise(struct os_shield *shield);
void os_shield_lower(const struct os_shield *shield);

/* Log output */

struct os_output {
    intptr_t handle;
    bool is_plain_file; /* ours alone, with writes that neither mix nor raise signals */
    bool is_size_limited;
    uint64_t device, inode;
};

/* With `keeps_file`, a stderr that is a file now is held on to, wherever the program points it later. */
void os_output_use_stderr(struct os_output *output, bool keeps_file);
/* Opens for appending, and writes `header` if the file is empty. */
int os_output_open(struct os_output *output, const char *path, const char *header);
void os_output_close(struct os_output *output);
/* One write where possible. A failure raises no signal. */
int os_output_write(const struct os_output *output, const char *bytes, size_t length);
/* False if the program has closed it. It must then be neither written to nor closed. */
bool os_output_is_intact(const struct os_output *output);

/* Trials: code that is run in a copy of the process */

enum os_trial_end {
    OS_TRIAL_FINISHED,
    OS_TRIAL_SIGNALLED,
    OS_TRIAL_EXITED,
    OS_TRIAL_HUNG,
    OS_TRIAL_IMPOSSIBLE
};

struct os_trial {
    enum os_trial_end end;
    unsigned step;   /* what `body` stored last, or 0 */
    unsigned detail; /* the signal or the exit status */
};

/* Whether the copy crashed, exited or hung. */
static inline bool os_trial_has_failed(struct os_trial trial)
{
    return trial.end != OS_TRIAL_FINISHED && trial.end != OS_TRIAL_IMPOSSIBLE;
}

/* The memory that the copy shares with the process. */
struct os_trial_progress {
    atomic_uint step; /* The copy stores nonzero numbers here as it goes. Each restarts the time limit. */
    void *results;    /* Zeroed room for what it has to tell. */
};

/* Runs `body` in the copy. However that ends, the `size` bytes of its results are copied to `results`. */
struct os_trial os_run_trial(void (*body)(struct os_trial_progress *progress, void *context), void *context,
                             unsigned limit_ms, void *results, size_t size);
/* "SIGSEGV" and so on. */
const char *os_signal_name(unsigned signal_number);

#endif
