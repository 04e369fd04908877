"""Old opsets and odd attributes, which the official cases leave out, against ONNX Runtime."""

from itertools import chain, product

import lichen
import numpy as np
import pytest
from onnx import TensorProto

from .graphs import (
    assert_agrees,
    assert_close,
    floats,
    ints,
    model,
    node,
    one_operator,
    open_model,
)

HUGE = 2**63 - 1
IMAGE = floats(2, 4, 7, 9)
BLOCK = floats(3, 4, 5)
CHANNELS = [floats(4, seed=1), floats(4, seed=2), floats(4, seed=3), np.abs(floats(4, seed=4))]
PICKS = np.random.default_rng(0).integers(-4, 4, (2, 6, 5))


def case(name, opset, inputs, outputs=1, **attributes):
    label = "-".join([name, str(opset), *(f"{key}={value}" for key, value in attributes.items())])
    return pytest.param(name, opset, inputs, outputs, attributes, id=label.replace(" ", ""))


def reals(*numbers):
    return np.array(numbers, np.float32)


ELEMENTWISE = [
    case("Clip", 7, [BLOCK], min=-0.5),
    case("Clip", 7, [BLOCK], min=-0.5, max=0.25),
    case("Clip", 13, [BLOCK, None, np.float32(0.5)]),
    case("Dropout", 7, [BLOCK], ratio=0.3),
    case("Dropout", 13, [BLOCK, np.float32(0.3)], 2),
    case("Pow", 7, [np.abs(BLOCK), floats(5)]),
    case("Pow", 15, [BLOCK, np.int64(3)]),
    case("Mod", 13, [PICKS, ints(-3, 3, 2, -2, 1)]),
    case("Sum", 8, [BLOCK, floats(5), floats(4, 1)]),
    case("PRelu", 9, [IMAGE, floats(4, 1, 1)]),
    *(
        case(name, 20, [np.concatenate([floats(70) * 3, reals(-100, 100, 0)])])
        for name in ("Softplus", "Softsign", "Mish", "Selu", "Celu", "Elu", "Gelu", "HardSwish")
    ),
]

REARRANGING = [
    case("Slice", 9, [BLOCK], starts=[1, -3], ends=[HUGE, -1], axes=[0, 2]),
    case("Slice", 9, [BLOCK], starts=[2], ends=[1]),
    case("Slice", 13, [BLOCK, ints(-1, 99), ints(-HUGE, 0), ints(-1, 1), ints(-2, -1)]),
    case("Slice", 13, [BLOCK, ints(1), ints(HUGE), ints(2), ints(2**40)]),
    case("Slice", 13, [floats(0, 3), ints(0), ints(5)]),
    case("Split", 11, [BLOCK], 3, axis=-1, split=[2, 0, 3]),
    case("Split", 7, [BLOCK], 2, axis=1),
    case("Split", 18, [BLOCK], 3, axis=2, num_outputs=3),
    case("Squeeze", 11, [floats(1, 3, 1, 2)], axes=[-2]),
    case("Squeeze", 13, [floats(1, 3, 1, 2)]),
    case("Unsqueeze", 11, [BLOCK], axes=[-1, 0]),
    case("Reshape", 7, [BLOCK, ints(0, -1)]),
    case("Reshape", 14, [floats(0, 4), ints(4, 0)], allowzero=1),
    case("Flatten", 9, [BLOCK], axis=3),
    case("Expand", 8, [floats(3, 1), ints(2, 1, 0)]),
    case("Tile", 7, [BLOCK, ints(2, 1, 3)]),
    case("Tile", 13, [BLOCK, ints(2, 0, 3)]),
    case("Concat", 7, [BLOCK, floats(3, 0, 5), floats(3, 2, 5)], axis=1),
    case("Concat", 13, [floats(0, 0, 0), BLOCK, floats(3, 0, 5)], axis=1),
    case("Concat", 13, [floats(0, 2), floats(0, 3)], axis=1),
    case("Pad", 11, [BLOCK, ints(0, -5, 2, 0, 3, -1), np.float32(2)]),
    case("Pad", 11, [floats(0, 3), ints(1, 0, 1, 1)]),
    case("Pad", 19, [BLOCK, ints(0, -1, 12, 0, 2, 7)], mode="wrap"),
    case("Pad", 7, [BLOCK], pads=[0, 1, 2, 1, 0, -1], value=1.5),
    *(
        case("Pad", 19, [BLOCK, ints(2, 1, 1, 3), None, ints(-1, 1)], mode=mode)
        for mode in ("reflect", "edge", "wrap")
    ),
    case("DepthToSpace", 7, [IMAGE], blocksize=2),
    case("SpaceToDepth", 7, [floats(2, 3, 6, 9)], blocksize=3),
    case("Trilu", 14, [BLOCK, np.int64(-1)], upper=0),
    case("OneHot", 9, [PICKS, ints(4), reals(-1, 2)], axis=1),
    case("EyeLike", 9, [floats(7, 9)], k=-2, dtype=TensorProto.INT64),
    case("Range", 11, [np.int64(100), np.int64(-7), np.int64(-3)]),
    case("Range", 11, [np.float32(-1e-9), np.float32(2), np.float32(0.5)]),
    case("Range", 11, [np.float32(0.5), np.float32(20), np.float32(0.25)]),
]

