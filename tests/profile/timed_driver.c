/* A driver whose commands take known times: a kernel a nanosecond for each work-item, and a transfer a
 * nanosecond for each byte. Like real drivers, it has events hold their queues, and queues their contexts.
 *
 * Options:
 *   runs=late       commands run only when the program flushes or waits
 *   clock=fast|slow its clock, which is always far from the host's, also drifts by 1%
 *   times=useless   it gives 0, 1, 2 and 3, as Rusticl does; times=always: it gives times on any queue
 *   profiling=none  it refuses a queue with profiling
 *   lists=dropped   it gives an empty list of properties back as none, as NVIDIA's does
 *   devices=2       two devices with one name
 *   builds=slow     a build takes 0.3 s
 *   slowdown=N      the kernel "planted" takes N times as long */
#include "fakes/fake.h"

#include <pthread.h>
#include <time.h>

enum { MOST_PROPERTIES = 9 };

struct thing {
    const api_function *dispatch;
    cl_uint references;
    struct thing *parent, *device;
    char name[64];
    size_t size;
    void (*destructor)(void *, void *);
    api_event_notify callback;
    void *user_data;
    /* A queue's. */
    cl_properties flags, properties[MOST_PROPERTIES];
    size_t property_count;
    /* An event's. */
    cl_int state;
    bool is_in_callback;
    cl_ulong times[4], duration;
    struct thing *gate, *next;
};

static api_function table[API_SLOT_COUNT];
static struct thing platform = {.dispatch = table}, devices[2] = {{.dispatch = table}, {.dispatch = table}};
static struct thing *waiting, **waiting_end = &waiting;
static pthread_mutex_t mutex;
static unsigned waits;

#define ANSWER(type, value) fake_answer(&(type){value}, sizeof(type), room, out, size_out)
#define ANSWER_TEXT(text) fake_answer(text, strlen(text) + 1, room, out, size_out)
#define QUERY cl_uint query, size_t room, void *out, size_t *size_out
#define WAIT_LIST cl_uint count, struct thing *const *gates, struct thing **event

static cl_ulong now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    cl_ulong host = (cl_ulong)time.tv_sec * 1000000000 + (cl_ulong)time.tv_nsec;
    return 1700000000000000000 + host + (fake_option_is("clock", "fast") ? host / 100 : 0) -
           (fake_option_is("clock", "slow") ? host / 100 : 0);
}

