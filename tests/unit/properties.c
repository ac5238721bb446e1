#include "properties.h"

#include "base/escape.h"
#include "base/index.h"
#include "base/keep.h"
#include "config/settings.h"
#include "discover/entry.h"
#include "discover/icd_text.h"
#include "discover/probe_cache.h"
#include "discover/search.h"
#include "os/linux/linker_cache.h"
#include "tools/device/like/profiles.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

static char *terminated(const char *bytes, size_t size)
{
    char *copy = calloc(size + 1, 1);
    REQUIRE(copy);
    return memcpy(copy, bytes, size);
}

void check_icd(const char *bytes, size_t size)
{
    struct text library, escaped;
    text_init(&library);
    text_init(&escaped);
    enum icd_content content = icd_parse(bytes, size, &library);
    REQUIRE((content == ICD_LIBRARY) == (library.length > 0));
    REQUIRE(library.length <= ICD_LONGEST_PATH && strlen(library.data) == library.length);
    REQUIRE(!strpbrk(library.data, "\r\n") && span_trim(span_of(library.data)).length == library.length);

    escape_bytes(&escaped, bytes, size, ESCAPE_JSON);
    for (size_t i = 0; i < escaped.length; i++) {
        REQUIRE((unsigned char)escaped.data[i] >= ' ' && escaped.data[i] != '"');
        i += escaped.data[i] == '\\';
    }
    REQUIRE(!strstr(escaped.data, "##[") && !strstr(escaped.data, "##vso["));
    text_free(&library);
    text_free(&escaped);
}

static void check_entries(const struct entries *entries)
{
    for (const struct entry *entry = entries->first; entry; entry = entry->next)
        REQUIRE(entry->is_decided ? *entry->record.reason : *entry->record.library);
    REQUIRE(entries->file_count <= MOST_ENTRIES + 1 && !keep_ran_out());
}

void check_paths(const char *bytes, size_t size)
{
    char *list = terminated(bytes, size);
    struct entries entries = {0};
    /* The search stays among the files of the working folder. */
    for (char *c = list; *c; c++)
        if ((*c == '/' && (c == list || c[-1] == ':')) || (*c == '.' && c[1] == '.'))
            *c = '_';
    settings = (struct settings){0};
    settings.values[OCL_ICD_VENDORS] = settings.values[OCL_ICD_FILENAMES] = list;
    settings.values[OPENCL_LAYERS] = settings.values[OPENCL_LAYER_PATH] =
        settings.values[OPENCL_VENDOR_PATH] = list;
    search_drivers(&entries, "/nonexistent/lib/libOpenCL.so.1");
    search_layers(&entries);
    check_entries(&entries);
    keep_discard_all();
    free(list);
}

void check_variables(const char *bytes, size_t size)
{
    char *value = terminated(bytes, size);
    struct entries entries = {0};
    char *assignments[VARIABLE_COUNT + 1] = {0}, **before = environ;
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        assignments[i] = (char *)keep_format("%s=%s", variable_words[i].word, value);
    environ = assignments;
    settings_read(&entries);
    environ = before;
    check_entries(&entries);
    REQUIRE(settings.log.format <= FORMAT_PERFETTO && settings.log.topics < 1U << TOPIC_COUNT &&
            settings.probe_limit_ms >= 1000);

    struct span word;
    struct device_choice choice;
    for (const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES]; span_next_word(&list, &word);)
        REQUIRE(settings_parse_device_choice(word, &choice) && choice.index <= UINT32_MAX);
    REQUIRE(span_glob_matches(span_of("*"), value));
    REQUIRE(span_glob_matches(span_of(value), value) || strchr(value, '['));
    any_glob_matches(value, "intel64-gpu");
    keep_discard_all();
    free(value);
}

static bool check_listed_path(const char *path, bool is_variant, void *end)
{
    REQUIRE(path + strlen(path) < (const char *)end);
    return is_variant;
}

/* Both caches: the probe's and the dynamic linker's. */
void check_cache(const char *bytes, size_t size)
{
    char *content = terminated(bytes, size);
    struct probe_pass pass = {size, ~(uint64_t)size, content}, again;
    struct text text;
    text_init(&text);
    probe_cache_format(&pass, &text);
    REQUIRE(probe_cache_parse(text.data, text.length, &again));
    REQUIRE(again.key == pass.key && again.stamp == pass.stamp && strcmp(again.libraries, content) == 0);
    REQUIRE(!probe_cache_parse(content, size, &again) || again.libraries <= content + size);

    linker_cache_search(bytes, size, "a", check_listed_path, (void *)(bytes + size));
    text_truncate(&text, 0);
    text_add(&text, "glibc-ld.so.cache1.1");
    text_add_bytes(&text, bytes, size);
    linker_cache_search(text.data, text.length, "", check_listed_path, text.data + text.length);
    text_free(&text);
    free(content);
}

void check_library(const char *bytes, size_t size)
{
    struct os_library_file file;
    char path[64];
    int descriptor = memfd_create("library", 0);
    REQUIRE(descriptor >= 0 && write(descriptor, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    os_library_inspect(path, &file);
    REQUIRE((file.state == OS_LIBRARY_FINE) == !*file.fault && strlen(file.soname) < sizeof file.soname);
    close(descriptor);
}

void check_report(const char *bytes, size_t size)
{
    static struct profile devices[MOST_REPORTED_DEVICES];
    struct text report;
    text_init(&report);
    text_add_bytes(&report, bytes, size);
    for (unsigned i = report_read(&report, devices); i-- > 0; profile_free(&devices[i])) {
        const char *extensions = devices[i].extensions;
        /* These become the names of macros. */
        REQUIRE(!extensions || (starts_with(extensions, "cl_") && !strpbrk(extensions, "\n#\"\\")));
        for (unsigned trait = 0; trait < TRAIT_COUNT; trait++)
            REQUIRE(devices[i].values[trait] <= (!devices[i].is_known[trait]              ? 0
                                                 : trait_rows[trait].kind >= KIND_ABILITY ? 1
                                                                                          : UINT64_MAX));
    }
    text_free(&report);
}
