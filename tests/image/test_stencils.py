"""Sobel, Gaussian, convolve, mean, variance and Gabor, against ImageJ, SciPy and scikit-image."""

import lichen
import numpy as np
import pytest
from lichen import image
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from skimage import filters

from .scenes import assert_tiles_change_nothing, in_each_type, on_each_device, scene

SHAPES = [(1, 1), (1, 9), (7, 1), (2, 2, 3), (61, 173), (33, 47, 3), (19, 21, 7), (11, 2300)]
in_each_window = pytest.mark.parametrize("window", ["square", "disc"])


def assert_rounds(found, exact, error):
    """Integers are `exact` rounded half up, as it could be after an `error`."""
    if found.dtype == np.float32:
        np.testing.assert_allclose(found, exact, rtol=0, atol=error)
        return
    low, high = (
        np.clip(np.floor(exact + 0.5 + each), 0, np.iinfo(found.dtype).max)
        for each in (-error, error)
    )
    assert ((low <= found) & (found <= high)).all()


def float_error(a):
    """A few roundings of the largest sample."""
    return 8 * np.finfo(np.float32).eps * float(np.abs(a).max())


def windows_of(a, radius, window):
    """Each pixel's samples, along a last axis."""
    margins = [(radius, radius)] * 2 + [(0, 0)] * (a.ndim - 2)
    padded = np.pad(a.astype(np.float64), margins, mode="edge")
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    is_inside = (x * x + y * y <= radius * radius + 1) | (window == "square")
    return sliding_window_view(padded, is_inside.shape, axis=(0, 1))[..., is_inside]


# ---- Sobel ---------------------------------------------------------------------------------------


@on_each_device
@in_each_type
def test_sobel_matches_imagej(imagej, dtype, device):
    for shape in [*SHAPES, (3, 33_000)]:
        a = scene(shape, dtype)
        found = image.sobel(a, device=device)
        assert found.dtype == dtype
        error = float_error(a) if dtype == "float32" else 0
        # ImageJ does not filter a lone column, so it gets the same one twice.
        wanted = imagej.filter("sobel", a if shape[1] > 1 else np.hstack([a, a]))[:, : shape[1]]
        np.testing.assert_allclose(found, wanted, rtol=0, atol=error)


@on_each_device
@pytest.mark.parametrize("highest", [100, 255, 20_000, 65_535])
def test_sobel_truncates_exactly_as_imagej(imagej, highest, device):
    """Among so many, some lengths are nearer to an integer than a float can tell."""
    a = np.random.default_rng(0).integers(0, highest + 1, (400, 500))
    a = a.astype(np.min_scalar_type(highest))
    np.testing.assert_array_equal(image.sobel(a, device=device), imagej.filter("sobel", a))


@on_each_device
@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_sobel_in_float32_is_not_clamped(imagej, dtype, device):
    a = scene((40, 70, 2), dtype)
    found = image.sobel(a, dtype=np.float32, device=device)
    np.testing.assert_allclose(found, imagej.filter("sobel", a.astype(np.float32)), rtol=1e-6)
    assert found.max() > np.iinfo(dtype).max


# ---- Gaussian ------------------------------------------------------------------------------------


@on_each_device
@in_each_type
@pytest.mark.parametrize("sigma", [0.3, 0.7, 1, 2.5, 4, 8.4, (3, 0.9), (0, 2)])
def test_gaussian_matches_imagej(imagej, sigma, dtype, device):
    differences = []
    for shape in SHAPES:
        a = scene(shape, dtype)
        found = image.gaussian(a, sigma, device=device)
        assert found.dtype == dtype
        wanted = imagej.filter("gaussian", a, *np.broadcast_to(sigma, 2))
        differences.extend(np.abs(found.astype(np.float64) - wanted).flat)
    # Both sum in floats, so an integer may differ where it is within their error of a tie.
    error = float_error(a)
    assert max(differences) <= (error if dtype == "float32" else 1)
    assert np.mean(differences) <= error / 4


@on_each_device
@in_each_type
@pytest.mark.parametrize("sigma", [3, 30, 1000])
def test_gaussian_has_imagejs_weights_at_any_sigma(imagej, sigma, dtype, device):
    """ImageJ's own blur takes a short cut above 8.5."""
    a = scene((23, 130), dtype)
    weights = imagej.gaussian_weights(sigma, dtype)
    exact = a.astype(np.float64)
    for axis in 0, 1:
        exact = ndimage.correlate1d(exact, weights, axis, mode="nearest")
    error = float_error(a) * np.sqrt(len(weights)) / 4
    assert_rounds(image.gaussian(a, sigma, device=device), exact, error)
    assert_rounds(image.gaussian(a, sigma, dtype="float32", device=device), exact, error)


# ---- Convolve ------------------------------------------------------------------------------------


def convolved(a, kernel):
    kernel = kernel.reshape(kernel.shape + (1,) * (a.ndim - 2))
    return ndimage.convolve(a.astype(np.float64), kernel, mode="nearest")


