"""Opening a model, and what a session says about it."""

import pickle

import lichen
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper

from .tiny_models import (
    arithmetic,
    arithmetic_feed,
    assert_arithmetic,
    assert_same,
    build,
    identity,
    node,
    tensor_type,
)

CPU = "CPUExecutionProvider"


def assert_works(session):
    feed = arithmetic_feed()
    assert_arithmetic(session.run(None, feed), feed)


@pytest.mark.parametrize("spell", [str, lambda path: path], ids=["str", "path"])
def test_opens_a_path(tmp_path, spell):
    path = tmp_path / "modèle 模型.onnx"
    path.write_bytes(arithmetic())
    assert_works(lichen.InferenceSession(spell(path)))


@pytest.mark.parametrize("container", [bytes, bytearray, memoryview])
def test_opens_bytes(container):
    assert_works(lichen.InferenceSession(container(arithmetic())))


def weighted(value):
    weights = {"w": np.full(5000, value, np.float32)}
    types = {"x": tensor_type()}, {"y": tensor_type()}
    return build([node("Add", ["x", "w"], ["y"])], *types, weights)


def assert_adds(session, value):
    assert_same(session.run(None, {"x": [0]}), [np.full(5000, value, np.float32)])


def test_a_buffer_may_change_after_opening():
    content = bytearray(weighted(1))
    session = lichen.InferenceSession(content)
    content[:] = weighted(2)
    assert_adds(session, 1)


def test_a_file_that_is_not_mapped_may_be_overwritten(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(weighted(1))
    session = lichen.InferenceSession(path, lichen.SessionOptions(map_files=False))
    path.write_bytes(b"")
    assert_adds(session, 1)


def test_finds_external_data(tmp_path):
    model = onnx.load_from_string(weighted(3))
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="weights")
    assert_adds(lichen.InferenceSession(tmp_path / "model.onnx"), 3)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.onnx") as caught:
        lichen.InferenceSession(tmp_path / "absent.onnx")
    assert isinstance(caught.value, lichen.FileError)
    # Process pools send exceptions back this way.
    assert repr(pickle.loads(pickle.dumps(caught.value))) == repr(caught.value)


def test_a_folder_is_not_reported_as_missing(tmp_path):
    with pytest.raises(lichen.FileError) as caught:
        lichen.InferenceSession(tmp_path)
    assert not isinstance(caught.value, FileNotFoundError)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (b"", lichen.FormatError, "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", lichen.FormatError, "Git LFS"),
        (arithmetic()[:60], lichen.FormatError, "truncated|cut short|damaged"),
        ("a\0b", lichen.ArgumentError, "null character"),
        (None, TypeError, "NoneType"),
    ],
    ids=["empty", "pointer", "truncated", "null", "none"],
)
def test_what_is_no_model(source, error, message):
    with pytest.raises(error, match=message):
        lichen.InferenceSession(source)


def test_an_unsupported_operator():
    model = build([node("Levitate", ["x"], ["y"])], {"x": tensor_type()}, {"y": tensor_type()})
    with pytest.raises(lichen.UnsupportedError, match="Levitate"):
        lichen.InferenceSession(model)


def test_an_odd_model_warns_unless_silenced(recwarn):
    types = {"x": tensor_type()}, {"y": tensor_type()}
    model = build([node("Neg", ["x"], ["y"])], *types, opset=999)
    lichen.InferenceSession(model, lichen.SessionOptions(log_severity_level=3))
    assert not recwarn
    with pytest.warns(lichen.ModelWarning, match="999") as caught:
        lichen.InferenceSession(model)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "declared",
    [
        tensor_type(np.float32, ["batch", None, 3, 0]),
        tensor_type(np.float64, []),
        tensor_type(np.float16, None),
        tensor_type(np.uint8, [1]),
        tensor_type(bool, [1]),
        tensor_type(object, [1]),
        helper.make_tensor_type_proto(TensorProto.BFLOAT16, [1]),
        helper.make_tensor_type_proto(TensorProto.FLOAT8E4M3FN, [1]),
        helper.make_sequence_type_proto(tensor_type(np.int64, [2])),
        helper.make_optional_type_proto(tensor_type(np.float32, [2])),
        helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor_type())),
        helper.make_map_type_proto(TensorProto.STRING, tensor_type(np.float32, [])),
    ],
)
def test_describes_values_as_onnxruntime(declared):
    model = build([], {"x": declared}, {"x": declared})

    def describe(session):
        arguments = session.get_inputs() + session.get_outputs()
        return [(each.name, each.type, each.shape, str(each)) for each in arguments]

    assert describe(lichen.InferenceSession(model)) == describe(onnxruntime.InferenceSession(model))


@pytest.mark.parametrize("is_described", [False, True])
def test_metadata_is_onnxruntimes(is_described):
    model = onnx.load_from_string(identity(tensor_type()))
    if is_described:
        model.producer_name, model.domain, model.doc_string = "maker", "org.example", "Déjà\nvu"
        model.model_version = 7
        helper.set_model_props(model, {"names": "{0: 'cat'}", "domain": "the author's own"})
    found = lichen.InferenceSession(model.SerializeToString()).get_modelmeta()
    expected = onnxruntime.InferenceSession(model.SerializeToString()).get_modelmeta()
    fields = [field for field in dir(expected) if not field.startswith("_")]
    assert [getattr(found, field) for field in fields] == [
        getattr(expected, field) for field in fields
    ]
    assert found.format == "onnx"
    assert found.format_metadata_map["ir_version"] == str(model.ir_version)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("providers", [None, [], [CPU], [(CPU, {})], CPU])
def test_the_cpu_provider(providers):
    session = lichen.InferenceSession(arithmetic(), providers=providers, enable_fallback=0)
    assert session.get_providers() == [CPU]
    assert session.get_provider_options() == {CPU: {}}


def test_an_unavailable_provider_falls_back():
    with pytest.warns(UserWarning, match="CUDAExecutionProvider") as caught:
        session = lichen.InferenceSession(arithmetic(), None, ["CUDAExecutionProvider"], [{}])
    assert caught[0].filename == __file__
    assert session.get_providers() == [CPU]
    assert_works(session)


def test_provider_options_must_pair_up():
    with pytest.raises(lichen.ArgumentError, match="provider_options"):
        lichen.InferenceSession(arithmetic(), None, [CPU], [{}, {}])


def test_options_start_as_onnxruntimes():
    found, expected = lichen.SessionOptions(), onnxruntime.SessionOptions()
    own = {"map_files", "seed", "winograd", "normalize", "stream", "dl4j_version", "device"}
    own |= {"memory_limit", "inflation_limit", "expansion_limit"}
    for field in set(found.__slots__) - own - {"_entries", "_operators"}:
        default = getattr(expected, field)
        assert getattr(found, field) == getattr(default, "value", default), field
    for level in lichen.GraphOptimizationLevel:
        assert level == int(getattr(onnxruntime.GraphOptimizationLevel, level.name))


def test_a_misspelt_option_is_refused():
    with pytest.raises(AttributeError):
        lichen.SessionOptions().intra_op_threads = 1


def test_disabling_optimisation_runs_more_steps():
    def count_steps(level):
        options = lichen.SessionOptions(graph_optimization_level=level)
        return len(lichen.InferenceSession(arithmetic(), options).profile(None, arithmetic_feed()))

    levels = lichen.GraphOptimizationLevel
    assert count_steps(levels.ORT_DISABLE_ALL) > count_steps(levels.ORT_ENABLE_BASIC)
