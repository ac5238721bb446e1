/* A checkup surveys the drivers in a child process, and then each step of the doctor adds its diagnoses.
 * This is what all steps share. docs/architecture-command.md explains the doctor's folders. */
#ifndef CLUTCH_CLI_DOCTOR_CHECKUP_H
#define CLUTCH_CLI_DOCTOR_CHECKUP_H

#include "cli/doctor/fix/fix.h"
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
    const char *attempt;   /* what came of the attempt, or why there was none */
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
    struct list attempts; /* for attempt.c alone */
};

/* The devices that work and meet the requirements. */
unsigned count_suitable(const struct patient *patient, const struct survey *survey);
bool is_satisfied(const struct checkup *checkup);
/* Whether some problem has a way out that may bring a device. */
bool has_way_out(const struct checkup *checkup);
bool is_requirement(struct span word);

/* These add a diagnosis, which the caller may change. A repeat is not listed again. */
struct diagnosis *diagnose(struct list *diagnoses, enum severity severity, const char *code,
                           const char *subject, const char *cause);
struct diagnosis *diagnose_record(struct checkup *checkup, enum severity severity, const char *code,
                                  const clutch_record *record, const char *cause);
void add_remark(struct diagnosis *diagnosis, const char *sentence);
/* Gives the diagnosis this fix without trying it, unless it has one. `fix` may be NULL. */
void give_fix(struct diagnosis *diagnosis, const struct fix *fix);

#endif
