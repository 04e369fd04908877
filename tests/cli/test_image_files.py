"""Images as tifffile, GDAL and Pillow write them pass through the command unchanged."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

COPY = ["filter", "convolve", "--kernel", "1"]
# It moves the image by two pixels, so that regions overlap.
SHIFT = ["filter", "convolve", "--kernel", "1,0,0,0,0" + ";0,0,0,0,0" * 4]
SMALL_TILES = ["--tile", "37x23", "--memory", "300K"]
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)

# A process's count includes the children that it has waited for.
BYTES_READ = (
    "import subprocess, sys; count = lambda: int(open('/proc/self/io').read().split()[1]); "
    "before = count(); subprocess.run(sys.argv[1:], check=True); print(count() - before)"
)
IMAGEJ_READER = """
class Reader {
    public static void main(String[] paths) {
        for (String path : paths) {
            var image = new ij.io.Opener().openImage(path);
            var sizes = image.getCalibration();
            System.out.print(image.getNChannels() + " " + image.getNSlices() + " "
                + image.getNFrames() + " " + sizes.pixelWidth + " " + sizes.pixelDepth);
            for (Object page : java.util.Arrays.copyOf(
                    image.getStack().getImageArray(), image.getStackSize())) {
                for (float sample : (float[]) page) {
                    System.out.print(" " + sample);
                }
            }
            System.out.println();
        }
    }
}
"""


def noise(shape, dtype=np.uint8):
    random = np.random.default_rng(7)
    if np.dtype(dtype).kind == "f":
        return random.standard_normal(shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def shifted(image, axes=(0, 1)):
    offsets = [-2 if axis in axes else 0 for axis in range(image.ndim)]
    return ndimage.shift(image, offsets, order=0, mode="nearest")


def copy(lichen, source="in.tif", *options):
    lichen.succeed(*COPY, source, "out.tif", *options)
    return tifffile.imread("out.tif")


def assert_same(result, expected):
    assert_array_equal(result, expected, strict=True)


def assert_read_rightly(lichen, expected, axes=(0, 1)):
    """Both in whole rows and in small tiles, for which the files' buffers are too small."""
    for options in ([], SMALL_TILES):
        lichen.succeed(*SHIFT, "in.tif", "out.tif", *options)
        assert_same(tifffile.imread("out.tif"), shifted(expected, axes))
    assert sorted(path.name for path in Path().glob("out*")) == ["out.tif"]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rowsperstrip": 1},
        {"rowsperstrip": 7, "byteorder": ">"},
        {"tile": (32, 48)},
        {"tile": (256, 256), "bigtiff": True, "byteorder": ">"},
        {"compression": "lzw", "rowsperstrip": 5, "predictor": True},
        {"compression": "zlib", "tile": (16, 32), "predictor": True},
        {"compression": "zlib", "rowsperstrip": 50, "byteorder": ">"},
        {"compression": "zstd", "tile": (64, 16), "bigtiff": True},
        {"compression": "packbits", "rowsperstrip": 9},
        {"compression": "lzma"},
    ],
    ids=str,
)
@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_layouts(lichen, dtype, options, planar):
    image = noise((83, 101, 2), dtype)
    stored = image if planar == "contig" else np.moveaxis(image, 2, 0)
    tifffile.imwrite("in.tif", stored, photometric="minisblack", planarconfig=planar, **options)
    assert_read_rightly(lichen, image)


@pytest.mark.parametrize("compression", [None, "lzw", "zlib", "zstd"])
def test_one_huge_strip_of_wide_rows(lichen, compression):
    image = noise((3, 70, 2500), np.uint16)
    options = {"planarconfig": "separate", "rowsperstrip": 70, "compression": compression}
    tifffile.imwrite("in.tif", image, photometric="rgb", **options)
    assert_read_rightly(lichen, np.moveaxis(image, 0, 2))


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1)])
def test_thin_images(lichen, shape):
    tifffile.imwrite("in.tif", noise(shape), compression="lzw", metadata=None)
    assert_read_rightly(lichen, noise(shape))


@pytest.mark.parametrize(
    "options",
    [
        "COMPRESS=JPEG PHOTOMETRIC=YCBCR",
        "COMPRESS=JPEG PHOTOMETRIC=YCBCR TILED=YES BLOCKXSIZE=64 BLOCKYSIZE=64",
        "COMPRESS=JPEG PHOTOMETRIC=YCBCR BLOCKYSIZE=512",
        "COMPRESS=JPEG INTERLEAVE=BAND",
    ],
)
def test_jpeg_in_tiff_is_what_gdal_decodes(lichen, options):
    tifffile.imwrite("plain.tif", ndimage.gaussian_filter(noise((301, 333, 3)), (1, 1, 0)))
    creation = [word for option in options.split() for word in ("-co", option)]
    subprocess.run(["gdal_translate", "-q", *creation, "plain.tif", "in.tif"], check=True)
    decode = ["gdal_translate", "-q", "-co", "INTERLEAVE=PIXEL", "in.tif", "decoded.tif"]
    subprocess.run(decode, check=True)
    assert_read_rightly(lichen, tifffile.imread("decoded.tif"))


