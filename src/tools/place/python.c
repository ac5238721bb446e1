/* The frames of a Python script.
 *
 * CPython's own functions for frames need its global lock, which pyopencl and ctypes release around a call.
 * Taking it back could deadlock, and would end a thread while the interpreter exits. So the frames are read
 * from memory, as CPython's faulthandler reads them. That is safe without the lock: a thread's frames do not
 * change while it is inside a call, and they keep their code and its names alive. */
#include "os/os.h"
#include "tools/place/frames.h"

#include <stdlib.h>

/* Byte offsets in the structures of a 64-bit CPython 3. tests/check/python_layout.c prints a row. */
static const struct layout {
    unsigned minor_version;
    unsigned thread_frame;
    int holder_frame; /* where `thread_frame` leads to a structure that holds the frame; else -1 */
    unsigned frame_previous, frame_code, frame_position;
    unsigned position_unit; /* where the position is an index; 0 where it points into the code */
    unsigned code_file, code_name, code_instructions;
    unsigned ascii_characters, other_characters;
} layouts[] = {
    {9, 24, -1, 24, 32, 104, 1, 104, 112, 0, 48, 72},  {10, 24, -1, 24, 32, 96, 2, 104, 112, 0, 48, 72},
    {11, 56, 8, 48, 32, 56, 0, 112, 120, 184, 48, 72}, {12, 56, 0, 8, 0, 56, 0, 112, 120, 192, 40, 56},
    {13, 72, -1, 8, 0, 56, 0, 112, 120, 200, 40, 56},  {14, 72, -1, 8, 0, 56, 0, 112, 120, 208, 40, 56},
};
enum { OBJECT_TYPE = 8, TYPE_NAME = 24, STRING_LENGTH = 16, STRING_STATE = 32 };

static struct {
    const struct layout *layout;
    int (*is_initialized)(void);
    const char *(*this_thread)(void);
    int (*line_at)(const void *code, int offset);
    const void *code_type, *string_type;
} python;

static const char *pointer_at(const char *object, unsigned offset)
{
    const char *pointer;
    memcpy(&pointer, object + offset, sizeof pointer);
    return pointer;
}

/* Builds without the global lock, and some for debugging, have a longer header on every object. */
static bool has_usual_objects(void)
{
    char name[sizeof "code"];
    return pointer_at(python.code_type, OBJECT_TYPE) == os_global_symbol("PyType_Type") &&
           os_read_memory(name, pointer_at(python.code_type, TYPE_NAME), sizeof name) &&
           memcmp(name, "code", sizeof name) == 0;
}

void python_start(void)
{
    const char *(*version)(void) = (const char *(*)(void))os_global_symbol("Py_GetVersion");
    if (!version || sizeof(void *) != 8)
        return;
    python.is_initialized = (int (*)(void))os_global_symbol("Py_IsInitialized");
    python.this_thread = (const char *(*)(void))os_global_symbol("PyGILState_GetThisThreadState");
    python.line_at = (int (*)(const void *, int))os_global_symbol("PyCode_Addr2Line");
    python.code_type = os_global_symbol("PyCode_Type");
    python.string_type = os_global_symbol("PyUnicode_Type");
    if (!python.is_initialized || !python.this_thread || !python.line_at || !python.code_type ||
        !has_usual_objects() || strncmp(version(), "3.", 2) != 0)
        return;
    unsigned long minor_version = strtoul(version() + 2, NULL, 10);
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].minor_version == minor_version)
            python.layout = &layouts[i];
}

const void *python_address(void)
{
    return python.layout ? python.code_type : NULL;
}

/* Gives a string as UTF-8, which is put together in `spare` unless it is ASCII. */
static const char *characters_of(const char *string, struct text *spare)
{
    enum { IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6 };
    if (pointer_at(string, OBJECT_TYPE) != python.string_type || !(string[STRING_STATE] & IS_COMPACT))
        return "?";
    if (string[STRING_STATE] & IS_ASCII)
        return string + python.layout->ascii_characters;
    size_t width = (size_t)(string[STRING_STATE] >> 2 & 7),
           length = (size_t)pointer_at(string, STRING_LENGTH);
    text_truncate(spare, 0);
    for (size_t i = 0; i < length && width <= sizeof(uint32_t); i++) {
        uint32_t code_point = 0;
        memcpy(&code_point, string + python.layout->other_characters + i * width, width);
        text_add_code_point(spare, code_point);
    }
    return spare->data;
}

