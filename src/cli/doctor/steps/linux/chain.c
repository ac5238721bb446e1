/* The way to a GPU is a chain: the kernel driver, its device nodes and the right to them, the OpenCL driver,
 * the device. For each GPU that no driver offers, this names the first broken link. */
#include "cli/doctor/steps/linux/access.h"
#include "cli/doctor/steps/linux/gpu_drivers.h"
#include "cli/doctor/steps/linux/machine_steps.h"
#include "cli/doctor/steps/linux/wsl.h"

#include <glob.h>

static const clutch_record *unused_driver(const struct checkup *checkup, const struct gpu_maker *maker)
{
    const clutch_record *record;
    LIST_EACH (record, &checkup->unused_drivers)
        if (main_driver_for(maker, record))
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

static bool has_intels_legacy_driver(const struct survey *survey)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if (has_started(seen) && main_driver_for(&intel, &seen->record) &&
            strstr(path_leaf(seen->file), "legacy"))
            return true;
    return false;
}

/* The driver loads, may open the GPU, and still has no device. */
static void advise_on_mismatch(const struct checkup *checkup, struct diagnosis *diagnosis,
                               const struct gpu *gpu)
{
    if (gpu->maker == &amd && gpu->is_accelerator && !gpu_driver_for(&amd, diagnosis->about)->extra_node) {
        add_remark(diagnosis, "This is Mesa's driver. AMD's own for its accelerators is ROCm.");
        give_fix(diagnosis, fix_installing_driver(gpu));
        return;
    }
    if (strstr(diagnosis->about->name, "rusticl") && gpu->maker->rusticl_name)
        add_remark(diagnosis,
                   keep_format("Rusticl needs RUSTICL_ENABLE=%s, but that brings no device either.",
                               gpu->maker->rusticl_name));
    if (intel_age_of(gpu) != INTEL_LEGACY || has_intels_legacy_driver(&checkup->survey)) {
        add_remark(diagnosis, "The driver may be too old or too new for the GPU, or may not match the "
                              "kernel's driver. The kernel's log may say which.");
        return;
    }
    add_remark(diagnosis, "This GPU is of a generation from Broadwell to Ice Lake, which Intel's ordinary "
                          "packages leave out since release " INTEL_SPLIT_RELEASE ".");
    give_fix(diagnosis, fix_installing(&intels_legacy_driver));
}

/* The host lends NVIDIA's driver to any container, and ROCm's to Apptainer's. */
static void advise_on_lack(struct diagnosis *diagnosis, const struct gpu *gpu)
{
    static const char *const capabilities[] = {[DOCKER] = "-e NVIDIA_DRIVER_CAPABILITIES=compute,utility",
                                               [PODMAN] = "--device nvidia.com/gpu=all",
                                               [APPTAINER] = "--nv --bind /etc/OpenCL",
                                               [KUBERNETES] =
                                                   ("NVIDIA_DRIVER_CAPABILITIES=compute,utility in its env, "
                                                    "and the resource limit nvidia.com/gpu: 1")};
    if (gpu->maker == &nvidia && is_container()) {
        add_remark(diagnosis, "The host lends NVIDIA's driver to a container.");
        add_remark(diagnosis, container_needs(capabilities[container_engine()]));
    } else if (gpu->maker == &amd && container_engine() == APPTAINER) {
        add_remark(diagnosis, "The host can lend its ROCm to a container.");
        add_remark(diagnosis, container_needs_gpu(&amd));
    } else {
        give_fix(diagnosis, fix_installing_driver(gpu));
    }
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
        advise_on_mismatch(checkup, diagnosis, gpu);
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
        advise_on_lack(diagnosis, gpu);
    }
    return diagnosis;
}

/* Nothing would bring this GPU, so the way stays open for advice on some other device. */
static void note_too_old(struct checkup *checkup, const struct gpu *gpu)
{
    diagnose(&checkup->diagnoses, is_satisfied(checkup) ? DETAIL : WARNING, "no-gpu-driver", gpu_subject(gpu),
             "it is older than any GPU that Intel's compute runtime or Mesa's Rusticl serves");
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

void diagnose_gpus(struct checkup *checkup)
{
    const struct gpu *gpu;
    struct list followed = {.capacity = 0};
    if (system_variable(
            "OCL_ICD_VISIBLE_DEVICES")) /* The survey then does not show what the drivers offer. */
        return;
    if (is_wsl())
        diagnose_wsl(checkup);
    LIST_EACH (gpu, machine_gpus()) {
        if (is_offered_by_address(&checkup->survey, gpu) || is_explained(checkup, gpu->maker))
            continue;
        /* GPUs that are alike fail alike, and a server has eight. */
        const char *likeness =
            keep_format("%s %s %d", gpu->maker->name, gpu->module ? gpu->module : "", (int)intel_age_of(gpu));
        if (is_offered(&checkup->survey, gpu->maker))
            check_further_gpu(checkup, gpu);
        else if (intel_age_of(gpu) == INTEL_TOO_OLD)
            note_too_old(checkup, gpu);
        else if (!has_string(&followed, likeness) && list_append(&followed, likeness))
            check_idle_gpu(checkup, gpu);
    }
}
