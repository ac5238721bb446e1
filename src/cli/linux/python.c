#include "cli/linux/python.h"

#include "cli/drivers.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "discover/library.h"

static bool is_site(const char *folder)
{
    return span_ends_with(span_of(folder), "-packages");
}

/* lib64 may be a link to lib, and conda links python3.1 to python3.12. */
static void add_sites(const char *lib, struct list *sites)
{
    static const char *const kinds[] = {"site-packages", "dist-packages"};
    struct list names = folder_names(lib);
    const char *name;
    LIST_EACH (name, &names) {
        for (size_t i = 0; i < COUNT_OF(kinds) && any_glob_matches("python*, pypy*", name); i++) {
            const char *site = path_real(path_join(path_join(lib, name), kinds[i]));
            if (site && os_file_kind(site) == OS_FOLDER && !has_string(sites, site))
                list_append(sites, site);
        }
    }
}

struct list python_sites(const char *environment)
{
    static const char *const folders[] = {"lib", "lib64", "local/lib", "local/lib64"};
    struct list sites = {.capacity = 0};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        add_sites(path_join(environment, folders[i]), &sites);
    if (!sites.count && is_site(environment))
        list_append(&sites, environment);
    return sites;
}

static bool is_environment(const char *folder)
{
    struct list sites = python_sites(folder);
    return sites.count || os_file_kind(path_join(folder, "conda-meta")) == OS_FOLDER;
}

static bool is_system_prefix(const char *folder)
{
    return strcmp(folder, "/") == 0 || strcmp(folder, "/usr") == 0;
}

/* A program in /tmp/bin must not make an environment of what a stranger has put in /tmp/lib. */
static bool is_guessed_environment(const char *prefix)
{
    struct list parts = python_sites(prefix);
    const char *part;
    if (is_system_prefix(prefix) || !is_environment(prefix))
        return false;
    list_append(&parts, path_join(prefix, "conda-meta"));
    list_append(&parts, path_join(prefix, "lib"));
    LIST_EACH (part, &parts)
        if (name_exists(part) && !is_trusted_guess(part, prefix))
            return false;
    return true;
}

/* A venv's Python is a link to the system's, so the link's own folder counts first. */
const char *python_environment_of(const char *path)
{
    const char *real = path_real(path);
    if (!real || os_file_kind(real) == OS_FOLDER)
        return real && is_environment(real) ? real : NULL;
    const char *folders[] = {path_real(path_folder(path)), path_folder(real)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *prefix = folders[i] ? path_folder(folders[i]) : "/";
        if (folders[i] && strcmp(path_leaf(folders[i]), "bin") == 0 && is_guessed_environment(prefix))
            return prefix;
    }
    return NULL;
}

const char *python_environment_around(const char *file)
{
    for (const char *folder = path_folder(absolute(file)); !is_system_prefix(folder) && strchr(folder, '/');
         folder = path_folder(folder))
        if (!is_site(folder) && is_environment(folder))
            return folder;
    return NULL;
}

/* A prefix such as /usr/local or ~/.local may have packages too, but gives way to an active environment. */
const char *python_current_environment(void)
{
    const char *own = path_folder(path_folder(system_own_program()));
    bool is_separate = name_exists(path_join(own, "pyvenv.cfg")) || name_exists(path_join(own, "conda-meta"));
    const char *candidates[] = {is_separate ? own : NULL, system_variable("VIRTUAL_ENV"),
                                system_variable("CONDA_PREFIX"), own};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && !is_system_prefix(candidates[i]) && python_environment_of(candidates[i]) &&
            (candidates[i] != own || is_guessed_environment(own)))
            return python_environment_of(candidates[i]);
    return NULL;
}

const char *python_library_folder(const char *environment)
{
    const char *folder = path_real(path_join(environment, "lib"));
    return folder && !is_system_prefix(environment) ? folder : NULL;
}

struct list python_loader_files(const char *environment)
{
    static const char globs[] = "libOpenCL[-.]*, .libOpenCL[-.]*, .*.clutch-draft";
    struct list paths = {.capacity = 0}, sites = python_sites(environment);
    const char *site, *name, *lib = python_library_folder(environment);
    LIST_EACH (site, &sites) {
        struct list names = files_below(site, globs);
        LIST_EACH (name, &names)
            list_append(&paths, path_join(site, name));
    }
    struct list names = folder_names(lib ? lib : "");
    LIST_EACH (name, &names)
        if (any_glob_matches(globs, name))
            list_append(&paths, path_join(lib, name));
    return paths;
}

/* After ".so" only a version may follow, which leaves out backups, drafts and debugging files. */
static bool has_loader_name(const char *path)
{
    const char *ending = strstr(path_leaf(path), ".so");
    return soname_is_of_a_loader(path_leaf(path)) && ending &&
           !ending[strlen(".so") + strspn(ending + strlen(".so"), ".0123456789")];
}

/* Replacing a driver that is called libOpenCL, or another machine's loader, would lose its devices. */
static bool is_something_else(const char *path)
{
    struct os_library_file file;
    os_library_inspect(path, &file);
    if (file.state == OS_LIBRARY_DAMAGED)
        return span_ends_with(span_of(path), ".so"); /* a linker script */
    return file.state != OS_LIBRARY_FINE ||
           (!library_is_loader(path) && (library_defines(path, "clGetExtensionFunctionAddress") ||
                                         library_defines(path, "clIcdGetPlatformIDsKHR")));
}

struct list python_loaders(const char *environment)
{
    struct list loaders = {.capacity = 0}, files = python_loader_files(environment);
    const char *path;
    LIST_EACH (path, &files) {
        const char *real = has_loader_name(path) ? path_real(path) : NULL, *target = link_target(path);
        bool is_second_name = real && target && (has_string(&files, real) || path_is_bare(target));
        if (real && !is_second_name && !strstr(real, "/lib/" WHEEL_FOLDER "/") && !is_something_else(path))
            list_append(&loaders, path);
    }
    return loaders;
}

/* Importing pyopencl sets the variable. */
static void enter_pyopencl(const char *environment)
{
    struct list sites = python_sites(environment);
    const char *site;
    LIST_EACH (site, &sites)
        if (!system_variable("PYOPENCL_HOME") && os_file_kind(path_join(site, "pyopencl")) == OS_FOLDER)
            system_set_variable("PYOPENCL_HOME", path_join(site, "pyopencl"));
}

void python_enter(const char *environment)
{
    enter_pyopencl(environment);
    add_vendors_folder(path_join(environment, "etc/OpenCL/vendors"), environment, false);
}

void enter_environment_of(const char *command)
{
    const char *file = path_is_bare(command) ? find_program(command) : command;
    const char *environment = file ? python_environment_of(file) : NULL;
    environment = environment ? environment : python_current_environment();
    if (environment)
        enter_pyopencl(environment);
}

void enter_python_environment(void)
{
    const char *environment = python_current_environment();
    if (environment)
        python_enter(environment);
}
