#include "cli/system_folder.h"

#include "discover/icd_text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *system_folder_file(const char *name)
{
    return os_vendor_folders[0] ? path_join(os_vendor_folders[0], keep_format("%s.icd", name)) : NULL;
}

/* All users must be able to read what is written, whatever root's umask. */
static const char *file_to_change(const char *name)
{
    if (!system_folder_file(name))
        exit(fail("this system registers drivers in no folder"));
    umask(022);
    return system_folder_file(name);
}

static int refuse(const char *path, int error)
{
    return fail("cannot change %s: %s%s", path, strerror(error),
                error == EACCES ? "; --system needs root" : "");
}

/* "" if the file names none; NULL if it cannot be read. */
static const char *library_in(const char *path)
{
    struct text content, library;
    text_init(&content);
    text_init(&library);
    bool is_read = os_read_file(path, ICD_LARGEST_FILE, &content) == 0 &&
                   icd_parse(content.data, content.length, &library) <= ICD_EMPTY;
    text_free(&content);
    return is_read ? keep_text(&library) : NULL;
}

int system_folder_add(const char *name, const char *library)
{
    const char *path = file_to_change(name), *content = keep_format("%s\n", library),
               *before = library_in(path);
    if (before && strcmp(before, library) == 0) {
        printf("%s names it already\n", printable(path));
        return EXIT_FINE;
    }
    int error = os_make_folders(path_folder(path));
    error = error ? error : os_write_file(path, content, strlen(content), true);
    if (error == EEXIST)
        return fail("%s exists, and is left as it is; choose another --name", path);
    if (error)
        return refuse(path, error);
    printf("Wrote %s. To undo that: rm %s\n", printable(path), quoted(path));
    return EXIT_FINE;
}

int system_folder_disable(const char *name)
{
    const char *path = file_to_change(name), *aside = keep_format("%s.off", path),
               *library = library_in(path);
    /* Clutch tries NVIDIA's library without any file, unless an empty one forbids it. */
    bool needs_empty_file = strcmp(name, "nvidia") == 0;
    if (os_file_kind(path) != OS_MISSING && (!library || *library)) {
        if (os_file_kind(aside) != OS_MISSING)
            return fail("%s exists, and is left as it is", aside);
        if (rename(path, aside) != 0)
            return refuse(path, errno);
        printf("Renamed %s to %s\n", printable(path), printable(path_leaf(aside)));
    } else if (!library && !needs_empty_file && os_file_kind(aside) == OS_MISSING) {
        return fail("there is no %s", path);
    }
    int error = needs_empty_file ? os_make_folders(path_folder(path)) : 0;
    error = needs_empty_file && !error ? os_write_file(path, "", 0, false) : error;
    return error ? refuse(path, error) : EXIT_FINE;
}

int system_folder_enable(const char *name)
{
    const char *path = file_to_change(name), *aside = keep_format("%s.off", path),
               *library = library_in(path);
    bool is_empty = library && !*library, is_set_aside = os_file_kind(aside) != OS_MISSING;
    if (!is_empty && os_file_kind(path) != OS_MISSING) {
        printf("%s is not disabled\n", printable(name));
        return EXIT_FINE;
    }
    if (!is_empty && !is_set_aside)
        return fail("there is no %s", aside);
    if ((is_set_aside ? rename(aside, path) : remove(path)) != 0)
        return refuse(path, errno);
    printf("%s %s\n", is_set_aside ? "Restored" : "Removed the empty", printable(path));
    return EXIT_FINE;
}
