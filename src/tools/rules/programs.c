/* Rules for making and building programs, and for taking kernels from them. */
#include "base/span.h"
#include "tools/report/builds.h"
#include "tools/rules/inquiry.h"

#include <stdlib.h>

enum { LONGEST_QUOTE = 300, LONGEST_NAME_LIST = 64 * 1024 };

static cl_int missing_code(struct inquiry *q)
{
    const void *list = HAS(strings) ? POINTER(strings) : POINTER(binaries);
    uint64_t item, length;
    for (size_t i = 0;
         list && i < NUMBER(count) + NUMBER(num_devices) && peek_number(list, i, sizeof(void *), &item);
         i++) {
        if (!item)
            return dangerous(q, CL_INVALID_VALUE, "%s[%zu] is NULL", HAS(strings) ? "strings" : "binaries",
                             i);
        if (HAS(binaries) && peek_number(POINTER(lengths), i, sizeof(size_t), &length) && !length)
            return broken(q, CL_INVALID_VALUE, "lengths[%zu] is 0, so that binary is empty", i);
    }
    return HAS(il) && !NUMBER(length) ? broken(q, CL_INVALID_VALUE, "length is 0, so il is empty")
                                      : CL_SUCCESS;
}

static cl_int invalid_binary(struct inquiry *q)
{
    uint64_t verdict = 0, length = 0;
    size_t i = 0;
    if (q->status != CL_INVALID_BINARY || !HAS(binaries))
        return CL_SUCCESS;
    while (i + 1 < NUMBER(num_devices) && peek_number(POINTER(binary_status), i, sizeof(cl_int), &verdict) &&
           !verdict)
        i++;
    peek_number(POINTER(lengths), i, sizeof(size_t), &length);
    return broken(q, q->status,
                  "the driver does not accept %s: a binary comes from CL_PROGRAM_BINARIES, and fits one "
                  "device and one version of its driver",
                  POINTER(binary_status) || NUMBER(num_devices) == 1
                      ? phrase(q, "the %llu bytes of binaries[%zu]", (number)length, i)
                      : "one of the binaries");
}

static cl_int intermediate_language(struct inquiry *q)
{
    enum { SPIRV_MAGIC = 0x07230203 };
    cl_device_id devices[MOST_DEVICES];
    char languages[512] = "";
    uint64_t start;
    if (!HAS(il) || !devices_of_call(q, devices))
        return CL_SUCCESS;
    BELOW(clGetDeviceInfo)(devices[0], CL_DEVICE_IL_VERSION, sizeof languages - 1, languages, NULL);
    if (!*languages && is_refused_with(q, CL_INVALID_OPERATION))
        return broken(q, CL_INVALID_OPERATION,
                      "%s takes no intermediate language: its CL_DEVICE_IL_VERSION is empty",
                      whose(q, NEED(CL_DEVICE_IL_VERSION), NULL));
    if (peek_number(POINTER(il), 0, sizeof(cl_uint), &start) && start != SPIRV_MAGIC &&
        start != __builtin_bswap32(SPIRV_MAGIC))
        return broken(q, CL_INVALID_VALUE, "the %llu bytes of il do not start as a SPIR-V module does",
                      NUMBER(length));
    return CL_SUCCESS;
}

static const char *quoted(struct inquiry *q, const char *string)
{
    struct text copy;
    text_init(&copy);
    peek_string(string, LONGEST_QUOTE, &copy);
    const char *result = phrase(q, "\"%.240s\"", copy.data);
    text_free(&copy);
    return result;
}

static cl_int built_in_kernel(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    char offered[1024] = "";
    if (q->status != CL_INVALID_VALUE || !HAS(kernel_names) || devices_of_call(q, devices) != 1 ||
        BELOW(clGetDeviceInfo)(devices[0], CL_DEVICE_BUILT_IN_KERNELS, sizeof offered - 1, offered, NULL) !=
            CL_SUCCESS)
        return CL_SUCCESS;
    return broken(q, q->status, "kernel_names is %s, and the device's built-in kernels are \"%s\"",
                  quoted(q, POINTER(kernel_names)), offered);
}

static cl_int origin_of_program(struct inquiry *q)
{
    enum api_slot maker = q->program ? q->program->made_by : SLOT_clCreateProgramWithIL;
    bool has_source = maker == SLOT_clCreateProgramWithSource || maker == SLOT_clCreateProgramWithIL;
    bool is_unfit = IS(clSetProgramSpecializationConstant) ? maker != SLOT_clCreateProgramWithIL
                    : IS(clCompileProgram)
                        ? !has_source
                        : IS(clBuildProgram) && !has_source && maker != SLOT_clCreateProgramWithBinary;
    if (!is_unfit || (q->status != CL_INVALID_OPERATION && q->status != CL_INVALID_PROGRAM))
        return CL_SUCCESS;
    cause_point_to_object(q->cause, q->program);
    return broken(q, q->status, "%s was made by %s, and %s does not take such a program",
                  name_of(q, q->program), api_name(maker), q->call->row->name);
}

