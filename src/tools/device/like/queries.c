/* The answers to queries of platforms, devices and kernels: the real ones, or the profiles' where those are
 * smaller. The device keeps its name and vendor, since a program that sees "NVIDIA" may use inline PTX. */
#include "base/index.h"
#include "tools/device/like/like.h"

enum { LONGEST_ANSWER = 16 << 20 };

bool like_ask(const struct call *call, struct text *answer)
{
    uint64_t words[API_MOST_PARAMETERS + 1] = {0};
    size_t size = 0;
    memcpy(words, call->words, call->row->parameter_count * sizeof *words);
    words[CALL_POSITION(call, param_value_size)] = words[CALL_POSITION(call, param_value)] = 0;
    words[CALL_POSITION(call, param_value_size_ret)] = (uintptr_t)&size;
    if ((cl_int)call_run_own(call->slot, words, FIRST_TOOL_BELOW) || size > LONGEST_ANSWER ||
        !text_grow(answer, size))
        return false;
    words[CALL_POSITION(call, param_value_size)] = size;
    words[CALL_POSITION(call, param_value)] = (uintptr_t)answer->data;
    words[CALL_POSITION(call, param_value_size_ret)] = 0;
    if (size && (cl_int)call_run_own(call->slot, words, FIRST_TOOL_BELOW))
        return false;
    answer->data[answer->length = size] = '\0';
    return true;
}

void like_answer(struct call *call, const void *bytes, size_t size)
{
    void *room = CALL_POINTER(call, param_value);
    size_t *size_out = CALL_POINTER(call, param_value_size_ret);
    bool fits = !room || CALL_NUMBER(call, param_value_size) >= size;
    if (room && fits)
        memcpy(room, bytes, size);
    if (size_out && fits)
        *size_out = size;
    call_answer(call, fits ? CL_SUCCESS : CL_INVALID_VALUE, NULL);
}

void like_add_real_names(struct text *names, cl_device_id device)
{
    cl_name_version features[128];
    size_t size = 0;
    text_add_char(names, ' ');
    if (!BELOW(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size) && text_grow(names, size) &&
        !BELOW(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, size, names->data + names->length, NULL))
        names->length += strnlen(names->data + names->length, size);
    names->data[names->length] = '\0';
    if (BELOW(clGetDeviceInfo)(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof features, features, &size))
        size = 0;
    for (size_t i = 0; i < size / sizeof *features; i++)
        text_format(names, " %.*s", (int)sizeof features[i].name, features[i].name);
}

/* Versions */

static char *digits_of_version(char *text)
{
    return text + strcspn(text, "0123456789");
}

static unsigned real_version(cl_device_id device, cl_device_info name)
{
    char text[1024] = "";
    BELOW(clGetDeviceInfo)(device, name, sizeof text - 1, text, NULL);
    return api_version_number(digits_of_version(text));
}

/* A profile that has only OpenCL C 1.2 must not pass for a later version, which promises a later language. */
static unsigned least_version(void)
{
    unsigned language = like_language(),
             version = like_least.is_known[TRAIT_VERSION] ? (unsigned)like_least.values[TRAIT_VERSION] : 99;
    return language && language < 20 && version > 12 ? 12 : version;
}

/* OpenCL 2 promises much that 3.0 made optional. A device of 3.0 has all of it only if it gives its OpenCL C
 * version as 2.0 or later. */
unsigned like_lowered_version(cl_device_id device)
{
    unsigned version = least_version();
    bool has_all_of_2 = real_version(device, CL_DEVICE_OPENCL_C_VERSION) >= 20 &&
                        (!like_least.is_known[TRAIT_LANGUAGE] || like_least.values[TRAIT_LANGUAGE] >= 20);
    version = version >= 20 && version < 30 && !has_all_of_2 ? 12 : version;
    return version < real_version(device, CL_DEVICE_VERSION) ? version : 0;
}

static unsigned least_language(void)
{
    return like_least.is_known[TRAIT_LANGUAGE] ? (unsigned)like_least.values[TRAIT_LANGUAGE]
                                               : like_language();
}

static void lower_in_text(struct text *answer, unsigned version)
{
    char *digits = digits_of_version(answer->data);
    if (version && api_version_number(digits) > version) {
        digits[0] = (char)('0' + version / 10);
        digits[2] = (char)('0' + version % 10);
    }
}

static unsigned short_version(cl_version version)
{
    return CL_VERSION_MAJOR(version) * 10 + CL_VERSION_MINOR(version);
}

static void lower_in_number(struct text *answer, unsigned version)
{
    cl_version real = 0, lowered = CL_MAKE_VERSION(version / 10, version % 10, 0U);
    memcpy(&real, answer->data, sizeof real);
    if (version && short_version(real) > version)
        memcpy(answer->data, &lowered, sizeof lowered);
}

