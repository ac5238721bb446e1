/* Remembers what walks of the stack have found, since the unwinder needs some microseconds for each.
 *
 * A walk's result follows from a few words of the stack, its *witnesses*: each frame's return address, and
 * the frame pointer of each function that has one, since such a frame may vary in size. Where the next
 * witness lies follows from the values of those before it. So the remembered walks form a tree, in which each
 * step names a word to read and has a branch for each value that was seen there. Nothing else is assumed, and
 * a word is read only if an earlier walk found it behind the same witnesses at the same addresses.
 *
 * All of this needs the places' lock. */
#ifndef CLUTCH_TOOLS_PLACE_STACKS_H
#define CLUTCH_TOOLS_PLACE_STACKS_H

#include "tools/place/place.h"

enum { STACK_MOST_FRAMES = 64 };

/* What was asked of a walk: two walks that differ here share nothing. */
struct stack_question {
    const void *base; /* the frame address of the function that starts the walk */
    const void *caller;
    unsigned options;
};

/* A frame as the unwinder sees it, at the moment of its call. */
struct stack_frame {
    uintptr_t return_address, stack_pointer, frame_pointer;
};

/* NULL if the stack is not one that was remembered. */
const struct place *stacks_recall_inlock(const struct stack_question *question);
/* `frames` are all that the walk saw, from the one at the question's `base` outwards. A stack whose witnesses
 * cannot be found, such as one with a signal's frame, is not remembered. */
void stacks_remember_inlock(const struct stack_question *question, const struct stack_frame *frames,
                            size_t count, const struct place *answer);

#endif
