"""Silero's voice detector, which branches on the sample rate and feeds its state back."""

import lichen
import numpy as np
import onnxruntime
from scipy import signal

from bench.agreement import require_agreement

# The first three formants of five vowels, in hertz.
VOWELS = [
    (730, 1090, 2440),
    (270, 2290, 3010),
    (570, 840, 2410),
    (530, 1840, 2480),
    (300, 870, 2240),
]


def syllable(formants, rate):
    """A pulse train of falling pitch, through resonances that glide from a b to the vowel."""
    time = np.arange(rate // 4) / rate
    pitch = 140 - 160 * time
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    glide = 1 - np.exp(-time / 0.03)
    sound = np.zeros_like(time)
    for harmonic in range(1, 26):
        frequency = harmonic * pitch
        gain = 1 / harmonic
        for start, end in zip((250, 900, 2200), formants, strict=True):
            centre = start + (end - start) * glide
            gain = gain * centre**2 / (centre**2 - frequency**2 + 90j * frequency)
        sound += (gain * np.exp(1j * harmonic * phase)).real
    return 0.3 * sound / np.abs(sound).max() * signal.windows.tukey(len(time), 0.3)


def speech(rate):
    pause = np.zeros(rate)
    phrase = [syllable(formants, rate) for formants in VOWELS]
    sound = np.concatenate([pause, *phrase, pause, *reversed(phrase), pause])
    return (sound + np.random.default_rng(0).normal(0, 0.002, len(sound))).astype(np.float32)


def stream(session, rate):
    """Feeds 32 ms at a time, after 4 ms of context. Returns all probabilities and states."""
    sound = speech(rate)
    step, context = rate * 32 // 1000, rate * 4 // 1000
    state = np.zeros((2, 1, 128), np.float32)
    probabilities, states = [], []
    for start in range(context, len(sound) - step, step):
        window = sound[np.newaxis, start - context : start + step]
        feeds = {"input": window, "state": state, "sr": np.array(rate, np.int64)}
        probability, state = session.run(None, feeds)
        probabilities.append(probability)
        states.append(state)
    return np.array(probabilities), np.array(states)


def test_streams_agree_at_both_rates(published_models):
    path = str(published_models / "onnx" / "silero_vad.onnx")
    session, oracle = lichen.InferenceSession(path), onnxruntime.InferenceSession(path)
    for rate in (16000, 8000, 16000):
        expected_probabilities, expected_states = stream(oracle, rate)
        assert expected_probabilities.min() < 0.1, "the oracle hears no pause"
        assert expected_probabilities.max() > 0.9, "the oracle hears no speech"

        probabilities, states = stream(session, rate)
        require_agreement(f"probabilities at {rate} Hz", probabilities, expected_probabilities)
        require_agreement(f"states at {rate} Hz", states, expected_states)
