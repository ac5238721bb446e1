#include "os/windows/wide.h"

#include <errno.h>

const char os_list_separator = ';', os_path_separator = '\\';
const char os_home_variable[] = "USERPROFILE", os_library_path_variable[] = "PATH";
const char *const os_vendor_folders[] = {NULL}, *const os_layer_folders[] = {NULL};
const bool os_prefers_conda_drivers = false;

bool os_is_privileged(void)
{
    HANDLE token;
    TOKEN_ELEVATION elevation = {.TokenIsElevated = TRUE}; /* in doubt */
    DWORD size;
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) {
        GetTokenInformation(token, TokenElevation, &elevation, sizeof elevation, &size);
        CloseHandle(token);
    }
    return elevation.TokenIsElevated != 0;
}

/* Names have no case here, so they are passed on in upper case. */
void os_each_variable(void (*visit)(const char *assignment))
{
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1) {
        struct text assignment;
        text_init(&assignment);
        text_add_wide(&assignment, entry);
        for (char *c = assignment.data; *c && *c != '='; c++)
            if (*c >= 'a' && *c <= 'z')
                *c = (char)(*c - 'a' + 'A');
        visit(assignment.data);
        text_free(&assignment);
    }
    if (block)
        FreeEnvironmentStringsW(block);
}

bool os_is_system_library_folder(const char *folder)
{
    wchar_t system[MAX_PATH];
    struct text path;
    text_init(&path);
    if (GetSystemDirectoryW(system, MAX_PATH) - 1 < MAX_PATH - 1)
        text_add_wide(&path, system);
    bool is_system = _stricmp(folder, path.data) == 0;
    text_free(&path);
    return is_system;
}

bool os_read_memory(void *copy, const void *address, size_t size)
{
    MEMORY_BASIC_INFORMATION region;
    DWORD error = GetLastError();
    bool is_readable = (uintptr_t)address + size >= size;
    for (const char *at = address; is_readable && at < (const char *)address + size;) {
        is_readable = VirtualQuery(at, &region, sizeof region) && region.State == MEM_COMMIT &&
                      !(region.Protect & (PAGE_NOACCESS | PAGE_GUARD | PAGE_EXECUTE));
        at = is_readable ? (const char *)region.BaseAddress + region.RegionSize : at;
    }
    if (is_readable)
        memcpy(copy, address, size);
    SetLastError(error);
    return is_readable;
}

uint64_t os_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t os_thread_id(void)
{
    return GetCurrentThreadId();
}

uintptr_t os_thread_token(void)
{
    return GetCurrentThreadId();
}

bool os_other_threads_are_gone(void)
{
    typedef BOOLEAN(NTAPI * question)(void);
    question is_ending =
        (question)(void *)GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress");
    return is_ending && is_ending();
}

uint64_t os_monotonic_ns(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (uint64_t)(now.QuadPart / rate.QuadPart * 1000000000 +
                      now.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart);
}

void os_sleep_us(unsigned microseconds)
{
    Sleep((microseconds + 999) / 1000);
}

/* Windows has no fork, and so no copy of the process to try drivers in. */
void os_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}

struct os_trial os_run_trial(void (*body)(struct os_trial_progress *progress, void *context), void *context,
                             unsigned limit_ms, void *results, size_t size)
{
    (void)body, (void)context, (void)limit_ms, (void)results, (void)size;
    return (struct os_trial){.end = OS_TRIAL_IMPOSSIBLE};
}

bool os_is_only_thread(void)
{
    return false;
}

void os_shield_raise(struct os_shield *shield)
{
    shield->saved = GetLastError();
    shield->error_place = &errno;
    shield->error_number = *shield->error_place;
}

void os_shield_lower(const struct os_shield *shield)
{
    *shield->error_place = shield->error_number;
    SetLastError(shield->saved);
}

const char *os_signal_name(unsigned signal_number)
{
    switch (signal_number) {
    case EXCEPTION_ACCESS_VIOLATION: return "an access violation";
    case EXCEPTION_ILLEGAL_INSTRUCTION: return "an illegal instruction";
    case EXCEPTION_STACK_OVERFLOW: return "a stack overflow";
    default: return "an exception";
    }
}
