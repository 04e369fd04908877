"""Steps that work element by element."""

import numpy as np
from onnx import helper

from .graph import require
from .operands import TYPES, broadcast_partner, require_number, require_real


def unary(graph, x):
    if x.dtype.kind != "f":
        names = {"b": ["Not"], "u": ["BitwiseNot"], "i": ["Abs", "Neg", "Sign", "BitwiseNot"]}
        return graph.add(graph.pick(*names[x.dtype.kind], "Identity"), x)
    stepped = ["Floor", "Ceil", "Round", "Sign"] if x.is_exact else []
    return graph.add(graph.pick("Relu", "Relu", "Relu", "Abs", "Neg", "Identity", *stepped), x)


def activation(graph, x):
    require_real(x)
    name, attributes = graph.pick(
        *((name, {}) for name in ("Sigmoid", "Tanh", "Erf", "Softsign", "HardSwish", "Sin")),
        *((name, {"alpha": 0.25}) for name in ("LeakyRelu", "Elu", "HardSigmoid")),
        ("Gelu", {"approximate": graph.pick("none", "tanh")}),
    )
    y = graph.add(name, x, rounds=True, **attributes)
    return graph.add("Mul", *graph.pick((x, y), (y, x))) if graph.chance(0.3) else y


def clip(graph, x):
    require(x.dtype.kind in "fi")
    bounds = [graph.tensor([], x.dtype) if graph.chance(0.8) else None for _ in range(2)]
    return graph.add("Clip", x, *bounds)


def binary(graph, x):
    names = {"b": ["And", "Or", "Xor"], "f": ["Add", "Add", "Add", "Sub", "Mul", "Max", "Min"]}
    choices = names.get(x.dtype.kind, [*names["f"], "BitwiseAnd", "BitwiseXor"])
    other = broadcast_partner(graph, x)
    return graph.add(graph.pick(*choices), *graph.pick((x, other), (other, x)))


def quotient(graph, x):
    require_number(x)
    size = graph.add("Abs", broadcast_partner(graph, x))
    divisor = graph.add("Add", size, graph.constant(1, x.dtype))
    if x.dtype.kind != "f":
        require(all(array.all() for array in divisor.arrays))
        return graph.add(graph.pick("Div", "Mod"), x, divisor)
    if graph.chance(0.3):
        divisor = graph.add("Sqrt", divisor, rounds=True)
    return graph.add("Div", x, divisor, rounds=True)


def power(graph, x):
    require_real(x)
    return graph.add("Pow", x, graph.constant(graph.pick(2, 3, 1, [2]), x.dtype), rounds=True)


def compare(graph, x):
    other = broadcast_partner(graph, x)
    require(x.is_exact and other.is_exact)
    ordered = [] if x.dtype.kind == "b" else ["Less", "Greater", "LessOrEqual", "GreaterOrEqual"]
    return graph.add(graph.pick("Equal", *ordered), x, other)


def where(graph, x):
    is_computed = x.is_exact and graph.chance(0.5)
    condition = compare(graph, x) if is_computed else broadcast_partner(graph, x, np.bool_)
    other = broadcast_partner(graph, x)
    return graph.add("Where", condition, *graph.pick((x, other), (other, x)))


def long_formula(graph, x):
    """More operands and instructions than one map can hold."""
    for _ in range(graph.between(6, 20)):
        x = graph.pick(binary, binary, clip, unary)(graph, x)
    return x


def cast(graph, x):
    target = np.dtype(graph.pick(*TYPES[5:]))
    require(x.is_exact or target in (np.float32, np.float64))
    if target.kind == "u" and x.dtype.kind == "f":
        x = graph.add("Abs", x)
    return graph.add("Cast", x, to=helper.np_dtype_to_tensor_dtype(target))
