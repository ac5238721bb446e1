"""Makes failing calls from a generator, a function and the module, each time through ctypes."""

import ctypes

opencl = ctypes.CDLL("libOpenCL.so.1")


def größe():
    yield opencl.clFinish(None)


def outer():
    return list(größe())


opencl.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
opencl.clFlush(None)
outer()
outer()
