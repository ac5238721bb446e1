/* Host memory that non-blocking commands use. */
#include "props.h"

#include <stdatomic.h>

static cl_mem painted(void)
{
    cl_mem data = zeros(0);
    paint_on(queue, data, NULL);
    return data;
}

SCENE(a_result_is_used_after_the_wrong_wait)
{
    float host[COUNT] = {0};
    cl_mem data = zeros(0);
    cl_event launched = paint_on(queue, data, NULL), fetched = read_on(queue, data, host, NULL);
    wait_for(launched);
    nap_ms(30);
    printf("before the wait: %g\n", (double)*(volatile float *)host);
    wait_for(fetched);
    printf("after the wait: %g\n", (double)host[0]);
}

static void print_around_the_wait(const volatile float *result, cl_event event)
{
    MUST(clFlush(queue));
    nap_ms(30);
    printf("before the wait: %s\n", *result == 1 ? "there" : "missing");
    wait_for(event);
    printf("after the wait: %s\n", *result == 1 ? "there" : "missing");
}

SCENE(a_rectangle_is_used_too_early)
{
    float host[4][8] = {{0}};
    cl_event fetched;
    MUST(clEnqueueReadBufferRect(queue, painted(), CL_FALSE, (size_t[]){0, 0, 0}, (size_t[]){8, 1, 0},
                                 (size_t[]){12, 2, 1}, 0, 0, sizeof *host, 0, host, 0, NULL, &fetched));
    host[1][6] = 7; /* The gaps are the program's. */
    print_around_the_wait(&host[2][4], fetched);
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 8; x++)
            REQUIRE(host[y][x] == (y == 1 && x == 6 ? 7 : y >= 1 && y < 3 && x >= 2 && x < 5));
}

SCENE(an_image_is_used_too_early)
{
    float ones[2][2][4], host[2][3][4] = {{{0}}};
    const size_t origin[3] = {0}, region[] = {2, 2, 1};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
    for (int i = 0; i < 16; i++)
        ones[i / 8][i / 4 % 2][i % 4] = 1;
    cl_mem picture = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT},
                                   &shape, ones, &status);
    cl_event fetched;
    MUST(clEnqueueReadImage(queue, picture, CL_FALSE, origin, region, sizeof *host, 0, host, 0, NULL,
                            &fetched));
    print_around_the_wait(&host[1][1][3], fetched);
    REQUIRE(host[0][2][0] == 0 && host[1][2][0] == 0);
}

static float *map_to_read(cl_mem data, size_t offset, cl_event *event)
{
    float *mapped = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, offset, SIZE - offset, 0, NULL,
                                       event, &status);
    MUST(status);
    return mapped;
}

/* The second round must not find the data of the first. */
SCENE(a_mapping_is_used_too_early)
{
    cl_mem data = painted();
    for (int round = 0; round < 2; round++) {
        cl_event fetched;
        float *mapped = map_to_read(data, 16, &fetched);
        print_around_the_wait(&mapped[COUNT - 5], fetched);
        MUST(clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL));
    }
    MUST(clFinish(queue));
}

SCENE(right_a_mapping_feeds_a_write)
{
    cl_mem data = painted(), copy = zeros(0);
    float *mapped = map_to_read(data, 0, NULL);
    write_on(queue, copy, mapped, NULL);
    MUST(clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL));
    MUST(clReleaseMemObject(data));
    REQUIRE(first_of(copy) == 1);
}

SCENE(right_two_mappings_of_one_buffer)
{
    cl_mem data = painted();
    float *first = map_to_read(data, 0, NULL);
    MUST(clFinish(queue));
    float *second = map_to_read(data, 0, NULL);
    REQUIRE(first[0] == 1);
    MUST(clEnqueueUnmapMemObject(queue, data, first, 0, NULL, NULL));
    MUST(clFinish(queue));
    REQUIRE(second[0] == 1);
    MUST(clEnqueueUnmapMemObject(queue, data, second, 0, NULL, NULL));
    MUST(clFinish(queue));
}

SCENE(right_a_mapping_of_host_memory_is_that_memory)
{
    static float host[COUNT];
    cl_mem data = buffer(CL_MEM_USE_HOST_PTR, SIZE, host);
    REQUIRE(map_to_read(data, 16, NULL) == host + 4);
    MUST(clFinish(queue));
    MUST(clEnqueueUnmapMemObject(queue, data, host + 4, 0, NULL, NULL));
    MUST(clFinish(queue));
}

SCENE(a_target_is_reused_before_the_wait)
{
    float host[COUNT] = {0};
    read_on(queue, painted(), host, NULL);
    host[5] = 7;
    MUST(clFinish(queue));
    REQUIRE(host[5] == 7);
}