/* Lists */

static void keep_offered_words(struct text *answer)
{
    char *out = answer->data;
    for (char *word = answer->data, *next; *(word += strspn(word, " ")); word = next) {
        size_t length = strcspn(word, " ");
        next = word + length + (word[length] != '\0');
        word[length] = '\0';
        if (like_offers(word)) {
            if (out != answer->data)
                *out++ = ' ';
            out = (char *)memmove(out, word, length) + length;
        }
    }
    *out = '\0';
    answer->length = (size_t)(out - answer->data) + 1;
}

static bool is_offered(const cl_name_version *item)
{
    return like_offers(item->name);
}

static bool is_compiled(const cl_name_version *item)
{
    unsigned version = short_version(item->version);
    return !like_language() || version <= least_language() || (version >= 30 && version <= like_language());
}

static void keep_items(struct text *answer, bool (*is_kept)(const cl_name_version *item))
{
    size_t length = 0;
    for (size_t at = 0; at + sizeof(cl_name_version) <= answer->length; at += sizeof(cl_name_version)) {
        cl_name_version item;
        memcpy(&item, answer->data + at, sizeof item);
        item.name[sizeof item.name - 1] = '\0';
        if (is_kept(&item)) {
            memcpy(answer->data + length, &item, sizeof item);
            length += sizeof item;
        }
    }
    answer->length = length;
}

/* Programs keep the binaries of their kernels under the driver's version. One that was built for a profile
 * must not serve the real device or another profile, nor the other way round. */
static void mark_driver_version(struct text *answer)
{
    text_truncate(answer, strlen(answer->data));
    text_add(answer, " like");
    for (unsigned i = 0; i < like_choice.count; i++) {
        const struct profile *profile = &like_choice.profiles[i];
        uint64_t hash = hash_bytes(HASH_SEED, profile->values, sizeof profile->values);
        hash =
            profile->extensions ? hash_bytes(hash, profile->extensions, strlen(profile->extensions)) : hash;
        if (strchr(profile->name, ' ')) /* Some programs put this into a file's name. */
            text_format(answer, " %08x", (unsigned)hash);
        else
            text_format(answer, " %s", profile->name);
    }
    answer->length++;
}

/* Numbers */

/* Without an ability these queries answer 0, beside its own. */
static const struct {
    cl_device_info first, last;
    enum trait trait;
} dependents[] = {
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, TRAIT_FP64},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, TRAIT_FP64},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, TRAIT_FP16},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, TRAIT_FP16},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, TRAIT_IMAGES},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_DEPTH, TRAIT_IMAGES},
    {CL_DEVICE_MAX_SAMPLERS, CL_DEVICE_MAX_SAMPLERS, TRAIT_IMAGES},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, TRAIT_IMAGES},
    {CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_PACKET_SIZE, TRAIT_PIPES}};

static bool is_withheld(cl_device_info name)
{
    for (size_t i = 0; i < COUNT_OF(dependents); i++)
        if (name >= dependents[i].first && name <= dependents[i].last &&
            profile_lacks(&like_least, dependents[i].trait))
            return true;
    return false;
}

static uint64_t narrowed(enum trait trait, uint64_t real)
{
    const struct trait_row *row = &trait_rows[trait];
    uint64_t value = like_least.values[trait];
    if (trait == TRAIT_IS_GPU)
        return value && !(real & CL_DEVICE_TYPE_CUSTOM) ? (real & CL_DEVICE_TYPE_DEFAULT) | CL_DEVICE_TYPE_GPU
                                                        : real;
    switch (row->kind) {
    case KIND_ALIGNMENT: return value > real ? value : real;
    case KIND_ABILITY: return value ? real : 0;
    case KIND_BIT: return value ? real : real & ~(uint64_t)row->part;
    default: return value < real ? value : real;
    }
}

static void narrow_number(void *answer, size_t size, enum trait trait)
{
    uint32_t narrow;
    uint64_t wide;
    if (like_least.is_known[trait] && size == sizeof narrow) {
        memcpy(&narrow, answer, size);
        memcpy(answer, &(uint32_t){(uint32_t)narrowed(trait, narrow)}, size);
    } else if (like_least.is_known[trait] && size == sizeof wide) {
        memcpy(&wide, answer, size);
        memcpy(answer, &(uint64_t){narrowed(trait, wide)}, size);
    }
}

static void narrow_device_numbers(cl_device_info name, char *answer, size_t size)
{
    if (is_withheld(name))
        memset(answer, 0, size);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        size_t start = trait_rows[trait].part * sizeof(size_t);
        if (trait_rows[trait].query != name)
            continue;
        if (name != CL_DEVICE_MAX_WORK_ITEM_SIZES)
            narrow_number(answer, size, trait);
        else if (start < size)
            narrow_number(answer + start, sizeof(size_t), trait);
    }
    if (name == CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        narrow_number(answer, size, TRAIT_GROUP);
}

