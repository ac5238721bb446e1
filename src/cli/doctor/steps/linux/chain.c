/* The way to a GPU is a chain: the kernel driver, its device nodes and the right to them, the OpenCL driver,
 * the device. For each GPU that no driver offers, this names the first broken link. */
#include "cli/doctor/causes/linux/installing.h"
#include "cli/doctor/steps/linux/access.h"
#include "cli/doctor/steps/linux/machine_steps.h"
#include "cli/linux/files.h"

#include <glob.h>

/* The built-in name of NVIDIA's library is no sign of an installation. */
static bool is_installed(const struct seen_record *seen)
{
    return seen->record.verdict != CLUTCH_MISSING_LIBRARY &&
           seen->record.verdict != CLUTCH_WRONG_ARCHITECTURE &&
           (seen->origin != ORIGIN_BUILT_IN || *seen->file);
}

static bool has_started(const struct seen_record *seen)
{
    return seen->record.verdict == CLUTCH_LOADED || seen->record.verdict == CLUTCH_NO_PLATFORM;
}

/* The maker's driver that has come furthest, or NULL. */
static const struct seen_record *best_driver(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_record *seen, *best = NULL;
    unsigned most = 0;
    LIST_EACH (seen, &survey->records) {
        const struct gpu_driver *kind = gpu_driver_for(maker, &seen->record);
        unsigned merit = kind && !kind->is_secondary && is_installed(seen)
                             ? 1 + 2U * has_started(seen) + (kind->extra_node != NULL)
                             : 0;
        if (merit > most)
            most = merit, best = seen;
    }
    return best;
}

static bool is_about(const struct diagnosis *diagnosis, const struct gpu_maker *maker)
{
    return diagnosis->about && gpu_driver_for(maker, diagnosis->about);
}

/* A fix that brings the device, or a variable that hides it, shows that the first links hold. */
static bool is_explained(const struct checkup *checkup, const struct gpu_maker *maker)
{
    const struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        if (is_about(diagnosis, maker) && diagnosis->rank == RANK_CAUSE && diagnosis->may_bring_device &&
            (diagnosis->is_tried || diagnosis->is_out_of_reach || !diagnosis->fix))
            return true;
    return false;
}

static const clutch_record *unused_driver(const struct checkup *checkup, const struct gpu_maker *maker)
{
    const clutch_record *record;
    LIST_EACH (record, &checkup->unused_drivers)
        if (gpu_driver_for(maker, record) && !gpu_driver_for(maker, record)->is_secondary)
            return record;
    return NULL;
}

/* Each of NVIDIA's GPUs has a node of its own too. A container gets only some, so one that opens is enough.
 */
