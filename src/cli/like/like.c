#include "cli/like/like.h"

#include "base/json_writer.h"
#include "cli/common.h"
#include "tools/device/like/profiles.h"

#include <stdio.h>

static bool choose(struct choice *choice, const char *value)
{
    if (!choice_make(choice, value)) {
        fail("%s", printable(choice->fault.data));
        return false;
    }
    struct span note;
    for (const char *notes = choice->notes.data; span_next(&notes, '\n', &note);)
        if (note.length)
            fprintf(stderr, "clutch: %s\n", printable(keep_span(note.start, note.length)));
    return true;
}

int like_choose(const char *value)
{
    struct choice *choice = allocate(sizeof *choice);
    bool is_good = choose(choice, value);
    if (is_good)
        system_set_variable("OCL_ICD_LIKE", keep_string(choice->value.data));
    choice_free(choice);
    return is_good ? EXIT_FINE : EXIT_USAGE;
}

static const char *source_of(const struct profile *profile)
{
    for (const struct built_in_profile *built_in = built_in_profiles; built_in->name; built_in++)
        if (strcmp(built_in->name, profile->name) == 0)
            return built_in->source;
    return "";
}

static const char *figure(const struct profile *profile, enum trait trait)
{
    static const char *const units[] = {"", " KiB", " MiB", " GiB"};
    unsigned long long value = profile->values[trait];
    if (!profile->is_known[trait])
        return "-";
    if (trait_rows[trait].kind == KIND_VERSION)
        return keep_format("%llu.%llu", value / 10, value % 10);
    if (trait_rows[trait].kind != KIND_LIMIT)
        return value ? "yes" : "no";
    size_t unit = 0;
    for (; trait != TRAIT_GROUP && unit + 1 < COUNT_OF(units) &&
           (value >= 10240 || (value && value % 1024 == 0));
         unit++)
        value /= 1024;
    return keep_format("%llu%s", value, units[unit]);
}

static void print_table(const struct choice *choice)
{
    static const struct {
        const char *title;
        enum trait trait;
        int width;
    } columns[] = {{"OpenCL", TRAIT_VERSION, 6},
                   {"group", TRAIT_GROUP, 5},
                   {"local", TRAIT_LOCAL_MEMORY, 8},
                   {"constant", TRAIT_CONSTANT_MEMORY, 8},
                   {"buffer", TRAIT_ALLOCATION, 8},
                   {"fp64", TRAIT_FP64, 4},
                   {"fp16", TRAIT_FP16, 4},
                   {"images", TRAIT_IMAGES, 6},
                   {"SVM", TRAIT_SVM, 3}};
    printf("%-8s", "profile");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        printf("  %*s", columns[i].width, columns[i].title);
    printf("  device\n");
    for (const struct profile *profile = choice->profiles; profile < choice->profiles + choice->count;
         profile++) {
        printf("%-8s", *source_of(profile) ? profile->name : "(file)");
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            printf("  %*s", columns[i].width, figure(profile, columns[i].trait));
        printf("  %s\n", printable(*source_of(profile) ? profile->device : profile->name));
    }
    const char *title = "\nThe figures come from:\n";
    for (const struct profile *profile = choice->profiles; profile < choice->profiles + choice->count;
         profile++) {
        if (*source_of(profile)) {
            printf("%s%-8s  %s\n", title, profile->name, source_of(profile));
            title = "";
        }
    }
}

static void put_profile(struct json_writer *json, const struct profile *profile)
{
    static const char *const keys[] = {
#define TRAIT(name, ...) #name,
#include "tools/device/like/traits.h"
    };
    json_begin_object(json, NULL);
    json_put_string(json, "name", profile->name);
    json_put_string(json, "device", profile->device);
    json_put_string(json, "source", source_of(profile));
    json_begin_object(json, "traits");
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        if (profile->is_known[i])
            json_put_unsigned(json, keys[i], profile->values[i]);
    json_end_object(json);
    json_put_string(json, "extensions", profile->extensions);
    json_put_string(json, "features", profile->features);
    json_end_object(json);
}

static void print_json(const struct choice *choice)
{
    struct text out;
    struct json_writer json = {.out = &out, .style = JSON_ROOMY};
    text_init(&out);
    json_begin_object(&json, NULL);
    json_put_unsigned(&json, "format", 1);
    json_begin_array(&json, "profiles");
    for (unsigned i = 0; i < choice->count; i++)
        put_profile(&json, &choice->profiles[i]);
    json_end_array(&json);
    json_end_object(&json);
    puts(out.data);
    text_free(&out);
}

int like_list(const char *value, bool as_json)
{
    struct choice *choice = allocate(sizeof *choice);
    const char *all = "";
    for (const struct built_in_profile *built_in = built_in_profiles; built_in->name; built_in++)
        all = keep_format("%s,%s", all, built_in->name);
    bool is_good = choose(choice, value ? value : all);
    if (is_good)
        (as_json ? print_json : print_table)(choice);
    choice_free(choice);
    return is_good ? EXIT_FINE : EXIT_USAGE;
}
