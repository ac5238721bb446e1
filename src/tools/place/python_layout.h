/* Where a 64-bit CPython keeps what leads from a thread to its files and lines. All offsets are in bytes. */
#ifndef CLUTCH_TOOLS_PLACE_PYTHON_LAYOUT_H
#define CLUTCH_TOOLS_PLACE_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

/* These are the same in all versions. Builds without the global lock differ, and are not read. */
enum { OBJECT_TYPE = 8, OBJECT_LENGTH = 16, TYPE_NAME = 24, TYPE_SIZE = 32, STRING_STATE = 32 };

struct python_layout {
    size_t thread_frame;
    bool has_holder; /* `thread_frame` leads to a structure that holds the frame, at `holder_frame` */
    size_t holder_frame;
    size_t frame_previous, frame_code, frame_position;
    size_t position_unit; /* where the position is an index; 0 where it points into the code */
    size_t code_file, code_name, code_instructions;
    size_t ascii_characters, other_characters;

    const void *code_type, *string_type;
};

/* False if the process has no CPython, or one whose layout is not known. The result is a belief, which the
 * reader must put to the test. */
bool python_find_layout(struct python_layout *layout);

#endif
