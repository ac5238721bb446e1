#include "os/isolation/isolation.h"

const char *os_isolation_obstacle(void)
{
    return "only glibc has link namespaces";
}

void *os_driver_isolate(const char *path, bool allows_unresolved, struct text *message)
{
    return os_driver_open(path, allows_unresolved, message);
}

void os_enter_isolated(void)
{
}

int isolation_each_module(module_visitor visit, void *context)
{
    (void)visit, (void)context;
    return 0;
}
