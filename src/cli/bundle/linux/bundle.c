/* clutch bundle: chooses the drivers, and tests their copies. See bundle.h. */
#include "cli/bundle/linux/bundle.h"

#include "cli/drivers.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "cli/usage/subcommand.h"

#include <stdlib.h>
#include <unistd.h>

struct choice {
    const struct seen_record *driver;
    const char *name;
};

static const struct seen_record *first_driver(const struct survey *survey, bool is_file, const char **reason)
{
    const struct seen_record *seen;
    *reason = survey->failure ? survey->failure : "no driver on the search path has that name";
    LIST_EACH (seen, &survey->records) {
        if (seen->record.kind != CLUTCH_KIND_DRIVER || (is_file && seen->origin != ORIGIN_VENDORS))
            continue;
        if (seen->record.verdict == CLUTCH_LOADED && path_real(seen->file))
            return seen;
        *reason = seen->record.is_problem ? seen->record.reason : *reason;
    }
    return NULL;
}

/* A name from the search path, a library or an .icd file. */
static const struct seen_record *find_driver(const char *wanted)
{
    const struct survey_plan plan = {.loader = own_loader(), .limit_s = DEFAULT_LIMIT_S};
    bool is_file = !path_is_bare(wanted) || os_file_kind(wanted) == OS_REGULAR;
    const char *vendors =
        keep_string(system_variable("OCL_ICD_VENDORS") ? system_variable("OCL_ICD_VENDORS") : "");
    const char *reason;
    system_set_variable("OCL_ICD_SELECT", is_file ? NULL : wanted);
    system_set_variable("OCL_ICD_VENDORS", is_file ? absolute(wanted) : vendors);
    struct survey survey = survey_take(&plan);
    system_set_variable("OCL_ICD_VENDORS", vendors);
    const struct seen_record *driver = first_driver(&survey, is_file, &reason);
    if (!driver)
        exit(fail("cannot bundle %s: %s", wanted, reason));
    return driver;
}

/* Two drivers of one name are told apart by a number. */
static void choose(struct list *choices, const char *wanted)
{
    struct choice *choice = allocate(sizeof *choice), *earlier;
    struct list names = {.capacity = 0};
    choice->driver = find_driver(wanted);
    choice->name = choice->driver->record.name;
    LIST_EACH (earlier, choices) {
        if (os_file_stamp(earlier->driver->file) == os_file_stamp(choice->driver->file))
            return;
        list_append(&names, earlier->name);
    }
    for (unsigned number = 2; has_string(&names, choice->name); number++)
        choice->name = keep_format("%s-%u", choice->driver->record.name, number);
    list_append(choices, choice);
}

/* Why the copy of this driver is worse than the original, or NULL. */
static const char *fault_of(const struct choice *choice, const struct survey *survey)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    const struct seen_record *seen, *copy = NULL;
    LIST_EACH (seen, &survey->records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER && strcmp(seen->record.name, choice->name) == 0)
            copy = seen;
    if (!copy || copy->record.verdict != CLUTCH_LOADED)
        return copy ? copy->record.reason : survey->failure ? survey->failure : "the loader does not find it";
    LIST_EACH (platform, &survey->platforms)
        LIST_EACH (device, &platform->devices)
            if (platform->driver == copy && !device_works(device) &&
                strcmp(device->outcome, "no-compiler") != 0)
                return device->detail;
    if (copy->device_count < choice->driver->device_count)
        return "it has fewer devices than the original, so it probably opens files that were not copied";
    printf("Tested %s: a kernel gave the right result on %u device%s\n", printable(choice->name),
           copy->working_count, copy->working_count == 1 ? "" : "s");
    return NULL;
}

