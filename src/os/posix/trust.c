/* Whether a stranger could have put a file where it is, or could put another in its place. The path is
 * followed as the kernel follows it, and each folder, each link and the file itself is judged in turn. */
#include "base/span.h"
#include "os/os.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct walk {
    struct text *fault;
    bool has_anchor;
    struct stat anchor;
    struct text anchor_path; /* without links */
    struct text reached;     /* without links; empty for the root folder */
    size_t closed_length;    /* of the start of `reached` that strangers cannot enter, or 0 */
    unsigned link_count;
};

/* In a container or a sandbox, root's files can appear under another number. The owner of the C library
 * is root in effect, whatever its number. */
static bool is_system(uid_t owner)
{
    struct os_module library;
    struct stat status;
    return owner == 0 || (os_module_at((const void *)os_global_symbol("gnu_get_libc_version"), &library) &&
                          stat(library.path, &status) == 0 && status.st_uid == owner);
}

static bool is_trusted_owner(const struct walk *walk, uid_t owner)
{
    return owner == geteuid() || (walk->has_anchor && owner == walk->anchor.st_uid) || is_system(owner);
}

/* A privileged program has its caller's groups, and they prove nothing. */
static bool is_team(const struct walk *walk, gid_t group)
{
    if (group == 0 || (walk->has_anchor && group == walk->anchor.st_gid))
        return true;
    if (os_is_privileged())
        return false;
    int count = getgroups(0, NULL);
    gid_t *groups = count > 0 ? calloc((size_t)count, sizeof *groups) : NULL;
    bool is_member = group == getegid();
    for (int i = groups ? getgroups(count, groups) : 0; i-- > 0;)
        is_member |= groups[i] == group;
    free(groups);
    return is_member;
}

/* `permissions` are those of others, such as S_IWOTH. */
static bool strangers_may(const struct walk *walk, const struct stat *status, mode_t permissions)
{
    return status->st_mode & permissions ||
           (status->st_mode & permissions << 3 && !is_team(walk, status->st_gid));
}

static bool leads_to_anchor(const struct walk *walk)
{
    const char *rest = walk->anchor_path.data + walk->reached.length;
    return walk->has_anchor && starts_with(walk->anchor_path.data, walk->reached.data) &&
           (*rest == '/' || !*rest);
}

/* Where everything is writable, as on a Windows drive under WSL, so is the anchor, and a refusal would
 * protect nothing. The same goes for a home folder that its user has left open. */
static bool is_open_by_choice(const struct walk *walk)
{
    if (!walk->has_anchor || os_is_privileged())
        return false;
    return S_ISDIR(walk->anchor.st_mode) ? leads_to_anchor(walk) : (walk->anchor.st_mode & S_IWOTH) != 0;
}

static bool judge(struct walk *walk, const struct stat *status)
{
    /* Whoever owns a folder above the anchor could replace the anchor itself. */
    if (!leads_to_anchor(walk) && !is_trusted_owner(walk, status->st_uid)) {
        text_format(walk->fault, "%s belongs to another user (uid %lu)", walk->reached.data,
                    (unsigned long)status->st_uid);
        return false;
    }
    /* In a sticky folder, such as /tmp, nobody can replace the entries of others. */
    bool is_guarded = S_ISLNK(status->st_mode) || (S_ISDIR(status->st_mode) && status->st_mode & S_ISVTX) ||
                      walk->closed_length;
    if (!is_guarded && strangers_may(walk, status, S_IWOTH) && !is_open_by_choice(walk)) {
        text_format(walk->fault, "%s can be written by other users (mode %o)", walk->reached.data,
                    (unsigned)(status->st_mode & 07777));
        return false;
    }
    if (!walk->closed_length && S_ISDIR(status->st_mode) && !strangers_may(walk, status, S_IXOTH))
        walk->closed_length = walk->reached.length;
    return true;
}

static void go_back_to(struct walk *walk, size_t length)
{
    text_truncate(&walk->reached, length);
    if (length < walk->closed_length)
        walk->closed_length = 0;
}

static void go_up(struct walk *walk)
{
    const char *slash = strrchr(walk->reached.data, '/');
    go_back_to(walk, slash ? (size_t)(slash - walk->reached.data) : 0);
}

/* Gives false at the first thing that cannot be trusted. What does not exist harms nobody. */
static bool follow(struct walk *walk, const char *path) // NOLINT(misc-no-recursion): MOST_LINKS bounds it.
{
    if (*path == '/')
        go_back_to(walk, 0);
    struct span name;
    for (const char *rest = path; span_next(&rest, '/', &name);) {
        struct stat status;
        if (span_is(name, ".."))
            go_up(walk);
        if (!name.length || span_is(name, ".") || span_is(name, ".."))
            continue;
        text_add_char(&walk->reached, '/');
        text_add_bytes(&walk->reached, name.start, name.length);
        if (lstat(walk->reached.data, &status) != 0)
            return true;
        if (!judge(walk, &status))
            return false;
        if (!S_ISLNK(status.st_mode) || ++walk->link_count > MOST_LINKS)
            continue;
        char *target = calloc(PATH_MAX + 1, 1);
        bool is_read = target && readlink(walk->reached.data, target, PATH_MAX) > 0;
        go_up(walk);
        bool is_trusted = is_read && follow(walk, target);
        free(target);
        if (!is_trusted)
            return false;
    }
    return true;
}

bool os_is_trusted(const char *path, const char *anchor, struct text *fault)
{
    struct walk walk = {.fault = fault};
    struct text folder;
    text_init(&walk.anchor_path);
    text_init(&walk.reached);
    text_init(&folder);
    /* A home folder vouches for nothing if it is someone else's, as it is after `sudo -E`. */
    bool has_anchor = stat(anchor, &walk.anchor) == 0 && os_real_path(anchor, &walk.anchor_path) &&
                      (S_ISREG(walk.anchor.st_mode) || is_trusted_owner(&walk, walk.anchor.st_uid));
    walk.has_anchor = has_anchor;
    bool is_trusted = (*path == '/' || (os_real_path(".", &folder) && follow(&walk, folder.data))) &&
                      follow(&walk, path) && !walk.reached.failed;
    if (!is_trusted && !fault->length)
        text_format(fault, "the owners of %s could not be read", path);
    text_free(&walk.anchor_path);
    text_free(&walk.reached);
    text_free(&folder);
    return is_trusted;
}
