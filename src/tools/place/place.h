/* A place is where in the user's program a call was made: a few frames of its stack, from there to `main`.
 * Under CPython they are the script's files and lines.
 *
 * Equal places are one object that lives as long as the process, so a pointer is all that needs storing
 * or comparing. NULL stands for an unknown place, and every function here accepts it. */
#ifndef CLUTCH_TOOLS_PLACE_PLACE_H
#define CLUTCH_TOOLS_PLACE_PLACE_H

#include "base/json_writer.h"

struct place;

/* Call once, after the drivers are loaded. Call it before registering fork handlers that take locks,
 * so that a fork takes this module's lock last. */
void place_start(void);

/* The place of the call in progress. It is quick for a stack that was seen before. `caller` is the return
 * address of the layer's entry point: the frames inside it are left out, and so are the loader's. Where the
 * stack cannot be walked, the place is that caller alone. It is NULL once the memory for places is used up.
 */
const struct place *place_here(const void *caller);
/* The direct caller alone, or under CPython the script's frames. It does not walk the native stack. */
const struct place *place_of_caller(const void *caller);
/* The place of a call that has returned, from the return address that was stored then. */
const struct place *place_of_address(const void *caller);

/* The same frames, whichever of pytest's tests reached them. Compare these to tell whether two places are the
 * same lines. */
const struct place *place_without_test(const struct place *place);
/* The name of that test, which lasts; or NULL. */
const char *place_test(const struct place *place);

/* Whether its frames are those of a Python script. */
bool place_is_in_script(const struct place *place);
/* Whether its first frame is in a shared library, and not in the program's own file. */
bool place_is_in_shared_library(const struct place *place);

/* The compiled code that makes the call in progress, even under CPython. A string is "" if it is unknown. */
struct code_place {
    const char *module, *symbol;
    size_t offset; /* in the module */
};
struct code_place place_of_code(const void *caller);

/* The first frame, as "fill+0x1c in ./job+0x11d4" or "fill at job.py:12". Not escaped. */
void place_add_brief(struct text *out, const struct place *place);
/* All frames, with `separator` between them, and then pytest's test. Not escaped. */
void place_add_text(struct text *out, const struct place *place, const char *separator);
/* A JSON array. A native frame has "module", "offset" and perhaps "symbol". A Python frame has "file",
 * "line" and "symbol", and "library":true if it is in an installed package. The last frame has "test"
 * under pytest. */
void place_put_json(struct json_writer *json, const char *key, const struct place *place);
/* The items of that array alone. */
void place_put_frames(struct json_writer *json, const struct place *place);

#endif
