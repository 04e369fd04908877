"""Operands of each kind of element, and checks on nodes that are not valid."""

import lichen
import numpy as np
import pytest
from ai_edge_litert.interpreter import OpResolverType

from .graphs import LiteRT, Node, Subgraph, codes, constant, fed, floats, result, run, serialize

XNNPACK = OpResolverType.AUTO

# A kind is a NumPy type's name, or one of these.
QUANTIZED = {"quint8": (np.uint8, 131), "qint8": (np.int8, -7), "qint16": (np.int16, 0)}
BYTES = ["quint8", "qint8"]
MOVED = ["float32", "int32", "int64", *BYTES]

# Parameters are stored in the model, or fed to it.
sources = pytest.mark.parametrize("source", [constant, fed])


def kinds(*names):
    return pytest.mark.parametrize("kind", names)


def scaled(kind, span):
    """The declaration of a quantised kind whose codes cover that much of the reals."""
    if kind not in QUANTIZED:
        return {}
    dtype, zero_point = QUANTIZED[kind]
    return {"scale": span / 2 ** np.iinfo(dtype).bits, "zero_point": zero_point}


def operand(kind, *shape, seed=0, span=8.3):
    if kind in QUANTIZED:
        return fed(codes(QUANTIZED[kind][0], *shape, seed=seed), **scaled(kind, span))
    reals = floats(*shape, seed=seed)
    if kind == "bool":
        return fed(reals > 0)
    if kind == "string":
        # LiteRT keeps the padding of fixed-width strings, and misreads a scalar of objects.
        texts = np.asarray((reals * 3).astype(int)).astype("S")
        return fed(texts.astype(object) if shape else np.array(texts.item()))
    if kind == "complex64":
        return fed(np.asarray(reals + 1j * floats(*shape, seed=seed + 9), np.complex64))
    if kind.startswith("float"):
        return fed(reals.astype(kind))
    return fed((reals * 30).astype(np.int64).astype(kind))


def outcome(kind, span=8.3):
    if kind in QUANTIZED:
        return result(QUANTIZED[kind][0], **scaled(kind, span))
    return result(kind)


def outcomes(kind, count):
    return [outcome(kind) for _ in range(count)]


def int32(numbers):
    return np.array(numbers, np.int32)


def evaluate(name, inputs, outputs=None, options=None):
    """lichen's results alone."""
    outputs = outputs or [result(inputs[0].dtype)]
    subgraph = Subgraph([Node(name, inputs, outputs, options)], outputs)
    session = lichen.InferenceSession(serialize(subgraph))
    return run(session, *(tensor.data for tensor in subgraph.inputs))


def check_exactly(name, inputs, outputs, options=None):
    """Not a code may differ from what LiteRT gives by default, with XNNPACK."""
    (actual,) = evaluate(name, inputs, outputs, options)
    outputs[0].shape = actual.shape
    subgraph = Subgraph([Node(name, inputs, outputs, options)], outputs)
    (expected,) = LiteRT(serialize(subgraph), XNNPACK).run(*(x.data for x in subgraph.inputs))
    np.testing.assert_array_equal(actual, expected, strict=True)


def check_error(message, *node):
    with pytest.raises(lichen.Error, match=message):
        evaluate(*node)
