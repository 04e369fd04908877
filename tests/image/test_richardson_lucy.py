"""Deconvolution against scikit-image, and against its definition in float64."""

import signal

import lichen
import numpy as np
import pytest
from lichen import image
from scipy import signal as dsp
from skimage import restoration

from .scenes import assert_tiles_change_nothing, in_each_type, on_each_device, scene

EDGES = ["mirror", "zero", "circular", "non-circulant"]
with_each_edge = pytest.mark.parametrize("edges", EDGES)
pytestmark = pytest.mark.filterwarnings("error")


def bell(*shape):
    squares = sum(np.meshgrid(*(np.linspace(-3, 3, size) ** 2 for size in shape), indexing="ij"))
    return np.exp(-squares / 2) / np.exp(-squares / 2).sum()


def lopsided(*shape):
    """No mirroring or shift of it goes unnoticed. Its sum is not 1."""
    return (bell(*shape) + 1e-4) * np.random.default_rng(3).uniform(2, 6, shape)


def deconvolution(psf, iterations, **settings):
    return image.Chain().filter("richardson-lucy", psf=psf, iterations=iterations, **settings)


def assert_near(actual, expected, share=2e-5):
    assert actual.dtype == np.float32
    np.testing.assert_allclose(actual, expected, 0, share * np.nanmax(expected))


def curvature(u, softening):
    slopes = [np.diff(u, axis=axis, append=np.take(u, [-1], axis)) for axis in range(u.ndim)]
    length = np.sqrt(sum(slope**2 for slope in slopes) + softening**2)
    return sum(np.diff(slope / length, axis=axis, prepend=0) for axis, slope in enumerate(slopes))


