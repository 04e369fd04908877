"""Published models from several exporters, from the folder that LICHEN_TEST_MODELS names."""

import os
import subprocess
import wave

import lichen
import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from ..support import published_folder
from .graphs import assert_close, floats, open_model, open_oracle

TOLERANCE = 1e-4


@pytest.fixture
def models():
    return published_folder() / "onnx"


@pytest.mark.parametrize("name", ["mnist_8", "super_resolution_10"])
def test_stored_reference_outputs(models, name):
    given, expected = (
        numpy_helper.to_array(onnx.load_tensor(models / f"{name}.{role}_0.pb"))
        for role in ("input", "output")
    )
    session = lichen.InferenceSession(models / f"{name}.onnx")
    assert_close(session.run(None, {session.get_inputs()[0].name: given}), [expected], TOLERANCE)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("dtln_1", None),
        ("mnist_external/mnist", None),
        ("ppocr_cls", (2, 3, 48, 192)),
        ("unet2d_nuclei", None),
    ],
)
def test_agrees_with_onnx_runtime(models, name, shape):
    path = models / f"{name}.onnx"
    session, oracle = lichen.InferenceSession(path), open_oracle(path)
    feed = {}
    for declared in oracle.get_inputs():
        fixed = [size if isinstance(size, int) else 1 for size in declared.shape]
        feed[declared.name] = np.abs(floats(*(shape or fixed)))
    assert_close(session.run(None, feed), oracle.run(None, feed), TOLERANCE)


@pytest.mark.parametrize("name", ["ppocr_v3_det", "yunet_n_dynamic"])
def test_detectors_logits_agree(models, name):
    """Noise holds nothing to detect, and ONNX Runtime's Sigmoid has few digits that near zero."""
    proto = onnx.load(models / f"{name}.onnx")
    outputs = {declared.name for declared in proto.graph.output}
    for node in proto.graph.node:
        if node.op_type == "Sigmoid" and node.output[0] in outputs:
            node.op_type = "Identity"
    session, oracle = open_model(proto), open_oracle(proto.SerializeToString())
    for shape in [(1, 3, 96, 160), (1, 3, 128, 64)]:
        feed = {session.get_inputs()[0].name: floats(*shape)}
        assert_close(session.run(None, feed), oracle.run(None, feed), TOLERANCE)


def convolve(image, weights, bias):
    margin = weights.shape[-1] // 2
    padded = np.pad(image, [(0, 0), (margin, margin), (margin, margin)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[2:], (1, 2))
    return np.tensordot(weights, windows, ([1, 2, 3], [0, 3, 4])) + bias[:, None, None]


def test_an_ir_1_model_agrees_with_its_layers_in_numpy(models):
    path = models / "super_resolution_ir1.onnx"
    stored = [numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer]
    given = floats(1, 1, 224, 224)
    image = given[0]
    for weights, bias in zip(stored[0:6:2], stored[1:6:2], strict=True):
        image = np.maximum(convolve(image, weights, bias), 0)
    phases = convolve(image, *stored[6:]).reshape(3, 3, 224, 224)
    expected = phases.transpose(2, 0, 3, 1).reshape(1, 1, 672, 672)
    session = lichen.InferenceSession(path)
    assert_close(session.run(None, {session.get_inputs()[0].name: given}), [expected], TOLERANCE)


def speech(folder, rate):
    path = folder / "speech.wav"
    command = ["espeak-ng", "-w", path, "Lichen grows slowly on bare rock."]
    # It hangs with a sanitizer's runtime preloaded.
    subprocess.run(command, check=True, env={**os.environ, "LD_PRELOAD": ""})
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 2**15
        times = np.arange(0, len(samples), file.getframerate() / rate)
    spoken = np.interp(times, np.arange(len(samples)), samples)
    pause = np.zeros(rate // 2)
    sound = np.concatenate([pause, spoken, pause])
    return (sound + 0.002 * floats(len(sound))).astype(np.float32)


def stream(session, sound, rate):
    """Feeds 32 ms at a time, after 4 ms of context. Returns all probabilities and states."""
    step, context = rate * 32 // 1000, rate * 4 // 1000
    state = np.zeros((2, 1, 128), np.float32)
    probabilities, states = [], []
    for start in range(context, len(sound) - step, step):
        window = sound[np.newaxis, start - context : start + step]
        probability, state = session.run(
            None, {"input": window, "state": state, "sr": np.array(rate)}
        )
        probabilities.append(probability)
        states.append(state)
    return np.array(probabilities), np.array(states)


def test_voice_activity_over_synthesised_speech(models, tmp_path):
    path = models / "silero_vad.onnx"
    session, oracle = lichen.InferenceSession(path), open_oracle(path)
    for rate in (16000, 8000, 16000):
        sound = speech(tmp_path, rate)
        probabilities, states = stream(session, sound, rate)
        assert probabilities.min() < 0.1 and probabilities.max() > 0.9
        assert_close([probabilities, states], stream(oracle, sound, rate), TOLERANCE)
