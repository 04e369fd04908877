"""picture_to_tensor, against NumPy and Pillow."""

import lichen
import numpy as np
import pytest
from PIL import Image

from .tiny_models import assert_same, identity, tensor_type

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def model_input(dtype, shape):
    return lichen.InferenceSession(identity(tensor_type(dtype, shape))).get_inputs()[0]


def assert_batch_of(tensor, channels_last, tolerance=1e-6):
    expected = channels_last.transpose(2, 0, 1)[None].astype(np.float32)
    np.testing.assert_allclose(tensor, expected, atol=tolerance, strict=True)


@pytest.mark.parametrize(
    "picture",
    [PIXELS, np.asfortranarray(PIXELS), Image.fromarray(PIXELS), (PIXELS * 257.0).astype(">u2")],
    ids=["array", "strided", "pillow", "deep"],
)
def test_the_default_scales_to_one(picture):
    assert_batch_of(lichen.picture_to_tensor(picture), PIXELS / 255)


def test_the_input_settles_type_and_layout():
    tensor = lichen.picture_to_tensor(PIXELS, model_input(np.uint8, ["batch", 40, 60, 3]))
    assert_same(tensor, PIXELS[None])


def test_a_grey_picture():
    tensor = lichen.picture_to_tensor(PIXELS[..., 0], model_input(np.float32, [1, 1, 40, 60]))
    assert_batch_of(tensor, PIXELS[..., :1] / 255)


@pytest.mark.parametrize("keyword", ["picture_channels", "channels"])
def test_channel_order(keyword):
    assert_batch_of(lichen.picture_to_tensor(PIXELS, **{keyword: "bgr"}), PIXELS[..., ::-1] / 255)


def test_statistics():
    tensor = lichen.picture_to_tensor(PIXELS, scale=1, mean=[10, 20, 30], deviation=128)
    assert_batch_of(tensor, (PIXELS - np.array([10, 20, 30])) / 128)


def test_cropping():
    tensor = lichen.picture_to_tensor(
        PIXELS, width=20, height=20, fit="crop", crop_fraction=0.5, layout="nhwc", scale=1
    )
    assert_same(tensor, PIXELS[None, 10:30, 20:40].astype(np.float32))


@pytest.mark.parametrize("name", ["bilinear", "bicubic", "nearest"])
def test_resamplings_are_pillows(name):
    # Pillow rounds to 8 bits after each of its two passes.
    expected = Image.fromarray(PIXELS).resize((24, 16), Image.Resampling[name.upper()])
    tensor = lichen.picture_to_tensor(PIXELS, width=24, height=16, resampling=name, scale=1)
    assert_batch_of(tensor, np.asarray(expected), tolerance=1.25)


def test_the_imagenet_preset():
    picture = np.random.default_rng(1).integers(0, 256, (256, 256, 3), np.uint8)
    expected = (picture[16:240, 16:240] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert_batch_of(lichen.picture_to_tensor(picture, preset="imagenet"), expected)


@pytest.mark.parametrize(
    ("picture", "keywords", "message"),
    [
        (PIXELS / 255, {}, "float64"),
        (PIXELS.transpose(2, 0, 1), {}, r"\(3, 40, 60\)"),
        (PIXELS[:0], {}, "height is 0"),
        (Image.fromarray(PIXELS).convert("P"), {}, "mode P"),
        (PIXELS, {"picture_channels": "rgba"}, "rgb or bgr"),
        (PIXELS, {"preset": "sepia"}, "sepia"),
        (PIXELS, {"resampling": "lanczos"}, "lanczos.*bilinear"),
        (PIXELS, {"mean": [1, 2]}, "mean has 2"),
    ],
)
def test_refusals(picture, keywords, message):
    with pytest.raises(lichen.Error, match=message):
        lichen.picture_to_tensor(picture, **keywords)
