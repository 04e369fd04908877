"""Networks over tiles, against their own runtimes on the whole image."""

from fractions import Fraction

import lichen
import numpy as np
import onnx
import pytest
from lichen.image import Chain, apply

from ..support import published_folder
from .networks import Geometry, assert_close, build, picture, run_whole
from .scenes import on_each_device, scene

pytestmark = pytest.mark.filterwarnings("error::lichen.ImageWarning")


def valid_unet(net, x):
    top = net.conv(x, pad=0)
    bottom = net.deconv(net.conv(net.pool(top), pad=0))
    return net.conv(net.join(net.crop(top, 2), bottom), pad=0)


def shuffled_by_reshapes(net, x):
    x = net.conv(x, 4)
    sides = net.Slice(net.Shape(x), [2], [4])
    split = net.Reshape(x, net.Concat([1, 1, 2, 2], sides, axis=0))
    moved = net.Transpose(split, perm=[0, 1, 4, 2, 5, 3])
    return net.Reshape(moved, net.Concat([1, 1], net.Mul(sides, [2, 2]), axis=0))


def padded(mode):
    return lambda net, x: net.conv(
        net.Pad(
            net.conv(net.Pad(x, [0, 0, 1, 1] * 2, mode=mode), pad=0), [0, 0, 3, 3] * 2, mode=mode
        ),
        size=7,
        pad=0,
    )


def over_channels(net, x):
    last = net.Transpose(net.LRN(net.conv(x), size=3), perm=[0, 2, 3, 1])
    mixed = net.MatMul(net.LayerNormalization(last, net.noise(4)), net.noise(4, 3))
    scores = net.Softmax(net.Transpose(mixed, perm=[0, 3, 1, 2]), axis=1)
    return net.Sub(scores, net.ReduceMax(scores, [1]))


# A grain of 1 means that a network takes any size, and so is not mirrored.
LOCAL = {
    "transposed": (lambda net, x: net.unet(x, net.deconv), Geometry(4)),
    "overlapping": (lambda net, x: net.unet(x, lambda y: net.deconv(y, 4)), Geometry(4)),
    "nearest": (lambda net, x: net.unet(x, net.resize), Geometry(4)),
    "bilinear": (lambda net, x: net.unet(x, lambda y: net.resize(y, mode="linear")), Geometry(4)),
    "cubic thirds": (
        lambda net, x: net.resize(net.conv(net.pool(x, 3)), 3, mode="cubic"),
        Geometry(3),
    ),
    "dilated": (lambda net, x: net.conv(net.conv(x, dilation=5), dilation=2), Geometry()),
    "strided": (
        lambda net, x: net.conv(net.conv(net.conv(x, stride=2), stride=2), stride=2),
        Geometry(1, Fraction(1, 8)),
    ),
    "down and up": (lambda net, x: net.resize(net.conv(x, stride=2)), Geometry()),
    "valid": (lambda net, x: net.conv(net.conv(x, pad=0), size=5, pad=0), Geometry(trim=(3, 3))),
    "valid unet": (valid_unet, Geometry(2, trim=(4, 4))),
    "depth to space": (
        lambda net, x: net.DepthToSpace(net.conv(x, 18), blocksize=3, mode="CRD"),
        Geometry(1, 3),
    ),
    "reshapes": (shuffled_by_reshapes, Geometry(1, 2)),
    "space to depth": (
        lambda net, x: net.conv(net.SpaceToDepth(x, blocksize=2, channels=4 * net.channels[x])),
        Geometry(2, Fraction(1, 2)),
    ),
    "reflected": (padded("reflect"), Geometry()),
    "replicated": (padded("edge"), Geometry()),
    "averaged": (
        lambda net, x: net.AveragePool(net.conv(x), kernel_shape=[5, 3], pads=[2, 1, 2, 1]),
        Geometry(),
    ),
    "channels": (over_channels, Geometry()),
}


