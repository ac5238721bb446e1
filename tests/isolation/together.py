"""Computes a checked result with pyopencl on each platform. The argument is how many there must be."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pyopencl


def compute(platform):
    context = pyopencl.Context(platform.get_devices()[:1])
    queue = pyopencl.CommandQueue(context)
    values = numpy.zeros(64, numpy.uint32)
    buffer = pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, values.nbytes)
    source = "kernel void k(global uint *v) { v[get_global_id(0)] = get_global_id(0) * 3; }"
    pyopencl.Program(context, source).build().k(queue, values.shape, None, buffer)
    pyopencl.enqueue_copy(queue, values, buffer)
    assert (values == numpy.arange(64) * 3).all(), platform.name


platforms = pyopencl.get_platforms()
assert len(platforms) == int(sys.argv[1]), platforms
loaders = {
    line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libOpenCL" in line
}
assert any(b"clGetDiscoveryRecordCLUTCH" in Path(path).read_bytes() for path in loaders), loaders
with ThreadPoolExecutor(2) as threads:
    list(threads.map(compute, platforms))
print(f"pyopencl was right on {len(platforms)} platforms")
