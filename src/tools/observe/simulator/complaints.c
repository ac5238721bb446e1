/* A message is a headline and then lines that start with a tab:
 *
 *     Invalid read of size 4 at global memory address 0x1000000000400
 *         Kernel: smooth
 *         Entity: Global(255,0,0) Local(63,0,0) Group(3,0,0)
 *           %2 = load float, ...
 *         At line 5 (column 34) of input.cl:
 *           out[i] = in[i + 1];
 *
 * The listener's lock guards all of this file. */
#include "base/span.h"
#include "tools/observe/simulator/simulator.h"

#include <stdio.h>
#include <stdlib.h>

#define COPY(array, start, length) snprintf(array, sizeof(array), "%.*s", (int)(length), start)

static struct complaint *kept, current;
static bool has_current, awaits_source;
static char partial_line[1024];
static size_t partial_length;

static enum complaint_kind kind_of(const char *headline)
{
    static const struct {
        const char *words;
        enum complaint_kind kind;
    } kinds[] = {
        {"Invalid read of size", BAD_READ},
        {"Invalid write of size", BAD_WRITE},
        {"Invalid read", FORBIDDEN_READ},
        {"Invalid write", FORBIDDEN_WRITE},
        {"exceeds static array size", BAD_INDEX},
        {"data race", DATA_RACE},
        {"divergence", DIVERGENCE},
        {"not aligned", MISALIGNED},
        {"Unaligned address", MISALIGNED},
        {"without waiting for events", UNAWAITED_COPY},
        {"OCLGRIND FATAL ERROR", CANNOT_RUN},
        {"suppressing further errors", LIMIT_REACHED},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(headline, kinds[i].words))
            return kinds[i].kind;
    return OTHER_COMPLAINT;
}

static bool is_same_line(const struct side *one, const struct side *other)
{
    return one->line == other->line && strcmp(one->file, other->file) == 0;
}

static bool repeats(const struct complaint *one, const struct complaint *other)
{
    const struct side *a = one->sides, *b = other->sides;
    return one->kind == other->kind && strcmp(one->kernel, other->kernel) == 0 &&
           ((is_same_line(&a[0], &b[0]) && is_same_line(&a[1], &b[1])) ||
            (is_same_line(&a[0], &b[1]) && is_same_line(&a[1], &b[0])));
}

/* There are only so many lines in a launch's kernel, so the list stays short. */
static void keep_current(void)
{
    struct complaint **link = &kept;
    while (has_current && *link && !repeats(*link, &current))
        link = &(*link)->next;
    if (has_current && !*link && (*link = malloc(sizeof current)))
        **link = current;
    has_current = false;
}

static void take_location(struct side *side, const char *line)
{
    const char *file = strstr(line, ") of ");
    side->line = (unsigned)strtoul(line + strlen("At line "), NULL, 10);
    file = file ? file + strlen(") of ") : ":";
    COPY(side->file, file, strlen(file) - (*file != '\0'));
    /* Oclgrind quotes the program's own source, even if the line is one of an included file. */
    awaits_source = strcmp(side->file, "input.cl") == 0;
    current.side_count++;
}

static void take_detail(const char *line)
{
    struct side *side =
        current.side_count < COUNT_OF(current.sides) ? &current.sides[current.side_count] : NULL;
    bool is_indented = *line == ' ';
    const char *work_item = strstr(line, "ntity:") ? strstr(line, "Global(") : NULL;
    line += strspn(line, " ");
    if (awaits_source) {
        awaits_source = false;
        if (!starts_with(line, "(source not"))
            COPY(current.sides[current.side_count - 1].text, line, strlen(line));
    } else if (is_indented) {
        return; /* an instruction of LLVM's */
    } else if (starts_with(line, "Kernel:")) {
        struct span name = span_trim(span_of(line + strlen("Kernel:")));
        COPY(current.kernel, name.start, name.length);
    } else if (side && work_item) {
        work_item += strlen("Global");
        COPY(side->work_item, work_item, strcspn(work_item, " "));
    } else if (side && starts_with(line, "At line ")) {
        take_location(side, line);
    } else if (starts_with(line, "Only ")) {
        COPY(current.remark, line, strlen(line));
    }
}

static void take_line(const char *line)
{
    if (!*line) {
        keep_current();
    } else if (!has_current) {
        current = (struct complaint){.kind = kind_of(line)};
        COPY(current.headline, line, strlen(line));
        has_current = true;
        awaits_source = false;
    } else if (*line == '\t') {
        take_detail(line + strspn(line, "\t"));
    } else if (!*current.remark) { /* a fatal error's reason */
        COPY(current.remark, line, strlen(line));
    }
}

void complaints_hear(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n') {
            partial_line[partial_length] = '\0';
            partial_length = 0;
            take_line(partial_line);
        } else if (partial_length < sizeof partial_line - 1) {
            partial_line[partial_length++] = bytes[i];
        }
    }
}

struct complaint *complaints_take(void)
{
    keep_current();
    struct complaint *taken = kept;
    kept = NULL;
    return taken;
}
