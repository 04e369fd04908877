"""Takes the manual's screenshots again: `python -m tests.java.imagej.photograph`."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from ...support import ROOT
from .application import quoted, running_application, user

DOCS = ROOT / "docs"


def photograph(imagej, command, name, *actions):
    path = DOCS / f"imagej-{name}.png"
    imagej.macro(f"doCommand({quoted(command)});", *actions, "wait(1500);")
    imagej.macro(user("photograph", path), user("press", "Cancel", command))
    Image.open(path).quantize(128).save(path, optimize=True)


def main():
    with tempfile.TemporaryDirectory() as home, running_application(Path(home)) as imagej:
        paths = user("type", 0, "/data/scene.tif"), user("type", 1, "/data/edges.tif")
        photograph(imagej, "lichen Process Large File...", "large-file", *paths)
        photograph(imagej, "lichen Devices...", "devices")
        scene = Image.open(DOCS / "textures-scene.png").convert("L")
        imagej.open(np.asarray(scene)[:340, :360])
        imagej.macro("makeOval(60, 50, 240, 240);")
        preview = user("check", "Preview")
        photograph(imagej, "lichen Gaussian Blur...", "gaussian", preview)
        imagej.macro("makeRectangle(90, 60, 220, 240);")
        photograph(imagej, "lichen Haralick Textures...", "haralick", user("type", 0, 7), preview)
        photograph(imagej, "lichen Pixel Expression...", "expression", preview)


if __name__ == "__main__":
    main()
