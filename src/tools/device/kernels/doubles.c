#include "tools/device/kernels/doubles.h"

#include "tools/model/accesses.h"
#include "tools/model/signature.h"

#include <stdio.h>
#include <stdlib.h>

static const char no_memory[] = "there was no memory for the checker";

struct setting {
    struct setting *next;
    cl_uint name;
    size_t size;
    unsigned char value[];
};

/* The model's lock guards these lists. Only a setting ever leaves one. */
struct kernel {
    struct description *descriptions;
    struct kernel_double *doubles;
    struct setting *settings;
    unsigned setting_count; /* of all that were ever made */
};

static struct kernel *kernel_of(const struct object *object)
{
    return object && object->kind == ARG_KERNEL ? object->state[TOOL_kernels] : NULL;
}

static void free_kernel(struct kernel *kernel, bool may_release)
{
    if (!kernel)
        return;
    for (struct description *description; (description = kernel->descriptions); free(description)) {
        kernel->descriptions = description->next;
        rewriting_unpin(description->rewriting);
    }
    for (struct kernel_double *twin; (twin = kernel->doubles); free(twin)) {
        kernel->doubles = twin->next;
        if (twin->handle && may_release)
            BELOW(clReleaseKernel)(twin->handle);
    }
    for (struct setting *setting; (setting = kernel->settings); free(setting))
        kernel->settings = setting->next;
    free(kernel);
}

void doubles_retire(struct object *object)
{
    objects_lock();
    struct kernel *kernel = kernel_of(object);
    object->state[TOOL_kernels] = NULL;
    objects_unlock();
    free_kernel(kernel, true);
}

void doubles_forget(struct object *object)
{
    free_kernel(kernel_of(object), false);
}

static void add_setting_inlock(struct kernel *kernel, cl_uint name, size_t size, const void *value)
{
    struct setting **link = &kernel->settings, *setting = malloc(sizeof *setting + size);
    while (*link && (*link)->name != name)
        link = &(*link)->next;
    if (!setting)
        return;
    *setting = (struct setting){*link ? (*link)->next : NULL, name, size};
    if (size)
        memcpy(setting->value, value, size);
    free(*link);
    *link = setting;
    kernel->setting_count++;
}

void doubles_note_setting(const struct call *call)
{
    const void *value = CALL_POINTER(call, param_value);
    objects_lock();
    if (kernel_of(call->objects[0]))
        add_setting_inlock(kernel_of(call->objects[0]), (cl_uint)CALL_NUMBER(call, param_name),
                           value ? (size_t)CALL_NUMBER(call, param_value_size) : 0, value);
    objects_unlock();
}

