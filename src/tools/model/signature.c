#include "tools/model/signature.h"

#include <stdlib.h>

enum { MOST_DEVICES = 64 };

/* What a second build told of each kernel of a program. It hangs from the program's record. */
struct signatures {
    size_t count;
    struct entry {
        char kernel[128];
        unsigned index;
        struct parameter parameter;
    } entries[];
};

#define ASK_ARGUMENT(name, room, answer) \
    (BELOW(clGetKernelArgInfo)(kernel, index, name, room, answer, NULL) == CL_SUCCESS)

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
    return *parameter->name && *parameter->type;
}

/* The source, or with a device the build options; to be freed. `spare` bytes follow it. */
static char *program_text(cl_program program, cl_device_id device, size_t spare)
{
    size_t size = 0;
    char *text = NULL;
    for (int round = 0; round < 2; round++) {
        cl_int status = device ? BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_OPTIONS, size,
                                                              text, &size)
                               : BELOW(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, size, text, &size);
        if (status != CL_SUCCESS || (!text && !(text = calloc(size + spare + 1, 1)))) {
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
    cl_device_id device = built_device(program->handle);
    char *source = device ? program_text(program->handle, NULL, 0) : NULL;
    char *options = source && *source ? program_text(program->handle, device, sizeof added) : NULL;
    cl_program twin = NULL;
    if (options) {
        memcpy(options + strlen(options), added, sizeof added);
        twin =
            BELOW(clCreateProgramWithSource)(program->context->handle, 1, (const char **)&source, NULL, NULL);
    }
    if (twin && BELOW(clBuildProgram)(twin, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        BELOW(clReleaseProgram)(twin);
        twin = NULL;
    }
    free(source);
    free(options);
    return twin;
}

static struct signatures *add_kernel(struct signatures *known, cl_kernel kernel)
{
    char name[1024] = "";
    cl_uint count = 0;
    BELOW(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    BELOW(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    struct signatures *grown =
        realloc(known, sizeof *known + (known->count + count) * sizeof *known->entries);
    for (unsigned i = 0; grown && i < count; i++) {
        struct entry *entry = &grown->entries[grown->count];
        memcpy(entry->kernel, name, sizeof entry->kernel - 1);
        entry->kernel[sizeof entry->kernel - 1] = '\0';
        entry->index = i;
        grown->count += ask(kernel, i, &entry->parameter);
    }
    return grown ? grown : known;
}

static struct signatures *learn(const struct object *program)
{
    struct signatures *known = calloc(1, sizeof *known);
    cl_program twin = known ? build_twin(program) : NULL;
    if (!twin)
        return known;
    cl_uint count = 0;
    BELOW(clCreateKernelsInProgram)(twin, 0, NULL, &count);
    cl_kernel *kernels = count ? calloc(count, sizeof(cl_kernel)) : NULL;
    if (kernels && BELOW(clCreateKernelsInProgram)(twin, count, kernels, NULL) == CL_SUCCESS) {
        for (cl_uint i = 0; i < count; i++) {
            known = add_kernel(known, kernels[i]);
            BELOW(clReleaseKernel)(kernels[i]);
        }
    }
    free(kernels);
    BELOW(clReleaseProgram)(twin);
    return known;
}

static const struct signatures *signatures_of(struct object *program, bool may_build)
{
    objects_lock();
    struct signatures *known = program->state[TOOL_causes];
    objects_unlock();
    if (known || !may_build || program->made_by != SLOT_clCreateProgramWithSource ||
        !object_is_usable(program, ARG_PROGRAM) || !program->context)
        return known;
    struct signatures *learnt = learn(program);
    objects_lock();
    if (!program->state[TOOL_causes])
        program->state[TOOL_causes] = learnt;
    known = program->state[TOOL_causes];
    objects_unlock();
    if (known != learnt) /* another thread was quicker */
        free(learnt);
    return known;
}

bool signature_parameter(struct object *kernel, unsigned index, bool may_build, struct parameter *parameter)
{
    if (object_is_usable(kernel, ARG_KERNEL) && ask(kernel->handle, index, parameter))
        return true;
    const struct signatures *known =
        kernel->parent && kernel->name ? signatures_of(kernel->parent, may_build) : NULL;
    for (size_t i = 0; known && i < known->count; i++) {
        if (known->entries[i].index == index && strcmp(known->entries[i].kernel, kernel->name) == 0) {
            *parameter = known->entries[i].parameter;
            return true;
        }
    }
    return false;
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
    free(program->state[TOOL_causes]);
}
