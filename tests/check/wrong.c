/* Programs with one mistake each. They need `check` to survive, and test_check.c says what it must report. */
#include "pool.h"
#include "stage.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

static const size_t origin[] = {0, 0, 0}, pixel[] = {1, 1, 1};
static char host[4096];

NAMED static cl_mem made_here(void)
{
    cl_mem made = clCreateBuffer(context, 0, 64, NULL, &status);
    MUST(status);
    return made;
}

NAMED static void dropped_here(cl_mem memory)
{
    MUST(clReleaseMemObject(memory));
}

SCENE(released_buffer_after_its_address_could_be_reused)
{
    cl_mem memory = made_here();
    dropped_here(memory);
    for (int i = 0; i < 8; i++)
        buffer(0, 64, NULL);
    GIVES(CL_INVALID_MEM_OBJECT, clEnqueueFillBuffer(queue, memory, "", 1, 0, 4, 0, NULL, NULL));
}

SCENE(released_twice)
{
    cl_mem memory = made_here();
    dropped_here(memory);
    GIVES(CL_INVALID_MEM_OBJECT, clReleaseMemObject(memory));
}

SCENE(released_twice_while_a_part_lives)
{
    cl_mem memory = made_here();
    part_of(memory, 0, 8);
    dropped_here(memory);
    GIVES(CL_INVALID_MEM_OBJECT, clReleaseMemObject(memory));
}

SCENE(released_event_in_a_wait_list)
{
    cl_event event;
    MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    MUST(clFinish(queue));
    MUST(clReleaseEvent(event));
    GIVES(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(queue, 1, &event, NULL));
    GIVES(CL_INVALID_EVENT, clWaitForEvents(1, &event));
}

SCENE(released_objects_in_other_lists)
{
    cl_mem memory = made_here();
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){"int x;"}, NULL, &status);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = memory};
    dropped_here(memory);
    MUST(clReleaseProgram(program));
    GIVES(CL_INVALID_MEM_OBJECT, clEnqueueMigrateMemObjects(queue, 1, &memory, 0, 0, NULL, NULL));
    REQUIRE(!clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, &status));
    REQUIRE(!clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, &status));
    GIVES(CL_INVALID_PROGRAM, status);
}

SCENE(released_queue)
{
    MUST(clReleaseCommandQueue(queue));
    GIVES(CL_INVALID_COMMAND_QUEUE, clFinish(queue));
}

SCENE(released_context_that_a_queue_keeps)
{
    MUST(clReleaseContext(context));
    clCreateUserEvent(context, &status);
}

SCENE(released_kernel)
{
    cl_kernel paint = painter(made_here(), 0);
    MUST(clReleaseKernel(paint));
    GIVES(CL_INVALID_KERNEL, launch(paint, 1));
}

SCENE(released_buffer_as_an_argument)
{
    cl_mem memory = made_here();
    dropped_here(memory);
    GIVES(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel("paint"), 0, sizeof memory, &memory));
}

SCENE(released_argument)
{
    cl_mem memory = made_here();
    cl_kernel paint = painter(memory, 0);
    dropped_here(memory);
    GIVES(CL_INVALID_KERNEL_ARGS, launch(paint, 1));
}

SCENE(released_sampler_argument)
{
    cl_mem picture = image(1, 1), out = made_here();
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status);
    cl_kernel sample = kernel("sample");
    MUST(clSetKernelArg(sample, 0, sizeof picture, &picture));
    MUST(clSetKernelArg(sample, 1, sizeof sampler, &sampler));
    MUST(clSetKernelArg(sample, 2, sizeof out, &out));
    MUST(clReleaseSampler(sampler));
    GIVES(CL_INVALID_KERNEL_ARGS, launch(sample, 1));
}

SCENE(freed_svm_argument)
{
    need_svm();
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    cl_kernel paint = painter(NULL, 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, shared + 16));
    clSVMFree(context, shared);
    GIVES(CL_INVALID_KERNEL_ARGS, launch(paint, 1));
}

