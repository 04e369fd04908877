"""Operators that sum up, or rank, along axes or by segments."""

import itertools

import numpy as np
import pytest

from .graphs import check, constant, fed, ints, options, result
from .operands import (
    BYTES,
    MOVED,
    QUANTIZED,
    check_error,
    check_exactly,
    int32,
    kinds,
    operand,
    outcome,
    sources,
)

AXES = [[], 1, [-1], [1, 2], [0, 2, -2, 0], [3, 2, 1, 0]]
NUMBERS = ["float32", "int32", "int64"]
REDUCTIONS = [
    *itertools.product(["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"], [*NUMBERS, *QUANTIZED]),
    *itertools.product(["REDUCE_ANY", "REDUCE_ALL"], ["bool"]),
    *itertools.product(["REDUCE_PROD"], NUMBERS),
]


@pytest.mark.parametrize(("name", "kind"), REDUCTIONS)
@sources
def test_reduce(name, kind, source):
    for axes, keeps in itertools.product(AXES, [False, True]):
        inputs = [operand(kind, 2, 3, 2, 4), source(int32(axes))]
        check(name, inputs, options=options("ReducerOptions", keepDims=keeps))


@pytest.mark.parametrize("name", ["MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"])
@kinds("float32", "int32")
def test_reduce_scalars_and_nothing(name, kind):
    for shape, axes in [((), []), ((), [0]), ((0, 3), [1]), ((0, 3), [0])]:
        check(name, [operand(kind, *shape), ints(*axes)], options=options("ReducerOptions"))


@pytest.mark.parametrize(("name", "span"), [("MEAN", 3), ("SUM", 60)])
@kinds(*QUANTIZED)
def test_reduce_to_another_scale(name, span, kind):
    inputs = [operand(kind, 2, 7, 7, 30), ints(1, 2)]
    check(name, inputs, [outcome(kind, span)], options("ReducerOptions", keepDims=True))


def test_reduce_prod_quantized():
    inputs = [operand("qint8", 50, 2, span=3), ints(1)]
    check("REDUCE_PROD", inputs, [outcome("qint8", 5)], options("ReducerOptions"))


@kinds(*QUANTIZED)
@pytest.mark.parametrize(("side", "span"), [(2, 8.3), (6, 8.3), (7, 2.9), (14, 1.1)])
def test_mean_rounds_as_in_litert(kind, side, span):
    inputs = [operand(kind, 1, side, side, 4000), ints(1, 2)]
    check_exactly("MEAN", inputs, [outcome(kind, span)], options("ReducerOptions"))


@pytest.mark.parametrize("name", ["ARG_MAX", "ARG_MIN"])
@kinds("float32", "int32", "bool", *BYTES)
@sources
def test_arg(name, kind, source):
    table = name.title().replace("_", "") + "Options"
    for axis, (dtype, number) in itertools.product([0, [1], -1], [(np.int32, 2), (np.int64, 4)]):
        inputs = [operand(kind, 3, 40, 5), source(int32(axis))]
        check(name, inputs, [result(dtype)], options(table, outputType=number))


@kinds(*NUMBERS)
def test_cumsum(kind):
    for axis, exclusive, reverse in itertools.product([0, 1, -1], [False, True], [False, True]):
        scan = options("CumsumOptions", exclusive=exclusive, reverse=reverse)
        check("CUMSUM", [operand(kind, 3, 4, 5), fed(int32(axis))], options=scan)


@kinds(*MOVED, "int16")
@sources
def test_topk(kind, source):
    for count, dtype in itertools.product([0, 1, 7, 90], [np.int32, np.int16]):
        inputs = [operand(kind, 2, 3, 90), source(dtype(count))]
        check("TOPK_V2", inputs, [outcome(kind), result(dtype)])


@kinds("float32", "int32")
@sources
def test_segment_sum(kind, source):
    check("SEGMENT_SUM", [operand(kind, 5, 2, 3), source(int32([0, 0, 1, 2, 2]))])
    check("SEGMENT_SUM", [operand(kind, 3), source(int32([0, 0, 0]))])


@pytest.mark.parametrize("name", ["SUM", "PROD", "MAX", "MIN"])
@kinds("float32", "int32")
@sources
def test_unsorted_segment(name, kind, source):
    for ids in ([3, 0, -1, 3], [[0, 1], [1, -5], [4, 4], [0, 1]]):
        inputs = [operand(kind, 4, 2, 3), source(int32(ids)), source(int32(5))]
        (actual,) = check("UNSORTED_SEGMENT_" + name, inputs)
        # The extreme that an empty segment holds would hide any error in the others.
        inputs[1:] = [source(np.minimum(int32(ids), 1)), source(int32(2))]
        check("UNSORTED_SEGMENT_" + name, inputs)
        assert len(actual) == 5


@kinds("float32", "float64", "int32", "int64")
@pytest.mark.parametrize("count", [1, 2, 5, 8, 100])
def test_bucketize(kind, count):
    boundaries = np.sort(operand("int32", count).data).astype(np.float32)
    x = fed(np.arange(-100, 100, 0.5).reshape(4, -1).astype(kind))
    check("BUCKETIZE", [x], [result(np.int32)], options("BucketizeOptions", boundaries=boundaries))


def test_invalid_parameters():
    x = operand("float32", 2, 3)
    check_error("axis 2 is out of range", "MEAN", [x, ints(2)])
    check_error("axis -3 is out of range", "CUMSUM", [x, ints(-3)])
    check_error("has no least", "ARG_MAX", [operand("float32", 0, 2), ints(0)], [result(np.int32)])
    check_error("first 4 elements", "TOPK_V2", [x, ints(4)], [result(), result(np.int32)])
    check_error("index 3 is out of range", "SEGMENT_SUM", [x, fed(int32([3, 0]))])
    check_error("expected \\[3, 3\\]", "SEGMENT_SUM", [x, ints(0, 0, 1)])
    check_error("index 2 is out of", "UNSORTED_SEGMENT_SUM", [x, fed(int32([0, 2])), ints(2)])
    check_error("negative", "UNSORTED_SEGMENT_MAX", [x, ints(0, 1), constant(int32(-1))])
    unsorted = options("BucketizeOptions", boundaries=[2.0, 1.0])
    check_error("boundary 1 is below", "BUCKETIZE", [x], [result(np.int32)], unsorted)
