"""The ways to get ImageJ's filters from OpenCV quickly. The benchmark takes the best of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[Any]
# It filters a strip with its halo, and stores the rows that the slice names.
StripFilter: TypeAlias = Callable[[Image, slice, Image], None]
Way: TypeAlias = Callable[[], None]

EDGES = {"borderType": cv2.BORDER_REPLICATE}


def on_strips(
    make: Callable[[int], StripFilter], image: Image, out: Image, halo: int, rows: int, threads: int
) -> Way:
    """Each thread has a share of the strips, and working arrays of its own that stay in cache."""
    filters = [make(rows + 2 * halo) for _ in range(threads)]

    def work(thread: int) -> None:
        for top in np.array_split(np.arange(0, len(image), rows), threads)[thread]:
            start, target = max(top - halo, 0), out[top : top + rows]
            kept = slice(top - start, top - start + len(target))
            filters[thread](image[start : top + rows + halo], kept, target)

    def run() -> None:
        cv2.setNumThreads(1)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(threads)))

    return run


def sobel_ways(image: Image, out: Image, threads: int) -> list[Way]:
    def make(rows: int) -> StripFilter:
        room = np.zeros((3, rows, image.shape[1]), np.float32)

        def filter_strip(strip: Image, kept: slice, target: Image) -> None:
            across, down, length = room[:, : len(strip)]
            cv2.Sobel(strip, cv2.CV_32F, 1, 0, across, **EDGES)
            cv2.Sobel(strip, cv2.CV_32F, 0, 1, down, **EDGES)
            if target.dtype == np.float32:
                cv2.magnitude(across[kept], down[kept], target)
            else:
                cv2.magnitude(across[kept], down[kept], length[kept])
                cv2.convertScaleAbs(length[kept], target)

        return filter_strip

    return [on_strips(make, image, out, 1, rows, threads) for rows in (8, 16, 32, 64)]


def gaussian_ways(image: Image, out: Image, sigma: float, taps: int, threads: int) -> list[Way]:
    weights = cv2.getGaussianKernel(taps, sigma, cv2.CV_32F)
    blurs = [
        partial(cv2.GaussianBlur, ksize=(taps, taps), sigmaX=sigma, **EDGES),
        partial(cv2.sepFilter2D, ddepth=-1, kernelX=weights, kernelY=weights, **EDGES),
    ]

    def whole(blur: Callable[..., object]) -> None:
        cv2.setNumThreads(threads)
        blur(image, dst=out)

    def make(blur: Callable[..., object], rows: int) -> StripFilter:
        room = np.zeros((rows, image.shape[1]), image.dtype)

        def filter_strip(strip: Image, kept: slice, target: Image) -> None:
            blur(strip, dst=room[: len(strip)])
            target[:] = room[kept]

        return filter_strip

    strips = [
        on_strips(partial(make, blur), image, out, taps // 2, rows, threads)
        for blur in blurs
        for rows in (250, 1000)
    ]
    return [*(partial(whole, blur) for blur in blurs), *strips]
