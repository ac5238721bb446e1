#include "cli/doctor/steps/linux/wsl.h"

#include "cli/doctor/causes/linux/installing.h"
#include "cli/doctor/steps/linux/access.h"
#include "cli/doctor/steps/linux/gpu_drivers.h"
#include "cli/linux/files.h"

static enum severity severity_for(const struct checkup *checkup)
{
    return is_satisfied(checkup) ? WARNING : PROBLEM;
}

static void check_nvidia(struct checkup *checkup)
{
    const struct seen_record *seen;
    bool has_nvidia = name_exists("/usr/lib/wsl/lib/libcuda.so.1");
    LIST_EACH (seen, &checkup->survey.records)
        has_nvidia |= seen->origin != ORIGIN_BUILT_IN && main_driver_for(&nvidia, &seen->record);
    if (!has_nvidia || is_offered(&checkup->survey, &nvidia))
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, severity_for(checkup), "no-gpu-driver", "the NVIDIA GPU",
                 "this is WSL, where NVIDIA's driver has CUDA but no OpenCL");
    add_remark(
        diagnosis,
        "conda-forge's pocl-cuda drives the GPU through CUDA. Do not install NVIDIA's Linux driver in WSL.");
    give_fix(diagnosis, fix_with_conda(checkup, "pocl-cuda"));
    attribute_to(checkup, diagnosis, &nvidia);
}

/* Intel's driver for Windows brings a library through which the one for Linux talks to it. */
static bool windows_has_intels_driver(void)
{
    static const char lent[] = "/usr/lib/wsl/drivers";
    struct list names = folder_names(lent);
    const char *name;
    LIST_EACH (name, &names)
        if (name_exists(keep_format("%s/%s/libwsl_compute_helper.so", lent, name)))
            return true;
    return false;
}

static const char *advice_on_idle_driver(const struct gpu_maker *maker)
{
    if (is_container() && !name_exists("/usr/lib/wsl/lib"))
        return "This container also needs the host's /usr/lib/wsl, at that same path.";
    if (maker != &intel)
        return "WSL needs the maker's current driver on Windows, and a build of the OpenCL driver that is "
               "made for WSL.";
    if (!windows_has_intels_driver())
        return "Windows lends no driver of Intel's in /usr/lib/wsl/drivers. If the machine has an Intel GPU, "
               "install Intel's current graphics driver on Windows.";
    return "WSL needs Intel's current graphics driver on Windows, and a recent compute runtime here, from "
           "https://github.com/intel/compute-runtime/releases. Coffee Lake, Ice Lake and Elkhart Lake need "
           "its package intel-opencl-icd-legacy1.";
}

/* A driver that does not load has a diagnosis of its own. */
static void check_maker(struct checkup *checkup, const struct gpu_maker *maker)
{
    const struct gpu gpu = {maker, .address = ""};
    const struct seen_record *driver = best_driver(&checkup->survey, maker);
    bool is_idle = driver ? has_started(driver) && gpu_driver_for(maker, &driver->record)->reaches_wsl
                          : maker == &intel && windows_has_intels_driver();
    if (!is_idle || is_offered(&checkup->survey, maker) || is_explained(checkup, maker))
        return;
    struct diagnosis *link = check_node(checkup, &gpu, "/dev/dxg");
    if (!link && driver) {
        link = diagnose_record(
            checkup, PROBLEM, driver->record.is_problem ? driver->record.verdict_name : "no-device",
            &driver->record, "it loads, and finds no device among the GPUs that Windows gives to WSL");
        add_remark(link, advice_on_idle_driver(maker));
    } else if (!link) {
        link = diagnose(&checkup->diagnoses, PROBLEM, "no-gpu-driver", gpu_subject(&gpu),
                        "Windows lends its driver to WSL, and no OpenCL driver for it is installed here");
        give_fix(link, fix_installing_driver(&gpu));
    }
    link->severity = severity_for(checkup);
    attribute_to(checkup, link, maker);
}

void diagnose_wsl(struct checkup *checkup)
{
    check_nvidia(checkup);
    check_maker(checkup, &intel);
    check_maker(checkup, &amd);
}
