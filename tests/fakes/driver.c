/* The fake driver's tables and its face to the loader. */
#include "driver.h"

#include <errno.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

struct fake_object platforms[MOST_PLATFORMS], devices[MOST_PLATFORMS][MOST_DEVICES];
unsigned platform_count, device_count;
const api_function *object_table;

static struct recording recording;
static api_function functions[API_SLOT_COUNT], table[API_SLOT_COUNT], other_table[API_SLOT_COUNT];

static uint64_t serve(unsigned slot, const char *name, const uint64_t *words)
{
    const struct api_row *row = &api_rows[slot];
    void *made = NULL;
    cl_int status = recording.status;
    if (recording.is_on && recording.function) { /* the tracer's own questions about a failure */
        status = CL_INVALID_VALUE;
    } else if (recording.is_on) {
        recording.function = name;
        memcpy(recording.words, words, row->parameter_count * sizeof *words);
        errno = ERANGE;
    } else {
        status = behave(slot, words, &made);
    }
    if (row->style == STYLE_ERRCODE && words[row->parameter_count - 1])
        *(cl_int *)(uintptr_t)words[row->parameter_count - 1] = status;
    return row->style == STYLE_STATUS ? (uint64_t)status
           : recording.is_on          ? recording.result
                                      : (uintptr_t)made;
}

#define GIVE_STATUS(type, word) return API_FROM_WORD(type, word)
#define GIVE_ERRCODE GIVE_STATUS
#define GIVE_POINTER GIVE_STATUS
#define GIVE_NOTHING(type, word) (void)(word)
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    static type CL_API_CALL fake_##name(API_PARAMETERS(__VA_ARGS__))              \
    {                                                                             \
        const uint64_t words[API_MOST_PARAMETERS] = {API_WORDS(__VA_ARGS__)};     \
        const uint64_t result = serve(slot, #name, words);                        \
        GIVE_##style(type, result);                                               \
    }
#include "api/functions.h"

#ifdef EXPORTING
/* As in Oclgrind: the table names exported functions, and the dynamic linker binds them to the loader's. */
FAKE_EXPORT cl_int clFinish(cl_command_queue command_queue)
{
    return fake_clFinish(command_queue);
}

FAKE_EXPORT cl_int clRetainDevice(cl_device_id device)
{
    return fake_clRetainDevice(device);
}

FAKE_EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                     size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    return fake_clGetPlatformInfo(platform, param_name, param_value_size, param_value, param_value_size_ret);
}
#endif

static void list_functions(void)
{
#define API_FUNCTION(slot, name, version, ...) \
    functions[HEADER_SLOT_##version(name)] = (api_function)fake_##name;
#include "api/functions.h"
#ifdef EXPORTING
    functions[SLOT_clFinish] = (api_function)clFinish;
    functions[SLOT_clRetainDeviceEXT] = (api_function)clRetainDevice;
    functions[SLOT_clGetPlatformInfo] = (api_function)clGetPlatformInfo;
    functions[SLOT_clFlush] = (api_function)fake_loader_function("clFlush"); /* with none of its own */
#endif
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        if (fake_option_is("omit", api_name(slot)) || fake_option_is("late", api_name(slot)))
            functions[slot] = NULL;
}

void fill_late_slot(void)
{
    if (fake_option_is("late", "clFlush"))
        table[SLOT_clFlush] = (api_function)fake_clFlush;
}

static const api_function *before_guard_page(size_t slots)
{
    const size_t page = 65536;
#ifdef _WIN32
    char *pages = VirtualAlloc(VirtualAlloc(NULL, 2 * page, MEM_RESERVE, PAGE_NOACCESS), page, MEM_COMMIT,
                               PAGE_READWRITE);
#else
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
#endif
    return memcpy(pages + page - slots * sizeof *table, table, slots * sizeof *table);
}

static const api_function *make_table(void)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        bool is_data = fake_option_is("table", "data") && slot >= SLOT_clCreateSubDevices;
        table[slot] = is_data                          ? (api_function)(void *)&recording
                      : fake_option_is("icd2", "pure") ? abort
                                                       : functions[slot];
    }
    if (*fake_option("icd2") && !fake_option_is("icd2", "second"))
        table[SLOT_clGetPlatformIDs] = (api_function)API_ICD2_TAG;
    if (*fake_option("icd2") && !fake_option_is("icd2", "first"))
        table[SLOT_clUnloadCompiler] = (api_function)API_ICD2_TAG;
    const api_function *main =
        fake_option_is("table", "short") ? before_guard_page(SLOT_clCreateSubDevices) : table;
    object_table = main;
    if (fake_option_is("table", "per-kind")) {
        object_table = memcpy(other_table, table, sizeof table);
        memset(table + SLOT_clRetainContext, 0,
               (SLOT_clEnqueueBarrier - SLOT_clRetainContext) * sizeof *table);
    }
    return main;
}

