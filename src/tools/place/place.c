#include "os/lock.h"
#include "tools/place/frames.h"

/* It is also held while the system's list of modules is searched. A fork takes it, so that a child never
 * inherits the lock on that list from a thread of ours, and then hangs in dlopen. */
static struct lock lock;

static void take_lock(void)
{
    lock_take(&lock);
}

static void release_lock(void)
{
    lock_release(&lock);
}

void place_start(void)
{
    python_start();
    native_start();
    os_on_fork(take_lock, release_lock, release_lock);
}

static const struct place *joined_inlock(const struct place *native, const struct place *script)
{
    struct place place = {.test = script->test};
    for (size_t i = 0; native && i < native->count; i++)
        place.frames[place.count++] = native->frames[i];
    for (size_t i = 0; i < script->count && place.count < PLACE_MOST_FRAMES; i++)
        place.frames[place.count++] = script->frames[i];
    return intern_place_inlock(&place);
}

static const struct place *capture(const void *caller, bool walks)
{
    struct place script = {0};
    take_lock();
    python_add_frames_inlock(&script);
    const struct place *place = native_place_inlock(caller, walks, script.count > 0);
    if (script.count || script.test)
        place = joined_inlock(place, &script);
    release_lock();
    return place;
}

const struct place *place_here(const void *caller)
{
    return capture(caller, true);
}

const struct place *place_of_caller(const void *caller)
{
    return capture(caller, false);
}

const struct place *place_of_address(const void *caller)
{
    struct place place = {0};
    take_lock();
    place.frames[0] = caller ? native_frame_inlock(caller) : NULL;
    place.count = place.frames[0] != NULL;
    const struct place *lasting = intern_place_inlock(&place);
    release_lock();
    return lasting;
}

const struct place *place_without_test(const struct place *place)
{
    if (!place || !place->test)
        return place;
    take_lock();
    place = joined_inlock(place, &(struct place){0});
    release_lock();
    return place;
}

const char *place_test(const struct place *place)
{
    return place ? place->test : NULL;
}

bool place_is_in_script(const struct place *place)
{
    return place && !place->frames[0]->address;
}

bool place_is_in_shared_library(const struct place *place)
{
    const char *file = place && place->frames[0]->address ? place->frames[0]->file : "";
    const char *name = strrchr(file, '/') ? strrchr(file, '/') : file;
    return strstr(name, ".so") || strstr(name, ".dylib");
}

static const struct frame *named_frame(const struct place *place, size_t index)
{
    struct frame *frame = place->frames[index];
    if (!frame->symbol) {
        take_lock();
        native_name_inlock(frame);
        release_lock();
    }
    return frame;
}

struct code_place place_of_code(const void *caller)
{
    take_lock();
    const struct place *place = native_place_inlock(caller, false, false);
    release_lock();
    if (!place)
        return (struct code_place){"", "", 0};
    const struct frame *frame = named_frame(place, 0);
    return (struct code_place){frame->file, frame->symbol, frame->offset};
}

static void add_frame_text(struct text *out, const struct frame *frame)
{
    if (!frame->address) {
        text_format(out, "%s at %s:%zu", frame->symbol, frame->file, frame->line);
    } else if (!*frame->file) {
        text_add(out, "code outside any library");
    } else {
        if (*frame->symbol)
            text_format(out, "%s+0x%zx in ", frame->symbol, frame->offset_in_symbol);
        text_format(out, "%s+0x%zx", frame->file, frame->offset);
    }
}

void place_add_brief(struct text *out, const struct place *place)
{
    if (place)
        add_frame_text(out, named_frame(place, 0));
    else
        text_add(out, "an unknown place");
}

void place_add_text(struct text *out, const struct place *place, const char *separator)
{
    place_add_brief(out, place);
    for (size_t i = 1; place && i < place->count; i++) {
        text_add(out, separator);
        add_frame_text(out, named_frame(place, i));
    }
    if (place && place->test)
        text_format(out, ", in the test %s", place->test);
}

void place_put_frames(struct json_writer *json, const struct place *place)
{
    for (size_t i = 0; json->out && place && i < place->count; i++) {
        const struct frame *frame = named_frame(place, i);
        json_begin_object(json, NULL);
        json_put_string(json, frame->address ? "module" : "file", frame->file);
        json_put_unsigned(json, frame->address ? "offset" : "line",
                          frame->address ? frame->offset : frame->line);
        if (*frame->symbol)
            json_put_string(json, "symbol", frame->symbol);
        if (frame->role == FRAME_LIBRARY)
            json_put_bool(json, "library", true);
        if (place->test && i + 1 == place->count)
            json_put_string(json, "test", place->test);
        json_end_object(json);
    }
}

void place_put_json(struct json_writer *json, const char *key, const struct place *place)
{
    json_begin_array(json, key);
    place_put_frames(json, place);
    json_end_array(json);
}
