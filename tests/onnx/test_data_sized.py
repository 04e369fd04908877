"""Operators whose results have a size that the data decides."""

import lichen
import numpy as np
import pytest

from .graphs import assert_agrees, floats, ints, model, node, one_operator, open_model

WORDS = np.array(["b", "", "ab", "a", "a\0", "é", "a\0b"], object)


def few_values(dtype, *shape):
    choices = np.random.default_rng(shape).integers(-2, 3, shape)
    return WORDS[choices + 4] if dtype is object else choices.astype(dtype)


def run(name, inputs, outputs=1, **attributes):
    proto, feed = one_operator(name, 21, inputs, outputs, **attributes)
    return open_model(proto).run(None, feed)


@pytest.mark.parametrize("dtype", [bool, np.float32, np.int64, np.uint8])
@pytest.mark.parametrize("shape", [(700,), (3, 1, 5, 2), (40, 1), (2, 0, 3)])
def test_non_zero(dtype, shape):
    assert_agrees(*one_operator("NonZero", 13, [few_values(dtype, *shape)]))


def test_non_zero_of_special_elements():
    assert run("NonZero", [np.float16([0, -0.0, np.nan, 1])])[0].tolist() == [[2, 3]]
    assert run("NonZero", [WORDS[:3]])[0].tolist() == [[0, 2]]
    assert run("NonZero", [np.float32(3)])[0].shape == (0, 1)


def test_later_nodes_follow_a_changing_count():
    nodes = [
        node("Relu", ["x"], ["positive"]),
        node("NonZero", ["positive"], ["columns"]),
        node("Transpose", ["columns"], ["rows"]),
        node("GatherND", ["x", "rows"], ["y"]),
    ]
    feeds = [{"x": floats(6, 9, seed=seed)} for seed in [0, 1, 2, 0]]
    assert_agrees(model(nodes, ["y", "rows"], feeds[0]), *feeds)


@pytest.mark.parametrize("dtype", [np.float32, np.int8, object])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("length", [0, 3, 9])
def test_compress(dtype, axis, length):
    inputs = [few_values(dtype, 4, 5, 3), few_values(bool, length)]
    assert_agrees(*one_operator("Compress", 11, inputs, axis=axis))


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.int8, object])
@pytest.mark.parametrize(("axis", "shape"), [(None, (9, 30)), (0, (60, 2)), (-2, (2, 90, 1))])
@pytest.mark.parametrize("is_sorted", [0, 1])
def test_unique(dtype, axis, shape, is_sorted):
    x = few_values(dtype, *shape)
    assert_agrees(*one_operator("Unique", 11, [x], 4, axis=axis, sorted=is_sorted))


@pytest.mark.parametrize("x", [[np.nan, 0, -0.0, -np.inf, np.nan, 1], []])
def test_unique_treats_special_floats_as_numpy_does(x):
    x = np.array(x, np.float64)
    expected = np.unique(x, return_index=True, return_inverse=True, return_counts=True)
    for result, wanted in zip(run("Unique", [x], 4), expected, strict=True):
        np.testing.assert_array_equal(result, wanted)


@pytest.mark.parametrize("has_centres", [0, 1])
@pytest.mark.parametrize(
    "limits",
    [[], [5], [2**63 - 1, 0.3], [40, 0.0, 0.5], [300, 1.0], [300, 0.5, -0.2], [9, 0.5, 99.0], [-1]],
)
def test_non_max_suppression(has_centres, limits):
    # Coarse numbers give tied scores, empty boxes and overlaps that are exactly at the threshold.
    boxes, scores = np.round(floats(2, 300, 4) * 4), np.round(floats(2, 3, 300), 1)
    limits = [ints(n) if isinstance(n, int) else np.float32([n]) for n in limits]
    inputs = [boxes, scores, *limits]
    assert_agrees(*one_operator("NonMaxSuppression", 11, inputs, center_point_box=has_centres))


def test_non_max_suppression_of_no_boxes():
    assert run("NonMaxSuppression", [floats(1, 0, 4), floats(1, 2, 0), ints(3)])[0].shape == (0, 3)


BOXES, SCORES = floats(1, 5, 4), floats(1, 2, 5)


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "cause"),
    [
        ("NonZero", [np.complex64([1])], {}, "complex64"),
        ("Compress", [floats(3), ints(1, 0)], {}, "expected bool"),
        ("Compress", [floats(3), None], {}, "left out"),
        ("Unique", [floats(3)], {"axis": 1}, "axis 1"),
        ("NonMaxSuppression", [BOXES, floats(1, 2, 6)], {}, r"\[1, 2, 6\]"),
        ("NonMaxSuppression", [BOXES, floats(5)], {}, r"\[5\]"),
        ("NonMaxSuppression", [BOXES, SCORES, ints()], {}, "one number"),
        ("NonMaxSuppression", [BOXES, SCORES, ints(1), np.float32(2)], {}, "iou_threshold is 2"),
    ],
)
def test_bad_input_names_the_node(name, inputs, attributes, cause):
    with pytest.raises(lichen.Error, match=f"subject.*{cause}"):
        run(name, inputs, **attributes)
