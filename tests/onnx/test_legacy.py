"""Operators that only old exporters wrote, against ONNX Runtime where it still has them."""

import lichen
import numpy as np
import pytest
from onnx import TensorProto, helper

from .graphs import assert_agrees, assert_close, floats, ints, one_operator, open_model

IMAGE = floats(2, 3, 7, 9)


def run(name, inputs, **attributes):
    proto, feed = one_operator(name, 7, inputs, **attributes)
    return open_model(proto).run(None, feed)


@pytest.mark.parametrize(
    ("name", "inputs", "attributes"),
    [
        ("Affine", [IMAGE], {"alpha": 1.5, "beta": -2.0}),
        ("Scale", [IMAGE], {"scale": 0.3}),
        ("ScaledTanh", [IMAGE], {"alpha": 1.7, "beta": 0.6}),
        ("ParametricSoftplus", [100 * IMAGE], {"alpha": 0.2, "beta": 5.0}),
        ("ThresholdedRelu", [IMAGE], {"alpha": 0.4}),
        ("ImageScaler", [IMAGE], {"scale": 0.5, "bias": [1.0, -2.0, 3.0]}),
        ("Crop", [IMAGE], {"border": [1, 2, 3, 1]}),
        ("Crop", [IMAGE], {"border": [1, 2, 0, 0], "scale": [3, 5]}),
        ("DynamicSlice", [IMAGE, ints(1, -4), ints(99, -1), ints(3, 2)], {}),
        ("DynamicSlice", [IMAGE, ints(1), ints(2)], {}),
        ("MeanVarianceNormalization", [IMAGE], {"across_channels": 0, "normalize_variance": 1}),
        ("MeanVarianceNormalization", [IMAGE], {"across_channels": 1, "normalize_variance": 1}),
        ("MeanVarianceNormalization", [IMAGE], {"across_channels": 0, "normalize_variance": 0}),
    ],
)
def test_removed_operator(name, inputs, attributes):
    assert_agrees(*one_operator(name, 7, inputs, **attributes))


def test_fills():
    assert_close(run("ConstantFill", [], shape=[2, 3], value=1.5), [np.full((2, 3), 1.5, "f")])
    results = run("ConstantFill", [IMAGE], extra_shape=[2], dtype=TensorProto.INT32, value=4.0)
    assert_close(results, [np.full((*IMAGE.shape, 2), 4, np.int32)])
    assert_close(run("ConstantFill", [ints(3, 1)], input_as_shape=1), [np.zeros((3, 1), "f")])
    results = run("GivenTensorFill", [], shape=[2, 1], values=[0.5, 2.0])
    assert_close(results, [np.array([[0.5], [2]], np.float32)])


@pytest.mark.parametrize(
    ("name", "inputs", "attributes"),
    [
        ("GridSample", [IMAGE, floats(2, 4, 5, 2)], {"mode": "bicubic", "align_corners": 1}),
        ("Inverse", [floats(2, 3, 5, 5)], {}),
        ("Trilu", [IMAGE, np.int64(-1)], {"upper": 0}),
    ],
)
def test_forerunner_of_the_standard(name, inputs, attributes):
    proto, feed = one_operator(name, 13, inputs, domain="com.microsoft", **attributes)
    proto.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    assert_agrees(proto, feed)


@pytest.mark.parametrize(
    ("name", "inputs", "attributes", "message"),
    [
        ("Crop", [IMAGE], {"border": [1, 2, -(2**63), 0]}, "border"),
        ("Crop", [IMAGE], {"border": [5, 0, 5, 0]}, "do not fit"),
        ("ImageScaler", [IMAGE], {"bias": [1.0, 2.0]}, "bias"),
        ("GivenTensorFill", [], {"shape": [3], "values": [1.0]}, "values"),
        ("ConstantFill", [IMAGE], {"extra_shape": [1] * 9}, "13"),
    ],
)
def test_bad_input_names_the_node(name, inputs, attributes, message):
    with pytest.raises(lichen.Error, match=f"subject.*{message}"):
        run(name, inputs, **attributes)