SCENE(freed_svm_argument_of_a_clone)
{
    need_svm();
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    cl_kernel paint = painter(NULL, 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, shared));
    cl_kernel clone = clCloneKernel(paint, &status);
    need(clone != NULL);
    MUST(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
    MUST(clFinish(queue));
    GIVES(CL_INVALID_KERNEL_ARGS, launch(clone, 1));
    clSVMFree(context, shared);
}

SCENE(freed_svm_twice)
{
    need_svm();
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clSVMFree(context, shared);
    clSVMFree(context, shared);
}

SCENE(freed_svm_in_a_copy)
{
    need_svm();
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clSVMFree(context, shared);
    GIVES(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 8, host, 8, 0, NULL, NULL));
}

SCENE(freed_svm_from_its_middle)
{
    need_svm();
    clSVMFree(context, (char *)clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0) + 8);
    clSVMFree(context, host);
}

SCENE(svm_filled_past_its_end)
{
    need_svm();
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 1000, 0);
    GIVES(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, shared, "", 1, 1024, 0, NULL, NULL));
}

SCENE(wrong_kind)
{
    GIVES(CL_INVALID_COMMAND_QUEUE, clFinish((cl_command_queue)context));
}

SCENE(one_mistake_in_a_loop)
{
    for (int i = 0; i < 250; i++)
        GIVES(CL_INVALID_COMMAND_QUEUE, clFinish((cl_command_queue)context));
}

SCENE(no_handle_at_all)
{
    GIVES(CL_INVALID_MEM_OBJECT,
          clEnqueueReadBuffer(queue, (cl_mem)host, CL_TRUE, 0, 4, host, 0, NULL, NULL));
    GIVES(CL_INVALID_MEM_OBJECT,
          clEnqueueReadBuffer(queue, (cl_mem)4096, CL_TRUE, 0, 4, host, 0, NULL, NULL));
}

SCENE(host_pointer_as_an_argument)
{
    void *pointer = host;
    GIVES(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel("paint"), 0, sizeof pointer, &pointer));
}

SCENE(argument_of_another_context)
{
    cl_context own = context;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    cl_mem memory = made_here();
    context = own;
    cl_kernel paint = painter(NULL, 0);
    REQUIRE(clSetKernelArg(paint, 0, sizeof memory, &memory) != CL_SUCCESS || launch(paint, 1) != CL_SUCCESS);
}

SCENE(too_much_local_memory)
{
    cl_kernel tiled = kernel("tiled");
    REQUIRE(clSetKernelArg(tiled, 0, (size_t)(3 * device_number(CL_DEVICE_LOCAL_MEM_SIZE)), NULL) !=
                CL_SUCCESS ||
            launch(tiled, 1) == CL_OUT_OF_RESOURCES);
}

SCENE(ranges_that_reach_into_a_guard)
{
    cl_mem memory = made_here();
    cl_buffer_region region = {0, 68};
    GIVES(CL_INVALID_VALUE, clEnqueueWriteBuffer(queue, memory, CL_TRUE, 4, 64, host, 0, NULL, NULL));
    GIVES(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, memory, "", 1, 0, 65, 0, NULL, NULL));
    GIVES(CL_INVALID_VALUE,
          clEnqueueCopyBuffer(queue, buffer(0, 128, NULL), memory, 0, 0, 128, 0, NULL, NULL));
    GIVES(CL_INVALID_VALUE, clEnqueueReadBufferRect(queue, memory, CL_TRUE, origin, origin,
                                                    (size_t[]){16, 5, 1}, 0, 0, 0, 0, host, 0, NULL, NULL));
    REQUIRE(!clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, 65, 0, NULL, NULL, &status));
    REQUIRE(!clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    GIVES(CL_INVALID_VALUE, status);
}

