#include "tools/rules/inquiry.h"

#include "base/span.h"
#include "tools/model/signature.h"
#include "tools/report/names.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

cl_int broken(struct inquiry *q, cl_int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&q->cause->message, format, arguments);
    va_end(arguments);
    return status;
}

const char *phrase(struct inquiry *q, const char *format, ...)
{
    char *room = q->phrases[q->next_phrase++ % PHRASES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(room, sizeof *q->phrases, format, arguments);
    va_end(arguments);
    return room;
}

/* Frees `text`. */
static const char *phrase_of_text(struct inquiry *q, struct text *text)
{
    const char *copy = phrase(q, "%s", text->data);
    text_free(text);
    return copy;
}

const char *name_of(struct inquiry *q, const struct object *object)
{
    struct text text;
    text_init(&text);
    object_add_name(&text, object);
    return phrase_of_text(q, &text);
}

const char *name_of_value(struct inquiry *q, enum api_kind kind, uint64_t value)
{
    struct text text;
    text_init(&text);
    names_add_value(&text, kind, value);
    return phrase_of_text(q, &text);
}

const char *name_of_device(struct inquiry *q, cl_device_id device)
{
    char name[200] = "";
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    return *name ? phrase(q, "device \"%s\"", name) : "the device";
}

const char *name_of_argument(struct inquiry *q, unsigned index)
{
    struct text text;
    text_init(&text);
    signature_add_argument(&text, q->kernel, index);
    return phrase_of_text(q, &text);
}

const char *name_of_sizes(struct inquiry *q, const size_t *sizes, unsigned count)
{
    struct text text;
    text_init(&text);
    for (unsigned i = 0; i < count; i++)
        text_format(&text, "%s%zu", i ? " x " : "", sizes[i]);
    return phrase_of_text(q, &text);
}

const char *parameter_name(const struct inquiry *q, unsigned position)
{
    return api_parameter_name(q->call->row->names[position]);
}

struct object *held(struct object *object, enum api_kind kind)
{
    return object_is_usable(object, kind) && object->references ? object : NULL;
}

bool is_image(const struct object *memory)
{
    return memory && memory->mem.type >= CL_MEM_OBJECT_IMAGE2D &&
           memory->mem.type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

unsigned devices_of_context(const struct inquiry *q, cl_device_id devices[MOST_DEVICES])
{
    size_t size = 0, room = MOST_DEVICES * sizeof(cl_device_id);
    bool is_known = q->context && BELOW(clGetContextInfo)(q->context->handle, CL_CONTEXT_DEVICES, room,
                                                          devices, &size) == CL_SUCCESS;
    return is_known && size <= room ? (unsigned)(size / sizeof(cl_device_id)) : 0;
}

unsigned devices_of_call(const struct inquiry *q, cl_device_id devices[MOST_DEVICES])
{
    devices[0] = q->device;
    return q->device ? 1 : devices_of_context(q, devices);
}

bool ask_device(cl_device_id device, cl_device_info name, number *answer)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (!device || BELOW(clGetDeviceInfo)(device, name, sizeof value, &value, &size) != CL_SUCCESS)
        return false;
    *answer = size == sizeof value.narrow ? value.narrow : value.wide;
    return true;
}

bool ask_limit(const struct inquiry *q, cl_device_info name, number *largest)
{
    cl_device_id devices[MOST_DEVICES];
    unsigned count = devices_of_call(q, devices);
    *largest = 0;
    for (unsigned i = 0; i < count; i++) {
        number answer;
        if (!ask_device(devices[i], name, &answer))
            return false;
        *largest = answer > *largest ? answer : *largest;
    }
    return count > 0;
}

bool devices_lack(const struct inquiry *q, cl_device_info name)
{
    number largest;
    return ask_limit(q, name, &largest) && !largest;
}

bool devices_lack_extension(const struct inquiry *q, const char *extension)
{
    enum { LONGEST_LIST = 64 * 1024 };
    cl_device_id devices[MOST_DEVICES];
    unsigned count = devices_of_call(q, devices);
    char *list = calloc(LONGEST_LIST + 1, 1);
    bool is_lacking = list && count;
    for (unsigned i = 0; i < count && is_lacking; i++)
        is_lacking = !BELOW(clGetDeviceInfo)(devices[i], CL_DEVICE_EXTENSIONS, LONGEST_LIST, list, NULL) &&
                     !has_word(list, extension);
    free(list);
    return is_lacking;
}

void (*rules_compare_profiles)(const struct need *need, struct shortfall *shortfall);

const char *whose(struct inquiry *q, struct need need, number *limit)
{
    if (rules_compare_profiles)
        rules_compare_profiles(&need, &q->shortfall);
    if (q->shortfall.strictest && limit)
        *limit = q->shortfall.limit;
    return q->shortfall.strictest ? q->shortfall.strictest : "the device";
}

bool is_refused_with(const struct inquiry *q, cl_int status)
{
    return q->is_before ? rules_compare_profiles != NULL : q->status == status;
}

bool read_triple(const struct inquiry *q, unsigned position, size_t triple[3])
{
    const void *pointer = call_pointer(q->call, position);
    return pointer && os_read_memory(triple, pointer, 3 * sizeof *triple);
}

number sum(number a, number b)
{
    return __builtin_add_overflow(a, b, &a) ? ULLONG_MAX : a;
}

number product(number a, number b)
{
    return __builtin_mul_overflow(a, b, &a) ? ULLONG_MAX : a;
}

unsigned read_properties(const struct inquiry *q, struct property *properties, unsigned room)
{
    const void *wide = call_pointer(q->call, call_position_of_kind(q->call, ARG_PROPERTIES));
    const void *list =
        wide ? wide : call_pointer(q->call, call_position_of_kind(q->call, ARG_WORD_PROPERTIES));
    size_t size = wide ? sizeof(cl_properties) : sizeof(intptr_t), count = 0;
    while (count < room && peek_number(list, 2 * count, size, &properties[count].name) &&
           properties[count].name && peek_number(list, 2 * count + 1, size, &properties[count].value)) {
        /* An extension's value may be a list of its own, whose end only that extension knows. */
        if (!names_of_enum(properties[count++].name))
            break;
    }
    return (unsigned)count;
}
