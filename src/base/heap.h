/* The C library's heap, with a way around it for the exit.
 *
 * A signal handler may call exit while its thread is inside malloc, and another malloc would then wait for
 * ever. So whatever writes the log's last lines takes its memory here. */
#ifndef CLUTCH_BASE_HEAP_H
#define CLUTCH_BASE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Like malloc and free. */
void *heap_take(size_t size);
void heap_give_back(void *memory);

/* While this is on, nothing is freed, and memory comes from a fixed reserve for as long as that lasts. */
void heap_avoid(bool is_on);

#endif
