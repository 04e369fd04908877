"""Chain: filters, models and functions that an image passes through, tile by tile."""

import inspect
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lichen import _native
from lichen._errors import ArgumentError, ImageWarning, InputError
from lichen._inputs import plain_tensor
from lichen._session import InferenceSession
from lichen.image import _arrays
from lichen.image._arrays import Axes, Corner

Lent: TypeAlias = tuple[Corner, NDArray[Any]]
Step: TypeAlias = Callable[[_native.Chain, Axes, "Options"], None]

# lichen_chain_option. The tile's height and depth follow its width.
_MEMORY_BYTES = 1
_TILE_WIDTH = 2


class UntiledOptions(TypedDict, total=False):
    threads: int | None
    device: str | None
    out: Any
    memory: int | None
    no_data: float | None
    stack: bool
    progress: Callable[[float], object] | None


class Options(UntiledOptions, total=False):
    """The keywords that every run takes."""

    tile: int | Sequence[int] | None


@dataclass(frozen=True)
class Tiling:
    """How a run went through its image."""

    tile: tuple[int, int, int]  # Slices, height and width.
    tile_count: int
    planned_bytes: int
    peak_bytes: int
    is_exact: bool
    device: str


class Chain:
    """Each method that adds a stage returns the chain. Any number of threads may run it."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._sessions: list[InferenceSession] = []  # Their custom operators live through them.
        self.tiling: Tiling | None = None  # Of the last run.
        self.no_data: float | None = None  # In the last run's result.

    def filter(
        self, name: str, /, parameters: Mapping[str, ArrayLike] | None = None, **settings: Any
    ) -> Self:
        """Adds a filter by its name on the command line. A setting of None keeps its default."""

        def add(chain: _native.Chain, axes: Axes, options: Options) -> None:
            chain.add_filter(name.replace("_", "-"))
            _apply_settings(chain, settings)
            for key, value in (parameters or {}).items():
                chain.set_value(key, "parameter", plain_tensor(_numbers(key, value)))

        self._steps.append(add)
        return self

    def model(self, session: InferenceSession, /, **settings: Any) -> Self:
        """Adds a network, or a classifier of pixels.

        It keeps its own threads and device, unless a run names others.
        """
        if not isinstance(session, InferenceSession):
            raise TypeError(f"expected an InferenceSession, not {type(session).__name__}")

        def add(chain: _native.Chain, axes: Axes, options: Options) -> None:
            chain.add_model(session._model_on(options.get("threads"), options.get("device")))
            _apply_settings(chain, settings)

        self._sessions.append(session)
        self._steps.append(add)
        return self

    def function(
        self,
        compute: Callable[[NDArray[Any]], ArrayLike],
        /,
        halo: int = 0,
        dtype: DTypeLike | None = None,
        bands: int | None = None,
    ) -> Self:
        """Adds a function that maps a tile, with its halo, to an array as high and as wide."""

        def add(chain: _native.Chain, axes: Axes, options: Options) -> None:
            def call(given: Lent, wanted: Lent) -> None:
                _call_on_tile(compute, axes, given, wanted)

            type_name = "unknown" if dtype is None else np.dtype(dtype).name
            chain.add_function(call, halo, type_name, bands or 0)

        self._steps.append(add)
        return self

    def run(self, image: ArrayLike, /, **options: Unpack[Options]) -> NDArray[Any]:
        """Takes (height, width), perhaps with bands last, and with slices first in a stack."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        given = _arrays.as_sliceable(image)
        out = options.get("out")
        if (
            isinstance(given, np.ndarray)
            and isinstance(out, np.ndarray)
            and np.may_share_memory(given, out)
        ):
            given = given.copy()
        axes = Axes.of(tuple(given.shape), options.get("stack", False))
        source = _arrays.source(given, axes, options.get("no_data"))
        chain = self._build(axes, options)

        type_name, shape, no_data = chain.plan(source)
        keeps_bands = axes.has_bands and shape[3] == source[1][3]
        axes = replace(axes, has_bands=keeps_bands or shape[3] > 1)
        if out is None:
            out = np.empty(axes.pick(shape), type_name)
        target = _arrays.target(out, axes, type_name, shape, no_data)
        chain.run(source, target, options.get("progress"))

        tiling, messages = chain.report()
        self.tiling, self.no_data = Tiling(*tiling), no_data
        for message in messages:
            warnings.warn(message, ImageWarning, stacklevel=_callers_level())
        result: NDArray[Any] = out
        return result

    def _build(self, axes: Axes, options: Options) -> _native.Chain:
        chain = _native.Chain(options.get("threads") or 0, options.get("device") or "cpu")
        chain.set_option(_MEMORY_BYTES, options.get("memory") or 0)
        tile = options.get("tile")
        sizes = [] if tile is None else np.atleast_1d(tile).tolist()
        if len(sizes) > 3:
            raise ArgumentError(
                f"tile is {tile}; expected a side, (height, width) or (slices, height, width)"
            )
        for place, size in enumerate(reversed(sizes * 2 if len(sizes) == 1 else sizes)):
            chain.set_option(_TILE_WIDTH + place, size)
        for step in self._steps:
            step(chain, axes, options)
        return chain


def _callers_level() -> int:
    """The stack level of the code that called into this package."""
    frames = traceback.walk_stack(inspect.currentframe())
    inside = takewhile(lambda each: each[0].f_globals.get("__package__") == __package__, frames)
    return len(list(inside))


def _numbers(name: str, value: Any) -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in "buif" or array.size == 0:
        raise ArgumentError(f"{name!r} is {value!r}; expected one or more numbers")
    return array


def _apply_settings(chain: _native.Chain, settings: Mapping[str, Any]) -> None:
    for key, value in settings.items():
        name = key.replace("_", "-")
        if value is None:
            continue
        if isinstance(value, bool | np.bool_):
            chain.set_text(name, "yes" if value else "no")
        elif isinstance(value, str):
            chain.set_text(name, value)
        elif np.asarray(value).dtype.kind == "U":
            chain.set_text(name, ",".join(value))
        else:
            array = _numbers(key, value).astype(np.float64)
            chain.set_value(name, "tensor" if array.ndim > 1 else "numbers", plain_tensor(array))


def _call_on_tile(
    compute: Callable[[NDArray[Any]], ArrayLike], axes: Axes, given: Lent, wanted: Lent
) -> None:
    # The function gets a copy, since the library's memory ends with the call.
    window = given[1][0].copy()
    expected = (*window.shape[:2], wanted[1].shape[3])
    has_bands = axes.has_bands or window.shape[2] > 1
    result = np.asarray(compute(window if has_bands else window[..., 0]))
    if np.atleast_3d(result).shape != expected:
        raise InputError(f"the function gave shape {result.shape} for a tile; expected {expected}")
    top, left = wanted[0][1] - given[0][1], wanted[0][2] - given[0][2]
    _, height, width, _ = wanted[1].shape
    part = np.atleast_3d(result)[top : top + height, left : left + width]
    if not np.can_cast(part.dtype, wanted[1].dtype, "same_kind"):
        raise InputError(
            f"the function gave {part.dtype}; expected {wanted[1].dtype}, or else name a dtype"
        )
    wanted[1][0] = part
