/* Each test gets a folder of its own, the site, and runs programs there with an environment that is
 * built from nothing. In every string, "@" stands for the site, and "^" for the build folder. */
#ifndef CLUTCH_TESTS_SITE_H
#define CLUTCH_TESTS_SITE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

void add_test(const char *name, CMUnitTestFunction function);
#define TEST(name)                                            \
    static void name(void **state);                           \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_test(#name, name);                                \
    }                                                         \
    static void name(__attribute__((unused)) void **state)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Whether the build under test has this trait: windows, wine, emulated, cross, musl, sanitized, thread, ...
 */
bool target_is(const char *trait);
void skip_if(bool condition, const char *reason);
/* The suites of portable.cmake run on macOS and Windows too. A test in them that cannot must begin with this.
 */
void needs_linux(const char *reason);

/* Results live until the test ends. */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
char *here(const char *text);
char *contents(const char *path);

/* Paths are relative to the site. Folders are made as needed. */
void put(const char *path, const char *text);
void put_bytes(const char *path, const void *bytes, size_t size);
void copy(const char *from, const char *to);
void patch(const char *path, long offset, const void *bytes, size_t size);
/* Overwrites each such string in a library, such as its SONAME, with one that is no longer. */
void replace_text(const char *path, const char *old, const char *new);
void make_folder(const char *path);
/* A copy of a fake library. Options are separated by commas; see tests/fakes. */
void put_fake(const char *fake, const char *path, const char *options);
/* lib/NAME.so and vendors/NAME.icd; OCL_ICD_VENDORS starts as @/vendors. */
void add_driver(const char *name, const char *options);
/* A copy of the loader, which later runs use. */
void move_loader(const char *folder);
const char *built_loader(void);

/* NULL unsets. */
void set(const char *variable, const char *value);

struct outcome {
    int status; /* 128 + the signal, after one */
    char *out, *err;
};
extern struct outcome last;

/* A program of the host's, a line for its shell, and a program of the build's. */
void run_list(bool is_built, const char *const *words);
#define run(...) run_list(false, (const char *[]){__VA_ARGS__, NULL})
#define shell(line) run("sh", "-c", line)
#define run_built(...) run_list(true, (const char *[]){__VA_ARGS__, NULL})
/* Fails unless the client ends with 0, having used our loader. */
#define client(...) (run_built("client", __VA_ARGS__), expect_our_loader(), expect_status(0))
#define clutch(...) run_built("clutch", __VA_ARGS__)

void expect_our_loader(void);
void expect_status_at(int status, const char *file, int line);
void expect_at(const char *text, const char *part, bool is_wanted, const char *file, int line);
#define expect_status(status) expect_status_at(status, __FILE__, __LINE__)
#define expect(text, part) expect_at(text, part, true, __FILE__, __LINE__)
#define expect_no(text, part) expect_at(text, part, false, __FILE__, __LINE__)
/* Runs the client for its report, and expects exactly these platforms. */
#define expect_platforms(names) \
    (client("report"), expect(last.out, format("platforms:%s%s\n", *(names) ? " " : "", names)))

int occurrences(const char *text, const char *part);

#endif
