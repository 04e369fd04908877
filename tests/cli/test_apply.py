"""`lichen apply`, against ONNX Runtime on the whole image."""

import shlex

import numpy as np
import onnxruntime
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from scipy import ndimage

RANDOM = np.random.default_rng(9)
IMAGE = RANDOM.integers(0, 256, (45, 61, 3), np.uint8)
WEIGHTS = RANDOM.standard_normal((4, 3, 3, 3), np.float32)


@pytest.fixture
def network(lichen, save_model):
    tifffile.imwrite("in.tif", IMAGE)
    nodes = [
        helper.make_node("Conv", ["x", "w"], ["scores"], pads=[1] * 4),
        helper.make_node("Neg", ["scores"], ["opposite"]),
    ]
    inputs = {"x": (np.float32, [1, 3, "height", "width"])}
    return save_model(nodes, inputs, ["scores", "opposite"], {"w": WEIGHTS})


def scores_of(network, image):
    tensor = np.moveaxis(image, 2, 0)[None].astype(np.float32)
    scores = onnxruntime.InferenceSession(network).run(["scores"], {"x": tensor})[0]
    return np.moveaxis(scores[0], 0, 2)


def applied(lichen, network, line=""):
    lichen.succeed("apply", network, "in.tif", "out.tif", *shlex.split(line))
    return tifffile.imread("out.tif")


def test_scores_and_settings(lichen, network):
    expected = scores_of(network, IMAGE)
    assert_allclose(applied(lichen, network, "--tile 16"), expected, atol=2e-3)
    result = applied(lichen, network, "--output opposite --layout nchw")
    assert_allclose(result, -expected, atol=2e-3)
    result = applied(lichen, network, "--input-bands 2,1,0")
    assert_allclose(result, scores_of(network, IMAGE[..., ::-1]), atol=2e-3)


@pytest.mark.parametrize(
    ("line", "ends"),
    [
        ("--normalize percentile", np.percentile(IMAGE, [1, 99.8], (0, 1))),
        ("--percentiles 10,80", np.percentile(IMAGE, [10, 80], (0, 1))),
        ("--normalize range", (IMAGE.min((0, 1)), IMAGE.max((0, 1)))),
        ("--normalize standard", (IMAGE.mean((0, 1)), IMAGE.mean((0, 1)) + IMAGE.std((0, 1)))),
    ],
)
def test_normalization(lichen, network, line, ends):
    expected = scores_of(network, (IMAGE - ends[0]) / (ends[1] - ends[0]))
    assert_allclose(applied(lichen, network, f"{line} --tile 20"), expected, atol=1e-4)


def test_labels_between_filters(lichen, network):
    line = "--labels --before 'convolve --kernel 1,0,0' --after 'median --radius 1'"
    moved = ndimage.shift(IMAGE, (0, -1, 0), order=0, mode="nearest")
    labels = scores_of(network, moved).argmax(2).astype(np.uint8)
    expected = ndimage.median_filter(labels, 3, mode="nearest")
    assert_array_equal(applied(lichen, network, line), expected, strict=True)


def test_warnings_go_to_standard_error(lichen, save_model):
    nodes = [
        helper.make_node("GlobalAveragePool", ["x"], ["mean"]),
        helper.make_node("Sub", ["x", "mean"], ["y"]),
    ]
    model = save_model(nodes, {"x": (np.float32, [1, 3, 32, 32])}, ["y"])
    tifffile.imwrite("in.tif", IMAGE)
    printed, notes = lichen.succeed("apply", model, "in.tif", "out.tif")
    assert not printed and notes.startswith("lichen: note: ") and "blended" in notes
    assert lichen.succeed("apply", model, "in.tif", "out.tif", "-q") == ("", "")


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("--normalize", 2, "needs a value"),
        ("--normalize unit", 2, "percentile, range, standard or stored"),
        ("--normalize range --percentiles 1,99", 2, "contradicts"),
        ("--normalize stored", 1, "normaliser"),
        ("--input-bands 0,1", 1, "band"),
    ],
)
def test_refusals(lichen, network, line, status, cause):
    assert cause in lichen.fail("apply", network, "in.tif", "out.tif", *line.split(), status=status)
