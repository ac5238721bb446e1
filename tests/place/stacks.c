/* Reaches one call by many ways, again and again, and compares each place with what the C compiler's unwinder
 * says of the same stack. Frames of variable size bring different ways to the same stack address, with the
 * words of an earlier way still lying in their unused room. */
#include "tools/place/frames.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

#define KEPT_APART __attribute__((noinline))

static unsigned checks, mistakes;
static volatile unsigned sink;

struct truth {
    const char *caller, *addresses[PLACE_MOST_FRAMES];
    size_t count;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct truth *truth = data;
    const char *address = (const char *)_Unwind_GetIP(context);
    if (address && (truth->count || address == truth->caller))
        truth->addresses[truth->count++] = address - 1;
    return truth->count < PLACE_MOST_FRAMES ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

KEPT_APART static void call(void)
{
    struct truth truth = {.caller = __builtin_return_address(0)};
    const struct place *place = place_here(truth.caller);
    _Unwind_Backtrace(visit, &truth);
    bool is_right = place && place->count >= 2 && place->count <= truth.count;
    for (size_t i = 0; is_right && i < place->count; i++)
        is_right = place->frames[i]->address == truth.addresses[i];
    checks++;
    mistakes += !is_right;
}

KEPT_APART static void fixed(void)
{
    call();
    sink += 1;
}

KEPT_APART static void variable(size_t size)
{
    char *volatile room = alloca(size);
    fixed();
    sink += room != NULL;
}

KEPT_APART static void deeper(unsigned levels, size_t size) /* NOLINT(misc-no-recursion) */
{
    if (levels)
        deeper(levels - 1, size);
    else
        variable(size);
    sink += 2;
}

static void *take_all_ways(void *unused)
{
    for (unsigned round = 0; round < 3; round++) {
        for (size_t size = 16; size < 2000; size += 16) {
            deeper(12, 16);
            variable(size);
            deeper(round, size);
        }
        fixed();
        fixed();
    }
    return unused;
}

static void handle(int number)
{
    (void)number;
    fixed();
    sink += 3;
}

int main(void)
{
    pthread_t thread;
    place_start();
    take_all_ways(NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
    for (unsigned round = 0; round < 3; round++) {
        raise(SIGUSR1);
        pthread_create(&thread, NULL, take_all_ways, NULL);
        pthread_join(thread, NULL);
    }
    printf("%u wrong of %u\n", mistakes, checks);
    return 0;
}
