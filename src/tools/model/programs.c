#include "tools/model/programs.h"

#include "base/index.h"
#include "tools/model/signature.h"

#include <stdlib.h>

struct recipe *recipe_of(const struct object *object)
{
    const struct object *program = object && object->kind == ARG_KERNEL ? object->parent : object;
    objects_lock();
    struct recipe *recipe = program && program->kind == ARG_PROGRAM ? program->program.recipe : NULL;
    if (recipe)
        recipe->pins++;
    objects_unlock();
    return recipe;
}

/* NOLINTNEXTLINE(misc-no-recursion): it is as deep as the program has linked libraries of libraries. */
void recipe_unpin(struct recipe *recipe)
{
    if (!recipe || --recipe->pins)
        return;
    for (size_t i = 0; i < recipe->input_count; i++) {
        recipe_unpin(recipe->inputs[i].recipe);
        free(recipe->inputs[i].name);
    }
    recipe_unpin(recipe->owner_of_content);
    free(recipe->inputs);
    free(recipe);
}

/* The text, which is the content or the options, is kept right behind the recipe. */
static struct recipe *new_recipe(const char *text, size_t length)
{
    struct recipe *recipe = calloc(1, sizeof *recipe + length + 1);
    if (recipe) {
        recipe->content = recipe->options = "";
        recipe->pins = 1;
        memcpy(recipe + 1, text, length);
    }
    return recipe;
}

static enum recipe_origin add_content(struct text *content, const struct call *call)
{
    const char *const *strings = CALL_POINTER(call, strings), *const *binaries = CALL_POINTER(call, binaries);
    const char *il = CALL_POINTER(call, il), *names = CALL_POINTER(call, kernel_names);
    const size_t *lengths = CALL_POINTER(call, lengths);
    for (size_t i = 0; strings && i < CALL_NUMBER(call, count); i++)
        text_add_bytes(content, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    if (binaries && lengths && binaries[0])
        text_add_bytes(content, binaries[0], lengths[0]);
    if (il)
        text_add_bytes(content, il, (size_t)CALL_NUMBER(call, length));
    if (names)
        text_add(content, names);
    return strings ? FROM_SOURCE : il ? FROM_IL : names ? FROM_BUILT_IN_KERNELS : FROM_BINARY;
}

static struct recipe *recipe_of_creation(const struct call *call)
{
    struct text content;
    text_init(&content);
    enum recipe_origin origin = add_content(&content, call);
    struct recipe *recipe = content.failed ? NULL : new_recipe(content.data, content.length);
    if (recipe) {
        recipe->origin = origin;
        recipe->content = (const char *)(recipe + 1);
        recipe->length = content.length;
        recipe->hash = recipe->content_hash = hash_bytes(HASH_SEED, content.data, content.length);
    }
    text_free(&content);
    return recipe;
}

/* Gives a hash of them. */
static uint64_t add_inputs(struct recipe *recipe, const struct call *call)
{
    unsigned position = call_position_of_kind(call, ARG_PROGRAMS);
    const cl_program *handles = call_pointer(call, position);
    const char *const *names = CALL_POINTER(call, header_include_names);
    size_t count = handles ? (size_t)call->words[position - 1] : 0;
    uint64_t hash = HASH_SEED;
    recipe->inputs = count ? calloc(count, sizeof *recipe->inputs) : NULL;
    for (size_t i = 0; recipe->inputs && i < count; i++) {
        struct object *program = objects_find(handles[i]);
        struct recipe_input *input = &recipe->inputs[recipe->input_count++];
        *input = (struct recipe_input){recipe_of(program), names && names[i] ? strdup(names[i]) : NULL};
        object_unpin(program);
        if (input->recipe)
            hash = hash_bytes(hash, &input->recipe->hash, sizeof hash);
        hash = hash_string(hash, input->name ? input->name : "");
    }
    return hash;
}

struct recipe *recipe_of_build(const struct call *call)
{
    const char *options = CALL_POINTER(call, options) ? CALL_POINTER(call, options) : "";
    struct recipe *before = recipe_of(CALL_OBJECT(call, program));
    struct recipe *recipe = before || !CALL_HAS(call, program) ? new_recipe(options, strlen(options)) : NULL;
    if (recipe) {
        uint64_t of_inputs = add_inputs(recipe, call);
        recipe->options = (const char *)(recipe + 1);
        recipe->origin = before ? before->origin : FROM_OTHER_PROGRAMS;
        recipe->step = !before                               ? STEP_LINKED
                       : call->slot == SLOT_clCompileProgram ? STEP_COMPILED
                                                             : STEP_BUILT;
        recipe->content_hash = before ? before->content_hash : of_inputs;
        recipe->hash = hash_string(hash_bytes(of_inputs, &recipe->content_hash, sizeof of_inputs), options);
    }
    if (recipe && before) {
        recipe->content = before->content;
        recipe->length = before->length;
        recipe->owner_of_content = before->owner_of_content ? before->owner_of_content : before;
        recipe->owner_of_content->pins++;
    }
    recipe_unpin(before);
    return recipe;
}

void program_describe(const struct call *call, struct object *program)
{
    program->program.was_built = call_does(call, DOES_BUILD) || CALL_HAS(call, kernel_names);
    if (tools_need(NEEDS_RECIPES))
        program->program.recipe =
            call_does(call, DOES_BUILD) ? recipe_of_build(call) : recipe_of_creation(call);
}

/* A build that the driver refuses leaves the program as it was. */
void program_note_build(const struct call *call, struct object *program)
{
    program->program.was_built = true;
    if (call->has_failed && call->status != CL_BUILD_PROGRAM_FAILURE &&
        call->status != CL_COMPILE_PROGRAM_FAILURE)
        return;
    struct recipe *recipe = tools_need(NEEDS_RECIPES) ? recipe_of_build(call) : NULL;
    objects_lock();
    program->program.builds++;
    recipe_unpin(program->program.recipe);
    program->program.recipe = recipe;
    objects_unlock();
}
