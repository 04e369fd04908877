"""The ways in which valid files differ: tensor encodings, external data, versions and names."""

import lichen
import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from .graphs import (
    assert_agrees,
    assert_close,
    declare,
    floats,
    model,
    node,
    open_model,
    open_oracle,
)

FEED = {"x": floats(3, 40)}
WEIGHTS = {"w": floats(40, 7), "b": floats(7)}
EXPECTED = [FEED["x"] @ WEIGHTS["w"] + WEIGHTS["b"]]


def dense(**options):
    nodes = [node("MatMul", ["x", "w"], ["product"]), node("Add", ["product", "b"], ["y"])]
    return model(nodes, ["y"], FEED, WEIGHTS, **options)


def stored_as(tensor):
    proto = model([node("Identity", [tensor.name], ["y"])], ["y"])
    proto.graph.initializer.append(tensor)
    return open_model(proto).run(None, {})[0]


NUMPY_TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"
NARROW_TYPES = "bfloat16 float8_e4m3fn float8_e5m2 float4_e2m1fn int4 uint4 int2 uint2"


@pytest.mark.parametrize("raw", [False, True], ids=["typed", "raw"])
@pytest.mark.parametrize("name", f"{NUMPY_TYPES} complex64 complex128 {NARROW_TYPES}".split())
def test_every_encoding_of_a_tensor(name, raw):
    dtype = np.dtype(getattr(ml_dtypes, name, name))
    array = np.array([1, 0, -2, 3, -1, 6, 1]).astype(dtype)
    if raw:
        tensor = numpy_helper.from_array(array, "w")
    else:
        tensor = helper.make_tensor("w", helper.np_dtype_to_tensor_dtype(dtype), [7], array)
    result = stored_as(tensor)
    assert result.dtype == dtype
    assert result.tolist() == array.tolist()


def test_stored_strings():
    tensor = helper.make_tensor("w", TensorProto.STRING, [3], [b"a", b"", "é".encode()])
    assert stored_as(tensor).tolist() == ["a", "", "é"]


def test_floats_that_are_not_packed():
    packed, loose = b"\x22\x08" + b"\0\0\x80\x3f" + b"\0\0\0\x40", b"\x25\0\0\x80\x3f\x25\0\0\0\x40"
    proto = model([], ["w"])
    proto.graph.initializer.append(helper.make_tensor("w", TensorProto.FLOAT, [2], [1, 2]))
    content = proto.SerializeToString()
    assert content.count(packed) == 1
    session = lichen.InferenceSession(content.replace(packed, loose))
    assert session.run(None, {})[0].tolist() == [1, 2]


@pytest.mark.parametrize("shift", range(4))
def test_weights_at_any_alignment(shift):
    proto = dense()
    proto.producer_name = "p" * (1 + shift)
    assert_close(open_model(proto).run(None, FEED), EXPECTED)


def save_with_external_data(folder, **changes):
    path = folder / "model.onnx"
    onnx.save(dense(), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    proto = onnx.load(path, load_external_data=False)
    for entry in proto.graph.initializer[1].external_data:
        entry.value = changes.get(entry.key, entry.value)
    path.write_bytes(proto.SerializeToString())
    return path


def test_external_data(tmp_path):
    session = lichen.InferenceSession(save_with_external_data(tmp_path))
    assert_close(session.run(None, FEED), EXPECTED)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"offset": "1121"},
            'needs 28 bytes from offset 1121 of "weights.bin", but that file has 1148',
        ),
        ({"offset": "-4"}, 'offset of its external data is "-4"'),
        ({"offset": str(2**64 - 4)}, "expected a number of bytes"),
        ({"length": "24"}, "found 24 bytes of external data; expected 28"),
        ({"location": "absent.bin"}, "absent.bin"),
        ({"location": "../weights.bin"}, "folder"),
    ],
)
def test_external_data_that_does_not_fit(tmp_path, changes, message):
    with pytest.raises(lichen.Error, match=f'tensor "b".*{message}'):
        lichen.InferenceSession(save_with_external_data(tmp_path, **changes))


