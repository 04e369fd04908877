"""Operators that view, join, split, pad or make up tensors by their shapes."""

import itertools

import numpy as np
import pytest

from .graphs import check, constant, fed, ints, options, result
from .operands import (
    MOVED,
    check_error,
    evaluate,
    int32,
    kinds,
    operand,
    outcome,
    outcomes,
    sources,
)

# ---- Views ----


@kinds(*MOVED, "bool", "string", "complex64")
@sources
def test_reshape(kind, source):
    for sizes in ([4, 6], [-1], [2, -1, 1, 3]):
        check("RESHAPE", [operand(kind, 2, 3, 4), source(int32(sizes))])


@pytest.mark.parametrize(
    ("shape", "sizes"),
    [((1, 1), []), ((), [1, -1]), ((0, 6), [-1, 3]), ((0, 6), [0, 2, -1]), ((4, 0), [0])],
)
def test_reshape_scalars_and_nothing(shape, sizes):
    check("RESHAPE", [operand("float32", *shape), ints(*sizes)])


@pytest.mark.parametrize(("shape", "sizes"), [((2, 6), [3, -1]), ((1,), [0]), ((1,), [])])
@pytest.mark.parametrize("unused", [[], [constant(int32([[7, 7]]))]])
def test_reshape_by_options(shape, sizes, unused):
    old = options("ReshapeOptions", newShape=sizes)
    check("RESHAPE", [operand("float32", *shape), *unused], options=old)


@pytest.mark.parametrize("shape", [(), (5,), (2, 0, 3)])
def test_shape_and_rank(shape):
    x = operand("float32", *shape)
    check("RANK", [x], [result(np.int32)])
    for dtype, number in [(np.int32, 2), (np.int64, 4)]:
        check("SHAPE", [x], [result(dtype)], options("ShapeOptions", outType=number))


@kinds("float32", "qint8", "string")
def test_squeeze_and_expand_dims(kind):
    x = operand(kind, 1, 3, 1, 2)
    for axes in ([], [0], [-2, 0], [2, 2]):
        check("SQUEEZE", [x], options=options("SqueezeOptions", squeezeDims=axes))
    for axis, source in itertools.product([0, [2], 4, -1, -5], [constant, fed]):
        check("EXPAND_DIMS", [x, source(int32(axis))])


@kinds(*MOVED, "bool", "qint16")
@sources
def test_transpose(kind, source):
    for permutation in ([0, 1, 2], [2, 0, 1], [-1, 1, 0]):
        check("TRANSPOSE", [operand(kind, 2, 3, 4), source(int32(permutation))])


@kinds(*MOVED, "bool")
@sources
def test_broadcast_to(kind, source):
    for shape, sizes in [((3, 1), [2, 3, 4]), ((), [5]), ((2,), [2])]:
        check("BROADCAST_TO", [operand(kind, *shape), source(np.int64(sizes))], version=2)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_broadcast_args(dtype):
    for first, second in [([3, 1], [2, 1, 4]), ([], [2]), ([1, 0], [5, 1])]:
        check("BROADCAST_ARGS", [fed(np.array(first, dtype)), fed(np.array(second, dtype))])


@kinds(*MOVED, "bool", "string")
@sources
def test_tile(kind, source):
    for times in ([1, 1, 1], [2, 3, 2], [1, 4, 1]):
        check("TILE", [operand(kind, 2, 1, 3), source(int32(times))])


def test_tile_no_times():
    check("TILE", [operand("float32", 2, 3), ints(0, 2)])


@kinds(*MOVED, "bool")
@sources
def test_reverse(kind, source):
    for axes in ([0], [-1], [1, 2]):
        check("REVERSE_V2", [operand(kind, 2, 3, 4), source(int32(axes))])


def test_invalid_views():
    x = operand("float32", 2, 3)
    check_error("cannot reshape", "RESHAPE", [x, ints(4, -1)])
    check_error("negative", "RESHAPE", [x, ints(-1, -1)])
    check_error("rank", "RESHAPE", [x, ints(6, *[1] * 20)])
    check_error("cannot remove", "SQUEEZE", [x], None, options("SqueezeOptions", squeezeDims=[1]))
    check_error("axis 3 is out of range", "EXPAND_DIMS", [x, ints(3)])
    check_error("axis 0 twice", "TRANSPOSE", [x, ints(0, 0)])
    check_error("does not broadcast", "BROADCAST_TO", [x, ints(3, 3)])
    check_error("do not broadcast", "BROADCAST_ARGS", [ints(2), ints(3)])
    check_error("negative", "TILE", [x, ints(1, -2)])
    check_error("expected 2", "TILE", [x, ints(2)])


# ---- Joining and splitting ----


