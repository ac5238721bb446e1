#include "base/escape.h"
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

static const struct place *lasting_inlock(const struct place *place)
{
    size_t size = offsetof(struct place, frames) + place->count * sizeof *place->frames;
    return place->count ? intern_inlock(place, size, NULL) : NULL;
}

static const struct place *capture(const void *caller, bool walks)
{
    struct place script = {0}, place = {0};
    take_lock();
    python_add_frames_inlock(&script);
    native_add_frames_inlock(&place, caller, walks, script.count > 0);
    for (size_t i = 0; i < script.count && place.count < PLACE_MOST_FRAMES; i++)
        place.frames[place.count++] = script.frames[i];
    place.test = script.test;
    const struct place *lasting = lasting_inlock(&place);
    release_lock();
    return lasting;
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
    const struct place *lasting = lasting_inlock(&place);
    release_lock();
    return lasting;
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
    struct place place = {0};
    take_lock();
    native_add_frames_inlock(&place, caller, false, false);
    release_lock();
    if (!place.count)
        return (struct code_place){"", "", 0};
    const struct frame *frame = named_frame(&place, 0);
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

static void add_json_member(struct text *out, const char *start, const char *string)
{
    text_add(out, start);
    escape_json_string(out, string);
}

void place_add_json(struct text *out, const struct place *place)
{
    text_add_char(out, '[');
    for (size_t i = 0; place && i < place->count; i++) {
        const struct frame *frame = named_frame(place, i);
        text_add(out, i ? "," : "");
        add_json_member(out, frame->address ? "{\"module\":" : "{\"file\":", frame->file);
        text_format(out, frame->address ? ",\"offset\":%zu" : ",\"line\":%zu",
                    frame->address ? frame->offset : frame->line);
        if (*frame->symbol)
            add_json_member(out, ",\"symbol\":", frame->symbol);
        if (frame->role == FRAME_LIBRARY)
            text_add(out, ",\"library\":true");
        if (place->test && i + 1 == place->count)
            add_json_member(out, ",\"test\":", place->test);
        text_add_char(out, '}');
    }
    text_add_char(out, ']');
}
