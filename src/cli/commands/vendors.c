/* clutch add, disable and enable. A file's first line tells that it is ours to change. */
#include "cli/commands/commands.h"
#include "cli/examine/survey.h"
#include "config/settings.h"
#include "discover/discovery.h"
#include "discover/entry.h"
#include "discover/icd_text.h"
#include "discover/search.h"

#include <errno.h>
#include <stdlib.h>

static const char added_mark[] = "# Added by `clutch add`.\n", disabled_mark[] = ICD_DISABLED_MARK "\n";
/* A disabled file keeps the library that had been added, as a comment. */
static const char library_comment[] = "# library: ";

struct user_file {
    const char *name, *path;
    enum { ABSENT, ADDED, DISABLED, FOREIGN } state;
    const char *library; /* "" if none was added */
};

static const char *user_folder(void)
{
    struct findings ignored = {0};
    settings_read(&ignored);
    const char *folder = settings_user_vendors();
    if (!folder)
        exit(fail("neither XDG_CONFIG_HOME nor %s names a folder", os_home_variable));
    return folder;
}

static struct user_file read_user_file(const char *name)
{
    if (!*name || *name == '.' || !path_is_bare(name))
        exit(usage_error("%s is not a driver's name", quoted(name)));
    struct user_file file = {name, path_join(user_folder(), keep_format("%s.icd", name)), FOREIGN, ""};
    struct text content;
    text_init(&content);
    int error = os_read_file(file.path, ICD_LARGEST_FILE, &content);
    const char *text = keep_text(&content), *rest = strchr(text, '\n');
    if (error == ENOENT) {
        file.state = ABSENT;
    } else if (rest && (starts_with(text, added_mark) || starts_with(text, disabled_mark))) {
        file.state = starts_with(text, added_mark) ? ADDED : DISABLED;
        rest += 1 + (starts_with(rest + 1, library_comment) ? strlen(library_comment) : 0);
        file.library = keep_span(rest, strcspn(rest, "\n"));
    }
    return file;
}

static int write_user_file(const struct user_file *file, bool is_disabled, const char *library)
{
    const char *content = !is_disabled ? keep_format("%s%s\n", added_mark, library)
                          : *library   ? keep_format("%s%s%s\n", disabled_mark, library_comment, library)
                                       : disabled_mark;
    int error = file->state == FOREIGN ? EEXIST : os_make_folders(path_folder(file->path));
    if (!error)
        error = os_write_file(file->path, content, strlen(content), file->state == ABSENT);
    /* Another clutch may have made the file since we looked. */
    if (error == EEXIST && file->state == ABSENT && read_user_file(file->name).state != FOREIGN)
        error = os_write_file(file->path, content, strlen(content), false);
    if (error == EEXIST)
        return fail("%s was not written by clutch, and is left as it is", file->path);
    if (error)
        return fail("cannot write %s: %s", file->path, strerror(error));
    printf("Wrote %s\n", printable(file->path));
    if (system_variable("OCL_ICD_VENDORS"))
        fail("note: OCL_ICD_VENDORS is set, and only an empty element in it reaches that folder");
    return EXIT_FINE;
}

/* The name as its file spells it, or NULL. */
static const char *known_name(const char *name)
{
    struct findings findings = {0};
    user_folder();
    search_default_path(&findings, own_loader());
    search_drivers(&findings, own_loader());
    name = span_ends_with(span_of(name), ".icd") ? keep_span(name, strlen(name) - strlen(".icd")) : name;
    for (const struct finding *finding = findings.first; finding; finding = finding->next)
        if (finding->record.kind == CLUTCH_KIND_DRIVER && span_is(span_of(finding->record.name), name))
            return finding->record.name;
    return NULL;
}

