"""GDAL and tifffile read the same position and pixel size from a result as from its input."""

import itertools
import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from PIL import Image

COPY = ["filter", "convolve", "--kernel", "1"]
IMAGE = np.random.default_rng(3).integers(1, 250, (31, 45), np.uint8)
CORNERS = "-a_ullr 500000 4100310 500450 4100000"
CUSTOM_SYSTEM = "+proj=laea +lat_0=52.5 +lon_0=11.25 +x_0=1234 +ellps=GRS80"
GCPS = "-gcp 0 0 10 50 -gcp 45 1 10.5 50.1 -gcp 3.5 31 10.1 49.5 -a_srs EPSG:4326"


def translate(*options, image=IMAGE):
    tifffile.imwrite("plain.tif", image)
    words = ["gdal_translate", "-q", *options, "plain.tif", "in.tif"]
    subprocess.run(words, check=True)


def write_with_tag(code, numbers, is_point=False):
    keys = [1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1 + is_point, 3072, 0, 1, 32633]
    tags = [(code, "d", len(numbers), numbers)]
    tags += [(34735, "H", len(keys), keys)] if code != 50844 else []
    tifffile.imwrite("in.tif", IMAGE, extratags=tags)


def write_rotated(is_point):
    matrix = [8, 6, 0, 500000, 6, -8, 0, 4100000, 0, 0, 0, 0, 0, 0, 0, 1]
    write_with_tag(34264, matrix, is_point)


def write_rpc():
    polynomials = np.zeros((4, 20))
    polynomials[0, 1:3] = 0.1, -1
    polynomials[2, 1:3] = 1, 0.2
    polynomials[1::2, 0] = 1
    write_with_tag(50844, [1, 1, 15, 22, 50, 10, 0, 16, 23, 0.1, 0.1, 100, *polynomials.flat])


SCENES = {
    "area": lambda: translate(*f"{CORNERS} -a_srs EPSG:32633".split()),
    "point": lambda: translate(*f"{CORNERS} -a_srs EPSG:32633 -mo AREA_OR_POINT=Point".split()),
    "custom": lambda: translate(*CORNERS.split(), "-a_srs", CUSTOM_SYSTEM, "-co", "ENDIANNESS=BIG"),
    "gcps": lambda: translate(*GCPS.split()),
    "point gcps": lambda: translate(*GCPS.split(), "-mo", "AREA_OR_POINT=Point"),
    "rotated": lambda: write_rotated(is_point=False),
    "rotated point": lambda: write_rotated(is_point=True),
    "rpc": write_rpc,
}


def gdal_info(path):
    return json.loads(subprocess.check_output(["gdalinfo", "-json", path]))


def georeferencing(path):
    info = gdal_info(path)
    found = {key: info.get(key) for key in ("coordinateSystem", "geoTransform", "gcps")}
    found["rpc"] = info["metadata"].get("RPC")
    assert any(found.values())
    return found | {"raster": info["metadata"].get("", {}).get("AREA_OR_POINT")}


def ground_positions(path, pixels):
    words = ["gdaltransform", "-to", "RPC_PIXEL_ERROR_THRESHOLD=1e-9", path]
    lines = "".join(f"{x} {y}\n" for x, y in pixels)
    return np.loadtxt(subprocess.check_output(words, input=lines, text=True).splitlines())


@pytest.fixture
def shrinking_model(save_model):
    """Its strides divide neither side of the image."""
    node = helper.make_node("MaxPool", ["x"], ["y"], kernel_shape=[2, 4], strides=[2, 4])
    return save_model([node], {"x": (np.float32, [1, 1, "height", "width"])}, ["y"])


@pytest.mark.parametrize("scene", SCENES)
def test_georeferencing_carries_over(lichen, scene):
    SCENES[scene]()
    assert lichen.succeed("filter", "sobel", "in.tif", "out.tif") == ("", "")
    assert georeferencing("out.tif") == georeferencing("in.tif")


@pytest.mark.parametrize("scene", SCENES)
def test_georeferencing_follows_a_models_scale(lichen, shrinking_model, scene):
    SCENES[scene]()
    lichen.succeed("apply", shrinking_model, "in.tif", "out.tif")
    assert tifffile.imread("out.tif").shape == (16, 12)
    pixels = np.array([[0, 0], [11, 0.5], [3, 15]])
    expected = ground_positions("in.tif", pixels * [4, 2])
    assert_allclose(ground_positions("out.tif", pixels), expected, rtol=1e-10)


