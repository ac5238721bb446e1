"""Tests that leave their launch running, for the plugin to judge on a real driver."""

from ctypes import CDLL, byref, c_char_p, c_size_t, c_uint64, c_void_p, sizeof

SOURCE = b"kernel void fill(global int *a) { a[get_global_id(0)] = 1; }"
ALL_DEVICES = c_uint64(0xFFFFFFFF)
opencl = CDLL("libOpenCL.so.1")


def make(name, *arguments):
    function = getattr(opencl, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments, None))


device = c_void_p()
opencl.clGetDeviceIDs(None, ALL_DEVICES, 1, byref(device), None)
context = make("clCreateContext", None, 1, byref(device), None, None)
queue = make("clCreateCommandQueue", context, device, c_uint64(0))
program = make("clCreateProgramWithSource", context, 1, byref(c_char_p(SOURCE)), None)
opencl.clBuildProgram(program, 0, None, None, None, None)
kernel = make("clCreateKernel", program, b"fill")
buffer = make("clCreateBuffer", context, c_uint64(0), c_size_t(32), None)
opencl.clSetKernelArg(kernel, 0, c_size_t(sizeof(buffer)), byref(buffer))


def launch(count):
    size, group = byref(c_size_t(count)), byref(c_size_t(1))
    assert opencl.clEnqueueNDRangeKernel(queue, kernel, 1, None, size, group, 0, None, None) == 0


def test_overrun():
    launch(9)


def test_sound():
    launch(8)
    assert opencl.clFinish(queue) == 0
