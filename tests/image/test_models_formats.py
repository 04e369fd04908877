"""TensorFlow Lite's and Deeplearning4j's networks over tiles, and a custom operator."""

from pathlib import Path

import lichen
import numpy as np
import onnx
import pytest
from ai_edge_litert.schema_py_generated import Padding
from lichen.image import Chain, apply

from ..tflite.graphs import (
    LiteRT,
    Node,
    Subgraph,
    codes,
    constant,
    fed,
    floats,
    ints,
    options,
    result,
    serialize,
)
from .networks import assert_close, build, picture
from .scenes import on_each_device, scene

pytestmark = pytest.mark.filterwarnings("error::lichen.ImageWarning")

FIXTURES = Path(__file__).parents[1] / "dl4j" / "fixtures" / "1.0.0-M2.1"


def convolution(stride=1, padding=Padding.SAME):
    return options("Conv2DOptions", padding=padding, strideH=stride, strideW=stride)


def lite_network(height, width):
    """Down, a dilated convolution as converters write it, and up to a size that is written out."""
    x = fed(floats(1, height, width, 2))
    down, spread, dilated, gathered, up, joined, y = (result() for _ in range(7))

    def convolve(source, target, channels, table):
        weights = constant(floats(4, 3, 3, channels) / 4)
        return Node("CONV_2D", [source, weights, constant(floats(4))], [target], table)

    def margins(size):
        return constant(np.full((2, 2), size, np.int32))

    resizing = options("ResizeBilinearOptions", halfPixelCenters=True)
    nodes = [
        convolve(x, down, 2, convolution(stride=2)),
        Node("SPACE_TO_BATCH_ND", [down, ints(2, 2), margins(2)], [spread]),
        convolve(spread, dilated, 4, convolution(padding=Padding.VALID)),
        Node("BATCH_TO_SPACE_ND", [dilated, ints(2, 2), margins(0)], [gathered]),
        Node("RESIZE_BILINEAR", [gathered, ints(height, width)], [up], resizing),
        Node("CONCATENATION", [x, up], [joined], options("ConcatenationOptions", axis=3)),
        convolve(joined, y, 6, convolution()),
    ]
    return serialize(Subgraph(nodes, [y]))


@on_each_device
@pytest.mark.parametrize("tile", [None, (30, 45)])
def test_tflite_with_a_fixed_size(tile, device):
    image = picture(88, 120, 2)
    [expected] = LiteRT(lite_network(88, 120)).run(image[None])
    chain = Chain().model(lichen.InferenceSession(lite_network(48, 56)))
    assert_close(chain.run(image, tile=tile, device=device), expected[0])
    assert chain.tiling.is_exact


def quantised_network(scale, zero_point):
    x = fed(codes(np.int8, 1, 16, 16, 3), scale=scale, zero_point=zero_point)
    weights = constant(codes(np.int8, 2, 3, 3, 3), scale=2**-7)
    bias = constant(np.zeros(2, np.int32), scale=scale * 2**-7)
    y = result(np.int8, scale=scale * 8, zero_point=3)
    return serialize(Subgraph([Node("CONV_2D", [x, weights, bias], [y], convolution())], [y]))


def test_quantised_tflite():
    pixels = scene((40, 50, 3))
    model = quantised_network(1 / 255, -128)
    [expected] = LiteRT(model).run((pixels[None].astype(int) - 128).astype(np.int8))
    expected = (expected[0].astype(np.float32) - 3) * 8 / 255
    for image in pixels, pixels / np.float32(255):
        found = apply(lichen.InferenceSession(model), image, 17)
        # The two runtimes round a sum on a boundary differently.
        np.testing.assert_allclose(found, expected, 0, 8.01 / 255)
        assert np.isclose(found, expected, 0, 1e-5).mean() > 0.99

    with pytest.raises(lichen.ArgumentError, match="quantised int8, which a uint8 image does not"):
        apply(lichen.InferenceSession(quantised_network(0.02, 5)), pixels)


@pytest.mark.parametrize("name", ["channelwise", "channelwise_nhwc", "vertices_of_pictures"])
def test_dl4j_networks_give_what_dl4j_did(name):
    arrays = np.load(FIXTURES / f"{name}.npz")
    image, expected = (
        np.moveaxis(arrays[key][0], -1 if name.endswith("nhwc") else 0, -1)
        for key in ("input0", "output0")
    )
    assert_close(apply(lichen.InferenceSession(FIXTURES / f"{name}.zip"), image, 2), expected)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("conv2d", (50, 61, 3)),
        ("deconv2d_nhwc", (50, 61, 3)),
        ("pooling2d", (80, 91, 2)),
        ("resizing2d", (50, 61, 3)),
        ("conv3d_ndhwc", (13, 30, 41, 2)),
    ],
)
def test_tiles_change_nothing_in_dl4j_networks(name, shape):
    chain = Chain().model(lichen.InferenceSession(FIXTURES / f"{name}.zip"))
    image = picture(*shape)
    assert_close(chain.run(image, tile=(5, 7, 9)), chain.run(image, tile=1 << 20))


@pytest.mark.parametrize("shape", [lambda node, x: lichen.TensorType(x.dtype, x.shape), None])
def test_a_custom_operator_is_not_taken_for_local(shape):
    model = onnx.load_from_string(build(lambda net, x: net.Neg(x)))
    model.graph.node[0].domain = "example"
    model.opset_import.add(domain="example", version=1)
    settings = lichen.SessionOptions()
    settings.register_operator("example", "Neg", lambda node, x: -x, shape=shape)
    session = lichen.InferenceSession(model.SerializeToString(), settings)
    image = picture(50, 60)
    with pytest.warns(lichen.ImageWarning, match="blended"):
        assert_close(apply(session, image, 32), -image)
