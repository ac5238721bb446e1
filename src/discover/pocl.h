/* All that discovery knows of pocl. It is the one driver that a machine commonly has twice, from the system
 * and from conda or a wheel, so its files are worth reading where that spares a trial. */
#ifndef CLUTCH_DISCOVER_POCL_H
#define CLUTCH_DISCOVER_POCL_H

#include "base/list.h"
#include "record/entries.h"

bool pocl_is(const struct entry *entry);
/* Whether these rivals are all pocl, and none could offer more than the first, which has the CPU. They then
 * need no rehearsal: the first is opened, and the others find it in their way. */
bool pocl_rivals_tie(const struct list *rivals);
/* For a choice between rivals where no trial is allowed. It is higher for a pocl that may have a GPU, and for
 * any driver that other loaders would load. */
int pocl_promise(const struct entry *rival);
/* Whether `second` is a pocl for the CPU alone that only Clutch's wider search has brought together with
 * another pocl. It could share the process, as a wheel's has a SONAME of its own, but it would double the
 * time to start. */
bool pocl_could_only_repeat(const struct entry *second, const struct entry *first);

#endif
