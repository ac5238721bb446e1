/* Commands that install what is missing: into the environment if there is one, since that needs no root. */
#include "cli/doctor/doctor.h"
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

void advise_installing(struct diagnosis *diagnosis, const struct package *package)
{
    bool is_nvidias = starts_with(package->debian, "nvidia");
    if (system_is("fedora") || system_is("rhel")) {
        diagnosis->fix = keep_format("sudo dnf install %s", package->fedora);
        diagnosis->remark = is_nvidias ? "That package is in RPM Fusion." : "";
    } else if (system_is("arch")) {
        diagnosis->fix = keep_format("sudo pacman -S %s", package->arch);
    } else if (system_is("ubuntu") && is_nvidias) {
        diagnosis->fix = "sudo ubuntu-drivers install";
    } else if (system_is("debian") || system_is("ubuntu")) {
        diagnosis->fix = keep_format("sudo apt install %s", package->debian);
        diagnosis->remark = is_nvidias ? "That package is in the non-free part of Debian's archive." : "";
    } else {
        diagnosis->remark = keep_format("Install %s with this system's package manager.", package->in_words);
    }
}

static bool is_conda(const char *environment)
{
    return environment && os_file_kind(path_join(environment, "conda-meta")) == OS_FOLDER;
}

static const char *conda_install(const char *environment, const char *packages)
{
    static const char *const programs[] = {"conda", "mamba", "micromamba"};
    const char *program = programs[0];
    for (size_t i = COUNT_OF(programs); i--;)
        program = find_program(programs[i]) ? programs[i] : program;
    return keep_format("%s install -p %s -c conda-forge %s", program, quoted(environment), packages);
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
    return keep_format("%s && clutch adopt %s", pip(environment, "install", intel_wheels),
                       quoted(environment));
}

static void add_remark(struct diagnosis *diagnosis, const char *sentence)
{
    diagnosis->remark = keep_format("%s%s%s", diagnosis->remark, *diagnosis->remark ? " " : "", sentence);
}

void advise_cpu_driver(const struct checkup *checkup, struct diagnosis *diagnosis)
{
    static const struct package pocl = {"pocl", "pocl-opencl-icd", "pocl", "pocl"};
    const char *environment = checkup->environment;
    if (is_conda(environment)) {
        diagnosis->fix = conda_install(environment, "pocl");
    } else if (pypi_has_drivers && pip(environment, "", "")) {
        bool suits_pocl = system_variable("PYOPENCL_HOME") && find_program("ld") && find_program("cc");
        diagnosis->fix = suits_pocl ? pip(environment, "install", "pocl-binary-distribution")
                                    : install_intels(environment);
        diagnosis->remark =
            suits_pocl ? "" : "That is Intel's runtime. pocl's wheel would need pyopencl and a C compiler.";
    } else {
        advise_installing(diagnosis, &pocl);
        add_remark(diagnosis, "Without root: conda install -c conda-forge pocl");
    }
}

void advise_linker(struct diagnosis *diagnosis, const struct seen_record *pocl)
{
    static const struct package linker = {"binutils and gcc", "binutils gcc", "binutils gcc", "binutils gcc"};
    const char *environment = python_environment_around(pocl->file);
    const char *record = environment ? record_listing(environment, pocl->file) : NULL;
    const char *bundle = strstr(pocl->file, "/lib/icd-vendors/");
    if (bundle &&
        name_exists(keep_format("%.*s/clutch-bundle.txt", (int)(bundle - pocl->file), pocl->file))) {
        diagnosis->remark =
            "This pocl is a bundle's, and uses the bundle's libexec/ld. Copy the bundle again, whole.";
    } else if (is_conda(environment)) {
        diagnosis->fix =
            record ? keep_format("%s && %s", pip(environment, "uninstall", "pocl-binary-distribution"),
                                 conda_install(environment, "pocl"))
                   : keep_format("export PATH=%s:\"$PATH\"", quoted(path_join(environment, "bin")));
        diagnosis->remark =
            "conda's pocl comes with a linker, which it finds while its environment is active.";
    } else if (record && pypi_has_drivers && pip(environment, "", "")) {
        diagnosis->fix = keep_format("%s && %s", pip(environment, "uninstall", "pocl-binary-distribution"),
                                     install_intels(environment));
        diagnosis->remark =
            "That puts Intel's runtime, which needs no linker, in pocl's place. To keep pocl, have "
            "binutils and gcc installed.";
    } else {
        advise_installing(diagnosis, &linker);
        add_remark(diagnosis,
                   "Without root, take a pocl that comes with a linker: conda install -c conda-forge pocl");
    }
}

/* Intel's runtime links these, and its wheel does not ask for the package that has them. The two must match.
 */
const char *command_installing(const char *library, const struct seen_record *driver)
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
