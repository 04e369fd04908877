"""Calls TensorFlow Lite's C API as a foreign binding does, without lichen's headers."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

OK, ERROR, DELEGATE_ERROR, APPLICATION_ERROR, CANCELLED = 0, 1, 2, 3, 8
DTYPES = {1: "f4", 2: "i4", 3: "u1", 4: "i8", 6: "?", 7: "i2", 8: "c8", 9: "i1", 10: "f2", 11: "f8"}
REPORTER = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_void_p)


def items(array):
    return array[1 : 1 + array[0]]


class Tensor(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("data", c_void_p),
        ("dims", POINTER(c_int)),
        ("scale", c_float),
        ("zero_point", c_int),
        ("allocation_type", c_int),
        ("bytes", c_size_t),
        ("allocation", c_void_p),
        ("name", c_char_p),
        ("delegate", c_void_p),
        ("buffer_handle", c_int),
        ("data_is_stale", c_bool),
        ("is_variable", c_bool),
        ("quantization_type", c_int),
        ("quantization", POINTER(POINTER(c_float))),
        ("sparsity", c_void_p),
        ("dims_signature", POINTER(c_int)),
    )

    @property
    def array(self):
        """A view of the tensor's own memory."""
        memory = (ctypes.c_char * self.bytes).from_address(self.data)
        return np.frombuffer(memory, DTYPES[self.type]).reshape(items(self.dims))


@cache
def library():
    return ctypes.CDLL(Path(os.environ["LICHEN_LIBRARY"]).with_name("libtensorflowlite_c.so"))


def call(name, *arguments, returns=c_int):
    function = library()["TfLite" + name]
    function.restype = returns
    return function(*arguments)


def create(name, *arguments):
    return c_void_p(call(name, *arguments, returns=c_void_p))


class Interpreter:
    """`handle` is false if it could not be made. `messages` gets all that is reported."""

    def __init__(self, content, delegate=None):
        self.content, self.messages = content, []
        self.reporter = REPORTER(lambda _, text, __: self.messages.append(text.decode()))
        size = c_size_t(len(content))
        model = create("ModelCreateWithErrorReporter", content, size, self.reporter, None)
        options = create("InterpreterOptionsCreate")
        call("InterpreterOptionsSetErrorReporter", options, self.reporter, None)
        call("InterpreterOptionsEnableCancellation", options, True)
        if delegate is not None:
            call("InterpreterOptionsAddDelegate", options, delegate)
        self.handle = create("InterpreterCreate", model, options) if model else None
        call("InterpreterOptionsDelete", options)
        call("ModelDelete", model)

    def __del__(self):
        call("InterpreterDelete", self.handle)

    def __call__(self, name, *arguments, **others):
        return call("Interpreter" + name, self.handle, *arguments, **others)

    def tensors(self, kind):
        indices = range(self(f"Get{kind}TensorCount"))
        return [self(f"Get{kind}Tensor", i, returns=POINTER(Tensor)).contents for i in indices]

    def resize(self, index, shape):
        return self("ResizeInputTensor", index, (c_int * len(shape))(*shape), len(shape))

    def run(self, *arrays):
        for index, array in enumerate(arrays):
            assert self.resize(index, array.shape) == OK, self.messages
        assert self("AllocateTensors") == OK, self.messages
        for tensor, array in zip(self.tensors("Input"), arrays, strict=True):
            tensor.array[...] = array
        assert self("Invoke") == OK, self.messages
        return [tensor.array.copy() for tensor in self.tensors("Output")]
