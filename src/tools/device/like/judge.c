#include "tools/device/like/judge.h"

#include "tools/device/like/like.h"
#include "tools/device/rewriter.h"
#include "tools/report/coverage.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char judged_things[] = "builds for another device";

bool judge_next_macro(const char **list, char name[LONGEST_MACRO])
{
    size_t length = strcspn(*list, " ");
    snprintf(name, LONGEST_MACRO, "%.*s", (int)length, *list);
    *list += length + strspn(*list + length, " ");
    return length &&
           strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_") == length;
}

/* The last -cl-std counts. Gives 0 without one, and UINT_MAX for a language that is not OpenCL C. */
static unsigned language_in(const char *options)
{
    unsigned language = 0;
    for (const char *at = options; (at = strstr(at, "-cl-std=")); at++) {
        language = starts_with(at, "-cl-std=CL") ? api_version_number(at + strlen("-cl-std=CL")) : 0;
        language = language ? language : UINT_MAX;
    }
    return language;
}

static bool lacks_language(const struct profile *profile, unsigned language)
{
    return profile_newest_language(profile) && profile_newest_language(profile) < language;
}

/* One line of the request, as src/rewrite/like.c describes it. With no `profiles` it is the real device. */
static void add_view(struct text *views, const char *real_names, unsigned profiles, unsigned language,
                     unsigned version)
{
    bool has_images = true;
    for (unsigned i = 0; i < like_choice.count; i++) {
        const struct profile *profile = &like_choice.profiles[i];
        if (profiles >> i & 1) {
            language = lacks_language(profile, language) ? profile_newest_language(profile) : language;
            has_images &= !profile_lacks(profile, TRAIT_IMAGES);
        }
    }
    text_format(views, "%u %u %d", language, version, has_images);
    for (const char *rest = real_names; *rest;) {
        char name[LONGEST_MACRO];
        bool is_macro = judge_next_macro(&rest, name), is_offered = true;
        for (unsigned i = 0; i < like_choice.count; i++)
            is_offered &= !(profiles >> i & 1) || profile_offers(&like_choice.profiles[i], name);
        if (is_macro)
            text_format(views, " %c%s", is_offered ? '+' : '-', name);
    }
    text_add_char(views, '\n');
}

static bool run_rewriter(const struct recipe *recipe, const struct text *views, struct text *answer)
{
    size_t count = 0;
    struct rewriter_file *files = calloc(3 + recipe->input_count, sizeof *files);
    struct text *names = calloc(1 + recipe->input_count, sizeof *names);
    bool is_answered = false;
    if (files && names) {
        /* A header that is left out makes the rewriter unsure. */
        for (size_t i = 0; i < recipe->input_count; i++) {
            const struct recipe_input *header = &recipe->inputs[i];
            if (!header->recipe || !header->name || strstr(header->name, ".."))
                continue;
            text_init(&names[count]);
            text_format(&names[count], "headers/%s", header->name);
            files[count] =
                (struct rewriter_file){names[count].data, header->recipe->content, header->recipe->length};
            count++;
        }
        files[count] = (struct rewriter_file){"source", recipe->content, recipe->length};
        files[count + 1] = (struct rewriter_file){"options", recipe->options, strlen(recipe->options)};
        files[count + 2] = (struct rewriter_file){"views", views->data, views->length};
        is_answered = rewriter_run("like", files, count + 3, answer);
    }
    while (count)
        text_free(&names[--count]);
    free(names);
    free(files);
    return is_answered;
}

static bool ask_rewriter(cl_device_id device, const struct recipe *recipe, unsigned language,
                         struct text *answer)
{
    struct text names, views;
    char real_version[256] = "";
    text_init(&names);
    text_init(&views);
    like_add_real_names(&names, device);
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof real_version - 1, real_version, NULL);
    unsigned version = like_lowered_version(device);
    version = version ? version : api_reported_version(real_version);
    add_view(&views, names.data, 0, language, version);
    add_view(&views, names.data, ~0U, language, version);
    for (unsigned i = 0; i < like_choice.count; i++)
        add_view(&views, names.data, 1U << i, language, version);
    bool is_answered = run_rewriter(recipe, &views, answer);
    text_free(&names);
    text_free(&views);
    return is_answered;
}

struct verdict {
    bool is_sure;
    unsigned failing; /* a bit for each profile */
    const char *message;
    struct kernel_line line;
};

/* Gives the next line, and ends it in place. */
static char *take_line(char **text)
{
    char *line = *text;
    *text += strcspn(line, "\n");
    if (**text)
        *(*text)++ = '\0';
    return line;
}

static struct verdict read_verdict(char *answer)
{
    struct verdict verdict = {.message = ""};
    const char *word = take_line(&answer);
    verdict.is_sure = strcmp(word, "builds") == 0 || strcmp(word, "fails") == 0;
    if (strcmp(word, "fails") == 0) {
        verdict.failing = (unsigned)strtoul(take_line(&answer), NULL, 10);
        verdict.message = take_line(&answer);
        verdict.line.file = take_line(&answer);
        verdict.line.line = (unsigned)strtoul(take_line(&answer), NULL, 10);
        verdict.line.symbol = take_line(&answer);
        verdict.line.text = take_line(&answer);
    }
    return verdict;
}

static void report(struct call *call, const struct verdict *verdict, unsigned too_old, unsigned language,
                   struct text *log)
{
    struct cause cause;
    cause_begin(&cause, "build-failed", call_place(call));
    cause_say(&cause, "the build would fail on ");
    like_add_names(&cause.message, verdict->failing | too_old);
    for (unsigned i = 0; too_old && i < like_choice.count; i++) {
        unsigned newest = profile_newest_language(&like_choice.profiles[i]);
        if (too_old >> i & 1) {
            cause_say(&cause, ": the options ask for OpenCL C %u.%u, and %s has %u.%u", language / 10,
                      language % 10, like_choice.profiles[i].name, newest / 10, newest % 10);
            break;
        }
    }
    if (verdict->failing) {
        cause_say(&cause, "%s line %u: %s", too_old ? ";" : ":", verdict->line.line, verdict->message);
        cause.in_kernel = verdict->line;
        text_format(log, "%s:%u: error: %s\n    %s\n", verdict->line.file, verdict->line.line,
                    verdict->message, verdict->line.text);
    }
    text_format(log, "%s: %s\n", verdict->failing ? "note" : "error", cause.message.data);
    cause_log(&cause, call);
}

bool judge(struct call *call, cl_device_id device, const struct recipe *recipe, struct text *log)
{
    unsigned language = language_in(recipe->options), too_old = 0;
    if (language == UINT_MAX) {
        coverage_add(judged_things, "they are not OpenCL C", 1);
        return false;
    }
    for (unsigned i = 0; i < like_choice.count; i++)
        too_old |= (unsigned)lacks_language(&like_choice.profiles[i], language) << i;
    struct text answer;
    struct verdict verdict = {0};
    text_init(&answer);
    const char *why_not = rewriter_is_missing;
    if (rewriter_path() && ask_rewriter(device, recipe, language ? language : 12, &answer)) {
        verdict = read_verdict(answer.data);
        why_not = "clang does not take their source for the real device either";
    } else if (rewriter_path()) {
        why_not = answer.data;
    }
    coverage_add(judged_things, verdict.is_sure || too_old ? NULL : why_not, 1);
    if (verdict.failing | too_old)
        report(call, &verdict, too_old, language, log);
    text_free(&answer);
    return (verdict.failing | too_old) != 0;
}
