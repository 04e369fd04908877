"""A Piper voice, with its noise set to zero, says the same as it does in ONNX Runtime."""

import json
from pathlib import Path

import lichen
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from bench.agreement import TOLERANCE, distance

REPOSITORY = "rhasspy/piper-voices"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
# ruff: noqa: RUF001
PHONEMES = ["lˈaɪkən ɡɹˈoʊz slˈoʊli ˌɔn bˈɛɹ ɹˈɑːk.", "həlˈoʊ."]


def feed_of(phonemes, numbers, slowness):
    """Piper marks the start and the end, and puts a blank after each symbol."""
    ids = [numbers[symbol][0] for symbol in "_".join(f"^{phonemes}$")]
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, slowness, 0], np.float32),
    }


def open_unoptimised_oracle(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options)


def test_piper_gives_the_same_waveform():
    path = hf_hub_download(REPOSITORY, VOICE)
    config = json.loads(Path(hf_hub_download(REPOSITORY, f"{VOICE}.json")).read_bytes())
    session = lichen.InferenceSession(path)
    oracles = [open_unoptimised_oracle(path), onnxruntime.InferenceSession(path)]
    # The last two differ only in elements, which decide the length of the result.
    for phonemes, slowness in [(PHONEMES[0], 1), (PHONEMES[1], 1), (PHONEMES[1], 1.5)]:
        feed = feed_of(phonemes, config["phoneme_id_map"], slowness)
        (sound,) = session.run(None, feed)
        (expected,), (optimised,) = (oracle.run(None, feed) for oracle in oracles)
        assert np.abs(expected).max() > 0.1, "the oracle is silent"
        assert sound.shape == expected.shape
        # The network magnifies rounding so much that the oracle's own two results differ by about
        # the tolerance. That is the uncertainty of the expected value.
        uncertainty = distance(optimised, expected)
        assert uncertainty < 3 * TOLERANCE
        assert distance(sound, expected) <= TOLERANCE + uncertainty
