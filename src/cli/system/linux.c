#include "cli/system/system.h"

#include "base/keep.h"
#include "cli/common.h"
#include "os/path.h"

const char *system_own_program(void)
{
    const char *real = path_real("/proc/self/exe");
    struct os_module own;
    if (!real && os_module_at((const void *)system_own_program, &own)) /* a chroot without /proc */
        real = path_real(own.path);
    return real ? real : "clutch";
}

/* The search path alone would lose to a program's RPATH, and to the renamed loader of a wheel. */
void system_impose_loader(const char *loader)
{
    if (!os_is_system_library_folder(path_folder(loader)))
        extend_variable("LD_LIBRARY_PATH", path_folder(loader), true);
    extend_variable("LD_PRELOAD", strchr(loader, ' ') ? path_leaf(loader) : loader, false);
    /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
    extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}
