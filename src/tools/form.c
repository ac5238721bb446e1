#include "tools/form.h"

#include "base/keep.h"

#define SPELL(...) #__VA_ARGS__
#define SPELL_NAMES(...) API_INVOKE(SPELL, API_ARGUMENTS(__VA_ARGS__))
const char form_parameter_names[] = {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    SPELL_NAMES(__VA_ARGS__) "\0"
#include "api/functions.h"
    "                                " /* for put_short to read into */
};

static uint16_t parameters_of_kinds(const struct api_row *row, enum api_kind first, enum api_kind end)
{
    unsigned bits = 0;
    for (unsigned i = 0; i < row->parameter_count; i++)
        bits |= (unsigned)(row->kinds[i] >= first && row->kinds[i] < end) << i;
    return (uint16_t)bits;
}

const struct form *forms_prepare(void)
{
    struct form *forms = keep_bytes(API_SLOT_COUNT * sizeof *forms);
    const char *names = form_parameter_names;
    for (unsigned slot = 0; forms && slot < API_SLOT_COUNT; slot++, names++) {
        struct form *form = &forms[slot];
        form->objects = parameters_of_kinds(&api_rows[slot], ARG_PLATFORM, ARG_SVM);
        form->inputs = parameters_of_kinds(&api_rows[slot], ARG_PLATFORM, ARG_FIRST_OUTPUT);
        form->outputs = parameters_of_kinds(&api_rows[slot], ARG_FIRST_OUTPUT, ARG_ERRCODE);
        form->name = api_name(slot);
        form->name_length = (uint16_t)strlen(form->name);
        for (struct name_place *place = form->places; *names; place++) {
            names += strspn(names, ", ");
            *place =
                (struct name_place){(uint16_t)(names - form_parameter_names), (uint16_t)strcspn(names, ", ")};
            names += place->length;
        }
    }
    return forms;
}
