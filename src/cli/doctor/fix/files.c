/* Fixes that change files. */
#include "cli/doctor/fix/fix.h"
#include "cli/system_folder.h"
#include "cli/user_folder.h"
#include "discover/entry.h"
#include "discover/icd_text.h"

static const char shell[] = "/bin/sh";

static struct fix *editing(struct fix *fix, const char *path, const char *content)
{
    struct file_edit *edit = allocate(sizeof *edit);
    *edit = (struct file_edit){path, content};
    list_append(&fix->edits, edit);
    fix->obstacle = NULL;
    return fix;
}

/* A relative path could start with a dash. */
static const char *as_word(const char *path)
{
    return quoted(absolute(path));
}

/* The command that gives a file the bytes that it has now, or removes it if there is none. */
static const char *restoring(const char *path)
{
    struct text content;
    text_init(&content);
    const char *command =
        os_read_file(path, ICD_LARGEST_FILE, &content) == 0
            ? keep_format("printf %s > %s", as_printf_format((struct span){content.data, content.length}),
                          as_word(path))
            : keep_format("rm %s", as_word(path));
    text_free(&content);
    return command;
}

static bool is_link(const char *file)
{
    const char *real = path_real(file), *folder = path_real(path_folder(file));
    return real && folder && strcmp(real, path_join(folder, path_leaf(file))) != 0;
}

/* Makes a shell command on this file one that --fix may carry out, if the file is in the user's own folder.
 */
static struct fix *undone_by(struct fix *fix, const char *file, const char *undo)
{
    if (!user_folder() || strcmp(path_folder(file), user_folder()) != 0)
        return fix;
    fix->needs_clutch = true;
    if (is_link(file) || !system_is_program(shell))
        return fix;
    list_append(&fix->action, shell);
    list_append(&fix->action, "-c");
    list_append(&fix->action, fix->command);
    fix->undo = undo;
    return fix;
}

/* Writing through a link would change the file that it leads to, which may be a package's. */
struct fix *fix_rewriting(const char *file, const char *library)
{
    if (!system_may_write(is_link(file) ? path_folder(file) : file) || strpbrk(library, "\r\n"))
        return NULL;
    /* The shells' echo differ in what they make of a backslash. */
    const char *command =
        keep_format("%s%s %s > %s", is_link(file) ? keep_format("rm %s && ", as_word(file)) : "",
                    strchr(library, '\\') ? "printf '%s\\n'" : "echo", quoted(library), as_word(file));
    struct fix *fix = undone_by(editing(fix_untried(command), file, library), file, restoring(file));
    /* The shell would empty the file before it writes, and so lose it if the write fails. */
    fix->action.count = 0;
    return fix;
}

static struct fix *in_folder_of(const char *file, const char *command)
{
    return system_may_write(path_folder(file)) ? fix_untried(command) : fix_as_root(command, NULL);
}

static const char *renaming(const char *from, const char *to)
{
    return keep_format("mv -i %s %s", as_word(from), as_word(to));
}

struct fix *fix_renaming(const char *file, const char *new_path)
{
    struct text content, library;
    text_init(&content);
    text_init(&library);
    if (os_file_kind(file) != OS_REGULAR || os_file_kind(new_path) != OS_MISSING)
        return NULL;
    struct fix *fix = editing(in_folder_of(file, renaming(file, new_path)), file, NULL);
    if (os_read_file(file, ICD_LARGEST_FILE, &content) == 0)
        icd_parse(content.data, content.length, &library);
    text_free(&content);
    if (span_ends_with(span_of(new_path), ".icd") || span_ends_with(span_of(new_path), ".lay"))
        editing(fix, new_path, keep_text(&library));
    text_free(&library);
    return undone_by(fix, file, renaming(new_path, file));
}

struct fix *fix_removing(const char *file)
{
    return undone_by(editing(in_folder_of(file, keep_format("rm %s", as_word(file))), file, NULL), file,
                     restoring(file));
}

