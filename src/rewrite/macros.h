/* The macros that the driver's compiler defines by itself, as far as a source's conditions test them.
 *
 * The tool keeps *facts* about them for each device: words with semicolons between them. The rewriter gets
 * new facts by asking: it gives the tool a program whose kernels exist only under certain conditions, and the
 * names of those that do exist are the facts. So nothing has to run on the device.
 *
 * Asking costs a build. A name that does not look like a compiler's own is therefore guessed to be undefined.
 * The twins' source checks every fact and guess again, so a wrong one leaves no twin and does no harm. */
#ifndef CLUTCH_REWRITE_MACROS_H
#define CLUTCH_REWRITE_MACROS_H

#include "rewrite/front.h"

void macros_begin(const char *facts, bool may_guess);
/* Takes in the names that a source, or the -D among options, test or define. */
void macros_read_source(const char *source);
void macros_read_options(const struct list *options);

/* If facts are lacking for what has been read, writes the record `ask` and its program, and gives true. */
bool macros_ask(void);
/* Adds the -D and -U that give clang the driver's macros. */
void macros_add_arguments(struct list *arguments);
/* Adds what makes the parser read the driver's version of the language. */
void macros_add_language(struct list *arguments);
/* Adds the lines that leave out every twin if the driver disagrees. An #error would do too, but some drivers
 * print it. True if any is a guess. */
bool macros_add_assertions(struct text *source);

#endif
