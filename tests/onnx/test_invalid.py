"""Invalid and damaged models give an error that names the cause, or a result; never a crash."""

import contextlib
import warnings

import lichen
import numpy as np
import pytest
from onnx import TensorProto, helper

from .graphs import floats, graph, ints, model, node, one_operator, open_model
from .test_operators import FAMILIES

FEED = {"x": floats(1, 2, 4, 4)}


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([node("Relu", ["z"], ["y"], "n")], r'"n" \(Relu\): its input "z" is undefined'),
        ([node("Relu", ["x"], ["z"])], 'output "y" of the graph "graph" is undefined'),
        ([node("Relu", ["z"], ["y"]), node("Relu", ["y"], ["z"])], "has a cycle"),
        ([node("Relu", ["x"], ["y"]), node("Abs", ["x"], ["y"])], '"y" is already defined'),
        ([node("Relu", ["x"], ["x"])], '"x" is already defined'),
        ([node("Add", ["x"], ["y"], "n")], r'"n" \(Add\): it has 1 inputs; expected 2'),
        ([node("Add", ["x", ""], ["y"])], "input 1 is left out"),
        ([node("Relu", ["x"], ["y", "z"])], "it has 2 outputs; expected 1"),
        ([node("Relu", ["x"], ["y"], "n", slope=1.0)], r'"n" \(Relu\).*"slope" is unknown'),
        ([node("Squeeze", ["x"], ["y"], axes=[0])], '"axes" is unknown in opset 21'),
        ([node("Constant", [], ["y"])], "0 attributes that hold a value"),
    ],
)
def test_an_invalid_graph_is_refused_at_open(nodes, message):
    with pytest.raises(lichen.FormatError, match=message):
        open_model(model(nodes, ["y"], FEED))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"dims": [2, 3], "raw_data": bytes(20)},
            r"found 20 bytes of data; expected 24 for float32 \[2, 3\]",
        ),
        ({"dims": [2**40], "float_data": [1]}, f"found 1 numbers; expected {2**40}"),
        ({"dims": [-1]}, "negative size"),
        ({"dims": [2**40, 2**40]}, "past the limit"),
        ({"dims": [1] * 13}, "rank 13 is past the limit"),
    ],
)
def test_a_tensor_of_the_wrong_size(fields, message):
    proto = model([], ["w"])
    proto.graph.initializer.append(TensorProto(name="w", data_type=TensorProto.FLOAT, **fields))
    with pytest.raises(lichen.Error, match=f'tensor "w": .*{message}'):
        open_model(proto)


def test_one_message_lists_every_unsupported_operator():
    arm = graph([node("Inner", ["x"], ["r"], domain="com.example")], ["r"])
    nodes = [
        node("If", ["x"], ["a"], then_branch=arm, else_branch=arm),
        node("Outer", ["a"], ["b"]),
        node("Gelu", ["b"], ["y"]),
    ]
    proto = model(nodes, ["y"], FEED, opset=19)
    proto.opset_import.append(helper.make_opsetid("com.example", 3))
    with pytest.raises(lichen.UnsupportedError) as refusal:
        open_model(proto)
    assert (
        "3 unsupported operators: Gelu (ai.onnx, opset 19), Outer (ai.onnx, opset 19), "
        "Inner (com.example, opset 3)"
    ) in str(refusal.value)


def test_a_long_list_of_unsupported_operators_counts_the_rest():
    nodes = [node(f"Unknown{i}", ["x"], [f"y{i}"]) for i in range(500)]
    with pytest.raises(lichen.UnsupportedError, match=r"500 unsupported.* and \d+ more$"):
        open_model(model(nodes, ["y0"], FEED))


def field(number, content):
    size, length = len(content), bytearray()
    while size >= 0x80:
        length.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + content


def test_nesting_is_limited():
    subgraph = b""
    for _ in range(2000):
        subgraph = field(1, field(5, field(6, subgraph)))
    with pytest.raises(lichen.LimitError, match="nested past the limit"):
        lichen.InferenceSession(b"\x08\x08" + field(7, subgraph))


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "message"),
    [
        ("Softmax", [], {"axis": 4}, "axis 4 is out of range"),
        ("Softmax", [], {"axis": 1.0}, '"axis" is a float; expected an integer'),
        ("MaxPool", [], {"kernel_shape": [2]}, '"kernel_shape" has 1 items; expected 2'),
        ("MaxPool", [], {"kernel_shape": [2, 2], "strides": [0, 1]}, '"strides" holds 0'),
        ("Gelu", [], {"approximate": "fast"}, '"fast"; expected one of: none tanh'),
        ("Reshape", [ints(5, -1)], {}, r"cannot reshape \[1, 2, 4, 4\] to \[5, -1\]"),
        ("GatherND", [ints(0, 2)], {}, "index 2 is out of range for an axis of size 2"),
        ("ScatterND", [ints(-2), floats(2, 4, 4)], {}, "index -2 is out of range"),
        ("TopK", [ints(5)], {}, "cannot take the first 5"),
    ],
)
def test_an_operator_that_does_not_fit_names_its_node(name, inputs, attributes, message):
    outputs = 2 if name == "TopK" else 1
    proto, feed = one_operator(name, 21, [FEED["x"], *inputs], outputs, **attributes)
    with pytest.raises(lichen.InputError, match=f"subject.*{message}"):
        open_model(proto).run(None, feed)


