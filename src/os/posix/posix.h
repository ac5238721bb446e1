/* What each Unix adds to, or takes from, the code that they share. */
#ifndef CLUTCH_OS_POSIX_H
#define CLUTCH_OS_POSIX_H

#include "os/os.h"

#include <sys/types.h>

char **posix_environment(void);

/* As fork, but where the system allows, without the host's fork handlers, SIGCHLD or wait()
 * noticing. Wait for the child with `posix_wait_flags`. */
pid_t posix_fork_unnoticed(void);
extern const int posix_wait_flags;
/* In a child: has it killed if its parent dies, and closes all descriptors above 2. */
void posix_detach_child(void);
void posix_close_descriptors_one_by_one(void);

bool posix_read_memory_through_pipe(void *copy, const void *address, size_t size);

#endif
