"""Draws the tutorial's pictures from the TIFFs that it leaves in the current folder."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

# The classes' colours, which the colour-blind can tell apart too, and then a few greys, which keep
# the files small.
COLOURS = [(0, 0, 0), (230, 159, 0), (86, 180, 233), (0, 158, 115), (204, 121, 167)]
GREY_COUNT = 11
PALETTE = np.array(COLOURS + [(grey,) * 3 for grey in np.linspace(0, 255, GREY_COUNT)], np.uint8)
WHITE = len(PALETTE) - 1
# Entropy across, inertia across and inertia down.
SHOWN_BANDS = (1, 4, 12)


def as_greys(values: NDArray[Any], low: float, high: float) -> NDArray[np.uint8]:
    greys = (((values - low) / (high - low)).clip(0, 1) * (GREY_COUNT - 1)).round()
    indices: NDArray[np.uint8] = (len(COLOURS) + greys).astype(np.uint8)
    return indices


def save(indices: NDArray[Any], path: Path) -> None:
    picture = Image.fromarray(indices.astype(np.uint8))
    picture.putpalette(PALETTE.tobytes())
    picture.save(path, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them, such as docs")
    folder = parser.parse_args().folder
    scene, regions, truth, textures, labels = (
        tifffile.imread(f"{name}.tif")
        for name in ("scene", "regions", "truth", "textures", "labels")
    )
    is_outline = regions != ndimage.minimum_filter(regions, 9)
    save(np.where(is_outline, regions, as_greys(scene, 0, 255)), folder / "textures-scene.png")

    panels = []
    for band in SHOWN_BANDS:
        values = textures[::3, ::3, band]
        panels.append(
            np.pad(as_greys(values, *np.percentile(values, (1, 99))), 2, constant_values=WHITE)
        )
    save(np.hstack(panels), folder / "textures-features.png")

    is_boundary = truth != ndimage.minimum_filter(truth, 3)
    save(np.where(is_boundary, 0, labels), folder / "textures-labels.png")


if __name__ == "__main__":
    main()
