"""Steps with products or windows."""

import numpy as np

from .graph import fixed, is_fixed, require
from .operands import broadcast_partner, broadcastable, partner, some_axes


def matmul(graph, x):
    require(x.rank > 0 and x.dtype in (np.float32, np.float64, np.int32))
    is_left = graph.chance(0.75)
    depth = x.sizes[-1 if is_left or x.rank == 1 else -2]
    matrix = [depth, graph.size()] if is_left else [graph.size(), depth]
    batch = broadcastable(graph, x.sizes[:-2]) if graph.chance(0.4) else []
    other = partner(graph, [depth] if graph.chance(0.1) else [*batch, *matrix], x.dtype)
    return graph.add("MatMul", *((x, other) if is_left else (other, x)), rounds=True)


def gemm(graph, x):
    require(x.rank == 2 and x.dtype == np.float32)
    flips_a, flips_b, columns = graph.pick(0, 1), graph.pick(0, 1), graph.size()
    rows, depth = x.sizes[:: -1 if flips_a else 1]
    other = partner(graph, [columns, depth] if flips_b else [depth, columns], x.dtype)
    bias = partner(graph, broadcastable(graph, [rows, columns]), x.dtype)
    factors = {"alpha": graph.pick(1.0, -0.5), "beta": graph.pick(1.0, 2.0)}
    return graph.add("Gemm", x, other, bias, transA=flips_a, transB=flips_b, rounds=True, **factors)


def attend(graph, x):
    require(x.dtype == np.float32 and x.rank > 1)
    *batch, length, depth = x.sizes
    count = graph.pick(length, graph.size())
    keys = partner(graph, [*batch, count, depth], x.dtype)
    keys = graph.add("Transpose", keys, perm=[*range(x.rank - 2), x.rank - 1, x.rank - 2])
    scores = graph.add("MatMul", x, keys, rounds=True)
    scores = graph.add(graph.pick("Mul", "Div"), scores, graph.constant(0.75, x.dtype))
    if graph.chance(0.7):
        scores = graph.add("Add", scores, broadcast_partner(graph, scores))
    values = partner(graph, [*batch, count, graph.pick(depth, graph.size())], x.dtype)
    return graph.add("MatMul", graph.add("Softmax", scores), values)


def window(graph, x, dilations=(1,)):
    """The attributes of a window that fits `x`."""
    require(x.dtype == np.float32 and 3 <= x.rank <= 5 and not x.is_empty)
    least = [int(size.min()) for size in x.sizes[2:]]
    kernel = [min(graph.pick(1, 2, 3, 3), size) for size in least]
    gaps = [graph.pick(*dilations) if size >= 5 else 1 for size in least]
    is_padded, is_strided = graph.chance(0.6), graph.chance(0.4)
    return {
        "kernel_shape": kernel,
        "dilations": gaps,
        "strides": [graph.between(1, 1 + is_strided) for _ in kernel],
        "pads": [graph.between(0, size // 2) * is_padded for size in kernel * 2],
    }


def convolve(graph, x):
    attributes = window(graph, x, dilations=(1, 1, 2))
    require(is_fixed(x.sizes[1]))
    channels = int(x.sizes[1][0])
    groups = graph.pick(1, 1, channels, 2 - channels % 2)
    features = groups * (graph.pick(1, 1, 2) if groups > 1 else graph.pick(1, 3, 8, 19))
    sizes = [fixed(n) for n in (features, channels // groups, *attributes["kernel_shape"])]
    weights = graph.add("Mul", partner(graph, sizes, x.dtype), graph.constant(0.25, x.dtype))
    bias = [partner(graph, sizes[:1], x.dtype)] if graph.chance(0.7) else []
    return graph.add("Conv", x, weights, *bias, group=groups, rounds=True, **attributes)


def convolve_transposed(graph, x):
    attributes = window(graph, x)
    require(is_fixed(x.sizes[1]) and all(array.size <= 200 for array in x.arrays))
    sizes = [x.sizes[1], *map(fixed, (graph.between(1, 4), *attributes["kernel_shape"]))]
    return graph.add("ConvTranspose", x, partner(graph, sizes, x.dtype), rounds=True, **attributes)


def residual_block(graph, x):
    """The common convolution, which has kernels of its own."""
    require(x.dtype == np.float32 and x.rank == 4 and is_fixed(x.sizes[1]) and not x.is_empty)
    side = graph.pick(1, 3, 3)
    weights = graph.tensor([x.sizes[1], x.sizes[1], fixed(side), fixed(side)], x.dtype, stored=0.9)
    weights = graph.add("Mul", weights, graph.constant(0.25, x.dtype))
    y = graph.add("Conv", x, weights, pads=[side // 2] * 4, rounds=True)
    return graph.add("Relu", graph.add("Add", y, x))


def pool(graph, x):
    attributes = window(graph, x)
    if graph.chance(0.2):
        return graph.add("GlobalAveragePool", x, rounds=True)
    # The evaluator's loops are slow.
    require(all(array.size <= 600 for array in x.arrays))
    if graph.chance(0.5):
        # With no stride, the evaluator takes the pads in the wrong order.
        if max(attributes["strides"]) == 1:
            attributes["pads"] = [min(attributes["pads"])] * len(attributes["pads"])
        return graph.add("MaxPool", x, **attributes)
    counts_pads = graph.pick(0, 1)
    return graph.add("AveragePool", x, count_include_pad=counts_pads, rounds=True, **attributes)


def resize(graph, x):
    require(x.dtype == np.float32 and x.rank > 0 and not x.is_empty)
    require(all(array.size <= 100 for array in x.arrays))
    scales = np.ones(x.rank, np.float32)
    scales[some_axes(graph, x.rank)[:2]] = 2
    mode = graph.pick("nearest", "linear")
    return graph.add("Resize", x, None, graph.constant(scales), mode=mode, rounds=True)
