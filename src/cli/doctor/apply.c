#include "cli/doctor/apply.h"

enum { LIMIT_S = 120 };

/* These give NULL, or why they have failed. */
static const char *run_action(const struct list *action)
{
    const char **words = allocate((action->count + 1) * sizeof *words), *word;
    struct os_trial end;
    LIST_EACH (word, action)
        words[word_at] = word;
    const char *said = output_of(words, NULL, LIMIT_S, &end);
    return end.end == OS_TRIAL_EXITED && end.detail == EXIT_FINE ? NULL : said;
}

static const char *replace_file(const struct file_edit *edit)
{
    const char *line = keep_format("%s\n", edit->content);
    int error = os_write_file(edit->path, line, strlen(line), false);
    return error ? keep_format("%s; the file is unchanged", strerror(error)) : NULL;
}

static void carry_out(const struct fix *fix, FILE *out)
{
    const char *failure =
        fix->action.count ? run_action(&fix->action) : replace_file(list_at(&fix->edits, 0));
    if (failure)
        fprintf(out, "  It has failed: %s\n\n", printable(failure));
    else
        fprintf(out, "  Done.\n\n");
}

/* Each fix was tried by itself, so the caller must take a new checkup before the next. */
bool apply_next_fix(const struct checkup *checkup, struct list *done, FILE *out)
{
    const struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, &checkup->diagnoses) {
        const struct fix *fix = diagnosis->fix;
        if (diagnosis->severity != PROBLEM || !diagnosis->is_tried || !fix->undo ||
            has_string(done, fix->command) || has_string(done, fix->undo))
            continue;
        list_append(done, fix->command);
        fprintf(out, "Fixing %s [%s]\n  Run:   %s\n  Undo:  %s\n", printable(diagnosis->subject),
                diagnosis->code, printable(fix->command), printable(fix->undo));
        fflush(out);
        carry_out(fix, out);
        return true;
    }
    if (!done->count)
        fprintf(out, "Nothing was changed: no problem has a tried fix within your own folder.\n\n");
    return false;
}
