"""Small models for the tests of the Python package, and a comparison with ONNX Runtime."""

import lichen
import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

node = helper.make_node


def tensor_type(dtype=np.float32, shape=None):
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)


def build(nodes, inputs, outputs, weights=None, opset=21, **fields):
    """`inputs` and `outputs` map names to types, and `weights` maps names to arrays."""
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_value_info(name, declared) for name, declared in inputs.items()],
        [helper.make_value_info(name, declared) for name, declared in outputs.items()],
        [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()],
        doc_string="A tiny graph",
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("ai.onnx.ml", 3)]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=10, **fields
    ).SerializeToString()


def identity(declared):
    return build([node("Identity", ["x"], ["y"])], {"x": declared}, {"y": declared})


def cast(source, target):
    to = helper.np_dtype_to_tensor_dtype(np.dtype(target))
    nodes = [node("Cast", ["x"], ["y"], to=to)]
    return build(nodes, {"x": tensor_type(source)}, {"y": tensor_type(target)})


def arithmetic():
    """Gives a + b and -(a * b), with the product as an intermediate value."""
    rows = tensor_type(shape=["rows", 3])
    nodes = [
        node("Add", ["a", "b"], ["sum"], name="add"),
        node("Mul", ["a", "b"], ["product"], name="multiply"),
        node("Neg", ["product"], ["negated"], name="negate"),
    ]
    return build(nodes, {"a": rows, "b": rows}, {"sum": rows, "negated": rows})


def arithmetic_feed(rows=2, seed=0):
    random = np.random.default_rng(seed)
    return {name: random.standard_normal((rows, 3), np.float32) for name in "ab"}


def assert_arithmetic(results, feed):
    assert_same(results, [feed["a"] + feed["b"], -(feed["a"] * feed["b"])])


def matmul_chain(length):
    """Multiplies a square matrix by itself `length` times, naming the powers x1, x2 and so on."""
    names = ["x", *(f"x{index + 1}" for index in range(length))]
    nodes = [node("MatMul", [names[index], "x"], [names[index + 1]]) for index in range(length)]
    square = tensor_type(shape=["n", "n"])
    return build(nodes, {"x": square}, {names[-1]: square})


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
    elif isinstance(expected, list):
        assert len(found) == len(expected)
        for found_item, expected_item in zip(found, expected, strict=True):
            assert_same(found_item, expected_item)
    else:
        assert found == expected


def assert_runs_as_onnxruntime(model, feed, output_names=None):
    expected = onnxruntime.InferenceSession(model).run(output_names, feed)
    assert_same(lichen.InferenceSession(model).run(output_names, feed), expected)
