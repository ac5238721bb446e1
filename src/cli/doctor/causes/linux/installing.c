/* Commands that install what is missing: into the environment if there is one, since that needs no root. */
#include "cli/doctor/causes/linux/installing.h"
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/linux/distribution.h"
#include "cli/linux/files.h"
#include "cli/linux/owners.h"
#include "cli/linux/python.h"

/* PyPI has drivers for no other processor. */
#if defined __x86_64__ && defined __GLIBC__
static const bool pypi_has_drivers = true;
#else
static const bool pypi_has_drivers = false;
#endif

static const char intel_wheels[] = "intel-opencl-rt intel-cmplr-lib-rt";

static bool is_conda(const char *environment)
{
    return environment && os_file_kind(path_join(environment, "conda-meta")) == OS_FOLDER;
}

/* An activated conda is a function of the shell, and leaves a variable. */
static const char *conda_install(const char *environment, const char *packages)
{
    static const char *const programs[] = {"conda", "mamba", "micromamba"};
    const char *program = system_variable("MAMBA_EXE") && !system_variable("CONDA_EXE")
                              ? quoted(system_variable("MAMBA_EXE"))
                              : programs[0];
    for (size_t i = COUNT_OF(programs); i--;)
        program = find_program(programs[i]) ? programs[i] : program;
    return keep_format("%s install -p %s -c conda-forge %s", program, quoted(environment), packages);
}

struct fix *fix_with_conda(const struct checkup *checkup, const char *packages)
{
    const char *environment = checkup->patient->environment;
    return is_conda(environment) ? fix_untried(conda_install(environment, packages)) : NULL;
}

/* NULL if it is no venv. One that uv has made has no pip. */
static const char *pip(const char *environment, const char *verb, const char *packages)
{
    const char *python = environment ? path_join(environment, "bin/python") : "";
    if (!system_is_program(python))
        return NULL;
    if (strstr(file_text(path_join(environment, "pyvenv.cfg")), "\nuv = ") &&
        !name_exists(path_join(environment, "bin/pip")))
        return keep_format("uv pip %s --python %s %s", verb, quoted(python), packages);
    return keep_format("%s -m pip %s%s %s", quoted(python), verb, strcmp(verb, "uninstall") == 0 ? " -y" : "",
                       packages);
}

/* pyopencl's own loader does not look where Intel's wheel puts its .icd file. */
static const char *install_intels(const char *environment)
{
    return keep_format("%s && %s adopt %s", pip(environment, "install", intel_wheels), own_command(),
                       quoted(environment));
}

static void advise_system_package(struct diagnosis *diagnosis, const struct package *package,
                                  const char *without_root)
{
    give_fix(diagnosis, fix_installing(package));
    if (!*diagnosis->fix->command)
        add_remark(diagnosis, without_root);
}

void advise_cpu_driver(const struct checkup *checkup, struct diagnosis *diagnosis)
{
    static const struct package pocl = {.in_words = "pocl",
                                        .names = {[UBUNTU] = "pocl-opencl-icd",
                                                  [DEBIAN] = "pocl-opencl-icd",
                                                  [FEDORA] = "pocl",
                                                  [ARCH] = "pocl",
                                                  [OPENSUSE] = "pocl"}};
    const char *environment = checkup->patient->environment;
    bool suits_pocl = system_variable("PYOPENCL_HOME") && find_program("ld") && find_program("cc");
    if (is_conda(environment))
        give_fix(diagnosis, fix_with_conda(checkup, "pocl"));
    else if (pypi_has_drivers && pip(environment, "", "") && suits_pocl)
        give_fix(diagnosis, fix_untried(pip(environment, "install", "pocl-binary-distribution")));
    else if (pypi_has_drivers && pip(environment, "", ""))
        give_fix(
            diagnosis,
            fix_remarking(fix_untried(install_intels(environment)),
                          "That is Intel's runtime. pocl's wheel would need pyopencl and a C compiler."));
    else
        advise_system_package(diagnosis, &pocl,
                              "Without root, a conda environment can have conda-forge's pocl, and a venv "
                              "PyPI's pocl-binary-distribution.");
}

/* A linker may be installed, and only be missing from PATH: conda's is while its environment is not active.
 */
static bool try_linker_on_path(struct checkup *checkup, struct diagnosis *diagnosis, const char *environment)
{
    const char *folders[] = {is_conda(environment) ? path_join(environment, "bin") : NULL,
                             find_program("ld") ? NULL : "/usr/bin"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (folders[i] && try_fix(checkup, diagnosis, GOAL_CURE, fix_prepending("PATH", folders[i])))
            return true;
    return false;
}

void advise_linker(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *pocl)
{
    static const char both[] = "binutils gcc";
    static const struct package linker = {.in_words = "binutils and gcc",
                                          .names = {both, both, both, both, both, both}};
    const char *environment = python_environment_around(pocl->file);
    const char *record = environment ? record_listing(environment, pocl->file) : NULL;
    const char *bundle = strstr(pocl->file, "/lib/icd-vendors/");
    const char *removal = record ? pip(environment, "uninstall", "pocl-binary-distribution") : NULL;
    if (bundle && name_exists(keep_format("%.*s/clutch-bundle.txt", (int)(bundle - pocl->file), pocl->file)))
        add_remark(
            diagnosis,
            "This pocl is a bundle's, and uses the bundle's libexec/ld. Copy the bundle again, whole.");
    else if (try_linker_on_path(checkup, diagnosis, environment))
        return;
    else if (removal && is_conda(environment))
        give_fix(diagnosis, fix_remarking(fix_untried(keep_format("%s && %s", removal,
                                                                  conda_install(environment, "pocl"))),
                                          "conda's pocl comes with a linker."));
    else if (removal && pypi_has_drivers)
        give_fix(diagnosis,
                 fix_remarking(fix_untried(keep_format("%s && %s", removal, install_intels(environment))),
                               "That puts Intel's runtime, which needs no linker, in pocl's place. To keep "
                               "pocl, have binutils and gcc installed."));
    else
        advise_system_package(diagnosis, &linker,
                              "Without root, take conda-forge's pocl, which comes with a linker.");
}

/* Intel's runtime links these, and its wheel does not ask for the package that has them. The two must match.
 */
static const char *command_installing(const char *library, const struct seen_record *driver)
{
    const char *environment = python_environment_around(driver->file);
    if (!environment ||
        !any_glob_matches("libsvml.so, libirng.so, libimf.so, libintlc.so*", path_leaf(library)))
        return NULL;
    const char *record = record_listing(environment, driver->file);
    const char *version = record ? strchr(path_leaf(path_folder(record)), '-') : NULL;
    if (!version)
        return is_conda(environment) ? conda_install(environment, "intel-cmplr-lib-rt") : NULL;
    version = keep_span(version + 1, strlen(version + 1) - strlen(".dist-info"));
    return pip(environment, "install", quoted(keep_format("intel-cmplr-lib-rt==%s", version)));
}

struct fix *fix_installing_dependency(const char *library, const struct seen_record *driver)
{
    const char *command = command_installing(library, driver);
    return command ? fix_untried(command) : NULL;
}
