"""The C interface, for what the Python package does not call."""

import ctypes
import os
from contextlib import contextmanager
from functools import cache

F32 = 1


@cache
def library():
    loaded = ctypes.CDLL(os.environ["LICHEN_LIBRARY"])
    for name in "model_open_memory", "session_create", "session_output", "value_data":
        getattr(loaded, f"lichen_{name}").restype = ctypes.c_void_p
    return loaded


@contextmanager
def c_session(content):
    size = ctypes.c_size_t(len(content))
    model = ctypes.c_void_p(library().lichen_model_open_memory(content, size, 0, None, None))
    session = ctypes.c_void_p(library().lichen_session_create(model, None))
    yield session
    library().lichen_session_release(session)
    library().lichen_model_release(model)


def set_four_floats(session, name, address):
    shape = (ctypes.c_int64 * 1)(4)
    data = ctypes.c_void_p(address)
    assert library().lichen_session_set_input(session, name, F32, shape, 1, data, None) == 0


def output_address(session, index):
    value = library().lichen_session_output(session, ctypes.c_size_t(index))
    return library().lichen_value_data(ctypes.c_void_p(value))
