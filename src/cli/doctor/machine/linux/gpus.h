/* The machine's GPUs, and what is known of their makers and drivers. */
#ifndef CLUTCH_CLI_GPUS_H
#define CLUTCH_CLI_GPUS_H

#include "cli/doctor/machine/linux/distribution.h"
#include "cli/doctor/machine/machine.h"

struct gpu_maker {
    const char *name;
    const char *pci_id;        /* NULL if its GPUs are not on PCI */
    const char *device_globs;  /* for the names of its OpenCL devices */
    const char *modules;       /* the kernel drivers that its OpenCL drivers work with; the usual one first */
    const char *node;          /* the device node that all those need; NULL for the GPU's render node */
    const char *for_container; /* how Docker is told to pass the GPU in */
    const char *rusticl_name;  /* for RUSTICL_ENABLE */
    struct package driver, kernel_driver;
};
extern const struct gpu_maker nvidia, amd, intel, arm;

struct gpu_driver {
    const struct gpu_maker *maker;
    const char *globs;      /* for the driver's name, and for its library's */
    const char *extra_node; /* that it needs besides the maker's, or NULL */
    bool is_secondary;      /* If it fails, the maker's own driver is still worth installing. */
};

struct gpu {
    const struct gpu_maker *maker;
    const char *address;     /* on PCI, or "" */
    const char *module;      /* the kernel driver that has it; "" if none has; NULL if /sys does not say */
    const char *render_node; /* NULL if /sys names none */
};

/* "the NVIDIA GPU at 0000:01:00.0" */
const char *gpu_subject(const struct gpu *gpu);

/* Of struct gpu. */
const struct list *machine_gpus(void);
/* What the driver is to this maker's GPUs, or NULL if it is not for them. */
const struct gpu_driver *gpu_driver_for(const struct gpu_maker *maker, const clutch_record *driver);
/* Whether any driver has a device of this maker's, and whether one has this very GPU. */
bool is_offered(const struct survey *survey, const struct gpu_maker *maker);
bool is_offered_by_address(const struct survey *survey, const struct gpu *gpu);

bool is_wsl(void);
bool is_container(void);

#endif
