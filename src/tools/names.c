#include "tools/names.h"

/* Found by offset, as in api.c, to save a relocation for each. */
static const struct constant_names {
#define X(name, kind) char of_##name[sizeof #name];
#include "tools/constants.h"
} constant_names = {
#define X(name, kind) #name,
#include "tools/constants.h"
};

static const struct constant {
    uint16_t value, name;
    uint8_t kind;
} constants[] = {
#define X(name, kind) {name, offsetof(struct constant_names, of_##name), ARG_##kind},
#include "tools/constants.h"
};

static const struct constant *find(uint64_t value)
{
    size_t low = 0, high = COUNT_OF(constants);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (constants[middle].value == value)
            return &constants[middle];
        if (constants[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

void names_add_enum(struct text *out, uint64_t value)
{
    const struct constant *constant = find(value);
    if (constant)
        text_add(out, (const char *)&constant_names + constant->name);
    else
        text_add_hex(out, value);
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

void names_add_bits(struct text *out, enum api_kind kind, uint64_t bits)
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
