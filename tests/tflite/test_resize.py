"""Resizing pictures."""

import numpy as np
import pytest

from .graphs import check, fed, floats, ints, options, result
from .schemes import XNNPACK, activations, assert_refused

SIZES = [(14, 18), (3, 4), (7, 20), (1, 1), (31, 2), (7, 9)]
MODES = [{}, {"alignCorners": True}, {"halfPixelCenters": True}]


@pytest.mark.parametrize("dtype", [np.float32, np.int16])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", MODES)
def test_resize_bilinear(dtype, size, mode):
    inputs = [activations(dtype, 2, 7, 9, 3), ints(*size)]
    check("RESIZE_BILINEAR", inputs, options=options("ResizeBilinearOptions", **mode))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", MODES)
def test_resize_bilinear_of_8_bits(dtype, size, mode):
    x = activations(dtype, 2, 7, 9, 3)
    output = result(dtype, (2, *size, 3), scale=x.scale, zero_point=x.zero_point)
    table = options("ResizeBilinearOptions", **mode)
    check("RESIZE_BILINEAR", [x, ints(*size)], [output], table, kernels=XNNPACK)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int8, np.int16])
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("mode", [*MODES, MODES[1] | MODES[2]])
def test_resize_nearest_neighbor(dtype, size, mode):
    inputs = [activations(dtype, 2, 7, 9, 3), ints(*size)]
    table = options("ResizeNearestNeighborOptions", **mode)
    check("RESIZE_NEAREST_NEIGHBOR", inputs, options=table)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("RESIZE_BILINEAR", "ResizeBilinearOptions"),
        ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions"),
    ],
)
def test_resize_to_a_size_that_is_fed(name, table):
    inputs = [fed(floats(1, 4, 5, 2)), fed(np.int32([6, 11]))]
    check(name, inputs, options=options(table), calls=2)


@pytest.mark.parametrize("name", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
@pytest.mark.parametrize(
    ("message", "shape", "size"),
    [
        ("from 5 to 0", (1, 4, 5, 2), (3, 0)),
        ("from 4 to -3", (1, 4, 5, 2), (-3, 2)),
        ("to 2147483647", (1, 4, 5, 2), (2**31 - 1, 2)),
        ("from 0 to 3", (1, 0, 5, 2), (3, 3)),
        ("a height and a width", (1, 4, 5, 2), (3,)),
        ("the input has", (4, 5), (3, 3)),
    ],
)
def test_resize_refuses(name, message, shape, size):
    assert_refused(message, name, [fed(floats(*shape)), ints(*size)], None)


def test_resize_bilinear_refuses_both_modes():
    table = options("ResizeBilinearOptions", **MODES[1], **MODES[2])
    assert_refused("both set", "RESIZE_BILINEAR", [fed(floats(1, 2, 2, 1)), ints(3, 3)], table)
