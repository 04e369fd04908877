"""A Piper voice, with its noise set to zero, says the same as it does in ONNX Runtime.

The network magnifies the rounding of its first layers up to a thousand times. From phrase to
phrase, ONNX Runtime's own waveform is anywhere from 1e-5 to 9e-4 off the exact one. Each stage is
therefore compared with ONNX Runtime on the same input, and the whole, in the median over the
phrases, with ONNX's reference evaluator in float64.
"""

import json
from pathlib import Path

import lichen
import numpy as np
import onnx
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from bench.agreement import TOLERANCE, distance

REPOSITORY = "rhasspy/piper-voices"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
# ruff: noqa: RUF001
SENTENCE = "lˈaɪkən ɡɹˈoʊz slˈoʊli ˌɔn bˈɛɹ ɹˈɑːk"
WORDS = [*SENTENCE.split(), "həlˈoʊ"]
# The two of each word differ only in elements, which decide the length of the result.
PHRASES = [
    (f"{SENTENCE}.", 1),
    *((f"{word}.", slowness) for word in WORDS for slowness in (1, 1.5)),
]
# The nodes that begin the flow and the decoder.
STAGE_HEADS = ["/flow/flows.7/Slice", "/dec/conv_pre/Conv"]


@pytest.fixture(scope="module")
def path():
    return hf_hub_download(REPOSITORY, VOICE)


@pytest.fixture(scope="module")
def feeds():
    """Piper marks the start and the end, and puts a blank after each symbol."""
    config = json.loads(Path(hf_hub_download(REPOSITORY, f"{VOICE}.json")).read_bytes())
    made = []
    for phonemes, slowness in PHRASES:
        ids = [config["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{phonemes}$")]
        made.append(
            {
                "input": np.array([ids], np.int64),
                "input_lengths": np.array([len(ids)], np.int64),
                "scales": np.array([0, slowness, 0], np.float32),
            }
        )
    return made


def cut_into_stages(model):
    """Makes what each head reads an output, and has the head read a new input in its place."""
    cuts = [next(node for node in model.graph.node if node.name == name) for name in STAGE_HEADS]
    for name in [node.input[0] for node in cuts]:
        declare = onnx.helper.make_tensor_value_info
        model.graph.output.append(declare(name, onnx.TensorProto.FLOAT, None))
        model.graph.input.append(declare(f"given {name}", onnx.TensorProto.FLOAT, None))
        for node in model.graph.node:
            node.input[:] = [f"given {name}" if read == name else read for read in node.input]
    return model


def test_piper_gives_the_same_in_each_stage(path, feeds):
    staged = cut_into_stages(onnx.load(path))
    names = [output.name for output in staged.graph.output]
    whole = onnx.load(path)
    whole.graph.output.extend(staged.graph.output[1:])
    oracle = onnxruntime.InferenceSession(whole.SerializeToString())
    session = lichen.InferenceSession(staged.SerializeToString())
    for feed in feeds:
        expected = dict(zip(names, oracle.run(names, feed), strict=True))
        assert np.abs(expected["output"]).max() > 0.1, "the oracle is silent"
        given = {f"given {name}": expected[name] for name in names[1:]}
        for name, found in zip(names, session.run(names, feed | given), strict=True):
            assert found.shape == expected[name].shape
            assert distance(found, expected[name]) <= TOLERANCE, name


class ConvTranspose(OpRun):
    """The evaluator's own takes minutes. This one has one axis, one group and no dilation."""

    def _run(self, x, weights, bias, *, pads, strides, **_):
        (stride,), taps = strides, weights.shape[2]
        span = (x.shape[2] - 1) * stride + 1
        y = np.zeros((len(x), weights.shape[1], span + taps - 1))
        for tap in range(taps):
            y[:, :, tap : tap + span : stride] += weights[:, :, tap].T @ x
        return (y[:, :, pads[0] : y.shape[2] - pads[1]] + bias[:, None],)


def in_float64(model):
    attributes = [attribute for node in model.graph.node for attribute in node.attribute]
    for tensor in [*model.graph.initializer, *(attribute.t for attribute in attributes)]:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            wide = numpy_helper.to_array(tensor).astype(np.float64)
            tensor.CopyFrom(numpy_helper.from_array(wide, tensor.name))
    for attribute in attributes:
        if attribute.name in ("to", "dtype") and attribute.i == onnx.TensorProto.FLOAT:
            attribute.i = onnx.TensorProto.DOUBLE
    return model


def test_piper_is_near_the_exact_waveform(path, feeds):
    session = lichen.InferenceSession(path)
    peer = onnxruntime.InferenceSession(path)
    oracle = ReferenceEvaluator(in_float64(onnx.load(path)), new_ops=[ConvTranspose])
    errors = []
    for feed in feeds:
        (exact,) = oracle.run(None, feed | {"scales": feed["scales"].astype(np.float64)})
        (sound,), (peers,) = session.run(None, feed), peer.run(None, feed)
        assert sound.shape == exact.shape
        errors.append((distance(sound, exact), distance(peers, exact)))
    own_error, peers_error = np.median(errors, axis=0)
    assert own_error <= TOLERANCE + peers_error
