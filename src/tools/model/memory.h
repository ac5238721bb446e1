/* Memory of every kind: buffers, images, and allocations of SVM or USM; and their mappings. */
#ifndef CLUTCH_TOOLS_MODEL_MEMORY_H
#define CLUTCH_TOOLS_MODEL_MEMORY_H

#include "tools/call.h"

/* The buffer that a sub-buffer or an image was made from; otherwise the object itself. It accepts NULL. */
struct object *memory_root(struct object *memory);

/* The allocation that starts last at or before this address, or NULL. It may have been freed, and may end
 * before the address. */
struct object *allocation_before_inlock(const void *address);

/* The memory whose mapping the call undoes, pinned, and that mapping's pointer; or NULL. */
struct object *memory_unmapped_by(const struct call *call, const void **pointer);
struct mapping *memory_mapping_inlock(const struct object *memory, const void *pointer);

/* For the model's other files. */

void memory_describe(const struct call *call, struct object *memory);
/* Takes note of a successful call that maps, unmaps or enqueues a free. `place` may be NULL. */
void memory_note_mapped(struct call *call);
void memory_note_unmapped(const struct call *call, const struct place *place);
void memory_note_enqueued_frees(struct call *call);

/* A new allocation takes the place of all those that it overlaps. */
void allocations_add_inlock(struct object *allocation);
void allocations_remove_inlock(const struct object *allocation);

#endif
