"""The forms that inputs and outputs take."""

import sys
from subprocess import run

import lichen
import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper

from .tiny_models import (
    assert_runs_as_onnxruntime,
    assert_same,
    build,
    cast,
    identity,
    node,
    tensor_type,
)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = tensor_type(np.float32)
STRINGS = tensor_type(object)
SEQUENCE = helper.make_sequence_type_proto(FLOATS)
OPTIONAL = helper.make_optional_type_proto(FLOATS)
VECTOR = np.array([1.5, -2], np.float32)


def passthrough(declared):
    return build([], {"x": declared}, {"x": declared})


@pytest.mark.parametrize("dtype", [*INTEGERS, "longlong", "bool", "float16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (2, 3), (300, 100)], ids=str)
def test_arrays(dtype, shape):
    array = np.asarray(np.random.default_rng(0).integers(0, 100, shape), dtype)
    assert_runs_as_onnxruntime(identity(tensor_type(dtype)), {"x": array})


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "uint8", "bool"])
@pytest.mark.parametrize("nested", [[], [1, 0], [[1.5], [2]], [VECTOR**2, VECTOR**2]], ids=str)
def test_nested_lists(dtype, nested):
    assert_runs_as_onnxruntime(identity(tensor_type(dtype)), {"x": nested})


@pytest.mark.parametrize("scalar", [3, 3.0, np.float32(3)], ids=repr)
def test_scalars(scalar):
    results = lichen.InferenceSession(identity(FLOATS)).run(None, {"x": scalar})
    assert_same(results, [np.array(3, np.float32)])


def test_a_number_out_of_range_is_refused():
    with pytest.raises(lichen.InputError, match="'x'"):
        lichen.InferenceSession(identity(tensor_type(np.int64))).run(None, {"x": [2**70]})


def misaligned(array):
    shifted = np.frombuffer(bytearray(array.nbytes + 1), array.dtype, offset=1)
    assert not shifted.flags.aligned
    shifted[:] = array.ravel()
    return shifted.reshape(array.shape)


