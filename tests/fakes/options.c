#include "fake.h"

static char options[8192];

static FILE *open_options(void)
{
#ifdef _WIN32
    HMODULE own;
    wchar_t path[1024];
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (const wchar_t *)options, &own);
    GetModuleFileNameW(own, path, 1000);
    return _wfopen(wcscat(path, L".conf"), L"rb");
#else
    Dl_info own;
    char path[4200];
    dladdr((void *)open_options, &own);
    snprintf(path, sizeof path, "%s.conf", own.dli_fname);
    return fopen(path, "r");
#endif
}

void fake_read_options(void)
{
    FILE *file = open_options();
    size_t size = file ? fread(options, 1, sizeof options - 2, file) : 0;
    for (size_t i = 0; i < size; i++)
        if (options[i] == '\n')
            options[i] = '\0';
    if (file)
        fclose(file);
}

const char *fake_option(const char *key)
{
    size_t length = strlen(key);
    for (const char *line = options; *line; line += strlen(line) + 1)
        if (strncmp(line, key, length) == 0 && line[length] == '=')
            return line + length + 1;
    return "";
}

bool fake_option_is(const char *key, const char *value)
{
    return strcmp(fake_option(key), value) == 0;
}

void *fake_loader_function(const char *name)
{
#ifdef _WIN32
    return (void *)GetProcAddress(GetModuleHandleA("OpenCL.dll"), name);
#else
    return dlsym(RTLD_DEFAULT, name);
#endif
}
