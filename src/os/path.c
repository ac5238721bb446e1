#include "os/path.h"

#include "base/keep.h"
#include "os/os.h"

static bool is_separator(char c)
{
    return c == '/' || c == os_path_separator;
}

const char *path_leaf(const char *path)
{
    const char *leaf = path + strlen(path);
    while (leaf > path && !is_separator(leaf[-1]))
        leaf--;
    return leaf;
}

bool path_is_bare(const char *path)
{
    return !is_separator(path[0]) && path_leaf(path) == path;
}

const char *path_folder(const char *path)
{
    size_t length = (size_t)(path_leaf(path) - path);
    return length ? keep_span(path, length > 1 ? length - 1 : 1) : ".";
}

const char *path_join(const char *folder, const char *name)
{
    size_t length = strlen(folder), name_size = strlen(name) + 1;
    if (!length || !*name) /* only after a failed allocation: the result must name nothing */
        return "";
    char *path = keep_bytes(length + 1 + name_size);
    if (!path)
        return "";
    memcpy(path, folder, length + 1);
    if (!is_separator(folder[length - 1])) /* as the folder has it */
        path[length++] = os_path_separator == '\\' && strchr(folder, '\\') ? '\\' : '/';
    memcpy(path + length, name, name_size);
    return path;
}

const char *path_real(const char *path)
{
    struct text real;
    text_init(&real);
    if (os_real_path(path, &real))
        return keep_text(&real);
    text_free(&real);
    return NULL;
}

bool path_is_same_file(const char *first, const char *second)
{
    uint64_t stamp = os_file_stamp(first);
    return stamp && stamp == os_file_stamp(second);
}

static const char *path_from(bool (*find)(struct text *path))
{
    struct text path;
    text_init(&path);
    bool is_found = find(&path);
    const char *kept = keep_text(&path);
    return is_found && *kept ? kept : NULL;
}

const char *path_of_program(void)
{
    return path_from(os_program_path);
}

const char *path_of_loader(void)
{
    return path_from(os_own_path);
}