SCENE(access_that_a_guarded_buffer_forbids)
{
    cl_mem memory = buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 64, NULL);
    cl_buffer_region region = {0, 8};
    GIVES(CL_INVALID_OPERATION, clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4, host, 0, NULL, NULL));
    GIVES(CL_INVALID_OPERATION,
          clEnqueueReadBuffer(queue, part_of(memory, 0, 8), CL_TRUE, 0, 4, host, 0, NULL, NULL));
    REQUIRE(!clCreateSubBuffer(memory, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    GIVES(CL_INVALID_VALUE, status);
}

SCENE(write_past_the_end)
{
    cl_mem canvas = buffer(CL_MEM_HOST_NO_ACCESS, 4000, NULL), copy = buffer(0, 4000, NULL);
    cl_kernel mirror = kernel("mirror");
    MUST(clSetKernelArg(mirror, 0, sizeof canvas, &canvas));
    MUST(clSetKernelArg(mirror, 1, sizeof copy, &copy));
    MUST(launch(painter(canvas, 0), 1024));
    MUST(launch(mirror, 1000));
    MUST(clFinish(queue));
}

SCENE(write_before_the_start)
{
    cl_event done;
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    MUST(clEnqueueNDRangeKernel(queue, painter(made_here(), -2), 1, NULL, &(size_t){8}, &(size_t){1}, 0, NULL,
                                &done));
    MUST(clWaitForEvents(1, &done));
}

SCENE(copy_from_one_guard_to_another)
{
    cl_mem in = made_here(), out = made_here();
    cl_kernel mirror = kernel("mirror");
    MUST(clSetKernelArg(mirror, 0, sizeof in, &in));
    MUST(clSetKernelArg(mirror, 1, sizeof out, &out));
    MUST(launch(mirror, 17));
    MUST(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 64, host, 0, NULL, NULL));
}

SCENE(write_past_a_part)
{
    MUST(launch(painter(part_of(buffer(0, 20000, NULL), 4096, 400), 0), 103));
    MUST(clFinish(queue));
}

SCENE(write_past_svm)
{
    need_svm();
    cl_kernel paint = painter(NULL, 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, clSVMAlloc(context, CL_MEM_READ_WRITE, 400, 0)));
    MUST(launch(paint, 101));
    MUST(clFinish(queue));
}

SCENE(source_changed_after_the_driver_has_read_it)
{
    MUST(clEnqueueWriteBuffer(queue, made_here(), CL_FALSE, 0, 64, host, 0, NULL, NULL));
    MUST(clFlush(queue));
    nap_ms(50);
    host[63] = 1;
    MUST(clFinish(queue));
}

SCENE(source_of_an_image_changed)
{
    cl_event gate = user_event();
    MUST(clEnqueueWriteImage(queue, image(2, 2), CL_FALSE, origin, (size_t[]){2, 2, 1}, 64, 0, host, 1, &gate,
                             NULL));
    host[64 + 31] = 1;
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(queue));
}

SCENE(source_of_a_rectangle_changed_after_another_wait)
{
    const size_t from[] = {4, 1, 0}, region[] = {8, 2, 1};
    cl_event gate = user_event();
    MUST(clEnqueueWriteBufferRect(queue, made_here(), CL_FALSE, origin, from, region, 0, 0, 100, 0, host, 1,
                                  &gate, NULL));
    MUST(clFinish(new_queue(0)));
    host[211]++;
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(queue));
}

SCENE(source_of_an_svm_copy_changed)
{
    need_svm();
    MUST(clEnqueueSVMMemcpy(queue, CL_FALSE, clSVMAlloc(context, CL_MEM_READ_WRITE, 100, 0), host, 100, 0,
                            NULL, NULL));
    host[99]++;
    MUST(clFinish(queue));
}

SCENE(source_freed)
{
    void *pages = mmap(NULL, 1 << 16, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(clEnqueueWriteBuffer(queue, made_here(), CL_FALSE, 0, 64, pages, 0, NULL, NULL));
    MUST(clFlush(queue));
    nap_ms(200);
    mprotect(pages, 1 << 16, PROT_NONE);
    MUST(clFinish(queue));
}

NAMED static void mapped_here(cl_mem memory)
{
    REQUIRE(clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, &status));
}

SCENE(released_while_mapped)
{
    cl_mem memory = made_here();
    mapped_here(memory);
    dropped_here(memory);
}

