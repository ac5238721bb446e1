/* What the doctor's parts for Linux share. */
#ifndef CLUTCH_CLI_DOCTOR_PARTS_H
#define CLUTCH_CLI_DOCTOR_PARTS_H

#include "cli/doctor/doctor.h"

/* target.c. Notes that `user` would load this loader. `fix` would put it on Clutch, and may be NULL. */
struct loader_use *note_use(struct patient *patient, const char *user, const char *path, const char *how,
                            struct fix *fix);
/* Has the drivers tried with the prefix and the `libraries` of the patient's program. */
void share_surroundings(struct patient *patient);
/* The command that starts the target on Clutch, or NULL if it is no program. */
struct fix *fix_running(const struct patient *patient);

/* The steps of diagnose_machine. */
void diagnose_privileges(struct checkup *checkup);
void diagnose_other_loaders(struct checkup *checkup);
/* Drivers that no file names. The first is for those of idle GPUs, and the second for the rest. */
void diagnose_stray_gpu_drivers(struct checkup *checkup);
void diagnose_stray_drivers(struct checkup *checkup);
void diagnose_gpus(struct checkup *checkup);
/* Rusticl can compute on the CPU, if it is told to. */
void offer_software_device(struct checkup *checkup);

/* packages.c */
enum distribution { UBUNTU, DEBIAN, RHEL, FEDORA, ARCH, OPENSUSE, DISTRIBUTION_COUNT };
struct package {
    const char *in_words;
    /* NULL where none is known. A remark says what must be turned on first. */
    const char *names[DISTRIBUTION_COUNT], *remarks[DISTRIBUTION_COUNT];
};
void advise_installing(struct diagnosis *diagnosis, const struct package *package);
void advise_cpu_driver(const struct checkup *checkup, struct diagnosis *diagnosis);
/* Into the patient's conda environment; NULL if it has none. */
struct fix *fix_with_conda(const struct checkup *checkup, const char *packages);

#endif