@pytest.mark.parametrize("rotation", [0, 0.25])
@pytest.mark.parametrize(("name", "world"), [("in.tif", "in.tfw"), ("in.png", "in.pgw")])
def test_world_files(lichen, name, world, rotation):
    Image.fromarray(IMAGE).save(name)
    Path(world).write_text(f"2.5\r\n{rotation}\r\n{2 * rotation}\r\n-2\r\n1000.5\r\n2000\r\n")
    lichen.succeed(*COPY, name, "out.tif")
    assert gdal_info("out.tif")["geoTransform"] == gdal_info(name)["geoTransform"]


def test_georeferencing_that_is_lost_gets_a_note(lichen):
    SCENES["area"]()
    assert "georeferencing" in lichen.succeed(*COPY, "in.tif", "out.png")[1]
    subprocess.run(["gdal_translate", "-q", "in.tif", "side.png"], check=True)
    assert "side.png.aux.xml" in lichen.succeed(*COPY, "side.png", "out.tif")[1]
    assert "earlier image" in lichen.succeed(*COPY, "in.tif", "side.png")[1]


def test_gdal_metadata_stays_where_it_applies(lichen):
    translate("-mo", "SENSOR=a<b & c", "-a_scale", "0.5", "-stats")
    assert "STATISTICS_MEAN" in json.dumps(gdal_info("in.tif"))
    for options, scale in [([], 0.5), (["--after", "normalize"], None)]:
        lichen.succeed(*COPY, "in.tif", "out.tif", *options)
        info = gdal_info("out.tif")
        assert info["metadata"][""]["SENSOR"] == "a<b & c"
        assert info["bands"][0].get("scale") == scale
        assert "STATISTICS" not in json.dumps(info)


def copy_gdal_items(lichen, xml):
    tifffile.imwrite("in.tif", IMAGE, extratags=[(42112, "s", 0, xml, True)])
    _, notes = lichen.succeed(*COPY, "in.tif", "out.tif")
    return Path("out.tif").read_bytes(), notes


def test_gdal_metadata_is_copied_byte_for_byte(lichen):
    kept = b"<Item name='PLACE'>K\xf6ln &amp; \xe5\x9b\xbe</Item><Item name='EMPTY'/>"
    stale = b"<Item name = 'STATISTICS_MEAN'>1</Item><!-- <Item name='OLD'>2</Item> -->"
    result, notes = copy_gdal_items(lichen, b"<GDALMetadata>%b%b</GDALMetadata>" % (stale, kept))
    assert b"<GDALMetadata>%b</GDALMetadata>" % kept in result
    assert not notes


def test_damaged_gdal_metadata_is_kept_up_to_the_damage(lichen):
    kept = b'<Item name="A">1</Item>'
    result, notes = copy_gdal_items(lichen, b'<GDALMetadata>%b\n<Item name="B">2</Itme>' % kept)
    assert b"<GDALMetadata>%b</GDALMetadata>" % kept in result
    assert "line 2: mismatched tag" in notes


@pytest.mark.parametrize(
    ("dtype", "given", "written"),
    [
        ("uint8", 255, 255),
        ("int16", -32768, -32768),
        ("float32", -9999.9, np.float32(-9999.9)),
        ("float32", np.nan, np.nan),
        ("float64", np.finfo("float64").min, np.finfo("float32").min),
    ],
)
def test_no_data_carries_over(lichen, dtype, given, written):
    image = IMAGE.astype(dtype)
    image[10, 20] = given
    translate("-a_nodata", str(given), image=image)
    lichen.succeed("filter", "mean", "--radius", "1", "in.tif", "out.tif")
    assert_array_equal(np.float32(gdal_info("out.tif")["bands"][0]["noDataValue"]), written)
    result = tifffile.imread("out.tif")
    assert_array_equal(result[10, 20], written)
    result[9:12, 19:22] = 1
    assert np.all((result >= 1) & (result < 250))


def test_no_data_options(lichen):
    translate("-a_nodata", "7")
    lichen.succeed(*COPY, "in.tif", "out.tif", "--no-data", "none")
    assert "noDataValue" not in gdal_info("out.tif")["bands"][0]
    lichen.succeed(*COPY, "in.tif", "out.png", "--no-data", "9", "--output-no-data", "255")
    assert gdal_info("out.png")["bands"][0]["noDataValue"] == 255
    lichen.succeed(*COPY, "out.png", "out.tif")
    assert gdal_info("out.tif")["bands"][0]["noDataValue"] == 255
    assert_array_equal(tifffile.imread("out.tif"), np.where(IMAGE == 9, 255, IMAGE))
    assert "uint8" in lichen.fail(*COPY, "in.tif", "out.tif", "--output-no-data", "-1")


