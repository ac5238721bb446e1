/* Where the loader's own file is. */
#ifndef CLUTCH_DISCOVER_HOME_H
#define CLUTCH_DISCOVER_HOME_H

/* These give NULL if it cannot be told. */
const char *home_file(void);
const char *home_folder(void);

/* For the command, which runs discovery on behalf of a library. */
void home_pretend(const char *file);

#endif
