"""Slicing, gathering and scattering."""

import itertools

import numpy as np
import pytest

from .graphs import (
    Node,
    Subgraph,
    check,
    check_model,
    constant,
    fed,
    floats,
    ints,
    options,
    result,
)
from .operands import MOVED, check_error, int32, kinds, operand, outcome, sources

MASKS = ["beginMask", "endMask", "ellipsisMask", "newAxisMask", "shrinkAxisMask"]


def check_subscript(x, subscript, source):
    """Encodes a NumPy subscript as TensorFlow does."""
    masks = dict.fromkeys(MASKS, 0)
    bounds = []
    for place, item in enumerate(subscript):
        if isinstance(item, slice):
            masks["beginMask"] |= (item.start is None) << place
            masks["endMask"] |= (item.stop is None) << place
            bounds.append((item.start or 0, item.stop or 0, item.step or 1))
        elif isinstance(item, int):
            masks["shrinkAxisMask"] |= 1 << place
            bounds.append((item, item + 1, 1))
        else:
            masks["newAxisMask" if item is None else "ellipsisMask"] |= 1 << place
            bounds.append((0, 0, 1))
    lists = [source(int32(column)) for column in zip(*bounds, strict=True)]
    (actual,) = check("STRIDED_SLICE", [x, *lists], options=options("StridedSliceOptions", **masks))
    assert actual.shape == np.shape(x.data[subscript])


@kinds(*MOVED, "qint16", "bool", "string", "complex64")
@sources
def test_strided_slice(kind, source):
    for subscript in [np.s_[1:, ::2, -1], np.s_[..., ::-1], np.s_[None, 2, 1:4], np.s_[0, 1, 2]]:
        check_subscript(operand(kind, 3, 5, 4), subscript, source)


@sources
def test_strided_slice_bounds(source):
    x = operand("float32", 5)
    bounds = [None, -9, -2, 0, 3, 5, 9]
    for start, stop, step in itertools.product(bounds, bounds, [1, 2, 7, -1, -3]):
        check_subscript(x, (slice(start, stop, step),), source)


@sources
def test_strided_slice_masks(source):
    x = operand("float32", 3, 4, 5, 3)
    items = [None, ..., -2, slice(1, None), slice(None, 0, -2)]
    for length in (1, 2, 3):
        for subscript in itertools.product(items, repeat=length):
            if subscript.count(...) <= 1:
                check_subscript(x, subscript, source)


@sources
def test_strided_slice_by_offset(source):
    by_offset = options("StridedSliceOptions", offset=True)
    for lists in [([1, 2], [2, 3], [1, 2]), ([3, 5], [-2, -4], [-1, -1])]:
        inputs = [operand("float32", 4, 6), *(source(int32(numbers)) for numbers in lists)]
        check("STRIDED_SLICE", inputs, options=by_offset)


@kinds(*MOVED, "bool", "string")
@sources
def test_slice(kind, source):
    for begin, size in [([0, 0, 0], [-1, -1, -1]), ([1, 2, 0], [2, -1, 3]), ([2, 4, 3], [1, 1, 1])]:
        for dtype in (np.int32, np.int64):
            lists = [source(np.array(numbers, dtype)) for numbers in (begin, size)]
            check("SLICE", [operand(kind, 3, 5, 4), *lists])


@sources
def test_slice_of_nothing(source):
    check("SLICE", [operand("float32", 3, 4), source(int32([3, 1])), source(int32([-1, 2]))])
    check("SLICE", [operand("float32", 0, 4), source(int32([0, 1])), source(int32([0, 2]))])


@sources
def test_invalid_slices(source):
    def lists(*columns):
        return [operand("float32", 2, 3), *(source(int32(column)) for column in columns)]

    shrinks = options("StridedSliceOptions", shrinkAxisMask=1)
    check_error("stride 1 is 0", "STRIDED_SLICE", lists([0, 0], [1, 1], [1, 0]))
    check_error("index 2 is out of range", "STRIDED_SLICE", lists([2], [3], [1]), None, shrinks)
    check_error("bounds for 3 axes", "STRIDED_SLICE", lists([0] * 3, [1] * 3, [1] * 3))
    check_error("all as long", "STRIDED_SLICE", lists([0, 0], [1], [1, 1]))
    check_error("bounds for 1 axes", "SLICE", lists([0], [1]))
    check_error("3 elements from 1 do not fit", "SLICE", lists([0, 1], [1, 3]))
    check_error("from -1 do not fit", "SLICE", lists([0, -1], [1, 1]))


