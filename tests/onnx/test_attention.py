"""The standard's attention operators, past the tiny sizes of the official cases."""

import lichen
import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from .contrib_graphs import rotary_tables
from .graphs import assert_agrees, assert_close, floats, ints, one_operator, open_model


def assert_follows_reference(proto, *feeds):
    """For what ONNX Runtime lacks."""
    session, reference = open_model(proto), ReferenceEvaluator(proto)
    for feed in feeds:
        assert_close(session.run(None, feed), reference.run(None, feed))


def operands(length, total, groups=2):
    return [floats(2, 6, length, 24), floats(2, groups, total, 24), floats(2, groups, total, 40)]


@pytest.mark.parametrize("groups", [1, 2, 6])
@pytest.mark.parametrize("length", [1, 37])
@pytest.mark.parametrize("mask", [None, "bool", "float"])
def test_attention_with_a_past(groups, length, mask):
    bias = floats(2, 1, length, length + 50)
    masks = {None: None, "bool": bias > -1, "float": bias}
    inputs = [*operands(length, length, groups), masks[mask], *operands(1, 50, groups)[1:]]
    assert_agrees(*one_operator("Attention", 23, inputs, 3, stored=False, is_causal=1, softcap=2.0))


def test_one_plan_serves_every_count_of_keys():
    inputs = [*operands(9, 70), None, None, None, ints(70, 9)]
    proto, feed = one_operator(
        "Attention", 25, inputs, stored=False, is_causal=1, left_window_size=11
    )
    assert_follows_reference(proto, feed, feed | {"x6": ints(4, 33)}, feed | {"x6": ints(0, 70)})


@pytest.mark.parametrize("interleaved", [0, 1])
@pytest.mark.parametrize("rotated", [16, 64])
def test_rotary_embedding(interleaved, rotated):
    positions = np.arange(2 * 19).reshape(2, 19)[:, ::-1].copy()
    inputs = [floats(2, 19, 3 * 64), *rotary_tables(40, rotated // 2), positions]
    options = {"interleaved": interleaved, "num_heads": 3, "rotary_embedding_dim": rotated}
    assert_agrees(*one_operator("RotaryEmbedding", 23, inputs, **options))


@pytest.mark.parametrize("mode", ["linear", "circular"])
def test_tensor_scatter(mode):
    inputs = [floats(2, 3, 20, 8), floats(2, 3, 4, 8), ints(0, 16)]
    proto, feed = one_operator("TensorScatter", 24, inputs, stored=False, mode=mode)
    later = ints(18, 45) if mode == "circular" else ints(7, 3)
    assert_follows_reference(proto, feed, feed | {"x2": later})


@pytest.mark.parametrize("tokens", [0, 1, 30])
def test_grouped_matmul(tokens):
    x, weights, bias = floats(tokens, 20), floats(8, 33, 20), floats(8, 33)
    choices = np.random.default_rng(0).integers(0, 8, (tokens, 2))
    proto, feed = one_operator("GroupedMatMul", 29, [x, weights, choices, bias], transB=1)
    expected = np.einsum("mk,msnk->msn", x, weights[choices]) + bias[choices]
    assert_close(open_model(proto).run(None, feed), [expected])


@pytest.mark.parametrize(("queries", "values"), [(6, 0), (2, 4)])
@pytest.mark.parametrize("length", [0, 1, 40])
def test_linear_attention(queries, values, length):
    heads = values or 2
    inputs = [
        floats(2, length, queries * 12),
        floats(2, length, 2 * 12, seed=1) / 4,
        floats(2, length, heads * 19),
        floats(2, heads, 12, 19),
        -np.abs(floats(2, length, heads * 12, seed=2)),
        np.abs(floats(2, length, heads)) / 3,
    ]
    options = {"q_num_heads": queries, "kv_num_heads": 2, "v_num_heads": values}
    assert_follows_reference(*one_operator("LinearAttention", 29, inputs, 3, False, **options))


@pytest.mark.parametrize("length", [1, 30])
def test_causal_conv(length):
    inputs = [floats(2, 21, length), floats(21, 1, 4), floats(21), floats(2, 21, 6)]
    options = {"dilation": 2, "activation": "silu"}
    assert_follows_reference(*one_operator("CausalConvWithState", 29, inputs, 2, **options))


SEQUENCE = floats(1, 3, 8)
LINEAR = {"q_num_heads": 2, "kv_num_heads": 2}


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("Attention", operands(3, 3, groups=4), {}, "divisor of the heads"),
        ("Attention", operands(3, 3, groups=0), {}, "divisor of the heads"),
        ("Attention", [SEQUENCE] * 3, {}, "num_heads"),
        ("Attention", [*operands(3, 3), floats(5, 3)], {}, "does not broadcast"),
        ("Attention", [*operands(3, 3), None, floats(2, 2, 1, 24)], {}, "expected both"),
        ("Attention", [*operands(3, 3), None, None, None, ints(1, 2, 3)], {}, "lengths"),
        ("Attention", operands(3, 3), {"left_window_size": -2}, "-1 or more"),
        ("RotaryEmbedding", [floats(1, 2, 3, 8), *[floats(1, 3, 3)] * 2], {}, "cosines"),
        ("TensorScatter", [SEQUENCE, SEQUENCE, ints(1)], {}, "index 3 is out of range"),
        ("TensorScatter", [SEQUENCE, SEQUENCE], {"axis": 0}, "batch"),
        ("GroupedMatMul", [floats(1, 2), floats(3, 2, 2), ints([3])], {}, "out of range"),
        ("LinearAttention", [SEQUENCE] * 3, LINEAR, 'needs the input "decay"'),
        (
            "LinearAttention",
            [SEQUENCE, SEQUENCE[:, :2], SEQUENCE],
            LINEAR | {"update_rule": "linear"},
            "has shape",
        ),
        ("CausalConvWithState", [SEQUENCE, floats(3, 1, 2)], {"dilation": 0}, "dilation"),
    ],
)
def test_bad_nodes_are_named(name, inputs, attributes, cause):
    proto, feed = one_operator(name, 29, inputs, stored=False, **attributes)
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        open_model(proto).run(None, feed)
