/* unelevated PROGRAM...: Wine starts every process elevated, where the loader ignores its variables.
 * This runs one with the limited token that a user's programs have on Windows. */
#include <windows.h>

int main(void)
{
    HANDLE own;
    TOKEN_LINKED_TOKEN limited;
    DWORD size, status = 1;
    STARTUPINFOW setup = {.cb = sizeof setup};
    PROCESS_INFORMATION child;
    wchar_t *line = GetCommandLineW();
    line = wcschr(*line == L'"' ? wcschr(line + 1, L'"') : line, L' ') + 1;
    /* An administrator has no linked token where User Account Control is off, as on CI machines. */
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &own) ||
        (!GetTokenInformation(own, TokenLinkedToken, &limited, sizeof limited, &size) &&
         !CreateRestrictedToken(own, LUA_TOKEN, 0, NULL, 0, NULL, 0, NULL, &limited.LinkedToken)) ||
        !CreateProcessAsUserW(limited.LinkedToken, NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &setup,
                              &child))
        return 125;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
