#include "cli/system/system.h"

#include "base/keep.h"
#include "os/path.h"

const char *system_own_program(void)
{
    const char *real = path_real("/proc/self/exe");
    struct os_module own;
    if (!real && os_module_at((const void *)system_own_program, &own)) /* a chroot without /proc */
        real = path_real(own.path);
    return real ? real : "clutch";
}
