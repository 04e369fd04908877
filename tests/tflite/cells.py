"""Operands for recurrent layers, in each of the ways that a file may store them."""

import numpy as np

from .graphs import constant, result

SCHEMES = ["float", "symmetric", "asymmetric"]
ACTIVATIONS = {"none": 0, "relu": 1, "relu_n1_to_1": 2, "relu6": 3, "tanh": 4}
CALLS = 4


def state(*shape, dtype=np.float32, **others):
    return result(dtype, shape, fields={"isVariable": True}, **others)


def quantized(reals, dtype, scale=None):
    scale = scale or np.abs(reals).max() / np.iinfo(dtype).max
    return constant(np.round(reals / scale).astype(dtype), scale=scale)


class Weights:
    """Draws other numbers for each tensor, small enough that a recurrence stays calm."""

    def __init__(self, scheme):
        self.scheme = scheme
        self.random = np.random.default_rng(0)

    def reals(self, *shape):
        spread = 1 / np.sqrt(shape[-1]) if len(shape) > 1 else 0.5
        return (self.random.standard_normal(shape) * spread).astype(np.float32)

    def plain(self, *shape):
        return constant(self.reals(*shape))

    def stored(self, *shape):
        return (
            self.plain(*shape) if self.scheme == "float" else quantized(self.reals(*shape), np.int8)
        )

    def options(self):
        return {"asymmetricQuantizeInputs": self.scheme == "asymmetric"}

    def checking(self):
        return {"calls": CALLS, "is_dynamic_range": self.scheme != "float"}
