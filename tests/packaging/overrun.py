"""Its kernel reads past the end of a buffer, which only a check inside the kernel can find."""

import pyopencl as cl

SOURCE = """kernel void shift(global const int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0) + 1];
}"""


def test_shift():
    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytearray(256)) for _ in range(2)]
    cl.Program(context, SOURCE).build().shift(queue, (64,), None, *buffers).wait()


if __name__ == "__main__":
    test_shift()
