/* The frames of a Python script.
 *
 * CPython's own functions for frames need its global lock, which pyopencl and ctypes release around a call.
 * Taking it back could deadlock, and would end a thread while the interpreter exits. So the frames are read
 * from memory, as CPython's faulthandler reads them. That is safe without the lock: a thread's frames do not
 * change while it is inside a call, and they keep their code and its names alive.
 *
 * A wrong layout must not crash Python. So at first the system copies each piece for us, which is slow but
 * cannot fault, and each piece must be what the layout says. Only offsets that have passed this test are
 * followed directly. One piece that fails it ends the reading of frames for good. */
#include "os/os.h"
#include "tools/place/frames.h"
#include "tools/place/python_layout.h"

#include <stdlib.h>

enum proof {
    PROOF_NONE,
    PROOF_OF_FIRST_FRAME, /* of every offset but the link between frames */
    PROOF_OF_ALL,
};

static struct {
    struct python_layout layout;
    bool is_readable;
    enum proof proof;
    int (*is_initialized)(void);
    const char *(*this_thread)(void);
    int (*line_at)(const void *code, int offset);
} python;

void python_start(void)
{
    python.is_initialized = (int (*)(void))os_global_symbol("Py_IsInitialized");
    python.this_thread = (const char *(*)(void))os_global_symbol("PyGILState_GetThisThreadState");
    python.line_at = (int (*)(const void *, int))os_global_symbol("PyCode_Addr2Line");
    python.is_readable =
        python.is_initialized && python.this_thread && python.line_at && python_find_layout(&python.layout);
}

const void *python_address(void)
{
    return python.layout.code_type;
}

struct reading {
    bool is_careful, has_failed;
    struct text spare;
};

/* After a failure nothing more is read, and every copy is left as it was. */
static void fetch(struct reading *reading, void *copy, uintptr_t address, size_t size)
{
    if (reading->is_careful)
        reading->has_failed = reading->has_failed || !os_read_memory(copy, (const void *)address, size);
    else if (!reading->has_failed)
        memcpy(copy, (const void *)address, size);
}

static uintptr_t word_at(struct reading *reading, uintptr_t object, size_t offset)
{
    uintptr_t word = 0;
    fetch(reading, &word, object + offset, sizeof word);
    return word;
}

/* Few strings are not ASCII, so the offset of their characters is never taken as proved. */
static void add_wide_characters(struct reading *reading, uintptr_t string, size_t length, size_t width)
{
    enum { PIECE = 64 };
    for (size_t done = 0; done < length && width <= sizeof(uint32_t); done += PIECE) {
        char piece[PIECE * sizeof(uint32_t)];
        const size_t count = length - done < PIECE ? length - done : PIECE;
        if (!os_read_memory(piece, (const void *)(string + python.layout.other_characters + done * width),
                            count * width))
            return;
        for (size_t i = 0; i < count; i++) {
            uint32_t code_point = 0;
            memcpy(&code_point, piece + i * width, width);
            text_add_code_point(&reading->spare, code_point);
        }
    }
}

/* Gives a string as UTF-8, which lasts until the next is read. */
static const char *string_at(struct reading *reading, uintptr_t object, size_t offset)
{
    enum { IS_COMPACT = 1 << 5, IS_ASCII = 1 << 6, LONGEST = 4096 };
    const uintptr_t string = word_at(reading, object, offset);
    reading->has_failed |= !string;
    /* The name may be of a class that is derived from str, but only a true str can prove the layout. */
    if (word_at(reading, string, OBJECT_TYPE) != (uintptr_t)python.layout.string_type) {
        reading->has_failed |= python.proof == PROOF_NONE;
        return "?";
    }
    const size_t length = word_at(reading, string, OBJECT_LENGTH),
                 state = word_at(reading, string, STRING_STATE);
    text_truncate(&reading->spare, 0);
    if (!(state & IS_COMPACT) || length > LONGEST ||
        (length >= reading->spare.capacity && !text_grow(&reading->spare, length)))
        return "?";
    if (state & IS_ASCII) {
        fetch(reading, reading->spare.data, string + python.layout.ascii_characters, length + 1);
        reading->has_failed |= reading->spare.data[length] != '\0';
        reading->spare.data[length] = '\0';
    } else {
        add_wide_characters(reading, string, length, state >> 2 & 7);
    }
    return reading->spare.data;
}

