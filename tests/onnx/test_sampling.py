"""Operators that sample, pool or rearrange parts of pictures, against ONNX's two runtimes."""

from itertools import product

import lichen
import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from .graphs import assert_agrees, assert_close, floats, ints, one_operator, open_model, open_oracle

MODES = ["linear", "nearest", "cubic"]
PADDINGS = ["zeros", "border", "reflection"]
IMAGE = floats(2, 37, 7, 9)
BOXES = np.array(
    [[0, 0, 8, 6], [1.3, 2.2, 5.9, 4.1], [-9, -7, 30, 21], [4, 3, 4.2, 3.1], [20, 20, 25, 25]],
    np.float32,
)
PICTURES = ints(0, 1, 1, 0, 1)
WILD = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 1e19, -1e10, 0.25], np.float32)


def agrees(name, opset, inputs, outputs=1, **attributes):
    assert_agrees(*one_operator(name, opset, inputs, outputs, stored=False, **attributes))


def run(name, opset, inputs, **attributes):
    proto, feed = one_operator(name, opset, inputs, stored=False, **attributes)
    return open_model(proto).run(None, feed)[0]


def agrees_with_reference(name, opset, inputs, **attributes):
    proto, feed = one_operator(name, opset, inputs, stored=False, **attributes)
    assert_close(open_model(proto).run(None, feed), ReferenceEvaluator(proto).run(None, feed))


@pytest.mark.parametrize(("mode", "padding", "corners"), list(product(MODES, PADDINGS, [0, 1])))
def test_grid_sample(mode, padding, corners):
    attributes = {"mode": mode, "padding_mode": padding, "align_corners": corners}
    agrees("GridSample", 20, [IMAGE, 2 * floats(2, 33, 21, 2)], **attributes)
    agrees("GridSample", 20, [floats(3, 3, 2, 5), floats(3, 4, 1, 2)], **attributes)
    if mode != "cubic":
        agrees("GridSample", 20, [floats(2, 5, 3, 4, 5), floats(2, 3, 4, 2, 3)], **attributes)
    # Here the reference evaluator clamps the coordinate, where ONNX Runtime clamps each tap.
    if mode != "cubic" or padding != "border":
        for x, grid in [((2, 2, 6), (2, 9, 1)), ((1, 1, 2, 3, 4, 3), (1, 2, 1, 2, 2, 4))]:
            agrees_with_reference("GridSample", 20, [floats(*x), floats(*grid)], **attributes)


@pytest.mark.parametrize("mode", ["bilinear", "nearest", "bicubic"])
def test_grid_sample_by_its_old_mode_names(mode):
    agrees("GridSample", 16, [IMAGE, floats(2, 3, 4, 2)], mode=mode)


def test_grid_sample_of_other_types():
    grid = floats(2, 3, 4, 2)
    agrees("GridSample", 20, [IMAGE.astype(np.float64), grid.astype(np.float64)])
    halves = [IMAGE.astype(np.float16), grid.astype(np.float16)]
    wide = run("GridSample", 20, [half.astype(np.float32) for half in halves])
    assert_close([run("GridSample", 20, halves)], [wide.astype(np.float16)], 0)
    labels = 2**60 + np.arange(24).reshape(2, 1, 3, 4)
    attributes = {"mode": "nearest", "padding_mode": "border"}
    small = run("GridSample", 20, [(labels - 2**60).astype(np.float32), grid], **attributes)
    assert (run("GridSample", 20, [labels, grid], **attributes) - 2**60 == small).all()


@pytest.mark.parametrize(("mode", "padding"), list(product(MODES, PADDINGS)))
def test_grid_sample_at_wild_coordinates(mode, padding):
    grid = np.stack(np.meshgrid(WILD, WILD), -1)[None]
    for corners, height in product([0, 1], [1, 5]):
        if corners and height == 1 and padding == "zeros":
            continue  # Every finite coordinate is then the one row's.
        x = np.ones((1, 2, height, 3), np.float32)
        y = run("GridSample", 20, [x, grid], mode=mode, padding_mode=padding, align_corners=corners)
        np.testing.assert_allclose(y.reshape(2, -1)[:, :-1], padding != "zeros", atol=1e-6)


