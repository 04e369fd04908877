"""Draws a synthetic scene of four textures, and its labels, in the current folder.

scene.tif     The textures. They have the same histogram, so no threshold tells them apart.
regions.tif   A few squares of each class, from 1 to 4, and 0 elsewhere.
truth.tif     Every pixel's class, to judge the result by.
"""

import numpy as np
import tifffile
from numpy.typing import NDArray
from scipy import ndimage, special

SHAPE = (400, 640)
MEAN, DEVIATION = 128, 40
# How far each texture's noise is smeared, down and across: grain, clumps, furrows and ripples.
SMEARS = ((0.5, 0.5), (1.3, 1.3), (2.5, 0.6), (0.6, 2.5))
SQUARE_SIDE = 30
SQUARES_PER_CLASS = 2


def draw_texture(random: np.random.Generator, smear: tuple[float, float]) -> NDArray[np.uint8]:
    noise = ndimage.gaussian_filter(random.standard_normal(SHAPE), smear)
    ranks = noise.ravel().argsort().argsort().reshape(SHAPE)
    levels = MEAN + DEVIATION * special.ndtri((ranks + 0.5) / ranks.size)
    texture: NDArray[np.uint8] = levels.round().clip(0, 255).astype(np.uint8)
    return texture


def draw_classes(random: np.random.Generator) -> NDArray[np.uint8]:
    heights = ndimage.gaussian_filter(random.standard_normal((len(SMEARS), *SHAPE)), (0, 45, 45))
    heights -= heights.mean(axis=(1, 2), keepdims=True)
    classes: NDArray[np.uint8] = (heights.argmax(axis=0) + 1).astype(np.uint8)
    return classes


def draw_regions(classes: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each square lies as far as it can from other classes, other squares and the edge."""
    regions = np.zeros_like(classes)
    for label in [*range(1, len(SMEARS) + 1)] * SQUARES_PER_CLASS:
        is_free = np.pad((classes == label) & (regions == 0), 1)
        room = ndimage.distance_transform_edt(is_free)[1:-1, 1:-1]
        top, left = np.subtract(np.unravel_index(room.argmax(), SHAPE), SQUARE_SIDE // 2)
        square = np.s_[top : top + SQUARE_SIDE, left : left + SQUARE_SIDE]
        regions[square] = classes[square]
    return regions


def main() -> None:
    random = np.random.default_rng(1)
    classes = draw_classes(random)
    textures = [draw_texture(random, smear) for smear in SMEARS]
    tifffile.imwrite("scene.tif", np.choose(classes - 1, textures))
    tifffile.imwrite("regions.tif", draw_regions(classes))
    tifffile.imwrite("truth.tif", classes)


if __name__ == "__main__":
    main()
