#include "tools/explain.h"

#include "os/os.h"
#include "record/log.h"
#include "record/report.h"
#include "tools/arguments.h"
#include "tools/lifetimes.h"
#include "tools/line.h"

#include <stdlib.h>

enum { LONGEST_PIECE = 300, LONGEST_OPTIONS = 64 * 1024, LONGEST_LOG = 16 * 1024 * 1024, MOST_DEVICES = 64 };

/* The call's kernel, if the error shows that the driver took it for one. */
static cl_kernel accepted_kernel(const struct call *call)
{
    if (call->row->kinds[0] == ARG_KERNEL)
        return call->status != CL_INVALID_KERNEL ? call_pointer(call, 0) : NULL;
    bool is_about_the_kernel = call->status == CL_INVALID_KERNEL_ARGS ||
                               call->status == CL_INVALID_WORK_GROUP_SIZE ||
                               call->status == CL_INVALID_PROGRAM_EXECUTABLE;
    return call->row->parameter_count > 1 && call->row->kinds[1] == ARG_KERNEL && is_about_the_kernel
               ? call_pointer(call, 1)
               : NULL;
}

static void explain_argument(cl_kernel kernel, const char *name, const struct call *call)
{
    char type[128] = "", parameter[128] = "";
    cl_uint index = (cl_uint)call->words[1], count = 0;
    if (call->status == CL_INVALID_ARG_INDEX &&
        BELOW(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) == CL_SUCCESS)
        log_message("note", "kernel \"%s\" has %u arguments", name, count);
    else if (BELOW(clGetKernelArgInfo)(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type - 1, type, NULL) ==
                 CL_SUCCESS &&
             BELOW(clGetKernelArgInfo)(kernel, index, CL_KERNEL_ARG_NAME, sizeof parameter - 1, parameter,
                                       NULL) == CL_SUCCESS)
        log_message("note", "argument %u of kernel \"%s\" is declared as `%s %s`, and was given %llu bytes",
                    index, name, type, parameter, (unsigned long long)call->words[2]);
}

/* An event for each line, and for each piece of a long one, so that all get the log's own prefix. */
static void log_lines(const char *event, const char *device, const char *text)
{
    while (*text) {
        char piece[LONGEST_PIECE + 1];
        size_t length = 0;
        while (text[length] && text[length] != '\n' && length < LONGEST_PIECE)
            length++;
        for (int back = 0; back < 3 && length > 3 && (text[length] & 0xC0) == 0x80; back++)
            length--; /* keeps a UTF-8 sequence together */
        memcpy(piece, text, length);
        piece[length - (length && piece[length - 1] == '\r')] = '\0';
        const struct log_field fields[] = {{"device", device, 0}, {"text", piece, 0}};
        log_event(event, fields, COUNT_OF(fields), "| %s", piece);
        text += length + (text[length] == '\n');
    }
}

static void log_build_log(cl_program program, cl_device_id device)
{
    char name[256] = "";
    size_t size = 0;
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    cl_int status = BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = status == CL_SUCCESS && size <= LONGEST_LOG ? calloc(size + 1, 1) : NULL;
    if (log && size)
        status = BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (!log || status != CL_SUCCESS) {
        log_message("note", "the build log for device \"%s\" could not be read: %s", name,
                    api_status_name(status == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : status));
    } else if (!span_trim(span_of(log)).length) {
        log_message("note", "the driver's build log for device \"%s\" is empty", name);
    } else {
        log_message("note", "the build log for device \"%s\":", name);
        log_lines("build-log", name, log);
    }
    free(log);
}

static void explain_build(const struct call *call)
{
    enum { COUNT = 1, DEVICES = 2, OPTIONS = 3 }; /* the same in all three functions */
    struct text options;
    text_init(&options);
    if (call->words[OPTIONS])
        call_read_string(call, call_pointer(call, OPTIONS), LONGEST_OPTIONS, &options);
    log_message("note", options.length ? "the build options:" : "the build had no options");
    log_lines("build-options", "", options.data);
    text_free(&options);

    cl_program program =
        call->slot == SLOT_clLinkProgram ? (cl_program)(uintptr_t)call->result : call_pointer(call, 0);
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t size = (size_t)call->words[COUNT] * sizeof(cl_device_id);
    bool devices_were_accepted = call->status == CL_BUILD_PROGRAM_FAILURE ||
                                 call->status == CL_COMPILE_PROGRAM_FAILURE ||
                                 call->status == CL_LINK_PROGRAM_FAILURE;
    if (!program)
        log_message("note", "the driver returned no program, so its log cannot be read");
    else if (!devices_were_accepted || !size || size > sizeof devices ||
             !os_read_memory(devices, call_pointer(call, DEVICES), size))
        BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++)
        log_build_log(program, devices[i]);
    if (program && !devices[0])
        log_message("note", "the driver does not name the program's devices, so its log cannot be read");
}

void explain_failure(const struct call *call)
{
    if (log_wants(LOG_ERRORS)) {
        char name[LONGEST_LABEL + 1] = "";
        cl_kernel kernel = accepted_kernel(call);
        if (kernel)
            kernel_name(kernel, name);
        line_log_error(call, name);
        if (kernel && call->slot == SLOT_clSetKernelArg)
            explain_argument(kernel, name, call);
        if ((call->slot == SLOT_clBuildProgram || call->slot == SLOT_clCompileProgram ||
             call->slot == SLOT_clLinkProgram) &&
            call->status != CL_INVALID_PROGRAM && call->status != CL_INVALID_CONTEXT)
            explain_build(call);
        if (log_is_in_forked_child())
            log_message("note",
                        "this process was forked after OpenCL had started, and most drivers do not survive a "
                        "fork: start workers anew (Python: the \"spawn\" method), or fork first");
    }
    if (call->slot == SLOT_clGetPlatformIDs && call->status == CL_PLATFORM_NOT_FOUND_KHR)
        report_no_platform();
}
