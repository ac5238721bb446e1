#include "discover/home.h"

#include "base/keep.h"
#include "os/os.h"
#include "os/path.h"

static const char *own_file;

const char *home_file(void)
{
    if (!own_file) {
        struct text path;
        text_init(&path);
        if (!os_own_path(&path))
            text_truncate(&path, 0);
        own_file = keep_text(&path);
    }
    return *own_file ? own_file : NULL;
}

const char *home_folder(void)
{
    const char *folder = home_file() ? path_folder(own_file) : "";
    return *folder ? folder : NULL;
}

void home_pretend(const char *file)
{
    own_file = file;
}
