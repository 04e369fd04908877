"""Compiles probe.c against the library that LICHEN_LIBRARY names, and calls it."""

import ctypes
import os
import subprocess
from contextlib import AbstractContextManager
from ctypes import POINTER, byref, c_char, c_float, c_int32, c_int64, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from bench.agreement import CheckError
from bench.results import FOLDER
from bench.suite import ROOT, Tensor

LIBRARY = Path(os.environ.get("LICHEN_LIBRARY") or ROOT / "build/release/liblichen.so").absolute()


class Error(ctypes.Structure):
    _fields_ = (("code", c_int32), ("message", c_char * 1020))


@cache
def probe() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise CheckError(f"{LIBRARY} is missing: run `make build`, or set LICHEN_LIBRARY")
    FOLDER.mkdir(parents=True, exist_ok=True)
    path = FOLDER / "probe.so"
    options = ["-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", "-Iinclude"]
    linking = [str(LIBRARY), f"-Wl,-rpath,{LIBRARY.parent}"]
    subprocess.run(["cc", *options, "bench/probe.c", *linking, "-o", path], cwd=ROOT, check=True)
    library = ctypes.CDLL(str(path))
    library.open_serial_session.restype = c_void_p
    library.call_repeatedly.restype = POINTER(c_float)
    return library


def multiply_add(count: int) -> None:
    probe().multiply_add(c_int64(count), c_float(0.5))


class SerialSession(AbstractContextManager["SerialSession"]):
    """A session of the C interface, on one thread, whose output has the shape of its input."""

    def __init__(self, model: Path) -> None:
        self.error = Error()
        self.handle = c_void_p(probe().open_serial_session(bytes(model), byref(self.error)))
        if not self.handle:
            raise CheckError(self.error.message.decode())

    def __exit__(self, *exception: object) -> None:
        probe().lichen_session_release(self.handle)

    def call(self, tensor: Tensor, count: int = 1) -> Tensor:
        """Returns the last output, which is valid until the next call."""
        shape, elements = tensor.ctypes.shape_as(c_int64), tensor.ctypes.data_as(c_void_p)
        output = probe().call_repeatedly(
            self.handle, shape, tensor.ndim, elements, c_int64(count), byref(self.error)
        )
        if not output:
            raise CheckError(self.error.message.decode())
        return np.ctypeslib.as_array(output, tensor.shape)
