/* SYCL and C++ for OpenCL name their kernels in the mangled form of C++. The C++ runtime, which drivers need
 * anyway, can undo that. */
#include "cli/profile/profile.h"

#include <stdlib.h>

#ifdef __APPLE__
#define RUNTIME "libc++abi.dylib"
#else
#define RUNTIME "libstdc++.so.6"
#endif

typedef char *(*demangler)(const char *name, char *room, size_t *size, int *status);

static demangler find_demangler(void)
{
    struct text message;
    text_init(&message);
    void *runtime = os_library_open(RUNTIME, &message);
    text_free(&message);
    return runtime ? (demangler)os_library_symbol(runtime, "__cxa_demangle") : NULL;
}

const char *demangled(const char *name)
{
    /* SYCL names a kernel after its type. */
    static const char of_type[] = "typeinfo name for ";
    const demangler demangle = strncmp(name, "_Z", 2) == 0 ? find_demangler() : NULL;
    char *plain = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
    if (plain)
        name = keep_string(plain + (strncmp(plain, of_type, strlen(of_type)) == 0 ? strlen(of_type) : 0));
    free(plain);
    return name;
}