INDEXING = [
    case("Gather", 11, [BLOCK, PICKS.astype(np.int32)], axis=1),
    case("GatherElements", 11, [BLOCK, PICKS], axis=1),
    case("GatherND", 11, [IMAGE, ints(1, -1, 0, 2, -2, 0).reshape(3, 1, 2)]),
    case("GatherND", 12, [floats(2, 4, 30), PICKS.reshape(2, 30, 1)], batch_dims=1),
    case("Scatter", 9, [BLOCK, np.full((2, 1, 5), 3), floats(2, 1, 5)], axis=1),
    *(
        case("ScatterElements", 18, [data, PICKS, updates], axis=1, reduction=reduction)
        for reduction in ("add", "mul", "min", "max")
        for data, updates in [
            (BLOCK, floats(2, 6, 5)),
            ((BLOCK * 9).astype(np.int32), PICKS.astype(np.int32)),
        ]
    ),
    case("ScatterND", 11, [IMAGE, ints(1, -1, 0, 2).reshape(2, 2), floats(2, 7, 9)]),
    case("TopK", 9, [BLOCK], 2, k=3, axis=1),
    case("TopK", 11, [floats(3, 500), ints(500)], 2, largest=0),
    case("TopK", 11, [PICKS, ints(4)], 2, axis=1),
    case("TopK", 11, [BLOCK, ints(0)], 2),
    case("CumSum", 11, [floats(150, 3), np.int32(0)], exclusive=1, reverse=1),
    case("CumSum", 14, [PICKS, np.int64(-2)]),
]

STATISTICS = [
    *(
        case(f"Reduce{kind}", 11, [np.abs(IMAGE)], axes=[-1, 1], keepdims=keep)
        for kind in ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum")
        for keep in (0, 1)
    ),
    case("ReduceSumSquare", 7, [PICKS.astype(np.int32)]),
    case("ReduceL2", 13, [np.int32([50_000, -50_000])]),
    case("ReduceL2", 13, [np.float16([300, 400])]),
    *(
        case(f"Reduce{kind}", 18, [np.abs(BLOCK), ints()], noop_with_empty_axes=1)
        for kind in ("L2", "LogSum", "LogSumExp", "SumSquare")
    ),
    *(case(f"Reduce{kind}", 18, [floats(0, 3), ints(0)]) for kind in ("Max", "Prod", "LogSumExp")),
    case("ReduceSum", 13, [BLOCK, ints()], noop_with_empty_axes=1),
    case("ArgMax", 12, [PICKS.astype(np.int32)], axis=1, select_last_index=1),
    case("ArgMin", 7, [BLOCK], keepdims=0),
    *(
        case(name, opset, [IMAGE], **axis)
        for name in ("Softmax", "LogSoftmax", "Hardmax")
        for opset in (11, 13)
        for axis in ({}, {"axis": 2})
    ),
    case("BatchNormalization", 7, [IMAGE, *CHANNELS], epsilon=0.01),
    case("BatchNormalization", 9, [floats(9, 4), *CHANNELS]),
    case("BatchNormalization", 7, [BLOCK, *[np.abs(floats(4, 5))] * 4], spatial=0),
    case("BatchNormalization", 15, [floats(9), *(each[:1] for each in CHANNELS)]),
    case("BatchNormalization", 15, [IMAGE, *CHANNELS], 3, training_mode=1, momentum=0.75),
    case("InstanceNormalization", 7, [BLOCK, *CHANNELS[:2]]),
    case("GroupNormalization", 21, [IMAGE, *CHANNELS[:2]], num_groups=2),
    case("LayerNormalization", 17, [IMAGE, floats(7, 9)], 3, axis=2),
    case("LpNormalization", 7, [np.concatenate([BLOCK, 0 * BLOCK])], axis=1, p=1),
    case("LRN", 7, [IMAGE], size=3, alpha=0.5, beta=0.6, bias=2.0),
    case("Gemm", 7, [floats(5, 7), floats(9, 5), floats(7, 1)], transA=1, transB=1, alpha=0.5),
]

