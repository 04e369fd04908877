"""CLBlast's matrix product, and the few OpenCL calls round it."""

import ctypes
from ctypes import byref, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

import numpy as np

from bench.agreement import CheckError
from bench.suite import Tensor

CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_DEVICE_NAME = 0x102B
CL_MEM_READ_WRITE = 1
ROW_MAJOR = 101
NOT_TRANSPOSED = 111
MOST_HANDLES = 64
LONGEST_NAME = 1024


def load(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        raise CheckError(f"CLBlast: {error}") from error


def call(function: Any, *arguments: object) -> None:
    status = function(*arguments)
    if status != 0:
        raise CheckError(f"CLBlast: {function.__name__} failed with status {status}")


def create(function: Any, *arguments: object) -> c_void_p:
    function.restype = c_void_p
    status = c_int()
    handle = function(*arguments, byref(status))
    if status.value != 0:
        raise CheckError(f"CLBlast: {function.__name__} failed with status {status.value}")
    return c_void_p(handle)


def list_handles(function: Any, *arguments: object) -> list[c_void_p]:
    """Empty on an error, which is how OpenCL says that there are none."""
    handles, count = (c_void_p * MOST_HANDLES)(), c_uint()
    function(*arguments, MOST_HANDLES, handles, byref(count))
    return [c_void_p(handle) for handle in handles[: count.value]]


def find_device(opencl: ctypes.CDLL, wanted: str) -> c_void_p:
    name = ctypes.create_string_buffer(LONGEST_NAME)
    for platform in list_handles(opencl.clGetPlatformIDs):
        for device in list_handles(opencl.clGetDeviceIDs, platform, c_uint64(CL_DEVICE_TYPE_ALL)):
            call(opencl.clGetDeviceInfo, device, CL_DEVICE_NAME, c_size_t(len(name)), name, None)
            if name.value.decode().strip() == wanted:
                return device
    raise CheckError(f"CLBlast: there is no device named {wanted!r}")


class Product:
    """Multiplies square matrices by one that stays on the device, as a model's weights do."""

    def __init__(self, device_name: str, right: Tensor) -> None:
        self.opencl, self.clblast = load("libOpenCL.so.1"), load("libclblast.so.1")
        device = find_device(self.opencl, device_name)
        context = create(self.opencl.clCreateContext, None, 1, byref(device), None, None)
        self.queue = create(self.opencl.clCreateCommandQueue, context, device, c_uint64(0))
        flags, size = c_uint64(CL_MEM_READ_WRITE), c_size_t(right.nbytes)
        self.left, self.right, self.result = (
            create(self.opencl.clCreateBuffer, context, flags, size, None) for _ in range(3)
        )
        self.output = np.zeros_like(right)
        self.transfer(self.opencl.clEnqueueWriteBuffer, self.right, right)
        # Its kernel may multiply what the result held by zero, which keeps a NaN.
        self.transfer(self.opencl.clEnqueueWriteBuffer, self.result, self.output)

    def transfer(self, function: Any, buffer: c_void_p, array: Tensor) -> None:
        span = (c_size_t(0), c_size_t(array.nbytes), c_void_p(array.ctypes.data))
        call(function, self.queue, buffer, True, *span, 0, None, None)

    def multiply(self, left: Tensor) -> Tensor:
        side, start = c_size_t(len(left)), c_size_t(0)
        self.transfer(self.opencl.clEnqueueWriteBuffer, self.left, left)
        call(
            self.clblast.CLBlastSgemm,
            *(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, side, side, side),
            *(c_float(1), self.left, start, side, self.right, start, side),
            *(c_float(0), self.result, start, side),
            *(byref(self.queue), None),
        )
        self.transfer(self.opencl.clEnqueueReadBuffer, self.result, self.output)
        return self.output
