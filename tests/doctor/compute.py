"""The user's program, in Python."""

import numpy
import pyopencl
import pyopencl.array

for platform in pyopencl.get_platforms():
    context = pyopencl.Context(platform.get_devices()[:1])
    queue = pyopencl.CommandQueue(context)
    if (pyopencl.array.arange(queue, 9, dtype=numpy.int32).get() == numpy.arange(9)).all():
        print("computed on", platform.name)