WINDOWS = [
    *(
        case(name, 11, inputs, auto_pad=mode, kernel_shape=[3, 4], strides=[2, 3])
        for mode in ("VALID", "SAME_UPPER", "SAME_LOWER")
        for name, inputs in [
            ("Conv", [IMAGE, floats(5, 4, 3, 4)]),
            ("ConvTranspose", [IMAGE, floats(4, 5, 3, 4)]),
            ("MaxPool", [IMAGE]),
            ("AveragePool", [IMAGE]),
            ("LpPool", [IMAGE]),
        ]
    ),
    case("Conv", 7, [IMAGE, floats(6, 2, 2, 3), floats(6)], group=2, dilations=[3, 1]),
    case("Conv", 11, [floats(1, 2, 4, 5, 6), floats(3, 2, 2, 3, 1)], pads=[0, 2, 1, 1, 0, 0]),
    case(
        "ConvTranspose", 7, [BLOCK, floats(4, 3, 3), floats(6)], group=2, strides=[2], pads=[1, 0]
    ),
    case("ConvTranspose", 11, [BLOCK, floats(4, 3, 2)], strides=[3], output_padding=[2]),
    *(
        case("ConvTranspose", 11, [BLOCK, floats(4, 3, 4)], strides=[2], output_shape=[size])
        for size in (9, 10, 13)
    ),
    case(
        "MaxPool", 10, [IMAGE], kernel_shape=[2, 2], strides=[2, 2], dilations=[2, 1], ceil_mode=1
    ),
    case("AveragePool", 7, [IMAGE], kernel_shape=[3, 3], pads=[2, 0, 1, 1], count_include_pad=1),
    case(
        "AveragePool",
        19,
        [IMAGE],
        kernel_shape=[2, 3],
        strides=[3, 3],
        dilations=[2, 2],
        ceil_mode=1,
        count_include_pad=1,
    ),
    case("LpPool", 7, [BLOCK], kernel_shape=[2], p=3),
    case("GlobalLpPool", 7, [IMAGE], p=3),
]

TRANSFORMS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
]
TARGETS = [[reals(1, 1, 1.7, 0.6)], [None, ints(2, 4, 1, 21)]]

RESIZING = [
    *(
        case("Upsample", 7, [IMAGE], mode=mode, scales=[1.0, 1.0, 2.0, 1.5])
        for mode in ("nearest", "linear")
    ),
    *(
        case(name, opset, [IMAGE, reals(1, 1, 2.5, scale)], mode=mode)
        for name, opset, scale in [("Upsample", 9, 3), ("Resize", 10, 0.6)]
        for mode in ("nearest", "linear")
    ),
    *(
        case("Resize", 19, [IMAGE, None, *target], mode=mode, coordinate_transformation_mode=way)
        for mode, way, target in product(["nearest", "linear", "cubic"], TRANSFORMS, TARGETS)
    ),
    *(
        case(
            "Resize",
            11,
            [IMAGE, reals(), reals(1, 1, 2, 0.5)],
            nearest_mode=rounding,
            coordinate_transformation_mode=way,
        )
        for rounding in ("round_prefer_ceil", "floor", "ceil")
        for way in ("asymmetric", "tf_half_pixel_for_nn")
    ),
    *(
        case(
            "Resize",
            18,
            [IMAGE, None, reals(1, 1, 0.45, 1.3)],
            mode=mode,
            antialias=1,
            exclude_outside=excludes,
        )
        for mode, excludes in product(["linear", "cubic"], [0, 1])
    ),
    case("Resize", 13, [PICKS.astype(np.int32), None, reals(2, 1, 3)]),
]

