#include "cli/check/suppressions.h"

#include "cli/check/rules.h"

enum { LARGEST_FILE = 1 << 20 };

const char *const suppression_keys[KEY_COUNT] = {"rule", "kernel", "source", "function",
                                                 "file", "module", "test"};

/* Text that was pasted from a web page may have no-break spaces. */
static size_t blank_at(const char *text)
{
    return *text == ' ' || *text == '\t' ? 1 : starts_with(text, "\xC2\xA0") ? 2 : 0;
}

static bool has_more_words(const char **line)
{
    while (blank_at(*line))
        *line += blank_at(*line);
    return **line && **line != '#';
}

/* Within quotes, a backslash keeps a quote or a backslash from being special. NULL if they are not closed. */
static const char *take_word(const char **line)
{
    struct text word;
    const char *at = *line;
    int quote = 0;
    text_init(&word);
    for (; *at && (quote || !blank_at(at)); at++) {
        bool may_open = at == *line || at[-1] == '=';
        if (quote && *at == '\\' && (at[1] == quote || at[1] == '\\'))
            text_add_char(&word, *++at);
        else if (quote ? *at == quote : may_open && (*at == '"' || *at == '\''))
            quote = quote ? '\0' : *at;
        else
            text_add_char(&word, *at);
    }
    *line = at;
    const char *kept = keep_text(&word);
    return quote ? NULL : kept;
}

static const char *parse_word(struct suppression *entry, const char *word, bool is_first)
{
    static const char rule_characters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_*?,";
    const char *equals = strchr(word, '='), *pattern = equals ? equals + 1 : word;
    enum suppression_key key = BY_RULE;
    if (!equals && !is_first)
        return keep_format(
            "\"%s\" is not KEY=PATTERN. A comment starts with #, and a pattern with blanks needs quotes",
            word);
    while (equals && key < KEY_COUNT && !span_is(span_of(name_in(word)), suppression_keys[key]))
        key++;
    if (key == KEY_COUNT)
        return keep_format("\"%s\" is none of rule, kernel, source, function, file, module and test",
                           name_in(word));
    if (entry->patterns[key] || !*pattern)
        return keep_format("%s= %s", suppression_keys[key],
                           *pattern ? "stands twice" : "needs a pattern, with no blank before it");
    if (starts_with(pattern, "\xE2\x80\x9C") || starts_with(pattern, "\xE2\x80\x98"))
        return "a pattern needs straight quotes, not curly ones";
    if (key == BY_RULE && pattern[strspn(pattern, rule_characters)])
        return keep_format("\"%s\" cannot be a rule's name", pattern);
    entry->patterns[key] = pattern;
    return NULL;
}

static const char *parse_line(struct list *entries, const char *where, const char *line)
{
    if (!has_more_words(&line))
        return NULL;
    struct suppression *entry = allocate(sizeof *entry);
    *entry = (struct suppression){.where = where, .text = line};
    for (bool is_first = true; has_more_words(&line); is_first = false) {
        const char *word = take_word(&line);
        const char *fault = word ? parse_word(entry, word, is_first) : "a quote is not closed";
        if (fault)
            return keep_format("%s: %s", where, fault);
    }
    list_append(entries, entry);
    return NULL;
}

const char *suppressions_parse(struct list *entries, const char *path, const char *text)
{
    const char *fault = NULL;
    for (unsigned number = 1; *text && !fault; number++) {
        size_t length = strcspn(text, "\r\n");
        fault = parse_line(entries, keep_format("%s:%u", path, number), keep_span(text, length));
        text += length + (starts_with(text + length, "\r\n") ? 2 : text[length] != '\0');
    }
    return fault;
}

const char *suppressions_read(struct list *entries, const char *path, const char **text)
{
    struct text content;
    text_init(&content);
    const char *reason = read_user_file(path, LARGEST_FILE, &content);
    *text = keep_text(&content);
    return reason ? keep_format("cannot read %s: %s", path, reason)
                  : suppressions_parse(entries, path, *text);
}

/* Unlike a glob for drivers, it minds letter case, and takes the brackets of tests and of source literally.
 */
static bool matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    if (!*text)
        return false;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || *pattern == '?') {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

/* A path matches with any folders before it. */
static bool path_matches(const char *pattern, const char *path)
{
    pattern += starts_with(pattern, "./") ? strlen("./") : 0;
    for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
        if (matches(pattern, rest))
            return true;
    return false;
}

/* A test matches with or without its file, its class and its parameters. */
static bool test_matches(const char *pattern, const char *test)
{
    const char *bare = keep_span(test, strcspn(test, "["));
    if (path_matches(pattern, test) || path_matches(pattern, bare))
        return true;
    for (const char *colons = bare; (colons = strstr(colons, "::")); colons += 2)
        if (matches(pattern, colons + 2) || matches(pattern, test + (colons + 2 - bare)))
            return true;
    return false;
}

static bool frame_matches(enum suppression_key key, const char *pattern, const struct source_frame *frame)
{
    if (key == BY_FUNCTION) /* a C++ name comes with its parameters */
        return matches(pattern, frame->symbol) ||
               (strchr(frame->symbol, '(') && matches(pattern, name_without_parameters(frame->symbol)));
    return path_matches(pattern, key == BY_FILE ? frame->file : frame->module);
}

static bool holds(enum suppression_key key, const char *pattern, const struct sighting *sighting)
{
    const struct source_frame *in_kernel = sighting->place.in_kernel, *frame;
    if (key == BY_RULE)
        return rule_is_among(pattern, sighting->rule);
    if (key == BY_KERNEL)
        return matches(pattern, sighting->kernel) || (in_kernel && matches(pattern, in_kernel->symbol));
    if (key == BY_SOURCE)
        return in_kernel && matches(pattern, in_kernel->text);
    if (key == BY_TEST)
        return test_matches(pattern, sighting->test);
    struct list frames = host_frames(host_place_of(sighting));
    LIST_EACH (frame, &frames)
        if (frame_matches(key, pattern, frame))
            return true;
    return (in_kernel && frame_matches(key, pattern, in_kernel)) ||
           (key == BY_FUNCTION && matches(pattern, sighting->function));
}

bool suppressions_match(const struct list *entries, const struct sighting *sighting)
{
    struct suppression *entry;
    bool is_suppressed = false;
    LIST_EACH (entry, entries) {
        bool all_hold = true;
        for (enum suppression_key key = BY_RULE; all_hold && key < KEY_COUNT; key++)
            all_hold = !entry->patterns[key] || holds(key, entry->patterns[key], sighting);
        entry->has_matched |= all_hold;
        is_suppressed |= all_hold;
    }
    return is_suppressed;
}

void suppressions_review(const struct list *entries, struct list *notes)
{
    const struct suppression *entry;
    LIST_EACH (entry, entries)
        if (!note_unknown_rules(notes, entry->where, entry->patterns[BY_RULE]) && !entry->has_matched)
            list_append(notes, keep_format("%s: this entry matched nothing: %s", entry->where, entry->text));
}
