"""Convolutions, under every quantisation scheme."""

import numpy as np
import pytest

from .graphs import (
    LiteRT,
    Node,
    Subgraph,
    check_model,
    constant,
    fed,
    floats,
    ints,
    options,
    result,
    serialize,
)
from .schemes import (
    CLAMPS,
    RELU6,
    SAME,
    VALID,
    XNNPACK,
    assert_refused,
    check_product,
    model_of,
    operands,
    output_of,
    run_alone,
    steps_of,
)

COMMON = ["float", "uint8", "int8", "int8_channels", "int16x8", "dynamic_channels"]
# The padding, and for the height and the width the sizes, strides and dilations.
WINDOWS = [
    (SAME, (3, 3), (1, 1), (1, 1)),
    (SAME, (2, 4), (2, 3), (1, 1)),
    (SAME, (3, 2), (1, 1), (2, 3)),
    (SAME, (11, 12), (1, 2), (1, 1)),
    (SAME, (1, 1), (3, 2), (1, 1)),
    (VALID, (3, 2), (2, 1), (1, 1)),
    (VALID, (2, 3), (1, 2), (3, 2)),
]


def window_options(table, padding=SAME, strides=(1, 1), dilations=(1, 1), **others):
    return options(
        table,
        padding=padding,
        strideH=strides[0],
        strideW=strides[1],
        dilationHFactor=dilations[0],
        dilationWFactor=dilations[1],
        **others,
    )


def conv_options(*arguments, **others):
    return window_options("Conv2DOptions", *arguments, **others)


@pytest.mark.parametrize("scheme", [*COMMON, "int8x4", "int16x8_bias32", "int16x4", "dynamic"])
@pytest.mark.parametrize(("padding", "sizes", "strides", "dilations"), WINDOWS)
def test_conv_2d(scheme, padding, sizes, strides, dilations):
    inputs = operands(scheme, (2, 9, 10, 5), (6, *sizes, 5))
    check_product("CONV_2D", scheme, inputs, conv_options(padding, strides, dilations))


@pytest.mark.parametrize("scheme", COMMON)
@pytest.mark.parametrize("activation", CLAMPS)
def test_conv_2d_in_groups_with_activation(scheme, activation):
    inputs = operands(scheme, (2, 6, 5, 12), (9, 3, 3, 4))
    check_product("CONV_2D", scheme, inputs, conv_options(fusedActivationFunction=activation))


@pytest.mark.parametrize("scheme", ["uint8", "int8", "int8_channels"])
@pytest.mark.parametrize("channels", [8, 300])
def test_conv_2d_rounds_as_xnnpack_does(scheme, channels):
    inputs = operands(scheme, (1, 20, 20, channels), (32, 3, 3, channels))
    outputs = [output_of(scheme, (1, 20, 20, 32))]
    node = ("CONV_2D", inputs, outputs, conv_options(fusedActivationFunction=RELU6))
    content, arrays = model_of(*node)
    np.testing.assert_array_equal(run_alone(*node), LiteRT(content, XNNPACK).run(*arrays))


def test_conv_2d_of_16_bits_rounds_as_litert_does():
    inputs = operands("int16x8", (1, 12, 12, 80), (16, 3, 3, 80))
    node = ("CONV_2D", inputs, [output_of("int16x8")], conv_options())
    content, arrays = model_of(*node)
    np.testing.assert_array_equal(run_alone(*node), LiteRT(content).run(*arrays))


@pytest.mark.parametrize("scheme", ["float", "int8"])
@pytest.mark.parametrize("shape", [(0, 4, 4, 3), (1, 2, 4, 3)])
def test_conv_2d_with_empty_result(scheme, shape):
    inputs = operands(scheme, shape, (2, 3, 3, 3))
    assert check_product("CONV_2D", scheme, inputs, conv_options(VALID)).size == 0


