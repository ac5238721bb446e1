/* Looks like a CPython that is inside `inner` at job.py:7, called from `outer` at job.py:12, and makes a call
 * that fails. All bytes that mean nothing are wild pointers.
 *
 *     mock_python MINOR_VERSION [MEMBER]
 *
 * With MEMBER, the number of one of the members below, that member is not where this version has it. */
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREAD_FRAME, HOLDER_FRAME, PREVIOUS, CODE, POSITION, FILE_NAME, NAME, ASCII, MEMBERS, ROOM = 512 };

/* From offsetof on each version's headers. 3.99 is invented: it has moved everything, and says so. */
static struct version {
    size_t minor, at[MEMBERS], code_size, string_size;
    size_t thread_section, frame_section, code_section; /* in _Py_DebugOffsets, in words */
} versions[] =
    {
        {9, {24, 0, 24, 32, 104, 104, 112, 48}, 176, 80, 0, 0, 0},
        {10, {24, 0, 24, 32, 96, 104, 112, 48}, 176, 80, 0, 0, 0},
        {11, {56, 8, 48, 32, 56, 112, 120, 48}, 184, 80, 0, 0, 0},
        {12, {56, 0, 8, 0, 56, 112, 120, 40}, 192, 64, 0, 0, 0},
        {13, {72, 0, 8, 0, 56, 112, 120, 40}, 200, 64, 19, 28, 34},
        {14, {72, 0, 8, 0, 56, 112, 120, 40}, 208, 64, 22, 31, 39},
        {15, {72, 0, 8, 0, 56, 112, 120, 40}, 208, 64, 22, 39, 47},
        {99, {96, 0, 24, 16, 40, 136, 128, 48}, 240, 72, 30, 55, 70},
},
  *version = versions;

static char *thread;
static size_t code_size;

#pragma GCC visibility push(default)
uintptr_t PyType_Type[8], PyCode_Type[8], PyUnicode_Type[8];
uintptr_t _PyRuntime[256]; /* NOLINT(*reserved-identifier,cert-dcl*) */
const char *Py_GetVersion(void);
int Py_IsInitialized(void);
void *PyGILState_GetThisThreadState(void);
int PyCode_Addr2Line(const uintptr_t *code, int offset);
#pragma GCC visibility pop

const char *Py_GetVersion(void)
{
    static char text[32];
    snprintf(text, sizeof text, "3.%zu.0", version->minor);
    return text;
}

int Py_IsInitialized(void)
{
    return 1;
}

void *PyGILState_GetThisThreadState(void)
{
    return thread;
}

/* Each instruction has two bytes and a line of its own. */
int PyCode_Addr2Line(const uintptr_t *code, int offset)
{
    if (code[1] != (uintptr_t)PyCode_Type)
        abort();
    return offset / 2;
}

static void store(char *object, size_t offset, uintptr_t word)
{
    memcpy(object + offset, &word, sizeof word);
}

static char *new_object(const void *type, size_t length)
{
    static _Alignas(16) char objects[16][ROOM];
    static size_t count;
    char *object = memset(objects[count++], 0xA4, ROOM);
    if (type) {
        store(object, 8, (uintptr_t)type);
        store(object, 16, length);
    }
    return object;
}

static uintptr_t new_string(const char *text)
{
    char *string = new_object(PyUnicode_Type, strlen(text));
    store(string, 32, 0x64);
    memcpy(string + version->at[ASCII], text, strlen(text) + 1);
    return (uintptr_t)string;
}

static uintptr_t new_frame(const char *name, size_t line, uintptr_t previous)
{
    char *code = new_object(PyCode_Type, 100), *frame = new_object(NULL, 0);
    store(code, version->at[FILE_NAME], new_string("job.py"));
    store(code, version->at[NAME], new_string(name));
    store(frame, version->at[PREVIOUS], previous);
    store(frame, version->at[CODE], (uintptr_t)code | (version->minor >= 14));
    store(frame, version->at[POSITION],
          version->minor == 9    ? 2 * line
          : version->minor == 10 ? line
                                 : (uintptr_t)code + code_size + 2 * line);
    return (uintptr_t)frame;
}

static void describe_layout(void)
{
    const size_t *at = version->at;
    const uintptr_t of_thread[] = {312, 0, 8, 16, at[THREAD_FRAME]};
    const uintptr_t of_frame[] = {88, at[PREVIOUS], at[CODE], at[POSITION], 80};
    const uintptr_t of_code[] = {code_size + 8, at[FILE_NAME], at[NAME]};
    memcpy(_PyRuntime, "xdebugpy", 8); /* NOLINT(bugprone-not-null-terminated-result) */
    memcpy(_PyRuntime + version->thread_section, of_thread, sizeof of_thread);
    memcpy(_PyRuntime + version->frame_section, of_frame, sizeof of_frame);
    memcpy(_PyRuntime + version->code_section, of_code, sizeof of_code);
}

int main(int count, char **arguments)
{
    while (version->minor != strtoul(arguments[1], NULL, 10))
        version++;
    PyCode_Type[1] = (uintptr_t)PyType_Type;
    PyCode_Type[3] = (uintptr_t) "code";
    PyCode_Type[4] = code_size = version->code_size;
    PyUnicode_Type[4] = version->string_size;
    if (version->code_section)
        describe_layout();
    if (count > 2)
        version->at[strtoul(arguments[2], NULL, 10)] += 256;

    /* The first calls come from the outermost frame, whose link to another proves nothing. */
    const uintptr_t outer = new_frame("outer", 12, 0), frames[] = {outer, new_frame("inner", 7, outer)};
    char *holder = new_object(NULL, 0);
    cl_uint platforms;
    thread = new_object(NULL, 0);
    clGetPlatformIDs(0, NULL, &platforms);
    for (size_t i = 0; i < 4; i++) {
        store(holder, version->at[HOLDER_FRAME], frames[i / 2]);
        store(thread, version->at[THREAD_FRAME],
              version->minor == 11 || version->minor == 12 ? (uintptr_t)holder : frames[i / 2]);
        if (i % 2)
            clFinish(NULL);
        else
            clFlush(NULL);
    }
    return 0;
}