/* The copies are started together, with nothing to lean on: no search path, and no kernel in a cache. */
static void test_copies(const struct list *choices)
{
    static const char *const crutches[] = {"LD_LIBRARY_PATH", "LD_PRELOAD",      "LIBRARY_PATH",
                                           "OCL_ICD_SELECT",  "OCL_ICD_DISABLE", "OCL_ICD_FILENAMES",
                                           "OPENCL_LAYERS",   "OCL_ICD_PROBE"};
    const struct survey_plan plan = {
        .loader = draft_path("lib/" CLUTCH_LIBRARY_NAME), .tests_kernels = true, .limit_s = DEFAULT_LIMIT_S};
    const char *working = system_working_folder();
    const struct choice *choice;
    for (size_t i = 0; i < COUNT_OF(crutches); i++)
        system_set_variable(crutches[i], NULL);
    system_set_variable("POCL_CACHE_DIR", draft_path("cache"));
    /* The folder is named from inside, since the variable could not hold a path with a colon. */
    system_set_variable("OCL_ICD_VENDORS", "lib/icd-vendors");
    struct survey survey = {.failure = "cannot enter its folder"};
    if (chdir(draft_path(".")) == 0)
        survey = survey_take(&plan);
    if (working && chdir(working) != 0)
        fail("note: cannot return to %s", working);
    remove_tree(draft_path("cache"));
    LIST_EACH (choice, choices) {
        const char *fault = fault_of(choice, &survey);
        if (fault)
            exit(fail("the copy of %s fails its test: %s; no bundle was made", choice->name, fault));
    }
}

static const struct flag fallback_flag = {
    "--fallback", .help = "Open the bundle's drivers only when no other has a device."};

static int run_bundle(char **operands)
{
    struct list words = {.capacity = 0}, choices = {.capacity = 0};
    for (; *operands; operands++) {
        if (!**operands)
            return usage_error("bundle does not take an empty name");
        list_append(&words, *operands);
    }
    if (!words.count)
        return usage_error("bundle needs a folder");
    if (own_loader_fault())
        return fail("%s", own_loader_fault());
    if (words.count == 1)
        list_append(&words, "pocl");
    draft_open(list_at(&words, 0));
    enter_python_environment();
    for (size_t i = 1; i < words.count; i++)
        choose(&choices, list_at(&words, i));

    draft_copy(system_own_program(), "bin/clutch");
    draft_copy(own_loader(), "lib/" CLUTCH_LIBRARY_NAME);
    draft_link(CLUTCH_LIBRARY_NAME, "lib/libOpenCL.so");
    struct list companions = own_companions();
    const char *companion;
    LIST_EACH (companion, &companions)
        draft_copy(companion, path_join("lib", path_leaf(companion)));
    const struct choice *choice;
    LIST_EACH (choice, &choices)
        bundle_add_driver(choice->driver, choice->name, flag_is_given(&fallback_flag));
    test_copies(&choices);
    draft_publish();
    printf("Link or open %s; no variable is needed.\n",
           printable(quoted(absolute(path_join(list_at(&words, 0), "lib/" CLUTCH_LIBRARY_NAME)))));
    return EXIT_FINE;
}

const struct subcommand bundle_subcommand = {
    .name = "bundle",
    .run = run_bundle,
    .operands = "DIR [DRIVER...]",
    .help = "Make a folder that can be moved, with the loader and the drivers (default: pocl).",
    .example = "clutch bundle --fallback ./opencl pocl",
    .flags = FLAGS(&fallback_flag),
};

/* A bundle of format 1 works only through variables. Its manifest has lines of "VARIABLE FOLDER". */
void enter_bundle(void)
{
    const char *folder = path_folder(path_folder(system_own_program()));
    const char *rest = file_text(path_join(folder, BUNDLE_MANIFEST));
    struct span line;
    if (!starts_with(rest, "# Clutch bundle, format 1\n"))
        return;
    /* Empty archives would break a real compiler's links, and where there is one, they are not needed. */
    bool has_compiler = find_program("cc") || find_program("gcc");
    while (span_next(&rest, '\n', &line)) {
        const char *blank = memchr(line.start, ' ', line.length);
        if (!blank || line.start[0] == '#' || (has_compiler && starts_with(line.start, "LIBRARY_PATH ")))
            continue;
        const char *variable = keep_span(line.start, (size_t)(blank - line.start));
        if (strcmp(variable, "PATH") == 0 && !system_variable("PATH"))
            system_set_variable("PATH", "/usr/bin:/bin");
        extend_variable(variable, path_join(folder, keep_span(blank + 1, line.length - strlen(variable) - 1)),
                        false);
    }
}
