#include "os/watch.h"

#include <windows.h>

static DWORD WINAPI run_body(void *body)
{
    ((void (*)(void))body)();
    return 0;
}

bool os_start_thread(void (*body)(void))
{
    HANDLE thread = CreateThread(NULL, 0, run_body, (void *)body, 0, NULL);
    return thread && CloseHandle(thread);
}

void os_on_crash(void (*last_words)(const char *signal_name))
{
    (void)last_words;
}
