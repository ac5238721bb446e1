#include "cli/doctor/machine/linux/gpus.h"

#include "cli/linux/files.h"

static const char drm_class[] = "/sys/class/drm";

bool is_wsl(void)
{
    return name_exists("/dev/dxg");
}

static void add_gpu(struct list *gpus, struct gpu gpu)
{
    list_append(gpus, memcpy(allocate(sizeof gpu), &gpu, sizeof gpu));
}

static const char *kernel_driver_of(const char *device_folder)
{
    const char *link = link_target(path_join(device_folder, "driver"));
    return link ? path_leaf(link) : "";
}

static const char *pci_value(const char *folder, const char *name)
{
    const char *text = file_text(path_join(folder, name));
    return keep_span(text, strcspn(text, "\n"));
}

/* Class 0x03 is a display controller, and 0x12 an accelerator. Intel's accelerators are mostly not GPUs, but
 * neural processors and FPGAs, so one counts only if it is AMD's or has a GPU's kernel driver. */
static void add_pci_gpu(struct list *gpus, const struct gpu_maker *maker, const char *folder)
{
    struct list nodes = folder_names(path_join(folder, "drm"));
    const char *node, *class = pci_value(folder, "class");
    struct gpu gpu = {.maker = maker,
                      .address = path_leaf(folder),
                      .module = kernel_driver_of(folder),
                      .pci_device = pci_value(folder, "device"),
                      .is_accelerator = starts_with(class, "0x12")};
    LIST_EACH (node, &nodes)
        if (starts_with(node, "renderD"))
            gpu.render_node = path_join("/dev/dri", node);
    if (starts_with(class, "0x03") ||
        (gpu.is_accelerator && (maker == &amd || (*gpu.module && has_word(maker->modules, gpu.module)))))
        add_gpu(gpus, gpu);
}

static void add_pci_gpus(struct list *gpus)
{
    static const char devices[] = "/sys/bus/pci/devices";
    struct list names = folder_names(devices);
    const char *name;
    LIST_EACH (name, &names) {
        const char *folder = path_join(devices, name), *vendor = pci_value(folder, "vendor");
        for (const struct gpu_maker *const *maker = gpu_makers; *maker; maker++)
            if ((*maker)->pci_id && strcmp((*maker)->pci_id, vendor) == 0)
                add_pci_gpu(gpus, *maker, folder);
    }
}

static struct list render_node_names(void)
{
    struct list names = folder_names(drm_class), nodes = {.capacity = 0};
    const char *name;
    LIST_EACH (name, &names)
        if (starts_with(name, "renderD"))
            list_append(&nodes, name);
    return nodes;
}

static const char *render_driver_of(const char *name)
{
    return kernel_driver_of(keep_format("%s/%s/device", drm_class, name));
}

/* A board's GPU is on no bus that names its maker. Only the kernel driver of its render node does. */
static void add_board_gpus(struct list *gpus)
{
    struct list names = render_node_names();
    const char *name;
    LIST_EACH (name, &names)
        for (const struct gpu_maker *const *maker = gpu_makers; *maker; maker++)
            if (any_glob_matches((*maker)->render_globs, render_driver_of(name)))
                add_gpu(gpus, (struct gpu){*maker, "", .render_node = path_join("/dev/dri", name)});
}

static unsigned count_of(const struct list *gpus, const struct gpu_maker *maker)
{
    const struct gpu *gpu;
    unsigned count = 0;
    LIST_EACH (gpu, gpus)
        count += gpu->maker == maker;
    return count;
}

/* A sandbox may show no PCI devices, and Arm's own kernel driver has no render node. Then a maker's own node
 * gives the GPU away. */
const struct list *machine_gpus(void)
{
    static const struct {
        const struct gpu_maker *maker;
        const char *path;
    } signs[] = {{&nvidia, "/dev/nvidiactl"},
                 {&amd, "/dev/kfd"},
                 {&arm, "/dev/mali0"},
                 {&arm, "/sys/class/misc/mali0"}};
    static struct list gpus;
    static bool is_known;
    if (is_known)
        return &gpus;
    is_known = true;
    add_pci_gpus(&gpus);
    add_board_gpus(&gpus);
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (!count_of(&gpus, signs[i].maker) && name_exists(signs[i].path))
            add_gpu(&gpus, (struct gpu){signs[i].maker, .address = ""});
    return &gpus;
}