def test_conv_2d_with_fed_weights():
    inputs = [fed(floats(1, 5, 5, 3)), fed(floats(4, 2, 2, 3)), fed(floats(4))]
    check_product("CONV_2D", "float", inputs, conv_options(), calls=2)


@pytest.mark.parametrize("scheme", [*COMMON, "int8x4"])
@pytest.mark.parametrize("multiplier", [1, 3])
@pytest.mark.parametrize(("padding", "sizes", "strides", "dilations"), WINDOWS)
def test_depthwise_conv_2d(scheme, multiplier, padding, sizes, strides, dilations):
    inputs = operands(scheme, (2, 9, 10, 5), (1, *sizes, 5 * multiplier), axis=3)
    table = window_options(
        "DepthwiseConv2DOptions",
        padding,
        strides,
        dilations,
        depthMultiplier=multiplier,
        fusedActivationFunction=RELU6 if multiplier == 1 else 0,
    )
    check_product("DEPTHWISE_CONV_2D", scheme, inputs, table)


@pytest.mark.parametrize("scheme", COMMON)
@pytest.mark.parametrize("has_bias", [False, True])
@pytest.mark.parametrize(
    ("padding", "sizes", "strides", "wanted"),
    [
        (SAME, (3, 3), (2, 2), (8, 10)),
        (SAME, (3, 4), (2, 3), (7, 13)),
        (SAME, (2, 5), (1, 1), (4, 5)),
        (SAME, (1, 2), (3, 3), (12, 15)),
        (VALID, (3, 2), (2, 2), (9, 10)),
        (VALID, (3, 3), (2, 3), (10, 17)),
    ],
)
def test_transpose_conv(scheme, has_bias, padding, sizes, strides, wanted):
    x, weights, bias = operands(scheme, (2, 4, 5, 3), (6, *sizes, 3))
    table = options(
        "TransposeConvOptions",
        padding=padding,
        strideH=strides[0],
        strideW=strides[1],
        fusedActivationFunction=RELU6 if has_bias else 0,
    )
    inputs = [ints(2, *wanted, 6), weights, x, *[bias] * has_bias]
    check_product("TRANSPOSE_CONV", scheme, inputs, table)


def test_transpose_conv_with_a_huge_stride():
    """Only the first pixel reaches the output."""
    x, weights = floats(1, 4, 4, 3), floats(2, 3, 3, 3)
    table = options("TransposeConvOptions", strideH=2**30, strideW=2**30)
    inputs = [ints(1, 8, 8, 2), constant(weights), fed(x)]
    [actual] = run_alone("TRANSPOSE_CONV", inputs, [result()], table)
    expected = np.zeros((1, 8, 8, 2))
    expected[0, :3, :3] = np.einsum("ohwi,i->hwo", weights, x[0, 0, 0])
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def volume_options(padding, strides, dilations):
    return window_options(
        "Conv3DOptions",
        padding,
        strides[1:],
        dilations[1:],
        strideD=strides[0],
        dilationDFactor=dilations[0],
        fusedActivationFunction=RELU6,
    )


