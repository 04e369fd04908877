"""Haralick's textures, against Orfeo ToolBox itself and scikit-image."""

import os
import subprocess

import lichen
import numpy as np
import pytest
import tifffile
from lichen.image import Chain, haralick
from skimage.feature import graycomatrix, graycoprops

from .scenes import assert_tiles_change_nothing, on_each_device, scene

ORFEO_FEATURES = [
    "energy",
    "entropy",
    "orfeo-correlation",
    "inverse-difference-moment",
    "inertia",
    "cluster-shade",
    "cluster-prominence",
    "haralick-correlation",
]
SHADE, PROMINENCE = 5, 6


@pytest.fixture
def orfeo(tmp_path):
    """The application clamps samples to the range, and refuses a minimum above 255."""

    def run(image, radius=(2, 2), bins=8, offset=(1, 1), range=(0, 255)):
        tifffile.imwrite(tmp_path / "in.tif", image)
        names = ["xrad", "yrad", "nbbin", "xoff", "yoff", "min", "max"]
        command = ["otbcli_HaralickTextureExtraction", "-in", "in.tif", "-out", "out.tif"]
        for name, value in zip(names, [*radius, bins, *offset, *range], strict=True):
            command += [f"-parameters.{name}", str(value)]
        environment = os.environ | {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1"}
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
        return tifffile.imread(tmp_path / "out.tif")

    return run


def assert_same_features(ours, theirs):
    """Pixel by pixel. The shade's terms cancel, so its error is in proportion to theirs."""
    assert ours.shape == theirs.shape
    assert ours.dtype == np.float32
    scales = np.maximum(np.abs(theirs), 1)
    scales[..., SHADE] = np.maximum(theirs[..., PROMINENCE], 1) ** 0.75
    for band, name in enumerate(ORFEO_FEATURES):
        errors = np.abs(ours - theirs)[..., band] / scales[..., band]
        assert errors.max() < 2e-5, f"{name} at {np.unravel_index(errors.argmax(), errors.shape)}"


ORFEO_CASES = {
    "defaults": (scene((40, 300)), {}),
    "negative offset": (scene((30, 41)), {"offset": (-2, 1), "radius": (3, 1)}),
    "offset past the window": (scene((30, 41)), {"offset": (4, -7), "radius": (1, 4)}),
    "smaller than the window": (scene((3, 2)), {"radius": (4, 4), "offset": (0, 1)}),
    "no pairs": (scene((2, 2)), {"offset": (3, 0)}),
    "narrow range": (scene((30, 41)), {"range": (90, 170), "bins": 7}),
    "32 bins": (scene((50, 60)), {"radius": (7, 7), "bins": 32}),
    "256 bins": (scene((20, 30)), {"radius": (3, 3), "bins": 256}),
    "16 bits": (scene((30, 41), "uint16"), {"range": (200, 60000), "bins": 13}),
    "float": (scene((30, 41), "float32") - 300, {"range": (-200.5, 610.25), "bins": 6}),
    "each edge between bins": (
        np.arange(1200, dtype=np.uint16).reshape(30, 40),
        {"range": (0, 1109), "bins": 100, "radius": (1, 1)},
    ),
    "rare entries": (scene((76, 76)), {"radius": (37, 37), "bins": 32}),
}


@pytest.mark.parametrize("case", ORFEO_CASES)
def test_haralick_matches_orfeo_toolbox(orfeo, case):
    image, settings = ORFEO_CASES[case]
    expected = orfeo(image, **settings)
    for device in ("cpu", "opencl"):
        ours = haralick(image, **settings, outside="clamp", device=device)
        assert_same_features(ours, expected)


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_haralick_takes_the_range_of_the_whole_image(orfeo, dtype):
    image = scene((30, 41), dtype) // 3 + 100
    expected = orfeo(image, range=(image.min(), image.max()))
    assert_same_features(haralick(image, tile=16), expected)


@pytest.mark.parametrize("highest", [1, 2.0**-40, 2.0**127])
def test_haralick_spreads_floats_over_all_bins(highest):
    levels = scene((20, 30)) // 32
    floats = ((levels - 3.5) / 4 * highest).astype(np.float32)
    floats[levels == 0], floats[levels == 7] = -highest, highest
    expected = haralick(levels, range=(0, 7))
    np.testing.assert_array_equal(haralick(floats), expected)
    np.testing.assert_array_equal(haralick(floats, range=(-highest, highest)), expected)


SCIKIT_NAMES = {
    "pearson-correlation": "correlation",
    "inertia": "contrast",
    "energy": "ASM",
    "inverse-difference-moment": "homogeneity",
}
LIKE_SCIKIT = {"offset": (1, 0), "features": list(SCIKIT_NAMES)}


def scikit_features(levels):
    """For 5x5 windows of levels from 0 to 7. Those at 8 are left out."""
    padded = np.pad(levels, (2, 3), constant_values=8)
    features = np.zeros((*levels.shape, len(SCIKIT_NAMES)))
    for y, x in np.ndindex(levels.shape):
        # A sixth column holds the partners.
        matrix = graycomatrix(padded[y : y + 5, x : x + 6], [1], [0], 9, symmetric=True)[:8, :8]
        if matrix.any():
            features[y, x] = [graycoprops(matrix, name).item() for name in SCIKIT_NAMES.values()]
    return features


@on_each_device
def test_haralick_matches_scikit_image(device):
    image = scene((30, 30))
    ours = haralick(image, **LIKE_SCIKIT, device=device)
    np.testing.assert_allclose(ours, scikit_features(image // 32), 1e-5, 1e-6)


@on_each_device
@pytest.mark.parametrize("value", [np.uint8(77), np.uint16(0), np.float32(0.3)])
def test_haralick_of_a_flat_image(device, value):
    features = haralick(np.full((9, 9), value), device=device)
    assert (features[..., :7] == [1, 0, 0, 1, 0, 0, 0]).all()


def test_haralick_gives_each_feature_alone_and_in_any_order():
    image = scene((20, 30))
    every = haralick(image)
    for band, name in enumerate(ORFEO_FEATURES):
        np.testing.assert_array_equal(haralick(image, features=name), every[..., band])
    np.testing.assert_array_equal(haralick(image, features=ORFEO_FEATURES[::-1]), every[..., ::-1])


@on_each_device
def test_haralick_orders_bands_then_offsets_then_features(device):
    image = scene((20, 30, 3), "uint16") // np.array([1, 5, 40], np.uint16)
    offsets = [(1, 0), (0, 1), (-1, 1)]
    alone = np.array(
        [[haralick(image[..., band], offset=each) for each in offsets] for band in range(3)]
    ).transpose(2, 3, 0, 1, 4)

    def check(expected, **settings):
        ours = haralick(image, offset=offsets, device=device, **settings)
        assert_same_features(ours.reshape(20, -1, 8), expected.reshape(20, -1, 8))

    check(alone)
    check(alone[:, :, [2, 0]], bands=[2, 0])
    check(alone.mean(axis=3), combine="mean")
    check(alone[:, :, 1], bands=1, range=(image[..., 1].min(), image[..., 1].max()))
    check(alone, range=np.transpose([image.min(axis=(0, 1)), image.max(axis=(0, 1))]))


@on_each_device
def test_haralick_leaves_out_what_is_no_measurement(device):
    image = scene((24, 24)).astype(np.float32)
    holes = np.random.default_rng(0).random(image.shape) < 0.1
    holes[14:22, 5:15] = True
    image[0, :2], holes[0, :2] = (0, 255), False
    expected = scikit_features(np.where(holes, 8, image // 32).astype(np.uint8))

    def run(fillers, **settings):
        image[holes] = np.resize(fillers, holes.sum())
        return haralick(image, **LIKE_SCIKIT, **settings, device=device)

    np.testing.assert_allclose(run([np.nan, np.inf, -np.inf]), expected, 1e-5, 1e-6)
    np.testing.assert_allclose(run([-0.5, 255.5, 1e30], range=(0, 255)), expected, 1e-5, 1e-6)
    np.testing.assert_allclose(run([np.nan], outside="clamp"), expected, 1e-5, 1e-6)
    for no_data in (100.5, -9999, np.nan):
        expected[holes] = no_data
        np.testing.assert_allclose(run([no_data], no_data=no_data), expected, 1e-5, 1e-6)


def test_haralick_on_opencl_leaves_a_huge_matrix_to_the_cpu():
    image = scene((20, 30))
    expected = haralick(image, 9, 200)
    np.testing.assert_array_equal(haralick(image, 9, 200, device="opencl"), expected)


@on_each_device
@pytest.mark.parametrize(
    "settings",
    [{}, {"radius": (7, 5), "bins": 32, "offset": (-3, 2, 1, -4), "combine": "mean"}],
    ids=["small", "large"],
)
def test_haralick_is_the_same_in_tiles(device, settings):
    assert_tiles_change_nothing(Chain().filter("haralick", **settings), device)


@pytest.mark.parametrize("settings", [{}, {"radius": 10, "bins": 256, "bands": (1, 0)}])
def test_haralick_keeps_to_the_memory_budget(settings):
    chain, memory = Chain().filter("haralick", **settings), 2 << 20
    chain.run(scene((300, 500, 2), "uint16"), no_data=0, threads=2, memory=memory)
    assert chain.tiling.tile_count > 1
    assert chain.tiling.peak_bytes <= memory


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"radius": 64}, "'radius' is 64; expected an integer from 0 to 63"),
        ({"bins": 257}, "'bins' is 257; expected an integer from 2 to 256"),
        ({"offset": (1, 1, 1)}, "expected pairs of x and y"),
        ({"offset": [(1, 1)] * 33}, "'offset' has 66 values"),
        ({"features": "correlation"}, "orfeo-correlation.*pearson-correlation"),
        ({"features": ["energy", "energy"]}, "the same one twice"),
        ({"bands": 1}, "they count from 0 and the image's last is 0"),
        ({"range": (5, 1)}, "the lowest value first"),
        ({"range": (1, 2, 3)}, "'range' has 3 values"),
        ({"range": (0, np.nan)}, "'range' is nan"),
    ],
)
def test_haralick_refuses_bad_settings(settings, message):
    with pytest.raises(lichen.ArgumentError, match=f"(?i){message}"):
        haralick(scene((5, 5)), **settings)
