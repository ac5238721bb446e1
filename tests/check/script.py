"""Releases an event twice through ctypes, which gives up the interpreter's lock around each call."""

import atexit
import ctypes
import sys
import threading

opencl = ctypes.CDLL("libOpenCL.so.1")
opencl.clCreateContextFromType.restype = opencl.clCreateUserEvent.restype = ctypes.c_void_p
context = ctypes.c_void_p(opencl.clCreateContextFromType(None, ctypes.c_uint64(1), None, None, None))


def löschen(event):
    return opencl.clReleaseEvent(event)


def test_twice():
    event = ctypes.c_void_p(opencl.clCreateUserEvent(context, None))
    assert löschen(event) == 0
    assert löschen(event) == -58


if __name__ == "__main__":
    thread = threading.Thread(target=test_twice)
    thread.start()
    thread.join()
    # This call has no Python frame.
    atexit.register(opencl.clFinish, context)
    sys.exit(0)