static void translate(const struct rewritten_parameter *from, struct parameter *to)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {[KIND_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                                             [KIND_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
                                                             [KIND_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT,
                                                             [KIND_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
                                                             [KIND_PIPE] = CL_KERNEL_ARG_ADDRESS_GLOBAL};
    bool has_space = from->kind < COUNT_OF(spaces) && spaces[from->kind];
    snprintf(to->name, sizeof to->name, "%s", from->name);
    snprintf(to->type, sizeof to->type, "%s", from->type);
    to->space = has_space ? spaces[from->kind] : CL_KERNEL_ARG_ADDRESS_PRIVATE;
    to->access = from->kind != KIND_IMAGE       ? CL_KERNEL_ARG_ACCESS_NONE
                 : from->allowed == SITE_READS  ? CL_KERNEL_ARG_ACCESS_READ_ONLY
                 : from->allowed == SITE_WRITES ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                : CL_KERNEL_ARG_ACCESS_READ_WRITE;
    to->is_pipe = from->kind == KIND_PIPE;
    to->size = from->kind == KIND_PRIVATE ? (size_t)from->size : 0;
    to->element_size = parameter_is_pointer(from) ? (size_t)from->size : 0;
}

static void teach_model(struct object *object, const struct rewritten_kernel *kernel)
{
    struct parameter *parameters = calloc(kernel->parameter_count + 1, sizeof *parameters);
    if (!parameters)
        return;
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        const struct rewritten_parameter *from = &kernel->parameters[i];
        translate(from, &parameters[i]);
        parameters[i].is_use_known = !(kernel->traits & (TRAIT_SEARCHES | TRAIT_HIDES_ACCESSES));
        unsigned access = parameters[i].is_use_known ? from->access : from->allowed;
        parameters[i].use =
            (access & SITE_READS ? ACCESS_READS : 0) | (access & SITE_WRITES ? ACCESS_WRITES : 0);
    }
    signature_teach(object, parameters, kernel->parameter_count);
    free(parameters);
}

void doubles_meet(struct object *object, const struct object *cloned_from)
{
    struct kernel *kernel = object->state[TOOL_kernels] = calloc(1, sizeof *kernel);
    objects_lock();
    for (const struct setting *setting = kernel && kernel_of(cloned_from) ? kernel_of(cloned_from)->settings
                                                                          : NULL;
         setting; setting = setting->next)
        add_setting_inlock(kernel, setting->name, setting->size, setting->value);
    objects_unlock();

    struct rewriting *rewriting = programs_rewriting(object, NULL);
    struct rewritten_kernel *rewritten = rewriting_kernel(rewriting, object->name);
    if (rewritten && !atomic_exchange(&rewritten->is_taught, true))
        teach_model(object, rewritten);
    rewriting_unpin(rewriting);
}

static const struct description *find_description(const struct kernel *kernel, cl_device_id device)
{
    objects_lock();
    const struct description *description = kernel->descriptions;
    while (description && description->device != device)
        description = description->next;
    objects_unlock();
    return description;
}

static const struct description *add_description(struct object *object, cl_device_id device)
{
    struct rewriting *rewriting = programs_rewriting(object, device);
    struct description *description = rewriting ? calloc(1, sizeof *description) : NULL;
    if (!description) {
        rewriting_unpin(rewriting);
        return NULL;
    }
    cl_uint count = 0;
    BELOW(clGetKernelInfo)(object->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    BELOW(clGetKernelWorkGroupInfo)
    (object->handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &description->largest_group, NULL);
    description->device = device;
    description->rewriting = rewriting;
    description->kernel = rewriting_kernel(rewriting, object->name);
    if (description->kernel && description->kernel->parameter_count != count)
        description->kernel = NULL;
    char name[256] = "";
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    description->is_on_llvmpipe = strstr(name, "llvmpipe") != NULL;
    objects_lock();
    description->next = kernel_of(object)->descriptions;
    kernel_of(object)->descriptions = description;
    objects_unlock();
    return description;
}

const struct description *doubles_describe(struct object *object, cl_device_id device, const char **why_not)
{
    if (!kernel_of(object)) {
        *why_not = "the kernel was made where the checker could not see it";
        return NULL;
    }
    const struct description *description = find_description(kernel_of(object), device);
    description = description ? description : add_description(object, device);
    *why_not = !description                      ? no_memory
               : description->rewriting->why_not ? description->rewriting->why_not
               : !description->kernel ? "clang finds another kernel in the source than the driver does"
                                      : description->kernel->why_not;
    return *why_not ? NULL : description;
}

static struct kernel_double *add_double(struct object *object, cl_device_id device,
                                        const struct variant *variant)
{
    const struct twin *twin = programs_twin(object, device, variant);
    struct kernel_double *made = twin ? calloc(1, sizeof *made) : NULL;
    if (!made)
        return NULL;
    made->twin = twin;
    made->wanted = *variant;
    made->handle = twin->program ? BELOW(clCreateKernel)(twin->program, object->name, NULL) : NULL;
    made->is_taken = true;
    objects_lock();
    made->next = kernel_of(object)->doubles;
    kernel_of(object)->doubles = made;
    objects_unlock();
    return made;
}

/* The program may not change a kernel's settings while it launches it, so they need no lock here. */
static bool give_settings(const struct kernel *kernel, struct kernel_double *taken)
{
    if (taken->settings_given == kernel->setting_count)
        return true;
    for (const struct setting *setting = kernel->settings; setting; setting = setting->next)
        if (BELOW(clSetKernelExecInfo)(taken->handle, setting->name, setting->size, setting->value) !=
            CL_SUCCESS)
            return false;
    taken->settings_given = kernel->setting_count;
    return true;
}

struct kernel_double *doubles_take(struct object *object, cl_device_id device, const struct variant *variant,
                                   const char **why_not)
{
    objects_lock();
    struct kernel_double *taken = kernel_of(object)->doubles;
    while (taken && (taken->twin->device != device || !variants_are_equal(&taken->wanted, variant) ||
                     atomic_exchange(&taken->is_taken, true)))
        taken = taken->next;
    objects_unlock();
    taken = taken ? taken : add_double(object, device, variant);
    if (taken && taken->handle && give_settings(kernel_of(object), taken))
        return taken;
    *why_not = !taken                  ? no_memory
               : !taken->twin->program ? taken->twin->why_not
                                       : "the driver refused its checked form";
    if (taken)
        taken->is_taken = false;
    return NULL;
}