def test_overviews_masks_and_sparse_tiles(lichen):
    image = noise((200, 300))
    image[:128, :128] = 9
    tifffile.imwrite("plain.tif", image)
    options = "-of COG -mask 1 -a_nodata 9 -co BLOCKSIZE=128 -co SPARSE_OK=YES"
    subprocess.run(["gdal_translate", "-q", *options.split(), "plain.tif", "in.tif"], check=True)
    with tifffile.TiffFile("in.tif") as file:
        assert len(file.pages) > 2 and file.pages[0].databytecounts[0] == 0
    assert "mask" in lichen.succeed(*COPY, "in.tif", "out.tif", "--no-data", "none")[1]
    assert_same(tifffile.imread("out.tif"), image)


@pytest.mark.parametrize(
    "dtype", ["int8", "int16", "int32", "uint32", "int64", "uint64", "float16", "float64"]
)
@pytest.mark.parametrize("byteorder", "<>")
def test_other_types_become_float32(lichen, dtype, byteorder):
    image = noise((20, 30), dtype)
    tifffile.imwrite("in.tif", image, byteorder=byteorder)
    _, notes = lichen.succeed(*COPY, "in.tif", "out.tif")
    assert_same(tifffile.imread("out.tif"), image.astype(np.float32))
    assert ("rounded to float32" in notes) == (image.itemsize > 2)


@pytest.mark.parametrize("bits", [1, 2, 4, 7, 10, 12, 14])
@pytest.mark.parametrize("compression", ["NONE", "LZW"])
def test_packed_samples(lichen, bits, compression):
    image = (noise((30, 3001), np.uint16) >> (16 - bits)).astype("u1" if bits < 8 else "u2")
    tifffile.imwrite("plain.tif", image)
    options = ["-co", f"NBITS={bits}", "-co", f"COMPRESS={compression}"]
    subprocess.run(["gdal_translate", "-q", *options, "plain.tif", "in.tif"], check=True)
    stretched = (image.astype(int) * 255 // (2**bits - 1)).astype(np.uint8)
    assert_read_rightly(lichen, stretched if bits < 8 else image)
    assert_same(copy(lichen, "in.tif", "--palette", "indices"), image)


@pytest.mark.parametrize("compression", [None, "group4"])
def test_bilevel(lichen, compression):
    picture = Image.fromarray(noise((40, 77)) > 100)
    picture.save("in.tif", compression=compression)
    assert_read_rightly(lichen, np.asarray(picture.convert("L")))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_min_is_white_is_inverted(lichen, dtype):
    tifffile.imwrite("in.tif", ~noise((9, 8), dtype), photometric="miniswhite")
    assert_same(copy(lichen), noise((9, 8), dtype))


@pytest.mark.parametrize("name", ["in.tif", "in.png"])
def test_palettes(lichen, name):
    picture = Image.fromarray(noise((40, 50, 3))).quantize(13)
    picture.save(name)
    assert "--palette indices" in lichen.succeed(*COPY, name, "out.tif")[1]
    assert_same(tifffile.imread("out.tif"), np.asarray(picture.convert("RGB")))
    assert_same(copy(lichen, name, "--palette", "indices"), np.asarray(picture))
    Image.fromarray(noise((40, 50))).convert("P").save(name)
    assert_same(copy(lichen, name), noise((40, 50)))


def test_imagej_lookup_tables_only_show_the_numbers(lichen):
    tifffile.imwrite("in.tif", noise((9, 8)), imagej=True, colormap=noise((3, 256), np.uint16))
    assert_same(copy(lichen), noise((9, 8)))


# ---- Stacks ----


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "tile": (16, 16)}], ids=str)
def test_plain_stack_with_a_thumbnail(lichen, options):
    stack = noise((5, 40, 50, 3))
    with tifffile.TiffWriter("in.tif") as file:
        file.write(stack[0, ::4, ::4], subfiletype=1, metadata=None)
        file.write(stack, metadata=None, **options)
        file.write(stack[0, :7], metadata=None)
    assert_read_rightly(lichen, stack, axes=(1, 2))
    assert "left out" in lichen.succeed(*COPY, "in.tif", "out.tif")[1]


@pytest.mark.parametrize(
    "options", [{}, {"truncate": True, "byteorder": ">"}, {"compression": "zlib"}], ids=str
)
@pytest.mark.parametrize("axes", ["TZCYX", "ZYX", "TYX", "CYX"])
def test_imagej_hyperstacks(lichen, axes, options):
    stack = noise([{"T": 2, "Z": 4, "C": 3, "Y": 41, "X": 53}[axis] for axis in axes], np.uint16)
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": axes}, **options)
    assert_read_rightly(lichen, stack, axes=(stack.ndim - 2, stack.ndim - 1))
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].kind, file.series[0].axes) == ("imagej", axes)
        pages = np.stack([page.asarray() for page in file.pages])
    assert_same(pages.reshape(stack.shape), tifffile.imread("out.tif"))


