"""Pooling."""

import numpy as np
import pytest

from .graphs import LiteRT, check, fed, floats, options, result
from .schemes import CLAMPS, SAME, VALID, activations, assert_refused, model_of, run_alone

WINDOWS = [
    (SAME, (3, 3), (1, 1)),
    (SAME, (2, 4), (2, 3)),
    (SAME, (12, 15), (2, 1)),
    (SAME, (1, 1), (2, 3)),
    (VALID, (2, 2), (2, 2)),
    (VALID, (3, 2), (1, 4)),
    (VALID, (9, 10), (9, 10)),
    (VALID, (10, 2), (1, 1)),
]


def pool_options(padding, sizes, strides, activation=0):
    return options(
        "Pool2DOptions",
        padding=padding,
        filterHeight=sizes[0],
        filterWidth=sizes[1],
        strideH=strides[0],
        strideW=strides[1],
        fusedActivationFunction=activation,
    )


@pytest.mark.parametrize("name", ["AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"])
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("activation", CLAMPS)
def test_pool_floats(name, window, activation):
    check(name, [fed(floats(2, 9, 10, 5) * 4)], options=pool_options(*window, activation))


@pytest.mark.parametrize("name", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16])
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("activation", CLAMPS[::2])
def test_pool_codes_exactly(name, dtype, window, activation):
    x = activations(dtype, 2, 9, 10, 5)
    output = result(dtype, scale=x.scale, zero_point=x.zero_point)
    node = (name, [x], [output], pool_options(*window, activation))
    content, arrays = model_of(*node)
    np.testing.assert_array_equal(run_alone(*node), LiteRT(content).run(*arrays), strict=True)


@pytest.mark.parametrize(
    ("name", "reduce"), [("AVERAGE_POOL_2D", np.mean), ("MAX_POOL_2D", np.max)]
)
def test_pool_with_a_huge_window(name, reduce):
    x = floats(1, 3, 4, 2)
    [y] = run_alone(name, [fed(x)], [result()], pool_options(SAME, (2**30, 2**30), (1, 1)))
    np.testing.assert_allclose(y, np.broadcast_to(reduce(x, (1, 2)), x.shape), rtol=1e-5)


@pytest.mark.parametrize(
    ("message", "shape", "window"),
    [
        ("stride is 0", (1, 4, 4, 2), (SAME, (2, 2), (0, 1))),
        ("size is -1", (1, 4, 4, 2), (VALID, (2, -1), (1, 1))),
        ("size is 2147483647", (1, 4, 4, 2), (SAME, (2**31 - 1, 1), (1, 1))),
        ("expected 4", (4, 4, 2), (SAME, (2, 2), (1, 1))),
    ],
)
def test_pool_refuses(message, shape, window):
    assert_refused(message, "MAX_POOL_2D", [fed(floats(*shape))], pool_options(*window))


@pytest.mark.parametrize("radius", [0, 2, 20])
@pytest.mark.parametrize("beta", [0.5, 0.75, 1])
def test_local_response_normalization(radius, beta):
    table = options(
        "LocalResponseNormalizationOptions", radius=radius, bias=2, alpha=0.3, beta=beta
    )
    check("LOCAL_RESPONSE_NORMALIZATION", [fed(floats(2, 3, 4, 9))], options=table)


def test_local_response_normalization_refuses_a_negative_radius():
    table = options("LocalResponseNormalizationOptions", radius=-1)
    assert_refused("radius is -1", "LOCAL_RESPONSE_NORMALIZATION", [fed(floats(1, 2, 2, 3))], table)
