"""Operators on views that other operators made, and on operands that make no sense."""

import os

import lichen
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from .graphs import Node, Subgraph, check_model, constant, fed, options
from .operands import QUANTIZED, evaluate, int32, operand, outcome

COUNT = int(os.environ.get("LICHEN_TEST_GRAPHS", "30"))


def random_step(random, shape, source):
    """An operator, its other inputs and its options, and the shape that it gives."""
    x = np.empty(shape)
    axis = int(random.integers(x.ndim))
    order = random.permutation(x.ndim)
    starts = random.integers(0, shape)
    steps = random.choice([-2, -1, 1, 1, 2], x.ndim)
    picks = random.integers(0, shape[axis], 3)
    margins = random.integers(0, 2, (x.ndim, 2))
    times = np.where(np.array(shape) < 4, 2, 1)
    cut = x[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
    choices = [
        ("TRANSPOSE", [order], None, x.transpose(order)),
        ("REVERSE_V2", [[axis]], None, x),
        ("RESHAPE", [shape[::-1]], None, x.T),
        ("TILE", [times], None, np.tile(x, times)),
        ("PAD", [margins], None, np.pad(x, margins)),
        ("MIRROR_PAD", [margins], options("MirrorPadOptions", mode=1), np.pad(x, margins)),
        ("GATHER", [picks], options("GatherOptions", axis=axis), x.take(picks, axis)),
        ("SLICE", [starts, [-1] * x.ndim], None, np.empty(shape - starts)),
        ("STRIDED_SLICE", [starts, starts, steps], options("StridedSliceOptions", endMask=15), cut),
        (
            "REDUCE_MAX",
            [[axis]],
            options("ReducerOptions", keepDims=True),
            x.max(axis, keepdims=True),
        ),
    ]
    name, lists, table, y = choices[random.integers(len(choices))]
    return name, [source(int32(numbers)) for numbers in lists], table, y.shape


@pytest.mark.parametrize("kind", ["float32", "int32", "qint8"])
def test_random_graphs_of_views(kind):
    for seed in range(COUNT):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers(1, 7, random.integers(1, 5)))
        x = operand(kind, *shape)
        nodes = []
        for _ in range(5):
            name, lists, table, shape = random_step(random, shape, [constant, fed][seed % 2])
            moved, y = outcome(kind), outcome(kind)
            nodes.append(Node(name, [x, *lists], [moved], table))
            if random.random() < 0.7:
                x = moved
                continue
            nodes.append(Node("MAXIMUM", [moved, operand(kind, shape[-1], seed=1)], [y]))
            x = y
        check_model(Subgraph(nodes, [x]))


# For each operator, its number of inputs and its options' table.
OPERATORS = """ADD:2:Add SUB:2:Sub MUL:2:Mul DIV:2:Div POW:2 FLOOR_DIV:2 FLOOR_MOD:2 ATAN2:2
RIGHT_SHIFT:2 EQUAL:2 SELECT:3 SELECT_V2:3 CAST:1 BITCAST:1 QUANTIZE:1 FAKE_QUANT:1:FakeQuant
RELU6:1 PRELU:2 LEAKY_RELU:1:LeakyRelu EXP:1 LOG:1 RSQRT:1 GELU:1 LOGISTIC:1 TANH:1
SOFTMAX:1:Softmax LOG_SOFTMAX:1 L2_NORMALIZATION:1 MEAN:2:Reducer SUM:2:Reducer
REDUCE_MAX:2:Reducer ARG_MAX:2 CUMSUM:2:Cumsum TOPK_V2:2 SEGMENT_SUM:2 UNSORTED_SEGMENT_MAX:3
BUCKETIZE:1 SHAPE:1 RESHAPE:2 SQUEEZE:1 EXPAND_DIMS:2 TRANSPOSE:2 BROADCAST_TO:2 BROADCAST_ARGS:2
TILE:2 REVERSE_V2:2 CONCATENATION:2:Concatenation PACK:2:Pack UNPACK:1:Unpack SPLIT:2 SPLIT_V:3
PAD:2 PADV2:3 MIRROR_PAD:2:MirrorPad DILATE:3 SPACE_TO_DEPTH:1:SpaceToDepth
DEPTH_TO_SPACE:1:DepthToSpace SPACE_TO_BATCH_ND:3 BATCH_TO_SPACE_ND:3 SLICE:3
STRIDED_SLICE:4:StridedSlice GATHER:2:Gather GATHER_ND:2 SCATTER_ND:3 SPARSE_TO_DENSE:4
DYNAMIC_UPDATE_SLICE:3 REVERSE_SEQUENCE:2:ReverseSequence WHERE:1 UNIQUE:1 FILL:2 ZEROS_LIKE:1
RANGE:3 ONE_HOT:4:OneHot MATRIX_DIAG:1 MATRIX_SET_DIAG:2"""
TWO_OUTPUTS = {"TOPK_V2", "UNIQUE", "SPLIT", "SPLIT_V", "UNPACK"}
KINDS = ["float32", "float32", "float16", "int32", "bool", "string", "complex64", *QUANTIZED]
NUMBERS = np.array([0, 1, 2] * 6 + [-1, -1, -2, 3, 13, -(2**63), 2**63 - 1, 2**50])


def random_operand(random, kind, rank, is_data):
    if is_data:
        tensor = operand(kind, *random.choice([0, 1, 1, 2, 2, 2, 4], rank))
    else:
        shapes = [(), (1,), (2,), (rank,), (rank,), (rank,), (rank, 2), (2, 2), (2, rank), (0,)]
        tensor = fed(random.choice(NUMBERS, shapes[random.integers(len(shapes))]))
    if tensor.scale is not None:
        tensor.scale = random.choice([0.1, 0.1, 2**-12, 1e-44, 3e38])
    tensor.is_constant = random.random() < 0.5 and tensor.data.size > 0
    return tensor


def random_options(random, name):
    table = getattr(schema, name + "OptionsT")()
    for field, default in vars(table).items():
        is_byte = isinstance(default, bool) or field in ("fusedActivationFunction", "mode")
        numbers = [0, 0, 1, 7] if is_byte else [0, 0, 1, 2, 3, -1, 2**31 - 1, -(2**31)]
        setattr(table, field, type(default)(random.choice(numbers)))
    return table


@pytest.mark.parametrize("description", OPERATORS.split())
def test_nonsense_gives_a_result_or_an_error(description):
    name, input_count, *tables = description.split(":")
    errors = set()
    for seed in range(COUNT):
        random = np.random.default_rng(seed)
        kind, rank = random.choice(KINDS), random.choice([0, 1, 1, 2, 2, 3, 4, 4, 12])
        inputs = [
            random_operand(random, kind, rank, random.random() < (0.8 if place == 0 else 0.3))
            for place in range(int(input_count))
        ]
        outputs = [outcome(kind if random.random() < 0.8 else random.choice(KINDS))]
        outputs += [outcome(random.choice([kind, "int32"]))] * (name in TWO_OUTPUTS)
        table = random_options(random, *tables) if tables else None
        try:
            assert len(evaluate(name, inputs, outputs, table)) == len(outputs)
        except lichen.Error as error:
            errors.add(str(error))
    assert not [message for message in errors if "node 't" not in message]
