/* The frames of compiled code. The stack is walked by the compiler's own unwinder, which reads the tables
 * that C++ exceptions use and so needs no frame pointers. It is looked up when the tools start, so that
 * the library still links to libc alone. */
#include "base/heap.h"
#include "os/os.h"
#include "tools/place/frames.h"
#include "tools/place/stacks.h"

#include <stdlib.h>

/* From the Itanium C++ ABI. A visitor answers 0 to go on. */
static int (*walk_stack)(int (*visit)(void *context, void *data), void *data);
static uintptr_t (*return_address_of)(void *context), (*stack_pointer_of)(void *context);
static uintptr_t (*register_of)(void *context, int number);
enum { WALK_ON = 0, WALK_STOP = 4 };

/* The frame pointer's number in the unwinder's tables. On other processors no walk is remembered. */
#if defined(__x86_64__) && !defined(_WIN32)
enum { FRAME_POINTER = 6 };
#elif defined(__aarch64__)
enum { FRAME_POINTER = 29 };
#else
enum { FRAME_POINTER = 0 };
#endif

static void *unwinder_function(void *library, const char *name)
{
    return library ? os_library_symbol(library, name) : os_global_symbol(name);
}

void native_start(void)
{
    struct text message;
    text_init(&message);
    void *library = os_library_open("libgcc_s.so.1", &message);
    text_free(&message);
    return_address_of = (uintptr_t(*)(void *))unwinder_function(library, "_Unwind_GetIP");
    stack_pointer_of = (uintptr_t(*)(void *))unwinder_function(library, "_Unwind_GetCFA");
    register_of = (uintptr_t(*)(void *, int))unwinder_function(library, "_Unwind_GetGR");
    if (return_address_of && stack_pointer_of && register_of)
        walk_stack =
            (int (*)(int (*)(void *, void *), void *))unwinder_function(library, "_Unwind_Backtrace");
}

static enum frame_role role_of(const struct os_module *module)
{
    static const char *const bindings[] = {"/pyopencl/_cl.", "/libffi", "/_ctypes.", "/_cffi_backend."};
    /* A module of ours without a SONAME is a program that is linked with the static library. */
    if (strncmp(module->soname, "libOpenCL", strlen("libOpenCL")) == 0 ||
        (*module->soname && os_module_segment(module, (const void *)native_start)))
        return FRAME_LOADER;
    if (strncmp(module->soname, "libc.so", strlen("libc.so")) == 0)
        return FRAME_C_LIBRARY;
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (strstr(module->path, bindings[i]))
            return FRAME_BINDING;
    return python_address() && os_module_segment(module, python_address()) ? FRAME_BINDING : FRAME_USER;
}

/* Another process turns the offsets into lines, perhaps from another working folder. */
static const char *lasting_path_inlock(const struct os_module *module)
{
    struct text real;
    text_init(&real);
    bool is_resolved = !os_path_is_absolute(module->path) &&
                       (os_real_path(module->path, &real) ||
                        (!strstr(module->path, ".so") && os_real_path("/proc/self/exe", &real)));
    const char *path = intern_string_inlock(is_resolved ? real.data : module->path);
    text_free(&real);
    return path;
}

/* The module is found at once, since it may be unloaded before the frame is shown. */
struct frame *native_frame_inlock(const void *return_address)
{
    const char *address = (const char *)return_address - 1; /* a call may be a function's last instruction */
    void **known;
    if (!intern_inlock(&address, sizeof address, &known))
        return NULL;
    if (*known)
        return *known;
    struct frame *frame = heap_take(sizeof *frame);
    struct os_module module;
    if (!frame)
        return NULL;
    *frame = (struct frame){.address = address};
    if (os_module_at(address, &module)) {
        frame->file = lasting_path_inlock(&module);
        frame->offset = (uintptr_t)address - module.base;
        frame->role = role_of(&module);
    }
    if (!frame->file)
        frame->file = "";
    return *known = frame;
}

struct walk {
    struct place place;
    const void *caller;
    bool has_reached_caller, under_python;
    size_t most_frames;
    /* What the unwinder has seen, from the frame at `base` on. */
    uintptr_t base;
    struct stack_frame *seen;
    size_t seen_count;
};

/* Says whether more frames are wanted. */
static bool add_inlock(struct walk *walk, const void *return_address)
{
    struct frame *frame = return_address ? native_frame_inlock(return_address) : NULL;
    if (!frame || (walk->under_python && frame->role == FRAME_BINDING) ||
        (walk->place.count && frame->role == FRAME_C_LIBRARY))
        return false;
    if (frame->role != FRAME_LOADER)
        walk->place.frames[walk->place.count++] = frame;
    return walk->place.count < walk->most_frames;
}

static int visit_inlock(void *context, void *data)
{
    struct walk *walk = data;
    const struct stack_frame frame = {return_address_of(context), stack_pointer_of(context),
                                      FRAME_POINTER != 0 ? register_of(context, FRAME_POINTER) : 0};
    if (frame.stack_pointer <= walk->base)
        walk->seen_count = 0;
    walk->seen[walk->seen_count++] = frame;
    if (walk->has_reached_caller && !add_inlock(walk, (const void *)frame.return_address))
        return WALK_STOP;
    walk->has_reached_caller |= frame.return_address == (uintptr_t)walk->caller;
    return walk->seen_count < STACK_MOST_FRAMES ? WALK_ON : WALK_STOP;
}

const struct place *native_place_inlock(const void *caller, bool walks, bool under_python)
{
    const size_t most_frames = !walks ? 1 : under_python ? PLACE_MOST_FRAMES / 2 : PLACE_MOST_FRAMES;
    const struct stack_question question = {__builtin_frame_address(0), caller, walks + 2U * under_python};
    const struct place *place = stacks_recall_inlock(&question);
    if (place)
        return place;
    struct stack_frame seen[STACK_MOST_FRAMES];
    struct walk walk = {.caller = caller,
                        .under_python = under_python,
                        .most_frames = most_frames,
                        .base = (uintptr_t)question.base,
                        .seen = seen};
    /* Under a loader that does not jump to its layers, even the direct caller takes a walk. */
    if (add_inlock(&walk, caller) && walk_stack)
        walk_stack(visit_inlock, &walk);
    place = intern_place_inlock(&walk.place);
    if (FRAME_POINTER != 0 && walk.seen_count && seen->frame_pointer == walk.base)
        stacks_remember_inlock(&question, seen, walk.seen_count, place);
    return place;
}

void native_name_inlock(struct frame *frame)
{
    if (frame->symbol)
        return;
    struct os_module module;
    struct text name;
    const char *symbol = NULL;
    text_init(&name);
    if (os_module_at(frame->address, &module) && (uintptr_t)frame->address - module.base == frame->offset &&
        os_symbol_at(frame->address, &name, &frame->offset_in_symbol))
        symbol = intern_string_inlock(name.data);
    frame->symbol = symbol ? symbol : "";
    text_free(&name);
}
