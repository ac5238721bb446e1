#include "cli/doctor/steps/linux/access.h"
#include "cli/linux/files.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Where /sys does not say which render node is the GPU's, any that this user may not open is a suspect. */
const char *main_node(const struct gpu *gpu)
{
    struct list names = folder_names("/dev/dri");
    const char *name, *node = NULL;
    if (gpu->maker->node || gpu->render_node)
        return gpu->maker->node ? gpu->maker->node : gpu->render_node;
    LIST_EACH (name, &names)
        if (starts_with(name, "renderD") && (!node || access(node, R_OK | W_OK) == 0))
            node = path_join("/dev/dri", name);
    return node ? node : "/dev/dri/renderD128";
}

static struct diagnosis *broken(struct checkup *checkup, const struct gpu *gpu, const char *code,
                                const char *cause)
{
    return diagnose(&checkup->diagnoses, PROBLEM, code, gpu_subject(gpu), cause);
}

/* Debian calls NVIDIA's modules nvidia-current and so on. Without the list, any module may be there. */
static bool is_installed(const char *module)
{
    struct utsname system;
    const char *list = uname(&system) == 0 ? keep_format("/lib/modules/%s/modules.dep", system.release) : "";
    return os_file_kind(list) != OS_REGULAR || file_contains(list, keep_format("/%s.ko", module)) ||
           file_contains(list, keep_format("/%s-current", module));
}

struct diagnosis *check_kernel_driver(struct checkup *checkup, const struct gpu *gpu)
{
    const struct gpu_maker *maker = gpu->maker;
    if (!gpu->module || (*gpu->module ? has_word(maker->modules, gpu->module) : name_exists(main_node(gpu))))
        return NULL;
    const char *usual = keep_span(maker->modules, strcspn(maker->modules, " "));
    bool is_passed_on = starts_with(gpu->module, "vfio") || strcmp(gpu->module, "pci-stub") == 0;
    struct diagnosis *diagnosis =
        broken(checkup, gpu, "no-kernel-driver",
               is_passed_on   ? keep_format("the kernel's %s keeps it for a virtual machine", gpu->module)
               : *gpu->module ? keep_format("its kernel driver is %s, and %s needs %s", gpu->module,
                                            maker->driver.in_words, usual)
                              : keep_format("no kernel driver has it, and so %s is missing", main_node(gpu)));
    if (is_passed_on) {
        diagnosis->severity = is_satisfied(checkup) ? DETAIL : PROBLEM;
    } else if (is_container()) {
        add_remark(diagnosis, keep_format("This is a container, and only its host can load %s.", usual));
    } else if (!*gpu->module && is_installed(usual)) {
        give_fix(diagnosis, fix_as_root(keep_format("modprobe %s", usual), NULL));
        add_remark(diagnosis, "If the module does not load, the kernel's log says why. Secure Boot refuses "
                              "one that is not signed.");
    } else {
        give_fix(diagnosis, fix_installing(&maker->kernel_driver));
        add_remark(diagnosis, "Then start the machine again.");
    }
    return diagnosis;
}

static struct diagnosis *missing_node(struct checkup *checkup, const struct gpu *gpu, const char *node)
{
    bool is_uvm = strstr(node, "uvm") != NULL;
    struct diagnosis *diagnosis =
        broken(checkup, gpu, "no-device-node",
               keep_format("%s is missing%s", node,
                           is_container() ? ": this container was not given it"
                           : is_uvm ? ": the kernel module nvidia-uvm is not loaded, or its node was not made"
                                    : ", although the kernel has the GPU"));
    add_remark(diagnosis, container_needs_gpu(gpu->maker));
    if (is_container() && is_uvm)
        add_remark(diagnosis, "The host must have the module loaded by then: `sudo modprobe nvidia-uvm`.");
    if (is_container() || gpu->maker != &nvidia)
        return diagnosis;
    /* NVIDIA's nodes are made by its helper, which is setuid so that any user can run it. */
    if (find_program("nvidia-modprobe"))
        give_fix(diagnosis, fix_untried(is_uvm ? "nvidia-modprobe -u -c 0" : "nvidia-modprobe -c 0"));
    else if (is_uvm)
        give_fix(diagnosis,
                 fix_remarking(fix_as_root("modprobe nvidia-uvm", NULL),
                               "If the node is still missing, install nvidia-modprobe, which makes it."));
    else
        give_fix(diagnosis, fix_as_root("nvidia-smi", NULL)); /* which makes the nodes as it starts */
    return diagnosis;
}

