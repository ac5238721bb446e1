#include "cli/doctor/machine/linux/container.h"

#include "cli/linux/files.h"

/* Apptainer, or Singularity as it was called, comes first: its images are often made from Docker's, and keep
 * their files. Kubernetes runs on another engine, which its users do not start themselves. */
enum engine container_engine(void)
{
    if (name_exists("/.singularity.d"))
        return APPTAINER;
    if (system_variable("KUBERNETES_SERVICE_HOST"))
        return KUBERNETES;
    return name_exists("/run/.containerenv") ? PODMAN : DOCKER;
}

/* systemd-nspawn and LXC leave only a variable. */
bool is_container(void)
{
    return container_engine() != DOCKER || name_exists("/.dockerenv") || system_variable("container");
}

const char *container_needs(const char *option)
{
    if (container_engine() == KUBERNETES)
        return keep_format("The pod's container needs %s.", option);
    return keep_format("%s %s.", is_container() ? "Start the container with" : "A container needs", option);
}

const char *container_needs_group(const char *number)
{
    switch (container_engine()) {
    case KUBERNETES:
        return keep_format("Add %s to the supplementalGroups of the pod's securityContext.", number);
    case APPTAINER:
        return "Apptainer keeps the groups that you have on the host, so you must join that group there.";
    case PODMAN: /* Without root, the host's groups have no numbers in the container. */
        return "Join that group on the host, and start the container with --group-add keep-groups.";
    default: return container_needs(keep_format("--group-add %s", number));
    }
}