@on_each_device
@in_each_type
@pytest.mark.parametrize("sides", [(1, 1), (3, 3), (2, 2), (1, 6), (7, 1), (4, 9), (18, 21)])
@pytest.mark.parametrize("kind", ["any", "separable", "nearly separable"])
def test_convolve_matches_scipy(kind, sides, dtype, device):
    random = np.random.default_rng(2)
    noise = random.uniform(-0.5, 1, sides)
    product = np.outer(noise[:, 0], noise[0])
    kernel = {"any": noise, "separable": product, "nearly separable": product + 1e-3 * noise}[kind]
    kernel /= np.abs(kernel).sum() / 3
    for shape in SHAPES:
        a = scene(shape, dtype)
        found = image.convolve(a, kernel, device=device)
        assert found.dtype == dtype
        assert_rounds(found, convolved(a, kernel), 3 * float_error(a))


@on_each_device
@pytest.mark.parametrize(
    "kernel",
    [
        np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256,
        np.outer([3, 10, 3], [-1, 0, 1]) / 4,
        np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]]) / 2,
        np.zeros((3, 2)),
    ],
    ids=["binomial", "scharr", "sharpen", "zeros"],
)
def test_convolve_rounds_ties_up_and_saturates(kernel, device):
    a = scene((80, 90))
    assert_rounds(image.convolve(a, kernel, device=device), convolved(a, kernel), 0)


# ---- Mean and variance ---------------------------------------------------------------------------


@on_each_device
@in_each_type
@pytest.mark.parametrize("radius", [1, 2, 3, 7, 12])
def test_discs_match_imagej(imagej, radius, dtype, device):
    a = scene((45, 67, 2), dtype)
    reals = a.astype(np.float32)
    found = image.mean(a, radius, window="disc", device=device)
    assert found.dtype == dtype
    assert_rounds(found, imagej.filter("mean", reals, radius).astype(np.float64), float_error(a))
    found = image.variance(a, radius, window="disc", device=device)
    np.testing.assert_allclose(found, imagej.filter("variance", reals, radius), 1e-5, 1e-5)


@on_each_device
@in_each_type
@in_each_window
@pytest.mark.parametrize("radius", [1, 5])
def test_mean_and_variance_match_numpy(radius, window, dtype, device):
    for shape in SHAPES:
        a = scene(shape, dtype)
        samples = windows_of(a, radius, window)
        options = {"window": window, "device": device}
        assert_rounds(image.mean(a, radius, **options), samples.mean(-1), float_error(a))
        found = image.mean(a, radius, dtype="float32", **options)
        assert_rounds(found, samples.mean(-1), float_error(a))
        np.testing.assert_allclose(image.variance(a, radius, **options), samples.var(-1), 1e-5)


@on_each_device
@in_each_window
@pytest.mark.parametrize(("dtype", "offset"), [("uint16", 65_000), ("float32", -1e7)])
@pytest.mark.parametrize("radius", [2, 30])
def test_variance_is_accurate_far_from_zero(radius, dtype, offset, window, device):
    a = (np.random.default_rng(0).integers(0, 3, (12, 80)) + offset).astype(dtype)
    a[:, :6] = offset
    a[10, 75] = 0
    found = image.variance(a, radius, window=window, device=device)
    np.testing.assert_allclose(found, windows_of(a, radius, window).var(-1), rtol=1e-5)


@on_each_device
@in_each_window
def test_the_largest_radius(window, device):
    a = scene((1, 2), "uint16")
    corner = windows_of(a, 1000, window)[0, 0]
    found = image.variance(a, 1000, window=window, device=device)
    np.testing.assert_allclose(found[0, 0], corner.var(), rtol=1e-4)
    found = image.mean(a, 1000, window=window, dtype="float32", device=device)
    np.testing.assert_allclose(found[0, 0], corner.mean(), rtol=1e-4)


# ---- Gabor ---------------------------------------------------------------------------------------

PARTS = {"magnitude": np.hypot, "real": lambda x, _: x, "imaginary": lambda _, y: y}


@on_each_device
@pytest.mark.parametrize(
    ("part", "dtype"), [("magnitude", "uint8"), ("real", "float32"), ("imaginary", "uint16")]
)
@pytest.mark.parametrize(("shape", "bandwidth"), [((21, 37, 2), 1), ((3, 2, 1), 2.5)])
def test_gabor_matches_scikit_image(shape, bandwidth, part, dtype, device):
    a = scene(shape, dtype)
    frequencies, angles = (0.12, 0.45), (0, 30, 90, -135)
    wanted = [
        PARTS[part](*filters.gabor(band, frequency, np.radians(angle), bandwidth, mode="nearest"))
        for band in np.moveaxis(a.astype(np.float64), 2, 0)
        for frequency in frequencies
        for angle in angles
    ]
    found = image.gabor(a, frequencies, angles, bandwidth=bandwidth, part=part, device=device)
    assert found.dtype == np.float32
    assert_rounds(found, np.stack(wanted, axis=-1), float_error(a))