LAYER = [
    BLOCK,
    floats(2, 8, 5),
    floats(2, 8, 2),
    floats(2, 16),
    np.array([3, 1, 2, 3], np.int32),
    floats(2, 4, 2),
    floats(2, 4, 2),
    floats(2, 6),
]
RECURRENT = [
    case("LSTM", 7, LAYER, 3, direction="bidirectional", hidden_size=2),
    case(
        "GRU",
        7,
        [BLOCK[:1], floats(1, 6, 5), floats(1, 6, 2), floats(1, 12)],
        2,
        hidden_size=2,
        linear_before_reset=1,
    ),
]

FAMILIES = [ELEMENTWISE, REARRANGING, INDEXING, STATISTICS, WINDOWS, RESIZING, RECURRENT]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "fed"])
@pytest.mark.parametrize(
    ("name", "opset", "inputs", "outputs", "attributes"),
    list(chain(*FAMILIES)),
)
def test_agrees_with_onnx_runtime(name, opset, inputs, outputs, attributes, stored):
    assert_agrees(*one_operator(name, opset, inputs, outputs, stored, **attributes))


@pytest.mark.parametrize(
    ("name", "inputs", "attributes"),
    [
        ("Resize", [None, reals(1, 1, 2, 1.5)], {"mode": "linear"}),
        ("Resize", [None, reals(1, 1, 2, 2)], {"mode": "nearest"}),
        ("DepthToSpace", [], {"blocksize": 2, "mode": "DCR"}),
        ("DepthToSpace", [], {"blocksize": 2, "mode": "CRD"}),
        ("SpaceToDepth", [], {"blocksize": 2}),
        ("LRN", [], {"size": 5, "alpha": 0.5}),
        ("InstanceNormalization", [floats(20), floats(20)], {}),
        ("CumSum", [np.int64(2)], {}),
        ("GatherND", [ints(1, 0, 0, 19).reshape(2, 2)], {}),
    ],
)
def test_takes_the_channels_last_result_of_a_convolution(name, inputs, attributes):
    names = ["" if array is None else f"w{i}" for i, array in enumerate(inputs)]
    weights = {key: np.asarray(array) for key, array in zip(names, inputs, strict=True) if key}
    nodes = [node("Conv", ["x", "w"], ["c"]), node(name, ["c", *names], ["y"], **attributes)]
    feed = {"x": IMAGE}
    assert_agrees(model(nodes, ["y"], feed, {"w": floats(20, 4, 2, 2), **weights}), feed)


# ONNX Runtime starts at opset 7, so these are judged by NumPy.
@pytest.mark.parametrize(
    ("name", "opset", "inputs", "attributes", "expected"),
    [
        ("Add", 6, [BLOCK, floats(4)], {"broadcast": 1, "axis": 1}, BLOCK + floats(4)[:, None]),
        (
            "Greater",
            1,
            [BLOCK, floats(3)],
            {"broadcast": 1, "axis": 0},
            floats(3)[:, None, None] < BLOCK,
        ),
        (
            "Mul",
            1,
            [BLOCK, floats(5)],
            {"broadcast": 1, "consumed_inputs": [0, 0]},
            BLOCK * floats(5),
        ),
        (
            "PRelu",
            6,
            [BLOCK, floats(4)],
            {},
            np.where(BLOCK < 0, BLOCK * floats(4)[:, None], BLOCK),
        ),
        ("Reshape", 1, [BLOCK], {"shape": [0, -1]}, BLOCK.reshape(3, 20)),
        ("Concat", 1, [BLOCK, BLOCK], {}, np.concatenate([BLOCK, BLOCK], 1)),
        ("Cast", 1, [BLOCK], {"to": "DOUBLE"}, BLOCK.astype(np.float64)),
        ("Pad", 1, [floats(3)], {"paddings": [1, 2]}, np.pad(floats(3), (1, 2))),
        ("Tile", 1, [BLOCK, reals(2), reals(1)], {}, np.tile(BLOCK, (1, 2, 1))),
        (
            "Upsample",
            1,
            [IMAGE],
            {"height_scale": 2.0, "width_scale": 3.0},
            IMAGE.repeat(2, 2).repeat(3, 3),
        ),
        ("Split", 1, [BLOCK, reals(3)], {}, BLOCK),
        (
            "Selu",
            1,
            [BLOCK],
            {},
            1.0507 * np.where(BLOCK < 0, 1.6732 * np.expm1(BLOCK), BLOCK),
        ),
        ("GlobalLpPool", 1, [BLOCK], {"p": 1.0}, np.abs(BLOCK).sum(2, keepdims=True)),
    ],
)
def test_opsets_before_7(name, opset, inputs, attributes, expected):
    proto, feed = one_operator(name, opset, inputs, **attributes)
    assert_close(open_model(proto).run(None, feed), [expected])


