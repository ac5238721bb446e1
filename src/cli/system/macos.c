#include "cli/common.h"

#include <mach-o/dyld.h>

const char *system_own_program(void)
{
    char path[4096];
    uint32_t size = sizeof path;
    const char *real = _NSGetExecutablePath(path, &size) == 0 ? path_real(path) : NULL;
    return real ? real : "clutch";
}

void system_impose_loader(const char *loader)
{
    extend_variable("DYLD_LIBRARY_PATH", path_folder(loader), true);
}
