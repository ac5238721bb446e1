/* The two halves of the answer, once every function's body has been rewritten. */
#ifndef CLUTCH_REWRITE_TWINS_H
#define CLUTCH_REWRITE_TWINS_H

#include "rewrite/survey.h"

/* Adds the OpenCL C that holds every kernel's twin. */
void twins_add_source(struct text *out, const struct node *root);
/* Writes the records of kernels, variables and sites. */
void twins_describe(void);

/* What holds for a kernel together with all that it calls. */
unsigned twins_traits(const struct function *kernel);

#endif
