/* Seeded random installations, each run on Clutch and on ocl-icd. Every device that works there must work
 * here. CLUTCH_TEST_PEER may name another loader, and CLUTCH_TEST_SEED another seed. */
#include "site.h"

enum { SET_UPS = 320, MOST_DRIVERS = 5 };

static uint64_t seed;

static size_t random_below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

static const char *const names[] = {"intel", "pocl", "amdocl64", "mali", "Z z", "nvidia", ".hidden"};
static const char *const leaves[] = {"libamdocl64.so.2", "libmali.so.1", "libdriver.so", "libOpenCL.so.0.1"};

static void make_link(int (*make)(const char *, const char *), const char *target, const char *path)
{
    unlink(path);
    assert_int_equal(make(here(target), path), 0);
}

/* Every copy has a name of its own, which its devices show. Most are healthy. */
static void put_driver(const char *path)
{
    static const char *const devices[] = {"-", "c", "c", "g", "g", "gg", "gc", "a"};
    static const char *const traits[] = {"",
                                         "",
                                         "",
                                         "",
                                         "platforms=2",
                                         "version=1.2",
                                         "omit=clFlush",
                                         "suffix=KHR",
                                         "extensions=cl_khr_icd_unloadable",
                                         "extensions=none",
                                         "enumerate=error"};
    static const char *const fakes[] = {"driver", "named", "named", "named", "like_a_loader", "lazily_needy"};
    static unsigned number;
    const char *fake = PICK(fakes), *device = PICK(devices);
    put_fake(fake, path, format("name=d%u,devices=%s,%s", number++, device, PICK(traits)));
    if (strcmp(fake, "named") == 0)
        replace_text(path, "libfakenamed.so.1", random_below(2) ? strrchr(path, '/') + 1 : PICK(leaves));
}

/* Puts a library somewhere, and gives a line for an .icd file in `folder` that leads to it on ocl-icd. */
static const char *put_library(const char *folder, size_t number)
{
    const char *leaf = PICK(leaves), *path = format("s/opt%zu/%s", number, leaf);
    size_t way = random_below(8);
    if (way < 2)
        path = format("s/search%zu/%s", random_below(2), leaf);
    put_driver(path);
    if (way == 0) /* a namesake where only Clutch looks */
        put_driver(format("%s/%s", folder, leaf));
    if (way == 2 || way == 3) {
        const char *alias = format("s/alias%zu.so", number);
        make_link(way == 2 ? symlink : link, format("@/%s", path), alias);
        copy(format("%s.conf", path), format("%s.conf", alias));
        path = alias;
    }
    return way < 2 ? leaf : way == 4 ? path : format("@/%s", path);
}

static const char *put_file(const char *folder, size_t number)
{
    const char *file = format("%s/%s.icd", folder, PICK(names));
    const char *line = format("%s%s", put_library(folder, number), random_below(3) ? "\n" : "");
    put(file, line);
    if (random_below(6) == 0) {
        put(format("s/package%zu.txt", number), line);
        make_link(symlink, format("@/s/package%zu.txt", number), file);
    }
    if (random_below(8) == 0)
        put(format("%s/again%zu.icd", folder, number), line);
    return file;
}

static void add_broken_file(const char *folder)
{
    static const char *const lines[] = {"@/gone.so", "libgone.so", "@/s/search0/libfakehelper.so"};
    put(format("%s/%s.icd", folder, PICK(names)), PICK(lines));
}

static void make_set_up(void)
{
    static const char *const wider_folders[] = {"s/home/.config/OpenCL/vendors", "s/pyopencl/.libs",
                                                "s/conda/etc/OpenCL/vendors"};
    static const char *const variables[] = {"OCL_ICD_VENDORS",       "OPENCL_VENDOR_PATH",
                                            "OCL_ICD_FILENAMES",     "LD_PRELOAD",
                                            "OCL_ICD_PLATFORM_SORT", "OCL_ICD_ASSUME_ICD_EXTENSION"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        set(variables[i], NULL);
    shell("rm -rf s");
    const char *folder = random_below(10) ? "s/vendors" : "s/ven:dors", *file = "";
    copy(random_below(2) ? "^/tests/helper.fake" : "^/tests/helper_with_gap.fake",
         "s/search0/libfakehelper.so");
    if (random_below(3) == 0)
        add_broken_file(folder);
    for (size_t i = 0, count = 1 + random_below(MOST_DRIVERS); i < count; i++)
        file = put_file(folder, i);
    for (size_t i = random_below(3); i; i--)
        put_file(PICK(wider_folders), MOST_DRIVERS + i);

    set("OPENCL_VENDOR_PATH", format("@/%s", folder));
    size_t way = random_below(8);
    if (way < 3)
        set("OCL_ICD_VENDORS", way == 0 ? folder : format("@/%s%s", folder, way == 1 ? "/" : ""));
    else if (way == 3)
        set("OCL_ICD_VENDORS", random_below(2) ? file : strrchr(file, '/') + 1);
    else if (way == 4)
        set("OCL_ICD_VENDORS", put_library("s/unused", 10));
    if (random_below(5) == 0)
        set("OCL_ICD_FILENAMES", put_library("s/unused", 11));
    if (random_below(5) == 0)
        set("OCL_ICD_PLATFORM_SORT", "none");
    if (random_below(5) == 0)
        set("OCL_ICD_ASSUME_ICD_EXTENSION", "1");
    if (random_below(4) == 0) {
        put_fake("named", "s/preloaded.so", "name=preloaded,devices=g");
        replace_text("s/preloaded.so", "libfakenamed.so.1", PICK(leaves));
        set("LD_PRELOAD", "@/s/preloaded.so");
    }
}

TEST(no_device_that_works_on_ocl_icd_is_lost)
{
    const char *given_peer = getenv("CLUTCH_TEST_PEER"), *given_seed = getenv("CLUTCH_TEST_SEED");
    const char *peer = given_peer ? given_peer : SYSTEM_LOADER;
    skip_if(access(peer, R_OK) != 0, "there is no system loader to compare with");
    seed = given_seed ? strtoull(given_seed, NULL, 10) : 20261225;
    copy(built_loader(), "prefix/lib/libOpenCL.so.1");
    set("LD_LIBRARY_PATH", "@/s/search0:@/s/search1");
    set("HOME", "@/s/home");
    set("PYOPENCL_HOME", "@/s/pyopencl");
    set("CONDA_PREFIX", "@/s/conda");
    int compared = 0;
    for (int round = 0; round < SET_UPS; round++) {
        make_set_up();
        run_built("working_devices", peer);
        skip_if(strstr(last.out, "loader: Clutch\n") != NULL, "the system's loader is Clutch too");
        char *theirs = last.out;
        set("OCL_ICD_DEBUG", "discovery");
        run_built("working_devices", "@/prefix/lib/libOpenCL.so.1");
        set("OCL_ICD_DEBUG", NULL);
        expect_status(0);
        expect(last.out, "loader: Clutch\n");
        for (char *line = theirs; (line = strstr(line, "device: d")); line++, compared++)
            expect(last.out, format("%.*s\n", (int)strcspn(line, "\n"), line));
    }
    print_message("%d set-ups, with %d working devices\n", SET_UPS, compared);
    assert_true(compared > SET_UPS / 2);
}
