"""MediaPipe's operators, which of LiteRT's kernels only XNNPACK has, and those of TensorFlow
Addons, which are judged by NumPy."""

import numpy as np
import pytest
from flatbuffers import flexbuffers
from numpy.lib.stride_tricks import sliding_window_view

from .graphs import Node, Subgraph, check, check_model, constant, fed, floats, result
from .schemes import RELU6, XNNPACK, assert_refused, run_alone

SAME, VALID = 1, 2


def struct(padding, strides, sizes=None, activation=0):
    pooling = [] if sizes is None else [*sizes[::-1], activation, 0, 0, 0, 0]
    return np.int32([padding, *strides[::-1], *pooling]).tobytes()


@pytest.mark.parametrize(
    ("padding", "sizes", "strides", "wanted"),
    [
        (SAME, (2, 2), (2, 2), (8, 10)),
        (SAME, (3, 3), (2, 2), (8, 10)),
        (SAME, (3, 3), (2, 2), (7, 9)),
        (SAME, (4, 5), (2, 3), (8, 15)),
        (SAME, (3, 2), (1, 1), (4, 5)),
        (VALID, (3, 4), (2, 3), (9, 16)),
    ],
)
def test_convolution_2d_transpose_bias(padding, sizes, strides, wanted):
    inputs = [fed(floats(2, 4, 5, 3)), constant(floats(6, *sizes, 3)), constant(floats(6))]
    outputs = [result(shape=(2, *wanted, 6))]
    check("Convolution2DTransposeBias", inputs, outputs, struct(padding, strides), kernels=XNNPACK)


def test_convolution_2d_transpose_bias_of_a_resized_input():
    inputs = [fed(floats(1, 4, 5, 3)), constant(floats(6, 3, 3, 3)), constant(floats(6))]
    node = (
        "Convolution2DTransposeBias",
        inputs,
        [result(shape=(1, 8, 10, 6))],
        struct(SAME, (2, 2)),
    )
    expected = check(*node, kernels=XNNPACK)
    inputs[0].shape, node[2][0].shape = (1, 2, 2, 3), (1, 4, 4, 6)
    inputs[0].fields["shapeSignature"] = [1, -1, -1, 3]
    np.testing.assert_array_equal(run_alone(*node), expected)


@pytest.mark.parametrize("has_ties", [False, True])
@pytest.mark.parametrize(
    ("padding", "shape", "sizes"),
    [
        (SAME, (8, 6), (2, 2)),
        (SAME, (7, 5), (2, 2)),
        (VALID, (9, 8), (3, 2)),
        (VALID, (8, 12), (4, 4)),
    ],
)
def test_max_pooling_with_argmax_and_unpooling(has_ties, padding, shape, sizes):
    """The places mean something only to the unpooling, so they are judged through that."""
    picture = floats(2, *shape, 5)
    x = fed(np.round(picture) if has_ties else picture)
    small = -(-np.array(shape) // sizes)
    maxima, places = (result(shape=(2, *small, 5)) for _ in range(2))
    values = fed(floats(2, *small, 5))
    spread = result(shape=(2, *small * sizes, 5))
    nodes = [
        Node("MaxPoolingWithArgmax2D", [x], [maxima, places], struct(padding, sizes, sizes)),
        Node("MaxUnpooling2D", [values, places], [spread], struct(VALID, sizes, sizes)),
    ]
    check_model(Subgraph(nodes, [maxima, spread]), kernels=XNNPACK)


def windows_of(x, sizes, strides):
    """[batch, height, width, channels, taps]."""
    windows = sliding_window_view(x, sizes, (1, 2))[:, :: strides[0], :: strides[1]]
    return windows.reshape(*windows.shape[:4], -1)


def test_max_pooling_with_argmax_in_windows_that_overlap():
    x = floats(2, 7, 8, 3) * 4
    table = struct(VALID, (1, 2), (2, 3), RELU6)
    maxima, places = run_alone("MaxPoolingWithArgmax2D", [fed(x)], [result(), result()], table)
    windows = windows_of(x, (2, 3), (1, 2))
    np.testing.assert_array_equal(maxima, windows.max(-1).clip(0, 6))
    np.testing.assert_array_equal(places, windows.argmax(-1))


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("includes_batch", [False, True])
def test_max_pool_with_argmax(padding, includes_batch):
    x = np.round(floats(2, 7, 8, 3))
    settings = {"ksize": [1, 3, 2, 1], "strides": [1, 2, 1, 1], "padding": padding}
    table = bytes(flexbuffers.Dumps(settings | {"include_batch_in_index": includes_batch}))
    maxima, indices = run_alone("MaxPoolWithArgmax", [fed(x)], [result(), result(np.int32)], table)

    pads = [(0, 0), (1, 1), (0, 1), (0, 0)] if padding == "SAME" else 0
    windows = windows_of(np.pad(x, pads, constant_values=-np.inf), (3, 2), (2, 1))
    flat = np.arange(x.size).reshape(x.shape) % (x.size if includes_batch else x[0].size)
    places = windows.argmax(-1, keepdims=True)
    expected = np.take_along_axis(windows_of(np.pad(flat, pads), (3, 2), (2, 1)), places, -1)
    np.testing.assert_array_equal(maxima, windows.max(-1))
    np.testing.assert_array_equal(indices, expected[..., 0])


@pytest.mark.parametrize(("padding", "wanted"), [(SAME, (2, 6, 8, 2)), (VALID, (2, 7, 8, 2))])
def test_max_unpooling_at_indices(padding, wanted):
    x = floats(2, 3, 4, 2)
    expected = np.zeros(wanted, np.float32).reshape(2, -1)
    indices = np.random.default_rng(0).permutation(expected.shape[1])[: x.size].reshape(2, -1)
    np.put_along_axis(expected, indices, x.reshape(2, -1), 1)
    inputs = [fed(x), fed(indices.reshape(x.shape).astype(np.int32))]
    [actual] = run_alone("MaxUnpooling2D", inputs, [result()], struct(padding, (2, 2), (3, 2)))
    np.testing.assert_array_equal(actual, expected.reshape(wanted))


@pytest.mark.parametrize(
    ("message", "table"),
    [
        ("options have 0 bytes", None),
        ("options have 12 bytes", struct(SAME, (2, 2))),
        ("padding is 0", struct(0, (2, 2), (2, 2))),
        ("stride is 0", struct(SAME, (0, 2), (2, 2))),
        ("size is -2", struct(SAME, (2, 2), (2, -2))),
        ("past the limit", struct(SAME, (99, 99), (99, 99))),
    ],
)
def test_max_pooling_and_unpooling_refuse_options(message, table):
    x = fed(floats(1, 4, 4, 2))
    assert_refused(message, "MaxPoolingWithArgmax2D", [x], table, [result(), result()])
    assert_refused(message, "MaxUnpooling2D", [x, x], table)


@pytest.mark.parametrize(
    ("message", "indices", "strides"),
    [
        ("indices have the shape", floats(1, 4, 3, 2), (2, 2)),
        ("stride that differs", floats(1, 4, 4, 2), (1, 2)),
        ("index", np.full((1, 4, 4, 2), 999, np.int32), (2, 2)),
    ],
)
def test_max_unpooling_refuses(message, indices, strides):
    inputs = [fed(floats(1, 4, 4, 2)), fed(indices)]
    assert_refused(message, "MaxUnpooling2D", inputs, struct(SAME, strides, (2, 2)))
