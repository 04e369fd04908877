"""The chains that ONNX Runtime's optimisers fuse, against ONNX Runtime."""

import lichen
import numpy as np
import pytest

from .contrib_graphs import check, check_half, contrib, ints32
from .graphs import (
    assert_agrees,
    assert_close,
    floats,
    model,
    node,
    one_operator,
    open_model,
    open_oracle,
)

X = floats(2, 5, 12)
SKIP, SCALE, SHIFT, BIAS = floats(2, 5, 12, seed=1), *(floats(12, seed=i) for i in range(3))


@pytest.mark.parametrize(
    ("name", "inputs", "attributes"),
    [
        ("Gelu", [X], {}),
        ("BiasGelu", [X, BIAS], {}),
        ("FastGelu", [X], {}),
        ("FastGelu", [X, BIAS], {}),
        ("QuickGelu", [X], {}),
        ("QuickGelu", [X], {"alpha": 1.0}),
        ("TransposeMatMul", [X, SKIP], {"transB": 1, "alpha": 0.5}),
        ("FusedMatMul", [X, SKIP], {"transA": 1}),
        ("FusedMatMul", [X, BIAS], {"transB": 1}),
        ("FusedMatMul", [floats(5, 2, 3, 4), floats(2, 3, 4, 6)], {"transBatchA": 1}),
        ("FusedMatMul", [floats(2, 3, 5, 4), floats(6, 2, 3, 4)], {"transBatchB": 1, "transB": 1}),
    ],
)
def test_operator(name, inputs, attributes):
    check(name, inputs, **attributes)
    check_half(name, inputs, **attributes)


@pytest.mark.parametrize(
    "activation",
    [
        {"activation": "Relu"},
        {"activation": "Tanh"},
        {"activation": "Sigmoid"},
        {"activation": "LeakyRelu", "activation_params": [0.3]},
        {"activation": "Clip", "activation_params": [-1.0, 2.0]},
        {"activation": "HardSigmoid", "activation_params": [0.1, 0.4]},
    ],
    ids=str,
)
@pytest.mark.parametrize("residual", [None, floats(2, 6, 4, 4)], ids=["plain", "residual"])
def test_fused_conv(activation, residual):
    inputs = [floats(2, 4, 7, 7), floats(6, 2, 3, 3) / 3, floats(6), residual]
    check("FusedConv", inputs, stored=True, group=2, pads=[1] * 4, strides=[2, 2], **activation)


@pytest.mark.parametrize(
    "activation",
    [
        {"activation": "Relu"},
        {"activation": "Softplus"},
        {"activation": "LeakyRelu", "activation_alpha": 0.2},
        {"activation": "HardSigmoid", "activation_alpha": 0.1, "activation_beta": 0.3},
        {"activation": "Selu", "activation_alpha": 1.5, "activation_gamma": 0.7},
    ],
    ids=str,
)
def test_fused_gemm(activation):
    inputs = [floats(3, 8), floats(5, 8), floats(5)]
    check("FusedGemm", inputs, transB=1, alpha=0.5, beta=2.0, **activation)


@pytest.mark.parametrize("skip", [SKIP, SKIP[:1], SKIP[0]], ids=["whole", "one", "matrix"])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("SkipLayerNormalization", [SCALE]),
        ("SkipLayerNormalization", [SCALE, SHIFT, BIAS]),
        ("SkipSimplifiedLayerNormalization", [SCALE]),
        ("SkipSimplifiedLayerNormalization", [SCALE, BIAS]),
    ],
)
def test_skip_layer_norm(name, skip, parameters):
    check(name, [X, skip, *parameters], 4, epsilon=0.01)
    check_half(name, [X, skip, *parameters])


@pytest.mark.parametrize("axis", [-1, 1])
def test_simplified_layer_norm(axis):
    scale = floats(*X.shape[axis:])
    assert_agrees(*one_operator("SimplifiedLayerNormalization", 14, [X, scale], 2, axis=axis))


IDS = ints32([3, 1, 4, 1, 5], [9, 2, 6, 0, 0])