static bool lists_member(const struct group *group, const char *user)
{
    for (char *const *member = group->gr_mem; member && *member; member++)
        if (strcmp(*member, user) == 0)
            return true;
    return false;
}

static struct diagnosis *closed_node(struct checkup *checkup, const struct gpu *gpu, const char *node,
                                     const struct stat *status)
{
    const struct passwd *account = getpwuid(getuid());
    const char *user = account ? keep_string(account->pw_name) : keep_format("%lu", (unsigned long)getuid());
    const struct group *group = getgrgid(status->st_gid);
    const char *number = keep_format("%lu", (unsigned long)status->st_gid),
               *name = group ? keep_string(group->gr_name) : number;
    bool can_join = status->st_gid != 0 && (status->st_mode & S_IRGRP) && (status->st_mode & S_IWGRP);
    struct diagnosis *diagnosis =
        broken(checkup, gpu, "device-not-permitted",
               keep_format("you may not open %s, which belongs to the group %s", node, name));
    if (can_join && group && lists_member(group, user))
        give_fix(diagnosis,
                 fix_remarking(fix_untried(keep_format("newgrp %s", quoted(name))),
                               "You have joined that group since you logged in. A new login has it too."));
    else if (is_container())
        add_remark(diagnosis,
                   can_join ? container_needs_group(number) : "Only the container's host can change that.");
    else if (can_join && group && account)
        give_fix(
            diagnosis,
            fix_remarking(fix_as_root(keep_format("usermod -aG %s %s", quoted(name), quoted(user)), NULL),
                          "Then log in again."));
    else
        give_fix(diagnosis,
                 fix_remarking(fix_as_root(keep_format("setfacl -m %s %s",
                                                       quoted(keep_format("u:%s:rw", user)), quoted(node)),
                                           NULL),
                               "That lasts until the machine starts again; a udev rule makes it last."));
    return diagnosis;
}

/* Opening a node is what its driver does first, and shows more than its mode. */
struct diagnosis *check_node(struct checkup *checkup, const struct gpu *gpu, const char *node)
{
    struct stat status;
    if (stat(node, &status) != 0)
        return missing_node(checkup, gpu, node);
    int file = open(node, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), error = errno;
    if (file >= 0) {
        close(file);
        return NULL;
    }
    if (error == EACCES && access(node, R_OK | W_OK) != 0)
        return closed_node(checkup, gpu, node, &status);
    bool is_refused = error == EPERM || error == EACCES;
    struct diagnosis *diagnosis =
        broken(checkup, gpu, is_refused ? "device-not-permitted" : "no-kernel-driver",
               keep_format("%s is there, but opening it fails: %s", node, strerror(error)));
    if (is_refused)
        add_remark(diagnosis, keep_format("A control group or a security policy forbids it. In a batch job, "
                                          "ask for a GPU. %s",
                                          container_needs_gpu(gpu->maker)));
    else if (strstr(node, "uvm") && !is_container())
        give_fix(diagnosis, fix_remarking(fix_as_root("modprobe -r nvidia-uvm", "modprobe nvidia-uvm"),
                                          "A suspend can leave that module in this state."));
    else
        add_remark(diagnosis, "The kernel's driver does not answer, and the kernel's log may say why.");
    return diagnosis;
}

/* The first word of the form 580.65 or 580.65.06, or "". */
static const char *version_in(const char *text)
{
    for (size_t length; *(text += strcspn(text, "0123456789")); text += length) {
        length = strspn(text, "0123456789.");
        if (length > strlen("580.") && text[strlen("580")] == '.')
            return keep_span(text, length);
    }
    return "";
}

/* NVIDIA's library has its version in its file's name, and works only with a kernel module of the same. */
struct diagnosis *check_nvidia_version(struct checkup *checkup, const struct gpu *gpu, const char *library)
{
    const char *real = path_real(library), *own = version_in(real ? path_leaf(real) : "");
    const char *text = file_text("/proc/driver/nvidia/version"),
               *kernels = version_in(keep_span(text, strcspn(text, "\n")));
    if (!*own || !*kernels || strcmp(own, kernels) == 0)
        return NULL;
    struct diagnosis *diagnosis =
        broken(checkup, gpu, "driver-version-mismatch",
               keep_format("%s is of version %s, and the kernel's module of %s", real, own, kernels));
    add_remark(diagnosis, is_container()
                              ? "The image must not hold NVIDIA's driver, since the host lends its own."
                              : "If the driver has just been upgraded, start the machine again.");
    return diagnosis;
}
