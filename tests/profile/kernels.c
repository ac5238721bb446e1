/* Scenes about telling kernels apart, and about what a baseline compares. */
#include "stage.h"

static void launch_at(cl_kernel kernel, size_t items, size_t group, unsigned long count)
{
    while (count--)
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, 0, NULL, NULL));
    OK(clFinish(queue));
}

static cl_program built_from(const char *source, const char *options)
{
    cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(made, 0, NULL, options, NULL, NULL));
    return made;
}

/* Ten small launches, and NUMBER large ones. */
SCENE(sizes)
{
    launch_at(planted, 400000, 0, 10);
    launch_at(planted, 2000000, 0, number);
}

SCENE(other_size)
{
    launch_at(planted, 500000, 0, 10);
}

/* Three kernels of one name. NUMBER edits the source of the last. */
SCENE(namesakes)
{
    launch_at(new_kernel(built_from("one", "-DA"), "planted"), 100000, 0, 1);
    launch_at(new_kernel(built_from("one", "-DB"), "planted"), 100000, 0, 2);
    launch_at(new_kernel(built_from(number ? "edited" : "another", ""), "planted"), 3000000, 0, 3);
}

SCENE(long_names)
{
    char name[6000] = "";
    memset(name, 'k', sizeof name - 1);
    launch_at(new_kernel(program, name), 100, 0, 1);
    name[sizeof name - 2] = 'j';
    launch_at(new_kernel(program, name), 100, 0, 2);
    launch_at(new_kernel(program, "_ZTSN6tensor7kernels22multiply_contig_kernelIfLh4EEE"), 100, 0, 3);
}

SCENE(groups)
{
    launch_at(quick, 1 << 20, 1, 2);
    launch_at(planted, 1 << 20, 64, 1);
    launch_at(planted, 8, 1, 1);
}

/* The pauses would be idle time, if the program could not have filled them through the unknown function. */
SCENE(unknown_function)
{
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    REQUIRE(clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueMagicACME"));
    for (int i = 0; i < 20; i++) {
        launch_at(quick, 100, 0, 1);
        usleep(1000);
    }
}