/* Why the library is no driver, or NULL. One without a platform may just lack its hardware today. */
static const char *objection_to(const char *library)
{
    const struct survey_plan plan = {.loader = own_loader(), .limit_s = DEFAULT_LIMIT_S};
    static const char *const hiding[] = {"OCL_ICD_SELECT", "OCL_ICD_DISABLE", "OCL_ICD_FILENAMES",
                                         "OPENCL_LAYERS"};
    const char *vendors = system_variable("OCL_ICD_VENDORS");
    vendors = vendors ? keep_string(vendors) : NULL;
    for (size_t i = 0; i < COUNT_OF(hiding); i++)
        system_set_variable(hiding[i], NULL);
    /* The variable would split a path with its separator in it, so a file names such a library. */
    const char *trial = strchr(library, os_list_separator)
                            ? path_join(path_folder(user_folder()),
                                        keep_format("trial-%lu.icd", (unsigned long)os_process_id()))
                            : NULL;
    if (trial && os_make_folders(path_folder(trial)) == 0)
        os_write_file(trial, library, strlen(library), false);
    system_set_variable("OCL_ICD_VENDORS", trial ? trial : library);
    struct survey survey = survey_take(&plan);
    if (trial)
        system_remove(trial);
    system_set_variable("OCL_ICD_VENDORS", vendors);
    const struct seen_record *seen;
    LIST_EACH (seen, &survey.records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER)
            return seen->record.verdict == CLUTCH_LOADED || seen->record.verdict == CLUTCH_NO_PLATFORM
                       ? NULL
                       : seen->record.reason;
    return survey.failure ? survey.failure : "there is no such library";
}

/* Why the loader passes over the file that has just been written, or NULL. No driver is started for this. */
static const char *reason_for_no_effect(const char *path)
{
    struct findings findings = {0};
    system_set_variable("OCL_ICD_VENDORS", NULL);
    settings_read(&findings);
    discovery_list_candidates(&findings, own_loader());
    FINDINGS_EACH (finding, &findings)
        if (finding->is_decided && finding->record.verdict != CLUTCH_DUPLICATE &&
            path_is_same_file(finding->record.path, path))
            return finding->record.reason;
    return NULL;
}

static int command_add(char **arguments)
{
    const char *name = NULL, *library = NULL;
    while (*arguments) {
        if (take_option(&arguments, "--name", &name))
            continue;
        if (**arguments == '-' || library)
            return usage_error("add does not take %s", quoted(*arguments));
        library = *arguments++;
    }
    if (!library || strpbrk(library, "\r\n") || os_file_kind(library) == OS_FOLDER ||
        span_ends_with(span_of(library), ".icd"))
        return usage_error("add needs a driver's library");
    if (!path_is_bare(library) || os_file_kind(library) == OS_REGULAR)
        library = absolute(library);
    struct user_file file = read_user_file(name ? name : entry_name_of_library(library));
    const char *objection = objection_to(library);
    if (objection)
        return fail("%s was not added: %s", library, objection);
    int status = write_user_file(&file, false, library);
    if (status == EXIT_FINE && *file.library && strcmp(file.library, library) != 0)
        printf("It replaces %s. To keep both: clutch add %s --name %s\n", printable(file.library),
               printable(quoted(file.library)), printable(quoted(keep_format("%s-old", file.name))));
    const char *reason = status == EXIT_FINE ? reason_for_no_effect(file.path) : NULL;
    if (reason)
        return fail("but the file has no effect: %s", reason);
    if (status == EXIT_FINE)
        printf("Only programs that are on Clutch read it; `clutch doctor PROGRAM` tells whether one is.\n");
    return status;
}

static const char *take_driver_name(const char *command, char **arguments)
{
    if (!arguments[0] || arguments[1] || *arguments[0] == '-')
        exit(usage_error("%s needs one driver's name", command));
    const char *name = known_name(arguments[0]);
    if (!name)
        exit(fail("no driver is named %s; `clutch doctor` lists them", quoted(arguments[0])));
    return name;
}

static int command_disable(char **arguments)
{
    const char *name = take_driver_name("disable", arguments);
    struct user_file file = read_user_file(name);
    return write_user_file(&file, true, file.library);
}

static int command_enable(char **arguments)
{
    const char *name = take_driver_name("enable", arguments);
    struct user_file file = read_user_file(name);
    if (file.state == ABSENT || file.state == ADDED) {
        printf("%s is not disabled\n", printable(name));
        return EXIT_FINE;
    }
    if (file.state == FOREIGN || *file.library)
        return write_user_file(&file, false, file.library);
    int error = system_remove(file.path);
    if (error && error != ENOENT)
        return fail("cannot remove %s: %s", file.path, strerror(error));
    printf("Removed %s\n", printable(file.path));
    return EXIT_FINE;
}

const struct command add_command = {"add", command_add, "LIBRARY [--name NAME]",
                                    "Register a driver for this user.",
                                    "clutch add /opt/vendor/lib/libvendor-opencl.so"};

const struct command disable_command = {"disable", command_disable, "NAME",
                                        "Keep a driver from being loaded, for this user.",
                                        "clutch disable mesa"};

const struct command enable_command = {"enable", command_enable, "NAME", "Undo that.", "clutch enable mesa"};
