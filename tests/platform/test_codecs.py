"""The command at LICHEN_COMMAND reads and writes pictures as Pillow does."""

import os
import shlex
import subprocess

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

ORIENTATION = 0x0112
QUARTER_TURN = 6


def copy(folder, source, target):
    command = [*shlex.split(os.environ.get("LICHEN_LAUNCHER", "")), os.environ["LICHEN_COMMAND"]]
    arguments = ["filter", "convolve", "--kernel", "1", source, target]
    subprocess.run([*command, *arguments], cwd=folder, check=True, timeout=120)


@pytest.mark.parametrize(
    ("source", "target", "settings"),
    [
        ("é 图.png", "é 图.tif", {}),
        ("é 图.tif", "é 图.png", {"compression": "tiff_adobe_deflate"}),
        ("é 图.jpg", "é 图.png", {}),
    ],
)
def test_pictures_pass_through_unchanged(tmp_path, source, target, settings):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8))
    exif = picture.getexif()
    if source.endswith(".jpg"):
        exif[ORIENTATION] = QUARTER_TURN
    picture.save(tmp_path / source, exif=exif, **settings)

    copy(tmp_path, source, target)

    expected = ImageOps.exif_transpose(Image.open(tmp_path / source))
    if target.endswith(".tif"):
        actual = tifffile.imread(tmp_path / target)
    else:
        actual = Image.open(tmp_path / target)
    np.testing.assert_array_equal(np.asarray(actual), np.asarray(expected))


def test_ome_xml_is_read(tmp_path):
    stack = np.random.default_rng(0).integers(0, 256, (3, 2, 24, 40), np.uint8)
    tifffile.imwrite(tmp_path / "in.ome.tif", stack, metadata={"axes": "ZCYX"})
    copy(tmp_path, "in.ome.tif", "out.tif")
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "out.tif"), stack, strict=True)