@pytest.mark.parametrize(
    ("opset", "attributes", "axes"),
    [(9, {}, (0, 2)), (7, {"spatial": 0}, (0,)), (6, {}, (0, 2)), (6, {"is_test": 1}, None)],
)
def test_old_batch_normalization_trains_if_it_gives_statistics(opset, attributes, axes):
    shape = (4, 5) if axes == (0,) else (4,)
    gain, shift, *running = (np.abs(floats(*shape, seed=seed)) for seed in range(4))
    inputs = [BLOCK, gain, shift, *running]
    proto, feed = one_operator("BatchNormalization", opset, inputs, 5, momentum=0.75, **attributes)
    current = [BLOCK.mean(axes), BLOCK.var(axes)] if axes else running
    blends = [0.75 * old + 0.25 * new for old, new in zip(running, current, strict=True)]
    gain, shift, mean, variance = (each.reshape(4, -1) for each in (gain, shift, *current))
    y = (BLOCK - mean) / np.sqrt(variance + 1e-5) * gain + shift
    assert_close(open_model(proto).run(None, feed), [y, *blends, *current])


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "fed"])
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
@pytest.mark.parametrize("name", ["Div", "Mod"])
def test_integer_division_is_defined_for_every_divisor(name, dtype, stored):
    """By zero it gives zero, and the one quotient that overflows wraps round, as in NumPy."""
    dividends = np.tile(np.array([7, 0, np.iinfo(dtype).min], dtype), 50)
    divisors = np.tile(ints(0, 0, -1).astype(dtype), 50)
    with np.errstate(all="ignore"):
        expected = dividends // divisors if name == "Div" else dividends % divisors
    proto, feed = one_operator(name, 14, [dividends, divisors], stored=stored)
    assert_close(open_model(proto).run(None, feed), [expected])


@pytest.mark.parametrize("index", [4, -5, 2**32, HUGE, -HUGE - 1])
@pytest.mark.parametrize("stored", [True, False], ids=["stored", "fed"])
@pytest.mark.parametrize(
    "name", ["Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"]
)
def test_an_index_out_of_range_names_its_node(name, stored, index):
    indices = np.zeros((300, 1), np.int64)
    indices[-2] = index
    inputs = [floats(4, 1), indices, *([floats(300, 1)] if "Scatter" in name else [])]
    proto, feed = one_operator(name, 18, inputs, stored=stored)
    with pytest.raises(lichen.InputError, match=f"subject.*index {index} is out of range"):
        open_model(proto).run(None, feed)


def test_group_normalization_18_scales_each_group():
    scale, shift = floats(2, seed=1), floats(2, seed=2)
    proto, feed = one_operator("GroupNormalization", 18, [IMAGE, scale, shift], num_groups=2)
    groups = IMAGE.reshape(2, 2, -1)
    normal = (groups - groups.mean(2, keepdims=True)) / np.sqrt(groups.var(2, keepdims=True) + 1e-5)
    expected = (normal * scale[:, None] + shift[:, None]).reshape(IMAGE.shape)
    assert_close(open_model(proto).run(None, feed), [expected])


def test_constants_of_every_form():
    forms = {"value_int": 7, "value_ints": [1, -2], "value_float": 0.5, "value_floats": [1.5, 2.5]}
    nodes = [node("Constant", [], [name], **{name: value}) for name, value in forms.items()]
    assert_agrees(model(nodes, list(forms)), {})
