"""Normalising by a whole image's statistics, and labelling, against NumPy."""

import lichen
import numpy as np
import pytest
from lichen import image

from .scenes import assert_tiles_change_nothing, in_each_type, on_each_device, scene

ENDS = {
    "percentile": lambda a, axis: np.nanpercentile(a, [1, 99.8], axis),
    "range": lambda a, axis: (np.nanmin(a, axis), np.nanmax(a, axis)),
    "standard": lambda a, axis: (np.nanmean(a, axis), np.nanmean(a, axis) + np.nanstd(a, axis)),
}


def expected(a, method, axis=(0, 1)):
    low, high = ENDS[method](a.astype(np.float64), axis)
    return (a - low) / (high - low)


@in_each_type
@pytest.mark.parametrize("method", ENDS)
@pytest.mark.parametrize("bands", [1, 3, 7])
def test_normalize_matches_numpy(dtype, method, bands):
    a = scene((67, 91, bands), dtype)
    a = a - 700 if dtype == "float32" else a
    found = image.normalize(a, method, memory=40_000)
    np.testing.assert_allclose(found, expected(a, method), atol=2e-6)
    found = image.normalize(a, method, over="image", tile=20)
    np.testing.assert_allclose(found, expected(a, method, None), atol=2e-6)


@pytest.mark.parametrize("method", ENDS)
def test_normalize_leaves_out_nan_and_no_data(method):
    a = scene((50, 60), "float32")
    a[5:20, 7] = np.nan
    a[30:, 40:] = -9999
    wanted = expected(np.where(a == -9999, np.nan, a), method)
    wanted[a == -9999] = -9999
    np.testing.assert_allclose(image.normalize(a, method, no_data=-9999), wanted, atol=2e-6)


def test_the_deviation_is_exact_far_from_zero():
    a = (scene((300, 300), "float32") / 100 + 1e6).astype(np.float32)
    assert image.normalize(a, "standard").std() == pytest.approx(1, abs=1e-5)


def test_a_flat_image_becomes_zeros():
    assert not image.normalize(np.full((9, 9), 7, np.uint8)).any()


def test_statistics_are_those_of_the_stage_before():
    a = scene((80, 70), "uint16")
    chain = image.Chain().function(np.sqrt, dtype="float32").filter("normalize")
    np.testing.assert_allclose(chain.run(a, tile=30), expected(np.sqrt(a), "percentile"), atol=2e-6)


@on_each_device
@pytest.mark.parametrize("bands", [2, 5, 40, 300])
def test_argmax_matches_numpy(device, bands):
    a = np.floor(scene((23, 31, bands), "float32") / 100)
    a[3, 4, 1] = np.nan
    found = image.argmax(a, device=device)
    assert found.dtype == (np.uint8 if bands < 256 else np.uint16)
    np.testing.assert_array_equal(found, a.argmax(2))


def test_labels_have_a_no_data_value_of_their_own():
    a = scene((20, 20, 3)) | 1
    a[4, 5, 2] = 0
    chain = image.Chain().filter("argmax")
    wanted = a.argmax(2)
    wanted[4, 5] = 255
    np.testing.assert_array_equal(chain.run(a, no_data=0), wanted)
    assert chain.no_data == 255


def test_argmax_needs_several_bands():
    with pytest.raises(lichen.ArgumentError, match="argmax: the image has one band"):
        image.argmax(scene((5, 5)))


@on_each_device
@pytest.mark.parametrize("name", ["normalize", "argmax"])
def test_tiles_change_nothing(device, name):
    assert_tiles_change_nothing(image.Chain().filter(name), device, bands=(2, 3))