static cl_int CL_API_CALL retain(struct thing *thing)
{
    pthread_mutex_lock(&mutex);
    if (thing)
        thing->references++;
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL release(struct thing *thing)
{
    pthread_mutex_lock(&mutex);
    while (thing && --thing->references == 0) {
        struct thing *parent = thing->parent;
        if (thing->destructor)
            thing->destructor(thing, thing->user_data);
        free(thing);
        thing = parent;
    }
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static struct thing *make(struct thing *parent, cl_int *status)
{
    struct thing *thing = calloc(1, sizeof *thing);
    if (!thing)
        abort();
    *thing = (struct thing){.dispatch = table, .references = 1, .parent = parent};
    retain(parent);
    if (status)
        *status = CL_SUCCESS;
    return thing;
}

/* Commands of an out-of-order queue that can run together all start at once. */
static void execute(struct thing *event, cl_ulong batch_start)
{
    event->times[1] = event->times[2] =
        event->parent->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? batch_start : now();
    event->times[3] = event->times[2] + event->duration;
    while (now() < event->times[3])
        continue;
    event->state = event->gate && event->gate->state < 0 ? event->gate->state : CL_COMPLETE;
    event->is_in_callback = true;
    if (event->callback)
        event->callback((cl_event)event, event->state, event->user_data);
    event->is_in_callback = false;
    release(event->gate);
    release(event);
}

/* A command waits for its gate, and in a queue that keeps order the later ones wait with it. */
static void run_what_can(void)
{
    static bool is_running;
    pthread_mutex_lock(&mutex);
    const cl_ulong start = now();
    const struct thing *held_up = &platform;
    for (struct thing **link = is_running ? waiting_end : &waiting, *event; (event = *link);) {
        if (event->parent == held_up || (event->gate && event->gate->state > CL_COMPLETE)) {
            if (!(event->parent->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
                held_up = event->parent;
            link = &event->next;
            continue;
        }
        *link = event->next;
        if (!*link)
            waiting_end = link;
        is_running = true;
        execute(event, start);
        is_running = false;
    }
    pthread_mutex_unlock(&mutex);
}

static cl_int CL_API_CALL flush(void)
{
    run_what_can();
    return CL_SUCCESS;
}

/* For a queue, or for one event. */
static cl_int CL_API_CALL finish(const struct thing *awaited)
{
    for (bool is_first = true;; is_first = false) {
        pthread_mutex_lock(&mutex);
        waits += is_first;
        run_what_can();
        const struct thing *left = waiting;
        while (left && left != awaited && left->parent != awaited)
            left = left->next;
        pthread_mutex_unlock(&mutex);
        if (!left)
            return CL_SUCCESS;
        usleep(1000);
    }
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, struct thing *const *events)
{
    for (cl_uint i = 0; i < count; i++)
        finish(events[i]);
    return CL_SUCCESS;
}

static cl_int enqueue(struct thing *queue, cl_ulong duration, WAIT_LIST)
{
    struct thing *command = make(queue, NULL);
    command->state = CL_QUEUED;
    command->duration = duration;
    command->gate = count ? *gates : NULL;
    retain(command->gate);
    if (event)
        retain(*event = command);
    pthread_mutex_lock(&mutex);
    command->times[0] = now();
    *waiting_end = command;
    waiting_end = &command->next;
    if (!fake_option_is("runs", "late"))
        run_what_can();
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL launch(struct thing *queue, struct thing *kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local, WAIT_LIST)
{
    (void)offset, (void)local;
    if (!dimensions)
        return CL_INVALID_WORK_DIMENSION;
    cl_ulong slowdown = strcmp(kernel->name, "planted") == 0 ? strtoul(fake_option("slowdown"), NULL, 10) : 0;
    return enqueue(queue, global[0] * (dimensions > 1 ? global[1] : 1) * (slowdown ? slowdown : 1), count,
                   gates, event);
}

static cl_int CL_API_CALL transfer(struct thing *queue, struct thing *buffer, cl_bool blocks, size_t offset,
                                   size_t size, void *host, WAIT_LIST)
{
    (void)buffer, (void)offset, (void)host;
    enqueue(queue, size, count, gates, event);
    return blocks ? finish(queue) : CL_SUCCESS;
}

static cl_int CL_API_CALL mark(struct thing *queue, struct thing **event)
{
    enqueue(queue, 0, 0, NULL, event);
    return flush();
}

static void *CL_API_CALL create_user_event(struct thing *context, cl_int *status)
{
    struct thing *event = make(context, status);
    event->state = CL_SUBMITTED;
    return event;
}

static cl_int CL_API_CALL set_user_event(struct thing *event, cl_int state)
{
    pthread_mutex_lock(&mutex);
    event->state = state;
    run_what_can();
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_event_callback(struct thing *event, cl_int state, api_event_notify callback,
                                             void *data)
{
    if (state != CL_COMPLETE)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&mutex);
    event->callback = callback;
    event->user_data = data;
    if (event->state <= CL_COMPLETE)
        callback((cl_event)event, event->state, data);
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_destructor(struct thing *thing, void (*destructor)(void *, void *), void *data)
{
    thing->destructor = destructor;
    thing->user_data = data;
    return CL_SUCCESS;
}

/* pocl would never return from a question about an event whose callback is running. */
static cl_int CL_API_CALL get_info(struct thing *thing, QUERY)
{
    pthread_mutex_lock(&mutex);
    const struct thing copy = *thing;
    pthread_mutex_unlock(&mutex);
    if (copy.is_in_callback)
        abort();
    switch (query) {
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_VERSION: return ANSWER_TEXT("OpenCL 3.0 timed");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
    case CL_DEVICE_NAME: return ANSWER_TEXT("Timed");
    case CL_DEVICE_PLATFORM: return ANSWER(void *, &platform);
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_QUEUE_CONTEXT: return ANSWER(void *, copy.parent);
    case CL_QUEUE_DEVICE: return ANSWER(void *, copy.device);
    case CL_QUEUE_PROPERTIES: return ANSWER(cl_properties, copy.flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return fake_answer(copy.properties, copy.property_count * sizeof *copy.properties, room, out,
                           size_out);
    case CL_PROGRAM_DEVICES: return ANSWER(void *, devices);
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(copy.name);
    case CL_EVENT_CONTEXT: return ANSWER(void *, copy.parent->parent);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(cl_int, copy.state);
    case CL_CONTEXT_REFERENCE_COUNT:
    case CL_QUEUE_REFERENCE_COUNT:
    case CL_MEM_REFERENCE_COUNT:
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(cl_uint, copy.references);
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(cl_uint, 1);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_time(struct thing *event, QUERY)
{
    cl_uint moment = query - CL_PROFILING_COMMAND_QUEUED;
    pthread_mutex_lock(&mutex);
    bool is_there = event->state == CL_COMPLETE && event->parent->flags & CL_QUEUE_PROFILING_ENABLE;
    pthread_mutex_unlock(&mutex);
    if (!is_there && !fake_option_is("times", "always"))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return moment > 3 ? CL_INVALID_VALUE
                      : ANSWER(cl_ulong, fake_option_is("times", "useless") ? moment : event->times[moment]);
}

static cl_int CL_API_CALL get_build_info(void *program, void *device, QUERY)
{
    (void)program, (void)device;
    return query == CL_PROGRAM_BUILD_LOG ? ANSWER_TEXT("a warning from the compiler") : CL_INVALID_VALUE;
}

static void *CL_API_CALL create_queue(struct thing *context, struct thing *device, cl_properties flags,
                                      cl_int *status)
{
    if (flags > 15 || (flags & CL_QUEUE_PROFILING_ENABLE && fake_option_is("profiling", "none")))
        return api_no_object(flags > 15 ? CL_INVALID_VALUE : CL_INVALID_QUEUE_PROPERTIES, status);
    struct thing *queue = make(context, status);
    queue->device = device;
    queue->flags = flags;
    if (flags & CL_QUEUE_ON_DEVICE)
        printf("a queue on the device has the properties %u\n", (unsigned)flags);
    return queue;
}

static void *CL_API_CALL create_queue_from_list(struct thing *context, struct thing *device,
                                                const cl_properties *list, cl_int *status)
{
    cl_properties flags = 0;
    size_t count = 0;
    for (; list && list[count]; count += 2)
        flags = list[count] == CL_QUEUE_PROPERTIES ? list[count + 1] : flags;
    struct thing *queue = create_queue(context, device, flags, status);
    if (queue && list && count < MOST_PROPERTIES && (count || !fake_option_is("lists", "dropped"))) {
        queue->property_count = count + 1;
        memcpy(queue->properties, list, queue->property_count * sizeof *list);
    }
    return queue;
}

static cl_int CL_API_CALL set_queue_property(struct thing *queue, cl_properties flags, cl_bool enables,
                                             cl_properties *old)
{
    pthread_mutex_lock(&mutex);
    if (old)
        *old = queue->flags;
    queue->flags = enables ? queue->flags | flags : queue->flags & ~flags;
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static void *CL_API_CALL create_context(void *properties, cl_uint count, void *list, void *notify, void *data,
                                        cl_int *status)
{
    (void)properties, (void)count, (void)list, (void)notify, (void)data;
    return make(NULL, status);
}

static void *CL_API_CALL create_buffer(struct thing *context, cl_mem_flags flags, size_t size, void *host,
                                       cl_int *status)
{
    (void)flags, (void)size, (void)host;
    return make(context, status);
}

static void *CL_API_CALL create_program(struct thing *context, cl_uint count, void *strings, void *lengths,
                                        cl_int *status)
{
    (void)count, (void)strings, (void)lengths;
    return make(context, status);
}

static void *CL_API_CALL create_kernel(struct thing *program, const char *name, cl_int *status)
{
    struct thing *kernel = make(program, status);
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    return kernel;
}

static cl_int CL_API_CALL succeed(void)
{
    return CL_SUCCESS;
}

static cl_int CL_API_CALL build(void)
{
    if (fake_option_is("builds", "slow"))
        usleep(300000);
    return CL_SUCCESS;
}

static void *CL_API_CALL allocate(void *context, void *properties, size_t size, cl_uint alignment,
                                  cl_int *status)
{
    (void)context, (void)properties, (void)alignment;
    if (status)
        *status = CL_SUCCESS;
    return malloc(size);
}

static cl_int CL_API_CALL deallocate(void *context, void *memory)
{
    (void)context;
    free(memory);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL copy(struct thing *queue, cl_bool blocks, void *to, void *from, size_t size,
                               WAIT_LIST)
{
    return transfer(queue, to, blocks, 0, size, from, count, gates, event);
}

static void *CL_API_CALL look_up(void *owner, const char *name)
{
    (void)owner;
    return strstr(name, "ACME")                        ? (void *)succeed
           : strcmp(name, "clHostMemAllocINTEL") == 0  ? (void *)allocate
           : strcmp(name, "clMemFreeINTEL") == 0       ? (void *)deallocate
           : strcmp(name, "clEnqueueMemcpyINTEL") == 0 ? (void *)copy
                                                       : NULL;
}

static cl_int CL_API_CALL get_devices(void *owner, cl_device_type type, cl_uint room, void **out,
                                      cl_uint *count_out)
{
    (void)owner;
    cl_uint count = !(type & CL_DEVICE_TYPE_GPU) ? 0 : fake_option_is("devices", "2") ? 2 : 1;
    for (cl_uint i = 0; out && i < count && i < room; i++)
        out[i] = &devices[i];
    if (count_out)
        *count_out = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static void print_waits(void)
{
    printf("the driver was asked to wait %u times\n", waits);
    fflush(stdout);
}

static void prepare_mutex(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&mutex, &attributes);
}

#define SET(name, function) table[HEADER_SLOT_10(name)] = (api_function)(function)
#define SET_KIND(Kind) \
    SET(clRetain##Kind, retain), SET(clRelease##Kind, release), SET(clGet##Kind##Info, get_info)

static void start(void)
{
    fake_read_options();
    prepare_mutex();
#ifndef _WIN32
    pthread_atfork(NULL, NULL, prepare_mutex);
#endif
    atexit(print_waits);
    SET_KIND(Context), SET_KIND(CommandQueue), SET_KIND(MemObject), SET_KIND(Program), SET_KIND(Kernel),
        SET_KIND(Event);
    SET(clGetPlatformInfo, get_info), SET(clGetDeviceInfo, get_info), SET(clGetDeviceIDs, get_devices);
    SET(clGetExtensionFunctionAddressForPlatform, look_up);
    SET(clCreateContext, create_context), SET(clSetContextDestructorCallback, set_destructor);
    SET(clCreateCommandQueue, create_queue), SET(clCreateCommandQueueWithProperties, create_queue_from_list);
    SET(clSetCommandQueueProperty, set_queue_property), SET(clFlush, flush), SET(clFinish, finish);
    SET(clCreateBuffer, create_buffer), SET(clSetMemObjectDestructorCallback, set_destructor);
    SET(clCreateProgramWithSource, create_program), SET(clBuildProgram, build),
        SET(clGetProgramBuildInfo, get_build_info);
    SET(clCreateKernel, create_kernel), SET(clSetKernelArg, succeed), SET(clEnqueueNDRangeKernel, launch);
    SET(clEnqueueReadBuffer, transfer), SET(clEnqueueWriteBuffer, transfer), SET(clEnqueueMarker, mark);
    SET(clCreateUserEvent, create_user_event), SET(clSetUserEventStatus, set_user_event);
    SET(clSetEventCallback, set_event_callback), SET(clWaitForEvents, wait_for_events),
        SET(clGetEventProfilingInfo, get_time);
}

static cl_int CL_API_CALL get_platforms(cl_uint room, void **out, cl_uint *count_out)
{
    if (!table[SLOT_clFinish])
        start();
    if (out && room)
        *out = &platform;
    if (count_out)
        *count_out = 1;
    return CL_SUCCESS;
}

FAKE_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)get_info
                                                       : NULL;
}
