"""What a step combines its value with: axes, indices and other tensors."""

import numpy as np

from .graph import fixed, is_fixed, require, shapes_of

TYPES = [np.float32] * 9 + [np.float64, np.float16, np.int64, np.int32, np.uint8, np.bool_]


def any_axis(graph, x):
    require(x.rank > 0)
    return graph.between(-x.rank, x.rank - 1)


def some_axes(graph, rank):
    axes = graph.random.permutation(rank)[: graph.between(min(rank, 1), rank)]
    return [int(axis) - graph.pick(0, rank) for axis in axes]


def require_real(x):
    require(x.dtype in (np.float32, np.float64))


def require_number(x):
    require(x.dtype.kind != "b")


def partner(graph, sizes, dtype):
    """A value of those sizes: an earlier one, or a new one that may be a view or a map's result."""
    known = [
        value
        for value in graph.values
        if value.dtype == dtype and np.array_equal(value.sizes, sizes)
    ]
    if known and graph.chance(0.5):
        return graph.pick(*known)
    if len(sizes) > 1 and graph.chance(0.2):
        order = graph.random.permutation(len(sizes))
        source = partner(graph, [sizes[axis] for axis in order], dtype)
        return graph.add("Transpose", source, perm=np.argsort(order).tolist())
    if sizes and graph.chance(0.1):
        axis = graph.between(0, len(sizes) - 1)
        source = graph.tensor([size + (i == axis) for i, size in enumerate(sizes)], dtype)
        return graph.add("Slice", source, *(graph.integers(n) for n in (1, 2**62, axis)))
    if sizes and graph.chance(0.05):
        source = graph.tensor(broadcastable(graph, sizes), dtype)
        return graph.add("Expand", source, graph.operand(shapes_of(sizes)))
    value = graph.tensor(sizes, dtype)
    return graph.add("Neg", value) if value.dtype.kind in "fi" and graph.chance(0.15) else value


def broadcastable(graph, sizes):
    if graph.chance(0.4):
        return sizes
    kept = sizes[graph.between(0, len(sizes)) :]
    return [fixed(1) if graph.chance(0.4) else size for size in kept]


def broadcast_partner(graph, x, dtype=None):
    sizes = broadcastable(graph, x.sizes)
    if graph.chance(0.1):
        sizes = [graph.size() if (size == 1).all() else size for size in [fixed(1), *x.sizes]]
    return partner(graph, sizes, dtype or x.dtype)


def measured(graph, x, axis):
    """The size of an axis, as exporters compute it."""
    if graph.chance(0.5):
        return graph.add("Shape", x, start=axis % x.rank, end=axis % x.rank + 1)
    size = graph.add("Gather", graph.add("Shape", x), graph.constant(axis, np.int64))
    return graph.add("Unsqueeze", size, graph.integers(0))


def indices_below(graph, limit, sizes):
    require(limit.all())
    shapes = shapes_of(sizes)
    require(shapes.prod(axis=1).max() < 1000)
    if is_fixed(shapes) and graph.chance(0.5):
        return graph.constant(graph.random.integers(-limit.min(), limit.min(), shapes[0]))
    runs = zip(limit, shapes, strict=True)
    return graph.fed([graph.random.integers(-most, most, shape) for most, shape in runs])
