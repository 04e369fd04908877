"""Arithmetic, comparisons and logic on operands that broadcast."""

import itertools

import numpy as np
import pytest

from .graphs import check, constant, fed, options, result
from .operands import (
    BYTES,
    QUANTIZED,
    check_error,
    check_exactly,
    kinds,
    operand,
    outcome,
)

SHAPES = [
    ((3, 40), (3, 40)),
    ((), ()),
    ((2, 3), ()),
    ((), (5,)),
    ((2, 1, 4, 1), (3, 1, 5)),
    ((0, 3), (1, 3)),
]
KINDS = {
    "ADD": ["float32", "float16", "int16", "int32", "int64", *QUANTIZED],
    "SUB": ["float32", "int32", "int64", *QUANTIZED],
    "MUL": ["float32", "float16", "int16", "int32", "uint32", "int64", "complex64", *QUANTIZED],
    "MAXIMUM": ["float32", "float16", "int32", "int64", *QUANTIZED],
    "MINIMUM": ["float32", "float16", "int32", "int64", *QUANTIZED],
    "SQUARED_DIFFERENCE": ["float32", "int32", "qint8"],
    "BITWISE_XOR": ["int8", "uint8", "int16", "uint16", "int32", "uint32"],
    "LOGICAL_AND": ["bool"],
    "LOGICAL_OR": ["bool"],
}
DIVISIONS = {
    "DIV": ["float32", "int32"],
    "FLOOR_DIV": ["float32", "int8", "int16", "int32"],
    "FLOOR_MOD": ["float32", "int8", "int16", "int32", "int64"],
}
ORDERINGS = ["LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]


def cases(table):
    pairs = [(name, kind) for name, listed in table.items() for kind in listed]
    return pytest.mark.parametrize(("name", "kind"), pairs)


def activation(name, number=0):
    if name in ("ADD", "SUB"):
        table = name.title() + "Options"
        return options(table, fusedActivationFunction=number, potScaleInt16=False)
    if name in ("MUL", "DIV"):
        return options(name.title() + "Options", fusedActivationFunction=number)
    return None


@cases(KINDS)
def test_binary(name, kind):
    for first, second in SHAPES:
        inputs = [operand(kind, *first), operand(kind, *second, seed=1)]
        check(name, inputs, options=activation(name))


@cases(DIVISIONS)
def test_division(name, kind):
    for first, second in SHAPES:
        divisor = operand(kind, *second, seed=1).data
        divisor = np.where(divisor == 0, 7, divisor).astype(kind)
        check(name, [operand(kind, *first), fed(divisor)], options=activation(name))


@kinds(*QUANTIZED)
def test_div_quantized(kind):
    divisor = operand(kind, 200, seed=1)
    divisor.data[np.isin(divisor.data, [0, divisor.zero_point])] = 55
    # LiteRT's shift overflows for a quotient far below one step.
    dividend = operand(kind, 200)
    dividend.data[np.abs(dividend.data.astype(int) - dividend.zero_point) < 8] = 99
    check("DIV", [dividend, divisor], [outcome(kind, 20)], activation("DIV"))


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
@kinds("float32", "int32", *QUANTIZED)
@pytest.mark.parametrize("number", [1, 2, 3])
def test_fused_activation(name, kind, number):
    inputs = [operand(kind, 9, 30), operand(kind, 30, seed=1, span=5)]
    check(name, inputs, [outcome(kind, 15)], activation(name, number))


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
@kinds(*BYTES)
def test_every_pair_of_codes_rounds_as_in_xnnpack(name, kind):
    dtype = QUANTIZED[kind][0]
    every = np.arange(256).astype(dtype)
    scales = [(0.5, 0.5, 1), *np.random.default_rng(0).uniform(0.01, 0.3, (12, 3))]
    for number, (first, second, third) in zip(itertools.cycle([0, 1, 3]), scales):
        inputs = [
            fed(every.repeat(256), scale=first, zero_point=17),
            fed(np.tile(every, 256), scale=second, zero_point=101),
        ]
        outputs = [result(dtype, scale=third, zero_point=33)]
        check_exactly(name, inputs, outputs, activation(name, number))


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL"])
def test_wide_codes_round_as_in_litert(name):
    for first, second, third in np.random.default_rng(0).uniform(2, 20, (8, 3)):
        inputs = [operand("qint16", 9000, span=first), operand("qint16", 9000, seed=1, span=second)]
        check_exactly(name, inputs, [outcome("qint16", third)], activation(name))


@kinds("float32", "int32")
def test_add_n(kind):
    check("ADD_N", [operand(kind, 3, 4, seed=seed) for seed in range(40)])


def test_pow():
    base = fed(np.abs(operand("float32", 4, 9).data))
    check("POW", [base, operand("float32", 9, seed=1)])
    for exponent in (2, 3, 0.5, -0.5, 0, 1.7):
        check("POW", [base, constant(np.float32(exponent))])
    check("POW", [operand("int32", 5, 1), fed(np.arange(4, dtype=np.int32))])


@kinds("float32", "float64")
def test_atan2(kind):
    check("ATAN2", [operand(kind, 200), operand(kind, 200, seed=1)])
    special = np.array([0.0, -0.0, 2, -2, np.inf, -np.inf, np.nan], kind)
    check("ATAN2", [fed(special.repeat(7)), fed(np.tile(special, 7))])


@kinds("int8", "uint8", "int16", "uint16", "int32", "uint32")
def test_right_shift(kind):
    check("RIGHT_SHIFT", [operand(kind, 9, 1), fed(np.arange(-2, 40).astype(kind))])


@cases(
    {name: ["float32", "int32", "int64", *BYTES] for name in ORDERINGS}
    | {name: ["float32", "int32", "bool", "string", *BYTES] for name in ["EQUAL", "NOT_EQUAL"]}
)
def test_comparison(name, kind):
    for first, second in SHAPES[:-1]:
        for seed in (0, 1):
            inputs = [operand(kind, *first), operand(kind, *second, seed=seed)]
            check(name, inputs, [result(bool)])


@pytest.mark.parametrize("name", [*ORDERINGS, "EQUAL", "NOT_EQUAL"])
def test_comparison_of_nan_and_of_other_scales(name):
    special = np.array([np.nan, 1, np.inf], np.float32)
    check(name, [fed(special[:, None]), fed(special)], [result(bool)])
    inputs = [operand("qint8", 50, 1, span=8), operand("qint8", 50, seed=1, span=2)]
    check(name, inputs, [result(bool)])


def test_logical_not():
    check("LOGICAL_NOT", [operand("bool", 3, 7)])


@kinds("float32", "int32", "int64", "bool", "qint8", "qint16")
@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("SELECT", [(3, 3), (3, 3), (3, 3)]),
        ("SELECT", [(3,), (3, 3), (3, 3)]),
        ("SELECT", [(), (2, 3), (2, 3)]),
        ("SELECT_V2", [(3,), (3, 3), (3, 3)]),
        ("SELECT_V2", [(4, 1, 1), (3,), (2, 1)]),
    ],
)
def test_select(name, shapes, kind):
    choices = [operand(kind, *shapes[1]), operand(kind, *shapes[2], seed=1)]
    check(name, [operand("bool", *shapes[0], seed=2), *choices], [outcome(kind)])


def test_invalid_operands():
    x = operand("float32", 2, 3)
    check_error("do not broadcast", "ADD", [x, operand("float32", 4)])
    check_error("expected the same type", "MUL", [x, operand("int32", 3)])
    check_error("fused activation is 9", "SUB", [x, x], None, activation("SUB", 9))
    check_error("expected an integer", "BITWISE_XOR", [x, x])
    check_error("expected bool", "SELECT_V2", [x, x, x])
    check_error("declares as float32", "LESS", [x, x])
    check_error("input 1 is left out", "ADD", [x, None])
