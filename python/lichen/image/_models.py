"""Models over images."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike, NDArray

from lichen._session import InferenceSession
from lichen.image._chain import Chain, UntiledOptions


def apply(
    session: InferenceSession,
    a: ArrayLike,
    tile: int | Sequence[int] | None = None,
    *,
    normalize: Literal["percentile", "range", "standard"] | None = None,
    percentiles: Sequence[float] | None = None,
    labels: bool = False,
    output: str | None = None,
    layout: Literal["nchw", "nhwc"] | None = None,
    **options: Unpack[UntiledOptions],
) -> NDArray[Any]:
    """Runs a model tile by tile, and gives what it would for the whole image, with bands last.

    The model is a network from images to images, or a classifier that takes each pixel as a row.
    `normalize` first scales the image by its own statistics, and `labels` gives each pixel's class.
    """
    chain = Chain()
    if normalize is not None or percentiles is not None:
        chain.filter("normalize", method=normalize, percentiles=percentiles)
    chain.model(session, output=output, layout=layout, labels=labels)
    return chain.run(a, tile=tile, **options)
