"""Pictures as model inputs."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lichen import _native
from lichen._descriptions import NodeArg
from lichen._errors import ArgumentError, InputError
from lichen._inputs import plain_tensor

Channels: TypeAlias = Literal["grey", "rgb", "bgr", "rgba", "bgra"]

# The numbers are those of lichen.h.
_CHANNELS = {"grey": 1, "rgb": 2, "bgr": 3, "rgba": 4, "bgra": 5}
_LAYOUTS = {"nchw": 1, "nhwc": 2}
_FITS = {"stretch": 0, "crop": 1}
_RESAMPLINGS = {"bilinear": 0, "bicubic": 1, "nearest": 2, "opencv": 3}
_UNKNOWN_SIZE = -1
_MOST_CHANNELS = 4

# For each number of channels, the orders that they may have. The first is the default.
_ORDERS = {1: ("grey",), 3: ("rgb", "bgr"), 4: ("rgba", "bgra")}

# Pillow's other modes, such as a palette or CMYK, give arrays that only look like these.
_PILLOW_MODES = ("L", "RGB", "RGBA", "I;16", "I;16L", "I;16B")


def picture_to_tensor(
    array: ArrayLike,
    input: NodeArg | None = None,
    preset: str | None = None,
    *,
    picture_channels: Channels | None = None,
    width: int | None = None,
    height: int | None = None,
    fit: Literal["stretch", "crop"] | None = None,
    crop_fraction: float | None = None,
    resampling: Literal["bilinear", "bicubic", "nearest", "opencv"] | None = None,
    channels: Channels | None = None,
    layout: Literal["nchw", "nhwc"] | None = None,
    scale: float | None = None,
    mean: float | Sequence[float] | None = None,
    deviation: float | Sequence[float] | None = None,
) -> NDArray[Any]:
    """Resizes, crops and scales a picture into a batch of one.

    `array` holds uint8 or uint16 samples, as (height, width) or (height, width, channels), in the
    order `picture_channels`. `input`, one of a session's `get_inputs()`, settles the tensor's type
    and shape. `preset` is "imagenet" or "dl4j". The other keywords describe the tensor, and
    override the preset. Each element is `(sample * scale - mean) / deviation`, with samples running
    from 0 to 255 at any depth. A quantised input gets that quantised or, by default, the samples.
    """
    pixels = _as_pixels(array)
    orders = _ORDERS[pixels.shape[2]]
    order = picture_channels or orders[0]
    if order not in orders:
        raise ArgumentError(
            f"picture_channels is {order!r}, but the array can only be {' or '.join(orders)}"
        )
    recipe = {
        "width": width,
        "height": height,
        "fit": _look_up("fit", fit, _FITS),
        "crop_fraction": crop_fraction,
        "resampling": _look_up("resampling", resampling, _RESAMPLINGS),
        "channels": _look_up("channels", channels, _CHANNELS),
        "layout": _look_up("layout", layout, _LAYOUTS),
        "scale": scale,
        "mean": _per_channel("mean", mean, neutral=0.0),
        "deviation": _per_channel("deviation", deviation, neutral=1.0),
    }
    changes = {field: value for field, value in recipe.items() if value is not None}
    target = None if input is None else _describe(input)
    return _native.picture_to_tensor(
        plain_tensor(pixels), _CHANNELS[order], target, preset, **changes
    )


def _as_pixels(picture: ArrayLike) -> NDArray[Any]:
    mode = getattr(picture, "mode", None)
    if isinstance(mode, str) and hasattr(picture, "convert") and mode not in _PILLOW_MODES:
        raise InputError(f'the picture has mode {mode}; convert it with .convert("RGB")')
    array = np.asarray(picture)
    if array.dtype.name not in ("uint8", "uint16"):
        raise InputError(f"the picture has {array.dtype.name} samples, not uint8 or uint16")
    pixels = array[..., np.newaxis] if array.ndim == 2 else array
    if pixels.ndim != 3 or pixels.shape[2] not in _ORDERS:
        raise InputError(
            f"the picture has shape {array.shape}, not (height, width) or "
            "(height, width, channels) with 1, 3 or 4 channels"
        )
    return pixels


def _look_up(argument: str, name: str | None, numbers: Mapping[str, int]) -> int | None:
    if name is None:
        return None
    if name not in numbers:
        raise ArgumentError(f"{argument} is {name!r}, not one of {', '.join(numbers)}")
    return numbers[name]


def _per_channel(
    argument: str, given: float | Sequence[float] | None, neutral: float
) -> tuple[float, ...] | None:
    if given is None:
        return None
    values = tuple(np.ravel(given).tolist())
    if len(values) not in _ORDERS:
        raise ArgumentError(f"{argument} has {len(values)} numbers, not 1, 3 or 4")
    if len(values) == 1:
        return values * _MOST_CHANNELS
    return values + (neutral,) * (_MOST_CHANNELS - len(values))


def _describe(input: NodeArg) -> tuple[str, str, str, tuple[int, ...] | None, float, int]:
    if not isinstance(input, NodeArg):
        raise TypeError(f"input must be one of a session's get_inputs(), not {input!r}")
    declared = input._declaration
    sizes = None
    if declared.shape is not None:
        sizes = tuple(size if isinstance(size, int) else _UNKNOWN_SIZE for size in declared.shape)
    return declared.name, declared.kind, declared.element_type, sizes, input.scale, input.zero_point
