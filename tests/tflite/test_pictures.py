"""Pictures for quantised inputs."""

import lichen
import numpy as np
import pytest

from .graphs import Node, Subgraph, fed, result, serialize

PIXELS = np.arange(256, dtype=np.uint8).repeat(3).reshape(16, 16, 3)
IMAGENET = {"mean": [0.485, 0.456, 0.406], "deviation": [0.229, 0.224, 0.225]}


def quantised_input(dtype, scale, zero_point):
    source = fed(np.zeros((1, 16, 16, 3), dtype), scale=scale, zero_point=zero_point)
    reals = result(shape=source.shape)
    model = serialize(Subgraph([Node("DEQUANTIZE", [source], [reals])], [reals]))
    return lichen.InferenceSession(model).get_inputs()[0]


@pytest.mark.parametrize(
    ("dtype", "scale", "zero_point", "black"),
    [
        (np.uint8, 1 / 128, 128, 0),
        (np.uint8, 1 / 255, 0, 0),
        (np.int8, 1 / 255, -128, -128),
        (np.int8, 0.0186, -14, -128),
    ],
)
def test_quantised_bytes_get_the_picture_as_it_is(dtype, scale, zero_point, black):
    tensor = lichen.picture_to_tensor(PIXELS, quantised_input(dtype, scale, zero_point))
    expected = (PIXELS[None].astype(int) + black).astype(dtype)
    np.testing.assert_array_equal(tensor, expected, strict=True)


@pytest.mark.parametrize(
    ("dtype", "scale", "zero_point", "recipe"),
    [
        (np.int8, 0.0186, -14, IMAGENET),
        (np.uint8, 1 / 128, 128, {"scale": 1 / 127.5, "mean": 1}),  # White is clipped.
        (np.uint8, 0.007, 3, {"scale": 1 / 255}),
        (np.int16, 1 / 32768, 0, {}),
    ],
)
def test_the_real_values_of_a_picture_are_quantised(dtype, scale, zero_point, recipe):
    reals = PIXELS[None] * recipe.get("scale", 1 / 255) - recipe.get("mean", 0)
    codes = np.rint(reals / recipe.get("deviation", 1) / np.float32(scale)) + zero_point
    expected = codes.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    tensor = lichen.picture_to_tensor(PIXELS, quantised_input(dtype, scale, zero_point), **recipe)
    np.testing.assert_array_equal(tensor, expected, strict=True)


def test_a_picture_that_quantising_would_mostly_clip_is_refused():
    with pytest.raises(lichen.InputError, match="from 0 to 65025, which quantising gives"):
        lichen.picture_to_tensor(PIXELS, quantised_input(np.uint8, 1 / 255, 0), scale=1)
