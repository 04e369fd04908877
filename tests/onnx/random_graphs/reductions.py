"""Steps that sum up along axes."""

import numpy as np

from .graph import require
from .operands import any_axis, broadcast_partner, partner, require_real, some_axes


def reduce(graph, x):
    require(x.rank > 0 and x.dtype.kind in "fi")
    names = ["ReduceSum"] if x.is_empty else ["ReduceSum", "ReduceMax", "ReduceMin", "ReduceL1"]
    if x.dtype.kind == "f" and not x.is_empty:
        names += ["ReduceMean", "ReduceMean", "ReduceL2", "ReduceLogSumExp"]
    name, axes = graph.pick(*names), graph.integers(*some_axes(graph, x.rank))
    rounds = x.dtype == np.float16 or name in ("ReduceMean", "ReduceL2", "ReduceLogSumExp")
    return graph.add(name, x, axes, keepdims=graph.pick(0, 1), rounds=rounds)


def arg_extreme(graph, x):
    require(x.is_exact and x.dtype.kind != "b" and not x.is_empty)
    flags = {"keepdims": graph.pick(0, 1), "select_last_index": graph.pick(0, 1)}
    return graph.add(graph.pick("ArgMax", "ArgMin"), x, axis=any_axis(graph, x), **flags)


def running_sum(graph, x):
    require(x.dtype in (np.float32, np.float64, np.int64))
    axis = graph.constant(any_axis(graph, x), np.int64)
    return graph.add("CumSum", x, axis, exclusive=graph.pick(0, 1), reverse=graph.pick(0, 1))


def softmax(graph, x):
    require_real(x)
    name = graph.pick("Softmax", "Softmax", "LogSoftmax")
    return graph.add(name, x, axis=graph.pick(-1, any_axis(graph, x)), rounds=True)


def layer_norm(graph, x):
    require(x.dtype == np.float32 and not x.is_empty)
    axis = graph.pick(-1, any_axis(graph, x))
    parameters = [partner(graph, x.sizes[axis:], x.dtype) for _ in range(graph.between(1, 2))]
    return graph.add("LayerNormalization", x, *parameters, axis=axis, epsilon=0.1, rounds=True)


def spelled_out_norm(graph, x):
    """Layer or RMS normalisation as older exporters write it."""
    require_real(x)
    require(not x.is_empty)
    axes = graph.integers(graph.pick(-1, any_axis(graph, x)))
    if graph.chance(0.7):
        x = graph.add("Sub", x, graph.add("ReduceMean", x, axes, rounds=True))
    squares = graph.add("Pow", x, graph.constant(2, x.dtype), rounds=True)
    variance = graph.add("ReduceMean", squares, axes)
    deviation = graph.add("Sqrt", graph.add("Add", variance, graph.constant(0.1, x.dtype)))
    return graph.add("Mul", graph.add("Div", x, deviation), broadcast_partner(graph, x))


def channel_norm(graph, x):
    require(x.dtype == np.float32 and x.rank > 2 and not x.is_empty)
    gain, shift, mean, root = (partner(graph, x.sizes[1:2], x.dtype) for _ in range(4))
    if graph.chance(0.3):
        return graph.add("InstanceNormalization", x, gain, shift, epsilon=0.1, rounds=True)
    inputs = x, gain, shift, mean, graph.add("Abs", root)
    return graph.add("BatchNormalization", *inputs, epsilon=0.5, rounds=True)
