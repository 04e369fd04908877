"""Each filter as a function. The manual's page on filters has the exact definitions.

A pair is (x, y), as on the command line. `dtype` may be float32, in place of the image's own.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lichen._errors import ArgumentError
from lichen.image._chain import Chain, Options

Window: TypeAlias = Literal["square", "disc"]
Numbers: TypeAlias = float | Sequence[float]


def _run(name: str, image: ArrayLike, options: Options, **settings: Any) -> NDArray[Any]:
    return Chain().filter(name, **settings).run(image, **options)


def _type(dtype: DTypeLike | None, options: Options) -> str | None:
    """Floats in `out` should not hold results that were rounded and clamped to the image's type."""
    if dtype is None and options.get("out") is not None and options["out"].dtype.kind == "f":
        return "float32"
    return None if dtype is None else np.dtype(dtype).name


def sobel(
    a: ArrayLike, *, dtype: DTypeLike | None = None, **options: Unpack[Options]
) -> NDArray[Any]:
    """The gradient's magnitude, as ImageJ's Find Edges gives it."""
    return _run("sobel", a, options, type=_type(dtype, options))


def gaussian(
    a: ArrayLike, sigma: Numbers, *, dtype: DTypeLike | None = None, **options: Unpack[Options]
) -> NDArray[Any]:
    """Blurs as ImageJ's Gaussian Blur does."""
    return _run("gaussian", a, options, sigma=sigma, type=_type(dtype, options))


def convolve(
    a: ArrayLike, kernel: ArrayLike, *, dtype: DTypeLike | None = None, **options: Unpack[Options]
) -> NDArray[Any]:
    """Convolves with a 2-D kernel, as scipy.ndimage.convolve does in its mode "nearest"."""
    return _run("convolve", a, options, kernel=np.atleast_2d(kernel), type=_type(dtype, options))


def mean(
    a: ArrayLike,
    radius: int = 1,
    *,
    window: Window = "square",
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """The mean round each pixel."""
    return _run("mean", a, options, radius=radius, window=window, type=_type(dtype, options))


def variance(
    a: ArrayLike, radius: int = 1, *, window: Window = "square", **options: Unpack[Options]
) -> NDArray[Any]:
    """The variance round each pixel, in float32."""
    return _run("variance", a, options, radius=radius, window=window)


def median(
    a: ArrayLike, radius: int = 1, *, window: Window = "square", **options: Unpack[Options]
) -> NDArray[Any]:
    """The median round each pixel."""
    return _run("median", a, options, radius=radius, window=window)


def minimum(
    a: ArrayLike, radius: int = 1, *, window: Window = "square", **options: Unpack[Options]
) -> NDArray[Any]:
    """The lowest value round each pixel."""
    return _run("minimum", a, options, radius=radius, window=window)


def maximum(
    a: ArrayLike, radius: int = 1, *, window: Window = "square", **options: Unpack[Options]
) -> NDArray[Any]:
    """The highest value round each pixel."""
    return _run("maximum", a, options, radius=radius, window=window)


def gabor(
    a: ArrayLike,
    frequencies: Numbers = (0.1, 0.2, 0.4),
    angles: Numbers = (0, 45, 90, 135),
    *,
    bandwidth: float = 1,
    part: Literal["magnitude", "real", "imaginary"] = "magnitude",
    **options: Unpack[Options],
) -> NDArray[Any]:
    """A band for each frequency and angle, with scikit-image's kernels. Angles are in degrees."""
    return _run(
        "gabor", a, options, frequencies=frequencies, angles=angles, bandwidth=bandwidth, part=part
    )


def lbp(
    a: ArrayLike,
    points: int = 8,
    radius: float = 1,
    method: str = "default",
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Local binary patterns, by the methods of scikit-image's local_binary_pattern."""
    return _run("lbp", a, options, points=points, radius=radius, method=method)


def haralick(
    a: ArrayLike,
    radius: int | Sequence[int] = 2,
    bins: int = 8,
    offset: Sequence[int] | Sequence[Sequence[int]] = (1, 1),
    *,
    features: str | Sequence[str] | None = None,
    bands: int | Sequence[int] | None = None,
    range: Sequence[float] | Sequence[Sequence[float]] | None = None,
    outside: Literal["skip", "clamp"] | None = None,
    combine: Literal["separate", "mean"] | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Texture features in a sliding window: by default, the eight of Orfeo ToolBox's simple set.

    The result has the features of each offset, of each band. Bands count from 0.
    """
    return _run(
        "haralick",
        a,
        options,
        radius=radius,
        bins=bins,
        offset=np.ravel(offset),
        features=features,
        bands=bands,
        range=None if range is None else np.ravel(range),
        outside=outside,
        combine=combine,
    )


def richardson_lucy(
    a: ArrayLike,
    psf: ArrayLike,
    iterations: int = 10,
    *,
    edges: Literal["mirror", "zero", "circular", "non-circulant"] = "mirror",
    start: Literal["input", "mean", "half"] = "input",
    total_variation: float = 0,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Deconvolves, in float32. With a 3-D point spread function, the first axis is depth."""
    kernel = np.asarray(psf)
    if kernel.ndim not in (2, 3):
        raise ArgumentError(f"the psf has shape {kernel.shape}; expected two or three axes")
    if kernel.ndim == 3:
        options["stack"] = True
    return _run(
        "richardson-lucy",
        a,
        options,
        psf=kernel,
        iterations=iterations,
        edges=edges,
        start=start,
        total_variation=total_variation,
    )


def normalize(
    a: ArrayLike,
    method: Literal["percentile", "range", "standard"] = "percentile",
    *,
    percentiles: Sequence[float] | None = None,
    over: Literal["band", "image"] = "band",
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Shifts and scales by the whole image's statistics, in float32."""
    return _run("normalize", a, options, method=method, percentiles=percentiles, over=over)


def argmax(a: ArrayLike, **options: Unpack[Options]) -> NDArray[Any]:
    """The number of each pixel's highest band."""
    return _run("argmax", a, options)


def opencl(
    source: str,
    a: ArrayLike,
    *,
    halo: int = 0,
    parameters: Mapping[str, ArrayLike] | None = None,
    kernel: str | None = None,
    dtype: DTypeLike | None = None,
    bands: int | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Runs the caller's own kernel over the tiles. The device is "opencl" unless it is named."""
    options["device"] = options.get("device") or "opencl"
    return _run(
        "opencl",
        a,
        options,
        parameters=parameters,
        source=source,
        halo=halo,
        kernel=kernel,
        type=_type(dtype, options),
        bands=bands,
    )


def function(
    compute: Callable[[NDArray[Any]], ArrayLike],
    a: ArrayLike,
    *,
    halo: int = 0,
    dtype: DTypeLike | None = None,
    bands: int | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Calls a function on each tile with its halo, and keeps the middle of what it returns."""
    return Chain().function(compute, halo, dtype, bands).run(a, **options)
