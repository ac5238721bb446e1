#include "properties.h"

#include "base/keep.h"
#include "base/span.h"
#include "discover/icd_text.h"
#include "discover/probe_cache.h"
#include "os/posix/posix.h"
#include "tools/device/like/profiles.h"
#include "tools/report/names.h"

#include <fnmatch.h>
#include <iconv.h>
#include <setjmp.h>
#include <stdio.h>

#include <cmocka.h>
#ifdef CLUTCH_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

#define UNUSED __attribute__((unused))

static size_t random_below(size_t limit)
{
    static uint64_t state = 20261225;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

#define PICK(array) ((array)[random_below(COUNT_OF(array))])

static void an_icd_file_reads_the_same_however_it_is_saved(UNUSED void **state)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    static const char *const ends[] = {"\n", "\r\n", "\r"}, *const blanks[] = {"", " ", "\t ", "\xC2\xA0"};
    static const char *const quotes[][2] = {
        {"", ""}, {"\"", "\""}, {"'", "'"}, {"\xE2\x80\x9C", "\xE2\x80\x9D"}};
    static const char *const paths[] = {"libx.so", "/opt/my driver/lib#1.so", "/\xC3\xA9/\xF0\x9F\x98\x80.so",
                                        "C:\\a\\b.dll"};
    for (int round = 0; round < 3000; round++) {
        const char *encoding = PICK(encodings), *end = PICK(ends),
                   *path = PICK(paths), *const *quote = PICK(quotes);
        bool has_mark = random_below(2) || strstr(encoding, "32"), has_comment = random_below(2);
        char plain[256], saved[1024], *from = plain, *to = saved;
        size_t left =
            (size_t)snprintf(plain, sizeof plain, "%s%s%s%s%s%s%s%s%s", has_mark ? "\xEF\xBB\xBF" : "",
                             has_comment ? "# note" : "", end, PICK(blanks), quote[0], path, quote[1],
                             PICK(blanks), random_below(2) ? end : "");
        size_t room = sizeof saved;
        iconv_t converter = iconv_open(encoding, "UTF-8");
        assert_int_equal(iconv(converter, &from, &left, &to, &room), 0);
        iconv_close(converter);
        struct text library;
        text_init(&library);
        assert_int_equal(icd_parse(saved, sizeof saved - room, &library), ICD_LIBRARY);
        assert_string_equal(library.data, path);
    }
}

static void globs_agree_with_the_c_librarys(UNUSED void **state)
{
    static const char *const pieces[] = {"a", "B", "c", "*", "?", "[a-c]", "[!c]", "[Ac]"};
    for (int round = 0; round < 50000; round++) {
        char name[8] = "";
        struct text glob;
        text_init(&glob);
        for (size_t i = random_below(6); i; i--)
            text_add(&glob, PICK(pieces));
        for (size_t i = random_below(6); i; i--)
            name[i - 1] = "abcABC"[random_below(6)];
        assert_int_equal(span_glob_matches(span_of(glob.data), name),
                         fnmatch(glob.data, name, FNM_CASEFOLD) == 0);
    }
}

static void parsers_keep_their_promises_on_random_input(UNUSED void **state)
{
    static const char *const pieces[] = {"\n",
                                         "#",
                                         "##[",
                                         "\"",
                                         "\\",
                                         ":",
                                         ",",
                                         "1",
                                         "1,2,3,",
                                         "1,7,0,",
                                         "gpu",
                                         "calls",
                                         "a.icd",
                                         "/",
                                         "*",
                                         "[",
                                         "]",
                                         "\xFF\xFE",
                                         "\xE2\x80",
                                         "\x1b",
                                         " ",
                                         "",
                                         "99999999999999999999",
                                         "$ORIGIN/"};
    for (int round = 0; round < 3000; round++) {
        struct text input;
        text_init(&input);
        for (size_t i = random_below(10); i; i--) {
            const char *piece = PICK(pieces);
            text_add_bytes(&input, piece, *piece ? strlen(piece) : 1);
        }
        check_icd(input.data, input.length);
        check_paths(input.data, input.length);
        check_variables(input.data, input.length);
        check_cache(input.data, input.length);
    }
}

