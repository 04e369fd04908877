"""Fourier transforms against NumPy, and their windows and filters against ONNX Runtime."""

from itertools import product

import lichen
import numpy as np
import pytest

from .graphs import assert_agrees, assert_close, floats, one_operator, open_model

N = np.int64


def run(name, opset, inputs, **attributes):
    proto, feed = one_operator(name, opset, inputs, **attributes)
    return open_model(proto).run(None, feed)


def parts(numbers):
    return np.stack([numbers.real, numbers.imag], -1)


@pytest.mark.parametrize("length", [*range(1, 40), 74, 400, 512, 961, 1009, 2310, 100_003])
def test_dft_of_every_kind_of_length(length):
    x = floats(2, length, 2).astype(np.float64)
    signal = x[..., 0] + 1j * x[..., 1]
    assert_close(run("DFT", 20, [x]), [parts(np.fft.fft(signal))], 1e-13)
    assert_close(run("DFT", 20, [x], inverse=1), [parts(np.fft.ifft(signal))], 1e-13)


@pytest.mark.parametrize(("axis", "length"), list(product([0, 1, 2], [3, 6, 37])))
def test_one_sided_dft_cut_or_padded(axis, length):
    x = floats(4, 6, 5, 2)
    spectrum = np.fft.rfft(x[..., 0], length, axis)
    assert_close(run("DFT", 17, [x[..., :1], N(length)], axis=axis, onesided=1), [parts(spectrum)])
    signal = np.fft.irfft(x[..., 0] + 1j * x[..., 1], length, axis)
    results = run("DFT", 20, [x, N(length), N(axis - 4)], onesided=1, inverse=1)
    assert_close(results, [signal[..., None]])


@pytest.mark.parametrize(("length", "step"), [(16, 5), (16, 16), (8, 11), (64, 100), (1, 1)])
def test_stft(length, step):
    window = floats(length)
    for x, one_sided in [(floats(2, 64, 1), 1), (floats(1, 64, 1), 0), (floats(1, 64, 2), 0)]:
        for rest in [[window], [None, N(length)], [window, N(length)]]:
            signal = x[..., 0] + 1j * x[..., 1:].sum(-1)
            frames = np.lib.stride_tricks.sliding_window_view(signal, length, 1)[:, ::step]
            spectra = np.fft.fft(frames if rest[0] is None else frames * window)
            expected = parts(spectra[..., : length // 2 + 1] if one_sided else spectra)
            assert_close(run("STFT", 17, [x, N(step), *rest], onesided=one_sided), [expected])


def test_stft_of_a_signal_without_its_last_axis():
    assert_agrees(*one_operator("STFT", 17, [floats(2, 100), N(7), floats(32), N(32)]))


@pytest.mark.parametrize("name", ["HannWindow", "HammingWindow", "BlackmanWindow"])
def test_windows(name):
    for size, periodic, to in product([3, 8, 400], [0, 1], [1, 11]):
        assert_agrees(*one_operator(name, 17, [N(size)], periodic=periodic, output_datatype=to))


@pytest.mark.parametrize(
    ("bands", "length", "rate", "low", "high"),
    [(80, 400, 16000, 0, 8000), (40, 1024, 22050, 20, 7600), (64, 33, 8000, 300, 3400)],
)
def test_mel_weight_matrix(bands, length, rate, low, high):
    inputs = [N(bands), N(length), N(rate), np.float32(low), np.float32(high)]
    assert_agrees(*one_operator("MelWeightMatrix", 17, inputs))


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("DFT", [floats(2, 4, 3)], "last axis"),
        ("DFT", [floats(2, 4, 2), None, N(-1)], "last axis"),
        ("DFT", [floats(2, 4, 1), N(0)], "length 0"),
        ("DFT", [floats(2, 4, 1), N(2**40)], "2\\^26"),
        ("STFT", [floats(1, 9, 1), N(0)], "frame_step"),
        ("STFT", [floats(1, 9, 1), N(1), floats(10)], "10 samples"),
        ("STFT", [floats(1, 9, 1), N(1), floats(4), N(5)], "window"),
        ("HannWindow", [N(-1)], "size"),
        ("MelWeightMatrix", [N(8), N(16), N(8000), np.float32(0), np.float32(9e9)], "upper edge"),
        ("MelWeightMatrix", [N(8), N(16), N(8000), np.float32("nan"), np.float32(9)], "lower edge"),
    ],
)
def test_bad_input_names_the_node(name, inputs, message):
    with pytest.raises(lichen.Error, match=f"subject.*{message}"):
        run(name, 20, inputs)
