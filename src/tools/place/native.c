/* The frames of compiled code. The stack is walked by the compiler's own unwinder, which reads the tables
 * that C++ exceptions use and so needs no frame pointers. It is looked up when the tools start, so that
 * the library still links to libc alone. */
#include "base/heap.h"
#include "os/os.h"
#include "tools/place/frames.h"

#include <stdlib.h>

/* From the Itanium C++ ABI. A visitor answers 0 to go on. */
static int (*walk_stack)(int (*visit)(void *context, void *data), void *data);
static uintptr_t (*return_address_of)(void *context);
enum { WALK_ON = 0, WALK_STOP = 4 };

void native_start(void)
{
    struct text message;
    text_init(&message);
    void *library = os_library_open("libgcc_s.so.1", &message);
    text_free(&message);
    void *walk =
        library ? os_library_symbol(library, "_Unwind_Backtrace") : os_global_symbol("_Unwind_Backtrace");
    void *address = library ? os_library_symbol(library, "_Unwind_GetIP") : os_global_symbol("_Unwind_GetIP");
    if (walk && address) {
        walk_stack = (int (*)(int (*)(void *, void *), void *))walk;
        return_address_of = (uintptr_t(*)(void *))address;
    }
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
    struct place *place;
    const void *caller;
    bool has_reached_caller, under_python;
    unsigned steps_left;
};

/* Says whether more frames are wanted. */
static bool add_inlock(struct walk *walk, const void *return_address)
{
    struct frame *frame = return_address ? native_frame_inlock(return_address) : NULL;
    if (!frame || (walk->under_python && frame->role == FRAME_BINDING) ||
        (walk->place->count && frame->role == FRAME_C_LIBRARY))
        return false;
    if (frame->role != FRAME_LOADER)
        walk->place->frames[walk->place->count++] = frame;
    return walk->place->count < (walk->under_python ? PLACE_MOST_FRAMES / 2 : PLACE_MOST_FRAMES);
}

static int visit_inlock(void *context, void *data)
{
    struct walk *walk = data;
    const void *return_address = (const void *)return_address_of(context);
    if (walk->has_reached_caller && !add_inlock(walk, return_address))
        return WALK_STOP;
    walk->has_reached_caller |= return_address == walk->caller;
    return --walk->steps_left ? WALK_ON : WALK_STOP;
}

void native_add_frames_inlock(struct place *place, const void *caller, bool walks, bool under_python)
{
    struct walk walk = {place, caller, false, under_python, 64};
    /* Under a loader that does not jump to its layers, even the direct caller takes a walk. */
    if (add_inlock(&walk, caller) && walk_stack && (walks || !place->count))
        walk_stack(visit_inlock, &walk);
    if (!walks && place->count > 1)
        place->count = 1;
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
