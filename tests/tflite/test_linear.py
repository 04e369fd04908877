"""Products of matrices, under every quantisation scheme."""

import numpy as np
import pytest

from .graphs import (
    Node,
    Subgraph,
    check,
    check_model,
    codes,
    constant,
    fed,
    floats,
    options,
    result,
)
from .schemes import (
    CLAMPS,
    REFERENCE,
    SCHEMES,
    activations,
    assert_refused,
    blockwise_model,
    check_file,
    check_product,
    model_of,
    operands,
    output_of,
    run_alone,
    weights_of,
)


def dense_options(**fields):
    return options("FullyConnectedOptions", **fields)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("has_bias", [False, True])
@pytest.mark.parametrize("depth", [24, 1300])
def test_fully_connected(scheme, has_bias, depth):
    x, weights, bias = operands(scheme, (5, depth), (19, depth))
    inputs = [x, weights, bias if has_bias else None]
    check_product("FULLY_CONNECTED", scheme, inputs, dense_options())


@pytest.mark.parametrize("scheme", ["float", "int8", "int16x8", "dynamic"])
@pytest.mark.parametrize("activation", CLAMPS)
@pytest.mark.parametrize(
    ("shape", "keeps"),
    [((2, 3, 12), True), ((12,), True), ((2, 3, 12), False), ((2, 6, 4), False)],
)
def test_fully_connected_shapes(scheme, activation, shape, keeps):
    table = dense_options(keepNumDims=keeps, fusedActivationFunction=activation)
    check_product("FULLY_CONNECTED", scheme, operands(scheme, shape, (40, 12)), table)


@pytest.mark.parametrize("scheme", ["dynamic", "dynamic_channels", "dynamic4"])
@pytest.mark.parametrize("is_asymmetric", [False, True])
def test_fully_connected_quantises_each_row(scheme, is_asymmetric):
    """The results agree as closely as floats do, and far more closely than a step."""
    x, weights, bias = operands(scheme, (4, 64), (32, 64))
    x.data[1] = 0
    x.data[2] = np.abs(x.data[2]) * 9
    table = dense_options(asymmetricQuantizeInputs=is_asymmetric)
    check("FULLY_CONNECTED", [x, weights, bias], [result()], table, kernels=REFERENCE)


@pytest.mark.parametrize("block", [32, 128])
def test_fully_connected_with_a_scale_for_each_block(block):
    weights = constant(codes(np.int8, 12, 128) >> 4, "int4")
    inputs = [fed(floats(3, 128)), weights, constant(floats(12))]
    check_file(*blockwise_model("FULLY_CONNECTED", inputs, weights, block, dense_options()))


@pytest.mark.parametrize("scheme", ["int16x8", "int16x16"])
def test_fully_connected_of_16_bits_rounds_as_litert_does(scheme):
    inputs = operands(scheme, (200, 64), (16, 64))
    check_file(*model_of("FULLY_CONNECTED", inputs, [output_of(scheme)], dense_options()))


def test_fully_connected_with_signed_weights_declared_as_uint8():
    x, weights, bias = operands("dynamic", (3, 32), (8, 32))
    weights = constant(weights.data.view(np.uint8), scale=weights.scale)
    check_product("FULLY_CONNECTED", "dynamic", [x, weights, bias], dense_options())


@pytest.mark.parametrize("scheme", ["float", "int8"])
def test_fully_connected_of_no_rows(scheme):
    check_product("FULLY_CONNECTED", scheme, operands(scheme, (0, 8), (4, 8)), dense_options())


@pytest.mark.parametrize("rows", [1, 4])
def test_fully_connected_with_shuffled_weights(rows):
    x = fed(codes(np.uint8, rows, 48), scale=1 / 128, zero_point=128)
    elements = np.maximum(codes(np.int8, 8, 48), -127).view(np.uint8)
    weights = constant(elements, scale=0.002, zero_point=128)
    bias = constant(np.arange(8, dtype=np.int32) * 900, scale=0.002 / 128)
    node = Node(
        "FULLY_CONNECTED",
        [x, weights, bias],
        [result(np.int16, scale=2**-12), result(np.uint8, (rows, 48))],
        dense_options(weightsFormat=1),
    )
    check_model(Subgraph([node], node.outputs[:1]))


@pytest.mark.parametrize("scheme", ["float", "int8", "int16x16", "dynamic"])
@pytest.mark.parametrize("adjoint_left", [False, True])
@pytest.mark.parametrize("adjoint_right", [False, True])
@pytest.mark.parametrize(("left", "right"), [((), ()), ((6,), ()), ((2, 1), (3,)), ((), (2,))])
def test_batch_matmul(scheme, adjoint_left, adjoint_right, left, right):
    x = activations(SCHEMES[scheme].activations, *left, *((20, 5) if adjoint_left else (5, 20)))
    shape = (*right, *((7, 20) if adjoint_right else (20, 7)))
    weights = weights_of(SCHEMES[scheme], shape, len(shape) - 1 - adjoint_right)
    table = options(
        "BatchMatMulOptions",
        adjX=adjoint_left,
        adjY=adjoint_right,
        asymmetricQuantizeInputs=len(left) > 0,
    )
    check_product("BATCH_MATMUL", scheme, [x, weights], table)


def test_batch_matmul_quantises_the_rows_of_several_batch_axes():
    """LiteRT mixes up the rows' scales there, so it is given the same rows along one axis."""
    x, weights, _ = operands("dynamic", (6, 5, 20), (20, 7), axis=1)
    table = options("BatchMatMulOptions")
    expected = check_product("BATCH_MATMUL", "dynamic", [x, weights], table)
    inputs = [fed(x.data.reshape(2, 3, 5, 20)), weights]
    [actual] = run_alone("BATCH_MATMUL", inputs, [result()], table)
    np.testing.assert_array_equal(actual, expected.reshape(2, 3, 5, 7))


def test_batch_matmul_with_a_scale_for_each_column():
    inputs = operands("dynamic_channels", (2, 5, 20), (20, 7), axis=1)[:2]
    check_product("BATCH_MATMUL", "dynamic_channels", inputs, options("BatchMatMulOptions"))


@pytest.mark.parametrize("output", [output_of("int8"), result(np.int32)])
def test_batch_matmul_of_two_activations(output):
    inputs = [activations(np.int8, 2, 5, 6), activations(np.int8, 2, 6, 4)]
    check("BATCH_MATMUL", inputs, [output], options("BatchMatMulOptions"))


@pytest.mark.parametrize(
    ("message", "shapes", "fields"),
    [
        ("rows of 4", [(2, 3), (5, 4)], {}),
        ("rows of 0", [(2, 0), (5, 0)], {}),
        ("inner sizes differ", [(4, 2), (5, 4)], {"keepNumDims": True}),
        ("the weight tensor has", [(2, 4), (4,)], {}),
        ("expected 5 floats", [(2, 4), (5, 4), (4,)], {}),
        ("tiles of 4 by 16", [(2, 4), (5, 4)], {"weightsFormat": 1}),
        ("format of the weights is 2", [(2, 4), (5, 4)], {"weightsFormat": 2}),
    ],
)
def test_fully_connected_refuses(message, shapes, fields):
    inputs = [fed(floats(*shape)) for shape in shapes]
    assert_refused(message, "FULLY_CONNECTED", inputs, dense_options(**fields))


def test_batch_matmul_refuses_a_vector():
    assert_refused("left operand has", "BATCH_MATMUL", [fed(floats(3)), fed(floats(3, 2))], None)
