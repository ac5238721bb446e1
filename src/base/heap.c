#include "base/heap.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

/* Its pages cost nothing until they are used. */
static max_align_t reserve[(1 << 20) / sizeof(max_align_t)];
static atomic_size_t used;
static atomic_bool is_avoided;

void *heap_take(size_t size)
{
    const size_t room = sizeof reserve / sizeof *reserve, count = size / sizeof *reserve + 1;
    size_t first = is_avoided && count <= room && used < room ? atomic_fetch_add(&used, count) : room;
    return first + count <= room ? &reserve[first] : malloc(size);
}

void heap_give_back(void *memory)
{
    if (!is_avoided && (uintptr_t)memory - (uintptr_t)reserve >= sizeof reserve)
        free(memory);
}

void heap_avoid(bool is_on)
{
    is_avoided = is_on;
}
