"""Models that other people published, from the folder that LICHEN_TEST_MODELS names.

They come from many exporters, so they show whether any operator in real use is on a slow path.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from bench.agreement import CheckError
from bench.suite import Arithmetic, Case, Feeds, Tensor

FOLDER = os.environ.get("LICHEN_TEST_MODELS")

Random = np.random.Generator


@dataclass(frozen=True)
class Drawn:
    """Inputs that a function draws."""

    draw: Callable[[Random], Feeds]

    def feeds(self, seed: int, batch: int = 1) -> Feeds:
        return self.draw(np.random.default_rng(seed))


def uniform(random: Random, *shape: int, high: float = 1) -> Tensor:
    return random.uniform(0, high, shape).astype(np.float32)


def page(random: Random, height: int, width: int) -> Tensor:
    """Numbers on white, from -1 to 1. A text detector finds nothing in noise."""
    picture = Image.new("RGB", (width, height), "white")
    draw = ImageDraw.Draw(picture)
    for top in range(4, height - 30, 48):
        place = (int(random.integers(width // 3)), top)
        draw.text(place, str(random.integers(10**9)), fill="black", font_size=32)
    pixels = np.asarray(picture, np.float32).transpose(2, 0, 1)[np.newaxis]
    return np.ascontiguousarray(pixels / np.float32(127.5) - 1)


def patches(random: Random, size: int, high: float) -> Tensor:
    """Squares of colour, channels last. A classifier takes all noise for the same thing."""
    return uniform(random, 1, 4, 4, 3, high=high).repeat(size // 4, 1).repeat(size // 4, 2)


def waves(random: Random, *shape: int) -> Tensor:
    """From 0 to 1, and changing slowly along each axis, as pictures and spectra do."""
    places = np.moveaxis(np.indices(shape), 0, -1) / shape
    ripples = [np.sin(places @ random.uniform(-9, 9, len(shape)) + phase) for phase in range(5)]
    levels: Tensor = 0.5 + np.sum(ripples, axis=0) / 8 + random.normal(0, 0.01, shape)
    return levels.clip(0, 1).astype(np.float32)


def codes(fractions: Tensor, dtype: type[np.integer]) -> Tensor:
    """Spreads values from 0 to 1 over the whole range of an integer type."""
    limits = np.iinfo(dtype)
    levels: Tensor = np.round(limits.min + fractions * (limits.max - limits.min))
    return levels.astype(dtype)


def digit(random: Random) -> Tensor:
    """White on black, from 0 to 1."""
    picture = Image.new("L", (28, 28))
    ImageDraw.Draw(picture).text((7, 0), str(random.integers(10)), fill="white", font_size=24)
    return np.asarray(picture, np.float32)[np.newaxis] / np.float32(255)


def vowel(random: Random) -> Tensor:
    """36 ms of a buzz that is enough like a voice for the detector to respond."""
    phase = 2 * np.pi * random.uniform(100, 250) * np.arange(576) / 16000
    harmonics = [random.uniform(0, 0.3) / k * np.sin(k * phase) for k in range(1, 20)]
    return np.array([np.sum(harmonics, axis=0)], np.float32)


def published(model: str, title: str, draw: Callable[[Random], Feeds]) -> Case:
    return Case(model.split("/")[0], title, model, Drawn(draw))


def quantised(model: str, title: str, draw: Callable[[Random], Feeds]) -> Case:
    return Case(model, title, model, Drawn(draw), Arithmetic.QUANTISED)


def forest(model: str, title: str, name: str, highest: list[float], rows: int) -> Case:
    """Each feature is drawn from 0 to its highest value."""

    def draw(random: Random) -> Feeds:
        return {name: uniform(random, rows, len(highest)) * np.array(highest, np.float32)}

    return Case(f"{model}_{rows}", f"{title}, {rows:,} rows", model, Drawn(draw))


IRIS: list[float] = [8, 4.5, 7, 2.5]
WINE: list[float] = [15, 6, 3, 30, 160, 4, 5, 0.7, 3.6, 13, 1.7, 4, 1700]

ONNX = (
    published(
        "dtln_1",
        "DTLN, one frame",
        lambda r: {"input_2": uniform(r, 1, 1, 257), "input_3": uniform(r, 1, 2, 128, 2)},
    ),
    published(
        "silero_vad",
        "Silero VAD, one frame",
        lambda r: {"input": vowel(r), "state": uniform(r, 2, 1, 128), "sr": np.array(16000)},
    ),
    published("mnist_8", "MNIST, CNTK", lambda r: {"Input3": uniform(r, 1, 1, 28, 28, high=255)}),
    published(
        "mnist_external/mnist", "MNIST, PyTorch", lambda r: {"input": uniform(r, 1, 1, 28, 28)}
    ),
    published("ppocr_cls", "PP-OCR direction", lambda r: {"x": 2 * uniform(r, 1, 3, 48, 192) - 1}),
    replace(
        published("ppocr_v3_det", "PP-OCRv3 detector, 640x480", lambda r: {"x": page(r, 480, 640)}),
        arithmetic=Arithmetic.DELICATE_FLOAT,
    ),
    published(
        "yunet_n_dynamic",
        "YuNet, 640x480",
        lambda r: {"input": uniform(r, 1, 3, 480, 640, high=255)},
    ),
    published(
        "super_resolution_10", "Super-resolution", lambda r: {"input": uniform(r, 1, 1, 224, 224)}
    ),
    published(
        "unet2d_nuclei",
        "Nuclei U-Net, 512x512",
        lambda r: {"input.1": uniform(r, 1, 1, 512, 512, high=3)},
    ),
    forest("sklearn_randomforest", "Random forest", "X", IRIS, 10),
    forest("sklearn_randomforest", "Random forest", "X", IRIS, 10000),
    forest("xgboost_classifier_tree", "XGBoost", "input", WINE, 10),
    forest("xgboost_classifier_tree", "XGBoost", "input", WINE, 10000),
    quantised("cinecla_qdq", "Cinecla, QDQ", lambda r: {"images": waves(r, 1, 3, 96, 96)}),
    quantised(
        "person_qlinear", "Person detector, QOperator", lambda r: {"images": waves(r, 1, 3, 96, 96)}
    ),
    quantised(
        "mnist_convinteger", "MNIST, ConvInteger", lambda r: {"Input3": 255 * digit(r)[np.newaxis]}
    ),
)

TFLITE = (
    published(
        "blazeface_full_sparse",
        "BlazeFace, sparse float16 weights",
        lambda r: {"input_1": 2 * uniform(r, 1, 192, 192, 3) - 1},
    ),
    published(
        "hair_segmentation", "Hair segmentation", lambda r: {"input_1": uniform(r, 1, 512, 512, 4)}
    ),
    published(
        "mlperf_resnet8_f32",
        "MLPerf Tiny ResNet-8",
        lambda r: {"input_1": patches(r, 32, high=255)},
    ),
    published(
        "mnist_lstm_f32",
        "MNIST LSTM",
        lambda r: {"serving_default_fixed_input:0": digit(r)},
    ),
    published(
        "movie_review_text",
        "Movie reviews",
        lambda r: {"input_3": r.integers(0, 500, (1, 256), np.int32)},
    ),
)

QUANTISED_TFLITE = (
    quantised(
        "ssd_mobilenet_v1_uint8",
        "SSD MobileNetV1, uint8",
        lambda r: {"normalized_input_image_tensor": codes(waves(r, 1, 300, 300, 3), np.uint8)},
    ),
    quantised(
        "mobilenet_v1_025_128_uint8",
        "MobileNetV1 0.25, uint8",
        lambda r: {"input": codes(waves(r, 1, 128, 128, 3), np.uint8)},
    ),
    quantised(
        "mlperf_resnet8_int8",
        "MLPerf Tiny ResNet-8, int8",
        lambda r: {"input_1_int8": codes(patches(r, 32, high=1), np.int8)},
    ),
    quantised(
        "mnist_lstm_int8",
        "MNIST LSTM, int8",
        lambda r: {"serving_default_fixed_input:0": codes(digit(r), np.int8)},
    ),
    quantised(
        "okay_nabu_streaming",
        "Okay Nabu wake word, int8",
        lambda r: {"serving_default_input_audio:0": codes(waves(r, 1, 3, 40), np.int8)},
    ),
    quantised(
        "ds_cnn_int16x8",
        "DS-CNN, int16x8",
        lambda r: {"serving_default_input:0": codes(waves(r, 1, 490), np.int16) // 16},
    ),
    quantised(
        "mlperf_kws_dynrange",
        "MLPerf Tiny keywords, dynamic range",
        lambda r: {"input_1": 20 * waves(r, 1, 49, 10, 1) - 10},
    ),
    quantised(
        "dtln_1_dynrange",
        "DTLN, dynamic range",
        lambda r: {"input_2": uniform(r, 1, 1, 257), "input_3": uniform(r, 1, 2, 128, 2)},
    ),
)


def published_model(case: Case, file_format: str) -> Path:
    if not FOLDER:
        raise CheckError("LICHEN_TEST_MODELS does not name the folder of published models")
    return Path(FOLDER) / file_format / f"{case.model}.{file_format}"
