"""Picture files become the tensors that Pillow makes of them."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])
# For each pass of an interlaced PNG: the first column and row, and the steps between them.
ADAM7 = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]


def noise(width=37, height=29, channels=3):
    samples = np.random.default_rng(4).integers(0, 256, (height, width, channels), np.uint8)
    return Image.fromarray(samples)


def png_file(width, height, depth, is_interlaced, scanlines):
    """An RGB picture, in forms that Pillow does not write."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, is_interlaced)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(scanlines), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


@pytest.fixture
def pixels(lichen, identity):
    """What the command makes of a file, as [height, width, channels] of uint8."""

    def convert(path, *options, channels=3):
        model = identity(np.uint8, [1, "height", "width", channels])
        return lichen.output(model, "-i", path, *options)[0]

    return convert


# ---- Decoding


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_png_modes(pixels, mode):
    source = noise(channels=4) if mode.endswith("A") else noise()
    source.convert(mode).save("p.png")
    for target, channels in ("L", 1), ("RGB", 3), ("RGBA", 4):
        expected = np.atleast_3d(Image.open("p.png").convert(target))
        np.testing.assert_array_equal(pixels("p.png", channels=channels), expected)


@pytest.mark.parametrize("mode", ["L", "P"])
def test_png_with_a_transparent_colour(pixels, mode):
    picture = noise().convert(mode)
    picture.save("p.png", transparency=picture.getpixel((0, 0)))
    np.testing.assert_array_equal(pixels("p.png", channels=4), Image.open("p.png").convert("RGBA"))


def test_interlaced_png_keeps_sixteen_bits(lichen, identity):
    samples = np.random.default_rng(5).integers(0, 65536, (11, 13, 3)).astype(">u2")
    passes = [samples[top::down, left::across] for left, top, across, down in ADAM7]
    scanlines = b"".join(b"\0" + row.tobytes() for rows in passes for row in rows)
    Path("p.png").write_bytes(png_file(13, 11, 16, True, scanlines))
    np.testing.assert_array_equal(Image.open("p.png"), samples >> 8)

    shape = samples.shape
    np.testing.assert_array_equal(lichen.output(identity(np.uint16, shape), "-i", "p.png"), samples)
    scaled = lichen.output(identity(np.float32, shape), "-i", "p.png")
    np.testing.assert_allclose(scaled, samples / 65535, rtol=1e-7)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGB", {}), ("RGB", {"progressive": True, "subsampling": 0}), ("L", {}), ("CMYK", {})],
)
def test_jpeg_kinds(pixels, mode, options):
    picture = noise(channels=4)
    if mode == "CMYK":
        picture = Image.frombytes(mode, picture.size, picture.tobytes())
    picture.convert(mode).save("p.jpg", **options)
    np.testing.assert_array_equal(pixels("p.jpg"), Image.open("p.jpg").convert("RGB"))


