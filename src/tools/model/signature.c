#include "tools/model/signature.h"

#include "tools/model/accesses.h"
#include "tools/model/programs.h"

#include <stdlib.h>

enum { MOST_DEVICES = 64, MOST_PARAMETERS = 4096 };

#define ASK_ARGUMENT(name, room, answer) \
    (BELOW(clGetKernelArgInfo)(kernel, index, name, room, answer, NULL) == CL_SUCCESS)

/* "float4*" points to elements of 16 bytes. It gives 0 for a type of the program's own. */
static size_t element_size(const char *type)
{
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"char", 1},  {"short", 2}, {"half", 2},  {"int", 4},
                 {"float", 4}, {"long", 8},  {"double", 8}};
    type += *type == 'u';
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char *end;
        if (strncmp(type, types[i].name, strlen(types[i].name)) != 0)
            continue;
        size_t width = strtoul(type + strlen(types[i].name), &end, 10);
        if (*end == '*')
            return types[i].size * (width == 0 ? 1 : width == 3 ? 4 : width);
    }
    return 0;
}

static bool ask(cl_kernel kernel, unsigned index, struct parameter *parameter)
{
    cl_kernel_arg_type_qualifier qualifiers = 0;
    *parameter = (struct parameter){.access = CL_KERNEL_ARG_ACCESS_NONE};
    if (!ASK_ARGUMENT(CL_KERNEL_ARG_NAME, sizeof parameter->name - 1, parameter->name) ||
        !ASK_ARGUMENT(CL_KERNEL_ARG_TYPE_NAME, sizeof parameter->type - 1, parameter->type) ||
        !ASK_ARGUMENT(CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof parameter->space, &parameter->space))
        return false;
    (void)ASK_ARGUMENT(CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof parameter->access, &parameter->access);
    parameter->is_pipe = ASK_ARGUMENT(CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers) &&
                         qualifiers & CL_KERNEL_ARG_TYPE_PIPE;
    bool only_reads = qualifiers & CL_KERNEL_ARG_TYPE_CONST ||
                      parameter->space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                      parameter->access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    parameter->use = only_reads                                             ? ACCESS_READS
                     : parameter->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? ACCESS_WRITES
                                                                            : ACCESS_READS | ACCESS_WRITES;
    parameter->element_size = element_size(parameter->type);
    return *parameter->name && *parameter->type;
}

/* The source, or with a device the build options; to be freed. */
static char *program_text(cl_program program, cl_device_id device)
{
    size_t size = 0;
    char *text = NULL;
    for (int round = 0; round < 2; round++) {
        cl_int status = device ? BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_OPTIONS, size,
                                                              text, &size)
                               : BELOW(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, size, text, &size);
        if (status != CL_SUCCESS || (!text && !(text = calloc(size + 1, 1)))) {
            free(text);
            return NULL;
        }
    }
    return text;
}

static cl_device_id built_device(cl_program program)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++) {
        cl_build_status state = CL_BUILD_NONE;
        BELOW(clGetProgramBuildInfo)
        (program, devices[i], CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
        if (state == CL_BUILD_SUCCESS)
            return devices[i];
    }
    return NULL;
}

static cl_program build_twin(const struct object *program)
{
    /* The compiler has given its warnings once already, and some print them. */
    static const char added[] = " -cl-kernel-arg-info -w";
    /* Some drivers tell nothing of a program that only its kernels keep alive, so a recipe is preferred. */
    struct recipe *recipe = recipe_of(program);
    cl_device_id device = built_device(program->handle);
    char *asked_source = device && !recipe ? program_text(program->handle, NULL) : NULL;
    char *asked_options = asked_source ? program_text(program->handle, device) : NULL;
    const char *source = recipe ? recipe->content : asked_source,
               *given = recipe ? recipe->options : asked_options;
    struct text options;
    text_init(&options);
    text_format(&options, "%s%s", given ? given : "", added);
    cl_program twin = given && *source
                          ? BELOW(clCreateProgramWithSource)(program->context->handle, 1, &source, NULL, NULL)
                          : NULL;
    if (twin && BELOW(clBuildProgram)(twin, device != NULL, device ? &device : NULL, options.data, NULL,
                                      NULL) != CL_SUCCESS) {
        BELOW(clReleaseProgram)(twin);
        twin = NULL;
    }
    text_free(&options);
    free(asked_source);
    free(asked_options);
    recipe_unpin(recipe);
    return twin;
}

static struct signature *new_signature(const char *name, unsigned count)
{
    size_t size = sizeof(struct signature) + count * sizeof(struct parameter);
    struct signature *signature = calloc(1, size + strlen(name) + 1);
    if (signature) {
        signature->kernel = memcpy((char *)signature + size, name, strlen(name) + 1);
        signature->count = count;
    }
    return signature;
}