struct list unknown_render_drivers(void)
{
    struct list names = render_node_names(), drivers = {.capacity = 0};
    const struct gpu *gpu;
    const char *name;
    LIST_EACH (name, &names) {
        bool is_known = !*render_driver_of(name) || has_string(&drivers, render_driver_of(name));
        LIST_EACH (gpu, machine_gpus())
            is_known |= gpu->render_node && strcmp(path_leaf(gpu->render_node), name) == 0;
        if (!is_known)
            list_append(&drivers, render_driver_of(name));
    }
    return drivers;
}

enum intel_age intel_age_of(const struct gpu *gpu)
{
    return gpu->maker == &intel && gpu->pci_device ? intel_age_by_id(gpu->pci_device) : INTEL_CURRENT;
}

struct fix *fix_installing_driver(const struct gpu *gpu)
{
    if (gpu->maker == &amd && gpu->is_accelerator)
        return fix_installing(&rocms_driver);
    if (intel_age_of(gpu) != INTEL_LEGACY)
        return fix_installing(&gpu->maker->driver);
    const char *ordinary = apt_candidate(intel.driver.names[DEBIAN]);
    bool ordinary_serves_it = ordinary && *ordinary && strcmp(ordinary, INTEL_SPLIT_RELEASE) < 0;
    return fix_installing(ordinary_serves_it ? &intel.driver : &intels_legacy_driver);
}

/* By the device's name, or else by its driver; NULL if neither tells. Mali goes by one name under two makers,
 * so the one that this machine has is preferred. */
static const struct gpu_maker *maker_of(const struct seen_device *device)
{
    const struct gpu_maker *named = NULL;
    const struct gpu *gpu;
    for (const struct gpu_maker *const *maker = gpu_makers; *maker; maker++)
        if (any_glob_matches((*maker)->device_globs, device->name) &&
            (!named || (!count_of(machine_gpus(), named) && count_of(machine_gpus(), *maker))))
            named = *maker;
    if (named)
        return named;
    LIST_EACH (gpu, machine_gpus())
        if (gpu_driver_for(gpu->maker, &device->driver->record))
            return gpu->maker;
    return NULL;
}

/* A GPU whose maker cannot be told may be anyone's, so it is enough that there is a device for each GPU. */
bool is_offered(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_device *device;
    size_t offered = 0, unknown = 0;
    LIST_EACH (device, &survey->devices) {
        if (strcmp(device->type, "gpu") != 0 || starts_with(device->name, "Oclgrind")) /* a simulator */
            continue;
        if (maker_of(device) == maker)
            return true;
        offered++;
        unknown += !maker_of(device);
    }
    return unknown && offered >= machine_gpus()->count;
}

bool is_offered_by_address(const struct survey *survey, const struct gpu *gpu)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (*gpu->address && strcmp(device->pci_address, gpu->address) == 0)
            return true;
    return false;
}

enum hardware hardware_for(const struct survey *survey, const clutch_record *driver)
{
    enum hardware hardware = HARDWARE_UNKNOWN;
    for (const struct gpu_maker *const *maker = gpu_makers; *maker; maker++) {
        const struct gpu_driver *kind = gpu_driver_for(*maker, driver);
        if (!kind)
            continue;
        /* Under WSL, a maker's GPU is taken to be there if somebody has installed the maker's driver. */
        bool is_there = count_of(machine_gpus(), *maker) || (is_wsl() && kind->reaches_wsl);
        enum hardware state = !is_there                    ? HARDWARE_ABSENT
                              : is_offered(survey, *maker) ? HARDWARE_SERVED
                                                           : HARDWARE_IDLE;
        hardware = state > hardware ? state : hardware;
    }
    return hardware;
}

const char *gpu_subject(const struct gpu *gpu)
{
    return keep_format("the %s GPU%s%s", gpu->maker->name, *gpu->address ? " at " : "", gpu->address);
}
