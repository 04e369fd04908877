"""Steps that view or move elements."""

import numpy as np
from onnx import TensorProto, helper

from .graph import fixed, require, shapes_of
from .operands import any_axis, broadcast_partner, indices_below, measured, partner, some_axes


def transpose(graph, x):
    require(x.rank > 1)
    return graph.add("Transpose", x, perm=graph.random.permutation(x.rank).tolist())


def reshape(graph, x):
    """Merges two axes or splits one, with the new shape computed from the old."""
    axis = any_axis(graph, x) % x.rank
    pieces = [measured(graph, x, each) for each in range(x.rank)]
    factors = [factor for factor in (2, 3, 4) if not np.any(x.sizes[axis] % factor)]
    if factors and graph.chance(0.6):
        factor = graph.integers(graph.pick(*factors))
        rest = graph.add("Div", pieces[axis], factor)
        pieces[axis : axis + 1] = graph.pick((factor, rest), (rest, factor))
    else:
        require(axis > 0)
        pieces[axis - 1 : axis + 1] = [graph.add("Mul", *pieces[axis - 1 : axis + 1])]
    shape = graph.add("Concat", *pieces, axis=0)
    graph.values = [value for value in graph.values if value not in pieces]
    return graph.add("Reshape", x, shape, allowzero=1)


def regroup(graph, x):
    """The same elements with the sizes in another order, which cuts across the old axes."""
    sizes = [x.sizes[axis] for axis in graph.random.permutation(x.rank)]
    return graph.add("Reshape", x, graph.operand(shapes_of(sizes)), allowzero=1)


def flatten(graph, x):
    return graph.add("Flatten", x, axis=any_axis(graph, x))


def change_rank(graph, x):
    ones = [axis for axis, size in enumerate(x.sizes) if (size == 1).all()]
    if ones and graph.chance(0.6):
        return graph.add("Squeeze", x, graph.integers(graph.pick(*ones)))
    return graph.add("Unsqueeze", x, graph.integers(graph.between(-x.rank - 1, x.rank)))


def expand(graph, x):
    return graph.add("Expand", x, graph.add("Shape", broadcast_partner(graph, x)))


def tile(graph, x):
    require(x.rank > 0)
    return graph.add("Tile", x, graph.integers(*(graph.pick(1, 1, 2, 3) for _ in x.sizes)))


def slice_axes(graph, x):
    require(x.rank > 0)
    axes = some_axes(graph, x.rank)[:2]
    choices = [(0, 99, 1), (1, 99, 1), (0, -1, 1), (0, 99, 2), (-1, -99, -1), (-1, 0, -2)]
    lists = zip(*(graph.pick(*choices) for _ in axes), strict=True)
    starts, ends, steps = (graph.integers(*numbers) for numbers in lists)
    return graph.add("Slice", x, starts, ends, graph.integers(*axes), steps)


def slice_by_data(graph, x):
    """Keeps as many elements as the data of another tensor says."""
    axis = any_axis(graph, x)
    flags = graph.add("Cast", graph.tensor([fixed(6)], np.bool_, stored=0.1), to=TensorProto.INT64)
    count = graph.add("ReduceSum", flags)
    bounds = graph.pick(
        (graph.integers(0), graph.add("Add", count, graph.integers(1))),
        (graph.add("Neg", count), graph.integers(99)),
    )
    return graph.add("Slice", x, *bounds, graph.integers(axis))


def compress(graph, x):
    axis = any_axis(graph, x)
    return graph.add("Compress", x, graph.tensor([x.sizes[axis]], np.bool_), axis=axis)


def split(graph, x):
    axis = any_axis(graph, x)
    first = np.minimum(x.sizes[axis], graph.between(1, 3))
    sizes = graph.operand(shapes_of([first, x.sizes[axis] - first]))
    return graph.pick(*graph.add_many("Split", [x, sizes], 2, axis=axis))


def concat(graph, x):
    axis = any_axis(graph, x)
    parts = [x]
    for _ in range(graph.between(0, 3)):
        sizes = x.sizes
        sizes[axis] = graph.pick(sizes[axis], graph.size())
        parts.insert(graph.between(0, len(parts)), partner(graph, sizes, x.dtype))
    return graph.add("Concat", *parts, axis=axis)


def pad(graph, x):
    require(x.rank > 0 and not x.is_empty)
    mode = graph.pick("constant", "constant", "reflect", "edge", "wrap")
    pads = [graph.between(0, min(size.min() - 1, 2)) for size in x.sizes * 2]
    fill = graph.tensor([], x.dtype) if graph.chance(0.5) else None
    return graph.add("Pad", x, graph.integers(*pads), fill, mode=mode)


def gather(graph, x):
    axis = any_axis(graph, x)
    require(not x.is_empty)
    sizes = [graph.size() for _ in range(graph.between(0, 2))]
    indices = indices_below(graph, x.sizes[axis], sizes)
    require(not indices.is_empty)
    return graph.add("Gather", x, indices, axis=axis)


def scatter(graph, x):
    require(x.rank > 0 and x.dtype.kind in "fi")
    count = graph.size()
    indices = indices_below(graph, x.sizes[0], [count, fixed(1)])
    updates = partner(graph, [count, *x.sizes[1:]], x.dtype)
    return graph.add("ScatterND", x, indices, updates, reduction=graph.pick("add", "max"))


def add_positions(graph, x):
    """What depends on shapes alone: a ramp or a fill, as in masks and position embeddings."""
    require(x.rank > 0 and x.dtype.kind != "b")
    if graph.chance(0.5):
        length = graph.add("Squeeze", measured(graph, x, -1), graph.integers(0))
        made = graph.add("Range", graph.constant(0, np.int64), length, graph.constant(1, np.int64))
    else:
        one = helper.make_tensor("one", TensorProto.INT64, [1], [1])
        made = graph.add("ConstantOfShape", graph.add("Shape", x), value=one)
        made = graph.add("Trilu", made, upper=0) if x.rank > 1 else made
    return graph.add("Add", x, graph.add("Cast", made, to=helper.np_dtype_to_tensor_dtype(x.dtype)))