static struct diagnosis *check_nvidias_own_nodes(struct checkup *checkup, const struct gpu *gpu)
{
    glob_t found = {0};
    struct checkup scratch = *checkup;
    bool has_open_one = false;
    scratch.diagnoses = (struct list){.capacity = 0};
    glob("/dev/nvidia[0-9]*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        has_open_one |= !check_node(&scratch, gpu, found.gl_pathv[i]);
    const char *first = keep_string(found.gl_pathc ? found.gl_pathv[0] : "/dev/nvidia0");
    globfree(&found);
    return has_open_one ? NULL : check_node(checkup, gpu, first);
}

/* NVIDIA's driver makes its further nodes as it starts, so those count only once a driver has started. */
static struct diagnosis *check_access(struct checkup *checkup, const struct gpu *gpu,
                                      const struct seen_record *driver)
{
    struct diagnosis *broken = check_kernel_driver(checkup, gpu);
    broken = broken ? broken : check_node(checkup, gpu, main_node(gpu));
    if (broken || !driver || !has_started(driver))
        return broken;
    const char *extra_node = gpu_driver_for(gpu->maker, &driver->record)->extra_node;
    if (gpu->maker == &nvidia)
        broken = check_nvidia_version(checkup, gpu, driver->file);
    broken = broken || !extra_node ? broken : check_node(checkup, gpu, extra_node);
    return broken || gpu->maker != &nvidia ? broken : check_nvidias_own_nodes(checkup, gpu);
}

static struct diagnosis *check_driver(struct checkup *checkup, const struct gpu *gpu,
                                      const struct seen_record *driver)
{
    const clutch_record *unused = unused_driver(checkup, gpu->maker);
    struct diagnosis *diagnosis = NULL;
    if (driver && has_started(driver)) {
        diagnosis = diagnose_record(
            checkup, PROBLEM, driver->record.is_problem ? driver->record.verdict_name : "no-device",
            &driver->record,
            keep_format("it loads, and finds no device, although you may open the nodes of %s",
                        gpu_subject(gpu)));
        add_remark(diagnosis, "The driver may be too old or too new for the GPU, or may not match the "
                              "kernel's driver. The kernel's log may say which.");
    } else if (!driver && unused) {
        diagnosis = diagnose(
            &checkup->diagnoses, PROBLEM, "no-gpu-driver", gpu_subject(gpu),
            keep_format("its driver %s is not on the search path, and was not seen to work when it is",
                        unused->library));
        add_remark(diagnosis, keep_format("`OCL_ICD_VENDORS=%s %s doctor` looks at that driver alone.",
                                          quoted(unused->library), own_command()));
    } else if (!driver) {
        diagnosis = diagnose(&checkup->diagnoses, PROBLEM, "no-gpu-driver", gpu_subject(gpu),
                             "no OpenCL driver for it is installed");
        if (gpu->maker == &nvidia && is_container())
            add_remark(diagnosis, "The host lends NVIDIA's driver to a container. Start this one with -e "
                                  "NVIDIA_DRIVER_CAPABILITIES=compute,utility.");
        else
            give_fix(diagnosis, fix_installing(&gpu->maker->driver));
    }
    return diagnosis;
}

/* What else was said of the maker's drivers follows from the broken link, except that they crash. */
static void attribute_to(struct checkup *checkup, struct diagnosis *link, const struct gpu_maker *maker)
{
    struct diagnosis *other;
    link->rank = RANK_CAUSE;
    link->may_bring_device = true;
    LIST_EACH (other, &checkup->diagnoses)
        if (other != link && is_about(other, maker) && other->rank != RANK_TARGET &&
            other->about != link->about)
            other->severity = DETAIL;
}

static void check_idle_gpu(struct checkup *checkup, const struct gpu *gpu)
{
    const struct seen_record *driver = best_driver(&checkup->survey, gpu->maker);
    struct diagnosis *link = check_access(checkup, gpu, driver);
    bool is_unreachable = link != NULL;
    if (!link && !(link = check_driver(checkup, gpu, driver)))
        return;
    /* While another device works, a GPU is a fault only if somebody has installed its driver. A container
     * that has neither the GPU nor its driver was meant to be so. */
    if (is_satisfied(checkup) && link->severity == PROBLEM && (!driver || !has_started(driver)))
        link->severity = is_unreachable && is_container() ? DETAIL : WARNING;
    attribute_to(checkup, link, gpu->maker);
}

/* Some GPU of its maker works. This one may be kept from the user on purpose, so only its access is looked
 * at. */
static void check_further_gpu(struct checkup *checkup, const struct gpu *gpu)
{
    struct diagnosis *link = check_kernel_driver(checkup, gpu);
    link = link || !gpu->render_node || gpu->maker->node ? link : check_node(checkup, gpu, gpu->render_node);
    if (link && link->severity == PROBLEM)
        link->severity = is_container() ? DETAIL : WARNING;
}

static void check_wsl(struct checkup *checkup)
{
    const struct seen_record *seen;
    bool has_nvidia = name_exists("/usr/lib/wsl/lib/libcuda.so.1");
    LIST_EACH (seen, &checkup->survey.records)
        has_nvidia |= seen->origin != ORIGIN_BUILT_IN && gpu_driver_for(&nvidia, &seen->record);
    if (!has_nvidia || is_offered(&checkup->survey, &nvidia))
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, is_satisfied(checkup) ? WARNING : PROBLEM, "no-gpu-driver",
                 "the NVIDIA GPU", "this is WSL, where NVIDIA's driver has CUDA but no OpenCL");
    add_remark(
        diagnosis,
        "conda-forge's pocl-cuda drives the GPU through CUDA. Do not install NVIDIA's Linux driver in WSL.");
    give_fix(diagnosis, fix_with_conda(checkup, "pocl-cuda"));
    attribute_to(checkup, diagnosis, &nvidia);
}

void diagnose_gpus(struct checkup *checkup)
{
    const struct gpu *gpu;
    struct list followed = {.capacity = 0};
    if (system_variable(
            "OCL_ICD_VISIBLE_DEVICES")) /* The survey then does not show what the drivers offer. */
        return;
    if (is_wsl())
        check_wsl(checkup);
    LIST_EACH (gpu, machine_gpus()) {
        if (is_offered_by_address(&checkup->survey, gpu) || is_explained(checkup, gpu->maker))
            continue;
        /* GPUs that are alike fail alike, and a server has eight. */
        const char *likeness = keep_format("%s %s", gpu->maker->name, gpu->module ? gpu->module : "");
        if (is_offered(&checkup->survey, gpu->maker))
            check_further_gpu(checkup, gpu);
        else if (!has_string(&followed, likeness) && list_append(&followed, likeness))
            check_idle_gpu(checkup, gpu);
    }
}
