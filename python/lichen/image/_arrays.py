"""Arrays, and whatever can be sliced like one, as the images that a chain reads and writes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lichen._errors import InputError

if TYPE_CHECKING:
    from lichen._native import _Image

Corner: TypeAlias = tuple[int, int, int]
Shape: TypeAlias = tuple[int, int, int, int]

_SAMPLE_TYPES = ("uint8", "uint16", "float32")


@dataclass(frozen=True)
class Axes:
    """Which of slices, rows, columns and bands an array has. It always has the middle two."""

    has_slices: bool
    has_bands: bool

    @staticmethod
    def of(shape: tuple[int, ...], stack: bool) -> "Axes":
        has_slices = stack or len(shape) == 4
        if len(shape) - has_slices not in (2, 3) or 0 in shape:
            expected = "(slices, height, width)" if stack else "(height, width)"
            raise InputError(
                f"the image has shape {shape}; expected {expected}, "
                "perhaps with bands, and no size 0"
            )
        return Axes(has_slices, has_bands=len(shape) - has_slices == 3)

    def pick(self, items: tuple[Any, ...]) -> tuple[Any, ...]:
        return items[0 if self.has_slices else 1 : 4 if self.has_bands else 3]

    def complete(self, items: tuple[Any, ...], filler: Any) -> Any:
        return (filler,) * (not self.has_slices) + items + (filler,) * (not self.has_bands)


def slices_of(corner: Corner, shape: tuple[int, ...]) -> tuple[slice, ...]:
    ranges = (slice(start, start + size) for start, size in zip(corner, shape, strict=False))
    return (*ranges, slice(None))


def as_sliceable(image: Any) -> Any:
    """Leaves alone what may be larger than memory, such as a Zarr or HDF5 array."""
    if np.ma.is_masked(image):
        raise InputError("the image has a mask; pass its filled(value), and no_data=value")
    is_sliceable = hasattr(image, "shape") and isinstance(getattr(image, "dtype", None), np.dtype)
    return image if is_sliceable else np.asarray(image)


def sample_type(dtype: np.dtype[Any]) -> str:
    if dtype.kind not in "buif":
        raise InputError(f"the image holds {dtype}; expected real numbers")
    if dtype.kind == "b":
        return "uint8"
    return dtype.name if dtype.name in _SAMPLE_TYPES else "float32"


def _usable_view(image: Any, axes: Axes, type_name: str) -> NDArray[Any] | None:
    """The array with all four axes, if the library can use it where it lies."""
    if not isinstance(image, np.ndarray) or image.dtype != type_name or not image.flags.aligned:
        return None
    view: NDArray[Any] = np.asarray(image)[axes.complete((slice(None),) * image.ndim, None)]
    row = view[0, 0]
    rows_are_apart = all(
        abs(view.strides[axis]) >= row.nbytes or view.shape[axis] == 1 for axis in (0, 1)
    )
    return view if row.flags.c_contiguous and rows_are_apart else None


def source(image: Any, axes: Axes, no_data: float | None) -> "_Image":
    def read(corner: Corner, pixels: NDArray[Any]) -> None:
        part = np.asarray(image[axes.pick(slices_of(corner, pixels.shape))])
        pixels[...] = part.reshape(pixels.shape)

    type_name = sample_type(image.dtype)
    view = _usable_view(image, axes, type_name)
    return type_name, axes.complete(tuple(image.shape), 1), no_data, read if view is None else view


def target(out: Any, axes: Axes, type_name: str, shape: Shape, no_data: float | None) -> "_Image":
    def write(corner: Corner, pixels: NDArray[Any]) -> None:
        part = pixels.reshape(axes.pick(pixels.shape))
        out[axes.pick(slices_of(corner, pixels.shape))] = part.copy()

    if tuple(out.shape) != axes.pick(shape):
        raise InputError(f"out has shape {tuple(out.shape)}; expected {axes.pick(shape)}")
    if not np.can_cast(type_name, out.dtype, "safe"):
        raise InputError(f"out holds {out.dtype}; expected {type_name}")
    view = _usable_view(out, axes, type_name)
    return type_name, shape, no_data, write if view is None else view
