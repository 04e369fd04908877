"""The tiler through Python: arrays as people have them, budgets, progress and errors."""

import signal

import lichen
import numpy as np
import pytest
from lichen import image
from scipy import ndimage

from .scenes import assert_tiles_change_nothing, on_each_device, scene


def highest(a, size=5):
    return ndimage.maximum_filter(a, size, mode="nearest", axes=(0, 1))


def run(a, **options):
    return image.function(highest, a, halo=2, **options)


@on_each_device
def test_tiles_change_nothing_in_a_chain(device):
    chain = image.Chain().filter("gaussian", sigma=1.5).function(highest, halo=2).filter("sobel")
    assert_tiles_change_nothing(chain.filter("normalize"), device)


def test_a_chain_equals_its_stages_in_turn():
    a = scene((90, 110, 2), "uint16")
    found = image.Chain().filter("sobel").function(highest, halo=2).run(a, tile=(17, 40))
    np.testing.assert_array_equal(found, highest(image.sobel(a)))


VIEWS = {
    "flipped": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "cropped": lambda a: a[3:, 5:-4],
    "every other": lambda a: a[::2, ::2],
    "one band": lambda a: a[..., 1],
    "bands first": lambda a: np.moveaxis(np.moveaxis(a, 2, 0).copy(), 0, 2),
    "fortran": np.asfortranarray,
    "big-endian": lambda a: a.astype(">u2"),
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("tile", [None, 13])
def test_any_arrangement_of_an_array(view, tile):
    a = view(scene((40, 50, 3), "uint16"))
    found = run(a, tile=tile)
    assert found.dtype == np.uint16
    np.testing.assert_array_equal(found, highest(a.astype(np.uint16)))


@pytest.mark.parametrize("dtype", ["float64", "float16", "int16", "int64"])
def test_other_numbers_become_float32(dtype):
    a = (scene((20, 30), "float32") - 500).astype(dtype)
    found = run(a)
    assert found.dtype == np.float32
    np.testing.assert_array_equal(found, highest(a.astype(np.float32)))


def test_a_stack_is_filtered_slice_by_slice():
    a = scene((4, 30, 20))
    wanted = np.stack([highest(each) for each in a])
    np.testing.assert_array_equal(run(a, stack=True, tile=(3, 9, 9)), wanted)
    np.testing.assert_array_equal(run(a[..., None]), wanted[..., None])


def test_out_is_filled_wherever_it_lies():
    a = scene((30, 40))
    canvas = np.zeros((40, 100), np.uint8)
    for out in canvas[5:35, :40], canvas[34:4:-1, 20:100:2], np.zeros(a.shape), a.copy():
        assert run(a, out=out, tile=16) is out
        np.testing.assert_array_equal(out, highest(a))
    assert not canvas[:5].any()


def test_out_may_be_the_input():
    a = scene((30, 40))
    wanted = highest(a)
    np.testing.assert_array_equal(run(a, out=a, tile=8), wanted)


class Remote:
    """As a Zarr or HDF5 array is: it can only be sliced."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype
        self.largest = 0

    def __getitem__(self, place):
        self.largest = max(self.largest, self.array[place].nbytes)
        return self.array[place]

    def __setitem__(self, place, part):
        self.largest = max(self.largest, part.nbytes)
        self.array[place] = part


@pytest.mark.parametrize("shape", [(3000, 2000), (40, 150_000)])
def test_an_image_larger_than_the_budget(shape):
    a = Remote(scene(shape, "float32"))
    out = Remote(np.zeros(shape, np.float32))
    chain = image.Chain().filter("gaussian", sigma=2).filter("sobel")
    chain.run(a, out=out, memory=2 << 20)
    assert max(a.largest, out.largest) < chain.tiling.peak_bytes <= 2 << 20
    np.testing.assert_array_equal(out.array, image.sobel(image.gaussian(a.array, 2)))


def test_tiles_fit_the_devices_largest_allocation(monkeypatch):
    monkeypatch.setenv("LICHEN_OPENCL_LIMITS", "largest_allocation=262144")
    a = scene((700, 900), "float32")
    chain = image.Chain().filter("sobel")
    np.testing.assert_allclose(chain.run(a, device="opencl"), image.sobel(a), rtol=1e-5, atol=1e-3)
    assert np.prod(chain.tiling.tile) * 4 <= 262144


def test_a_budget_below_one_tile_is_refused():
    with pytest.raises(lichen.LimitError, match=r"needs \d+ KiB; the memory budget is 1 KiB"):
        image.function(highest, scene((500, 500)), halo=100, memory=1024)


def test_no_data_spreads_over_the_halo_and_no_further():
    a = scene((40, 50, 2), "float32")
    a[20, 30, 1] = a[0, 0, 0] = -9999
    found = image.sobel(a, no_data=-9999, tile=10)
    near = highest(a == -9999, 3)
    np.testing.assert_array_equal(found, np.where(near, -9999, image.sobel(a)))


def test_a_result_that_equals_no_data_is_still_data_to_the_next_stage():
    chain = image.Chain().filter("sobel", type="float32").filter("expression", source="a + 1")
    assert (chain.run(np.full((8, 8), 5, np.uint8), no_data=0) == 1).all()


@on_each_device
@pytest.mark.parametrize(
    ("name", "dtype"),
    [("sobel", "uint8"), ("sobel", "uint16"), ("sobel", "float32"), ("haralick", "uint8")],
)
def test_a_true_result_is_never_the_no_data_value(name, dtype, device):
    a = np.maximum(scene((40, 50), dtype), 1)
    chain = image.Chain().filter(name)
    plain = chain.run(a, device=device)
    assert (plain == 0).any()
    beside = np.finfo(np.float32).tiny if plain.dtype == np.float32 else 1
    found = chain.run(a, no_data=0, device=device)
    np.testing.assert_array_equal(found, np.where(plain == 0, beside, plain))


def test_floats_in_out_are_not_clamped():
    a = scene((30, 40))
    found = image.sobel(a, out=np.empty(a.shape))
    assert found.max() > 255
    np.testing.assert_array_equal(found, image.sobel(a, dtype="float32"))


def test_a_warning_names_the_callers_line():
    with pytest.warns(lichen.ImageWarning) as caught:
        image.richardson_lucy(scene((9, 9)), [[-0.1, 1, 0.1]])
    assert caught[0].filename == __file__


def test_progress_rises_to_one():
    seen = []
    image.normalize(scene((100, 100), "float32"), tile=20, progress=seen.append)
    assert seen == sorted(seen)
    assert len(set(seen)) > 25
    assert (seen[0], seen[-1]) == (0, 1)


def test_an_exception_in_a_callback_comes_through():
    def fail(_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run(scene((20, 20)), progress=fail)
    with pytest.raises(ZeroDivisionError):
        image.function(fail, scene((20, 20)))


def test_a_signal_ends_a_run():
    a = np.zeros((4000, 4000), np.float32)
    out = np.ones_like(a)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            image.sobel(a, out=out, tile=1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert out[-1, -1] == 1


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda a: image.sobel(a[0]), lichen.InputError, r"shape \(9,\)"),
        (lambda a: image.sobel(a[:0]), lichen.InputError, "no size 0"),
        (lambda a: image.sobel(np.ma.masked_array(a, True)), lichen.InputError, "has a mask"),
        (lambda a: image.sobel(a * 1j), lichen.InputError, "holds complex"),
        (lambda a: image.sobel(a, out=a[1:].copy()), lichen.InputError, r"expected \(8, 9\)"),
        (lambda a: image.normalize(a, out=a.copy()), lichen.InputError, "expected float32"),
        (lambda a: image.sobel(a, tiles=4), TypeError, "'tiles'"),
        (lambda a: image.sobel(a, tile=-4), lichen.ArgumentError, "is -4"),
        (lambda a: image.sobel(a, device="tpu"), lichen.ArgumentError, "tpu"),
        (lambda a: image.median(a, 1.5), lichen.ArgumentError, "is 1.5; expected an integer"),
        (lambda a: image.gaussian(a, np.nan), lichen.ArgumentError, "'sigma' is NaN"),
        (lambda a: image.normalize(a, "best"), lichen.ArgumentError, "one of percentile"),
        (lambda a: image.Chain().run(a), lichen.ArgumentError, "no stages"),
        (lambda a: image.Chain().filter("blur").run(a), lichen.ArgumentError, "expected sobel"),
        (lambda a: image.Chain().filter("gaussian").run(a), lichen.ArgumentError, "must be set"),
        (lambda a: image.Chain().filter("mean", size=3).run(a), lichen.ArgumentError, "radius"),
        (lambda a: image.function(lambda t: t[1:], a), lichen.InputError, "gave shape"),
        (lambda a: image.function(lambda t: t / 2, a), lichen.InputError, "name a dtype"),
    ],
)
def test_a_mistake_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call(scene((8, 9)))
