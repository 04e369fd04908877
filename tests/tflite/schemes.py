"""Operands of a product under each quantisation scheme, and the check that goes with each."""

from dataclasses import dataclass

import lichen
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import OpResolverType

from .graphs import (
    LiteRT,
    Node,
    Subgraph,
    assert_close,
    check,
    codes,
    constant,
    describe,
    fed,
    floats,
    pack,
    result,
    run,
    serialize,
)

SAME, VALID = 0, 1
NONE, RELU, RELU_N1_TO_1, RELU6 = range(4)
CLAMPS = [NONE, RELU, RELU_N1_TO_1, RELU6]
REFERENCE = OpResolverType.BUILTIN_REF
XNNPACK = OpResolverType.AUTO


@dataclass(frozen=True)
class Scheme:
    activations: type
    weights: object
    bias: type
    is_per_channel: bool = False

    @property
    def is_dynamic_range(self):
        return self.activations == np.float32 and self.weights != np.float32


SCHEMES = {
    "float": Scheme(np.float32, np.float32, np.float32),
    "uint8": Scheme(np.uint8, np.uint8, np.int32),
    "int8": Scheme(np.int8, np.int8, np.int32),
    "int8_channels": Scheme(np.int8, np.int8, np.int32, True),
    "int8x4": Scheme(np.int8, "int4", np.int32, True),
    "int8x2": Scheme(np.int8, "int2", np.int32, True),
    "int16x8": Scheme(np.int16, np.int8, np.int64, True),
    "int16x8_bias32": Scheme(np.int16, np.int8, np.int32, True),
    "int16x4": Scheme(np.int16, "int4", np.int64, True),
    "int16x16": Scheme(np.int16, np.int16, np.int64),
    "dynamic": Scheme(np.float32, np.int8, np.float32),
    "dynamic_channels": Scheme(np.float32, np.int8, np.float32, True),
    "dynamic4": Scheme(np.float32, "int4", np.float32, True),
    "dynamic2": Scheme(np.float32, "int2", np.float32, True),
}
ZERO_POINTS = {np.uint8: 121, np.int8: -9, np.int16: 0}


def declaration(dtype, reach):
    """The scale and zero point with which codes span about -reach to reach."""
    if dtype == np.float32:
        return {}
    return {"scale": reach / 2 ** (np.iinfo(dtype).bits - 1), "zero_point": ZERO_POINTS[dtype]}


def activations(dtype, *shape):
    elements = floats(*shape) if dtype == np.float32 else codes(dtype, *shape)
    return fed(elements, **declaration(dtype, 1.9))


def weights_of(scheme, shape, axis):
    """Scaled so that the sums are about as large as the inputs."""
    reach = 2 / np.sqrt(np.prod(shape) / shape[axis])
    if scheme.weights == np.float32:
        return constant(floats(*shape, seed=1) * np.float32(reach))
    bits = {"int4": 4, "int2": 2, np.int16: 16}.get(scheme.weights, 8)
    scale = reach / 2 ** (bits - 1)
    if scheme.is_per_channel:
        scale *= np.linspace(0.5, 1.5, shape[axis])
    if scheme.weights == np.uint8:
        return constant(codes(np.uint8, *shape, seed=1), scale=scale, zero_point=135)
    if bits == 16:
        return constant(codes(np.int16, *shape, seed=1), scale=scale)
    elements = np.maximum(codes(np.int8, *shape, seed=1), -127) >> (8 - bits)
    return constant(elements, scheme.weights, scale=scale, axis=axis)


def operands(name, input_shape, weights_shape, axis=0):
    """An input, weights with their output channels on `axis`, and a bias."""
    scheme = SCHEMES[name]
    x = activations(scheme.activations, *input_shape)
    weights = weights_of(scheme, weights_shape, axis)
    bias = floats(weights_shape[axis], seed=2)
    if scheme.bias == np.float32:
        return [x, weights, constant(bias)]
    unit = x.scale * weights.scale
    return [x, weights, constant(np.round(bias / unit).astype(scheme.bias), scale=unit)]


def output_of(name, shape=()):
    dtype = SCHEMES[name].activations
    return result(dtype, shape, **declaration(dtype, 7.3))


def check_product(operator, scheme, inputs, options, shape=(), **peer):
    is_dynamic_range = SCHEMES[scheme].is_dynamic_range
    outputs = [output_of(scheme, shape)]
    return check(operator, inputs, outputs, options, is_dynamic_range=is_dynamic_range, **peer)[0]


def model_of(operator, inputs, outputs, options):
    """The file, and the arrays to feed it."""
    subgraph = Subgraph([Node(operator, inputs, outputs, options)], outputs)
    return serialize(subgraph), [tensor.data for tensor in subgraph.inputs]


def run_alone(operator, inputs, outputs, options):
    content, arrays = model_of(operator, inputs, outputs, options)
    return run(lichen.InferenceSession(content), *arrays)


def assert_refused(message, operator, inputs, options, outputs=None):
    with pytest.raises(lichen.Error, match=message):
        run_alone(operator, inputs, outputs or [result()], options)


def blockwise_model(operator, inputs, table, block, options=None):
    """A file in which `table`, one of the inputs, has a float16 scale for each block of a row."""
    rows, columns = table.shape
    scales = constant((np.abs(floats(rows, columns // block)) / 20 + 0.01).astype(np.float16))
    output = result()
    subgraph = Subgraph([Node(operator, inputs, [output], options, [scales])], [output])
    tensors = subgraph.tensors()
    model = describe(subgraph)
    model.subgraphs[0].operators[0].intermediates = []
    model.subgraphs[0].tensors[tensors.index(table)].quantization = schema.QuantizationParametersT(
        detailsType=schema.QuantizationDetails.BlockwiseQuantization,
        details=schema.BlockwiseQuantizationT(
            scales=tensors.index(scales), zeroPoints=-1, blockSize=block
        ),
    )
    return pack(model), [tensor.data for tensor in subgraph.inputs]


def check_file(content, arrays):
    outputs = run(lichen.InferenceSession(content), *arrays)
    for actual, expected in zip(outputs, LiteRT(content).run(*arrays), strict=True):
        assert_close(actual, expected)


def steps_of(content, arrays):
    session = lichen.InferenceSession(content)
    names = [argument.name for argument in session.get_inputs()]
    return session.profile(None, dict(zip(names, arrays, strict=True)))
