"""Process Large File. GDAL writes the inputs and reads the results."""

import json
import subprocess

import numpy as np
import pytest
import tifffile
from scipy import ndimage

from .application import MacroError, noise, quoted, run, run_batch

COMMAND = "lichen Process Large File..."
PLACE = ["-a_srs", "EPSG:32633", "-a_ullr", "500000", "4000000", "506000", "3994600"]
SHAPE = (540, 600)
COPY = "filter=convolve kernel=1"


def translate(source, target, *options):
    subprocess.run(["gdal_translate", "-q", *options, source, target], check=True)


def geotiff(folder, pixels, creation, *options):
    layout = {"photometric": "minisblack"} | ({"planarconfig": "contig"} if pixels.ndim > 2 else {})
    tifffile.imwrite(folder / "plain.tif", pixels, **layout)
    words = [word for option in creation.split() for word in ("-co", option)]
    translate(folder / "plain.tif", folder / "in.tif", *PLACE, *words, *options)
    return folder / "in.tif"


def read(path):
    plain = path.with_name("read.tif")
    translate(path, plain, "-co", "INTERLEAVE=PIXEL")
    return tifffile.imread(plain)


def info(path):
    return json.loads(subprocess.check_output(["gdalinfo", "-json", path]))


def processing(source, options):
    target = source.with_name("out put.tif")
    return run(COMMAND, f"input=[{source}] output=[{target}] {options}"), target


def process(imagej, source, options):
    macro, target = processing(source, options)
    imagej.macro(macro)
    return target


@pytest.mark.parametrize(
    ("dtype", "bands", "creation"),
    [
        (np.uint8, (), "COMPRESS=PACKBITS"),
        (np.uint8, (3,), "COMPRESS=LZW PREDICTOR=2 TILED=YES"),
        (np.uint8, (2,), "INTERLEAVE=BAND"),
        (np.uint16, (), "BLOCKYSIZE=540 ENDIANNESS=BIG"),
        (np.uint16, (5,), "COMPRESS=DEFLATE PREDICTOR=2 TILED=YES BIGTIFF=YES"),
        (np.uint16, (3,), "COMPRESS=LZW INTERLEAVE=BAND TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=80"),
        (np.int16, (), "COMPRESS=DEFLATE PREDICTOR=2 ENDIANNESS=BIG"),
        (np.int32, (), "COMPRESS=LZW"),
        (np.float32, (), "COMPRESS=DEFLATE PREDICTOR=3 TILED=YES"),
        (np.float32, (2,), "COMPRESS=LZW PREDICTOR=3"),
        (np.float64, (), "TILED=YES"),
    ],
)
def test_layouts(imagej, tmp_path, dtype, bands, creation):
    pixels = noise(SHAPE + bands, dtype)
    result = read(process(imagej, geotiff(tmp_path, pixels, creation), COPY))
    is_kept = dtype in (np.uint8, np.uint16)
    np.testing.assert_array_equal(
        result, pixels if is_kept else pixels.astype(np.float32), strict=True
    )


def test_jpeg(imagej, tmp_path):
    pixels = ndimage.gaussian_filter(noise((*SHAPE, 3)), (4, 4, 0))
    source = geotiff(tmp_path, pixels, "COMPRESS=JPEG PHOTOMETRIC=YCBCR TILED=YES")
    difference = read(process(imagej, source, COPY)).astype(int) - read(source)
    # Decoders interpolate the colours differently.
    assert np.abs(difference).mean() < 1


@pytest.mark.parametrize("compression", ["deflate", "none"])
def test_place_and_no_data_are_kept(imagej, tmp_path, compression):
    pixels = noise(SHAPE, np.uint16) + 8
    pixels[:256, :256] = 7
    source = geotiff(tmp_path, pixels, "TILED=YES SPARSE_OK=YES", "-a_nodata", "7", "-mo", "BY=é")
    subprocess.run(["gdaladdo", "-q", source, "2"], check=True)
    target = process(imagej, source, f"filter=minimum window=square compression={compression}")
    before, after = info(source), info(target)
    assert after["coordinateSystem"] == before["coordinateSystem"]
    assert after["geoTransform"] == before["geoTransform"]
    assert after["metadata"][""]["BY"] == "é"
    assert after["bands"][0]["noDataValue"] == 7
    np.testing.assert_array_equal(read(target), ndimage.minimum_filter(pixels, 3, mode="nearest"))