static void a_library_may_have_any_header(UNUSED void **state)
{
    struct text image;
    text_init(&image);
    assert_int_equal(os_read_file(SAMPLE_LIBRARY, SIZE_MAX, &image), 0);
    for (int round = 0; round < 3000; round++) {
        size_t at = random_below(700);
        char before = image.data[at];
        image.data[at] = (char)random_below(256);
        check_library(image.data, image.length);
        image.data[at] = before;
    }
    text_free(&image);
}

static void a_report_may_be_damaged_and_cut_anywhere(UNUSED void **state)
{
    static const char *const pieces[] = {
        "\"CL_DEVICE_EXTENSIONS\":", "\"CL_DEVICE_TYPE\": {", "\"", "[", "}", "\n", "\\",
        "99999999999999999999"};
    for (int round = 0; round < 400; round++) {
        const char *rest = built_in_profiles[random_below(8)].report;
        struct text input;
        text_init(&input);
        for (size_t i = random_below(10); i; i--) {
            size_t length = strnlen(rest, random_below(400));
            text_add_bytes(&input, rest, length);
            text_add(&input, PICK(pieces));
            rest += length;
        }
        check_report(input.data, input.length);
        text_free(&input);
    }
}

static void any_damage_to_the_cache_is_noticed(UNUSED void **state)
{
    struct probe_pass pass = {12, 34, "/a.so\n/b.so\n"}, read;
    struct text text;
    text_init(&text);
    probe_cache_format(&pass, &text);
    assert_true(probe_cache_parse(text.data, text.length, &read) && read.stamp == 34);
    for (size_t at = 0; at < text.length; at++) {
        text.data[at] ^= 0x21;
        assert_false(probe_cache_parse(text.data, text.length, &read));
        text.data[at] ^= 0x21;
    }
}

/* The look-up is a binary search, so this also shows that the list is in order. */
static void every_constant_is_found_by_its_value(UNUSED void **state)
{
    static const struct {
        uint64_t value;
        const char *name;
    } constants[] = {
#define X(name, kind) {name, #name},
#include "tools/report/constants.h"
        {0xABCDE, "0xabcde"}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        struct text text;
        text_init(&text);
        names_add_value(&text, ARG_ENUM, constants[i].value);
        assert_string_equal(text.data, constants[i].name);
    }
}

static void memory_is_read_safely_without_the_system_call_for_it(UNUSED void **state)
{
    static const char original[2000] = {[1999] = 7};
    char copy[sizeof original];
    assert_true(posix_read_memory_through_pipe(copy, original, sizeof copy));
    assert_memory_equal(copy, original, sizeof copy);
    assert_false(posix_read_memory_through_pipe(copy, (void *)8, 1));
}

static void only_the_systems_library_folders_count_as_such(UNUSED void **state)
{
    assert_true(os_is_system_library_folder("/usr/lib/x86_64-linux-gnu") &&
                os_is_system_library_folder("/lib64"));
    assert_false(os_is_system_library_folder("/usr/lib/python3") ||
                 os_is_system_library_folder("/opt/conda/lib"));
}

static void the_sanitizer_sees_the_end_of_kept_memory(UNUSED void **state)
{
#ifdef CLUTCH_ADDRESS_SANITIZER
    const char *first = keep_bytes(8), *second = keep_bytes(5);
    assert_false(__asan_address_is_poisoned(first + 7) || __asan_address_is_poisoned(second + 4));
    assert_true(__asan_address_is_poisoned(first + 8) && __asan_address_is_poisoned(second + 5));
#else
    print_message("skipped: it needs AddressSanitizer\n");
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_icd_file_reads_the_same_however_it_is_saved),
        cmocka_unit_test(the_sanitizer_sees_the_end_of_kept_memory),
        cmocka_unit_test(globs_agree_with_the_c_librarys),
        cmocka_unit_test(parsers_keep_their_promises_on_random_input),
        cmocka_unit_test(a_library_may_have_any_header),
        cmocka_unit_test(a_report_may_be_damaged_and_cut_anywhere),
        cmocka_unit_test(any_damage_to_the_cache_is_noticed),
        cmocka_unit_test(every_constant_is_found_by_its_value),
        cmocka_unit_test(memory_is_read_safely_without_the_system_call_for_it),
        cmocka_unit_test(only_the_systems_library_folders_count_as_such),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
