"""Synthetic scenes for the benchmark's filters, in memory and as files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

BAND_ROWS = 16


def bands_of(height: int, width: int, dtype: str) -> Iterator[NDArray[Any]]:
    """Waves with noise on them, so that a window holds several grey levels, some rows at a time."""
    random = np.random.default_rng(0)
    across = np.sin(np.arange(width, dtype=np.float32) / 11)
    for top in range(0, height, BAND_ROWS):
        down = np.cos(np.arange(top, min(top + BAND_ROWS, height), dtype=np.float32) / 17)
        noise = random.random((len(down), width), np.float32)
        yield (88 + 80 * np.outer(down, across) + 80 * noise).astype(dtype)


def scene(height: int, width: int, dtype: str) -> NDArray[Any]:
    return np.concatenate(list(bands_of(height, width, dtype)))


def write_scene(path: Path, height: int, width: int, dtype: str) -> None:
    strips = (band.tobytes() for band in bands_of(height, width, dtype))
    tifffile.imwrite(path, strips, shape=(height, width), dtype=dtype, rowsperstrip=BAND_ROWS)
