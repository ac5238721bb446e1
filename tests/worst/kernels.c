/* Programs and kernels. There is no compiler: a program has those kernels of the table below that its source
 * declares as `void NAME(`. The tests' sources say the same in OpenCL C, for real drivers. */
#include "driver.h"

enum kind { OUTPUT, INPUT, LOCAL, IMAGE, SAMPLER, WORD, WIDE };

struct kernel_code {
    const char *name;
    void (*run)(const struct argument *arguments, size_t item);
    cl_uint count;
    struct {
        enum kind kind;
        const char *type, *name;
    } parameters[MOST_ARGUMENTS];
};

struct _cl_program {
    struct head head;
    char *source, options[256];
    cl_build_status state;
};

struct _cl_kernel {
    struct head head;
    const struct kernel_code *code;
    struct argument arguments[MOST_ARGUMENTS];
};

#define WORDS(index) ((cl_uint *)arguments[index].pointer)
#define REALS(index) ((cl_float *)arguments[index].pointer)

static void paint(const struct argument *arguments, size_t item)
{
    REALS(0)[arguments[1].wide + (cl_long)item] = 1;
}

static void mirror(const struct argument *arguments, size_t item)
{
    WORDS(1)[item] = WORDS(0)[item];
}

static void blend(const struct argument *arguments, size_t item)
{
    WORDS(0)[item] = WORDS(0)[item] * 31 + WORDS(1)[item % arguments[2].number];
}

static void stir(const struct argument *arguments, size_t item)
{
    WORDS(0)[item] = WORDS(0)[item] * 3 + arguments[2].number;
}

static void scale(const struct argument *arguments, size_t item)
{
    REALS(0)[item] *= arguments[1].real;
}

static void sample(const struct argument *arguments, size_t item)
{
    (void)item;
    memcpy(arguments[2].pointer, arguments[0].pointer, arguments[0].memory->pixel);
}

static const struct kernel_code codes[] = {
    {"paint", paint, 2, {{OUTPUT, "float*", "canvas"}, {WIDE, "long", "from"}}},
    {"mirror", mirror, 2, {{INPUT, "int*", "in"}, {OUTPUT, "int*", "out"}}},
    {"blend", blend, 3, {{OUTPUT, "uint*", "sum"}, {INPUT, "uint*", "terms"}, {WORD, "uint", "count"}}},
    {"stir", stir, 3, {{OUTPUT, "uint*", "data"}, {LOCAL, "uint*", "tile"}, {WORD, "uint", "salt"}}},
    {"scale", scale, 2, {{OUTPUT, "float*", "samples"}, {WORD, "float", "gain"}}},
    {"tiled", NULL, 1, {{LOCAL, "int*", "tile"}}},
    {"sample",
     sample,
     3,
     {{IMAGE, "image2d_t", "picture"}, {SAMPLER, "sampler_t", "how"}, {OUTPUT, "float4*", "out"}}},
};
static const struct kernel_code *const codes_end = codes + sizeof codes / sizeof *codes;

/* How many parameters the source gives the kernel; 0 if it lacks the kernel. */
static cl_uint declared_count(cl_program program, const struct kernel_code *code)
{
    char start[64];
    snprintf(start, sizeof start, "void %s(", code->name);
    const char *text = strstr(program->source, start);
    cl_uint count = text != NULL;
    for (; text && *text && *text != ')'; text++)
        count += *text == ',';
    return count;
}

static void clear_program(void *program)
{
    free(((cl_program)program)->source);
}

