"""Whisper transcribes synthesised speech, as it does in ONNX Runtime."""

import json
import subprocess
from itertools import islice, takewhile
from pathlib import Path

import lichen
import numpy as np
import onnxruntime
from decoding import agreed_tokens
from huggingface_hub import hf_hub_download
from scipy import signal
from scipy.io import wavfile
from tokenizers import Tokenizer

from bench.agreement import require_agreement
from bench.pretrained import exported, greedy_steps

REPOSITORY = "openai/whisper-tiny"
SENTENCE = "The weather is very nice today, and we are going to the park."
RATE = 16000
# Start of transcript, English, transcribe, no timestamps.
PROMPT = [50258, 50259, 50359, 50363]
END_OF_TEXT = 50257


def speak(folder):
    path = folder / "speech.wav"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", path, SENTENCE], check=True)
    rate, samples = wavfile.read(path)
    return signal.resample_poly(samples / 2**15, RATE, rate)


def log_mel_spectrogram(sound):
    """Whisper's input: 30 seconds, in frames of 25 ms that are 10 ms apart."""
    settings = json.loads(Path(hf_hub_download(REPOSITORY, "preprocessor_config.json")).read_text())
    padded = np.pad(np.pad(sound, (0, 30 * RATE - len(sound))), 200, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 400)[::160][:-1]
    power = np.abs(np.fft.rfft(frames * signal.get_window("hann", 400))) ** 2
    levels = np.log10(np.maximum(settings["mel_filters"] @ power.T, 1e-10))
    return (np.maximum(levels, levels.max() - 8) / 4 + 1)[np.newaxis].astype(np.float32)


def listen(runtime, features):
    encoder = runtime.InferenceSession(exported("whisper_tiny_encoder"))
    decoder = runtime.InferenceSession(exported("whisper_tiny_decoder"))
    (encoded,) = encoder.run(None, {"features": features})
    return encoded, greedy_steps(decoder, PROMPT, lambda _: {"encoded": encoded})


def test_whisper_hears_the_same_words(tmp_path):
    features = log_mel_spectrogram(speak(tmp_path))
    encoded, steps = listen(lichen, features)
    expected, expected_steps = listen(onnxruntime, features)
    require_agreement("the encoder", encoded, expected)

    tokens = takewhile(lambda token: token != END_OF_TEXT, agreed_tokens(steps, expected_steps))
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile()
    assert "we are going to the park" in tokenizer.decode(list(islice(tokens, 40)))
