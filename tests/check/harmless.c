/* Scenes for the guards' own conduct: what they must not do to a correct program, and whom they blame. */
#include "stage.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

static cl_event launch_for_event(cl_kernel what, size_t items)
{
    cl_event done;
    MUST(clEnqueueNDRangeKernel(queue, what, 1, NULL, &items, &(size_t){1}, 0, NULL, &done));
    return done;
}

static cl_kernel painter_of_svm(void *canvas)
{
    cl_kernel paint = painter(NULL, 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, canvas));
    return paint;
}

static atomic_int callbacks;

static void wait_for_callbacks(int count)
{
    MUST(clFinish(queue));
    while (callbacks < count)
        nap_ms(1);
    callbacks = 0;
}

static void CL_CALLBACK free_svm(cl_event event, cl_int state, void *memory)
{
    (void)event, (void)state;
    clSVMFree(context, memory);
    callbacks++;
}

/* The allocations are too large for the quarantine, and for malloc to keep. */
SCENE(right_svm_is_freed_as_soon_as_its_kernel_has_ended)
{
    need_svm();
    void *first = clSVMAlloc(context, CL_MEM_READ_WRITE, 40 << 20, 0),
         *second = clSVMAlloc(context, CL_MEM_READ_WRITE, 40 << 20, 0);
    MUST(clSetEventCallback(launch_for_event(painter_of_svm(first), 8), CL_COMPLETE, free_svm, first));
    cl_event painted = launch_for_event(painter_of_svm(second), 8);
    cl_command_queue other = new_queue(0);
    MUST(clFlush(queue));
    MUST(clEnqueueSVMFree(other, 1, &second, NULL, NULL, 1, &painted, NULL));
    MUST(clFinish(other));
    wait_for_callbacks(1);
}

static void CL_CALLBACK count_end(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    callbacks++;
}

SCENE(right_a_buffer_outlives_its_part_in_flight)
{
    cl_mem whole = buffer(0, 4096, NULL), part = part_of(whole, 0, 256);
    cl_event gate = user_event();
    MUST(clSetMemObjectDestructorCallback(whole, count_end, NULL));
    MUST(clEnqueueFillBuffer(queue, part, "", 1, 0, 256, 1, &gate, NULL));
    MUST(clReleaseMemObject(whole));
    MUST(clReleaseMemObject(part));
    nap_ms(20);
    REQUIRE(callbacks == 0);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(queue));
    MUST(clReleaseEvent(gate));
    wait_for_callbacks(1);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK take_mutex(cl_event event, cl_int state, void *unused)
{
    cl_command_type type;
    (void)state, (void)unused;
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    callbacks++;
}

SCENE(right_launches_are_enqueued_under_a_lock_that_a_callback_takes)
{
    cl_event gate = user_event(), first;
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, &first));
    MUST(clSetEventCallback(first, CL_COMPLETE, take_mutex, NULL));
    cl_kernel paint = painter(NULL, 0);
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < 600; i++) {
        cl_mem canvas = buffer(0, 65536, NULL);
        MUST(clSetKernelArg(paint, 0, sizeof canvas, &canvas));
        MUST(launch(paint, 1));
        MUST(clReleaseMemObject(canvas));
    }
    pthread_mutex_unlock(&mutex);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    wait_for_callbacks(1);
}

SCENE(right_loop_of_launches)
{
    cl_kernel paint = painter(buffer(0, 400, NULL), 0);
    for (int i = 0; i < 1000; i++)
        MUST(launch(paint, 100));
    MUST(clFinish(queue));
}

SCENE(right_loop_of_launches_and_waits)
{
    cl_mem canvas = buffer(0, 400, NULL);
    cl_kernel paint = painter(canvas, 0);
    for (int i = 0; i < 1000; i++) {
        MUST(launch(paint, 100));
        MUST(clFinish(queue));
    }
    MUST(clReleaseMemObject(canvas));
    MUST(clFinish(queue));
}

SCENE(right_many_allocations_are_told_apart)
{
    enum { COUNT = 3000 };
    static char *allocations[COUNT];
    need_svm();
    for (size_t i = 0; i < COUNT; i++)
        allocations[i] = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 + i % 7 * 64, 0);
    for (size_t i = 0; i < COUNT; i++) {
        size_t chosen = i * 7919 % COUNT, size = 64 + chosen % 7 * 64;
        if (i % 100 == 0)
            MUST(clEnqueueSVMMemFill(queue, allocations[chosen] + 32, "", 1, size - 32, 0, NULL, NULL));
        MUST(clFinish(queue));
        clSVMFree(context, allocations[chosen]);
    }
}

static void CL_CALLBACK keep_program(cl_program program, void *unused)
{
    (void)unused;
    MUST(clRetainProgram(program));
    callbacks++;
}

SCENE(right_linked_program_is_retained_by_its_callback)
{
    const char *source = "kernel void nothing(void) {}";
    cl_program part = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(clCompileProgram(part, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, "", 1, &part, keep_program, NULL, NULL);
    wait_for_callbacks(1);
    MUST(clReleaseProgram(linked));
    REQUIRE(clCreateKernel(linked, "nothing", NULL));
}

static char *protected_page;

static void open_page(int number)
{
    (void)number;
    mprotect(protected_page, 4096, PROT_READ | PROT_WRITE);
}

SCENE(right_fault_is_handled_by_the_program)
{
    protected_page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = open_page}, NULL);
    MUST(launch(painter(buffer(0, 400, NULL), 0), 100));
    *(volatile char *)protected_page = 1;
    MUST(clFinish(queue));
}