SCENE(a_read_is_never_awaited)
{
    static float host[COUNT];
    read_on(queue, zeros(0), host, NULL);
}

SCENE(a_mapping_is_never_awaited)
{
    cl_mem data = zeros(0);
    void *mapped = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, &status);
    MUST(clEnqueueUnmapMemObject(queue, data, mapped, 0, NULL, NULL));
    MUST(clFinish(queue));
}

SCENE(two_queues_share_an_array)
{
    float host[COUNT] = {0};
    cl_command_queue other = new_queue(0);
    read_on(queue, zeros(0), host, NULL);
    write_on(other, zeros(0), host, NULL);
    MUST(clFinish(queue));
    MUST(clFinish(other));
}

SCENE(a_source_is_changed_between_two_writes)
{
    float host[COUNT] = {0};
    cl_mem data = zeros(0);
    write_on(queue, data, host, NULL);
    host[COUNT - 1] = 1;
    write_on(queue, data, host, NULL);
    MUST(clFinish(queue));
}

SCENE(the_end_of_a_large_source_is_changed)
{
    enum { LARGE = 5 << 20 };
    static char host[LARGE];
    MUST(clEnqueueWriteBuffer(queue, buffer(0, LARGE, NULL), CL_FALSE, 0, LARGE, host, 0, NULL, NULL));
    host[LARGE - 1] = 1;
    MUST(clFinish(queue));
}

SCENE(right_a_wait_for_a_later_command_frees_the_source)
{
    float host[COUNT] = {0};
    cl_mem data = zeros(0), other = zeros(0);
    for (int i = 0; i < 20; i++) {
        write_on(queue, data, host, NULL);
        wait_for(fill_on(queue, other, 0, SIZE, NULL));
        host[0]++;
    }
}

SCENE(right_two_reads_feed_one_write)
{
    float host[2 * COUNT] = {0};
    cl_mem both = buffer(0, sizeof host, NULL);
    read_on(queue, painted(), host, NULL);
    read_on(queue, painted(), host + COUNT, NULL);
    MUST(clEnqueueWriteBuffer(queue, both, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    float back[2 * COUNT];
    MUST(clEnqueueReadBuffer(queue, both, CL_TRUE, 0, sizeof back, back, 0, NULL, NULL));
    REQUIRE(back[0] == 1 && back[2 * COUNT - 1] == 1 && host[COUNT] == 1);
}

SCENE(right_a_later_read_overwrites_an_earlier_one)
{
    float host[COUNT] = {5};
    read_on(queue, painted(), host, NULL);
    MUST(clEnqueueReadBuffer(queue, zeros(0), CL_TRUE, 0, sizeof *host, host, 0, NULL, NULL));
    REQUIRE(host[0] == 0 && host[1] == 1);
}

SCENE(right_a_read_fills_a_mapping)
{
    cl_mem copy = zeros(0);
    float *mapped = clEnqueueMapBuffer(queue, copy, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, &status);
    read_on(queue, painted(), mapped, NULL);
    MUST(clEnqueueUnmapMemObject(queue, copy, mapped, 0, NULL, NULL));
    REQUIRE(first_of(copy) == 1);
}

SCENE(right_a_blocking_write_waits_for_a_read)
{
    float host[COUNT] = {0}, other[COUNT] = {0};
    read_on(queue, painted(), host, NULL);
    MUST(clEnqueueWriteBuffer(queue, zeros(0), CL_TRUE, 0, SIZE, other, 0, NULL, NULL));
    REQUIRE(host[0] == 1);
}

static float told_of[COUNT];
static atomic_int first_when_told;

static void CL_CALLBACK tell_of_event(cl_event event, cl_int state, void *data)
{
    (void)event, (void)state, (void)data;
    first_when_told = 100 + (int)told_of[0];
}

static void CL_CALLBACK tell_of_buffer(cl_mem memory, void *data)
{
    (void)memory;
    tell_of_event(NULL, CL_COMPLETE, data);
}

static void await_telling(void)
{
    MUST(clFlush(queue));
    while (!first_when_told)
        nap_ms(1);
    REQUIRE(first_when_told == 101);
    MUST(clFinish(queue));
    told_of[0] = 0;
    first_when_told = 0;
}

SCENE(right_callbacks_tell_of_a_read)
{
    MUST(clSetEventCallback(read_on(queue, painted(), told_of, NULL), CL_COMPLETE, tell_of_event, NULL));
    await_telling();
    cl_mem data = buffer(CL_MEM_COPY_HOST_PTR, SIZE, (float[COUNT]){1});
    MUST(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, SIZE, told_of, 0, NULL, NULL));
    MUST(clSetMemObjectDestructorCallback(data, tell_of_buffer, NULL));
    MUST(clReleaseMemObject(data));
    await_telling();
}
