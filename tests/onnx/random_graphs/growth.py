"""Grows a random graph by steps, each of which takes a value and returns one made from it."""

from contextlib import suppress

import numpy as np
from onnx import helper

from . import maps, moves, products, reductions
from .graph import RUNS, RandomGraph, UnfitError, Value, fixed, require
from .operands import (
    TYPES,
    measured,
    require_real,
)


def arm(graph, x):
    with graph.scope() as nodes:
        result = graph.add("Identity", grow(graph, x, graph.between(0, 3)))
    return result, helper.make_graph(nodes, "arm", [], [result.declaration()])


def branch(graph, x):
    """Decided by a weight, an input, a shape or computed data. The arms may differ in shape."""
    if x.rank > 0 and graph.chance(0.3):
        condition = graph.add("Greater", measured(graph, x, 0), graph.integers(3))
    else:
        condition = graph.tensor([], np.bool_, stored=0.2)
        condition = graph.add("Not", condition) if graph.chance(0.5) else condition
    (first, then_arm), (second, else_arm) = arm(graph, x), arm(graph, x)
    require((first.dtype, first.rank) == (second.dtype, second.rank))
    arrays = [(first if condition.arrays[run] else second).arrays[run] for run in range(RUNS)]
    is_exact = first.is_exact and second.is_exact
    result = Value(graph.new_name(), arrays, is_exact, max(first.scale, second.scale))
    arms = {"then_branch": then_arm, "else_branch": else_arm}
    graph.nodes.append(helper.make_node("If", [condition.name], [result.name], **arms))
    graph.values.append(result)
    return result


def loop(graph, x):
    """Applies a chain that keeps the rank to its own result. Each run has its own trip count."""
    require_real(x)
    counter, going = (Value(graph.new_name(), [np.array(start)] * RUNS) for start in (0, True))
    carried = Value(graph.new_name(), x.arrays, is_exact=False, scale=x.scale)
    with graph.scope() as nodes:
        result = graph.add("Add", carried, graph.add("CastLike", counter, carried))
        for _ in range(graph.between(0, 3)):
            result = graph.pick(*LOOPED)(graph, result)
        outputs = [graph.add("Identity", going), graph.add("Softsign", result)]
    require(result.rank == x.rank)
    ends = [
        [value.declaration(has_sizes=False) for value in values]
        for values in ([counter, going, carried], outputs)
    ]
    trips = graph.operand(graph.random.integers(0, 4, RUNS))
    body = helper.make_graph(nodes, "body", *ends)
    y = graph.add("Loop", trips, graph.constant(True), x, body=body, rounds=True)
    y.scale = max(y.scale, result.scale)
    return y


LOOPED = [maps.activation, maps.binary, moves.transpose, moves.concat, reductions.softmax]
MAPS = [
    maps.unary,
    maps.activation,
    maps.clip,
    maps.quotient,
    maps.power,
    maps.where,
    *[maps.binary] * 4,
]
VIEWS = [moves.reshape, moves.regroup, moves.flatten, moves.change_rank, *[moves.transpose] * 3]
ROWS = [
    products.matmul,
    products.matmul,
    products.gemm,
    products.attend,
    reductions.softmax,
    reductions.layer_norm,
]
WINDOWS = [
    products.convolve,
    products.convolve,
    products.residual_block,
    products.convolve_transposed,
    products.pool,
    products.pool,
    products.resize,
    reductions.channel_norm,
]
OTHERS = [
    *(maps.compare, maps.cast, maps.cast, maps.long_formula),
    *(moves.expand, moves.tile, moves.slice_axes, moves.slice_axes, moves.split, moves.pad),
    *(moves.concat, moves.concat, moves.gather, moves.scatter, moves.add_positions),
    *(reductions.reduce, reductions.reduce, reductions.arg_extreme, reductions.running_sum),
    *(reductions.spelled_out_norm, moves.slice_by_data, moves.compress, branch, branch, loop),
]


def grow(graph, x, length):
    """A chain from `x`, in which maps and views, the stuff of fusion, come most often."""
    for _ in range(length):
        steps = graph.pick(*[MAPS] * 4, *[VIEWS, WINDOWS, OTHERS] * 2, ROWS, ROWS)
        for _ in range(4):
            with suppress(UnfitError):
                x = graph.pick(*steps)(graph, x)
                break
    return x


def random_graph(seed):
    """Returns a graph and its outputs: the ends of its chains, and some values along them."""
    graph = RandomGraph(seed)
    outputs = []
    while not outputs or graph.chance(0.4):
        with suppress(UnfitError):
            if graph.values and graph.chance(0.8):
                start = graph.pick(*graph.values)
            elif graph.chance(0.1):
                sides = [fixed(graph.between(4, 15)) for _ in range(2)]
                sizes = [np.array([1, 2, 1]), fixed(graph.pick(16, 24, 32, 64)), *sides]
                start = graph.tensor(sizes, np.float32)
            else:
                sizes = [graph.size() for _ in range(graph.pick(0, 1, 2, 2, 3, 3, 4, 4, 4, 5))]
                start = graph.tensor(sizes, graph.pick(*TYPES), stored=0.15)
            outputs.append(grow(graph, start, graph.between(2, 8)))
    outputs += [value for value in graph.values if graph.chance(0.04)]
    return graph, list(dict.fromkeys(outputs))
