#include "cli/common.h"
#include "os/windows/wide.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>

enum { POLL_MS = 5, END_WAIT_MS = 1000 };

static const char *narrowed(const wchar_t *wide)
{
    struct text text;
    text_init(&text);
    text_add_wide(&text, wide);
    return keep_text(&text);
}

char **system_start(char **argv)
{
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    _setmode(_fileno(stdout), _O_BINARY);
    SetErrorMode(SEM_FAILCRITICALERRORS |
                 SEM_NOGPFAULTERRORBOX); /* children inherit this: no dialog on a crash */
    if (system_is_terminal(stdout))
        SetConsoleOutputCP(CP_UTF8);
    if (!wide)
        return argv;
    char **words = allocate(((size_t)count + 1) * sizeof *words);
    for (int i = 0; i < count; i++)
        words[i] = (char *)narrowed(wide[i]);
    LocalFree(wide);
    return words;
}

const char *system_own_program(void)
{
    struct text path;
    text_init(&path);
    os_own_path(&path);
    return keep_text(&path);
}

const char *system_working_folder(void)
{
    return path_real(".");
}

bool system_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

bool system_is_program(const char *path)
{
    return os_file_kind(path) == OS_REGULAR;
}

/* Only opening it would tell more. */
bool system_may_write(const char *path)
{
    return os_file_kind(path_folder(path)) == OS_FOLDER;
}

const char *system_root_prefix(void)
{
    return NULL;
}

void system_share_library(const char *path)
{
    (void)path;
}

const char *system_variable(const char *name)
{
    static wchar_t value[32768];
    wchar_t *wide = wide_from(name);
    DWORD length = wide ? GetEnvironmentVariableW(wide, value, COUNT_OF(value)) : 0;
    free(wide);
    return length && length < COUNT_OF(value) ? narrowed(value) : NULL;
}

void system_set_variable(const char *name, const char *value)
{
    wchar_t *wide_name = wide_from(name), *wide_value = value && *value ? wide_from(value) : NULL;
    if (wide_name)
        SetEnvironmentVariableW(wide_name, wide_value);
    free(wide_name);
    free(wide_value);
}

/* As the C runtime splits it again: backslashes count double only before a quote. */
static void add_word(struct text *line, const char *word)
{
    size_t backslashes = 0;
    text_add(line, line->length ? " \"" : "\"");
    for (;; word++) {
        for (; (*word == '"' || !*word) && backslashes; backslashes--)
            text_add_char(line, '\\');
        if (!*word)
            break;
        text_add(line, *word == '"' ? "\\" : "");
        text_add_char(line, *word);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    text_add_char(line, '"');
}

/* With no `output`, the child gets our own streams. */
static int start_process(const char *const *words, HANDLE output, HANDLE *process)
{
    struct text line;
    PROCESS_INFORMATION started = {0};
    STARTUPINFOW setup = {.cb = sizeof setup,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = output ? NULL : GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = output ? output : GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = output ? output : GetStdHandle(STD_ERROR_HANDLE)};
    text_init(&line);
    for (; *words; words++)
        add_word(&line, *words);
    wchar_t *wide = wide_from(keep_text(&line));
    int error = wide && CreateProcessW(NULL, wide, NULL, NULL, TRUE, 0, NULL, NULL, &setup, &started)
                    ? 0
                    : last_error_number();
    free(wide);
    if (!error) {
        CloseHandle(started.hThread);
        *process = started.hProcess;
    }
    return error;
}

/* A child inherits the environment, so that is changed for the moment, and changed back. */
static void swap_variables(const char **assignments)
{
    for (; *assignments; assignments++) {
        const char *name = keep_span(*assignments, strcspn(*assignments, "=")),
                   *before = system_variable(name);
        system_set_variable(name, *assignments + strlen(name) + 1);
        *assignments = keep_format("%s=%s", name, before ? before : "");
    }
}

int system_spawn(struct child *child, const char *const *words, const char *const *variables)
{
    const char *swapped[8] = {0};
    SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
    HANDLE from_child, to_us, process = NULL;
    if (!CreatePipe(&from_child, &to_us, &inheritable, 0))
        return last_error_number();
    SetHandleInformation(from_child, HANDLE_FLAG_INHERIT, 0);
    for (size_t i = 0; variables && variables[i] && i < COUNT_OF(swapped) - 1; i++)
        swapped[i] = variables[i];
    swap_variables(swapped);
    int error = start_process(words, to_us, &process);
    swap_variables(swapped);
    CloseHandle(to_us);
    if (error)
        CloseHandle(from_child);
    *child = (struct child){(intptr_t)process, (intptr_t)from_child};
    return error;
}

bool system_read(struct child *child, struct text *output)
{
    char block[4096];
    DWORD waiting = 0, count = 0;
    bool had_ended = WaitForSingleObject((HANDLE)child->process, 0) == WAIT_OBJECT_0;
    if (PeekNamedPipe((HANDLE)child->output, NULL, 0, NULL, &waiting, NULL) && waiting &&
        ReadFile((HANDLE)child->output, block, sizeof block, &count, NULL))
        text_add_bytes(output, block, count);
    else
        WaitForSingleObject((HANDLE)child->process, POLL_MS);
    return count || !had_ended;
}

struct os_trial system_finish(struct child *child)
{
    const DWORD first_exception = 0x80000000;
    HANDLE process = (HANDLE)child->process;
    DWORD status = 0;
    bool had_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0 && GetExitCodeProcess(process, &status);
    TerminateProcess(process, EXIT_FAILED);
    WaitForSingleObject(process, END_WAIT_MS);
    CloseHandle(process);
    CloseHandle((HANDLE)child->output);
    return (struct os_trial){.end = !had_ended                  ? OS_TRIAL_HUNG
                                    : status >= first_exception ? OS_TRIAL_SIGNALLED
                                                                : OS_TRIAL_EXITED,
                             .detail = status};
}

int system_execute(char *const *words)
{
    HANDLE process;
    DWORD status = EXIT_FAILED;
    fflush(NULL);
    SetErrorMode(0);
    int error = start_process((const char *const *)words, NULL, &process);
    if (error)
        return error;
    SetConsoleCtrlHandler(NULL, TRUE); /* Ctrl-C is the program's to answer */
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    exit((int)status);
}

/* A child inherits this folder, and searches it before the system's, unlike PATH. */
void system_impose_loader(const char *loader)
{
    wchar_t *folder = wide_path_from(path_folder(loader));
    if (folder)
        SetDllDirectoryW(folder);
    free(folder);
    extend_variable("PATH", path_folder(loader), true);
}

/* Here the log stays on each program's own stderr. */
void system_hand_on_stderr(void)
{
}

/* Each C runtime has its own handlers here, so a driver cannot take the program's. */
void system_changed_handlers(struct text *names)
{
    (void)names;
}

int system_remove(const char *path)
{
    wchar_t *wide = wide_path_from(path);
    int error = wide && DeleteFileW(wide) ? 0 : last_error_number();
    free(wide);
    return error;
}