@pytest.mark.parametrize("corners", [0, 1])
def test_affine_grid(corners):
    agrees("AffineGrid", 20, [floats(2, 2, 3), ints(2, 3, 5, 7)], align_corners=corners)
    agrees("AffineGrid", 20, [floats(2, 3, 4), ints(2, 1, 2, 5, 3)], align_corners=corners)


@pytest.mark.parametrize(("groups", "offset_groups"), [(1, 1), (2, 1), (2, 3), (12, 2)])
def test_deform_conv(groups, offset_groups):
    inputs = [floats(2, 12, 7, 9), floats(12, 12 // groups, 3, 2)]
    inputs += [2 * floats(2, offset_groups * 12, 4, 8), floats(12)]
    inputs += [floats(2, offset_groups * 6, 4, 8)]
    attributes = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 2, 1], "group": groups}
    for count, stored in product([3, 5], [False, True]):
        proto, feed = one_operator(
            "DeformConv", 19, inputs[:count], 1, stored, offset_group=offset_groups, **attributes
        )
        assert_agrees(proto, feed)


def test_deform_conv_in_three_dimensions_without_offsets_is_conv():
    x, weights = floats(2, 3, 4, 5, 6), floats(2, 3, 2, 3, 2)
    conv, feed = one_operator("Conv", 19, [x, weights])
    y = run("DeformConv", 19, [x, weights, np.zeros((2, 36, 3, 3, 5), np.float32)])
    assert_close([y], open_oracle(conv.SerializeToString()).run(None, feed))


@pytest.mark.parametrize(("mode", "ratio"), list(product(["avg", "max"], [0, 1, 3])))
def test_roi_align(mode, ratio):
    attributes = {"mode": mode, "sampling_ratio": ratio, "output_height": 3, "output_width": 2}
    agrees("RoiAlign", 10, [IMAGE, BOXES, PICTURES], spatial_scale=0.7, **attributes)
    agrees("RoiAlign", 16, [IMAGE, BOXES, PICTURES], **attributes)
    agrees("RoiAlign", 16, [IMAGE, BOXES[:0], PICTURES[:0]], **attributes)
    doubles = [IMAGE.astype(np.float64), BOXES.astype(np.float64), PICTURES]
    agrees(
        "RoiAlign", 16, doubles, coordinate_transformation_mode="output_half_pixel", **attributes
    )


@pytest.mark.parametrize("scale", [1.0, 0.6])
def test_max_roi_pool(scale):
    rois = np.column_stack([PICTURES, BOXES]).astype(np.float32)
    agrees("MaxRoiPool", 1, [IMAGE, rois], pooled_shape=[3, 2], spatial_scale=scale)


def test_wild_boxes_give_finite_results():
    boxes = np.array(list(product(WILD, repeat=4)), np.float32)
    x, pictures = floats(1, 1, 4, 5), np.zeros(len(boxes), np.int64)
    for opset, mode, ratio in product([10, 16], ["avg", "max"], [0, 2]):
        y = run("RoiAlign", opset, [x, boxes, pictures], mode=mode, sampling_ratio=ratio)
        assert np.isfinite(y).all()
    rois = np.column_stack([pictures, boxes]).astype(np.float32)
    assert np.isfinite(run("MaxRoiPool", 1, [x, rois], pooled_shape=[2, 2])).all()


@pytest.mark.parametrize(("rank", "order"), list(product([1, 2, 3], [0, 1])))
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int8])
def test_max_pool_indices(rank, order, dtype):
    with_ties = np.round(2 * floats(2, 70, *[7, 9, 6][:rank])).astype(dtype)
    window = {"kernel_shape": [3, 2, 2], "strides": [2, 1, 3], "dilations": [1, 2, 1]}
    window = {name: numbers[:rank] for name, numbers in window.items()}
    agrees("MaxPool", 12, [with_ties], 2, storage_order=order, pads=[1] * 2 * rank, **window)
    agrees("MaxPool", 12, [with_ties], 2, storage_order=order, ceil_mode=1, **window)