def running_sum(steps, name):
    """A loop that reads a row by its counter, and writes the sum so far, as Keras's do."""

    def carried():
        return [result(np.int32), result(shape=(1, 4)), *(result(shape=(steps, 4)) for _ in "xy")]

    state, goes_on = carried(), result(bool)
    test = Node("LESS", [state[0], constant(int32(steps))], [goes_on])
    condition = Subgraph([test], [goes_on], state)

    state = carried()
    counter, total, rows, sums = state
    following, new_total, _, new_sums = carried()
    begin, end, row = result(np.int32, (2,)), result(np.int32, (2,)), result(shape=(1, 4))
    pair, zero = options("PackOptions", valuesCount=2), constant(int32(0))
    reads = {
        "SLICE": Node("SLICE", [rows, begin, ints(1, -1)], [row]),
        "STRIDED_SLICE": Node(
            "STRIDED_SLICE",
            [rows, begin, end, ints(1, 1)],
            [row],
            options("StridedSliceOptions", endMask=2),
        ),
    }
    nodes = [
        Node("ADD", [counter, constant(int32(1))], [following], options("AddOptions")),
        Node("PACK", [counter, zero], [begin], pair),
        Node("PACK", [following, zero], [end], pair),
        reads[name],
        Node("ADD", [total, row], [new_total], options("AddOptions")),
        Node("DYNAMIC_UPDATE_SLICE", [sums, new_total, begin], [new_sums]),
    ]
    body = Subgraph(nodes, [following, new_total, rows, new_sums], state)

    firsts = [int32(0), floats(1, 4), floats(steps, 4), floats(steps, 4, seed=1)]
    outputs = carried()
    branches = options("WhileOptions", condSubgraphIndex=1, bodySubgraphIndex=2)
    loop = Node("WHILE", [fed(array) for array in firsts], outputs, branches)
    return Subgraph([loop], [outputs[3]]), condition, body


@pytest.mark.parametrize("name", ["SLICE", "STRIDED_SLICE"])
def test_long_loop_that_slices_by_its_counter(name):
    check_model(*running_sum(10_000, name))


@kinds(*MOVED, "qint16", "bool")
@sources
def test_gather(kind, source):
    for axis, indices in itertools.product([0, 1, -1], [2, [1], [[0, 2], [2, 2]], []]):
        inputs = [operand(kind, 3, 4, 5), source(int32(indices))]
        check("GATHER", inputs, options=options("GatherOptions", axis=axis))


@pytest.mark.parametrize("dtype", [np.int16, np.int64])
def test_gather_strings(dtype):
    inputs = [operand("string", 6), fed(np.array([5, 0, 0], dtype))]
    check("GATHER", inputs, options=options("GatherOptions"))


@pytest.mark.parametrize(("axis", "batch"), [(1, 1), (2, 1), (3, 1), (2, 2), (-1, -1), (3, 3)])
def test_gather_in_batches(axis, batch):
    indices = fed(np.random.default_rng(0).integers(0, 3, (2, 3, 4)))
    batched = options("GatherOptions", axis=axis, batchDims=batch)
    check("GATHER", [operand("float32", 2, 3, 4, 5), indices], options=batched)


@kinds(*MOVED, "bool", "string")
@sources
def test_gather_nd(kind, source):
    for indices in ([1], [[2, 3, 4], [0, 0, 1]], [[[1, 2]], [[2, 0]]]):
        check("GATHER_ND", [operand(kind, 3, 4, 5), source(int32(indices))])


@kinds("float32", "int32", "int64", "int8", "bool")
@sources
def test_scatter_nd(kind, source):
    for indices, shape in [([[3], [0], [3]], (3, 2)), ([[[1, 1], [2, 0]]], (1, 2))]:
        inputs = [source(int32(indices)), operand(kind, *shape), source(int32([4, 2]))]
        check("SCATTER_ND", inputs, [outcome(kind)])