static bool has_what_it_needs(void)
{
    char paths[1024];
    snprintf(paths, sizeof paths, "%s", fake_option("needs"));
    for (char *path = paths, *end; *path; path = end) {
        end = path + strcspn(path, ":");
        if (*end)
            *end++ = '\0';
        FILE *node = fopen(path, "r+");
        if (!node || fclose(node) != 0)
            return false;
    }
    return !getenv(fake_option("no_platform_with"));
}

static bool has_its_variable(void)
{
    char name[64];
    const char *wanted = fake_option("only_with"), *value = strchr(wanted, '=');
    snprintf(name, sizeof name, "%.*s", (int)strcspn(wanted, "="), wanted);
    const char *actual = getenv(name);
    return !getenv(fake_option("no_device_with")) && (!value || (actual && strstr(actual, value + 1)));
}

__attribute__((constructor)) static void start(void)
{
    fake_read_options();
    list_functions();
    const api_function *main = make_table();
    const char *types = *fake_option("devices") ? fake_option("devices") : "c";
    platform_count = *fake_option("platforms") ? (unsigned)strtoul(fake_option("platforms"), NULL, 10) : 1;
    device_count = *types == '-' || !has_its_variable() ? 0 : (unsigned)strlen(types);
    platform_count = has_what_it_needs() ? platform_count : 0;
    for (unsigned p = 0; p < platform_count; p++) {
        platforms[p] = (struct fake_object){.dispatch = main, .recording = &recording, .platform = p};
        snprintf(platforms[p].name, 100, platform_count > 1 ? "%s.%u" : "%s", fake_option("name"), p);
        for (unsigned d = 0; d < device_count; d++) {
            devices[p][d] = platforms[p];
            devices[p][d].number = d;
            devices[p][d].type = strchr("gu", types[d]) ? CL_DEVICE_TYPE_GPU
                                 : types[d] == 'x'      ? CL_DEVICE_TYPE_CUSTOM
                                 : types[d] == 'a'      ? CL_DEVICE_TYPE_ACCELERATOR
                                                        : CL_DEVICE_TYPE_CPU;
            snprintf(devices[p][d].name, sizeof devices[p][d].name, "%.100s/%c%u", platforms[p].name,
                     types[d], d);
        }
    }
    if (fake_option_is("enumerate", "no-table"))
        platforms[0].dispatch = NULL;
    misbehave("load");
}

static void *platform_handle(cl_uint index)
{
    if (index == 0 && (fake_option_is("enumerate", "null") || fake_option_is("enumerate", "wild")))
        return fake_option_is("enumerate", "null") ? NULL : (void *)0x7770;
    return &platforms[fake_option_is("enumerate", "twice") ? 0 : index];
}

static cl_int CL_API_CALL list_platforms(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    misbehave("enumerate");
    if (fake_option_is("enumerate", "error"))
        return CL_OUT_OF_RESOURCES;
    cl_uint found = fake_option_is("enumerate", out ? "shrinks" : "grows") ? 1 : platform_count;
    found = fake_option_is("enumerate", "empty") ? 0 : found;
    for (cl_uint i = 0; out && i < room && i < found; i++)
        out[i] = platform_handle(i);
    if (count)
        *count = fake_option_is("enumerate", "countless") ? UINT32_MAX : found;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL finish_on_later_platform(cl_command_queue queue)
{
    return ((struct fake_object *)queue)->platform ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static void *CL_API_CALL function_for_platform(struct fake_object *platform, const char *name)
{
    if (platform->platform && strcmp(name, "clFinish") == 0)
        return (void *)finish_on_later_platform;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        if (strcmp(name, api_name(slot)) == 0)
            return (void *)functions[slot];
    return NULL;
}

static cl_int CL_API_CALL set_dispatch_data(struct fake_object *platform, const api_function *data)
{
    platform->dispatch_data = data;
    for (unsigned d = 0; d < device_count; d++)
        devices[platform->platform][d].dispatch_data = data;
    return fake_option_is("icd2", "refusing") ? CL_INVALID_PLATFORM : CL_SUCCESS;
}

static const char *who_am_i(void)
{
    return fake_option("name");
}

void *CL_API_CALL look_up(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return fake_option_is("omit", name) ? NULL : (void *)list_platforms;
    if (strncmp(name, "clWhoAmI", strlen("clWhoAmI")) == 0)
        return (void *)who_am_i;
    if (!*fake_option("icd2") || fake_option_is("icd2", "bare"))
        return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)fake_clGetPlatformInfo : look_up_extra(name);
    return strcmp(name, "clIcdGetFunctionAddressForPlatformKHR") == 0 ? (void *)function_for_platform
           : strcmp(name, "clIcdSetPlatformDispatchDataKHR") == 0     ? (void *)set_dispatch_data
                                                                      : NULL;
}

FAKE_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    return look_up(func_name);
}

#ifdef NEEDY
int helper_function(void);

FAKE_EXPORT int use_helper(void)
{
    return helper_function();
}
#endif
