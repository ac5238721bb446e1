#include "cli/doctor/apply.h"

enum { LIMIT_S = 120 };

static void carry_out(const struct fix *fix, FILE *out)
{
    const char **words = allocate((fix->action.count + 1) * sizeof *words), *word;
    struct os_trial end;
    LIST_EACH (word, &fix->action)
        words[word_at] = word;
    const char *said = output_of(words, NULL, LIMIT_S, &end);
    if (end.end == OS_TRIAL_EXITED && end.detail == EXIT_FINE)
        fprintf(out, "  Done.\n\n");
    else
        fprintf(out, "  It has failed: %s\n\n", printable(said));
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