@kinds(*MOVED, "bool", "qint16")
@pytest.mark.parametrize("axis", [1, -2])
def test_concatenation(kind, axis):
    for sizes in ([3], [1, 0, 4], [2] * 30):
        parts = [operand(kind, 2, size, 3, seed=seed) for seed, size in enumerate(sizes)]
        check("CONCATENATION", parts, options=options("ConcatenationOptions", axis=axis))


def test_concatenation_rescales():
    parts = [operand("quint8", 2, 200, span=span) for span in (3, 8.3, 20)]
    parts[0].zero_point = 9
    check("CONCATENATION", parts, [outcome("quint8")], options("ConcatenationOptions", axis=1))


def test_concatenation_of_scalars():
    parts = [constant(int32(number)) for number in (4, 5, 6)]
    check("CONCATENATION", parts, options=options("ConcatenationOptions"))


@kinds(*MOVED)
def test_pack(kind):
    for shape, axis in [((), 0), ((2, 3), 0), ((2, 3), 2), ((2, 3), -2)]:
        parts = [operand(kind, *shape, seed=seed) for seed in range(3)]
        check("PACK", parts, options=options("PackOptions", valuesCount=3, axis=axis))


@kinds("float32", "int32", "bool", "qint8", "qint16")
def test_unpack(kind):
    for shape, axis in [((3,), 0), ((2, 3, 4), 1), ((2, 3), -1)]:
        unpacking = options("UnpackOptions", num=3, axis=axis)
        check("UNPACK", [operand(kind, *shape)], outcomes(kind, 3), unpacking)


@kinds(*MOVED)
@sources
def test_split(kind, source):
    for axis, count in [(0, 1), (1, 3), (-1, 2)]:
        inputs = [source(int32(axis)), operand(kind, 2, 6, 4)]
        check("SPLIT", inputs, outcomes(kind, count), options("SplitOptions", numSplits=count))


@kinds(*MOVED)
@sources
def test_split_v(kind, source):
    for axis, sizes in [(1, [1, 0, 5]), (-2, [2, -1, 1]), (2, [-1])]:
        inputs = [operand(kind, 2, 6, 4), source(int32(sizes)), source(int32(axis))]
        parts = options("SplitVOptions", numSplits=len(sizes))
        check("SPLIT_V", inputs, outcomes(kind, len(sizes)), parts)


def test_invalid_parts():
    x = operand("float32", 2, 3)
    two = outcomes("float32", 2)
    activated = options("ConcatenationOptions", fusedActivationFunction=1)
    check_error("cannot join", "CONCATENATION", [x, operand("float32", 2, 4)])
    check_error("activation is not supported", "CONCATENATION", [x, x], None, activated)
    check_error("cannot join", "PACK", [x, operand("float32", 3)])
    check_error("into 2 outputs", "UNPACK", [x], two, options("UnpackOptions", num=2, axis=1))
    check_error("no 2 equal parts", "SPLIT", [ints(1), x], two)
    check_error("add up to 2", "SPLIT_V", [x, ints(1, 1), ints(1)], two)
    check_error("do not fit", "SPLIT_V", [x, ints(-1, -1), ints(1)], two)
    check_error("do not fit", "SPLIT_V", [x, ints(2, 2), ints(1)], two)


# ---- Padding and blocks ----

MARGINS = [[[0, 0], [1, 2], [2, 0], [0, 0]], [[1, 1], [0, 0], [0, 1], [2, 2]], [[0, 0]] * 4]


@kinds(*MOVED, "qint16", "bool")
@sources
def test_pad(kind, source):
    for margins, dtype in itertools.product(MARGINS, [np.int32, np.int64]):
        inputs = [operand(kind, 2, 3, 4, 3), source(np.array(margins, dtype))]
        check("PAD", inputs)
        check("PADV2", [*inputs, operand(kind, seed=3)])


def test_pad_nothing():
    check("PAD", [operand("float32", 0, 2), constant(int32([[1, 1], [0, 1]]))])


@kinds(*MOVED)
@sources
@pytest.mark.parametrize("mode", [0, 1])
def test_mirror_pad(kind, source, mode):
    widest = [[size - 1 + mode] * 2 for size in (2, 3, 4, 3)]
    for margins in [*MARGINS, widest]:
        inputs = [operand(kind, 2, 3, 4, 3), source(int32(margins))]
        check("MIRROR_PAD", inputs, options=options("MirrorPadOptions", mode=mode))


@kinds("float32", "int8", "int64")
@sources
def test_dilate(kind, source):
    for dilations in ([1, 1, 1], [2, 3, 1], [3, 1, 2]):
        check("DILATE", [operand(kind, 3, 1, 4), source(int32(dilations)), operand(kind, seed=1)])