@pytest.mark.parametrize("orientation", range(1, 10))
@pytest.mark.parametrize("path", ["p.jpg", "p.png"])
def test_exif_orientation(pixels, path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    noise().save(path, exif=exif)
    np.testing.assert_array_equal(pixels(path), ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize("path", ["p.jpg", "p.png"])
def test_damaged_pictures(lichen, identity, path):
    noise().save(path, progressive=True)
    whole = Path(path).read_bytes()
    middle = len(whole) // 2
    for content, cause in [
        (whole[:20], "cut short"),
        (whole[:middle], "cut short"),
        (whole[:-1], "cut short"),
        (whole[:middle] + b"\xff\xd9" + whole[middle + 2 :], "damaged"),
    ]:
        Path(path).write_bytes(content)
        message = lichen.fail("run", identity(), "-i", path)
        assert path in message and cause in message


def test_limit_on_pixels(lichen, identity):
    Path("p.png").write_bytes(png_file(100_000, 100_000, 8, False, b""))
    assert "100000x100000 is past the limit" in lichen.fail("run", identity(), "-i", "p.png")


# ---- Resizing


@pytest.mark.parametrize("name", ["bilinear", "bicubic", "nearest"])
@pytest.mark.parametrize("channels", [3, 4])
def test_resizing_equals_pillow(pixels, name, channels):
    picture = noise(120, 90, channels)
    picture.save("p.png")
    for size in (36, 54), (7, 90), (1, 1), (120, 200), (333, 41), (80, 10), (80, 9), (120, 90):
        options = ["--size", "{}x{}".format(*size), "--resampling", name]
        expected = picture.resize(size, Image.Resampling[name.upper()])
        np.testing.assert_array_equal(pixels("p.png", *options, channels=channels), expected)


@pytest.mark.parametrize(
    "size", [(500, 375), (301, 451), (300, 900), (257, 256), (259, 256), (40, 30)]
)
def test_imagenet_preset(lichen, identity, size):
    picture = noise(*size)
    picture.save("p.png")
    width, height = (256 * side // min(size) for side in size)
    left, top = round((width - 224) / 2), round((height - 224) / 2)
    resized = picture.resize((width, height), Image.Resampling.BILINEAR)
    samples = np.asarray(resized.crop((left, top, left + 224, top + 224)))
    expected = ((samples / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION).transpose(2, 0, 1)

    arguments = [identity(shape=["n", 3, "h", "w"]), "-i", "p.png", "--preset", "imagenet"]
    np.testing.assert_allclose(lichen.output(*arguments)[0], expected, atol=1e-6)
    as_bgr = lichen.output(*arguments, "--channels", "BGR")
    np.testing.assert_allclose(as_bgr[0], expected[::-1], atol=1e-6)


def test_crop_to_other_proportions(pixels):
    picture = noise(100, 80)
    picture.save("p.png")
    resized = picture.resize((50, 40), Image.Resampling.BILINEAR)
    whole = pixels("p.png", "--size", "50x20", "--fit", "crop")
    np.testing.assert_array_equal(whole, resized.crop((0, 10, 50, 30)))
    half = pixels("p.png", "--size", "10x20", "--crop", "1/2")
    np.testing.assert_array_equal(half, resized.crop((20, 10, 30, 30)))


# ---- Fitting the input


@pytest.mark.parametrize(
    ("declared", "options", "mode", "size", "axes"),
    [
        ([1, 3, 8, 6], "", "RGB", (6, 8), "CHW"),
        (["n", 8, 6, 3], "", "RGB", (6, 8), "HWC"),
        ([1, 8, 6, 1], "", "L", (6, 8), "HWC"),
        ([3, 8, 6], "", "RGB", (6, 8), "CHW"),
        (["h", "w", 3], "", "RGB", (40, 20), "HWC"),
        (["n", 8, 6], "", "L", (6, 8), "CHW"),
        ([8, 6], "", "L", (6, 8), "CHW"),
        (["n", 48], "--size 6x8", "L", (6, 8), "CHW"),
        ([1, 3, 10, "w"], "", "RGB", (20, 10), "CHW"),
        ([1, 3, 8, 4], "--layout nhwc", "RGBA", (8, 3), "HWC"),
        (None, "", "RGB", (40, 20), "CHW"),
        (None, "--channels gray --size 5", "L", (5, 5), "CHW"),
    ],
)
def test_input_decides_the_tensor(lichen, identity, declared, options, mode, size, axes):
    picture = noise(40, 20)
    picture.save("p.png")
    samples = np.atleast_3d(picture.convert(mode).resize(size, Image.Resampling.BILINEAR))
    expected = np.einsum(f"HWC->{axes}", samples) / 255
    result = lichen.output(identity(shape=declared), "-i", "p.png", *options.split())
    assert result.ndim == (4 if declared is None else len(declared))
    np.testing.assert_allclose(result.flatten(), expected.flatten(), rtol=1e-7)


@pytest.mark.parametrize(
    ("dtype", "declared", "options", "cause"),
    [
        ("f4", [1, 3, 8, 4], "", "set the layout"),
        ("f4", ["a", "b", "c"], "", "set the layout"),
        ("f4", [1, 5, 8, 8], "", "no axis of 1, 3 or 4 channels"),
        ("f4", [1, 3, 8, 8], "--layout nhwc", "it has 8 channels"),
        ("f4", [1, 3, 8, 8], "--channels grey", "channels is 3"),
        ("f4", [1, 3, 8, 8], "--size 9x8", "its width is 8"),
        ("f4", [1, 1, 8, 8], "--mean 1,2,3", "--mean has 3 numbers"),
        ("f4", [2, 3, 8, 8], "", "batch of 2"),
        ("f4", ["n", 784], "", "set the size"),
        ("f4", [7], "", "rank is 1"),
        ("?", [1, 3, 8, 8], "", "floats or integers"),
        ("i1", [1, 3, 8, 8], "", "int8 cannot hold elements from 0 to 255"),
    ],
)
def test_unfit_inputs_name_the_cause(lichen, identity, dtype, declared, options, cause):
    noise().save("p.png")
    assert cause in lichen.fail("run", identity(dtype, declared), "-i", "p.png", *options.split())


@pytest.mark.parametrize(
    ("dtype", "options", "formula"),
    [
        ("i1", "--scale 1 --mean 128", lambda rgb: rgb - 128),
        ("i8", "", lambda rgb: rgb),
        ("f2", "", lambda rgb: rgb / 255),
        ("f8", "--scale 1/256 --mean 0.5 --std 0.5", lambda rgb: rgb / 128 - 1),
        ("f4", "--channels bgr --scale 1 --mean 1,2,3", lambda rgb: rgb[..., ::-1] - [1, 2, 3]),
    ],
)
def test_scale_mean_and_deviation(lichen, identity, dtype, options, formula):
    noise().save("p.png")
    result = lichen.output(identity(dtype, ["h", "w", 3]), "-i", "p.png", *options.split())
    np.testing.assert_array_equal(result, formula(np.asarray(noise(), float)).astype(dtype))


@pytest.mark.parametrize(
    ("channels", "options", "has_note"),
    [(3, "", True), (3, "--preset imagenet", False), (3, "--scale 1/255", False), (1, "", False)],
)
def test_note_about_the_preset(lichen, identity, channels, options, has_note):
    noise().save("p.png")
    model = identity(shape=[1, channels, 8, 8])
    _, notes = lichen.succeed("run", model, "-i", "p.png", *options.split())
    assert ["--preset imagenet" in line for line in notes.splitlines()] == [True] * has_note
