"""Trains a random forest on the Haralick textures of a scene's labelled pixels.

It saves the forest as ONNX, and prints the command that applies it. Features are computed only
round the labelled pixels, so a large scene needs little more memory than the two images do.
"""

import argparse
import json
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import lichen
import numpy as np
import onnx
import tifffile
from lichen.image import haralick
from numpy.typing import NDArray
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier

Block: TypeAlias = tuple[slice, slice]
Settings: TypeAlias = dict[str, Any]

BLOCK_SIDE = 256
HIGHEST_LABEL = 65534
# A 16-bit or float scene's range is between these, so that a few outliers do not stretch the bins.
PERCENTILES = (0.1, 99.9)
RANGE_SAMPLES = 4_000_000


class TrainingError(Exception):
    """The inputs cannot be trained on."""


class Raster:
    """A TIFF's pixels, as (height, width, bands)."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with tifffile.TiffFile(path) as tiff:
            series, page = tiff.series[0], tiff.pages.first
            axes = series.axes
            if axes not in ("YX", "YXS", "SYX", "CYX"):
                raise TrainingError(f"{path} has the axes {axes}; expected one image, not a stack")
            pixels = np.moveaxis(series.asarray(), (axes.index("Y"), axes.index("X")), (0, 1))
            self.pixels: NDArray[Any] = np.atleast_3d(pixels)
            no_data = page.tags.valueof("GDAL_NODATA")
            self.no_data = None if no_data is None else float(no_data)
            has_colours = page.photometric == tifffile.PHOTOMETRIC.PALETTE and not tiff.is_imagej
            is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and not tiff.is_imagej
            # Otherwise the command sees other numbers than those that are stored.
            self.is_plain = page.bitspersample >= 8 and not has_colours and not is_inverted

    def has_data(self, samples: NDArray[Any]) -> NDArray[np.bool_]:
        is_finite: NDArray[np.bool_] = np.isfinite(samples)
        return is_finite if self.no_data is None else is_finite & (samples != self.no_data)


def check_inputs(scene: Raster, regions: Raster) -> None:
    if not scene.is_plain:
        raise TrainingError(
            f"{scene.path} has a palette, is inverted or has under 8 bits; first convert it, "
            "as `lichen filter convolve --kernel 1 IN OUT` does"
        )
    if regions.pixels.shape != (*scene.pixels.shape[:2], 1):
        raise TrainingError(
            f"{regions.path} has the shape {regions.pixels.shape}; expected one band of class "
            f"numbers, as high and wide as the scene: {scene.pixels.shape[:2]}"
        )


def find_range(scene: Raster) -> list[float]:
    """The lowest and the highest value to count, for each band in turn."""
    height, width, bands = scene.pixels.shape
    rows = scene.pixels[:: max(1, height * width // RANGE_SAMPLES)]
    ends: list[float] = []
    for band in range(bands):
        samples = rows[..., band][scene.has_data(rows[..., band])]
        if samples.size == 0:
            raise TrainingError(f"band {band} of {scene.path} has no data")
        ends += np.percentile(samples, PERCENTILES, method="nearest").tolist()
    return ends


def labelled_blocks(scene: Raster, regions: Raster) -> Iterator[tuple[Block, NDArray[np.int64]]]:
    """Each block that has labels on data, with those labels and 0 elsewhere."""
    height, width, _ = scene.pixels.shape
    for top in range(0, height, BLOCK_SIDE):
        for left in range(0, width, BLOCK_SIDE):
            block = (slice(top, top + BLOCK_SIDE), slice(left, left + BLOCK_SIDE))
            labels = regions.pixels[block][..., 0]
            if not labels.any():
                continue
            is_usable = regions.has_data(labels) & scene.has_data(scene.pixels[block]).all(axis=2)
            labels = np.where(is_usable, labels, 0).astype(np.float64)
            if not np.array_equal(labels, labels.round().clip(0, HIGHEST_LABEL)):
                raise TrainingError(
                    f"{regions.path} has a label that is no integer from 0 to {HIGHEST_LABEL}"
                )
            if labels.any():
                yield block, labels.astype(np.int64)


def features_of(scene: Raster, block: Block, settings: Settings) -> NDArray[np.float32]:
    """The block is read with its halo, so these are what the whole scene would give there."""
    halo = settings["radius"] + max(map(abs, settings["offset"]))
    down, across = (slice(max(side.start - halo, 0), side.stop + halo) for side in block)
    features = haralick(scene.pixels[down, across], **settings, no_data=scene.no_data)
    return features[block[0].start - down.start :, block[1].start - across.start :]


def gather_samples(
    scene: Raster, regions: Raster, settings: Settings, most_per_class: int
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    counts: Counter[int] = Counter()
    for _, labels in labelled_blocks(scene, regions):
        classes, sizes = np.unique(labels[labels > 0], return_counts=True)
        counts.update(dict(zip(classes.tolist(), sizes.tolist(), strict=True)))
    if len(counts) < 2:
        raise TrainingError(f"{regions.path} labels the classes {[*counts]}; expected two or more")
    chances = np.zeros(HIGHEST_LABEL + 1)
    for label, count in sorted(counts.items()):
        chances[label] = most_per_class / count
        print(f"class {label}: {count:,} labelled pixels", file=sys.stderr)

    random = np.random.default_rng(0)
    features, targets = [], []
    for block, labels in labelled_blocks(scene, regions):
        chosen = np.nonzero(random.random(labels.shape) < chances[labels])
        if chosen[0].size > 0:
            features.append(features_of(scene, block, settings)[chosen])
            targets.append(labels[chosen])
    return np.concatenate(features), np.concatenate(targets)


def filter_words(settings: Settings) -> str:
    options = (
        f"--{name} {','.join(map(str, np.ravel(value)))}" for name, value in settings.items()
    )
    return " ".join(["haralick", *options])


def train(arguments: argparse.Namespace) -> None:
    scene, regions = Raster(arguments.scene), Raster(arguments.regions)
    check_inputs(scene, regions)
    settings = {"radius": arguments.radius, "bins": arguments.bins, "offset": arguments.offset}
    # Left to itself, lichen would take each block's own range now, and each scene's later.
    if arguments.range is not None or scene.pixels.dtype != np.uint8:
        settings |= {"range": arguments.range or find_range(scene), "outside": "clamp"}

    features, labels = gather_samples(scene, regions, settings, arguments.samples)
    forest = RandomForestClassifier(
        arguments.trees, max_depth=12, min_samples_leaf=5, n_jobs=-1, random_state=0
    )
    forest.fit(features, labels)
    model = to_onnx(forest, features[:1], options={"zipmap": False})
    onnx.helper.set_model_props(model, {"haralick": json.dumps(settings)})
    onnx.save(model, arguments.model)

    command = ["lichen", "apply", arguments.model, arguments.scene, "labels.tif", "--labels"]
    print(shlex.join([*map(str, command), "--before", filter_words(settings)]))


def integers(text: str) -> list[int]:
    return [int(item) for item in text.split(",")]


def numbers(text: str) -> list[float]:
    return [float(item) for item in text.split(",")]


def positive_integer(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("scene", type=Path, help="a TIFF with any number of bands")
    add("regions", type=Path, help="a TIFF of the same size: classes from 1, and 0 for unlabelled")
    add("model", type=Path, help="the ONNX file to write")
    add("--radius", type=int, default=7, help="of the window (7)")
    add("--bins", type=int, default=16, help="grey levels (16)")
    add("--offset", type=integers, default=[1, 0, 0, 1], help="pairs of x,y (1,0,0,1)")
    add("--range", type=numbers, help="LOW,HIGH (0,255 for 8 bits, and else two percentiles)")
    add("--trees", type=positive_integer, default=30, help="in the forest (30)")
    add("--samples", type=positive_integer, default=10000, help="of each class, at most (10000)")
    try:
        train(parser.parse_args())
    except (TrainingError, OSError, tifffile.TiffFileError, lichen.Error) as error:
        sys.exit(f"train.py: {error}")


if __name__ == "__main__":
    main()
