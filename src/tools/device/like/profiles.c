#include "tools/device/like/profiles.h"

#include <stdlib.h>

const struct trait_row trait_rows[TRAIT_COUNT] = {
#define TRAIT(name, kind, query, part, label, label_position, amd_label, word) \
    {KIND_##kind, CL_DEVICE_##query, part, label_position, "CL_DEVICE_" #query, label, amd_label, word},
#include "tools/device/like/traits.h"
};

void profile_free(struct profile *profile)
{
    free(profile->extensions);
    free(profile->features);
    *profile = (struct profile){0};
}

bool profile_lacks(const struct profile *profile, enum trait trait)
{
    return profile->is_known[trait] && !profile->values[trait];
}

static bool is_below(const struct profile *profile, enum trait trait, uint64_t value)
{
    return profile->is_known[trait] && profile->values[trait] < value;
}

/* A device of OpenCL 3.0 gives 1.2 as its OpenCL C version unless it has all of 2.0, and compiles 3.0. */
unsigned profile_newest_language(const struct profile *profile)
{
    if (profile->is_known[TRAIT_VERSION] && profile->values[TRAIT_VERSION] >= 30)
        return (unsigned)profile->values[TRAIT_VERSION];
    enum trait trait = profile->is_known[TRAIT_LANGUAGE] ? TRAIT_LANGUAGE : TRAIT_VERSION;
    return (unsigned)profile->values[trait];
}

static bool offers_feature(const struct profile *profile, const char *name)
{
    unsigned language = profile_newest_language(profile);
    if (profile->features)
        return has_word(profile->features, name);
    if (strcmp(name, "__opencl_c_3d_image_writes") == 0)
        return !profile->extensions || has_word(profile->extensions, "cl_khr_3d_image_writes");
    return !language || language >= 20 ||
           has_word("__opencl_c_images __opencl_c_int64 __opencl_c_fp64", name);
}

bool profile_offers(const struct profile *profile, const char *name)
{
    if (!*name || (strstr(name, "fp64") && profile_lacks(profile, TRAIT_FP64)) ||
        (strstr(name, "fp16") && profile_lacks(profile, TRAIT_FP16)) ||
        (strstr(name, "image") && profile_lacks(profile, TRAIT_IMAGES)))
        return false;
    if (starts_with(name, "__opencl_c_"))
        return offers_feature(profile, name);
    /* cl_khr_icd tells how the driver is loaded, and nothing about the device. */
    return !profile->extensions || has_word(profile->extensions, name) || strcmp(name, "cl_khr_icd") == 0;
}

static void assume(struct profile *profile, enum trait trait, bool is_there)
{
    profile->values[trait] = profile->is_known[trait] ? profile->values[trait] : is_there;
    profile->is_known[trait] = true;
}

void profile_complete(struct profile *profile)
{
    static const enum trait of_opencl_2[] = {TRAIT_SVM, TRAIT_SVM_FINE, TRAIT_SVM_SYSTEM, TRAIT_SVM_ATOMICS,
                                             TRAIT_PIPES};
    static const enum trait of_opencl_c_2[] = {TRAIT_GENERIC_POINTERS, TRAIT_UNEVEN_GROUPS,
                                               TRAIT_GROUP_FUNCTIONS, TRAIT_READ_WRITE_IMAGES};
    unsigned language = profile_newest_language(profile);
    for (size_t i = 0; is_below(profile, TRAIT_VERSION, 20) && i < COUNT_OF(of_opencl_2); i++)
        assume(profile, of_opencl_2[i], false);
    for (size_t i = 0; language && language < 20 && i < COUNT_OF(of_opencl_c_2); i++)
        assume(profile, of_opencl_c_2[i], false);
    if (!profile->extensions)
        return;
    /* The list decides, since some drivers describe the arithmetic of a type that they do not offer. */
    profile->is_known[TRAIT_FP64] = profile->is_known[TRAIT_FP16] = false;
    assume(profile, TRAIT_FP64, has_word(profile->extensions, "cl_khr_fp64"));
    assume(profile, TRAIT_FP16, has_word(profile->extensions, "cl_khr_fp16"));
    if (is_below(profile, TRAIT_VERSION, 21))
        assume(profile, TRAIT_SPIRV, has_word(profile->extensions, "cl_khr_il_program"));
    if (is_below(profile, TRAIT_VERSION, 21) && !strstr(profile->extensions, "_subgroups"))
        assume(profile, TRAIT_SUB_GROUPS, false);
}

void profile_narrow(struct profile *least, const struct profile *other)
{
    for (unsigned i = 0; i < TRAIT_COUNT; i++) {
        bool takes_larger = trait_rows[i].kind == KIND_ALIGNMENT || i == TRAIT_IS_GPU;
        bool is_stricter =
            takes_larger ? other->values[i] > least->values[i] : other->values[i] < least->values[i];
        if (other->is_known[i] && (is_stricter || !least->is_known[i]))
            least->values[i] = other->values[i];
        least->is_known[i] |= other->is_known[i];
    }
}
