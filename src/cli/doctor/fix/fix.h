/* A fix is a command for the user, together with what it would change, so that it can be tried first.
 * Each of these functions gives NULL where its fix cannot be had. */
#ifndef CLUTCH_CLI_FIX_H
#define CLUTCH_CLI_FIX_H

#include "cli/common.h"

struct file_edit {
    const char *path, *content; /* without content, the file is removed */
};

struct fix {
    /* For sh, bash and zsh alike. It has no comment, since zsh would run that too. It is "" if this user may
     * not run it, and the remark then has it. */
    const char *command;
    const char *remark;   /* whole sentences, or "" */
    const char *obstacle; /* why it must not or cannot be tried, or NULL */
    bool needs_clutch;    /* Other loaders take no notice of it. */

    struct list variables; /* see change_variables */
    struct list edits;     /* of struct file_edit */
    const char *loader;    /* the copy of Clutch that it puts the program on, or NULL */
    bool needs_real_start; /* It must be tried through the library, and not through the command's own
                              discovery. */

    /* Only for a fix within the user's own folder: the words that carry it out, and the command that undoes
     * it. Without words, its one edit is made by replacing the file. */
    struct list action;
    const char *undo;
};

/* One that changes the machine, and so is not tried. */
struct fix *fix_untried(const char *command);
/* The same for commands that need root. `second` may be NULL. */
struct fix *fix_as_root(const char *first, const char *second);
struct fix *fix_remarking(struct fix *fix, const char *sentence);
/* Trying a fix runs the file that it leads to, so this one is left untried if a stranger could have planted
 * that. */
struct fix *fix_if_trusted(struct fix *fix, const char *file);

/* Each takes a change, as in "NAME=VALUE" or "NAME". */
struct fix *fix_changing(const char *change);
struct fix *fix_also_changing(struct fix *fix, const char *change);
/* Puts an element in front of a list such as PATH. */
struct fix *fix_prepending(const char *variable, const char *element);
/* Changes one element of a list variable, or takes it out if `better` is NULL. It also takes out the `dead`
 * ones, if any are given, so that pasting one fix does not undo another. */
struct fix *fix_editing(const char *variable, const struct list *dead, const char *element,
                        const char *better);
/* Adds a driver's name to a variable's globs. */
struct fix *fix_naming(const char *variable, const char *name);

struct fix *fix_rewriting(const char *file, const char *library);
struct fix *fix_renaming(const char *file, const char *new_path);
struct fix *fix_removing(const char *file);

/* Opens the file, or the folder on the way to it, that this user may not open; NULL if the fault is another.
 */
struct fix *fix_opening(const char *path);
/* Whether root alone can change the file, so that all users may be made to load it. */
bool is_roots_own(const char *file);

/* The subcommands of these names. */
struct fix *fix_add(const char *library, const char *name);
struct fix *fix_disable(const char *name);
struct fix *fix_enable(const char *name);
struct fix *fix_isolate(const char *name);
struct fix *fix_add_for_all(const char *library, const char *name);
struct fix *fix_disable_for_all(const char *name);

#endif
