/* Makes a driver's helper library call OpenCL from a thread as it loads, and wait for that thread. */
#include "../fakes/fake.h"

#include <pthread.h>

static void *call_loader(void *list_platforms)
{
    cl_uint count;
    ((api_clGetPlatformIDs)list_platforms)(0, NULL, &count);
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, call_loader, dlsym(RTLD_DEFAULT, "clGetPlatformIDs")) == 0)
        pthread_join(thread, NULL);
}