SCENE(image_mapped_at_exit)
{
    size_t pitch;
    REQUIRE(clEnqueueMapImage(queue, image(2, 2), CL_TRUE, CL_MAP_READ, origin, pixel, &pitch, NULL, 0, NULL,
                              NULL, &status));
}

SCENE(launched_while_mapped)
{
    cl_mem memory = made_here();
    mapped_here(memory);
    MUST(launch(painter(memory, 0), 1));
    MUST(clFinish(queue));
}

SCENE(leaks_in_two_loops)
{
    cl_event event;
    /* The two kinds take turns, and must still be counted apart. */
    for (int i = 0; i < 50; i++) {
        for (volatile int j = 0; j < 4; j++)
            made_here();
        MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    }
    MUST(clFinish(queue));
}

SCENE(image_format_is_tried)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    REQUIRE(!clCreateImage(context, 0, &(cl_image_format){CL_RGx, CL_FLOAT}, &shape, NULL, &status));
}

SCENE(pool_of_a_library)
{
    MUST(pool_fill(context));
}

SCENE(pool_outlives_its_context)
{
    MUST(pool_fill(context));
    MUST(clReleaseCommandQueue(queue));
    MUST(clReleaseContext(context));
}

SCENE(leak_after_cleaning_up)
{
    made_here();
    MUST(clReleaseCommandQueue(queue));
    MUST(clReleaseContext(context));
}

SCENE(svm_mapped_at_exit)
{
    need_svm();
    MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, clSVMAlloc(context, CL_MEM_READ_WRITE, 72, 0), 72, 0,
                         NULL, NULL));
}

SCENE(kernel_crashes)
{
    cl_mem memory = made_here();
    cl_kernel mirror = kernel("mirror"), paint = painter(memory, (cl_long)1 << 44);
    MUST(clSetKernelArg(mirror, 0, sizeof memory, &memory));
    MUST(clSetKernelArg(mirror, 1, sizeof memory, &memory));
    MUST(launch(mirror, 1));
    MUST(launch(paint, 1));
    MUST(clFinish(queue));
}

static void leave_on_signal(int number, siginfo_t *info, void *state)
{
    (void)state;
    exit(number == info->si_signo ? 40
                                  : 41); /* NOLINT(bugprone-signal-handler): the signal is raised, not sent */
}

SCENE(crash_with_a_handler_of_its_own)
{
    cl_kernel paint = painter(made_here(), 0);
    cl_event gate = user_event();
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = leave_on_signal, .sa_flags = SA_SIGINFO}, NULL);
    MUST(clEnqueueTask(queue, paint, 1, &gate, NULL));
    raise(SIGBUS);
}

static void CL_CALLBACK dawdle(void *unused)
{
    (void)unused;
    nap_ms(1700);
}

SCENE(slow_command)
{
    cl_event done;
    need(device_number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL);
    MUST(clEnqueueNativeKernel(queue, dawdle, NULL, 0, 0, NULL, NULL, 0, NULL, &done));
    MUST(clWaitForEvents(1, &done));
}

SCENE(kernel_hangs)
{
    cl_kernel spin = kernel("spin");
    cl_mem stop = buffer(CL_MEM_COPY_HOST_PTR, 4, host);
    MUST(clSetKernelArg(spin, 0, sizeof stop, &stop));
    MUST(launch(spin, 1));
    MUST(clFinish(queue));
}

static void *open_late(void *gate)
{
    const char *limit = getenv("OCL_ICD_CHECK_WAIT");
    nap_ms(1000 * (limit ? strtol(limit, NULL, 10) : 5) + 700);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

SCENE(user_event_forgotten)
{
    pthread_t thread;
    cl_event gate = user_event();
    cl_mem memory = made_here();
    MUST(clEnqueueFillBuffer(queue, memory, "", 1, 0, 64, 1, &gate, NULL));
    pthread_create(&thread, NULL, open_late, gate);
    MUST(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 64, host, 0, NULL, NULL));
    pthread_join(thread, NULL);
}
