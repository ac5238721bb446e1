#include "cli/check/locations.h"

/* A virtual environment often lies in the checkout, but its files are not the repository's. */
static const char *path_in_repository(const char *file)
{
    const char *workspace = system_variable("GITHUB_WORKSPACE");
    const char *real = *file ? path_real(file) : NULL, *root = path_real(workspace ? workspace : ".");
    const char *below = real ? path_below(root, real) : NULL;
    return below && !strstr(below, "-packages/") ? below : NULL;
}

struct location location_of_place(const struct place *place)
{
    struct list frames = {.capacity = 0}, on_host = host_frames(place);
    const struct source_frame *frame;
    if (place->in_kernel)
        list_append(&frames, place->in_kernel);
    append_all(&frames, &on_host);
    LIST_EACH (frame, &frames)
        if (frame->line && path_in_repository(frame->file))
            return (struct location){path_in_repository(frame->file), frame->line};
    LIST_EACH (frame, &frames)
        if (frame->line && os_path_is_absolute(frame->file))
            return (struct location){frame->file, frame->line};
    return (struct location){NULL, 0};
}

struct location location_of(const struct sighting *sighting)
{
    struct location own = location_of_place(&sighting->place);
    return own.path ? own : location_of_place(host_place_of(sighting));
}
