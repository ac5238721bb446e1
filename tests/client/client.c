#include "client.h"

#ifdef _WIN32
#include <fcntl.h>
#endif

static struct scenario *scenarios;

void add_scenario(struct scenario *scenario)
{
    scenario->next = scenarios;
    scenarios = scenario;
}

void give_up(const char *file, int line, const char *condition)
{
    printf("FAILED at %s:%d: %s\n", file, line, condition);
    fflush(stdout);
    _exit(1);
}

cl_platform_id platform_at(cl_uint index)
{
    cl_platform_id platforms[16] = {0};
    OK(clGetPlatformIDs(16, platforms, NULL));
    CHECK(platforms[index]);
    return platforms[index];
}

struct session open_session(cl_platform_id platform)
{
    struct session session = {.platform = platform};
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &session.device, NULL));
    CHECK(session.context = clCreateContext(NULL, 1, &session.device, NULL, NULL, NULL));
    CHECK(session.queue = clCreateCommandQueue(session.context, session.device, 0, NULL));
    return session;
}

void close_session(struct session session)
{
    OK(clFinish(session.queue));
    OK(clReleaseCommandQueue(session.queue));
    OK(clReleaseContext(session.context));
}

static _Thread_local char answer[256];

const char *platform_name(cl_platform_id platform)
{
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof answer, answer, NULL));
    return answer;
}

const char *device_string(cl_device_id device, cl_device_info query)
{
    OK(clGetDeviceInfo(device, query, sizeof answer, answer, NULL));
    return answer;
}

void list_platforms(void)
{
    static cl_platform_id platforms[5000];
    cl_uint count = 77;
    cl_int status = clGetPlatformIDs(5000, platforms, &count);
    CHECK(status == (count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR));
    printf("platforms:");
    for (cl_uint i = 0; i < count; i++) {
        printf(" %s", platform_name(platforms[i]));
        cl_uint devices = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &devices) == CL_SUCCESS)
            close_session(open_session(platforms[i]));
    }
    printf("\n");
}

/* A machine may have several loaders, so every run shows whose it used. */
static void print_loader(void)
{
    char path[1024] = "";
#ifdef _WIN32
    wchar_t wide[512];
    _setmode(STDOUT_FILENO, _O_BINARY);
    GetModuleFileNameW(GetModuleHandleA("OpenCL.dll"), wide, 512);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL);
    for (char *c = path; *c; c++)
        *c = *c == '\\' ? '/' : *c;
#else
    Dl_info loader;
    CHECK(dladdr(fake_loader_function("clSVMFree"), &loader));
    snprintf(path, sizeof path, "%s", loader.dli_fname);
#endif
    printf("loader: %s\n", path);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    print_loader();
    const struct scenario *scenario = scenarios;
    while (scenario && strcmp(scenario->name, argv[1]) != 0)
        scenario = scenario->next;
    CHECK(scenario);
    scenario->play(argv + 2);
    return 0;
}