SCENE(buffer_larger_than_its_allocation)
{
    need_svm();
    void *allocation = clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0);
    REQUIRE(!clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 2048, allocation, &status));
    GIVES(CL_INVALID_BUFFER_SIZE, status);
}

/* The compiler must not give the faulty round a call of its own, which would be another place. */
static size_t items_of_round(size_t round, volatile size_t faulty)
{
    return 100 + (round == faulty);
}

/* By then neither launch is singled out by a snapshot of its own. */
SCENE(write_past_the_end_late_in_a_loop)
{
    cl_mem canvas = buffer(0, 400, NULL), copy = buffer(0, 400, NULL);
    cl_kernel paint = painter(canvas, 0), mirror = kernel("mirror");
    MUST(clSetKernelArg(mirror, 0, sizeof copy, &copy));
    MUST(clSetKernelArg(mirror, 1, sizeof canvas, &canvas));
    MUST(launch(painter(copy, 0), 100));
    for (size_t i = 0; i < 20; i++) {
        MUST(launch(paint, items_of_round(i, 15)));
        MUST(launch(mirror, 100));
    }
    MUST(clFinish(queue));
}

SCENE(write_past_a_buffer_that_is_released_in_flight)
{
    cl_mem canvas = buffer(0, 400, NULL);
    cl_kernel paint = painter(canvas, 0);
    for (size_t i = 0; i < 20; i++)
        MUST(launch(paint, items_of_round(i, 19)));
    MUST(clReleaseMemObject(canvas));
    MUST(clFinish(queue));
}

SCENE(write_past_the_end_on_an_unordered_queue)
{
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    MUST(launch(painter(buffer(0, 400, NULL), 0), 101));
    MUST(clFinish(queue));
}

SCENE(write_past_the_end_that_nobody_waits_for)
{
    MUST(launch(painter(buffer(0, 400, NULL), 0), 101));
    void (*settle)(void) = (void (*)(void))clGetExtensionFunctionAddress("clutchSettle");
    REQUIRE(settle);
    settle();
    fputs("settled\n", stderr);
}

static void *paint_next_to_the_part(void *neighbour)
{
    float colour = 0;
    while (!callbacks) {
        colour++;
        MUST(clEnqueueWriteBuffer(queue, neighbour, CL_TRUE, 0, sizeof colour, &colour, 0, NULL, NULL));
    }
    return NULL;
}

SCENE(right_another_thread_writes_next_to_a_part)
{
    cl_mem whole = buffer(CL_MEM_COPY_HOST_PTR, 8192, (char[8192]){0});
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, paint_next_to_the_part, part_of(whole, 4096, 4096)) == 0);
    cl_kernel paint = painter(NULL, 0);
    for (int i = 0; i < 3000; i++) {
        cl_mem part = part_of(whole, 0, 4096);
        MUST(clSetKernelArg(paint, 0, sizeof part, &part));
        MUST(launch(paint, 1));
        MUST(clReleaseMemObject(part));
    }
    callbacks = 1;
    pthread_join(thread, NULL);
    wait_for_callbacks(1);
}

static atomic_bool has_stopped;

static void *wait_over_and_over(void *event)
{
    while (!has_stopped)
        MUST(clWaitForEvents(1, (cl_event[]){event}));
    return NULL;
}

SCENE(right_another_thread_waits_while_buffers_and_queues_are_released)
{
    cl_event done = user_event();
    cl_kernel paint = kernel("paint");
    pthread_t waiter;
    MUST(clSetUserEventStatus(done, CL_COMPLETE));
    MUST(clSetKernelArg(paint, 1, sizeof(cl_long), &(cl_long){0}));
    REQUIRE(pthread_create(&waiter, NULL, wait_over_and_over, done) == 0);
    for (int round = 0; round < 1500; round++) {
        cl_command_queue own = new_queue(0);
        cl_mem canvas = buffer(0, 64, NULL);
        MUST(clSetKernelArg(paint, 0, sizeof canvas, &canvas));
        for (int i = 0; i < 5; i++)
            MUST(clEnqueueNDRangeKernel(own, paint, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
        MUST(clReleaseMemObject(canvas));
        MUST(clReleaseCommandQueue(own));
    }
    has_stopped = true;
    REQUIRE(pthread_join(waiter, NULL) == 0);
    MUST(clReleaseEvent(done));
    MUST(clReleaseKernel(paint));
}

static void keep_programs(volatile int kinds)
{
    for (int i = 0; i < 30; i++) {
        char text[100];
        const char *source = text;
        snprintf(text, sizeof text, "kernel void number%d(void) {}", i % kinds);
        REQUIRE(clCreateProgramWithSource(context, 1, &source, NULL, NULL));
    }
}

SCENE(different_programs_are_kept)
{
    keep_programs(30);
}

SCENE(the_same_programs_are_made_again_and_kept)
{
    keep_programs(10);
}

/* The model keeps the records of only so many dead objects. These all live at once, since a new object at a
 * dead one's address would take its record's place anyway. */
SCENE(right_objects_come_and_go)
{
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 33
    enum { COUNT = 200000, MOST_BYTES_LEFT = 25 << 20 };
    static cl_event events[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        events[i] = user_event();
    for (size_t i = 0; i < COUNT; i++)
        MUST(clReleaseEvent(events[i]));
    REQUIRE(mallinfo2().uordblks < MOST_BYTES_LEFT);
#else
    need(false);
#endif
}
