/* The machine's GPUs, and which of them the drivers offer. */
#ifndef CLUTCH_CLI_GPUS_H
#define CLUTCH_CLI_GPUS_H

#include "cli/doctor/machine/linux/makers.h"
#include "cli/doctor/machine/machine.h"

struct gpu {
    const struct gpu_maker *maker;
    const char *address;     /* on PCI, or "" */
    const char *module;      /* the kernel driver that has it; "" if none has; NULL if it is not on PCI */
    const char *render_node; /* NULL if /sys names none */
    const char *pci_device;  /* such as "0x1912"; NULL if it is not on PCI */
    bool is_accelerator;     /* It has no display, as AMD's Instinct has none. */
};

/* "the NVIDIA GPU at 0000:01:00.0" */
const char *gpu_subject(const struct gpu *gpu);

/* Of struct gpu. */
const struct list *machine_gpus(void);
/* The kernel drivers of the render nodes that belong to none of those GPUs. */
struct list unknown_render_drivers(void);
/* Installs the OpenCL driver that suits this GPU. */
struct fix *fix_installing_driver(const struct gpu *gpu);
enum intel_age intel_age_of(const struct gpu *gpu);

/* Whether any driver has a device of this maker's, and whether one has this very GPU. */
bool is_offered(const struct survey *survey, const struct gpu_maker *maker);
bool is_offered_by_address(const struct survey *survey, const struct gpu *gpu);

/* WSL shows no GPU by its maker. All of them are behind /dev/dxg. */
bool is_wsl(void);

#endif
