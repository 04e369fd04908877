"""Pixel expressions over one array, or several by name."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lichen._errors import ArgumentError, InputError
from lichen.image import _arrays
from lichen.image._chain import Chain, Options


class _Layered:
    """Arrays of one shape as the bands of an image, which is put together a tile at a time."""

    def __init__(self, layers: Mapping[str, ArrayLike], rank: int) -> None:
        self._layers = [_arrays.as_sliceable(layer) for layer in layers.values()]
        shapes = {
            name: tuple(layer.shape) for name, layer in zip(layers, self._layers, strict=True)
        }
        if len(set(shapes.values())) != 1 or self._layers[0].ndim != rank:
            raise InputError(
                f"the inputs have shapes {shapes}; expected one band each, of one size"
            )
        bands = (len(layers),) if len(layers) > 1 else ()
        self.shape = (*self._layers[0].shape, *bands)
        self._rank = rank
        self.dtype = np.result_type(*(layer.dtype for layer in self._layers))

    def __getitem__(self, place: tuple[slice, ...]) -> NDArray[Any]:
        return np.stack([layer[place[: self._rank]] for layer in self._layers], axis=-1)


def expression(
    source: str,
    a: ArrayLike | Mapping[str, ArrayLike],
    *,
    parameters: Mapping[str, ArrayLike] | None = None,
    names: str | list[str] | None = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> NDArray[Any]:
    """Computes an expression at each pixel. `names` are those of the bands, or a mapping's keys."""
    image: Any = a
    if isinstance(a, Mapping):
        if names is not None:
            raise ArgumentError("a mapping's keys are its names, so `names` must be left out")
        image, names = _Layered(a, 3 if options.get("stack") else 2), list(a)
    type_name = None if dtype is None else np.dtype(dtype).name
    chain = Chain().filter("expression", parameters, source=source, names=names, type=type_name)
    return chain.run(image, **options)
