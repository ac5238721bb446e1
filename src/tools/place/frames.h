/* What the files of this folder share. All of it is used with the places' lock held. */
#ifndef CLUTCH_TOOLS_PLACE_FRAMES_H
#define CLUTCH_TOOLS_PLACE_FRAMES_H

#include "tools/place/place.h"

#include <stdatomic.h>

enum { PLACE_MOST_FRAMES = 8 };

enum frame_role {
    FRAME_USER,
    FRAME_LIBRARY, /* an installed Python package */
    FRAME_LOADER,
    FRAME_C_LIBRARY, /* which starts a program and its threads */
    FRAME_BINDING,   /* the interpreter, or what joins it to OpenCL */
    FRAME_PYTEST
};

struct frame {
    const char *address;        /* inside the call instruction; NULL for a Python frame */
    const char *file;           /* the module or the script; "" for code outside any library */
    const char *_Atomic symbol; /* of a native frame: NULL until someone has asked */
    size_t offset, offset_in_symbol, line;
    enum frame_role role;
};

struct place {
    const char *test;
    size_t count;
    struct frame *frames[PLACE_MOST_FRAMES];
};

/* The one lasting copy of these bytes, or NULL when the budget is spent. If `extra` is not NULL, it
 * receives a slot that belongs to the copy and starts as NULL. */
void *intern_inlock(const void *bytes, size_t size, void ***extra);
const char *intern_string_inlock(const char *string);
/* NULL for a place without frames. */
const struct place *intern_place_inlock(const struct place *place);

void native_start(void);
/* The frames from `caller` outwards, or NULL if there are none. With `under_python` they end at the
 * interpreter. */
const struct place *native_place_inlock(const void *caller, bool walks, bool under_python);
struct frame *native_frame_inlock(const void *return_address);
void native_name_inlock(struct frame *frame);

void python_start(void);
/* An address in the interpreter, or NULL if there is none that can be read. */
const void *python_address(void);
/* Adds nothing on a thread that is not running Python code. */
void python_add_frames_inlock(struct place *place);

#endif