def test_resolution_passes_between_formats(lichen):
    tifffile.imwrite("in.tif", IMAGE, resolution=(120, 80), resolutionunit="centimeter")
    lichen.succeed(*COPY, "in.tif", "out.png")
    lichen.succeed(*COPY, "out.png", "out.tif")
    for name in ("out.png", "out.tif"):
        with Image.open(name) as result:
            assert_allclose(np.float64(result.info["dpi"]), [120 * 2.54, 80 * 2.54], rtol=1e-6)


def test_imagej_calibration_follows_a_models_scale(lichen, shrinking_model):
    metadata = {"axes": "TZYX", "unit": "nm", "spacing": 3.5, "finterval": 0.25}
    stack = np.broadcast_to(IMAGE, (2, 5, *IMAGE.shape))
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(8, 5), metadata=metadata)
    lichen.succeed("apply", shrinking_model, "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].resolution == (2, 2.5)
        found = file.imagej_metadata | {"axes": file.series[0].axes}
        assert {key: found[key] for key in metadata} == metadata


def test_ome_calibration(lichen):
    sizes = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2000}
    metadata = {"axes": "ZYX", **sizes, "PhysicalSizeXUnit": "µm", "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite("in.ome.tif", np.stack([IMAGE] * 2), metadata=metadata)
    lichen.succeed(*COPY, "in.ome.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].resolution == (4, 2)
        assert (file.imagej_metadata["unit"], file.imagej_metadata["spacing"]) == ("micron", 2)
    lichen.succeed(*COPY, "out.tif", "out.ome.tif")
    with tifffile.TiffFile("out.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [pixels[key] for key in sizes] == [0.25, 0.5, 2]


OME = """<?xml version="1.0" encoding="UTF-8"?>
<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0">
<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint8" SizeX="45" SizeY="31" SizeC="2"
 SizeZ="3" SizeT="1" PhysicalSizeX="0.25" PhysicalSizeXUnit="µm"><TiffData/></Pixels>
</Image></OME>"""
DECOY = '<Pixels DimensionOrder="XYZCT" SizeC="6">'


@pytest.mark.parametrize(
    "xml",
    [
        re.sub(r"<(/?)(?=\w)", r"<\1ome:", OME).replace("xmlns", "xmlns:ome"),
        OME.replace('"', "'"),
        OME.replace('="', '\t= "').replace("\n", "\r\n"),
        OME.replace("µ", "&#xb5;").replace('"0.25"', '"0&#46;25"'),
        OME.replace("µ", "&#0956;"),
        OME.replace('"0.25"', '"2500"').replace("µm", "&#xC5;"),
        OME.replace("<Image", f"<!-- it's {DECOY} --><?note {DECOY}?><Image"),
        OME.replace("<Pixels", f"<Description><![CDATA[{DECOY}]]></Description><Pixels"),
        OME.replace("<Pixels", '<PixelsRef ID="Pixels:0"/><Pixels'),
        OME.replace("Pixels:0", "Pixels: SizeC='6' &amp; a > b"),
    ],
    ids=itertools.count(),
)
def test_ome_xml_in_each_way_that_it_may_be_written(lichen, xml):
    assert ElementTree.fromstring(xml.encode()).find(".//{*}Pixels").get("SizeC") == "2"
    pages = np.stack([IMAGE] * 6)
    tifffile.imwrite("in.tif", pages, description=xml.encode(), metadata=None)
    lichen.succeed(*COPY, "in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].axes, file.series[0].shape[:2]) == ("ZCYX", (3, 2))
        assert file.pages[0].resolution == pytest.approx((4, 4))


@pytest.mark.parametrize(
    ("xml", "axes", "note"),
    [
        (OME.replace("UTF-8", "ISO-8859-1").encode("latin-1"), "ZCYX", ""),
        (OME.encode("utf-8-sig"), "ZCYX", ""),
        (b"\r\n " + OME.encode(), "ZCYX", ""),
        (OME.removesuffix("</OME>").encode(), "ZCYX", ""),
        (OME.encode("latin-1"), "IYX", "OME-XML is damaged (line 4: not well-formed"),
    ],
    ids=["latin-1", "marked", "indented", "cut short", "not what it declares"],
)
def test_ome_xml_as_it_is_really_saved(lichen, xml, axes, note):
    tifffile.imwrite("in.tif", np.stack([IMAGE] * 6), description=xml, metadata=None)
    _, notes = lichen.succeed(*COPY, "in.tif", "out.tif")
    assert note in notes and bool(notes) == bool(note)
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == axes