static cl_int unknown_constant(struct inquiry *q)
{
    if (q->status != CL_INVALID_SPEC_ID || !q->program)
        return CL_SUCCESS;
    return broken(q, q->status, "%s has no specialization constant with the id %llu", name_of(q, q->program),
                  NUMBER(spec_id));
}

static cl_int no_compiler(struct inquiry *q)
{
    bool lacks_linker = q->status == CL_LINKER_NOT_AVAILABLE;
    if (q->status != CL_COMPILER_NOT_AVAILABLE && !lacks_linker)
        return CL_SUCCESS;
    return broken(q, q->status, "the driver has no %s for this device, so it can only load binaries",
                  lacks_linker ? "linker" : "compiler");
}

static void find_kernel(struct object *object, void *context)
{
    struct inquiry *q = context;
    if (object->kind == ARG_KERNEL && object->parent == q->program && !q->cause->message.length) {
        cause_point_to_object(q->cause, object);
        broken(q, CL_INVALID_OPERATION,
               "%s cannot be built again while it has kernels, such as %s: release them first",
               name_of(q, q->program), name_of(q, object));
    }
}

static cl_int program_has_kernels(struct inquiry *q)
{
    if (q->program && q->program->living_children && call_does(q->call, DOES_BUILD))
        objects_each(find_kernel, q);
    return q->cause->message.length ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static cl_build_status build_state(const struct object *program, cl_device_id device)
{
    cl_build_status state = CL_BUILD_SUCCESS; /* so that no answer is no breach */
    ASK(clGetProgramBuildInfo, program->handle, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state);
    return state;
}

static cl_program_binary_type binary_type(const struct object *program, cl_device_id device,
                                          cl_program_binary_type otherwise)
{
    ASK(clGetProgramBuildInfo, program->handle, device, CL_PROGRAM_BINARY_TYPE, sizeof otherwise, &otherwise);
    return otherwise;
}

static cl_int build_in_progress(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    bool is_suspect =
        q->program && (q->status == CL_INVALID_OPERATION || q->status == CL_INVALID_PROGRAM_EXECUTABLE);
    for (unsigned i = 0, count = is_suspect ? devices_of_call(q, devices) : 0; i < count; i++)
        if (build_state(q->program, devices[i]) == CL_BUILD_IN_PROGRESS)
            return broken(q, q->status,
                          "%s is still being built: wait for the callback that was given to the build",
                          name_of(q, q->program));
    return CL_SUCCESS;
}

static cl_int link_input(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    uint64_t handle;
    cl_int status = CL_SUCCESS;
    if (!IS(clLinkProgram) || devices_of_call(q, devices) != 1)
        return CL_SUCCESS;
    for (size_t i = 0; !status && i < NUMBER(num_input_programs) &&
                       peek_number(POINTER(input_programs), i, sizeof(void *), &handle);
         i++) {
        struct object *input = objects_find((void *)(uintptr_t)handle);
        cl_program_binary_type type = held(input, ARG_PROGRAM) && input->context == q->context
                                          ? binary_type(input, devices[0], CL_PROGRAM_BINARY_TYPE_LIBRARY)
                                          : CL_PROGRAM_BINARY_TYPE_LIBRARY;
        if (type == CL_PROGRAM_BINARY_TYPE_NONE || type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            status = broken(q, q->status,
                            "input_programs[%zu] is %s, which is %s; a link takes what clCompileProgram "
                            "made, or a library",
                            i, name_of(q, input), type ? "a finished executable" : "not compiled");
        object_unpin(input);
    }
    return status;
}

static cl_int build_options(struct inquiry *q)
{
    if (q->status != CL_INVALID_BUILD_OPTIONS && q->status != CL_INVALID_COMPILER_OPTIONS &&
        q->status != CL_INVALID_LINKER_OPTIONS)
        return CL_SUCCESS;
    broken(q, q->status, "the driver does not accept the options %s; ", quoted(q, POINTER(options)));
    builds_say_failure(q->call, q->cause);
    return q->status;
}

static cl_int build_failed(struct inquiry *q)
{
    if (!call_does(q->call, DOES_BUILD) || !builds_failed(q->call))
        return CL_SUCCESS;
    builds_say_failure(q->call, q->cause);
    return q->status;
}

static cl_int program_not_built(struct inquiry *q)
{
    cl_device_id devices[MOST_DEVICES];
    bool needs_code = q->status == CL_INVALID_PROGRAM_EXECUTABLE || HAS(kernel_name) || HAS(kernels);
    unsigned count =
        needs_code && object_is_usable(q->program, ARG_PROGRAM) ? devices_of_call(q, devices) : 0;
    if (!count)
        return CL_SUCCESS;
    const char *name = name_of(q, q->program);
    cause_point_to_object(q->cause, q->program);
    if (!q->program->program.was_built)
        return broken(q, CL_INVALID_PROGRAM_EXECUTABLE,
                      "%s has not been built: call clBuildProgram first, also for a program from a binary",
                      name);
    if (q->status != CL_INVALID_PROGRAM_EXECUTABLE)
        return CL_SUCCESS;
    for (unsigned i = 0; i < count; i++) {
        cl_int status;
        if (build_state(q->program, devices[i]) != CL_BUILD_ERROR)
            continue;
        char *log = builds_read_log(q->program->handle, devices[i], &status);
        broken(q, q->status, "%s has no code, because its clBuildProgram failed", name);
        builds_say_first_error(q->cause, log);
        free(log);
        return q->status;
    }
    if (binary_type(q->program, devices[0], CL_PROGRAM_BINARY_TYPE_NONE) &
        (CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | CL_PROGRAM_BINARY_TYPE_LIBRARY))
        return broken(
            q, q->status,
            "%s is compiled but is no executable: call clLinkProgram, and use the program that it gives",
            name);
    return broken(q, q->status, "no clBuildProgram of %s has succeeded for %s", name,
                  count == 1 ? name_of_device(q, devices[0]) : "its devices");
}

static bool is_listed(const char *names, const char *given)
{
    struct text wanted;
    struct span name;
    bool is_there = false;
    text_init(&wanted);
    peek_string(given, LONGEST_NAME_LIST, &wanted);
    while (!is_there && span_next(&names, ';', &name))
        is_there =
            name.length && name.length == wanted.length && !memcmp(name.start, wanted.data, name.length);
    text_free(&wanted);
    return is_there;
}

static cl_int kernel_name(struct inquiry *q)
{
    char *names = q->status == CL_INVALID_KERNEL_NAME && q->program ? calloc(LONGEST_NAME_LIST, 1) : NULL;
    if (!names)
        return CL_SUCCESS;
    bool is_known =
        ASK(clGetProgramInfo, q->program->handle, CL_PROGRAM_KERNEL_NAMES, LONGEST_NAME_LIST - 1, names);
    /* Oclgrind gives this error for a kernel that exists and that it cannot run. */
    if (is_listed(names, POINTER(kernel_name))) {
        free(names);
        return CL_SUCCESS;
    }
    broken(q, q->status, "%s has no kernel named %s", name_of(q, q->program),
           quoted(q, POINTER(kernel_name)));
    if (is_known)
        cause_say(q->cause, "; %s", *names ? "its kernels are " : "it has no kernels at all");
    struct span name;
    const char *list = *names ? names : NULL;
    for (unsigned i = 0; q->cause->message.length < 2000 && span_next(&list, ';', &name); i++)
        cause_say(q->cause, "%s%.*s", i ? ", " : "", (int)name.length, name.start);
    cause_say(q->cause, "%s", list ? " and others" : "");
    free(names);
    return q->status;
}

static cl_int kernel_definition(struct inquiry *q)
{
    if (q->status != CL_INVALID_KERNEL_DEFINITION)
        return CL_SUCCESS;
    return broken(q, q->status,
                  "the kernel %s does not have the same arguments on all devices of its program",
                  quoted(q, POINTER(kernel_name)));
}

static cl_int no_room_for_kernels(struct inquiry *q)
{
    size_t count = 0;
    if (!POINTER(kernels) || !q->program || q->status != CL_INVALID_VALUE ||
        BELOW(clGetProgramInfo)(q->program->handle, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL) ||
        count <= NUMBER(num_kernels))
        return CL_SUCCESS;
    return broken(q, q->status, "%s has %zu kernels, but num_kernels gives room for %llu",
                  name_of(q, q->program), count, NUMBER(num_kernels));
}

const struct rule program_rules[] = {RULE("missing-code", missing_code),
                                     RULE_AFTER("invalid-binary", invalid_binary),
                                     LIMIT_RULE_AFTER("intermediate-language", intermediate_language),
                                     RULE_AFTER("built-in-kernel", built_in_kernel),
                                     RULE_AFTER("origin-of-program", origin_of_program),
                                     RULE_AFTER("specialization-constant", unknown_constant),
                                     RULE_AFTER("no-compiler", no_compiler),
                                     RULE("program-has-kernels", program_has_kernels),
                                     RULE_AFTER("build-in-progress", build_in_progress),
                                     RULE_AFTER("link-input", link_input),
                                     RULE_AFTER("build-options", build_options),
                                     RULE_AFTER("build-failed", build_failed),
                                     RULE("program-not-built", program_not_built),
                                     RULE_AFTER("kernel-name", kernel_name),
                                     RULE_AFTER("kernel-definition", kernel_definition),
                                     RULE_AFTER("no-room-for-kernels", no_room_for_kernels),
                                     END_OF_RULES};
