#include "site.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>

enum { MOST_TESTS = 512, MOST_VARIABLES = 64, MOST_WORDS = 48, TIME_LIMIT_S = 120 };

extern char **environ;

struct outcome last;

static const char *build, *traits, *emulator, *loader_folder;
static char root[64];
static char *variables[MOST_VARIABLES];
static struct CMUnitTest tests[MOST_TESTS];
static size_t test_count;

static struct scrap {
    struct scrap *next;
    char bytes[];
} * scraps;

static char *scrap(size_t size)
{
    struct scrap *fresh = calloc(1, sizeof *fresh + size + 1);
    if (!fresh)
        abort();
    fresh->next = scraps;
    scraps = fresh;
    return fresh->bytes;
}

bool target_is(const char *trait)
{
    return strstr(traits, trait) != NULL;
}

void skip_if(bool condition, const char *reason)
{
    if (condition) {
        print_message("skipped: %s\n", reason);
        skip();
    }
}

void needs_linux(const char *reason)
{
    skip_if(target_is("windows") || target_is("macos"), format("it needs Linux, for %s", reason));
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = scrap(size);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

static char *expand(const char *text, const char *drive)
{
    size_t places = (size_t)occurrences(text, "@") + (size_t)occurrences(text, "^");
    char *expanded = scrap(strlen(text) + places * (strlen(build) + sizeof root)), *end = expanded;
    for (; *text; text++) {
        if ((*text == '@' || *text == '^') && (text[1] == '/' || !text[1]))
            end += sprintf(end, "%s%s", drive, *text == '@' ? root : build);
        else
            *end++ = *text;
    }
    return expanded;
}

char *here(const char *text)
{
    return expand(text, "");
}

static char *for_target(const char *text)
{
    return expand(text, target_is("windows") ? "Z:" : "");
}

static char *read_whole(const char *path, size_t *size)
{
    struct stat status = {0};
    FILE *file = fopen(here(path), "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail_msg("cannot read %s", path);
    char *bytes = scrap((size_t)status.st_size);
    *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

char *contents(const char *path)
{
    size_t size;
    return read_whole(path, &size);
}

void make_folder(const char *path)
{
    char *partial = format("%s/", here(path));
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        assert_true(mkdir(partial, 0755) == 0 || errno == EEXIST);
    }
}

void put_bytes(const char *path, const void *bytes, size_t size)
{
    if (strchr(path, '/'))
        make_folder(format("%.*s", (int)(strrchr(path, '/') - path), path));
    unlink(here(path));
    int file = open(here(path), O_WRONLY | O_CREAT, 0755);
    assert_true(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
}

void put(const char *path, const char *text)
{
    const char *expanded = for_target(text);
    put_bytes(path, expanded, strlen(expanded));
}

void copy(const char *from, const char *to)
{
    size_t size;
    const char *bytes = read_whole(from, &size);
    put_bytes(to, bytes, size);
}

void patch(const char *path, long offset, const void *bytes, size_t size)
{
    int file = open(here(path), O_WRONLY);
    assert_true(file >= 0 && pwrite(file, bytes, size, offset) == (ssize_t)size && close(file) == 0);
}

void replace_text(const char *path, const char *old, const char *new)
{
    size_t size, length = strlen(old) + 1;
    char *bytes = read_whole(path, &size), *at = memmem(bytes, size, old, length);
    assert_true(at && strlen(new) < length);
    for (; at; at = memmem(at + 1, size - (size_t)(at + 1 - bytes), old, length))
        patch(path, at - bytes, new, strlen(new) + 1);
}

void put_fake(const char *fake, const char *path, const char *options)
{
    char *lines = format("%s\n", options);
    for (char *comma = lines; (comma = strchr(comma, ','));)
        *comma = '\n';
    copy(format("^/tests/%s.fake", fake), path);
    put(format("%s.conf", path), lines);
}

void add_driver(const char *name, const char *options)
{
    put_fake("driver", format("lib/%s.so", name), format("name=%s,%s", name, options));
    put(format("vendors/%s.icd", name), format("@/lib/%s.so\n", name));
}

const char *built_loader(void)
{
    return target_is("windows") ? "^/bin/OpenCL.dll"
           : target_is("macos") ? "^/lib/libOpenCL.1.dylib"
                                : "^/lib/libOpenCL.so.1";
}

static void use_loader_in(const char *folder)
{
    loader_folder = folder;
    set(target_is("macos") ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH", folder);
}

void move_loader(const char *folder)
{
    copy(built_loader(), format("%s%s", folder, strrchr(built_loader(), '/')));
    use_loader_in(format("@/%s", folder));
    if (target_is("distribution")) {
        copy("^/lib/libclutch-tools.so", format("%s/clutch/libclutch-tools.so", folder));
        copy("^/lib/libclutch-bridge.so", format("%s/clutch/libclutch-bridge.so", folder));
    }
    if (target_is("windows")) /* where a program's own folder decides */
        copy("^/bin/client.exe", format("%s/client.exe", folder));
}

void set(const char *variable, const char *value)
{
    size_t at = 0, count = 0;
    const char *prefix = format("%s=", variable);
    while (variables[count])
        count++;
    while (at < count && strncmp(variables[at], prefix, strlen(prefix)) != 0)
        at++;
    if (value) {
        char *list = format("%s", value);
        for (char *colon = list; target_is("windows") && strstr(value, "@/") && (colon = strchr(colon, ':'));)
            *colon = ';';
        variables[at] = format("%s%s", prefix, for_target(list));
    } else if (at < count) {
        variables[at] = variables[count - 1];
        variables[count - 1] = NULL;
    }
}

static void become(char **words)
{
    const char *streams[] = {"/dev/null", "stdout", "stderr"};
    setsid();
    for (int file = 0; file < 3; file++) {
        int opened =
            open(streams[file], file ? O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC : O_RDONLY | O_CLOEXEC, 0666);
        dup2(opened, file);
    }
    alarm(TIME_LIMIT_S);
    environ = variables;
    if (words[0])
        execvp(words[0], words);
    _exit(127);
}

void run_list(bool is_built, const char *const *words)
{
    char *expanded[MOST_WORDS] = {0};
    size_t count = 0;
    if (is_built) {
        for (char *word = strtok(format("%s", emulator), " "); word; word = strtok(NULL, " "))
            expanded[count++] = word;
        bool is_moved = target_is("windows") && strcmp(*words, "client") == 0;
        expanded[count++] = for_target(format("%s/%s%s", is_moved ? loader_folder : "^/bin", *words++,
                                              target_is("windows") ? ".exe" : ""));
    }
    while (*words)
        expanded[count++] = is_built ? for_target(*words++) : here(*words++);
    int status;
    pid_t child = fork();
    if (child == 0)
        become(expanded);
    assert_int_equal(waitpid(child, &status, 0), child);
    kill(-child, SIGKILL);
    last = (struct outcome){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                            contents("stdout"), contents("stderr")};
}

static void show_and_fail(const char *file, int line)
{
    fprintf(stderr, "--- stdout\n%.6000s\n--- stderr\n%.6000s\n", last.out, last.err);
    _fail(file, line);
}

void expect_status_at(int status, const char *file, int line)
{
    if (last.status != status) {
        fprintf(stderr, "the status is %d, not %d\n", last.status, status);
        show_and_fail(file, line);
    }
}

void expect_at(const char *text, const char *part, bool is_wanted, const char *file, int line)
{
    if ((strstr(text, for_target(part)) != NULL) != is_wanted) {
        fprintf(stderr, "%s: %s\n", is_wanted ? "missing" : "unwanted", for_target(part));
        if (text != last.out && text != last.err)
            fprintf(stderr, "--- in\n%.6000s\n", text);
        show_and_fail(file, line);
    }
}

void expect_our_loader(void)
{
    expect(last.out, format("loader: %s%s", loader_folder, strrchr(built_loader(), '/')));
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static int open_site(void **state)
{
    static const char *const inherited[] = {"PATH",           "WINEPREFIX", "WINEDEBUG", "WINEDLLOVERRIDES",
                                            "QEMU_LD_PREFIX", "LANG"};
    (void)state;
    snprintf(root, sizeof root, "%s/tmp/clutch-test-XXXXXX", target_is("macos") ? "/private" : "");
    if (!mkdtemp(root) || chmod(root, 0755) != 0 || chdir(root) != 0)
        return -1;
    memset(variables, 0, sizeof variables);
    last = (struct outcome){0, "", ""};
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        if (getenv(inherited[i]))
            set(inherited[i], getenv(inherited[i]));
    use_loader_in(target_is("windows") ? "^/bin" : "^/lib");
    make_folder("vendors");
    make_folder("layers");
    set(target_is("windows") ? "XDG_CONFIG_HOME" : "HOME", target_is("windows") ? "@/.config" : "@");
    set("OCL_ICD_VENDORS", "@/vendors");
    set("OPENCL_LAYER_PATH", "@/layers");
    set("POCL_CACHE_DIR", "^/tests/pocl-cache");
    set("TSAN_OPTIONS", "atexit_sleep_ms=0 die_after_fork=0 report_thread_leaks=0");
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static int close_site(void **state)
{
    (void)state;
    while (scraps) {
        struct scrap *next = scraps->next;
        free(scraps);
        scraps = next;
    }
    return chdir("/") || nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void add_test(const char *name, CMUnitTestFunction function)
{
    tests[test_count++] = (struct CMUnitTest){name, function, open_site, close_site, NULL};
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s BUILD-FOLDER TRAITS EMULATOR [TEST-GLOB]\n", argv[0]);
        return 2;
    }
    build = argv[1], traits = argv[2], emulator = strcmp(argv[3], "none") == 0 ? "" : argv[3];
    if (argc > 4)
        cmocka_set_test_filter(argv[4]);
    return _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL) != 0;
}
