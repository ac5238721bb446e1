"""The tests that the suite check_pytest runs under the plugin. They reach OpenCL through ctypes."""

import ctypes
import subprocess
import sys
import threading

import pytest

opencl = ctypes.CDLL("libOpenCL.so.1")


def null_handle():
    assert opencl.clFinish(None) != 0


def test_before():
    pass


def test_faulty(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setattr(subprocess, "run", None)
    null_handle()


def test_after():
    pass


def test_in_a_child():
    subprocess.run(
        [sys.executable, "-c", "import ctypes; ctypes.CDLL('libOpenCL.so.1').clFlush(None)"], check=True
    )


# The second round has the same place and message, so the process only counts it.
@pytest.mark.parametrize("round", [1, 2])
def test_in_a_thread(round):
    thread = threading.Thread(target=null_handle)
    thread.start()
    thread.join()


@pytest.mark.clutch_expect("null-*")
def test_expected():
    null_handle()


@pytest.mark.clutch_expect("leak")
def test_expects_another():
    null_handle()


@pytest.mark.clutch_expect("null-handle")
def test_expects_in_vain():
    pass


@pytest.mark.clutch_expect("null-handle", optional=True)
def test_optional():
    pass
