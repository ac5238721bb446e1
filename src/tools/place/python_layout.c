#include "tools/place/python_layout.h"

#include "os/os.h"

#include <stdlib.h>

/* These versions describe nothing themselves. They get security fixes at most, which move no member. */
enum { OLDEST_VERSION = 9 };
static const struct python_layout old_layouts[] = {
    {.thread_frame = 24,
     .frame_previous = 24,
     .frame_code = 32,
     .frame_position = 104,
     .position_unit = 1,
     .code_file = 104,
     .code_name = 112},
    {.thread_frame = 24,
     .frame_previous = 24,
     .frame_code = 32,
     .frame_position = 96,
     .position_unit = 2,
     .code_file = 104,
     .code_name = 112},
    {.thread_frame = 56,
     .has_holder = true,
     .holder_frame = 8,
     .frame_previous = 48,
     .frame_code = 32,
     .frame_position = 56,
     .code_file = 112,
     .code_name = 120},
    {.thread_frame = 56,
     .has_holder = true,
     .holder_frame = 0,
     .frame_previous = 8,
     .frame_code = 0,
     .frame_position = 56,
     .code_file = 112,
     .code_name = 120},
};

static size_t word_at(const void *object, size_t offset)
{
    size_t word = 0;
    return object && os_read_memory(&word, (const char *)object + offset, sizeof word) ? word : 0;
}

/* Since 3.13, _PyRuntime starts with _Py_DebugOffsets: a list of words with a section for each structure,
 * which has that structure's size and then the offsets of some members. Every version has added words, and
 * the sections have no labels. So the three that we need are known by how they begin:
 *
 *   a thread   size, prev, next, interp, current_frame             the first three are its first members
 *   a frame    size, previous, executable, instr_ptr, localsplus   it ends with one word of localsplus
 *   code       size, filename, name                                it ends with one word of instructions */
static bool read_debug_offsets(struct python_layout *layout, size_t code_size)
{
    enum { WORD = sizeof(size_t), LONGEST_HEAD = 5 };
    size_t words[128];
    const void *runtime = os_global_symbol("_PyRuntime");
    if (!runtime || !os_read_memory(words, runtime, sizeof words) || memcmp(words, "xdebugpy", WORD) != 0)
        return false;
    const size_t *const end = words + COUNT_OF(words) - LONGEST_HEAD, *thread = words;
    while (thread < end && (thread[1] != 0 || thread[2] != WORD || thread[3] != 2 * (size_t)WORD))
        thread++;
    const size_t *code = thread + LONGEST_HEAD;
    while (code < end && (code[0] != code_size + WORD || code[1] >= code_size || code[2] >= code_size))
        code++;
    if (code >= end)
        return false;
    const size_t *frame = code - LONGEST_HEAD;
    while (frame > thread && (frame[0] != frame[4] + WORD || frame[3] >= frame[4]))
        frame--;
    *layout = (struct python_layout){.thread_frame = thread[4],
                                     .frame_previous = frame[1],
                                     .frame_code = frame[2],
                                     .frame_position = frame[3],
                                     .code_file = code[1],
                                     .code_name = code[2]};
    return frame > thread;
}

/* Builds without the global lock, and some for debugging, have a longer header on every object. */
static bool has_usual_objects(const void *code_type)
{
    char name[sizeof "code"];
    return word_at(code_type, OBJECT_TYPE) == (uintptr_t)os_global_symbol("PyType_Type") &&
           os_read_memory(name, (const void *)word_at(code_type, TYPE_NAME), sizeof name) &&
           memcmp(name, "code", sizeof name) == 0;
}

bool python_find_layout(struct python_layout *layout)
{
    const char *(*version)(void) = (const char *(*)(void))os_global_symbol("Py_GetVersion");
    const void *code_type = os_global_symbol("PyCode_Type"),
               *string_type = os_global_symbol("PyUnicode_Type");
    if (!version || sizeof(void *) != 8 || !has_usual_objects(code_type))
        return false;
    const size_t minor_version =
        strncmp(version(), "3.", 2) == 0 ? strtoul(version() + 2, NULL, 10) : SIZE_MAX;
    const size_t code_size = word_at(code_type, TYPE_SIZE);
    if (!read_debug_offsets(layout, code_size)) {
        const size_t row = minor_version - OLDEST_VERSION;
        if (row >= COUNT_OF(old_layouts))
            return false;
        *layout = old_layouts[row];
    }
    layout->code_type = code_type;
    layout->string_type = string_type;
    layout->code_instructions = code_size;
    /* A string's type has the size of the longest header. That of a string which holds its own characters
     * lacks the last word, and that of an ASCII string also the members for other encodings. */
    layout->other_characters = word_at(string_type, TYPE_SIZE) - sizeof(void *);
    layout->ascii_characters = layout->other_characters - (minor_version < 12 ? 3 : 2) * sizeof(void *);
    return true;
}