@pytest.mark.parametrize("segments", [None, IDS % 2])
@pytest.mark.parametrize("mask", [None, np.sign(IDS)])
@pytest.mark.parametrize("places", [None, IDS[::-1].copy(), IDS[:1]])
def test_embed_layer_norm(segments, mask, places):
    tables = [floats(10, 12), floats(11, 12), None if segments is None else floats(2, 12)]
    inputs = [IDS, segments, *tables, SCALE, SHIFT, mask, places]
    check("EmbedLayerNormalization", inputs, 3, stored=True)
    check_half("EmbedLayerNormalization", inputs, 3, stored=True)


def assert_means(fused, nodes, outputs):
    """For operators that ONNX Runtime has only on GPUs: it runs the chain that they stand for."""
    proto, feed = fused
    expected = open_oracle(model(nodes, outputs, feed).SerializeToString()).run(None, feed)
    assert_close(open_model(proto).run(None, feed), expected)


def test_bias_add():
    nodes = [node("Sum", ["x0", "x1", "x2"], ["y"])]
    assert_means(contrib("BiasAdd", [X, BIAS, SKIP]), nodes, ["y"])


def test_bias_split_gelu():
    nodes = [
        node("Add", ["x0", "x1"], ["sum"]),
        node("Split", ["sum"], ["left", "right"], axis=-1, num_outputs=2),
        node("Gelu", ["right"], ["gate"]),
        node("Mul", ["left", "gate"], ["y"]),
    ]
    assert_means(contrib("BiasSplitGelu", [X, BIAS]), nodes, ["y"])


def channels_first(name):
    return node("Transpose", [name], [f"{name}_first"], perm=[0, 3, 1, 2])


def channels_last(name):
    return node("Transpose", [f"{name}_first"], [name], perm=[0, 2, 3, 1])


def test_group_norm():
    inputs = [floats(2, 12, 3, 4), SCALE, SHIFT]
    nodes = [node("GroupNormalization", ["x0", "x1", "x2"], ["y"], num_groups=3)]
    assert_means(
        contrib("GroupNorm", inputs, groups=3, activation=0, channels_last=0), nodes, ["y"]
    )


def test_skip_group_norm():
    inputs = [floats(2, 3, 4, 12), SCALE, SHIFT, floats(2, 1, 1, 12), BIAS]
    nodes = [
        node("Sum", ["x0", "x3", "x4"], ["sum"]),
        channels_first("sum"),
        node("GroupNormalization", ["sum_first", "x1", "x2"], ["normal"], num_groups=3),
        node("Sigmoid", ["normal"], ["gate"]),
        node("Mul", ["normal", "gate"], ["y_first"]),
        channels_last("y"),
    ]
    assert_means(contrib("SkipGroupNorm", inputs, 2, groups=3, activation=1), nodes, ["y", "sum"])


def test_channels_last_conv():
    inputs = [floats(2, 6, 7, 4), floats(5, 3, 2, 4), floats(5)]
    convolution = node("Conv", ["x0_first", "x1_first", "x2"], ["y_first"], auto_pad="SAME_UPPER")
    nodes = [channels_first("x0"), channels_first("x1"), convolution, channels_last("y")]
    assert_means(contrib("NhwcConv", inputs, auto_pad="SAME_UPPER"), nodes, ["y"])


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("FusedGemm", [floats(2, 2), floats(2, 2)], {"activation": "If"}, "expected one of"),
        ("FusedMatMul", [BIAS, BIAS], {"transBatchA": 1}, "out of range"),
        ("BiasGelu", [X, floats(7)], {}, "does not broadcast"),
        ("GroupNorm", [floats(1, 2, 2, 12), SCALE, SHIFT], {"groups": 5}, "do not divide"),
        (
            "EmbedLayerNormalization",
            [IDS, None, floats(9, 12), floats(5, 12), None, SCALE, SHIFT],
            {},
            "index 9 is out of range",
        ),
    ],
)
def test_bad_nodes_are_named(name, inputs, attributes, cause):
    proto, feed = contrib(name, inputs, **attributes)
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        open_model(proto).run(None, feed)