/* An answer whose size stays is changed where the driver has put it. */
static void answer_in_place(struct call *call, cl_uint name)
{
    char *answer = CALL_POINTER(call, param_value);
    const size_t *size = CALL_POINTER(call, param_value_size_ret);
    call_proceed(call);
    if (call->has_failed || !answer || *size > CALL_NUMBER(call, param_value_size))
        return;
    if (call->slot == SLOT_clGetDeviceInfo)
        narrow_device_numbers(name, answer, *size);
    else if (name == CL_KERNEL_WORK_GROUP_SIZE || name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        narrow_number(answer, *size, TRAIT_GROUP);
}

static bool is_rewritten(cl_uint name)
{
    switch (name) {
    case CL_PLATFORM_VERSION:
    case CL_PLATFORM_NUMERIC_VERSION:
    case CL_PLATFORM_EXTENSIONS:
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
    case CL_DEVICE_VERSION:
    case CL_DEVICE_NUMERIC_VERSION:
    case CL_DEVICE_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    case CL_DEVICE_OPENCL_C_VERSION:
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    case CL_DEVICE_OPENCL_C_FEATURES:
    case CL_DRIVER_VERSION: return true;
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION: return profile_lacks(&like_least, TRAIT_SPIRV);
    default: return false;
    }
}

static void rewrite_answer(cl_uint name, cl_device_id device, struct text *answer)
{
    switch (name) {
    case CL_PLATFORM_VERSION: lower_in_text(answer, least_version()); break;
    case CL_PLATFORM_NUMERIC_VERSION: lower_in_number(answer, least_version()); break;
    case CL_DEVICE_VERSION: lower_in_text(answer, like_lowered_version(device)); break;
    case CL_DEVICE_NUMERIC_VERSION: lower_in_number(answer, like_lowered_version(device)); break;
    case CL_DEVICE_OPENCL_C_VERSION: lower_in_text(answer, least_language()); break;
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: keep_items(answer, is_compiled); break;
    case CL_PLATFORM_EXTENSIONS:
    case CL_DEVICE_EXTENSIONS: keep_offered_words(answer); break;
    case CL_DRIVER_VERSION: mark_driver_version(answer); break;
    case CL_DEVICE_IL_VERSION: *answer->data = '\0', answer->length = 1; break;
    case CL_DEVICE_ILS_WITH_VERSION: answer->length = 0; break;
    default: keep_items(answer, is_offered); break;
    }
}

static void answer_anew(struct call *call, cl_uint name)
{
    struct text answer;
    text_init(&answer);
    if (like_ask(call, &answer)) {
        rewrite_answer(name, CALL_POINTER(call, device), &answer);
        like_answer(call, answer.data, answer.length);
    } else {
        call_proceed(call);
    }
    text_free(&answer);
}

/* Every device passes for a GPU, so a search for GPUs finds them all, and one for other types finds none. */
static bool find_as_gpu(struct call *call)
{
    const uint64_t others = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR,
                   type = CALL_NUMBER(call, device_type);
    cl_uint *count = call->slot == SLOT_clGetDeviceIDs ? CALL_POINTER(call, num_devices) : NULL;
    if (!like_least.values[TRAIT_IS_GPU] || !type || type >= 2 * CL_DEVICE_TYPE_CUSTOM)
        return false;
    if (!(type & ~others)) {
        if (count)
            *count = 0;
        call_answer(call, CL_DEVICE_NOT_FOUND, NULL);
        return true;
    }
    /* Not all drivers take a set of types. */
    CALL_SET(call, device_type, type & CL_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_ALL : type & ~others);
    call_proceed(call);
    return true;
}

bool like_answer_query(struct call *call)
{
    cl_uint name = (cl_uint)CALL_NUMBER(call, param_name);
    switch (call->slot) {
    case SLOT_clGetDeviceIDs:
    case SLOT_clCreateContextFromType: return find_as_gpu(call);
    case SLOT_clGetSupportedImageFormats:
        call_proceed(call);
        if (!call->has_failed && CALL_POINTER(call, num_image_formats) &&
            profile_lacks(&like_least, TRAIT_IMAGES))
            *(cl_uint *)CALL_POINTER(call, num_image_formats) = 0;
        return true;
    case SLOT_clGetPlatformInfo:
    case SLOT_clGetDeviceInfo:
    case SLOT_clGetKernelWorkGroupInfo:
        (is_rewritten(name) ? answer_anew : answer_in_place)(call, name);
        return true;
    default: return false;
    }
}