static const char *own_verb(const char *verb, const char *name)
{
    return keep_format("%s %s %s%s", own_command(), verb, *name == '-' ? "-- " : "", quoted(name));
}

/* `words` follow the command's own name, and end in NULL. */
static struct fix *by_own_command(const char *command, const char *const *words, const char *undo)
{
    struct fix *fix = fix_untried(command);
    fix->obstacle = NULL;
    fix->needs_clutch = true;
    fix->undo = undo;
    list_append(&fix->action, system_own_program());
    for (; *words; words++)
        list_append(&fix->action, *words);
    return fix;
}

/* The folders on the way to it may have to be made. */
static bool may_keep(const char *name)
{
    const char *folder = user_folder();
    while (folder && os_file_kind(folder) == OS_MISSING && strcmp(path_folder(folder), folder) != 0)
        folder = path_folder(folder);
    return folder && is_name_of_a_driver(name) && os_file_kind(folder) == OS_FOLDER &&
           system_may_write(folder);
}

static const char *library_and_name(const char *library, const char *name)
{
    return strcmp(name, entry_name_of_library(library)) == 0
               ? quoted(library)
               : keep_format("%s --name %s", quoted(library), quoted(name));
}

struct fix *fix_add(const char *library, const char *name)
{
    if (!may_keep(name) || user_file_read(name).state == FOREIGN || strpbrk(library, "\r\n"))
        return NULL;
    const char *path = user_file_read(name).path;
    return editing(by_own_command(keep_format("%s add %s", own_command(), library_and_name(library, name)),
                                  (const char *[]){"add", library, "--name", name, NULL}, restoring(path)),
                   path, user_file_content(false, library));
}

struct fix *fix_disable(const char *name)
{
    if (!may_keep(name) || user_file_read(name).state == FOREIGN)
        return NULL;
    return editing(by_own_command(own_verb("disable", name), (const char *[]){"disable", "--", name, NULL},
                                  own_verb("enable", name)),
                   user_file_read(name).path, user_file_content(true, ""));
}

struct fix *fix_enable(const char *name)
{
    if (!may_keep(name) || user_file_read(name).state != DISABLED)
        return NULL;
    struct user_file file = user_file_read(name);
    return editing(by_own_command(own_verb("enable", name), (const char *[]){"enable", "--", name, NULL},
                                  own_verb("disable", name)),
                   file.path, *file.library ? user_file_content(false, file.library) : NULL);
}

struct fix *fix_isolate(const char *name)
{
    if (os_isolation_obstacle())
        return NULL;
    struct fix *by_variable = fix_naming("OCL_ICD_ISOLATE", name);
    if (!may_keep(name))
        return by_variable;
    struct fix *fix = by_own_command(own_verb("isolate", name), (const char *[]){"isolate", "--", name, NULL},
                                     own_verb("isolate --undo", name));
    append_all(&fix->variables, &by_variable->variables); /* which has the effect of the file */
    return fix;
}

/* sudo has a PATH of its own. */
static struct fix *for_all(const char *words, const char *name, const char *content)
{
    const char *program =
        system_root_prefix() && !*system_root_prefix() ? own_command() : quoted(system_own_program());
    return editing(fix_as_root(keep_format("%s %s", program, words), NULL), system_folder_file(name),
                   content);
}

struct fix *fix_add_for_all(const char *library, const char *name)
{
    const char *path = system_folder_file(name);
    if (!path || os_file_kind(path) != OS_MISSING || !is_name_of_a_driver(name) || strpbrk(library, "\r\n"))
        return NULL;
    return for_all(keep_format("add --system %s", library_and_name(library, name)), name, library);
}

struct fix *fix_disable_for_all(const char *name)
{
    const char *path = system_folder_file(name);
    if (!path || os_file_kind(path) == OS_MISSING || os_file_kind(keep_format("%s.off", path)) != OS_MISSING)
        return NULL;
    return for_all(keep_format("disable --system %s%s", *name == '-' ? "-- " : "", quoted(name)), name, NULL);
}
