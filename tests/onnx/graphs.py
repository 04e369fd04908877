"""Builds small models, and compares lichen's results with ONNX Runtime's."""

import lichen
import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

node = helper.make_node


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


def ints(*numbers):
    return np.array(numbers, np.int64)


def declare(name, array):
    """An input of the array's type and rank. Floats may have any sizes."""
    element_type = helper.np_dtype_to_tensor_dtype(array.dtype)
    shape = [None] * array.ndim if array.dtype.kind == "f" else array.shape
    return helper.make_tensor_value_info(name, element_type, shape)


def graph(nodes, outputs, feed=None, weights=None):
    return helper.make_graph(
        nodes,
        "graph",
        [declare(name, array) for name, array in (feed or {}).items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()],
    )


def model(nodes, outputs, feed=None, weights=None, opset=21, ir_version=10):
    return helper.make_model(
        graph(nodes, outputs, feed, weights),
        opset_imports=[helper.make_opsetid("", opset)],
        ir_version=ir_version,
    )


def one_operator(name, opset, inputs, outputs=1, stored=True, **attributes):
    """A model and its feed. Inputs after the first are weights if `stored`; None is left out."""
    names = [f"x{i}" if array is not None else "" for i, array in enumerate(inputs)]
    arrays = {name: np.asarray(array) for name, array in zip(names, inputs, strict=True) if name}
    weights = {name: array for name, array in arrays.items() if stored and name != "x0"}
    feed = {name: array for name, array in arrays.items() if name not in weights}
    results = [f"y{i}" for i in range(outputs)]
    nodes = [node(name, names, results, name="subject", **attributes)]
    return model(nodes, results, feed, weights, opset), feed


def open_model(proto):
    return lichen.InferenceSession(proto.SerializeToString())


def open_oracle(source):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(source, options)


def assert_close(results, expected, tolerance=1e-5):
    """Floats may differ by `tolerance` of the largest finite one expected; others not at all."""
    for result, wanted in zip(results, expected, strict=True):
        assert (result.dtype, result.shape) == (wanted.dtype, wanted.shape)
        if wanted.dtype.kind == "f":
            largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            np.testing.assert_allclose(result, wanted, rtol=0, atol=tolerance * largest)
        else:
            np.testing.assert_array_equal(result, wanted)


def assert_agrees(proto, *feeds):
    """Runs the feeds in turn on one session of each runtime."""
    session, oracle = open_model(proto), open_oracle(proto.SerializeToString())
    for feed in feeds:
        assert_close(session.run(None, feed), oracle.run(None, feed))
