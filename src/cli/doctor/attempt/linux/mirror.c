#include "cli/doctor/attempt/mirror.h"
#include "cli/job/supervise.h"
#include "cli/linux/files.h"
#include <unistd.h>

const char *vendors_folder_of(const struct loader_use *use)
{
    const char *named = system_variable("OCL_ICD_VENDORS") ? system_variable("OCL_ICD_VENDORS")
                                                           : system_variable("OPENCL_VENDOR_PATH");
    const char *real = path_real(use->path);
    if (named)
        return os_file_kind(named) == OS_FOLDER ? keep_string(named) : NULL;
    return real && os_is_system_library_folder(path_folder(real)) ? os_vendor_folders[0] : NULL;
}

/* Every loader takes a folder in OCL_ICD_VENDORS, so it is shown a folder of links with the fix's changes. */
const char *mirror_edits(const struct loader_use *use, const struct fix *fix, struct survey_plan *plan)
{
    const char *folder = vendors_folder_of(use), *mirror, *name;
    const struct file_edit *edit;
    if (!fix->edits.count || !folder || make_private_folder(&mirror) != NULL)
        return NULL;
    struct list names = folder_names(folder);
    LIST_EACH (name, &names)
        if (symlink(absolute(path_join(folder, name)), path_join(mirror, name)) != 0)
            return mirror;
    LIST_EACH (edit, &fix->edits) {
        const char *path = path_join(mirror, path_leaf(edit->path));
        if (strcmp(path_folder(edit->path), path_folder(path_join(folder, "file"))) != 0)
            continue;
        unlink(path);
        if (edit->content)
            os_write_file(path, edit->content, strlen(edit->content), true);
    }
    list_append(&plan->variables, keep_format("OCL_ICD_VENDORS=%s", mirror));
    return mirror;
}

void remove_mirror(const char *folder)
{
    if (folder)
        remove_tree(folder);
}
