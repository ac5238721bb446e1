#include "tools/report/names.h"

#include <stdlib.h>

static const struct constant {
    const char *name;
    uint16_t value;
    uint8_t kind;
} constants[] =
    {
#define X(name, kind) {#name, name, ARG_##kind},
#include "tools/report/constants.h"
},
  extension_constants[] = {
#define X(name, value, kind) {#name, value, ARG_##kind},
#include "api/extension_constants.h"
};

static int compare(const void *value, const void *constant)
{
    uint64_t wanted = *(const uint64_t *)value, found = ((const struct constant *)constant)->value;
    return (wanted > found) - (wanted < found);
}

static const struct constant *find_in_core(uint64_t value)
{
    return bsearch(&value, constants, COUNT_OF(constants), sizeof *constants, compare);
}

static const struct constant *find(uint64_t value)
{
    const struct constant *constant = find_in_core(value);
    return constant ? constant
                    : bsearch(&value, extension_constants, COUNT_OF(extension_constants), sizeof *constants,
                              compare);
}

const char *names_of_enum(uint64_t value)
{
    const struct constant *constant = find_in_core(value);
    return constant ? constant->name : NULL;
}

enum api_kind names_value_kind(uint64_t name)
{
    const struct constant *constant = find(name);
    return constant ? constant->kind : ARG_NONE;
}

#define BIT(kind, name)         \
    {                           \
        ARG_##kind, name, #name \
    }

static const struct {
    uint8_t kind;
    uint32_t bits;
    const char *name;
} bit_names[] = {
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_ALL),
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_DEFAULT),
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_CPU),
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_GPU),
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_ACCELERATOR),
    BIT(DEVICE_TYPE, CL_DEVICE_TYPE_CUSTOM),
    BIT(MEM_FLAGS, CL_MEM_READ_WRITE),
    BIT(MEM_FLAGS, CL_MEM_WRITE_ONLY),
    BIT(MEM_FLAGS, CL_MEM_READ_ONLY),
    BIT(MEM_FLAGS, CL_MEM_USE_HOST_PTR),
    BIT(MEM_FLAGS, CL_MEM_ALLOC_HOST_PTR),
    BIT(MEM_FLAGS, CL_MEM_COPY_HOST_PTR),
    BIT(MEM_FLAGS, CL_MEM_HOST_WRITE_ONLY),
    BIT(MEM_FLAGS, CL_MEM_HOST_READ_ONLY),
    BIT(MEM_FLAGS, CL_MEM_HOST_NO_ACCESS),
    BIT(MEM_FLAGS, CL_MEM_SVM_FINE_GRAIN_BUFFER),
    BIT(MEM_FLAGS, CL_MEM_SVM_ATOMICS),
    BIT(MEM_FLAGS, CL_MEM_KERNEL_READ_AND_WRITE),
    BIT(MAP_FLAGS, CL_MAP_READ),
    BIT(MAP_FLAGS, CL_MAP_WRITE),
    BIT(MAP_FLAGS, CL_MAP_WRITE_INVALIDATE_REGION),
    BIT(QUEUE_FLAGS, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    BIT(QUEUE_FLAGS, CL_QUEUE_PROFILING_ENABLE),
    BIT(QUEUE_FLAGS, CL_QUEUE_ON_DEVICE),
    BIT(QUEUE_FLAGS, CL_QUEUE_ON_DEVICE_DEFAULT),
    BIT(MIGRATION_FLAGS, CL_MIGRATE_MEM_OBJECT_HOST),
    BIT(MIGRATION_FLAGS, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
};

static void add_bits(struct text *out, enum api_kind kind, uint64_t bits)
{
    if (!bits)
        text_add_char(out, '0');
    for (size_t i = 0; bits && i < COUNT_OF(bit_names); i++) {
        if (bit_names[i].kind != kind || (bits & bit_names[i].bits) != bit_names[i].bits)
            continue;
        bits &= ~(uint64_t)bit_names[i].bits;
        text_add(out, bit_names[i].name);
        text_add(out, bits ? "|" : "");
    }
    if (bits)
        text_add_hex(out, bits);
}

static void add_execution_status(struct text *out, cl_int status)
{
    static const char *const names[] = {"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"};
    if (status >= 0 && status <= CL_QUEUED)
        text_add(out, names[status]);
    else if (api_status_is_named(status))
        text_add(out, api_status_name(status));
    else
        text_add_signed(out, status);
}

void names_add_value(struct text *out, enum api_kind kind, uint64_t value)
{
    const struct constant *constant = kind == ARG_ENUM ? find(value) : NULL;
    switch (kind) {
    case ARG_UNSIGNED: text_add_unsigned(out, value); break;
    case ARG_SIGNED: text_add_signed(out, (cl_int)value); break;
    case ARG_BOOL:
    case ARG_BLOCKING: text_add(out, value ? "CL_TRUE" : "CL_FALSE"); break;
    case ARG_HEX:
    case ARG_ENUM: constant ? text_add(out, constant->name) : text_add_hex(out, value); break;
    case ARG_EXECUTION_STATUS: add_execution_status(out, (cl_int)value); break;
    default: add_bits(out, kind, value);
    }
}
