"""Builds models of ONNX Runtime's own operators."""

import numpy as np
from onnx import helper

from .graphs import assert_close, floats, one_operator, open_model, open_oracle


def ints32(*numbers):
    return np.array(numbers, np.int32)


def contrib(name, inputs, outputs=1, stored=False, **attributes):
    """As `one_operator`, in the domain com.microsoft."""
    proto, feed = one_operator(name, 21, inputs, outputs, stored, **attributes)
    proto.graph.node[0].domain = "com.microsoft"
    proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return proto, feed


def run_both(proto, feed):
    return (
        open_model(proto).run(None, feed),
        open_oracle(proto.SerializeToString()).run(None, feed),
    )


def check(name, inputs, outputs=1, stored=False, **attributes):
    assert_close(*run_both(*contrib(name, inputs, outputs, stored, **attributes)))


def check_half(name, inputs, outputs=1, **attributes):
    """In float16, against ONNX Runtime in float32 on the same numbers, to the last bit or two."""

    def converted(arrays, dtype):
        return [a.astype(dtype) if a is not None and a.dtype.kind == "f" else a for a in arrays]

    halves = converted(inputs, np.float16)
    proto, feed = contrib(name, halves, outputs, **attributes)
    results = open_model(proto).run(None, feed)
    proto, feed = contrib(name, converted(halves, np.float32), outputs, **attributes)
    expected = open_oracle(proto.SerializeToString()).run(None, feed)
    assert_close(results, converted(expected, np.float16), tolerance=2**-9)


def rotary_tables(length, pairs):
    angles = floats(length, pairs)
    return [np.cos(angles), np.sin(angles)]