LAYOUTS = {
    "transposed": np.transpose,
    "strided": lambda array: array[::2, ::3],
    "reversed": lambda array: array[::-1],
    "broadcast": lambda array: np.broadcast_to(array[0], (5, 6)),
    "misaligned": misaligned,
    "misaligned and empty": lambda array: misaligned(array)[:0],
    "read-only": lambda array: np.frombuffer(array.tobytes(), array.dtype),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "byte-swapped scalar": lambda array: np.array(7, array.dtype.newbyteorder()),
    "subclass": lambda array: array.view(np.recarray),
    "buffer": memoryview,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_memory_layouts(layout):
    given = LAYOUTS[layout](np.arange(24, dtype=np.float32).reshape(4, 6))
    results = lichen.InferenceSession(cast(np.float32, np.int32)).run(None, {"x": given})
    assert_same(results, [np.array(given, np.int32)])


@pytest.mark.parametrize(
    "strings",
    [
        ["a", "", "żółw 🐢"],
        np.array([["a", "bc"], ["d", "é"]]).T,
        np.array(["with\0null", "", 1.5, None], object),
        np.array("scalar"),
        np.empty((0, 2), object),
    ],
    ids=["list", "unicode", "objects", "scalar", "empty"],
)
def test_strings(strings):
    assert_runs_as_onnxruntime(identity(STRINGS), {"x": strings})


def test_any_bytes_survive_as_strings():
    session = lichen.InferenceSession(identity(STRINGS))
    (once,) = session.run(None, {"x": np.array([b"\xff\xfe", b"ok"])})
    (twice,) = session.run(None, {"x": once})
    assert [text.encode(errors="surrogateescape") for text in twice] == [b"\xff\xfe", b"ok"]


@pytest.mark.parametrize("items", [[], [VECTOR], [VECTOR, np.ones((200, 200), np.float32)]])
def test_sequences(items):
    assert_runs_as_onnxruntime(passthrough(SEQUENCE), {"x": items})


@pytest.mark.parametrize("feed", [{"x": VECTOR}, {"x": None}, {}], ids=["some", "none", "absent"])
def test_optionals(feed):
    assert_runs_as_onnxruntime(identity(OPTIONAL), feed)


@pytest.mark.parametrize(
    ("key_type", "entries"),
    [(TensorProto.STRING, {"cat": 0.25, "é": 1.0}), (TensorProto.INT64, {-3: 0.5, 8: 2.0})],
)
def test_maps(key_type, entries):
    declared = helper.make_map_type_proto(key_type, tensor_type(np.float32, []))
    assert_runs_as_onnxruntime(passthrough(declared), {"x": entries})


@pytest.mark.parametrize(
    ("declared", "given", "message"),
    [
        (SEQUENCE, VECTOR, "expected a list"),
        (SEQUENCE, [VECTOR.astype(np.float64)], "expected float32"),
        (helper.make_map_type_proto(TensorProto.INT64, FLOATS), [1], "expected a dict"),
        (STRINGS, VECTOR, r"astype\(str\)"),
        (STRINGS, [["a", "b"], ["c"]], "differ in length"),
    ],
)
def test_a_value_of_the_wrong_kind(declared, given, message):
    with pytest.raises(lichen.InputError, match=message):
        lichen.InferenceSession(passthrough(declared)).run(None, {"x": given})


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "int4", "uint4"])
def test_small_types(name):
    dtype = getattr(ml_dtypes, name)
    wide = np.array([0, 1, 6 if name == "uint4" else -6], np.float32)
    narrow = wide.astype(dtype)
    assert_same(lichen.InferenceSession(cast(np.float32, dtype)).run(None, {"x": wide}), [narrow])
    widening = lichen.InferenceSession(cast(dtype, np.float32))
    assert_same(widening.run(None, {"x": narrow}), [wide])
    assert_same(widening.run(None, {"x": narrow[::-1]}), [wide[::-1]])


def test_small_types_name_the_package_that_they_need():
    program = (
        "import sys; sys.modules['ml_dtypes'] = None; import lichen\n"
        "lichen.InferenceSession(sys.stdin.buffer.read()).run(None, {'x': [1]})"
    )
    model = cast(np.float32, ml_dtypes.bfloat16)
    result = run([sys.executable, "-c", program], input=model, capture_output=True)
    assert b"lichen.UnsupportedError: NumPy has no bfloat16" in result.stderr
    assert b"pip install" in result.stderr


def awkward_outputs(size):
    """Outputs that an engine is tempted to share: an input, a weight, and two of one value."""
    nodes = [
        node("Neg", ["x"], ["negated"]),
        node("Identity", ["negated"], ["again"]),
        node("Identity", ["x"], ["same"]),
        node("Neg", ["w"], ["folded"]),
    ]
    outputs = dict.fromkeys(["negated", "again", "same", "x", "w", "folded"], FLOATS)
    return build(nodes, {"x": FLOATS}, outputs, {"w": np.full(size, 7, np.float32)})


@pytest.mark.parametrize("size", [3, 100_000])
@pytest.mark.parametrize("keeps_results", [False, True])
def test_results_belong_to_the_caller(size, keeps_results):
    session = lichen.InferenceSession(awkward_outputs(size))
    kept = []
    for value in (1, 2, 3):
        given = np.full(size, value, np.float32)
        results = session.run(None, {"x": given})
        for index, expected in enumerate([-value, -value, value, value, 7, -7]):
            assert_same(results[index], np.full(size, expected, np.float32))
            results[index][:] = 100 * value
        assert (given == value).all()
        if keeps_results:
            kept += [(result, 100 * value) for result in results]
        del results
    del session
    assert all((result == written).all() for result, written in kept)
