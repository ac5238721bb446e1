/* Prints the row of src/tools/place/python.c for the CPython whose headers it is compiled with:
 *     cc $(python3-config --includes) python_layout.c && ./a.out
 * The build does not compile it, since it needs those headers. */
#if __has_include(<Python.h>)
#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>

#if PY_MINOR_VERSION <= 10
#include <frameobject.h>
#define THREAD offsetof(PyThreadState, frame), -1L
#define FRAME(member) offsetof(PyFrameObject, member)
#define FRAMES FRAME(f_back), FRAME(f_code), FRAME(f_lasti), PY_MINOR_VERSION == 9 ? 1 : 2
#define INSTRUCTIONS (size_t)0
#else
#include <internal/pycore_frame.h>
#define FRAME(member) offsetof(_PyInterpreterFrame, member)
#define INSTRUCTIONS offsetof(PyCodeObject, co_code_adaptive)
#if PY_MINOR_VERSION <= 12
#define THREAD offsetof(PyThreadState, cframe), (long)offsetof(_PyCFrame, current_frame)
#define FRAMES FRAME(previous), FRAME(f_code), FRAME(prev_instr), 0
#else
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe_structs.h>
#endif
#define THREAD offsetof(PyThreadState, current_frame), -1L
#define FRAMES FRAME(previous), FRAME(f_executable), FRAME(instr_ptr), 0
#endif
#endif

int main(void)
{
    printf("{%d, %zu, %ld, %zu, %zu, %zu, %d, %zu, %zu, %zu, %zu, %zu},\n", PY_MINOR_VERSION, THREAD, FRAMES,
           offsetof(PyCodeObject, co_filename), offsetof(PyCodeObject, co_name), INSTRUCTIONS,
           sizeof(PyASCIIObject), sizeof(PyCompactUnicodeObject));
    return 0;
}
#endif