/* The offset in bytes of the instruction that is running, or a negative one before the first. */
static int position_in(struct reading *reading, uintptr_t frame, uintptr_t code)
{
    enum { INSTRUCTION_SIZE = 2 };
    const struct python_layout *layout = &python.layout;
    if (layout->position_unit) {
        int32_t index = 0;
        fetch(reading, &index, frame + layout->frame_position, sizeof index);
        reading->has_failed |= index < -1 || index > INT32_MAX / INSTRUCTION_SIZE;
        return reading->has_failed ? -1 : index * (int)layout->position_unit;
    }
    intptr_t offset =
        (intptr_t)(word_at(reading, frame, layout->frame_position) - code - layout->code_instructions);
    reading->has_failed |= offset < -INSTRUCTION_SIZE ||
                           offset / INSTRUCTION_SIZE > (intptr_t)word_at(reading, code, OBJECT_LENGTH);
    return (int)offset;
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
    if (strstr(file, "/_pytest/"))
        return FRAME_PYTEST;
    const char *package = strstr(file, "-packages/");
    if (!package)
        return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ? FRAME_BINDING : FRAME_USER;
    package += strlen("-packages/");
    return starts_with(package, "pyopencl/") || starts_with(package, "pytools/") ? FRAME_BINDING
                                                                                 : FRAME_LIBRARY;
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

/* Adds the frame if it is worth showing. Says whether those further out are wanted. */
static bool add_inlock(struct reading *reading, struct place *place, uintptr_t frame, uintptr_t code)
{
    enum { MOST_LIBRARY_FRAMES = 2 };
    struct frame found;
    memset(&found, 0, sizeof found); /* its padding is compared too */
    const char *file = string_at(reading, code, python.layout.code_file);
    found.role = role_of(file);
    if (found.role == FRAME_PYTEST) {
        add_test_inlock(place, &reading->spare);
        return false;
    }
    const bool is_shown =
        found.role == FRAME_USER || (found.role == FRAME_LIBRARY && place->count < MOST_LIBRARY_FRAMES);
    if (place->count == PLACE_MOST_FRAMES || (!is_shown && !reading->is_careful))
        return true;
    found.file = intern_string_inlock(file);
    found.symbol = intern_string_inlock(string_at(reading, code, python.layout.code_name));
    const int position = position_in(reading, frame, code);
    if (reading->has_failed || !is_shown || !found.file || !found.symbol)
        return true;
    const int line = python.line_at((const void *)code, position);
    found.line = line > 0 ? (size_t)line : 0;
    struct frame *lasting = intern_inlock(&found, sizeof found, NULL);
    if (lasting)
        place->frames[place->count++] = lasting;
    return true;
}

/* Gives the number of frames with code that it read in full. */
static unsigned walk_inlock(struct reading *reading, struct place *place, uintptr_t thread)
{
    enum { DEEPEST = 200, TAG_BITS = 3 };
    const struct python_layout *layout = &python.layout;
    uintptr_t frame = word_at(reading, thread, layout->thread_frame);
    if (frame && layout->has_holder)
        frame = word_at(reading, frame, layout->holder_frame);
    unsigned count = 0;
    /* An exiting interpreter says that it is no longer initialized before it frees other threads' frames. */
    for (unsigned depth = 0; frame && depth < DEEPEST && python.is_initialized(); depth++) {
        const uintptr_t code = word_at(reading, frame, layout->frame_code) & ~(uintptr_t)TAG_BITS;
        /* The interpreter puts frames without code between the script's. */
        if (code && word_at(reading, code, OBJECT_TYPE) == (uintptr_t)layout->code_type) {
            if (!add_inlock(reading, place, frame, code))
                break;
            count++;
        }
        frame = word_at(reading, frame, layout->frame_previous);
        reading->is_careful = python.proof != PROOF_OF_ALL;
    }
    return count;
}

void python_add_frames_inlock(struct place *place)
{
    const char *thread = python.is_readable && python.is_initialized() ? python.this_thread() : NULL;
    if (!thread)
        return;
    struct reading reading;
    reading.is_careful = python.proof == PROOF_NONE;
    reading.has_failed = false;
    text_init(&reading.spare);
    const unsigned count = walk_inlock(&reading, place, (uintptr_t)thread);
    text_free(&reading.spare);
    if (reading.has_failed) {
        python.is_readable = false;
        *place = (struct place){0};
    } else if (count && python.proof != PROOF_OF_ALL) {
        python.proof = count > 1 ? PROOF_OF_ALL : PROOF_OF_FIRST_FRAME;
    }
}
