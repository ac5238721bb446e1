/* What each Unix adds to, or takes from, the code that they share. */
#ifndef CLUTCH_OS_POSIX_H
#define CLUTCH_OS_POSIX_H

#include "os/os.h"

#include <sys/types.h>

char **posix_environment(void);

/* As fork, but where the system allows, without the host's fork handlers, SIGCHLD or wait() noticing. Unlike
 * fork, it then repairs none of the C library's locks. Wait for the child with `posix_wait_flags`. */
pid_t posix_fork_unnoticed(void);
extern const bool posix_can_try_in_copy;
/* Gives the addresses that the threads of a child are waiting on, as a thread does for a lock. */
size_t posix_awaited_addresses(pid_t child, uintptr_t *addresses, size_t room);
/* Has the C library use stdout and stderr without their locks. */
void posix_unlock_streams(void);
extern const int posix_wait_flags;
/* In a child: has it killed if its parent dies, and closes all descriptors above 2. */
void posix_detach_child(void);
void posix_close_descriptors_one_by_one(void);

bool posix_read_memory_through_pipe(void *copy, const void *address, size_t size);

#endif
