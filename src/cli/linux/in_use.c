#include "cli/linux/in_use.h"
#include "cli/drivers.h"
#include "cli/linux/linking.h"
#include "cli/linux/python.h"

struct list wheels_loaders(const char *environment)
{
    struct list all = python_loaders(environment), wheels = {.capacity = 0};
    const char *loader, *lib = python_library_folder(environment);
    LIST_EACH (loader, &all)
        if (!lib || strcmp(path_folder(loader), lib) != 0)
            list_append(&wheels, loader);
    return wheels;
}

const char *condas_loader(const char *environment)
{
    const char *lib = python_library_folder(environment);
    return lib && os_file_kind(path_join(environment, "conda-meta")) == OS_FOLDER
               ? path_real(path_join(lib, CLUTCH_LIBRARY_NAME))
               : NULL;
}

const char *systems_loader(void)
{
    struct list libraries = needed_libraries(system_own_program(), CLUTCH_LIBRARY_NAME);
    return needed_path(&libraries, CLUTCH_LIBRARY_NAME);
}

const char *other_loader_in_use(void)
{
    const char *environment = python_current_environment(), *loader;
    struct list loaders = environment ? wheels_loaders(environment) : (struct list){.capacity = 0};
    if (environment && (loader = condas_loader(environment)))
        list_append(&loaders, loader);
    if (!loaders.count && (loader = systems_loader()))
        list_append(&loaders, loader);
    LIST_EACH (loader, &loaders)
        if (!library_is_clutch(loader))
            return absolute(loader);
    return NULL;
}
