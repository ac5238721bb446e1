/* A checkup surveys the drivers in a child process, and then each part of the doctor adds its diagnoses.
 * A part offers its fixes in the order of preference, and the first that stands its trial is kept. */
#ifndef CLUTCH_CLI_DOCTOR_H
#define CLUTCH_CLI_DOCTOR_H

#include "cli/doctor/fix.h"
#include "cli/examine/survey.h"

/* A detail is true, but is nothing that this user needs to act on. Only --verbose and the JSON show it. */
enum severity { PROBLEM, WARNING, DETAIL };

/* Within a severity, the likeliest root cause comes first. */
enum rank {
    RANK_TARGET, /* Whatever else is mended, the user's program would not see it, or would crash. */
    RANK_CAUSE,  /* Its fix brings a device, or it is where the way to a GPU breaks. */
    RANK_FAULT,
    RANK_LATE, /* It would only bring some other device in place of the one that is lost. */
};

/* What a fix must achieve in its trial. It must never lose a working device, or make a driver crash. */
enum goal {
    GOAL_CURE, /* A new device works. */
    GOAL_MEND, /* The same; but if it only changes what goes wrong, it is still shown, as not enough. */
    GOAL_TIDY, /* The complaint goes away. */
};

/* A libOpenCL that some program or package would load. */
struct loader_use {
    const char *user, *path, *how;
    struct fix *fix; /* that puts the user on Clutch, or NULL */
    bool is_clutch;
    bool is_systems; /* no target was given, and this is what programs get unless they choose */
    bool is_surveyed;
    struct survey survey; /* through that loader, if it is not Clutch and could be opened */
};

struct diagnosis {
    enum severity severity;
    enum rank rank;
    const char *code, *subject, *cause;
    const char *remark;              /* whole sentences, or "" */
    const clutch_record *about;      /* the driver, layer, folder or setting; or NULL */
    const struct loader_use *loader; /* if it is about that one, through which its fix is then tried */

    const struct fix *fix; /* or NULL */
    bool is_tried;         /* A kernel ran with it, and no working device was lost. */
    const char *trial;     /* what came of the trial, or why there was none */
    bool is_out_of_reach;  /* The fix worked, but pasting it would not reach the user's command. */
    bool may_bring_device;
};

/* What the user has asked about. It is found once, and serves each checkup of a run. */
struct patient {
    struct survey_plan plan;
    const char *requirements;
    bool is_verbose;
    const char *target;      /* as the user has named it, or NULL */
    const char *environment; /* the venv or conda environment that the report is of, or NULL */
    const char *program;     /* the target's program, or NULL */
    const char *invocation;  /* the words that start it, for the shell; or NULL */
    struct list libraries;   /* of struct needed_library: what that program has loaded at its first call */
    bool is_privileged;      /* It starts with rights of its own. */
    bool lacks_loader;
    struct list loader_uses, diagnoses;
    /* For `doctor -- COMMAND`. */
    const char *ending;        /* completes "the command ..." */
    struct list own_variables; /* the names of those that the command has changed for itself */
    struct list failures;      /* of clutch_record: the drivers that failed in it */
};

struct checkup {
    struct patient *patient;
    struct survey survey;
    struct list diagnoses;
    /* Of clutch_record: the drivers that are installed and not on the search path, and those of them that no
     * file names. */
    struct list unused_drivers, strays;
    struct list trials; /* trial.c's own */
};

/* checkup.c. False if there is no survey. */
bool checkup_take(struct checkup *checkup);
/* The devices that work and meet the requirements. */
unsigned count_suitable(const struct patient *patient, const struct survey *survey);
bool is_satisfied(const struct checkup *checkup);
/* Whether some problem has a way out that may bring a device. */
bool has_way_out(const struct checkup *checkup);
bool is_requirement(struct span word);

/* diagnosis.c. The caller may change the result. A repeat is not listed again. */
struct diagnosis *diagnose(struct list *diagnoses, enum severity severity, const char *code,
                           const char *subject, const char *cause);
struct diagnosis *diagnose_record(struct checkup *checkup, enum severity severity, const char *code,
                                  const clutch_record *record, const char *cause);
