/* A sub-buffer keeps its parent alive until the driver has destroyed it, which may be long after its release.
 * A part that was cut from the padded buffer does not, so the checker holds the program's buffer for as long.
 * Otherwise that one's destructor callback would come too early, and NVIDIA's driver could crash. */
#include "tools/guard/parts.h"
#include "tools/model/completion.h"
#include "tools/model/watcher.h"

#include <stdlib.h>

struct hold {
    struct hold *next;
    cl_mem whole;
};

/* The holds whose parts are gone. */
static struct hold *_Atomic ended;

/* The part still exists while this runs, so the release has to wait for a later moment. */
static void CL_CALLBACK end_hold(cl_mem part, void *data)
{
    struct hold *hold = data;
    (void)part;
    hold->next = ended;
    while (!atomic_compare_exchange_weak(&ended, &hold->next, hold))
        continue;
    if (program_awaits_destructors)
        watcher_wake();
}

void wholes_hold(cl_mem whole, cl_mem part)
{
    struct hold *hold = malloc(sizeof *hold);
    if (!hold)
        return;
    hold->whole = whole;
    if (BELOW(clSetMemObjectDestructorCallback)(part, end_hold, hold) == CL_SUCCESS)
        BELOW(clRetainMemObject)(whole);
    else
        free(hold);
}

bool wholes_let_go(void)
{
    struct hold *first = ended ? atomic_exchange(&ended, NULL) : NULL;
    for (struct hold *hold = first, *next; hold; hold = next) {
        next = hold->next;
        BELOW(clReleaseMemObject)(hold->whole);
        free(hold);
    }
    return first != NULL;
}

void wholes_forget_in_child(void)
{
    ended = NULL;
}