def assert_tiles_are_exact(session, expect, device="cpu", *, bands=2, trials=4, sizes=(20, 110)):
    random = np.random.default_rng(2)
    chain = Chain().model(session)
    for trial in range(trials):
        size = random.integers(*((5, 9) if trial == 1 else sizes), 2)
        image = picture(*size, bands, seed=trial)
        expected = expect(image)
        sides = np.array(expected.shape[:2])
        tile = random.integers(sides // 4 + 1, sides // 2 + 2).tolist()
        result = chain.run(image, tile=tile, device=device)
        assert chain.tiling.is_exact
        assert_close(result, expected, f"{size} in tiles of {tile}")


@pytest.mark.parametrize(
    ("name", "device"),
    [(name, "cpu") for name in LOCAL] + [(name, "opencl") for name in LOCAL if name != "channels"],
)
def test_tiled_equals_untiled(name, device):
    body, geometry = LOCAL[name]
    model = build(body, (1, 2, "h", "w"))
    session = lichen.InferenceSession(model)
    assert_tiles_are_exact(session, lambda image: geometry.expect(model, image), device)


class Watched:
    """An image that notes the widest region that is read from it."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype
        self.widest = 0

    def __getitem__(self, region):
        self.widest = max(self.widest, self.array[region].shape[1])
        return self.array[region]


def changed_by(geometry, model, image, where):
    """The results that some other value there would change."""
    results = []
    for value in -1e4, 1e4:
        other = image.astype(np.float32)
        other[where] = value
        results.append(geometry.expect(model, other))
    return (np.array(results) != geometry.expect(model, image)).any((0, -1))


@pytest.mark.parametrize("name", LOCAL)
def test_the_halo_is_no_larger_than_needed(name):
    body, geometry = LOCAL[name]
    model = build(body, (1, 2, "h", "w"))
    image = picture(24, 240, 2)
    tile = int(48 * geometry.scale)
    watched = Watched(image)
    apply(lichen.InferenceSession(model), watched, (tile, tile))

    def is_read_by_third_tile(column):
        return changed_by(geometry, model, image, np.s_[:, column])[:, 2 * tile : 3 * tile].any()

    # Windows begin and end at multiples of the network's stride.
    stride = max(geometry.grain, int(1 / geometry.scale), 2)
    reach = (watched.widest - 48) // 2
    assert any(is_read_by_third_tile(96 - reach + i) for i in range(stride + 1))


@pytest.fixture(scope="module")
def nuclei():
    path = published_folder() / "onnx" / "unet2d_nuclei.onnx"
    model = onnx.load(path)
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"side{axis}"
    return lichen.InferenceSession(path), model.SerializeToString()


@on_each_device
def test_a_published_unet(nuclei, device):
    session, dynamic = nuclei
    assert_tiles_are_exact(
        session,
        lambda image: Geometry(8).expect(dynamic, image),
        device,
        bands=1,
        trials=4 if device == "cpu" else 2,
        sizes=(130, 260 if device == "cpu" else 170),
    )


def test_a_published_unet_stays_within_the_budget(nuclei):
    session, dynamic = nuclei
    image = picture(600, 700, 1)
    chain = Chain().model(session)
    assert_close(chain.run(image, memory=48 << 20), Geometry(8).expect(dynamic, image))
    assert chain.tiling.is_exact
    assert chain.tiling.tile_count > 1
    assert chain.tiling.planned_bytes / 3 < chain.tiling.peak_bytes <= chain.tiling.planned_bytes


def unet(net, x):
    return net.conv(net.unet(x, net.deconv), 3)


@on_each_device
def test_a_size_that_the_graph_fixes(device):
    def fixed(net, x):
        return net.Reshape(unet(net, x), [1, 3, 48, 64])

    def expect(image):
        margins = [(0, max(48 - image.shape[0], 0)), (0, max(64 - image.shape[1], 0)), (0, 0)]
        whole = Geometry(4).expect(build(unet, (1, 2, "h", "w")), np.pad(image, margins, "reflect"))
        return whole[: image.shape[0], : image.shape[1]]

    session = lichen.InferenceSession(build(fixed, (1, 2, 48, 64)))
    assert_tiles_are_exact(session, expect, device, sizes=(65, 150))


def test_a_fixed_size_without_padding():
    model = build(lambda net, x: net.Reshape(valid_unet(net, x), [1, 4, 12, 12]), (1, 2, 20, 20))
    dynamic = build(valid_unet, (1, 2, "h", "w"))
    image = picture(50, 37, 2)
    expected = Geometry(2, trim=(4, 4)).expect(dynamic, image)
    assert_close(apply(lichen.InferenceSession(model), image, 17), expected)


def test_a_size_that_is_only_declared():
    session = lichen.InferenceSession(build(unet, (1, 2, 64, 64)))
    dynamic = build(unet, (1, 2, "h", "w"))
    assert_tiles_are_exact(session, lambda image: Geometry(4).expect(dynamic, image))


@on_each_device
@pytest.mark.parametrize("back", [[0, 2, 3, 1], [0, 1, 2, 3]])
def test_bands_last(back, device):
    def body(net, x):
        return net.Transpose(unet(net, net.Transpose(x, perm=[0, 3, 1, 2])), perm=back)

    session = lichen.InferenceSession(build(body, ("n", "h", "w", 2), bands=2))
    plain = build(unet, (1, 2, "h", "w"))
    assert_tiles_are_exact(
        session, lambda image: Geometry(4).expect(plain, image), device, trials=2
    )


@on_each_device
def test_volumes(device):
    model = build(lambda net, x: net.unet(x, net.resize, depth=1), (1, 1, "d", "h", "w"))
    volume = picture(29, 31, 26)
    chain = Chain().model(lichen.InferenceSession(model))
    result = chain.run(volume, stack=True, tile=(9, 16, 11), device=device)
    assert chain.tiling.is_exact
    assert_close(result, Geometry(2).expect(model, volume[..., None]))


def test_a_flat_network_takes_each_slice():
    model = build(unet)
    stack = picture(3, 20, 28)
    expected = np.stack([Geometry(4).expect(model, each[..., None]) for each in stack])
    assert_close(apply(lichen.InferenceSession(model), stack, stack=True), expected)


def test_an_input_and_an_output_without_batch_or_channels():
    def body(net, x):
        net.rank = 2
        return net.Squeeze(net.conv(net.Unsqueeze(x, [0]), 1), [0, 1])

    model = build(body, (3, "h", "w"), bands=3)
    image = picture(30, 41, 3)
    result = apply(lichen.InferenceSession(model), image, 13)
    assert result.shape == (30, 41)
    assert_close(result, run_whole(model, np.moveaxis(image, -1, 0)))


# ---- Where tiles cannot be exact


def coordinates(net, x):
    width = net.Cast(net.Gather(net.Shape(x), 3), to=1)
    return net.Add(net.conv(x), net.Mul(net.Range(0.0, width, 1.0), 1e-4))


def attention(net, x):
    x = net.conv(x)
    rows = net.Reshape(x, [1, 4, -1])
    weights = net.Softmax(net.MatMul(net.Transpose(rows, perm=[0, 2, 1]), rows))
    return net.Add(
        x, net.Reshape(net.MatMul(rows, net.Transpose(weights, perm=[0, 2, 1])), net.Shape(x))
    )


def branch(net, x):
    x = net.conv(x)
    count = net.Cast(net.Size(net.NonZero(x)), to=1)
    return net.Add(x, net.Mul(count, 1e-9))


def squeeze_and_excite(net, x):
    x = net.conv(x)
    return net.Mul(x, net.Sigmoid(net.conv(net.GlobalAveragePool(x), size=1)))


GLOBAL = {
    "squeeze and excite": (squeeze_and_excite, "'GlobalAveragePool2' pools over its whole input"),
    "instance norm": (
        lambda net, x: net.InstanceNormalization(net.conv(x), np.ones(4), np.ones(4)),
        "'InstanceNormalization2' (pools|normalises) over",
    ),
    "attention": (attention, "'MatMul4' mixes pixels"),
    "aligned corners": (
        lambda net, x: net.resize(x, mode="linear", coordinate_transformation_mode="align_corners"),
        "'Resize0' resizes unevenly",
    ),
    "coordinates": (coordinates, "depend on the position"),
    "size": (
        lambda net, x: net.Add(net.conv(x), net.Div(1.0, net.Cast(net.Size(x), to=1))),
        "depend on the size",
    ),
    "running total": (
        lambda net, x: net.Add(x, net.Mul(net.CumSum(net.conv(x), 3), 1e-4)),
        "'CumSum2' mixes pixels",
    ),
    "data": (branch, "depend on the data"),
}


@pytest.mark.parametrize("name", GLOBAL)
def test_what_is_not_local_is_blended_with_a_warning(name):
    body, cause = GLOBAL[name]
    model = build(body)
    rows, columns = np.indices((47, 58))
    image = (np.sin(rows) * np.sin(columns / 1.5) + 1).astype(np.float32)
    expected = Geometry(1, 2 if name == "aligned corners" else 1).expect(model, image[..., None])
    chain = Chain().model(lichen.InferenceSession(model))
    assert_close(chain.run(image), expected)
    assert chain.tiling.is_exact

    with pytest.warns(lichen.ImageWarning, match=f"{cause}.*blended"):
        blended = chain.run(image, tile=32)
    assert not chain.tiling.is_exact
    assert np.abs(blended.reshape(expected.shape) - expected).mean() < 0.2 * expected.std()


@pytest.mark.parametrize(
    "body",
    [
        lambda net, x: net.Slice(net.conv(x), [-1], [-(2**40)], [3], [-1]),
        lambda net, x: net.conv(net.Pad(x, [0, 0, 1, 1] * 2, mode="wrap"), pad=0),
        lambda net, x: net.Sub(x, net.Slice(x, [0], [1], [3])),
        lambda net, x: net.Softmax(x, axis=2),
    ],
    ids=["flipped", "wrapped", "first column", "softmax down"],
)
def test_far_reads_are_never_called_exact(body):
    with pytest.warns(lichen.ImageWarning, match="not exactly"):
        apply(lichen.InferenceSession(build(body)), picture(70, 80), 32)


def test_one_axis_may_be_local_and_the_other_not():
    def body(net, x):
        # Odd sizes have one result fewer than two for each stride.
        up = net.Slice(
            net.resize(net.conv(x, stride=2)), [0, 0], net.Slice(net.Shape(x), [2], [4]), [2, 3]
        )
        return net.Sub(up, net.ReduceMean(up, [3]))

    model = build(body)
    image = picture(71, 45, 1)
    chain = Chain().model(lichen.InferenceSession(model))
    mirrored = np.pad(image, [(0, 1), (0, 0), (0, 0)], "reflect")
    assert_close(chain.run(image), Geometry().expect(model, mirrored)[:-1])
    with pytest.warns(lichen.ImageWarning, match="pools over"):
        assert chain.run(image, tile=20).shape == (71, 45, 4)


def test_a_position_embedding_keeps_the_declared_size():
    model = build(lambda net, x: net.Add(net.conv(x), net.noise(1, 4, 32, 32)), (1, 1, 32, 32))
    session = lichen.InferenceSession(model)
    image = picture(32, 32, 1)
    assert_close(apply(session, image), Geometry().expect(model, image))
    with pytest.warns(lichen.ImageWarning, match="'Add2' .* depend on the position"):
        assert apply(session, picture(50, 70)).shape == (50, 70, 4)


def test_a_receptive_field_wider_than_the_input():
    model = build(lambda net, x: net.conv(net.conv(x, dilation=9), dilation=9), (1, 1, 32, 32))
    session = lichen.InferenceSession(model)
    with pytest.warns(lichen.ImageWarning, match="receptive field is wider than its input of 32"):
        assert np.isfinite(apply(session, picture(70, 45))).all()
    with pytest.warns(lichen.ImageWarning, match="cropped"):
        assert apply(session, picture(70, 45), labels=True).max() < 4


def test_attention_keeps_to_the_budget():
    chain = Chain().model(lichen.InferenceSession(build(attention)))
    with pytest.warns(lichen.ImageWarning, match="blended"):
        chain.run(picture(100, 120), memory=32 << 20)
    assert chain.tiling.peak_bytes <= 32 << 20


# ---- Before and after the model


def test_normalisation_by_percentiles():
    model = build(unet, (1, 2, "h", "w"))
    image = scene((70, 90, 2), "uint16")
    low, high = np.percentile(image, [2, 98], axis=(0, 1))
    result = apply(lichen.InferenceSession(model), image, 33, percentiles=(2, 98))
    assert_close(result, Geometry(4).expect(model, (image - low) / (high - low)))


def test_labels_are_the_highest_channel():
    def with_argmax(net, x):
        return net.ArgMax(net.conv(x, 5), axis=1, keepdims=0)

    image = picture(40, 50) - 0.5
    expected = run_whole(build(with_argmax), image[None, None])[0]
    assert len(np.unique(expected)) > 2
    scores = lichen.InferenceSession(build(lambda net, x: net.conv(x, 5)))
    own = lichen.InferenceSession(build(with_argmax))
    for labels in apply(scores, image, 17, labels=True), apply(own, image, 17):
        np.testing.assert_array_equal(labels, expected.astype(np.uint8), strict=True)


@pytest.mark.parametrize("last", ["Identity", "Sigmoid"])
def test_one_channel_is_split_at_even_odds(last):
    model = build(lambda net, x: getattr(net, last)(net.Sub(x, 0.25)))
    image = picture(20, 30)
    labels = apply(lichen.InferenceSession(model), image, labels=True)
    np.testing.assert_array_equal(labels, (image > 0.25).astype(np.uint8), strict=True)


def test_choosing_the_output():
    def body(net, x):
        first = net.conv(x)
        return net.ReduceMean(first, [2, 3], keepdims=0), first, net.Neg(first)

    session = lichen.InferenceSession(build(body))
    image = picture(20, 30)
    first = apply(session, image, 9)
    assert_close(first, Geometry().expect(build(lambda net, x: net.conv(x)), image[..., None]))
    np.testing.assert_array_equal(apply(session, image, 9, output="Neg3"), -first)
    with pytest.raises(lichen.ArgumentError, match=r"'ReduceMean2' has shape \[1, 4\].* no image"):
        apply(session, image, output="ReduceMean2")
    with pytest.raises(lichen.InputError, match="no value named 'other'; its outputs are"):
        apply(session, image, output="other")


def test_bytes_and_halves():
    def of_bytes(net, x):
        return net.MaxPool(x, kernel_shape=[3, 3], pads=[1] * 4)

    def of_halves(net, x):
        return net.Cast(net.conv(net.Cast(x, to=1)), to=onnx.TensorProto.FLOAT16)

    image = scene((30, 40))
    model = build(of_bytes, dtype=np.uint8)
    session = lichen.InferenceSession(model)
    expected = run_whole(model, image[None, None])[0, 0]
    np.testing.assert_array_equal(apply(session, image, 11), expected, strict=True)
    with pytest.raises(lichen.ArgumentError, match="is uint8, which cannot hold a float32 image"):
        apply(session, picture(30, 40))

    model = build(of_halves, dtype=np.float16)
    expected = np.moveaxis(run_whole(model, image[None, None].astype(np.float16))[0], 0, -1)
    result = apply(lichen.InferenceSession(model), image, 11)
    np.testing.assert_allclose(result, expected.astype(np.float32), 2**-10, 1e-4, strict=True)


@on_each_device
@pytest.mark.parametrize("tile", [None, 21])
@pytest.mark.parametrize(("bad", "no_data"), [(np.nan, None), (np.inf, None), (-3e38, -3e38)])
def test_missing_pixels_reach_only_the_results_that_read_them(bad, no_data, tile, device):
    model = build(lambda net, x: net.conv(net.conv(net.conv(x, 32), 32), 32), (1, 2, "h", "w"))
    image = picture(50, 60, 2)
    expected = Geometry().expect(model, image)
    for y, x in (0, 58), (20, 22), (41, 5):
        image[y, x, 1] = bad
        expected[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = np.nan
    result = apply(lichen.InferenceSession(model), image, tile, no_data=no_data, device=device)
    if no_data is not None:
        assert not np.isnan(result).any()
        result[result == np.float32(no_data)] = np.nan
    assert_close(result, expected)


def test_no_data_in_a_unet_marks_what_another_value_would_change():
    model = build(unet)
    session = lichen.InferenceSession(model)
    image = np.maximum(scene((80, 90)), 1)
    changed = changed_by(Geometry(4), model, image[..., None], (37, 42))
    image[37, 42] = 0
    np.testing.assert_array_equal(apply(session, image, 25, labels=True, no_data=0) == 255, changed)
    np.testing.assert_array_equal(apply(session, image, no_data=0)[..., 0] == 0, changed)


def test_missing_pixels_in_a_model_that_pools():
    model = build(squeeze_and_excite)
    session = lichen.InferenceSession(model)
    image = picture(30, 40, 1)
    image[10, 12] = 0
    expected = Geometry().expect(model, image)
    image[10, 12] = expected[10, 12] = np.nan
    with pytest.raises(lichen.InputError, match=r"holds NaN.*pools over"):
        apply(session, image)
    with pytest.warns(lichen.ImageWarning, match="no-data pixels count as 0"):
        assert_close(apply(session, image, no_data=np.nan), expected)


# ---- Refusals and sessions


@pytest.mark.parametrize(
    "shape", [(1, 3, "h", "w"), (1, 3, 40, 40), (1, 40, 40, 3), (1, "h", "w", 3)]
)
def test_a_wrong_number_of_bands(shape):
    session = lichen.InferenceSession(build(lambda net, x: net.Relu(x), shape))
    with pytest.raises(lichen.ArgumentError, match="has 2 bands; the model's input 'x' takes 3"):
        apply(session, picture(20, 20, 2))


def test_an_open_layout():
    shape = ("n", "a", "b", "c")
    image = picture(20, 30, 3)
    either = lichen.InferenceSession(build(lambda net, x: net.Softmax(x, axis=1), shape))
    with pytest.raises(lichen.ArgumentError, match="set 'layout' to nchw or nhwc"):
        apply(either, image)
    assert_close(
        apply(either, image, layout="nchw"), np.exp(image) / np.exp(image).sum(-1)[..., None]
    )

    model = build(lambda net, x: net.conv(x), shape, bands=3)
    assert_close(apply(lichen.InferenceSession(model), image), Geometry().expect(model, image))
    with pytest.raises(lichen.ArgumentError, match="takes no image with 2 bands: Conv node"):
        apply(lichen.InferenceSession(model), image[..., :2])


@pytest.mark.parametrize(
    ("body", "shape", "message"),
    [
        (lambda net, x: net.GlobalMaxPool(net.conv(x)), (1, 1, "h", "w"), "no image"),
        (lambda net, x: net.Flatten(net.conv(x)), (1, 1, 8, 8), "no image"),
        (lambda net, x: net.Reshape(net.conv(x), [1, 4, -1]), (1, 1, "h", "w"), "no image"),
        (lambda net, x: net.Relu(x), (1,) * 6, "input 'x' is no image"),
        (lambda net, x: net.Resize(x, "", "", [1, 1, 9, 9]), (1, 1, "h", "w"), "does not grow"),
    ],
)
def test_models_that_give_no_image(body, shape, message):
    with pytest.raises(lichen.ArgumentError, match=message):
        apply(lichen.InferenceSession(build(body, shape)), picture(20, 20))


@pytest.mark.parametrize("source", ["bytes", "path"])
def test_a_run_may_name_other_threads_or_another_device(source, tmp_path):
    model = build(unet)
    (tmp_path / "model.onnx").write_bytes(model)
    session = lichen.InferenceSession(model if source == "bytes" else tmp_path / "model.onnx")
    image = picture(30, 40, 1)
    for options in {"threads": 1}, {"threads": 3}, {"device": "opencl"}, {"device": "cpu"}:
        assert_close(apply(session, image, **options), Geometry(4).expect(model, image))
    assert session.get_device() == "cpu"
    with pytest.raises(lichen.DeviceError):
        apply(session, image, device="opencl:99")
