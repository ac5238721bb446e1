/* The doctor's findings, and the parts that add to them. */
#ifndef CLUTCH_CLI_DOCTOR_H
#define CLUTCH_CLI_DOCTOR_H

#include "cli/examine/survey.h"

enum severity { PROBLEM, WARNING };

struct diagnosis {
    enum severity severity;
    const char *code, *subject, *cause;
    const char *fix; /* for the shell: commands, and comments that start with # */
};

/* A libOpenCL that some program or package would load. */
struct loader_use {
    const char *user, *path, *how;
    bool is_clutch;
};

struct checkup {
    struct survey_plan plan;
    struct survey survey;
    struct list diagnoses, loader_uses;
    struct findings default_path; /* what would be found with no variable set; not started */
    bool has_masked_gpu;
};

void diagnose(struct checkup *checkup, enum severity severity, const char *code, const char *subject,
              const char *cause, const char *fix);
/* The command that keeps this driver or layer from being loaded. */
const char *fix_by_leaving_out(const struct seen_record *seen);

void diagnose_environment(struct checkup *checkup);
void diagnose_records(struct checkup *checkup);
void diagnose_devices(struct checkup *checkup);
/* If the driver works alone, adds that it fails beside another, and gives true. */
bool diagnose_conflict(struct checkup *checkup, const struct seen_record *seen);
/* If a variable of its own is why the driver has no device, adds that, and gives true. */
bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver);

/* These depend on the system: see cli/linux and cli/elsewhere. */
/* Before the survey. Gives an error message, or NULL. Without a target, looks at the Python environment. */
const char *inspect_target(struct checkup *checkup, const char *target);
void diagnose_machine(struct checkup *checkup);
/* A file of that name in a place where libraries tend to lie, or NULL. */
const char *find_stray_file(const char *name, const char *near);
/* The command that installs a package, given its names for Debian, Fedora and Arch. */
const char *install_command(const char *debian, const char *fedora, const char *arch);

void present_text(const struct checkup *checkup, const char *conclusion);
void present_table(const struct survey *survey);
void present_json(const struct checkup *checkup, bool is_ok);

#endif