/* A newer one hides those of its name. */
static void publish(struct object *program, struct signature *signature)
{
    if (!signature)
        return;
    objects_lock();
    signature->build = program->program.builds;
    signature->next = program->program.signatures;
    program->program.signatures = signature;
    objects_unlock();
}

static struct signature *ask_all(cl_kernel kernel, const char *name)
{
    cl_uint count = 0;
    BELOW(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct signature *signature = new_signature(name, count < MOST_PARAMETERS ? count : 0);
    for (unsigned i = 0; signature && i < signature->count; i++)
        if (!ask(kernel, i, &signature->parameters[i]))
            signature->count = 0;
    if (signature)
        signature->is_final = signature->count == count;
    return signature;
}

static const struct signature *find(const struct object *program, const char *name)
{
    objects_lock();
    const struct signature *signature = program->program.signatures;
    while (signature && (signature->build != program->program.builds || strcmp(signature->kernel, name) != 0))
        signature = signature->next;
    objects_unlock();
    return signature;
}

static void learn_from_twin(struct object *program)
{
    cl_program twin = build_twin(program);
    cl_uint count = 0;
    if (!twin)
        return;
    BELOW(clCreateKernelsInProgram)(twin, 0, NULL, &count);
    cl_kernel *kernels = count ? calloc(count, sizeof(cl_kernel)) : NULL;
    if (kernels && BELOW(clCreateKernelsInProgram)(twin, count, kernels, NULL) == CL_SUCCESS) {
        for (cl_uint i = 0; i < count; i++) {
            char name[1024] = "";
            BELOW(clGetKernelInfo)(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
            const struct signature *known = find(program, name);
            if (!known || !known->is_final)
                publish(program, ask_all(kernels[i], name));
            BELOW(clReleaseKernel)(kernels[i]);
        }
    }
    free(kernels);
    BELOW(clReleaseProgram)(twin);
}

/* A signature without a name records that the twin has been tried. */
static const struct signature *learn(struct object *kernel, struct object *program, bool may_build)
{
    if (!find(program, kernel->name) && object_is_usable(kernel, ARG_KERNEL))
        publish(program, ask_all(kernel->handle, kernel->name));
    const struct signature *known = find(program, kernel->name);
    if ((known && known->is_final) || !may_build || program->made_by != SLOT_clCreateProgramWithSource ||
        !object_is_usable(program, ARG_PROGRAM) || !program->context || find(program, ""))
        return known;
    learn_from_twin(program);
    publish(program, new_signature("", 0));
    return find(program, kernel->name);
}

const struct signature *signature_of(struct object *kernel, bool may_build)
{
    static const struct signature unknown;
    struct object *program = kernel->parent;
    if (!program || program->kind != ARG_PROGRAM || !kernel->name)
        return &unknown;
    objects_lock();
    const struct signature *known = kernel->kernel.signature, *newest = program->program.signatures;
    bool is_current = known && known->is_final && kernel->kernel.newest_signature == newest;
    objects_unlock();
    if (is_current)
        return known;
    known = learn(kernel, program, may_build);
    objects_lock();
    kernel->kernel.signature = known;
    kernel->kernel.newest_signature = newest;
    objects_unlock();
    return known ? known : &unknown;
}

void signature_teach(struct object *kernel, const struct parameter *parameters, unsigned count)
{
    struct object *program = kernel->parent;
    struct signature *signature =
        program && program->kind == ARG_PROGRAM && kernel->name ? new_signature(kernel->name, count) : NULL;
    if (!signature)
        return;
    if (count)
        memcpy(signature->parameters, parameters, count * sizeof *parameters);
    signature->is_final = true;
    publish(program, signature);
}

bool signature_parameter(struct object *kernel, unsigned index, bool may_build, struct parameter *parameter)
{
    const struct signature *signature = signature_of(kernel, may_build);
    if (index < signature->count)
        *parameter = signature->parameters[index];
    return index < signature->count;
}

void signature_add_argument(struct text *out, struct object *kernel, unsigned index)
{
    struct parameter parameter;
    text_format(out, "argument %u of %s", index, kernel->name ? kernel->name : "the kernel");
    if (!signature_parameter(kernel, index, true, &parameter))
        return;
    const char *space = !strchr(parameter.type, '*')                        ? ""
                        : parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? "local "
                        : parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
                                                                            : "global ";
    text_format(out, ", `%s%s %s`,", space, parameter.type, parameter.name);
}

void signature_forget(struct object *program)
{
    for (struct signature *signature; (signature = program->program.signatures); free(signature))
        program->program.signatures = signature->next;
}