def survives(content, feed):
    """Returns whether the model ran. Any exception but lichen's own fails the test."""
    with contextlib.suppress(lichen.Error), warnings.catch_warnings():
        warnings.simplefilter("ignore", lichen.ModelWarning)
        lichen.InferenceSession(content).run(None, feed)
        return True
    return False


HOSTILE_INTEGERS = [0, -1, -100, 2**62, 2**63 - 1, -(2**63)]


def hostile_values(value):
    if isinstance(value, list):
        numbers = [[type(value[0])(number)] * len(value) for number in HOSTILE_INTEGERS]
        return [*numbers, value[:1], value * 20, 1]
    if isinstance(value, float):
        return [0.0, -1.0, 1e38, float("inf"), float("nan"), 1]
    return [*HOSTILE_INTEGERS, 1.5, "text", [1]]


def hostile_arrays(array):
    array = np.asarray(array)
    shapes = [(), (0,), (0, *array.shape[1:]), (*array.shape[:-1], 0), (1,) * 12]
    arrays = [None, array.astype(bool), array.astype(str).astype(object)]
    arrays += [np.ones(shape, array.dtype) for shape in shapes]
    if array.dtype == np.int64:
        return arrays + [np.full_like(array, number) for number in HOSTILE_INTEGERS]
    if array.dtype == np.float32:
        return arrays + [np.full_like(array, number) for number in (0, -1, 1e-38, 1e38, np.nan)]
    return arrays


def hostile_variants(inputs, attributes):
    for key, value in attributes.items():
        yield inputs, {other: kept for other, kept in attributes.items() if other != key}
        for hostile in hostile_values(value):
            yield inputs, {**attributes, key: hostile}
    for i, array in enumerate(inputs):
        for hostile in hostile_arrays(array) if array is not None else []:
            yield [*inputs[:i], hostile, *inputs[i + 1 :]], attributes


@pytest.mark.parametrize("cases", FAMILIES)
def test_hostile_attributes_and_operands(cases):
    outcomes = set()
    for name, opset, inputs, outputs, attributes in (case.values for case in cases):
        for operands, changed in hostile_variants(inputs, attributes):
            proto, feed = one_operator(name, opset, operands, outputs, **changed)
            outcomes.add(survives(proto.SerializeToString(), feed))
    assert outcomes == {True, False}


def small_model():
    arms = {
        "then_branch": graph([node("Relu", ["pooled"], ["r"])], ["r"]),
        "else_branch": graph([node("Neg", ["pooled"], ["r"])], ["r"]),
    }
    nodes = [
        node("Conv", ["x", "w"], ["features"], pads=[1, 1, 1, 1]),
        node("MaxPool", ["features"], ["pooled"], kernel_shape=[2, 2], strides=[2, 2]),
        node("Constant", [], ["flag"], value=helper.make_tensor("", TensorProto.BOOL, [], [1])),
        node("If", ["flag"], ["chosen"], **arms),
        node("Reshape", ["chosen", "shape"], ["flat"]),
        node("Gather", ["flat", "picks"], ["picked"], axis=1),
        node("Softmax", ["picked"], ["y"]),
    ]
    weights = {"w": floats(2, 2, 2, 2), "shape": ints(1, -1), "picks": ints(0, 7, -2)}
    return model(nodes, ["y"], FEED, weights).SerializeToString()


def test_every_truncation_is_refused():
    content = small_model()
    assert survives(content, FEED)
    for size in range(1, len(content)):
        with pytest.raises(lichen.FormatError, match="truncated"):
            lichen.InferenceSession(content[:size])


def test_a_truncated_file_says_how_much_is_missing():
    content = b"\x08\x08" + field(7, bytes(100))
    with pytest.raises(lichen.FormatError, match="needs 100 bytes, but there are 40"):
        lichen.InferenceSession(content[:44])


def test_flipped_bytes():
    content = np.frombuffer(small_model(), np.uint8)
    random = np.random.default_rng(0)
    outcomes = set()
    for _ in range(20_000):
        damaged = content.copy()
        for place in random.integers(len(content), size=random.integers(1, 4)):
            damaged[place] ^= random.choice([1 << random.integers(8), random.integers(256)]).astype(
                np.uint8
            )
        outcomes.add(survives(damaged.tobytes(), FEED))
    assert outcomes == {True, False}
