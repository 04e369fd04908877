"""Saves the pictures of OrientationTest beside this file."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

FOLDER = Path(__file__).parent
STORED = Image.fromarray(np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 14)


def save(picture, orientation, suffix):
    path = FOLDER / f"{orientation}{suffix}"
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    picture.save(path, exif=exif)
    ImageOps.exif_transpose(Image.open(path)).save(f"{path}.upright.png", exif=b"")


STORED.save(FOLDER / "stored.png")
for orientation in range(2, 9):
    save(STORED, orientation, ".png")
# Grey, since decoders differ in how they spread a JPEG's colour.
save(STORED.convert("L"), 6, ".jpg")
