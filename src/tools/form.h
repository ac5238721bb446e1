/* What the tracer works out once about each function, so that a call looks at no parameter in vain. */
#ifndef CLUTCH_TOOLS_FORM_H
#define CLUTCH_TOOLS_FORM_H

#include "dispatch/dispatch.h"

struct form {
    const char *name;
    uint16_t name_length;
    uint16_t objects, inputs, outputs; /* a bit for each such parameter; objects are inputs too */
    struct name_place {
        uint16_t start, length; /* in `form_parameter_names` */
    } places[API_MOST_PARAMETERS];
};

/* Each function's, as "first, second, third". Any of them may be given to put_short. */
HIDDEN extern const char form_parameter_names[];

/* One for each slot, or NULL without memory. */
const struct form *forms_prepare(void);

/* Takes the lowest bit out of `parameters`, and gives its number. */
static inline unsigned form_take_next(unsigned *parameters)
{
    unsigned number = (unsigned)__builtin_ctz(*parameters);
    *parameters &= *parameters - 1;
    return number;
}

#endif