@kinds(*MOVED)
@pytest.mark.parametrize("block", [1, 2, 3])
def test_depth_and_space(kind, block):
    x = operand(kind, 2, 6, 12, 36)
    check("DEPTH_TO_SPACE", [x], options=options("DepthToSpaceOptions", blockSize=block))
    check("SPACE_TO_DEPTH", [x], options=options("SpaceToDepthOptions", blockSize=block))


@kinds(*MOVED)
@sources
@pytest.mark.parametrize("name", ["SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND"])
def test_batch_and_space(kind, source, name):
    for shape, block, margins in [
        ((12, 4, 6, 2), [2, 3], [[0, 0], [0, 0]]),
        ((6, 5, 3, 2), [3, 2], [[1, 0], [1, 2]]),
        ((4, 5, 3), [2], [[2, 1]]),
    ]:
        check(name, [operand(kind, *shape), source(int32(block)), source(int32(margins))])


def test_invalid_margins_and_blocks():
    x = operand("float32", 1, 2, 3, 4)
    wide = constant(int32([[0, 0], [2, 0], [0, 0], [0, 0]]))
    none = constant(int32([[0, 0], [0, 0]]))
    check_error("expected 8", "PAD", [x, none])
    check_error("expected 0 or more", "PAD", [x, constant(-wide.data)])
    check_error("cannot pad", "PAD", [x, constant(wide.data.astype(np.int64) << 60)])
    check_error("too short to mirror 2", "MIRROR_PAD", [x, wide])
    check_error("mode is 2", "MIRROR_PAD", [x, wide], None, options("MirrorPadOptions", mode=2))
    check_error("size 0", "DILATE", [x, ints(1, 0, 1, 1), operand("float32")])
    check_error("size 0", "DEPTH_TO_SPACE", [x])
    by_three = options("SpaceToDepthOptions", blockSize=3)
    check_error("3 by 3 do not tile 2 by 3", "SPACE_TO_DEPTH", [x], None, by_three)
    check_error("do not tile", "SPACE_TO_BATCH_ND", [x, ints(2, 2), none])
    check_error("not a multiple of 4", "BATCH_TO_SPACE_ND", [x, ints(2, 2), none])
    check_error("cannot pad", "BATCH_TO_SPACE_ND", [x, ints(1, 1), constant(none.data + 2)])


# ---- Generators ----


@kinds("float32", "int32", "int64", "bool", "string", "qint8")
@sources
def test_fill(kind, source):
    for sizes in ([2, 3], [4]):
        check("FILL", [source(int32(sizes)), operand(kind)], [outcome(kind)])


@kinds("float32", "int32", "int64")
def test_zeros_like(kind):
    check("ZEROS_LIKE", [operand(kind, 3, 20)])


@kinds("float32", "int32", "int64")
@sources
def test_range(kind, source):
    for numbers in [(0, 50, 1), (3, 10, 4), (9, -4, -3), (2, 2, 1), (0.5, 7.25, 1.5)]:
        check("RANGE", [source(np.array(number).astype(kind)) for number in numbers])


@pytest.mark.parametrize("numbers", [(0, 1, 0.1), (0, 0.3, 0.1), (0, 2.1, 0.7), (0, 0.6, 0.2)])
def test_range_counts_in_float32(numbers):
    check("RANGE", [fed(np.float32(number)) for number in numbers])


@kinds("float32", "int32", "int64", "int8", "bool")
@sources
def test_one_hot(kind, source):
    indices = fed(int32([[0, 3, -1], [4, 2, 1]]))
    values = [fed(np.array(number).astype(kind)) for number in (5, 0)]
    for axis in (-1, 0, 1, 2):
        inputs = [indices, source(int32(4)), *values]
        check("ONE_HOT", inputs, [result(kind)], options("OneHotOptions", axis=axis))


@kinds("float32", "int32", "int64", "int8")
def test_diagonals(kind):
    check("MATRIX_DIAG", [operand(kind, 2, 3)])
    for shape in [(3, 3), (2, 3, 5), (2, 5, 3)]:
        check("MATRIX_SET_DIAG", [operand(kind, *shape), operand(kind, *shape[:-2], 3, seed=1)])


def test_range_is_empty_if_it_steps_away():
    assert evaluate("RANGE", [constant(int32(number)) for number in (5, 0, 1)])[0].shape == (0,)


def test_invalid_generators():
    one = operand("float32")
    check_error("negative", "FILL", [ints(2, -1), one], [result()])
    check_error("step is 0", "RANGE", [constant(int32(number)) for number in (0, 5, 0)])
    check_error("negative", "ONE_HOT", [ints(1), ints(-2), one, one], [result()])
    check_error("expected rank 1", "MATRIX_DIAG", [one])
    check_error("broadcast", "MATRIX_SET_DIAG", [operand("float32", 3, 3), operand("float32", 2)])
