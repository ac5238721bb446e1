/* The doctor's findings, and the parts that add to them. */
#ifndef CLUTCH_CLI_DOCTOR_H
#define CLUTCH_CLI_DOCTOR_H

#include "cli/examine/survey.h"

enum severity { PROBLEM, WARNING };

struct diagnosis {
    enum severity severity;
    const char *code, *subject, *cause;
    const char *fix;    /* commands for any shell, or "". It has no comment, since zsh would run that too. */
    const char *remark; /* whole sentences, or "" */
};

/* A libOpenCL that some program or package would load. */
struct loader_use {
    const char *user, *path, *how;
    const char *fix; /* that puts the user on Clutch */
    bool is_clutch;
    bool is_systems; /* no target was given, and this is what programs get unless they choose */
};

struct checkup {
    struct survey_plan plan;
    struct survey survey;
    struct list diagnoses, loader_uses;
    struct findings default_path; /* what would be found with no variable set; not started */
    const char *environment;      /* the venv or conda environment that the report is of, or NULL */
    const char *program;          /* the target's program, or NULL */
    struct list in_drivers_way;   /* the paths of its libraries that the drivers are tried with */
    bool has_masked_gpu, has_curable_driver;
};

/* The caller may change the result, to give it a remark. A repeat is not listed again. */
struct diagnosis *diagnose(struct checkup *checkup, enum severity severity, const char *code,
                           const char *subject, const char *cause, const char *fix);
/* The command that keeps this driver or layer from being loaded. */
const char *fix_by_leaving_out(const struct seen_record *seen);
/* The same, but "" where the driver is one that the user cannot do without. */
const char *fix_by_sparing(const struct checkup *checkup, const struct seen_record *seen);
const char *fix_by_renaming(const char *file);
/* The command that changes one element of a list variable, or takes it out if `better` is NULL. It also takes
 * out the `dead` ones, if any are given, so that pasting one fix does not undo another. */
const char *fix_by_editing(const char *variable, const struct list *dead, const char *element,
                           const char *better);

void diagnose_environment(struct checkup *checkup);
void diagnose_records(struct checkup *checkup);
void diagnose_devices(struct checkup *checkup);
/* Deletes what OCL_ICD_PROBE has remembered, where the survey contradicts it. */
void diagnose_probe_cache(struct checkup *checkup);
/* If the driver works alone, adds that it fails beside another, and gives true. */
bool diagnose_conflict(struct checkup *checkup, const struct seen_record *seen);
/* If a variable of its own is why the driver has no device, adds that, and gives true. */
bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver);

/* These depend on the system: see cli/linux and cli/elsewhere. */
/* Before the survey. Gives an error message, or NULL. Without a target, looks at the Python environment. */
const char *inspect_target(struct checkup *checkup, const char *target);
void diagnose_machine(struct checkup *checkup);
/* If the machine is why the driver has no device, adds that, and gives true. */
bool diagnose_surroundings(struct checkup *checkup, const struct seen_record *driver);
/* If the driver fails only beside the target's own libraries, adds that, and gives true. */
bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver);
bool is_only_driver_of_a_gpu(const struct survey *survey, const struct seen_record *seen);
/* A library of that name, for this machine, in a place where libraries tend to lie; or NULL. */
const char *find_stray_file(const char *name, const char *near);
/* The file, or the folder on the way to it, that this user may not open; NULL if the fault is another. */
const char *closed_part_of(const char *path);

struct package {
    const char *in_words, *debian, *fedora, *arch;
};
/* These give the diagnosis its fix and its remark. */
void advise_installing(struct diagnosis *diagnosis, const struct package *package);
void advise_cpu_driver(const struct checkup *checkup, struct diagnosis *diagnosis);
void advise_linker(struct diagnosis *diagnosis, const struct seen_record *pocl);
/* The command that installs a library that the driver needs, if its package is known; or NULL. */
const char *command_installing(const char *library, const struct seen_record *driver);

/* The doctor's child for trying a loader that is not Clutch. Gives the exit status. */
#define TRY_LOADER_OPTION "--try-loader"
int try_loader(const char *path);

void present_text(const struct checkup *checkup, const char *conclusion);
void present_table(const struct survey *survey);
void present_json(const struct checkup *checkup, bool is_ok);

#endif
