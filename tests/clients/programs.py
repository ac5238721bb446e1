"""Small OpenCL programs in Python, which print what they found. The first argument names one."""

import ctypes
import os
import sys
from pathlib import Path


def mapped(prefix):
    paths = {Path(line.split(maxsplit=5)[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
    return sorted(path.name for path in paths if path.name.startswith(prefix))


def pocl_queue():
    import pyopencl as cl

    platform = next(p for p in cl.get_platforms() if p.name == "Portable Computing Language")
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def platforms():
    import pyopencl as cl

    try:
        print("platforms:", "; ".join(p.name for p in cl.get_platforms()) + ".")
    except cl.LogicError as error:
        print(f"platforms: error {error.code}.")


def kernel():
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    queue = pocl_queue()
    values = cl.array.to_device(queue, np.arange(999, dtype=np.uint32))
    source = "kernel void cube(global uint *v) { uint x = v[get_global_id(0)]; v[x] = x * x * x; }"
    cl.Program(queue.context, source).build().cube(queue, values.shape, None, values.data)
    assert (values.get() == np.arange(999, dtype=np.uint32) ** 3).all()
    print("kernel: right, with", *mapped("libpocl"))


def sgemm(library):
    """pyopencl's queue and buffers go, as bare handles, to a CLBlast that has its own loader."""
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    row_major, as_it_is, size = 101, 111, 40
    queue = pocl_queue()
    a, b = np.random.default_rng(7).random((2, size, size), dtype=np.float32)
    matrices = [cl.array.to_device(queue, m) for m in (a, b, np.zeros_like(a))]
    left, right, result = (
        (ctypes.c_void_p(m.data.int_ptr), ctypes.c_size_t(0), ctypes.c_size_t(size)) for m in matrices
    )
    # Without RTLD_DEEPBIND a loader in the global scope would serve both.
    blas = ctypes.CDLL(library, os.RTLD_NOW | os.RTLD_DEEPBIND)
    status = blas.CLBlastSgemm(
        row_major,
        as_it_is,
        as_it_is,
        *[ctypes.c_size_t(size)] * 3,
        ctypes.c_float(1),
        *left,
        *right,
        ctypes.c_float(0),
        *result,
        ctypes.byref(ctypes.c_void_p(queue.int_ptr)),
        None,
    )
    assert status == 0 and np.allclose(matrices[2].get(), a @ b, rtol=1e-4)
    assert len(mapped("libOpenCL")) == 2
    print("sgemm: right")


def sasmodels(precision, expected):
    import numpy as np
    from sasmodels.core import load_model
    from sasmodels.direct_model import call_kernel

    q = np.logspace(-3, -1.5, 50)
    models = [
        load_model("cylinder", dtype=precision, platform="ocl"),
        load_model("cylinder", dtype="double", platform="dll"),
    ]
    assert type(models[0]).__name__ == expected
    found, reference = (
        call_kernel(model.make_kernel([q]), {"radius_pd": 0.1, "radius_pd_n": 9}) for model in models
    )
    assert np.allclose(found, reference, rtol=1e-3 if precision == "single" else 1e-10)
    print("sasmodels: right,", expected, float(found[0]).hex())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
