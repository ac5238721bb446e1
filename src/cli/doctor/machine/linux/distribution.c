#include "cli/doctor/machine/linux/distribution.h"

#include "cli/doctor/machine/linux/container.h"
#include "cli/linux/files.h"

enum { APT_LIMIT_S = 20 };

/* Every release has this package. Lists without it are only those of some vendor's archive, and tell nothing
 * of the release. */
static const char common_package[] = "hello";

/* A system comes before the one that it is like. */
static const struct {
    const char *id, *program, *verb;
} distributions[] = {
    [UBUNTU] = {"ubuntu", "apt", "install"}, [DEBIAN] = {"debian", "apt", "install"},
    [RHEL] = {"rhel", "dnf", "install"},     [FEDORA] = {"fedora", "dnf", "install"},
    [ARCH] = {"arch", "pacman", "-S"},       [OPENSUSE] = {"suse", "zypper", "install"},
};

/* A value of os-release without its quotes, or "". */
static const char *release_value(const char *key)
{
    const char *lead = keep_format("\n%s=", key);
    const char *value = strstr(keep_format("\n%s", file_text("/etc/os-release")), lead);
    if (!value)
        return "";
    value += strlen(lead);
    value += strspn(value, "\"'");
    return keep_span(value, strcspn(value, "\"'\r\n"));
}

static enum distribution this_distribution(void)
{
    const char *ids = keep_format("%s %s", release_value("ID"), release_value("ID_LIKE"));
    enum distribution which = 0;
    while (which < DISTRIBUTION_COUNT && !has_word(ids, distributions[which].id))
        which++;
    return which;
}

/* Most images have never fetched apt's lists. */
static bool has_apt_lists(void)
{
    struct list lists = folder_names("/var/lib/apt/lists");
    return strstr(joined(&lists, " "), "_Packages") != NULL;
}

static const char *candidate_in(const char *policy, const char *name)
{
    static const char lead[] = "  Candidate: ";
    const char *block = strstr(keep_format("\n%s", policy), keep_format("\n%s:\n", name));
    const char *line = block ? strstr(block, lead) : NULL;
    const char *version = line ? line + strlen(lead) : "";
    return *version == '(' ? "" : keep_span(version, strcspn(version, "\n")); /* "(none)" */
}

const char *apt_candidate(const char *name)
{
    static const char *const in_english[] = {"LC_ALL=C", NULL};
    const char *words[] = {find_program("apt-cache"), "policy", common_package, name, NULL};
    const char *policy = words[0] && has_apt_lists() ? output_of(words, in_english, APT_LIMIT_S, NULL) : "";
    return *candidate_in(policy, common_package) ? candidate_in(policy, name) : NULL;
}

/* The first of the alternatives that this release has, or NULL. Of several packages, the first stands for
 * all. */
static const char *apts_choice(const struct package *package, const char *alternatives)
{
    const char *release = keep_format("%s-%s", release_value("ID"), release_value("VERSION_ID"));
    for (struct span word; span_next_word(&alternatives, &word);) {
        const char *names = keep_span(word.start, word.length);
        const char *version = apt_candidate(keep_span(names, strcspn(names, " ")));
        if (version ? *version != '\0' : !any_glob_matches(package->lacking_releases, release))
            return names;
    }
    return NULL;
}

static struct fix *only_saying(const char *sentence)
{
    return fix_remarking(fix_untried(""), sentence);
}

static struct fix *fix_by_command(const char *program, const char *command)
{
    const char *update = strcmp(program, "apt") == 0 && !has_apt_lists() ? "apt update" : NULL;
    if (container_engine() == APPTAINER && !system_may_write("/usr/bin"))
        return only_saying(keep_format("Apptainer's image is read-only, and sudo does not work in it. Build "
                                       "it again, with `%s%s%s` under %%post.",
                                       update ? update : "", update ? " && " : "", command));
    return update ? fix_as_root(update, command) : fix_as_root(command, NULL);
}

struct fix *fix_installing(const struct package *package)
{
    enum distribution which = this_distribution();
    const char *names = which < DISTRIBUTION_COUNT ? package->names[which] : NULL;
    const char *remark = which < DISTRIBUTION_COUNT && package->remarks[which] ? package->remarks[which] : "";
    const char *program = names ? distributions[which].program : "";
    const char *chosen = strcmp(program, "apt") == 0 ? apts_choice(package, names) : names;
    struct fix *fix;
    if (!chosen) {
        fix = only_saying(keep_format("Install %s.", package->in_words));
        if (names)
            fix_remarking(fix, keep_format(apt_candidate(common_package)
                                               ? "apt's sources here have no package of it (%s)."
                                               : "This release is not known to have a package of it (%s).",
                                           names));
        fix_remarking(fix, package->other_source ? package->other_source : "");
    } else if (!find_program(program) && !system_is_program(path_join("/usr/bin", program))) {
        /* An image may have lost its package manager. */
        fix = only_saying(keep_format("Install %s, whose package is %s.", package->in_words, chosen));
    } else {
        fix = fix_by_command(program, keep_format("%s %s %s", program, distributions[which].verb, chosen));
    }
    return fix_remarking(fix, remark);
}