VOLUMES = [((1, 1, 1), (1, 1, 1)), ((2, 1, 3), (1, 1, 1)), ((1, 2, 1), (3, 1, 2))]


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(("strides", "dilations"), VOLUMES)
def test_conv_3d(padding, strides, dilations):
    inputs = operands("float", (2, 6, 7, 8, 3), (2, 3, 4, 3, 5), axis=4)
    check_product("CONV_3D", "float", inputs, volume_options(padding, strides, dilations))


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(("strides", "dilations"), VOLUMES)
def test_conv_3d_transpose(padding, strides, dilations):
    wanted, sizes = np.array([6, 7, 9]), np.array([2, 3, 4])
    starts = wanted if padding == SAME else wanted - (sizes - 1) * dilations
    x, weights, bias = operands("float", (2, *-(-starts // strides), 3), (*sizes, 5, 3), axis=3)
    inputs = [ints(2, *wanted, 5), weights, x, bias]
    check_product("CONV_3D_TRANSPOSE", "float", inputs, volume_options(padding, strides, dilations))


@pytest.mark.parametrize(
    ("message", "table"),
    [
        ("stride is 0", conv_options(SAME, (0, 1))),
        ("stride is -2", conv_options(VALID, (1, -2))),
        ("dilation is 0", conv_options(SAME, (1, 1), (0, 1))),
        ("dilation is 2147483647", conv_options(SAME, (1, 1), (1, 2**31 - 1))),
        ("padding is 7", conv_options(7)),
        ("activation is 9", conv_options(fusedActivationFunction=9)),
        ("stride is 0", None),
    ],
)
def test_conv_2d_refuses_options(message, table):
    assert_refused(message, "CONV_2D", operands("float", (1, 4, 4, 3), (2, 3, 3, 3)), table)


@pytest.mark.parametrize(
    ("message", "shapes"),
    [
        ("the input has", [(4, 4, 3), (2, 3, 3, 3), (2,)]),
        ("the weight tensor has", [(1, 4, 4, 3), (2, 3, 3), (2,)]),
        ("multiple of 2", [(1, 4, 4, 3), (2, 3, 3, 2), (2,)]),
        ("groups do not divide", [(1, 4, 4, 3), (2, 3, 3, 1), (2,)]),
        ("size is 0", [(1, 4, 4, 3), (2, 0, 3, 3), (2,)]),
        ("expected 2 floats", [(1, 4, 4, 3), (2, 3, 3, 3), (3,)]),
    ],
)
def test_conv_2d_refuses_shapes(message, shapes):
    assert_refused(message, "CONV_2D", [fed(floats(*shape)) for shape in shapes], conv_options())


def test_conv_2d_refuses_scales_of_another_axis():
    x, weights, bias = operands("int8_channels", (1, 4, 4, 3), (3, 2, 2, 3))
    weights.axis = 3
    inputs = [x, weights, bias]
    assert_refused("each output channel", "CONV_2D", inputs, conv_options(), [output_of("int8")])


@pytest.mark.parametrize(
    ("message", "wanted", "stride"),
    [
        ("expected 4", (8, 8, 2), 2),
        ("negative", (1, -8, 8, 2), 2),
        ("expected 2 channels", (1, 8, 8, 3), 2),
        ("stride is 0", (1, 8, 8, 2), 0),
        ("elements|limit", (1, 2**31 - 1, 2**31 - 1, 2), 2),
    ],
)
def test_transpose_conv_refuses(message, wanted, stride):
    inputs = [ints(*wanted), constant(floats(2, 3, 3, 3)), fed(floats(1, 4, 4, 3))]
    table = options("TransposeConvOptions", strideH=stride, strideW=stride)
    assert_refused(message, "TRANSPOSE_CONV", inputs, table)


@pytest.mark.parametrize("stored", [np.float32, np.float16])
@pytest.mark.parametrize(
    ("name", "table", "shape"),
    [
        ("CONV_2D", "Conv2DOptions", (16, 3, 3, 16)),
        ("DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions", (1, 3, 3, 16)),
    ],
)
def test_convolution_is_one_step(stored, name, table, shape):
    """No run converts its weights, rearranges a picture, or adds the bias in a pass of its own."""
    x, y = fed(floats(1, 9, 9, 16)), result()
    parameters = [constant(floats(*shape).astype(stored)), constant(floats(16).astype(stored))]
    nodes = []
    if stored == np.float16:
        nodes = [Node("DEQUANTIZE", [parameter], [result()]) for parameter in parameters]
        parameters = [node.outputs[0] for node in nodes]
    table = window_options(table, depthMultiplier=1) if shape[0] == 1 else window_options(table)
    table.fusedActivationFunction = RELU6
    subgraph = Subgraph([*nodes, Node(name, [x, *parameters], [y], table)], [y])
    check_model(subgraph)
    assert len(steps_of(serialize(subgraph), [x.data])) == 1
