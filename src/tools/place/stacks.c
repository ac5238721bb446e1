#include "tools/place/stacks.h"

/* The table is emptied when it is half full, so memory is bounded however many stacks there are. */
enum { STEP_BITS = 14, STEPS = 1 << STEP_BITS, MOST_WITNESSES = 2 * STACK_MOST_FRAMES, QUESTION_STEPS = 3 };

/* One reaches a step from its parent, by finding `value` at the parent's witness. */
static struct step {
    const struct step *parent; /* NULL in a free entry */
    uintptr_t value;
    const uintptr_t *witness;
    const struct place *answer; /* in the last step of a walk, which has no witness */
} steps[STEPS];
static size_t step_count;

/* A witness may lie in another function's frame beside memory that the sanitizer has fenced off. */
__attribute__((no_sanitize("address"))) static uintptr_t read_word(const uintptr_t *word)
{
    return *word;
}

static struct step *step_after(const struct step *parent, uintptr_t value, bool adds)
{
    if (!parent)
        return NULL;
    size_t at =
        (size_t)((((uint64_t)(uintptr_t)parent << 16) ^ value) * 0x9E3779B97F4A7C15U >> (64 - STEP_BITS));
    for (; steps[at].parent; at = (at + 1) % STEPS)
        if (steps[at].parent == parent && steps[at].value == value)
            return &steps[at];
    if (!adds)
        return NULL;
    step_count++;
    steps[at] = (struct step){.parent = parent, .value = value};
    return &steps[at];
}

static struct step *first_step(const struct stack_question *question, bool adds)
{
    static const struct step root;
    struct step *step = step_after(&root, (uintptr_t)question->base, adds);
    return step_after(step_after(step, question->options, adds), (uintptr_t)question->caller, adds);
}

const struct place *stacks_recall_inlock(const struct stack_question *question)
{
    const struct step *step = first_step(question, false);
    while (step && step->witness)
        step = step_after(step, read_word(step->witness), false);
    return step ? step->answer : NULL;
}

/* A frame pointer points at the caller's, which is followed by the return address. */
static bool has_frame_pointer(const struct stack_frame *frame)
{
    const uintptr_t *record = (const uintptr_t *)frame->frame_pointer;
    return frame->frame_pointer >= frame->stack_pointer && frame->frame_pointer % sizeof *record == 0 &&
           frame->frame_pointer <= frame[1].stack_pointer - 2 * sizeof *record &&
           read_word(record + 1) == frame[1].return_address;
}

/* The function that changed the register has saved its value: in its own record, or else among the first
 * words that it pushed. */
static const uintptr_t *saved_frame_pointer(const struct stack_frame *frames, const struct stack_frame *owner)
{
    const struct stack_frame *saver = owner - 1;
    while (saver > frames && saver->frame_pointer == owner->frame_pointer)
        saver--;
    if (has_frame_pointer(saver))
        return (const uintptr_t *)saver->frame_pointer;
    for (const uintptr_t *word = (const uintptr_t *)saver[1].stack_pointer - 1;
         (uintptr_t)word >= saver->stack_pointer; word--)
        if (read_word(word) == owner->frame_pointer)
            return word;
    return NULL;
}

/* Gives their number, or 0 if one is not to be found. */
static size_t find_witnesses(const struct stack_frame *frames, size_t frame_count,
                             const uintptr_t **witnesses)
{
    enum { LARGEST_FRAME = 8 << 20 };
    size_t count = 0;
    /* The frame beyond the outermost has the return address 0, which is stored nowhere. */
    for (const struct stack_frame *frame = frames;
         frame + 1 < frames + frame_count && frame[1].return_address; frame++) {
        if (frame[1].stack_pointer - frame->stack_pointer - 1 >= LARGEST_FRAME)
            return 0;
        const bool has_pointer = has_frame_pointer(frame);
        if (has_pointer && frame > frames) {
            const uintptr_t *saved = witnesses[count++] = saved_frame_pointer(frames, frame);
            if (!saved || read_word(saved) != frame->frame_pointer)
                return 0;
        }
        witnesses[count] = has_pointer ? (const uintptr_t *)frame->frame_pointer + 1
                                       : (const uintptr_t *)frame[1].stack_pointer - 1;
        if (read_word(witnesses[count++]) != frame[1].return_address)
            return 0;
    }
    return count;
}

void stacks_remember_inlock(const struct stack_question *question, const struct stack_frame *frames,
                            size_t count, const struct place *answer)
{
    const uintptr_t *witnesses[MOST_WITNESSES];
    const size_t witness_count = answer ? find_witnesses(frames, count, witnesses) : 0;
    if (!witness_count)
        return;
    if (step_count + QUESTION_STEPS + witness_count > STEPS / 2) {
        memset(steps, 0, sizeof steps);
        step_count = 0;
    }
    struct step *step = first_step(question, true);
    for (size_t i = 0; i < witness_count; i++) {
        /* The branches of a step are values of one word, so a walk that would read another is left out. */
        if (step->answer || (step->witness && step->witness != witnesses[i]))
            return;
        step->witness = witnesses[i];
        step = step_after(step, read_word(witnesses[i]), true);
    }
    if (!step->witness)
        step->answer = answer;
}
