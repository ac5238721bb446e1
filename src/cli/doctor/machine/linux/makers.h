/* What is known of the makers of GPUs and of their drivers. docs/developing.md gives the sources. */
#ifndef CLUTCH_CLI_DOCTOR_MACHINE_MAKERS_H
#define CLUTCH_CLI_DOCTOR_MACHINE_MAKERS_H

#include "cli/doctor/machine/linux/container.h"
#include "cli/doctor/machine/linux/distribution.h"

#include <clutch/clutch.h>

struct gpu_maker {
    const char *name;
    const char *pci_id;       /* NULL if its GPUs are not on PCI */
    const char *render_globs; /* otherwise, for the kernel drivers of their render nodes; or NULL */
    const char *device_globs; /* for the names of its OpenCL devices */
    const char *modules;      /* on PCI, the kernel drivers that OpenCL works with; the usual one first */
    const char *node;         /* the device node that all those need; NULL for the GPU's render node */
    /* How each engine is told to pass the GPU in. Where it has nothing, the node is passed as any other. */
    const char *for_container[ENGINE_COUNT];
    const char *rusticl_name; /* for RUSTICL_ENABLE */
    struct package driver, kernel_driver;
};
extern const struct gpu_maker nvidia, amd, intel, arm;
/* It ends in NULL. */
extern const struct gpu_maker *const gpu_makers[];

struct gpu_driver {
    const struct gpu_maker *maker;
    const char *globs;      /* for the driver's name, and for its library's */
    const char *extra_node; /* that it needs besides the maker's, or NULL */
    bool is_secondary;      /* If it fails, the maker's own driver is still worth installing. */
    bool reaches_wsl;       /* It is what a user installs under WSL, where Mesa's drivers have no device. */
};
/* What the driver is to this maker's GPUs, or NULL if it is not for them. */
const struct gpu_driver *gpu_driver_for(const struct gpu_maker *maker, const clutch_record *driver);
/* The same, but NULL for a secondary driver too. */
const struct gpu_driver *main_driver_for(const struct gpu_maker *maker, const clutch_record *driver);

/* A sentence on how this container, or any, is given the maker's GPUs. */
const char *container_needs_gpu(const struct gpu_maker *maker);

/* Intel's ordinary packages serve only the CURRENT ones, from this release on. */
#define INTEL_SPLIT_RELEASE "24.35"
enum intel_age { INTEL_CURRENT, INTEL_LEGACY, INTEL_TOO_OLD };
enum intel_age intel_age_by_id(const char *pci_device);
extern const struct package intels_legacy_driver, rocms_driver;

#endif