@kinds("float32", "int32", "int64", "int8")
@sources
def test_sparse_to_dense(kind, source):
    for indices, sizes, shape in [
        (2, [4], ()),
        ([0, 3], [5], (2,)),
        ([0, 3], [5], ()),
        ([[0, 1, 1], [2, 0, 1]], [3, 2, 2], (2,)),
    ]:
        values = [operand(kind, *shape), operand(kind, seed=1)]
        inputs = [source(int32(indices)), source(int32(sizes)), *values]
        check("SPARSE_TO_DENSE", inputs, [outcome(kind)], options("SparseToDenseOptions"))


@kinds("float32", "int32", "int64", "qint8", "bool")
@sources
def test_dynamic_update_slice(kind, source):
    shapes = [(1, 4, 5), (3, 2, 5), (2, 2, 2), (3, 4, 5), (0, 4, 5)]
    for shape, starts in itertools.product(shapes, [[0, 0, 0], [1, 2, 3], [9, -4, 4]]):
        inputs = [operand(kind, 3, 4, 5), operand(kind, *shape, seed=1), source(int32(starts))]
        check("DYNAMIC_UPDATE_SLICE", inputs)


@kinds("float32", "int32", "int64", "uint8")
@pytest.mark.parametrize(("axis", "batch"), [(1, 0), (0, 2), (2, 1), (3, 0)])
def test_reverse_sequence(kind, axis, batch):
    axes = options("ReverseSequenceOptions", seqDim=axis, batchDim=batch)
    check("REVERSE_SEQUENCE", [operand(kind, 4, 4, 4, 4), fed(int32([4, 0, 1, 3]))], options=axes)


@kinds("bool", "float32", "int32", "int64", "uint8")
@sources
def test_where(kind, source):
    for shape in [(9,), (3, 4, 5), (0, 2)]:
        check("WHERE", [source((floats(*shape) > 0).astype(kind))], [result(np.int64)])


@kinds("float32", "int32", "int64", "int16", "int8")
@pytest.mark.parametrize(("dtype", "number"), [(np.int32, 2), (np.int64, 4)])
def test_unique(kind, dtype, number):
    x = fed((floats(60) * 4).astype(int).astype(kind))
    check("UNIQUE", [x], [result(kind), result(dtype)], options("UniqueOptions", idxOutType=number))


@sources
def test_invalid_indices(source):
    x = operand("float32", 2, 3)
    for index in (2, -1):
        message = f"index {index} is out of range for an axis of size 2"
        pair = source(int32([[index, 0]]))
        values = operand("float32", 1)
        check_error(message, "GATHER", [x, source(int32([0, index]))])
        check_error(message, "GATHER_ND", [x, pair])
        check_error(message, "SCATTER_ND", [pair, values, ints(2, 3)], [result()])
        check_error(message, "SPARSE_TO_DENSE", [pair, ints(2, 3), values, values], [result()])
    axes = options("ReverseSequenceOptions", seqDim=1)
    check_error("index 4", "REVERSE_SEQUENCE", [x, source(int32([1, 4]))], None, axes)


def test_invalid_shapes():
    x = operand("float32", 2, 3)
    batched = options("GatherOptions", axis=1, batchDims=1)
    check_error("expected an integer", "GATHER", [x, x])
    check_error("differ in their 1 batch", "GATHER", [x, ints(0, 0, 0)], None, batched)
    check_error("batch axes", "GATHER", [x, ints(0)], None, options("GatherOptions", batchDims=1))
    check_error("do not fit", "GATHER_ND", [x, ints(0, 0, 0)])
    check_error("updates have shape", "SCATTER_ND", [ints(0), x, ints(2, 3)], [result()])
    check_error("does not fit", "DYNAMIC_UPDATE_SLICE", [x, operand("float32", 1, 4), ints(0, 0)])
    check_error("given twice", "REVERSE_SEQUENCE", [x, ints(1, 1)])
    check_error("expected a list", "UNIQUE", [x], [result(), result(np.int32)])