static bool starts_with(const char *string, const char *start)
{
    return strncmp(string, start, strlen(start)) == 0;
}

static enum frame_role role_of(const char *file)
{
    /* Such a name is code that was generated, unless the user typed it. */
    if (*file == '<')
        return strcmp(file, "<string>") == 0 || starts_with(file, "<stdin") || strstr(file, "python-input")
                   ? FRAME_USER
                   : FRAME_BINDING;
    const char *package = strstr(file, "-packages/");
    if (!package)
        return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ? FRAME_BINDING : FRAME_USER;
    package += strlen("-packages/");
    return starts_with(package, "pyopencl/") || starts_with(package, "pytools/") ? FRAME_BINDING
                                                                                 : FRAME_LIBRARY;
}

static size_t line_of(const char *frame, const char *code)
{
    const struct layout *layout = python.layout;
    int offset;
    if (layout->position_unit) {
        memcpy(&offset, frame + layout->frame_position, sizeof offset);
        offset *= (int)layout->position_unit;
    } else {
        offset = (int)(pointer_at(frame, layout->frame_position) - (code + layout->code_instructions));
    }
    int line = python.line_at(code, offset);
    return line > 0 ? (size_t)line : 0;
}

static void add_inlock(struct place *place, const char *frame, const char *code, const char *file,
                       enum frame_role role, struct text *spare)
{
    struct frame found;
    memset(&found, 0, sizeof found); /* its padding is compared too */
    found.role = role;
    found.line = line_of(frame, code);
    found.file = intern_string_inlock(file);
    found.symbol = intern_string_inlock(characters_of(pointer_at(code, python.layout->code_name), spare));
    struct frame *lasting = found.file && found.symbol ? intern_inlock(&found, sizeof found, NULL) : NULL;
    if (lasting)
        place->frames[place->count++] = lasting;
}

/* Only the thread that runs pytest changes this variable, so only that thread can read it safely. */
static void add_test_inlock(struct place *place, struct text *spare)
{
    const char *test = getenv("PYTEST_CURRENT_TEST");
    if (!test)
        return;
    const char *phase = strrchr(test, ' ');
    text_truncate(spare, 0);
    text_add_bytes(spare, test, phase ? (size_t)(phase - test) : strlen(test));
    place->test = intern_string_inlock(spare->data);
}

void python_add_frames_inlock(struct place *place)
{
    enum { DEEPEST = 200, MOST_LIBRARY_FRAMES = 2, TAG_BITS = 3 };
    const struct layout *layout = python.layout;
    const char *frame = layout && python.is_initialized() ? python.this_thread() : NULL;
    if (frame)
        frame = pointer_at(frame, layout->thread_frame);
    if (frame && layout->holder_frame >= 0)
        frame = pointer_at(frame, (unsigned)layout->holder_frame);
    struct text spare;
    text_init(&spare);
    /* An exiting interpreter says that it is no longer initialized before it frees other threads' frames. */
    for (unsigned depth = 0; frame && depth < DEEPEST && python.is_initialized();
         depth++, frame = pointer_at(frame, layout->frame_previous)) {
        const char *code =
            (const char *)((uintptr_t)pointer_at(frame, layout->frame_code) & ~(uintptr_t)TAG_BITS);
        if (!code || pointer_at(code, OBJECT_TYPE) != python.code_type)
            continue;
        const char *file = characters_of(pointer_at(code, layout->code_file), &spare);
        if (strstr(file, "/_pytest/")) {
            add_test_inlock(place, &spare);
            break;
        }
        enum frame_role role = role_of(file);
        if (place->count < (role == FRAME_USER      ? PLACE_MOST_FRAMES
                            : role == FRAME_LIBRARY ? MOST_LIBRARY_FRAMES
                                                    : 0))
            add_inlock(place, frame, code, file, role, &spare);
    }
    text_free(&spare);
}