@pytest.mark.parametrize("kind", ["Area", "Point"])
@pytest.mark.parametrize("corners", [[], ["-a_ulurll", "0", "0", "600", "60", "54", "-540"]])
def test_a_model_scales_the_place(imagej, tmp_path, halving_model, kind, corners):
    pixels = noise(SHAPE)
    source = geotiff(tmp_path, pixels, "", "-mo", f"AREA_OR_POINT={kind}")
    if corners:
        subprocess.run(["/usr/bin/python3", "/usr/bin/gdal_edit.py", *corners, source], check=True)
    target = process(imagej, source, f"filter=model model=[{halving_model}]")
    expected = np.multiply(info(source)["geoTransform"], [1, 2, 2, 1, 2, 2])
    np.testing.assert_allclose(info(target)["geoTransform"], expected, atol=1e-9)
    np.testing.assert_array_equal(read(target), pixels.reshape(270, 2, 300, 2).mean((1, 3)))


def test_imagej_opens_an_uncompressed_hyperstack(imagej, tmp_path):
    pixels = noise((3, 2, 40, 50), np.uint16)
    metadata = {"axes": "ZCYX", "unit": "mm", "spacing": 3}
    tifffile.imwrite(tmp_path / "in.tif", pixels, imagej=True, resolution=(4, 2), metadata=metadata)
    target = process(imagej, tmp_path / "in.tif", "filter=median window=square compression=none")
    size = "getVoxelSize(w, h, d, unit); print(w, h, d, unit);"
    assert imagej.macro(f"open({quoted(target)});", size) == ["0.25 0.5 3 mm"]
    expected = ndimage.median_filter(pixels, (1, 1, 3, 3), mode="nearest")
    np.testing.assert_array_equal(imagej.pixels(), expected)


def test_bands_of_a_stack(imagej, tmp_path):
    pixels = noise((2, 1100, 2100))
    tifffile.imwrite(tmp_path / "in.tif", pixels, photometric="minisblack", compression="zlib")
    target = process(imagej, tmp_path / "in.tif", "filter=expression source=[a, window_max(a, 2)]")
    highest = ndimage.maximum_filter(pixels, (1, 5, 5), mode="nearest")
    np.testing.assert_array_equal(tifffile.imread(target), np.stack([pixels, highest], axis=-1))


def cut_short(content):
    return content[: len(content) // 2]


def garbled(content):
    return content[:-5000] + bytes(5000)


@pytest.mark.parametrize("damage", [cut_short, garbled, lambda content: b"no picture"])
def test_a_damaged_input_leaves_an_earlier_output(imagej, tmp_path, damage):
    source = geotiff(
        tmp_path, noise(SHAPE), "COMPRESS=DEFLATE TILED=YES BLOCKXSIZE=304 BLOCKYSIZE=272"
    )
    source.write_bytes(damage(source.read_bytes()))
    macro, target = processing(source, "filter=sobel")
    target.write_text("earlier")
    files = set(tmp_path.iterdir())
    with pytest.raises(MacroError, match=r"in\.tif cannot be read as a TIFF"):
        imagej.macro(macro)
    assert set(tmp_path.iterdir()) == files
    assert target.read_text() == "earlier"


def test_the_input_is_never_replaced(imagej, tmp_path):
    source = geotiff(tmp_path, noise(SHAPE), "")
    macro, target = processing(source, "filter=sobel")
    target.symlink_to(source)
    with pytest.raises(MacroError, match="would replace the input"):
        imagej.macro(macro)


def test_15000x8000_in_512_megabytes(tmp_path):
    patch = noise((101, 103), np.uint16) + 1
    pixels = (
        np.tile(patch, (80, 146))[:8000, :15000] + np.arange(8000, dtype=np.uint16)[:, None] // 101
    )
    creation = "TILED=YES COMPRESS=DEFLATE ZLEVEL=1 PREDICTOR=2"
    source = geotiff(tmp_path, pixels, creation, "-a_nodata", "0")
    macro, target = processing(source, "filter=sobel")
    assert run_batch(tmp_path, macro, options=["-Xmx512m"]) == ""

    assert info(target)["geoTransform"] == info(source)["geoTransform"]
    assert info(target)["bands"][0]["noDataValue"] == 0
    result = read(target)
    for rows, columns in [(slice(None), slice(-40, None)), (slice(4070, 4120), slice(None))]:
        part = pixels[rows, columns].astype(float)
        edges = np.hypot(ndimage.sobel(part, 0), ndimage.sobel(part, 1)).astype(np.uint16)
        expected = np.maximum(edges, 1)
        np.testing.assert_array_equal(result[rows, columns][1:-1, 1:-1], expected[1:-1, 1:-1])
    for path in tmp_path.glob("*.tif"):
        path.unlink()