void add_remark(struct diagnosis *diagnosis, const char *sentence);
/* These offer the usual fixes: for keeping a driver or layer from being loaded, unless a GPU has no other;
 * and for having a library loaded. */
bool offer_leaving_out(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *seen);
bool offer_registering(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal,
                       const char *library, const char *name);

/* trial.c. Tries the fix, and gives it to the diagnosis unless the trial speaks against it. */
bool offer(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal, struct fix *fix);
/* Gives it without a trial. */
void prescribe(struct diagnosis *diagnosis, const struct fix *fix);
/* Whether the fix makes another device work, and harms nothing. Unless `driver` is NULL, it must be one of
 * that. */
bool cures(struct checkup *checkup, const struct fix *fix, const struct seen_record *driver);
/* Whether a working device of `before` does not work in `after`. */
bool loses_device(const struct survey *before, const struct survey *after);

/* The parts, in their order. */
void diagnose_spelling(struct checkup *checkup);
void diagnose_records(struct checkup *checkup);
/* Deletes what OCL_ICD_PROBE has remembered, where the survey contradicts it. */
void diagnose_probe_cache(struct checkup *checkup);
void diagnose_devices(struct checkup *checkup);
void diagnose_hiding(struct checkup *checkup);

/* Each of these looks for one kind of reason why a driver fails. If it finds it, it adds that, and gives
 * true. */
bool diagnose_conflict(struct checkup *checkup, const struct seen_record *driver);
bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver);
/* For a library that the dynamic linker refuses. False if it has found no fix. */
bool advise_on_load_failure(struct checkup *checkup, const struct seen_record *seen,
                            struct diagnosis *advice);
/* For a driver that has started and has no device. It always says something, or leaves it to the GPU's turn.
 */
void diagnose_emptiness(struct checkup *checkup, const struct seen_record *driver, const char *code,
                        const char *cause);

/* The rest of these depend on the system: see cli/linux and cli/elsewhere. */

/* Before the survey. They give an error message, or NULL. Without a target, the first looks at the active
 * environment and at the system. The second runs the command. */
const char *inspect_target(struct patient *patient, const char *target);
const char *inspect_command(struct patient *patient, char *const *command, bool stdout_is_taken);
/* Surveys the loaders that are not Clutch. */
void survey_other_loaders(struct checkup *checkup);
/* Adds to the plan what makes another loader see the fix's files, and gives a folder to remove afterwards, or
 * NULL. */
const char *mirror_edits(const struct loader_use *use, const struct fix *fix, struct survey_plan *plan);
void remove_mirror(const char *folder);
/* The last part: the target's rights and loaders, the GPUs, and what could be installed. */
void diagnose_machine(struct checkup *checkup);

/* The driver needs a variable of its own, or a cache. */
bool diagnose_driver_setting(struct checkup *checkup, const struct seen_record *driver);
/* The driver fails only beside the target's own libraries. */
bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver);
/* Preloads the newest C++ runtime that a driver needs; NULL if none needs a newer one. */
struct fix *fix_preloading_runtime(const struct checkup *checkup);

enum hardware {
    HARDWARE_UNKNOWN, /* It is no GPU driver that we know. */
    HARDWARE_ABSENT,
    HARDWARE_SERVED, /* A driver offers its GPUs. */
    HARDWARE_IDLE,   /* A GPU for it is there, and no driver offers that. */
};
enum hardware hardware_for(const struct survey *survey, const clutch_record *driver);

/* A library of that name, for this machine, in a place where libraries tend to lie; or NULL. */
const char *find_stray_file(const char *name, const char *near);
/* Opens the file, or the folder on the way to it, that this user may not open; NULL if the fault is another.
 */
struct fix *fix_opening(const char *path);
bool is_roots_own(const char *file);
void advise_linker(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *pocl);
/* Installs a library that the driver needs, if its package is known; or NULL. */
struct fix *fix_installing_dependency(const char *library, const struct seen_record *driver);

/* apply.c. Carries out the first tried fix that lies in the user's own folder and is not among those `done`.
 * False if there is none. */
bool apply_next_fix(const struct checkup *checkup, struct list *done, FILE *out);

void present_text(const struct checkup *checkup, const char *conclusion);
void present_table(const struct survey *survey);
void present_json(const struct checkup *checkup, bool is_ok);

#endif