# ---- All of them ---------------------------------------------------------------------------------

# With how far each reaches: up, down, left and right.
FILTERS = {
    "sobel": ("sobel", {}, (1, 1, 1, 1)),
    "gaussian": ("gaussian", {"sigma": (2, 1)}, (5, 5, 9, 9)),
    "separable": ("convolve", {"kernel": np.ones((4, 2)) / 7}, (1, 2, 0, 1)),
    "matrix": ("convolve", {"kernel": np.arange(1, 13).reshape(2, 6) / 70}, (0, 1, 2, 3)),
    "mean": ("mean", {"radius": 3}, (3, 3, 3, 3)),
    "disc mean": ("mean", {"radius": 4, "window": "disc"}, (4, 4, 4, 4)),
    "variance": ("variance", {"radius": 2}, (2, 2, 2, 2)),
    "disc variance": ("variance", {"radius": 5, "window": "disc"}, (5, 5, 5, 5)),
    "gabor": ("gabor", {"frequencies": (0.4, 0.3), "angles": (0, 50)}, (6, 6, 6, 6)),
}
for_each_filter = pytest.mark.parametrize(
    ("name", "settings", "reach"), FILTERS.values(), ids=FILTERS
)


def reached_from(y, x, reach, shape):
    up, down, left, right = reach
    is_reached = np.zeros(shape, bool)
    is_reached[y - down : y + up + 1, x - right : x + left + 1] = True
    return is_reached


@on_each_device
@for_each_filter
def test_tiles_change_nothing(name, settings, reach, device):
    assert_tiles_change_nothing(image.Chain().filter(name, **settings), device, bands=(1, 3, 6, 2))


@on_each_device
@for_each_filter
@pytest.mark.parametrize("odd", [np.nan, np.inf, -3e38])
def test_an_odd_sample_leaves_no_trace_beyond_its_reach(odd, name, settings, reach, device):
    chain = image.Chain().filter(name, **settings)
    a = scene((40, 150), "float32")
    clean = chain.run(a, device=device)
    a[17, 30] = odd
    found = chain.run(a, device=device)
    is_far = ~reached_from(17, 30, reach, a.shape)
    np.testing.assert_array_equal(found[is_far], clean[is_far])
    assert not (np.abs(found[17, 29]) < 1e30).any()


@on_each_device
@for_each_filter
def test_no_data_spreads_over_the_reach_of_its_own_band(name, settings, reach, device):
    chain = image.Chain().filter(name, **settings)
    a = scene((30, 40, 2), "float32")
    wanted = chain.run(a, device=device)
    wanted[reached_from(12, 20, reach, a.shape[:2]), wanted.shape[2] // 2 :] = -9999
    a[12, 20, 1] = -9999
    np.testing.assert_array_equal(chain.run(a, no_data=-9999, tile=16, device=device), wanted)


@for_each_filter
@pytest.mark.parametrize("bands", [1, 40])
def test_the_budget_holds(bands, name, settings, reach):
    chain = image.Chain().filter(name, **settings)
    chain.run(scene((60, 12_000 // bands, bands)), memory=3 << 20, threads=3)
    assert chain.tiling.peak_bytes <= 3 << 20


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: image.sobel(a, dtype="uint16"), lichen.ArgumentError, "its own type or float32"),
        (lambda a: image.mean(a, dtype="float64"), lichen.ArgumentError, "'type' is 'float64'"),
        (lambda a: image.gaussian(a, -1), lichen.ArgumentError, "from 0 to 1000"),
        (lambda a: image.gaussian(a, 1001), lichen.ArgumentError, "from 0 to 1000"),
        (lambda a: image.gaussian(a, (1, 2, 3)), lichen.ArgumentError, "'sigma' has 3 values"),
        (lambda a: image.convolve(a, np.ones((2, 2, 2))), lichen.ArgumentError, "has 3 axes"),
        (lambda a: image.convolve(a, np.ones((1025, 2))), lichen.LimitError, "2x1025; the limit"),
        (lambda a: image.convolve(a, [[1, 1], [np.nan, 1]]), lichen.ArgumentError, "row 1, col"),
        (lambda a: image.convolve(a, [1e300]), lichen.ArgumentError, "not a finite float32"),
        (lambda a: image.convolve(a, []), lichen.ArgumentError, "one or more numbers"),
        (lambda a: image.mean(a, 0), lichen.ArgumentError, "from 1 to 1000"),
        (lambda a: image.variance(a, window="ring"), lichen.ArgumentError, "one of square,disc"),
        (lambda a: image.gabor(a, 0), lichen.ArgumentError, "'frequencies' is 0"),
        (lambda a: image.gabor(a, angles=range(33)), lichen.ArgumentError, "expected 1 to 32"),
        (lambda a: image.gabor(a, 0.01, bandwidth=0.1), lichen.LimitError, "the limit is 500"),
    ],
)
def test_a_bad_setting_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(scene((8, 9)))
