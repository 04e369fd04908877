"""The median, minimum and maximum, against SciPy and ImageJ."""

import lichen
import numpy as np
import pytest
from lichen import image
from scipy import ndimage

from .scenes import assert_tiles_change_nothing, in_each_type, on_each_device, scene

ORACLES = {
    "median": ndimage.median_filter,
    "minimum": ndimage.minimum_filter,
    "maximum": ndimage.maximum_filter,
}
for_each_filter = pytest.mark.parametrize("name", ORACLES)
WINDOWS = ["square", "disc"]


def footprint(radius, window):
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * radius + 1) | (window == "square")


def by_scipy(name, a, radius, window):
    return ORACLES[name](a, footprint=footprint(radius, window), mode="nearest", axes=(0, 1))


def assert_same(found, expected, message=""):
    np.testing.assert_array_equal(found, expected, strict=True, err_msg=message)


@on_each_device
@in_each_type
@for_each_filter
def test_rank_filters_match_scipy(name, dtype, device):
    cases = [
        (1, (37, 2100)),
        (2, (35, 301, 3)),
        (3, (70, 45, 2)),
        (7, (40, 270)),
        (13, (70, 67)),
        (4, (1, 1)),
        (5, (2, 3, 40)),
    ]
    for radius, shape in cases:
        a = scene(shape, dtype, radius)
        a -= 400 if dtype == "float32" else 0
        for window in WINDOWS:
            found = getattr(image, name)(a, radius, window=window, device=device)
            assert_same(found, by_scipy(name, a, radius, window), f"{window} of radius {radius}")


@on_each_device
@in_each_type
@for_each_filter
def test_discs_match_imagej(imagej, name, dtype, device):
    a = scene((45, 67, 2), dtype)
    for radius in (1, 2, 3, 5, 12, 30):
        found = getattr(image, name)(a, radius, window="disc", device=device)
        assert_same(found, imagej.filter(name, a, radius), f"radius {radius}")


@on_each_device
@pytest.mark.parametrize(("window", "dtype"), [("square", "uint8"), ("disc", "float32")])
def test_the_largest_radius_matches_sorting(window, dtype, device):
    a = scene((200, 270), dtype)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(a, 127, "edge"), (255, 255))
    rows, columns = np.ix_([0, 1, 127, 128, 191, 192, 199], [0, 127, 128, 191, 192, 256, 269])
    samples = windows[rows, columns][..., footprint(127, window)]
    for name, oracle in {"median": np.median, "minimum": np.min, "maximum": np.max}.items():
        found = getattr(image, name)(a, 127, window=window, device=device)
        assert_same(found[rows, columns], oracle(samples, axis=-1).astype(dtype), name)


@on_each_device
def test_a_median_of_bytes_over_several_blocks(device):
    a = scene((260, 520))
    assert_same(image.median(a, 5, device=device), by_scipy("median", a, 5, "square"))


@on_each_device
def test_a_median_that_jumps_at_every_pixel(device):
    stripes = np.tile(np.array([[0], [65535]], np.uint16), (30, 50))
    stripes[:, 30:] = 300
    assert_same(image.median(stripes, 9, device=device), by_scipy("median", stripes, 9, "square"))


@on_each_device
@for_each_filter
def test_nan_marks_the_windows_that_hold_it_and_infinity_is_a_value(name, device):
    a = scene((50, 60, 2), "float32")
    a[20:26, 30:40, 0], a[30:36, 5:15, 0] = np.inf, -np.inf
    a[0, 0, 0], a[25, 41, 1], a[49, 30, 0] = np.nan, -np.nan, np.nan
    for radius in (1, 2, 3, 6):
        for window in WINDOWS:
            is_near = by_scipy("maximum", np.isnan(a), radius, window)
            others = by_scipy(name, np.where(np.isnan(a), 0, a), radius, window)
            found = getattr(image, name)(a, radius, window=window, device=device)
            assert_same(found, np.where(is_near, np.nan, others))


@on_each_device
@for_each_filter
def test_the_smallest_floats_keep_their_bits(name, device):
    bits = np.random.default_rng(0).integers(0, 1000, (20, 30), np.uint32)
    found = getattr(image, name)(bits.view(np.float32), 2, device=device)
    assert_same(found.view(np.uint32), by_scipy(name, bits, 2, "square"))


@on_each_device
def test_no_data_spreads_over_the_square(device):
    a = scene((30, 40), "uint16")
    a[10, 20] = a[29, 0] = 0
    found = image.median(a, 2, no_data=0, tile=16, device=device)
    is_near = by_scipy("maximum", a == 0, 2, "square")
    assert_same(found, np.where(is_near, 0, by_scipy("median", a, 2, "square")))


@on_each_device
@pytest.mark.parametrize(
    ("name", "radius", "window"),
    [
        ("median", 1, "square"),
        ("median", 2, "disc"),
        ("median", 9, "square"),
        ("minimum", 6, "square"),
        ("maximum", 11, "disc"),
    ],
)
def test_tiles_change_nothing(name, radius, window, device):
    assert_tiles_change_nothing(image.Chain().filter(name, radius=radius, window=window), device)


@for_each_filter
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"radius": 0}, "'radius' is 0"),
        ({"radius": 128}, "127"),
        ({"radius": 1.5}, "'radius'"),
        ({"window": "round"}, "square"),
    ],
)
def test_bad_settings_are_named(name, settings, words):
    with pytest.raises(lichen.ArgumentError, match=words):
        getattr(image, name)(scene((8, 9)), **settings)