static cl_program CL_API_CALL create_program(cl_context context, cl_uint count, const char **strings,
                                             const size_t *lengths, cl_int *status)
{
    cl_program program = make(sizeof *program, context, clear_program, status);
    size_t size;
    FILE *source = open_memstream(&program->source, &size);
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? lengths[i] : strlen(strings[i]), source);
    fclose(source);
    program->state = CL_BUILD_NONE;
    return program;
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, api_program_notify notify, void *data)
{
    (void)count, (void)devices;
    snprintf(program->options, sizeof program->options, "%s", options ? options : "");
    program->state = CL_BUILD_SUCCESS;
    for (const struct kernel_code *code = codes; code < codes_end; code++)
        if (declared_count(program, code) && declared_count(program, code) != code->count)
            program->state = CL_BUILD_ERROR;
    if (notify)
        notify(program, data);
    return program->state == CL_BUILD_SUCCESS ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int CL_API_CALL describe_program(cl_program program, QUERY)
{
    switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(cl_uint, program->head.references);
    case CL_PROGRAM_CONTEXT: return ANSWER(void *, program->head.owner);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(cl_uint, 1);
    case CL_PROGRAM_DEVICES: return ANSWER(void *, &the_device);
    case CL_PROGRAM_SOURCE: return ANSWER_TEXT(program->source);
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(cl_build_status, program->state);
    case CL_PROGRAM_BUILD_OPTIONS: return ANSWER_TEXT(program->options);
    case CL_PROGRAM_BUILD_LOG: return ANSWER_TEXT("");
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL describe_build(cl_program program, cl_device_id device, QUERY)
{
    (void)device;
    return describe_program(program, query, room, out, size_out);
}

static cl_kernel CL_API_CALL create_kernel(cl_program program, const char *name, cl_int *status)
{
    if (program->state != CL_BUILD_SUCCESS)
        return api_no_object(CL_INVALID_PROGRAM_EXECUTABLE, status);
    for (const struct kernel_code *code = codes; code < codes_end; code++)
        if (strcmp(name, code->name) == 0 && declared_count(program, code)) {
            cl_kernel kernel = make(sizeof *kernel, program, NULL, status);
            kernel->code = code;
            return kernel;
        }
    return api_no_object(CL_INVALID_KERNEL_NAME, status);
}

static cl_int CL_API_CALL create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    cl_uint found = 0;
    for (const struct kernel_code *code = codes; code < codes_end; code++)
        if (declared_count(program, code) && found++ < room && kernels)
            kernels[found - 1] = create_kernel(program, code->name, NULL);
    if (count)
        *count = found;
    return CL_SUCCESS;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *status)
{
    cl_kernel clone = make(sizeof *clone, original->head.owner, NULL, status);
    clone->code = original->code;
    memcpy(clone->arguments, original->arguments, sizeof clone->arguments);
    return clone;
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (index >= kernel->code->count)
        return CL_INVALID_ARG_INDEX;
    const enum kind kind = kernel->code->parameters[index].kind;
    if (kind != LOCAL && size != (kind == WORD ? 4 : kind == WIDE ? 8 : sizeof(void *)))
        return CL_INVALID_ARG_SIZE;
    if (kind == LOCAL ? value != NULL : kind > LOCAL && !value)
        return CL_INVALID_ARG_VALUE;
    struct argument argument = {.is_set = true};
    if (value)
        memcpy(&argument.wide, value, size);
    if (kind <= IMAGE && argument.pointer) {
        argument.memory = argument.pointer;
        argument.pointer = argument.memory->bytes;
    }
    kernel->arguments[index] = argument;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    if (index >= kernel->code->count)
        return CL_INVALID_ARG_INDEX;
    cl_mem svm = svm_at(pointer);
    kernel->arguments[index] = (struct argument){true, {svm_on_device(svm, pointer)}, svm};
    return CL_SUCCESS;
}

static void run_items(struct work *work)
{
    for (size_t item = work->region[0]; work->code->run && item--;)
        work->code->run(work->arguments, work->first_item + item);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local, WAIT_LIST)
{
    if (dimensions != 1)
        return CL_INVALID_WORK_DIMENSION;
    if (local && (!*local || *local > LARGEST_GROUP || *global % *local))
        return CL_INVALID_WORK_GROUP_SIZE;
    struct work work = {CL_COMMAND_NDRANGE_KERNEL, run_items, .region = {*global},
                        .first_item = offset ? *offset : 0, .code = kernel->code};
    for (cl_uint i = 0; i < kernel->code->count; i++) {
        if (!kernel->arguments[i].is_set)
            return CL_INVALID_KERNEL_ARGS;
        work.arguments[i] = kernel->arguments[i];
        work.memories[i] = kernel->arguments[i].memory;
    }
    return enqueue(queue, work, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL describe_kernel(cl_kernel kernel, QUERY)
{
    const size_t no_size[3] = {0};
    switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(kernel->code->name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(cl_uint, kernel->code->count);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(cl_uint, kernel->head.references);
    case CL_KERNEL_PROGRAM: return ANSWER(void *, kernel->head.owner);
    case CL_KERNEL_CONTEXT: return ANSWER(void *, ((struct head *)kernel->head.owner)->owner);
    case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(size_t, LARGEST_GROUP);
    case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(cl_ulong, 0);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return fake_answer(no_size, sizeof no_size, room, out, size_out);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL describe_group(cl_kernel kernel, cl_device_id device, QUERY)
{
    (void)device;
    return describe_kernel(kernel, query, room, out, size_out);
}

static cl_int CL_API_CALL describe_argument(cl_kernel kernel, cl_uint index, QUERY)
{
    const struct _cl_program *program = kernel->head.owner;
    if (index >= kernel->code->count)
        return CL_INVALID_ARG_INDEX;
    if (fake_option_is("arguments", "unknown") ||
        (fake_option_is("arguments", "hidden") && !strstr(program->options, "-cl-kernel-arg-info")))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    const enum kind kind = kernel->code->parameters[index].kind;
    switch (query) {
    case CL_KERNEL_ARG_NAME: return ANSWER_TEXT(kernel->code->parameters[index].name);
    case CL_KERNEL_ARG_TYPE_NAME: return ANSWER_TEXT(kernel->code->parameters[index].type);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(cl_bitfield, kind == INPUT ? CL_KERNEL_ARG_TYPE_CONST : 0);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(cl_uint, kind == IMAGE ? CL_KERNEL_ARG_ACCESS_READ_ONLY : CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(cl_uint, kind == LOCAL   ? CL_KERNEL_ARG_ADDRESS_LOCAL
                               : kind <= IMAGE ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                                               : CL_KERNEL_ARG_ADDRESS_PRIVATE);
    default: return CL_INVALID_VALUE;
    }
}

void add_kernel_functions(void)
{
    SET_KIND(Program, describe_program), SET_KIND(Kernel, describe_kernel);
    SET(clCreateProgramWithSource, create_program), SET(clBuildProgram, build);
    SET(clGetProgramBuildInfo, describe_build), SET(clGetKernelWorkGroupInfo, describe_group);
    SET(clCreateKernel, create_kernel), SET(clCreateKernelsInProgram, create_kernels);
    SET(clCloneKernel, clone_kernel), SET(clGetKernelArgInfo, describe_argument);
    SET(clSetKernelArg, set_argument), SET(clSetKernelArgSVMPointer, set_svm_argument);
    SET(clEnqueueNDRangeKernel, launch);
}
