#include "cli/user_folder.h"

#include "config/settings.h"
#include "discover/icd_text.h"

#include <errno.h>

static const char added_mark[] = "# Added by `clutch add`.\n", disabled_mark[] = ICD_DISABLED_MARK "\n";
/* A disabled file keeps the library that had been added, as a comment. */
static const char library_comment[] = "# library: ";

const char *user_folder(void)
{
    struct entries ignored = {0};
    settings_read(&ignored);
    return settings_user_vendors();
}

bool is_name_of_a_driver(const char *name)
{
    return *name && *name != '.' && path_is_bare(name);
}

struct user_file user_file_read(const char *name)
{
    struct user_file file = {name, path_join(user_folder(), keep_format("%s.icd", name)), FOREIGN, ""};
    struct text content;
    text_init(&content);
    int error = os_read_file(file.path, ICD_LARGEST_FILE, &content);
    const char *text = keep_text(&content), *rest = strchr(text, '\n');
    if (error == ENOENT) {
        file.state = ABSENT;
    } else if (rest && (starts_with(text, added_mark) || starts_with(text, disabled_mark))) {
        file.state = starts_with(text, added_mark) ? ADDED : DISABLED;
        rest += 1 + (starts_with(rest + 1, library_comment) ? strlen(library_comment) : 0);
        file.library = keep_span(rest, strcspn(rest, "\n"));
    }
    return file;
}

const char *user_isolation_file(const char *name)
{
    return user_folder() ? path_join(settings_isolation_folder(), name) : NULL;
}

const char *user_file_content(bool is_disabled, const char *library)
{
    return !is_disabled ? keep_format("%s%s\n", added_mark, library)
           : *library   ? keep_format("%s%s%s\n", disabled_mark, library_comment, library)
                        : disabled_mark;
}