def defined(a, psf, iterations, edges="mirror", start="input", total_variation=0, missing=None):
    """The manual's definition."""
    psf = psf / psf.sum()
    mode = {"mirror": "reflect", "circular": "wrap"}.get(edges, "constant")

    def blur(u):
        centres = [(size - (edges == "zero")) // 2 for size in psf.shape]
        sides = [(size - 1 - c, c) for size, c in zip(psf.shape, centres, strict=True)]
        return dsp.convolve(np.pad(u, sides, mode), psf, "valid")

    def gather(u):
        sides = [(size // 2, (size - 1) // 2) for size in psf.shape]
        return dsp.correlate(np.pad(u, sides, mode), psf, "valid")

    missing = np.zeros(a.shape, bool) if missing is None else missing
    observed = np.where(missing, 0, a).astype(np.float64)
    unit = np.sqrt(np.mean(observed[~missing] ** 2))
    u = np.where(missing, unit, observed) if start == "input" else np.full(a.shape, unit)
    weights = 1 - gather(missing * 1.0)
    margins = [size // 2 * (edges == "non-circulant") for size in psf.shape]
    if edges == "non-circulant":
        sides = [(margin, margin) for margin in margins]
        observed, u = np.pad(observed, sides), np.pad(u, sides, "edge")
        weights = gather(np.pad(1.0 - missing, sides))
    raised = np.maximum(weights, 0.01)
    for _ in range(iterations):
        blurred = blur(u)
        ratios = np.divide(observed, blurred, out=np.zeros_like(u), where=blurred > 1e-6 * unit)
        damping = 1 - total_variation * curvature(u, 8 * total_variation * u + 1e-6 * unit)
        u = u / damping * (gather(ratios) + raised - weights) / raised
    return u[tuple(slice(m, m + size) for m, size in zip(margins, a.shape, strict=True))]


# ---- Results -------------------------------------------------------------------------------------


@on_each_device
@pytest.mark.parametrize(
    ("shape", "taps"),
    [
        ((300, 530), (31, 31)),
        ((70, 90), (6, 9)),
        ((64, 50), (7, 4)),
        ((40, 200), (1, 11)),
        ((5, 7), (15, 13)),
        ((1, 1), (3, 3)),
        ((400, 420), (301, 321)),
        ((2, 9000), (1, 4096)),  # Too long for OpenCL's local memory.
        ((45, 70, 80), (7, 9, 5)),
        ((9, 20, 33), (4, 6, 8)),
        ((3, 20, 20), (9, 5, 5)),
    ],
)
def test_matches_scikit_image(shape, taps, device):
    a, psf = scene(shape, "float32"), lopsided(*taps)
    chain = deconvolution(psf, 6, edges="zero", start="half")
    actual = chain.run(a, device=device, stack=len(shape) == 3)
    assert chain.tiling.device.startswith(device)
    assert_near(actual, restoration.richardson_lucy(a.astype(np.float64), psf, 6, clip=False))


@on_each_device
@with_each_edge
@pytest.mark.parametrize("start", ["input", "mean"])
@pytest.mark.parametrize("total_variation", [0, 0.01])
@pytest.mark.parametrize(
    ("shape", "taps"), [((50, 270), (7, 9)), ((3, 5), (8, 13)), ((12, 17, 21), (5, 4, 3))]
)
def test_matches_its_definition(shape, taps, total_variation, start, edges, device):
    a, psf = scene(shape, "uint16"), lopsided(*taps)
    settings = {"edges": edges, "start": start, "total_variation": total_variation}
    actual = image.richardson_lucy(a, psf, 8, device=device, **settings)
    assert_near(actual, defined(a, psf, 8, **settings))


@on_each_device
@in_each_type
def test_bands_and_slices_are_apart(dtype, device):
    a, psf = scene((2, 30, 41, 3), dtype), lopsided(5, 5)
    actual = image.richardson_lucy(a, psf, 4, device=device)
    for z, band in np.ndindex(2, 3):
        assert_near(actual[z, ..., band], defined(a[z, ..., band], psf, 4))


@pytest.mark.parametrize("edges", ["mirror", "non-circulant"])
def test_restores_a_scene_that_goes_on_past_the_edges(edges):
    sharp = np.kron(scene((12, 12), "float32") + 50, np.ones((8, 8)))
    blurred = dsp.convolve(sharp, bell(13, 13), "valid")
    sharp = sharp[6:-6, 6:-6]
    restored = image.richardson_lucy(blurred, bell(13, 13), 100, edges=edges)
    assert np.std(restored - sharp) < 0.85 * np.std(blurred - sharp)


def test_total_variation_holds_noise_down():
    noisy = np.random.default_rng(0).poisson(100, (80, 80))
    plain = image.richardson_lucy(noisy, bell(9, 9), 100)
    damped = image.richardson_lucy(noisy, bell(9, 9), 100, total_variation=0.01)
    assert damped.std() < plain.std() / 3


@on_each_device
@with_each_edge
@pytest.mark.parametrize("start", ["input", "half"])
def test_dark_regions_stay_finite(start, edges, device):
    a = np.zeros((120, 140), np.float32)
    settings = {"edges": edges, "start": start}
    assert not image.richardson_lucy(a, bell(9, 9), 3, device=device, **settings).any()
    a[20:40, 30:60] = 500
    a[90:99, 100:109] = 60000 * bell(9, 9)
    actual = image.richardson_lucy(a, bell(9, 9), 30, device=device, **settings)
    assert actual.min() == 0
    assert_near(actual, defined(a, bell(9, 9), 30, **settings))


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_brightness_is_of_no_account(scale):
    a, psf = scene((40, 40), "float32"), lopsided(5, 7)
    actual = image.richardson_lucy(a * scale, psf * scale, total_variation=0.01)
    assert_near(actual, defined(a, psf, 10, total_variation=0.01) * scale)


def test_negative_values_count_as_zero():
    a, psf = scene((40, 40), "float32") - 300, bell(7, 7) - 1e-3
    with pytest.warns(lichen.ImageWarning, match="psf has negative values"):
        actual = image.richardson_lucy(a, psf, start="mean")
    assert_near(actual, defined(a.clip(0), psf.clip(0), 10, start="mean"))


@pytest.mark.parametrize("taps", [(5, 5), (4, 6)])
def test_empty_margins_of_the_psf_cost_nothing(taps):
    a, psf = scene((300, 300), "float32"), lopsided(*taps)
    padded, bare = deconvolution(np.pad(psf, 200), 5), deconvolution(psf, 5)
    np.testing.assert_array_equal(padded.run(a), bare.run(a))
    assert padded.tiling.planned_bytes == bare.tiling.planned_bytes


def test_threads_change_nothing():
    for a, psf in [(scene((100, 90)), bell(9, 9)), (scene((20, 70, 70)), bell(5, 5, 5))]:
        alone = image.richardson_lucy(a, psf, 3, threads=1)
        np.testing.assert_array_equal(image.richardson_lucy(a, psf, 3, threads=3), alone)


# ---- No-data and NaN -----------------------------------------------------------------------------


@on_each_device
@pytest.mark.parametrize(
    ("edges", "no_data"),
    [("mirror", -3e38), ("zero", np.inf), ("circular", np.nan), ("non-circulant", -1)],
)
def test_no_data_is_left_out(no_data, edges, device):
    a, psf = scene((60, 70), "float32"), lopsided(7, 5)
    missing = np.random.default_rng(0).random(a.shape) < 0.02
    missing[20:45, :15] = True
    a[missing] = no_data
    actual = image.richardson_lucy(a, psf, edges=edges, no_data=no_data, device=device)
    np.testing.assert_array_equal(actual[missing], a[missing])
    assert_near(actual[~missing], defined(a, psf, 10, edges, missing=missing)[~missing])


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinite")])
@pytest.mark.parametrize("no_data", [None, 0])
def test_refuses_pixels_that_are_not_finite(value, word, no_data):
    a = scene((3, 20, 30, 2), "float32")
    a[2, 7, 11, 1] = value
    out = np.ones_like(a)
    with pytest.raises(lichen.InputError, match=f"lucy: .* x 11, y 7 of slice 2 is {word}"):
        image.richardson_lucy(a, bell(3, 3), no_data=no_data, out=out)
    assert (out == 1).all()


# ---- Tiles ---------------------------------------------------------------------------------------


@on_each_device
@pytest.mark.parametrize("edges", ["mirror", "zero", "non-circulant"])
@pytest.mark.parametrize(("taps", "total_variation"), [((5, 4), 0), ((1, 3), 0.02)])
def test_tiles_change_nothing(taps, total_variation, edges, device):
    psf = np.random.default_rng(0).uniform(1, 2, taps)
    chain = deconvolution(psf, 3, edges=edges, total_variation=total_variation)
    assert_tiles_change_nothing(chain, device, tolerance=1e-5)


@on_each_device
@pytest.mark.parametrize("edges", ["mirror", "zero", "non-circulant"])
def test_tiles_change_nothing_in_a_volume(edges, device):
    a = scene((25, 30, 35, 2), "uint8")
    psf = np.random.default_rng(0).uniform(1, 2, (3, 2, 3))
    chain = deconvolution(psf, 3, edges=edges, start="mean", total_variation=0.01)
    whole = chain.run(a, device=device, no_data=102)
    assert_near(chain.run(a, device=device, no_data=102, tile=(9, 16, 13)), whole, 1e-5)
    assert chain.tiling.is_exact
    assert chain.tiling.tile_count == 18


@pytest.mark.parametrize(
    ("shape", "taps", "edges", "memory"),
    [
        ((700, 800), (9, 9), "mirror", 6 << 20),
        ((700, 800), (9, 9), "zero", 6 << 20),
        ((700, 800), (9, 9), "non-circulant", 8 << 20),
        ((20, 96, 128), (3, 5, 5), "mirror", 4 << 20),
    ],
)
def test_long_deconvolutions_are_blended(shape, taps, edges, memory):
    a = scene(shape, "float32")
    chain = deconvolution(bell(*taps), 40, edges=edges)
    options = {"stack": len(shape) == 3, "threads": 1}
    whole = chain.run(a, **options)
    assert chain.tiling.is_exact
    with pytest.warns(lichen.ImageWarning, match="so many iterations.*blended"):
        blended = chain.run(a, memory=memory, **options)
    assert not chain.tiling.is_exact
    assert chain.tiling.peak_bytes <= memory
    assert_near(blended, whole, 1e-3)


@on_each_device
def test_circular_edges_in_tiles_are_blended(device):
    a = scene((200, 220), "float32")
    with pytest.warns(lichen.ImageWarning, match="circular edges need the whole image"):
        blended = image.richardson_lucy(a, bell(7, 7), edges="circular", tile=96, device=device)
    assert_near(blended, defined(a, bell(7, 7), 10, "mirror"), 1e-3)


@with_each_edge
@pytest.mark.parametrize("no_data", [None, 7])
@pytest.mark.parametrize(("shape", "taps"), [((600, 700, 2), (9, 9)), ((30, 90, 90), (15, 21, 21))])
def test_memory_is_as_planned(shape, taps, no_data, edges):
    chain = deconvolution(bell(*taps), 1, edges=edges, total_variation=0.01)
    chain.run(scene(shape), stack=len(taps) == 3, no_data=no_data)
    assert chain.tiling.planned_bytes / 2 < chain.tiling.peak_bytes <= chain.tiling.planned_bytes


@on_each_device
def test_many_iterations_take_no_more_memory(device):
    a, psf = scene((24, 24), "float32"), bell(5, 5)
    few, many = deconvolution(psf, 2), deconvolution(psf, 1000)
    few.run(a, device=device)
    assert_near(many.run(a, device=device), defined(a, psf, 1000), 1e-3)
    assert many.tiling.peak_bytes == few.tiling.peak_bytes


@on_each_device
def test_ctrl_c_ends_a_long_tile(device):
    a = scene((500, 500))
    image.richardson_lucy(a, bell(5, 5), 1, device=device)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            image.richardson_lucy(a, bell(5, 5), 100000, device=device)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@on_each_device
def test_progress_moves_within_a_tile(device):
    fractions = []
    image.richardson_lucy(
        scene((500, 500)), bell(5, 5), 40, progress=fractions.append, device=device
    )
    assert fractions == sorted(fractions)
    assert any(0.5 < fraction < 1 for fraction in fractions)


# ---- Settings ------------------------------------------------------------------------------------


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"psf": [[1, np.nan]]}, "NaN"),
        ({"psf": [[1, np.inf]]}, "infinit"),
        ({"psf": [[1, -2]]}, "sum must be positive"),
        ({"psf": np.zeros((3, 3))}, "sum must be positive"),
        ({"psf": np.ones((1, 1, 1, 1))}, "two or three axes"),
        ({"psf": np.ones((3, 3, 3))}, "3 slices, but the image is no stack"),
        ({"psf": np.ones((1, 4097))}, "limit of each side is 4096"),
        ({"psf": None}, "psf"),
        ({"iterations": 0}, "'iterations' is 0"),
        ({"iterations": 100001}, "'iterations' is 100001"),
        ({"edges": "nearest"}, "one of mirror"),
        ({"total_variation": 0.5}, "'total-variation' is 0.5"),
    ],
)
def test_refuses_bad_settings(settings, words):
    chain = image.Chain().filter("richardson-lucy", **{"psf": bell(3, 3), **settings})
    with pytest.raises(lichen.Error, match=words):
        chain.run(scene((9, 9)))
