/* Mach-O files and images. dyld checks a file's length and architecture itself, and says so clearly. */
#include "base/span.h"
#include "os/os.h"

#include <dlfcn.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <mach-o/loader.h>
#include <stdio.h>

void os_library_inspect(const char *path, struct os_library_file *file)
{
    /* Since macOS 11 the system's libraries are in a cache and have no files, so only opening one can tell.
     */
    enum os_file_kind kind = starts_with(path, "/System/Library/") ? OS_REGULAR : os_file_kind(path);
    *file = (struct os_library_file){.state = kind == OS_REGULAR     ? OS_LIBRARY_FINE
                                              : kind == OS_MISSING   ? OS_LIBRARY_MISSING
                                              : kind == OS_FORBIDDEN ? OS_LIBRARY_UNREADABLE
                                                                     : OS_LIBRARY_DAMAGED};
    if (kind != OS_REGULAR)
        snprintf(file->fault, sizeof file->fault, "is not a file that can be read");
}

enum os_search_result os_library_locate(const char *name, struct text *path)
{
    (void)name, (void)path;
    return OS_SEARCH_UNSURE;
}

static void add_command(const struct load_command *command, uintptr_t *slide, struct os_module *module)
{
    const struct segment_command_64 *segment = (const struct segment_command_64 *)command;
    if (command->cmd == LC_ID_DYLIB) {
        const char *name = (const char *)command + ((const struct dylib_command *)command)->dylib.name.offset;
        module->soname = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    }
    if (command->cmd != LC_SEGMENT_64 || !(segment->initprot & VM_PROT_READ) ||
        module->segment_count == COUNT_OF(module->segments))
        return;
    if (!module->segment_count) /* the first readable segment starts with the header */
        *slide = module->base - segment->vmaddr;
    module->segments[module->segment_count++] =
        (struct os_segment){segment->vmaddr + *slide, segment->vmaddr + *slide + segment->vmsize,
                            (segment->initprot & VM_PROT_EXECUTE) != 0};
}

bool os_module_at(const void *address, struct os_module *module)
{
    Dl_info info;
    if (!dladdr(address, &info) || !info.dli_fbase)
        return false;
    const struct mach_header_64 *header = info.dli_fbase;
    const char *command = (const char *)(header + 1);
    uintptr_t slide = 0;
    *module = (struct os_module){
        .path = info.dli_fname ? info.dli_fname : "", .soname = "", .base = (uintptr_t)header};
    for (uint32_t i = 0; i < header->ncmds; i++, command += ((const struct load_command *)command)->cmdsize)
        add_command((const struct load_command *)command, &slide, module);
    return true;
}

bool os_own_path(struct text *path)
{
    struct os_module own;
    if (!os_module_at((const void *)os_own_path, &own))
        return false;
    if (((const struct mach_header_64 *)own.base)->filetype == MH_EXECUTE)
        return os_program_path(path);
    if (own.path[0] != '/')
        return os_real_path(own.path, path);
    text_add(path, own.path);
    return true;
}

bool os_program_path(struct text *path)
{
    char executed[PATH_MAX];
    uint32_t size = sizeof executed;
    return !os_is_privileged() && _NSGetExecutablePath(executed, &size) == 0 && os_real_path(executed, path);
}

void os_stay_resident(void)
{
    struct os_module own;
    if (os_module_at((const void *)os_stay_resident, &own) &&
        !dlopen(own.path, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

bool os_symbol_at(const void *address, struct text *name, size_t *offset)
{
    Dl_info info;
    if (!dladdr(address, &info) || !info.dli_sname)
        return false;
    text_add(name, info.dli_sname);
    *offset = (size_t)((const char *)address - (const char *)info.dli_saddr);
    return true;
}
