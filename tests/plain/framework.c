/* Linked into a copy of the loader, this makes Linux a system with an OpenCL of its own, as macOS is. */
#include <stdlib.h>

const char *__wrap_os_own_opencl(void) // NOLINT(bugprone-reserved-identifier)
{
    return getenv("FAKE_FRAMEWORK");
}
