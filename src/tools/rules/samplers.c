/* Rules for samplers. */
#include "tools/rules/inquiry.h"

/* An argument of clCreateSampler, or the same setting in a list of properties. */
static number setting(const struct inquiry *q, number argument, uint64_t name, number otherwise)
{
    struct property properties[16];
    unsigned count =
        IS(clCreateSamplerWithProperties) ? read_properties(q, properties, COUNT_OF(properties)) : 0;
    for (unsigned i = 0; i < count; i++)
        if (properties[i].name == name)
            return properties[i].value;
    return IS(clCreateSampler) ? argument : otherwise;
}

static cl_int sampler_mode(struct inquiry *q)
{
    number addressing = setting(q, NUMBER(addressing_mode), CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP);
    number filter = setting(q, NUMBER(filter_mode), CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST);
    if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT)
        return broken(q, CL_INVALID_VALUE, "the addressing mode is %s, and not one such as CL_ADDRESS_CLAMP",
                      name_of_value(q, ARG_ENUM, addressing));
    if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
        return broken(q, CL_INVALID_VALUE,
                      "the filter mode is %s, and not CL_FILTER_NEAREST or CL_FILTER_LINEAR",
                      name_of_value(q, ARG_ENUM, filter));
    /* Such a sampler may be made; it is its use that is undefined. */
    if (q->status == CL_INVALID_VALUE && addressing >= CL_ADDRESS_REPEAT &&
        !setting(q, NUMBER(normalized_coords), CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE))
        return broken(q, CL_INVALID_VALUE, "%s needs normalized coordinates",
                      name_of_value(q, ARG_ENUM, addressing));
    return CL_SUCCESS;
}

const struct rule sampler_rules[] = {RULE("sampler-mode", sampler_mode), END_OF_RULES};