def test_nodes_in_any_order_and_a_chain_of_any_length():
    length = 20_001
    nodes = [node("Neg", [f"v{i}"], [f"v{i + 1}"]) for i in reversed(range(length))]
    feed = {"v0": floats(3)}
    assert_close(open_model(model(nodes, [f"v{length}"], feed)).run(None, feed), [-feed["v0"]])


def test_names_that_differ_only_after_a_nul():
    nodes = [
        node("Neg", ["x"], ["a\0b"]),
        node("Exp", ["x"], ["a\0c"]),
        node("Sub", ["a\0b", "a\0c"], ["a"]),
    ]
    results = open_model(model(nodes, ["a"], FEED)).run(None, FEED)
    assert_close(results, [-FEED["x"] - np.exp(FEED["x"])])


def test_the_default_domain_by_its_name():
    proto = dense()
    proto.opset_import[0].domain = "ai.onnx"
    proto.graph.node[0].domain = "ai.onnx"
    assert_close(open_model(proto).run(None, FEED), EXPECTED)


def test_ir_1_has_no_opsets_and_no_attribute_types():
    proto = model([node("Reshape", ["x"], ["y"], shape=[-1])], ["y"], FEED, ir_version=1)
    proto.ClearField("opset_import")
    proto.graph.node[0].attribute[0].ClearField("type")
    assert_close(open_model(proto).run(None, FEED), [FEED["x"].ravel()])


@pytest.mark.parametrize(
    ("options", "message"), [({"opset": 99}, "opset 99"), ({"ir_version": 99}, "IR version 99")]
)
def test_a_newer_version_is_only_a_warning(options, message):
    with pytest.warns(lichen.ModelWarning, match=message):
        session = open_model(dense(**options))
    assert_close(session.run(None, FEED), EXPECTED)


def with_bias_as_input(ir_version):
    proto = dense(opset=8, ir_version=ir_version)
    proto.graph.input.extend(declare(name, array) for name, array in WEIGHTS.items())
    return proto


def test_an_initializer_is_an_inputs_default_from_ir_4():
    proto = with_bias_as_input(4)
    assert [declared.name for declared in open_model(proto).get_inputs()] == ["x"]
    assert_agrees(proto, FEED, {**FEED, "b": floats(7, seed=1)}, FEED)


def test_an_initializer_is_constant_before_ir_4():
    session = open_model(with_bias_as_input(3))
    assert_close(session.run(None, FEED), EXPECTED)
    with pytest.raises(lichen.InputError):
        session.run(None, {**FEED, "b": floats(7)})


def test_descriptions_and_metadata():
    tensor = helper.make_tensor_type_proto(TensorProto.FLOAT, ["batch", None, 3, -1, 0])
    sequence = helper.make_sequence_type_proto(tensor)
    types = [
        tensor,
        sequence,
        helper.make_optional_type_proto(sequence),
        helper.make_map_type_proto(TensorProto.INT64, tensor),
    ]
    proto = model([node("Identity", ["x0"], ["y"])], ["y"])
    proto.graph.input.extend(helper.make_value_info(f"x{i}", each) for i, each in enumerate(types))
    proto.producer_name, proto.domain, proto.doc_string, proto.model_version = "p", "d", "s", 5
    helper.set_model_props(proto, {"labels": "a,b", "empty": ""})
    session, oracle = open_model(proto), open_oracle(proto.SerializeToString())
    for found, expected in zip(session.get_inputs(), oracle.get_inputs(), strict=True):
        assert (found.name, found.type) == (expected.name, expected.type)
    assert session.get_inputs()[0].shape == ["batch", None, 3, None, 0]
    for field in (
        "producer_name",
        "domain",
        "description",
        "version",
        "graph_name",
        "custom_metadata_map",
    ):
        assert getattr(session.get_modelmeta(), field) == getattr(oracle.get_modelmeta(), field)
