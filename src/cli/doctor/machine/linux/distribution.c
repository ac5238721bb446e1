#include "cli/doctor/machine/linux/distribution.h"
#include "cli/linux/files.h"

/* Whether os-release names this system, as itself or as one that it is like. */
static bool system_is(const char *id)
{
    struct span line, word;
    for (const char *rest = file_text("/etc/os-release"); span_next(&rest, '\n', &line);) {
        const char *text = keep_span(line.start, line.length), *ids = text + strcspn(text, "=");
        if (!starts_with(text, "ID=") && !starts_with(text, "ID_LIKE="))
            continue;
        for (; *ids; ids += word.length) {
            ids += strspn(ids, "=\"' ");
            word = (struct span){ids, strcspn(ids, "=\"' ")};
            if (span_is(word, id))
                return true;
        }
    }
    return false;
}

/* A system comes before the one that it is like. */
static const struct {
    const char *id, *program, *verb;
} distributions[] = {
    [UBUNTU] = {"ubuntu", "apt", "install"}, [DEBIAN] = {"debian", "apt", "install"},
    [RHEL] = {"rhel", "dnf", "install"},     [FEDORA] = {"fedora", "dnf", "install"},
    [ARCH] = {"arch", "pacman", "-S"},       [OPENSUSE] = {"suse", "zypper", "install"},
};

static enum distribution this_distribution(void)
{
    enum distribution which = 0;
    while (which < DISTRIBUTION_COUNT && !system_is(distributions[which].id))
        which++;
    return which;
}

/* An image may have lost its package manager, and most have never fetched apt's lists. */
struct fix *fix_installing(const struct package *package)
{
    enum distribution which = this_distribution();
    const char *names = which < DISTRIBUTION_COUNT ? package->names[which] : NULL;
    const char *remark = which < DISTRIBUTION_COUNT && package->remarks[which] ? package->remarks[which] : "";
    const char *program = names ? distributions[which].program : "";
    if (!names || !(find_program(program) || system_is_program(path_join("/usr/bin", program))))
        return fix_remarking(
            fix_remarking(fix_untried(""),
                          keep_format("Install %s%s.", package->in_words,
                                      names ? keep_format(", whose package is %s", names) : "")),
            remark);
    const char *command = keep_format("%s %s %s", program, distributions[which].verb, names);
    struct list lists = folder_names("/var/lib/apt/lists");
    bool needs_lists = strcmp(program, "apt") == 0 && !strstr(joined(&lists, " "), "_Packages");
    return fix_remarking(needs_lists ? fix_as_root("apt update", command) : fix_as_root(command, NULL),
                         remark);
}
