#include "cli/linux/python.h"

#include "cli/commands/commands.h"
#include "cli/linux/linking.h"

#include <errno.h>
#include <unistd.h>

static const char backup_ending[] = ".before-clutch";

static struct list site_folders(const char *environment)
{
    struct list sites = {.capacity = 0};
    const char *lib = path_join(environment, "lib"), *name;
    struct list names = folder_names(lib);
    LIST_EACH (name, &names) {
        const char *site = path_join(path_join(lib, name), "site-packages");
        if ((starts_with(name, "python") || starts_with(name, "pypy")) && os_file_kind(site) == OS_FOLDER)
            list_append(&sites, site);
    }
    if (!sites.count && span_ends_with(span_of(environment), "-packages"))
        list_append(&sites, environment);
    return sites;
}

const char *python_environment_of(const char *path)
{
    bool is_interpreter = os_file_kind(path) == OS_REGULAR && starts_with(path_leaf(path), "python");
    const char *folder = path_real(is_interpreter ? path_join(path_folder(path), "..") : path);
    struct list sites = site_folders(folder ? folder : "");
    return sites.count ? folder : NULL;
}

const char *python_current_environment(void)
{
    const char *places[] = {path_folder(path_folder(system_own_program())), system_variable("VIRTUAL_ENV"),
                            system_variable("CONDA_PREFIX")};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (places[i] && strcmp(places[i], "/usr") != 0 && python_environment_of(places[i]))
            return python_environment_of(places[i]);
    return NULL;
}

static void add_loaders(const char *folder, struct list *loaders)
{
    struct list names = folder_names(folder);
    const char *name;
    LIST_EACH (name, &names)
        if (starts_with(name, "libOpenCL") && strstr(name, ".so") &&
            !span_ends_with(span_of(name), backup_ending))
            list_append(loaders, path_join(folder, name));
}

/* auditwheel puts libraries in PACKAGE.libs, and used to put them in PACKAGE/.libs. */
struct list python_loaders(const char *environment)
{
    struct list loaders = {.capacity = 0}, sites = site_folders(environment);
    const char *site, *name;
    LIST_EACH (site, &sites) {
        struct list names = folder_names(site);
        LIST_EACH (name, &names) {
            const char *package = path_join(site, name);
            add_loaders(span_ends_with(span_of(name), ".libs") ? package : path_join(package, ".libs"),
                        &loaders);
        }
    }
    return loaders;
}

void python_enter(const char *environment)
{
    struct list sites = site_folders(environment);
    const char *site;
    LIST_EACH (site, &sites)
        if (!system_variable("PYOPENCL_HOME") && os_file_kind(path_join(site, "pyopencl")) == OS_FOLDER)
            system_set_variable("PYOPENCL_HOME", path_join(site, "pyopencl"));
}

void enter_python_environment(void)
{
    const char *environment = python_current_environment();
    if (environment)
        python_enter(environment);
}

/* The file is replaced, not written to: it may be mapped, or be a hard link into a package cache. */
static int adopt(const char *loader, const char *backup)
{
    int error = library_is_clutch(loader) ? 0 : copy_file(loader, backup);
    error = error ? error : copy_file(own_loader(), loader);
    if (!error)
        printf("%s is now Clutch\n", printable(loader));
    return error;
}

static int undo(const char *loader, const char *backup)
{
    if (os_file_kind(backup) != OS_REGULAR) {
        printf("%s was not adopted\n", printable(loader));
        return 0;
    }
    /* If the wheel has been installed again since, its new loader stays. */
    if ((library_is_clutch(loader) ? rename(backup, loader) : unlink(backup)) != 0)
        return errno;
    printf("%s is the wheel's own again\n", printable(loader));
    return 0;
}

static int command_adopt(char **arguments)
{
    const char *given = NULL, *loader;
    bool undoes = false;
    while (*arguments) {
        if (take_flag(&arguments, "--undo"))
            undoes = true;
        else if (**arguments == '-' || given)
            return usage_error("adopt does not take %s", quoted(*arguments));
        else
            given = *arguments++;
    }
    const char *environment = given ? python_environment_of(given) : python_current_environment();
    if (!environment)
        return given ? fail("%s is not a Python environment", given)
                     : usage_error("no Python environment is active; name one");
    struct list loaders = python_loaders(environment);
    if (!loaders.count)
        return fail("no package in %s carries an OpenCL loader of its own", environment);
    LIST_EACH (loader, &loaders) {
        int error = (undoes ? undo : adopt)(loader, keep_format("%s%s", loader, backup_ending));
        if (error)
            return fail("cannot replace %s: %s", loader, strerror(error));
    }
    return EXIT_FINE;
}

const struct command adopt_command = {
    "adopt", command_adopt, "[--undo] [ENVIRONMENT]",
    "Put this loader in place of the ones that installed Python wheels carry.", "clutch adopt .venv"};
