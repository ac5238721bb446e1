#include "tools/device/kernels/request.h"

#include "base/span.h"
#include "os/os.h"
#include "tools/device/kernels/cache.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_QUESTIONS = 8, LONGEST_REASON = 160, LONGEST_PATH = 4096 };

void request_add(struct request *request, const char *name, const char *content, size_t length)
{
    struct text path;
    text_init(&path);
    request->source_count += strcmp(name, "source") == 0;
    text_format(&path, "%u/%s", request->source_count - 1, name);
    struct rewriter_file *files = realloc(request->files, (request->count + 1) * sizeof *files);
    char *both = files && !path.failed ? calloc(path.length + length + 2, 1) : NULL;
    request->files = files ? files : request->files;
    request->is_incomplete |= !both;
    if (both)
        files[request->count++] = (struct rewriter_file){
            memcpy(both, path.data, path.length), memcpy(both + path.length + 1, content, length), length};
    text_free(&path);
}

static const char *own_name(const struct rewriter_file *file)
{
    return strchr(file->name, '/') + 1;
}

void request_add_all(struct request *request, const struct request *other)
{
    request->is_incomplete |= other->is_incomplete;
    for (size_t i = 0; i < other->count; i++)
        request_add(request, own_name(&other->files[i]), other->files[i].content, other->files[i].length);
}

void request_free(struct request *request)
{
    for (size_t i = 0; i < request->count; i++)
        free((char *)request->files[i].name);
    free(request->files);
    *request = (struct request){0};
}

bool request_includes_files(const struct request *request)
{
    for (size_t i = 0; i < request->count; i++)
        for (const char *at = request->files[i].content; (at = strchr(at, '#')); at++)
            if (starts_with(at + 1 + strspn(at + 1, " \t"), "include"))
                return true;
    return false;
}

static void add_first_error(cl_program program, cl_device_id device, struct text *why)
{
    size_t size = 0;
    BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log &&
        BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS) {
        const char *error = strstr(log, "error"), *start = error ? error : log;
        size_t length = strcspn(start, "\n");
        text_format(why, ": %.*s", (int)(length < LONGEST_REASON ? length : LONGEST_REASON), start);
    }
    free(log);
}

cl_program request_build(cl_context context, cl_device_id device, const char *prefix, const char *source,
                         const char *options, struct text *why)
{
    const char *strings[] = {prefix, source};
    cl_int status = CL_SUCCESS;
    cl_program program = BELOW(clCreateProgramWithSource)(context, COUNT_OF(strings), strings, NULL, &status);
    if (!program || BELOW(clBuildProgram)(program, 1, &device, options, NULL, NULL) == CL_SUCCESS)
        return program;
    add_first_error(program, device, why);
    BELOW(clReleaseProgram)(program);
    return NULL;
}

/* What the driver's own macros depend on: the device, its compiler, and the options of the language. */
static struct cache_key compiler_key(const struct request *request, cl_device_id device)
{
    static const cl_device_info names[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                           CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_EXTENSIONS};
    struct cache_key key = cache_key("facts");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char value[8192] = "";
        BELOW(clGetDeviceInfo)(device, names[i], sizeof value - 1, value, NULL);
        cache_key_add(&key, value, strlen(value));
    }
    for (size_t i = 0; i < request->count; i++)
        if (strcmp(request->files[i].name, "0/options") == 0)
            for (const char *at = request->files[i].content; (at = strstr(at, "-cl-")); at++)
                cache_key_add(&key, at, strcspn(at, " \t\n"));
    return key;
}

static struct cache_key answer_key(const struct request *request, struct cache_key key)
{
    char folder[LONGEST_PATH] = "";
    uint64_t stamp = os_file_stamp(rewriter_path());
    cache_key_add(&key, &stamp, sizeof stamp);
    if (request_includes_files(request) && getcwd(folder, sizeof folder))
        cache_key_add(&key, folder, strlen(folder));
    for (size_t i = 0; i < request->count; i++) {
        cache_key_add(&key, request->files[i].name, strlen(request->files[i].name));
        cache_key_add(&key, request->files[i].content, request->files[i].length);
    }
    return key;
}

static bool ask_driver(const struct rewriting *asking, cl_context context, cl_device_id device,
                       struct text *facts, struct text *why)
{
    text_add(why, "the driver could not be asked for its macros");
    cl_program program = request_build(context, device, "\n", asking->source, asking->options, why);
    size_t size = 0;
    if (!program)
        return false;
    BELOW(clGetProgramInfo)(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *names = calloc(size + 1, 1);
    bool is_answered =
        names && BELOW(clGetProgramInfo)(program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL) == CL_SUCCESS;
    if (is_answered)
        text_format(facts, "%s%s;", asking->question, names);
    free(names);
    BELOW(clReleaseProgram)(program);
    return is_answered;
}

/* Gives NULL and a reason if the rewriter had no answer, since that is not worth keeping. */
static struct rewriting *run(const struct request *request, const struct text *facts, bool doubts,
                             struct text *why)
{
    struct rewriter_file *files = malloc((request->count + 2) * sizeof *files);
    if (!files)
        return NULL;
    memcpy(files, request->files, request->count * sizeof *files);
    files[request->count] = (struct rewriter_file){"facts", facts->data, facts->length};
    files[request->count + 1] = (struct rewriter_file){"doubt", "", 0};
    bool has_answer = rewriter_run("checks", files, request->count + 1 + doubts, why);
    free(files);
    struct rewriting *rewriting = has_answer && !why->failed ? rewriting_parse(why->data) : NULL;
    if (has_answer)
        text_truncate(why, 0);
    return rewriting;
}

static struct rewriting *rewrite(const struct request *request, cl_context context, cl_device_id device,
                                 struct cache_key compiler, bool doubts)
{
    struct text facts, why;
    struct rewriting *rewriting = NULL;
    text_init(&facts);
    text_init(&why);
    cache_read(compiler, &facts);
    for (unsigned asked = 0; (rewriting = run(request, &facts, doubts, &why)) && rewriting->question;
         asked++) {
        bool is_answered = asked < MOST_QUESTIONS && ask_driver(rewriting, context, device, &facts, &why);
        rewriting_unpin(rewriting);
        rewriting = NULL;
        if (!is_answered)
            break;
        text_truncate(&why, 0);
        cache_write(compiler, facts.data);
    }
    if (!rewriting)
        rewriting = rewriting_refuse(why.length ? why.data : "clutch-rewrite gave no answer");
    text_free(&facts);
    text_free(&why);
    return rewriting;
}

struct rewriting *request_answer(const struct request *request, cl_context context, cl_device_id device,
                                 bool doubts)
{
    if (request->is_incomplete)
        return NULL;
    struct cache_key compiler = compiler_key(request, device), key = answer_key(request, compiler);
    struct text kept;
    text_init(&kept);
    struct rewriting *rewriting = !doubts && cache_read(key, &kept) ? rewriting_parse(kept.data) : NULL;
    text_free(&kept);
    if (rewriting && !rewriting->is_stale)
        return rewriting;
    rewriting_unpin(rewriting);
    rewriting = rewrite(request, context, device, compiler, doubts);
    if (rewriting && !rewriting->why_not)
        cache_write(key, rewriting->answer);
    return rewriting;
}