def test_max_unpool():
    x = floats(2, 3, 2, 3)
    indices = np.random.default_rng(0).permutation(72)[:36].reshape(x.shape)
    window = {"kernel_shape": [3, 2], "strides": [2, 2]}
    agrees("MaxUnpool", 9, [x, indices], pads=[1, 0, 0, 1], **window)
    agrees("MaxUnpool", 11, [x, indices, ints(2, 3, 6, 7)], **window)


def test_col2im():
    window = {"strides": [2, 1], "dilations": [2, 2], "pads": [1, 0, 2, 1]}
    x = floats(2, 18, 24)
    x[0, 0, 0] = x[1, 4, 9] = np.inf
    agrees("Col2Im", 18, [x, ints(7, 9), ints(3, 2)], **window)
    agrees("Col2Im", 18, [floats(1, 16, 5), ints(20), ints(8)], strides=[3])
    agrees("Col2Im", 18, [floats(2, 12, 16), ints(3, 4, 4), ints(2, 3, 1)])
    for dtype in [np.int32, np.float64]:
        blocks = (9 * floats(1, 8, 6)).astype(dtype)
        agrees_with_reference("Col2Im", 18, [blocks, ints(3, 4), ints(2, 2)])


def test_center_crop_pad():
    agrees("CenterCropPad", 18, [IMAGE, ints(12, 4)], axes=[-1, 2])
    agrees("CenterCropPad", 18, [floats(4, 5), ints(7, 2)])


def test_reverse_sequence():
    agrees("ReverseSequence", 10, [floats(4, 3, 5), ints(4, 1, 3)])
    agrees("ReverseSequence", 10, [floats(3, 4), ints(2, 4, 3)], batch_axis=0, time_axis=1)


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "message"),
    [
        ("GridSample", [IMAGE, floats(2, 3, 3, 3)], {}, "2 coordinates"),
        ("GridSample", [IMAGE, floats(1, 3, 3, 2)], {}, "coordinates for 1 pictures"),
        ("GridSample", [IMAGE[..., :0], floats(2, 3, 3, 2)], {"padding_mode": "border"}, "no elem"),
        ("AffineGrid", [floats(2, 3, 3), ints(2, 1, 4, 4)], {}, "theta"),
        ("DeformConv", [IMAGE, floats(1, 37, 3, 3), floats(2, 18, 5, 6)], {}, "offset"),
        ("DeformConv", [IMAGE, floats(1, 37, 3, 3), IMAGE], {"offset_group": 0}, "offset groups"),
        ("RoiAlign", [IMAGE, BOXES, PICTURES + 1], {}, "picture 2"),
        ("RoiAlign", [IMAGE, BOXES, PICTURES[1:]], {}, "boxes"),
        ("RoiAlign", [IMAGE, BOXES, PICTURES], {"sampling_ratio": 2**40}, "sampling ratio"),
        ("RoiAlign", [IMAGE, BOXES, PICTURES], {"output_width": -1}, "negative"),
        ("MaxRoiPool", [IMAGE, BOXES], {"pooled_shape": [2, 2]}, "rows of 5"),
        ("MaxUnpool", [floats(1, 1, 2), ints(0, 9)[None, None]], {"kernel_shape": [2]}, "index 9"),
        ("Col2Im", [floats(1, 4, 5), ints(3, 3), ints(2, 2)], {}, "4 blocks"),
        ("Col2Im", [floats(1, 4, 4), ints(3, 3), ints(2, 0)], {}, "block_shape"),
        ("CenterCropPad", [floats(4, 5), ints(-(2**63), 2)], {}, "negative"),
        ("ReverseSequence", [floats(4, 2), ints(5, 1)], {}, "out of range"),
    ],
)
def test_bad_input_names_the_node(name, inputs, attributes, message):
    with pytest.raises(lichen.Error, match=f"subject.*{message}"):
        run(name, 21, inputs, **attributes)