@pytest.mark.parametrize("axes", ["TZCYX", "CTZYX", "ZCTYX"])
@pytest.mark.parametrize("name", ["out.tif", "out.ome.tif"])
def test_ome_in_any_order(lichen, axes, name):
    stack = noise((2, 4, 3, 11, 13), np.float32)
    stored = stack.transpose(["TZCYX".index(axis) for axis in axes])
    tifffile.imwrite("in.tif", stored, ome=True, photometric="minisblack", metadata={"axes": axes})
    lichen.succeed(*COPY, "in.tif", name)
    with tifffile.TiffFile(name) as file:
        assert file.series[0].kind == ("ome" if "ome" in name else "imagej")
        assert file.series[0].axes == "TZCYX"
        assert_same(file.asarray(), stack)


def test_imagej_opens_the_results(lichen):
    stack = noise((2, 4, 3, 5, 7), np.float32)
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 1.5}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(4, 4), metadata=metadata)
    names = ["none.tif", "lzw.tif", "deflate.tif", "packbits.tif"]
    for name in names:
        lichen.succeed(*COPY, "in.tif", name, "--compression", Path(name).stem)
    Path("Reader.java").write_text(IMAGEJ_READER)
    java = ["java", "-Djava.awt.headless=true", "-cp", "/usr/share/java/ij.jar", "Reader.java"]
    found = np.loadtxt(subprocess.check_output([*java, *names]).splitlines(), np.float32)
    assert_array_equal(found, [[3, 4, 2, 0.25, 1.5, *stack.flat]] * len(names))


def test_a_page_that_kept_its_stacks_description(lichen):
    tifffile.imwrite(
        "in.tif", noise((50, 60)), description="ImageJ=1.53\nimages=9\n", metadata=None
    )
    assert_same(copy(lichen), noise((50, 60)))


# ---- Pictures ----


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((), "u1"), ((), "u2"), ((2,), "u1"), ((3,), "u1"), ((4,), "u1")],
)
def test_png_in_and_out(lichen, shape, dtype):
    image = noise((50, 60, *shape), dtype)
    Image.fromarray(image).save("picture.tif", "PNG")
    _, notes = lichen.succeed(*SHIFT, "picture.tif", "out.PNG", *SMALL_TILES)
    assert_same(np.asarray(Image.open("out.PNG")), shifted(image))
    assert ("alpha" in notes) == (shape in [(2,), (4,)])


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_jpeg_in(lichen, mode):
    Image.fromarray(noise((50, 60, 3))).convert(mode).save("in.jpg", dpi=(300, 150))
    assert_same(copy(lichen, "in.jpg"), np.asarray(Image.open("in.jpg")))
    with Image.open("out.tif") as result:
        assert (result.mode, result.info["dpi"]) == (mode, (300, 150))


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (noise((9, 9), "f4"), {}, "float32"),
        (noise((9, 9, 5)), {"planarconfig": "contig"}, "5 bands"),
        (noise((2, 9, 9)), {}, "2 slices"),
    ],
)
def test_results_that_png_cannot_hold(lichen, image, options, cause):
    tifffile.imwrite("in.tif", image, photometric="minisblack", **options)
    message = lichen.fail(*COPY, "in.tif", "out.png")
    assert cause in message and ".tif" in message
    assert list(Path().iterdir()) == [Path("in.tif")]


# ---- Writing ----


@pytest.mark.parametrize(
    ("name", "number"), [("lzw", 5), ("deflate", 8), ("zstd", 50000), ("PackBits", 32773)]
)
def test_compressed_output(lichen, name, number):
    stack = noise((2, 300, 400), np.float32)
    tifffile.imwrite("in.tif", stack)
    assert_same(copy(lichen, "in.tif", "--compression", name, "--tile", "150x70"), stack)
    with tifffile.TiffFile("out.tif") as file:
        assert [page.compression for page in file.pages] == [number] * 2
        assert not file.is_bigtiff


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "zstd", "rowsperstrip": 6000},
        {"compression": "zstd", "tile": (512, 512)},
    ],
    ids=str,
)
def test_memory_stays_far_below_the_files_size(lichen, options):
    def peak_mebibytes(image):
        tifffile.imwrite("in.tif", image, **options)
        words = [lichen.path, "filter", "sobel", "in.tif", "out.tif", "--memory", "8M"]
        return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *words])) / 1024

    # The decoder's own tables take a few more.
    assert peak_mebibytes(noise((6000, 8000))) - peak_mebibytes(noise((16, 16))) < 8 + 4
    for path in Path().iterdir():
        path.unlink()


@pytest.mark.parametrize("options", [{"rowsperstrip": 8}, {"tile": (64, 64)}], ids=str)
def test_overlapping_tiles_do_not_decode_blocks_again(lichen, options):
    tifffile.imwrite("in.tif", noise((2000, 2000)), compression="zstd", **options)

    def bytes_read(*options):
        words = [lichen.path, *SHIFT, "in.tif", "out.tif", *options]
        return int(subprocess.check_output([sys.executable, "-c", BYTES_READ, *words]))

    # The overlap is learned from the first row of tiles, so a few blocks there are read twice.
    assert bytes_read("--tile", "128") < 1.1 * bytes_read("--tile", "2000")
