"""Code written for ONNX Runtime's package does the same on lichen. Most tests run on both."""

import subprocess
import sys
import warnings

import lichen
import numpy as np
import onnx.parser
import onnxruntime
import pytest
from lichen import _process


def parse(graph):
    header = '<ir_version: 10, opset_import: ["": 21]>'
    return onnx.parser.parse_model(header + graph).SerializeToString()


SQUARE = parse("square (float[n, 3] x) => (float[n, 3] y) { y = Mul(x, x) }")
NOISE = parse("noise () => (float[8] y) { y = RandomUniform<shape = [8]>() }")


@pytest.fixture(params=[onnxruntime, lichen], ids=["onnxruntime", "lichen"])
def runtime(request):
    return request.param


@pytest.fixture
def x():
    return np.arange(6, dtype=np.float32).reshape(2, 3)


@pytest.fixture(autouse=True)
def restore_defaults(monkeypatch):
    for name in ("severity", "seed"):
        monkeypatch.setattr(_process.Defaults, name, getattr(_process.Defaults, name))


@pytest.mark.parametrize("kind", ["SessionOptions", "RunOptions"])
def test_options_have_every_field_with_its_default(kind):
    theirs, ours = getattr(onnxruntime, kind)(), getattr(lichen, kind)()
    fields = {name: getattr(theirs, name) for name in dir(theirs) if not name.startswith("_")}
    for name, default in fields.items():
        if not callable(default):
            assert getattr(ours, name) == getattr(default, "value", default), name


def test_a_tuned_session_runs(runtime, x):
    runtime.disable_telemetry_events()
    runtime.set_default_logger_verbosity(0)
    options = runtime.SessionOptions()
    options.execution_order = runtime.ExecutionOrder.PRIORITY_BASED
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_free_dimension_override_by_name("n", 2)
    run_options = runtime.RunOptions()
    run_options.add_run_config_entry("note", "kept")
    session = runtime.InferenceSession(SQUARE, options)
    session.disable_fallback()
    session.set_providers(["CPUExecutionProvider"], [{"arena_extend_strategy": "kSameAsRequested"}])

    np.testing.assert_array_equal(session.run(None, {"x": x}, run_options)[0], x * x)
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"
    assert run_options.get_run_config_entry("note") == "kept"
    with pytest.raises(RuntimeError, match="absent"):
        options.get_session_config_entry("absent")
    assert session.end_profiling() == ""
    assert set(runtime.get_available_providers()) <= set(runtime.get_all_providers())
    assert runtime.get_version_string() == runtime.__version__


def test_set_providers_moves_the_model(x):
    session = lichen.InferenceSession(SQUARE)
    session.set_providers(["OpenCLExecutionProvider"])
    assert session.get_providers()[0] == "OpenCLExecutionProvider"
    np.testing.assert_array_equal(session.run(None, {"x": x})[0], x * x)


def test_ort_values(runtime, x):
    session = runtime.InferenceSession(SQUARE)
    value = runtime.OrtValue.ortvalue_from_numpy(x)
    assert value.data_ptr() == x.ctypes.data
    value.update_inplace(x + 1)
    assert x[0, 0] == 1

    (result,) = session.run_with_ort_values(["y"], {"x": value})
    assert (result.shape(), result.data_type()) == ([2, 3], "tensor(float)")
    assert result.device_name() == "cpu"
    np.testing.assert_array_equal(result.numpy(), x * x)
    np.testing.assert_array_equal(session.run(None, {"x": value})[0], x * x)


def test_binding_allocates_outputs(runtime, x):
    session = runtime.InferenceSession(SQUARE)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y")
    session.run_with_iobinding(binding)
    np.testing.assert_array_equal(binding.copy_outputs_to_cpu()[0], x * x)

    fourth = runtime.OrtValue.ortvalue_from_shape_and_type([2, 3], np.float32)
    binding.bind_ortvalue_input("x", binding.get_outputs()[0])
    binding.bind_ortvalue_output("y", fourth)
    session.run_with_iobinding(binding)
    np.testing.assert_array_equal(fourth.numpy(), x**4)


def test_binding_uses_the_callers_memory(runtime, x):
    session = runtime.InferenceSession(SQUARE)
    y = np.zeros_like(x)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, np.float32, x.shape, x.ctypes.data)
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    x += 2
    session.run_with_iobinding(binding)
    np.testing.assert_array_equal(y, x * x)


def test_a_wrong_binding_is_refused(x):
    session = lichen.InferenceSession(SQUARE)
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    with pytest.raises(lichen.InputError, match="no output is bound"):
        session.run_with_iobinding(binding)
    with pytest.raises(lichen.ArgumentError, match="'cuda'"):
        binding.bind_output("y", "cuda")
    with pytest.raises(lichen.ArgumentError, match="null"):
        binding.bind_output("y", "cpu", 0, np.float32, [2, 3], 0)
    binding.bind_ortvalue_output("y", lichen.OrtValue.ortvalue_from_numpy(x[:1].copy()))
    with pytest.raises(lichen.InputError, match=r"'y' is float32 \[1, 3\]"):
        session.run_with_iobinding(binding)


def test_exceptions_answer_to_their_names(runtime, x, tmp_path):
    state = runtime.capi.onnxruntime_pybind11_state
    with pytest.raises(state.NoSuchFile):
        runtime.InferenceSession(tmp_path / "absent.onnx")
    (tmp_path / "text.onnx").write_text("This is not a model.")
    with pytest.raises(state.InvalidProtobuf):
        runtime.InferenceSession(tmp_path / "text.onnx")
    with pytest.raises(state.InvalidArgument):
        runtime.InferenceSession(SQUARE).run(None, {"x": x.T})


def test_inner_modules_are_lichens_under_the_other_name():
    program = """
import sys, lichen
assert "lichen.capi" not in sys.modules
sys.modules["onnxruntime"] = lichen
import onnxruntime.capi._pybind_state as state
from onnxruntime.capi.onnxruntime_inference_collection import InferenceSession
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument
assert InferenceSession is lichen.InferenceSession
assert InvalidArgument is state.InvalidArgument is lichen.InputError
assert state.get_available_providers is lichen.get_available_providers
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("default", "own", "count"), [(2, -1, 2), (3, -1, 0), (3, 2, 2), (0, 4, 0)]
)
def test_severity_decides_whether_unwritten_files_warn(default, own, count):
    lichen.set_default_logger_severity(default)
    options = lichen.SessionOptions(
        log_severity_level=own, enable_profiling=True, optimized_model_filepath="fast.onnx"
    )
    with warnings.catch_warnings(record=True, action="always") as caught:
        lichen.InferenceSession(SQUARE, options)
    assert len(caught) == count


def test_a_library_of_operators_is_refused():
    with pytest.raises(lichen.UnsupportedError, match="register_operator"):
        lichen.SessionOptions().register_custom_ops_library("libortextensions.so")


def test_set_seed_makes_sessions_repeat():
    def draw(seed):
        lichen.set_seed(seed)
        return lichen.InferenceSession(NOISE).run(None, {})[0].tolist()

    assert draw(0) == draw(0) != draw(1) == draw(1)
