"""Local binary patterns, against scikit-image and, for ties, exact arithmetic."""

from fractions import Fraction

import lichen
import numpy as np
import pytest
from lichen import image
from skimage.feature import local_binary_pattern

from .scenes import assert_tiles_change_nothing, in_each_type, on_each_device, scene

PARTS = 10**5
CIRCLES = [(8, 1), (4, 1), (1, 1), (5, 0.6), (12, 1.5), (16, 2), (24, 3), (7, 4.37)]


def by_skimage(a, points, radius, method):
    if a.dtype.kind != "f":
        return local_binary_pattern(a, points, radius, method)
    with pytest.warns(UserWarning, match="floating-point"):
        return local_binary_pattern(a, points, radius, method)


def rises(a, points, radius):
    """How far each point is above the centre, times 10^10, in the arithmetic of the array."""
    halo = int(radius) + 2
    padded = np.zeros(np.add(a.shape, 2 * halo), a.dtype)
    padded[halo:-halo, halo:-halo] = a
    height, width = a.shape
    found = []
    for angle in 2 * np.pi * np.arange(points) / points:
        top, down = divmod(round(-radius * np.sin(angle) * PARTS) + halo * PARTS, PARTS)
        left, across = divmod(round(radius * np.cos(angle) * PARTS) + halo * PARTS, PARTS)
        found.append(
            sum(
                (padded[y : y + height, x : x + width] - a) * (row_weight * column_weight)
                for y, row_weight in [(top, PARTS - down), (top + 1, down)]
                for x, column_weight in [(left, PARTS - across), (left + 1, across)]
            )
        )
    return np.array(found)


def exact_codes(a, points, radius):
    bits = (rises(a, points, radius) >= 0).astype(np.int64)
    return np.tensordot(2 ** np.arange(points), bits, 1)


@on_each_device
@in_each_type
@pytest.mark.parametrize("method", ["default", "ror", "uniform", "nri_uniform"])
def test_codes_match_skimage_but_for_ties(method, dtype, device):
    a = scene((45, 530), dtype)
    for points, radius in CIRCLES + ([(64, 8)] if "uniform" in method else []):
        margins = np.abs(rises(a.astype(np.float64), points, radius)) / PARTS**2
        is_clear = margins.min(axis=0) > 1e-12 * float(a.max())
        assert is_clear.mean() > 0.8
        found = image.lbp(a, points, radius, method, device=device)
        expected = by_skimage(a, points, radius, method)
        np.testing.assert_array_equal(found[is_clear], expected[is_clear], f"{points}, {radius}")


@on_each_device
@in_each_type
def test_variances_match_skimage(dtype, device):
    a = scene((45, 70), dtype)
    for points, radius in [*CIRCLES, (64, 8)]:
        found = image.lbp(a, points, radius, "var", device=device)
        assert found.dtype == np.float32
        # Its sums of squares cancel in float64, and it gives NaN for 0.
        expected = np.nan_to_num(by_skimage(a, points, radius, "var"))
        np.testing.assert_allclose(found, expected, 1e-5, 1e-13 * float(a.max()) ** 2)


@on_each_device
@pytest.mark.parametrize(("dtype", "step"), [("uint8", 1), ("uint16", 21845), ("float32", 3)])
def test_ties_count_as_reached(dtype, step, device):
    levels = np.random.default_rng(0).integers(0, 4, (40, 60))
    levels[10:25, 20:40] = 3
    for points, radius in CIRCLES:
        found = image.lbp((levels * step).astype(dtype), points, radius, device=device)
        np.testing.assert_array_equal(found, exact_codes(levels, points, radius))


@on_each_device
def test_floats_are_compared_exactly(device):
    """Neighbours of one size cancel, so that ones far smaller decide."""
    sizes = np.array([0, 1, 1 + 2**-23, 1e-20, 3e38], np.float32)
    a = np.random.default_rng(0).choice([*sizes, *-sizes], (24, 30))
    fractions = np.vectorize(lambda sample: Fraction(float(sample)), [object])(a)
    for points, radius in [(8, 1), (4, 1.5)]:
        found = image.lbp(a, points, radius, device=device)
        np.testing.assert_array_equal(found, exact_codes(fractions, points, radius))


@on_each_device
def test_a_flat_patch_reaches_every_point_and_has_no_variance(device):
    flat = np.full((20, 20), 0.1, np.float32)
    assert (image.lbp(flat, 16, 2.3, "uniform", device=device)[3:-3, 3:-3] == 16).all()
    assert (image.lbp(flat, 16, 2.3, "var", device=device)[3:-3, 3:-3] == 0).all()


@in_each_type
def test_variances_are_the_same_on_both_devices(dtype):
    a = scene((30, 40, 2), dtype)
    found = image.lbp(a, 12, 1.5, "var", device="opencl")
    np.testing.assert_array_equal(found, image.lbp(a, 12, 1.5, "var"))


@on_each_device
@pytest.mark.parametrize("method", ["default", "var"])
def test_nan_does_what_it_does_in_skimage(method, device):
    a = np.random.default_rng(0).random((20, 30), np.float32)
    a[10, 10] = a[0, 29] = np.nan
    found = image.lbp(a, 8, 2, method, device=device)
    np.testing.assert_allclose(found, by_skimage(a, 8, 2, method), 1e-5)


@on_each_device
def test_each_band_has_its_own_codes(device):
    a = scene((20, 130, 7))
    for radius in (1, 100):
        expected = [exact_codes(a[..., band].astype(np.int64), 8, radius) for band in range(7)]
        np.testing.assert_array_equal(image.lbp(a, 8, radius, device=device), np.dstack(expected))


@pytest.mark.parametrize(
    ("points", "method", "dtype"),
    [
        (8, "default", "uint8"),
        (9, "ror", "uint16"),
        (16, "default", "uint16"),
        (17, "default", "float32"),
        (64, "uniform", "uint8"),
        (16, "nri_uniform", "uint8"),
        (17, "nri_uniform", "uint16"),
    ],
)
def test_the_type_is_the_smallest_that_holds_the_codes(points, method, dtype):
    assert image.lbp(scene((5, 6), "float32"), points, 2, method).dtype == dtype


@on_each_device
def test_no_data_is_no_code(device):
    a = scene((20, 30))
    a[8, 9] = 0
    chain = image.Chain().filter("lbp")
    found = chain.run(a, no_data=0, device=device)
    expected = image.lbp(a).astype(np.uint16)
    expected[7:10, 8:11] = 65535
    assert chain.no_data == 65535
    np.testing.assert_array_equal(found, expected, strict=True)


@on_each_device
@pytest.mark.parametrize(
    ("points", "radius", "method"), [(8, 1, "default"), (16, 2.5, "nri_uniform"), (9, 3.2, "var")]
)
def test_tiles_change_nothing(points, radius, method, device):
    chain = image.Chain().filter("lbp", points=points, radius=radius, method=method)
    assert_tiles_change_nothing(chain, device)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"points": 0}, "'points' is 0"),
        ({"points": 25}, "at most 24"),
        ({"points": 65, "method": "uniform"}, "64"),
        ({"radius": 0}, "'radius' is 0"),
        ({"radius": 100.5}, "100"),
        ({"method": "best"}, "nri_uniform"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(lichen.ArgumentError, match=words):
        image.lbp(scene((8, 9)), **settings)
