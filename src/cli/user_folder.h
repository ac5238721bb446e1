/* The files that `clutch add`, `disable` and `isolate` keep for this user. */
#ifndef CLUTCH_CLI_USER_FOLDER_H
#define CLUTCH_CLI_USER_FOLDER_H

#include "cli/common.h"

/* A driver's .icd file in the user's vendors folder. Its first line tells that it is ours to change. */
struct user_file {
    const char *name, *path;
    enum { ABSENT, ADDED, DISABLED, FOREIGN } state;
    const char *library; /* "" if none was added */
};

/* NULL without a home. */
const char *user_folder(void);
bool is_name_of_a_driver(const char *name);
/* These need a user's folder, and such a name. */
struct user_file user_file_read(const char *name);
const char *user_isolation_file(const char *name);

const char *user_file_content(bool is_disabled, const char *library);

#endif
