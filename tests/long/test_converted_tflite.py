"""Small models as TensorFlow's own converter writes them, against LiteRT."""

import subprocess
from pathlib import Path

import lichen
import numpy as np
import pytest

from bench.suite import CACHE, ROOT
from tests.tflite.graphs import LiteRT, assert_close, dynamic_range_step
from tests.tflite.schemes import REFERENCE, XNNPACK

FLOAT = ["float"]
WEIGHTS = [*FLOAT, "float16", "dynamic"]
BYTES = [*WEIGHTS, "int8"]
ALL = [*BYTES, "int16x8"]

# The schemes that the converter manages, and that LiteRT then runs. It crashes when it calibrates a
# loop, and with int16x8 one or the other fails on fused LSTMs, integer inputs and squared
# differences.
SCHEMES = {
    "fused_lstm": BYTES,
    "fused_bidirectional_lstm": BYTES,
    "fused_lstm_of_any_length": BYTES,
    "looped_lstm": WEIGHTS,
    "looped_bidirectional_gru": WEIGHTS,
    "looped_gru_of_any_length": WEIGHTS,
    "unrolled_gru": ALL,
    "stateful_rnn": WEIGHTS,
    "masked_text_classifier": WEIGHTS,
    "transformer": BYTES,
    "transformer_of_any_length": BYTES,
    "unet": ALL,
    "unet_of_any_size": ALL,
    "mobile_blocks": ALL,
    "temporal_convolutions": BYTES,
    "volumes": ALL,
    "stft": ALL,
    "stft_of_any_length": ALL,
    "control_flow": FLOAT,
    "selection": FLOAT,
    "seeded_noise": FLOAT,
    "signatures": FLOAT,
    "lookup_table": FLOAT,
}
CASES = [(name, scheme) for name, schemes in SCHEMES.items() for scheme in schemes]
OPEN_SIZES = [8, 8, 20, 4]  # For each call, of every axis that the model leaves open.
WORDS = np.array([b"moss", b"fern", b"alga", b"oak"])


def converted(name, scheme):
    path = CACHE / "converted" / f"{name}-{scheme}.tflite"
    if not path.exists():
        subprocess.run([ROOT / "scripts" / "setup-tensorflow.sh"], check=True)
        python = CACHE / "tensorflow-env" / "bin" / "python"
        script = Path(__file__).with_name("export_tflite.py")
        subprocess.run(
            [python, script, path.parent, name, *SCHEMES.get(name, [scheme])], check=True
        )
    return path


def draw_input(random, details, open_size):
    shape = [size if size >= 0 else open_size for size in details["shape_signature"]]
    if details["dtype"] == np.bytes_:
        return random.choice(WORDS, shape)
    if details["dtype"] == np.int32:
        return random.integers(0, 64, shape, np.int32)
    return random.uniform(-1, 1, shape).astype(np.float32)


def output_step(interpreter, details):
    """The scale of the codes from which a float output is made, or 0 if there are none."""
    tensors = {tensor["index"]: tensor for tensor in interpreter.get_tensor_details()}
    for node in interpreter._get_ops_details():
        if node["op_name"] == "DEQUANTIZE" and details["index"] in node["outputs"]:
            return tensors[node["inputs"][0]]["quantization"][0]
    return 0


def allowed_error(expected, reference, step):
    """Two steps, or twice the distance between XNNPACK and LiteRT's reference kernels."""
    distance = np.abs(expected - reference).max()
    rounding = 1.001  # Dequantised codes are not quite whole steps apart.
    return 2 * max(step * rounding or dynamic_range_step(expected), distance)


@pytest.mark.parametrize(("name", "scheme"), CASES)
def test_converted_model_agrees_with_litert(name, scheme):
    path = converted(name, scheme)
    session = lichen.InferenceSession(path)
    litert = LiteRT(path.read_bytes(), XNNPACK).interpreter
    reference = LiteRT(path.read_bytes(), REFERENCE).interpreter
    assert session.get_signature_list().keys() == litert.get_signature_list().keys()
    random = np.random.default_rng(0)
    for call, open_size in enumerate(OPEN_SIZES):
        if name == "fused_lstm_of_any_length" and open_size != OPEN_SIZES[call - 1]:
            session.reset_state()  # LiteRT clears a fused layer's state when an input is resized.
        for key in litert.get_signature_list():
            runner = litert.get_signature_runner(key)
            inputs = runner.get_input_details().items()
            feed = {each: draw_input(random, details, open_size) for each, details in inputs}
            actual = session.get_signature_runner(key)(**feed)
            expected = runner(**feed)
            other = reference.get_signature_runner(key)(**feed)
            assert actual.keys() == expected.keys()
            for output, details in runner.get_output_details().items():
                allowed = None
                if scheme not in ("float", "float16"):
                    step = output_step(reference, details)
                    allowed = allowed_error(expected[output], other[output], step)
                assert_close(actual[output], expected[output], allowed)


def test_flex_operators_are_refused_by_name():
    with pytest.raises(lichen.UnsupportedError, match="FlexMatrixInverse") as refusal:
        lichen.InferenceSession(converted("flex", "select"))
    assert "FlexAtan" in str(refusal.value)
    assert "TFLITE_BUILTINS" in str(refusal.value)
