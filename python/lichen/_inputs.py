"""Turns what a caller feeds into the library's values.

A contiguous, aligned array of the declared type never comes here: the extension takes it directly.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lichen import _native
from lichen._descriptions import Declaration
from lichen._dtypes import dtype_named
from lichen._errors import InputError

_UNDECLARED = Declaration("", "unknown", "unknown", None, None)
_LITERALS = (list, tuple, int, float, complex, str, bytes)
_TEXT_KINDS = "OSTU"


def convert_input(declarations: Mapping[str, Declaration], name: str, given: Any) -> _native.Value:
    # A name that is not declared may be that of a stored default. The library knows.
    try:
        return _convert(declarations.get(name, _UNDECLARED), given)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"input {name!r}: {error}") from None


def plain_tensor(array: NDArray[Any]) -> _native.Value:
    """Copies a numeric array only if the library cannot read it where it lies."""
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    return _native.tensor(dtype.name, np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"]))


def tensor_from(given: Any) -> _native.Value:
    return _tensor("unknown", given)


def element_type_name(dtype: np.dtype[Any]) -> str:
    return "string" if dtype.kind in _TEXT_KINDS else dtype.name


def _convert(declared: Declaration, given: Any) -> _native.Value:
    item = declared.item or _UNDECLARED
    match declared.kind:
        case "optional":
            return _native.container("optional", () if given is None else (_convert(item, given),))
        case "sequence":
            if not isinstance(given, list | tuple):
                raise TypeError(f"found {type(given).__name__}, but expected a list")
            return _native.container("sequence", tuple(_convert(item, entry) for entry in given))
        case "map":
            if not isinstance(given, Mapping):
                raise TypeError(f"found {type(given).__name__}, but expected a dict")
            keys = _tensor(declared.element_type, list(given.keys()))
            values = _tensor(item.element_type, list(given.values()))
            return _native.container("map", (keys, values))
        case _:
            if declared.scale:
                _refuse_reals(declared, given)
            return _tensor(declared.element_type, given)


def _refuse_reals(declared: Declaration, given: Any) -> None:
    """Casting them, as the advice for other inputs goes, would give wrong results in silence."""
    found = np.asarray(given)
    if found.dtype.kind != "f" or (isinstance(given, _LITERALS) and found.size == 0):
        return
    bits = int(declared.element_type.rpartition("int")[2])
    lowest = 0 if declared.element_type.startswith("u") else -(2 ** (bits - 1))
    scale = np.float32(declared.scale)
    raise TypeError(
        f"found {found.dtype.name} elements, but expected {declared.element_type}, quantised with "
        f"scale {scale!s} and zero point {declared.zero_point}; convert the array x with "
        f"numpy.round(x / {scale!s} {'-' if declared.zero_point < 0 else '+'} "
        f"{abs(declared.zero_point)}).clip({lowest}, {lowest + 2**bits - 1})"
        f".astype({_spelling(declared.element_type)})"
    )


def _tensor(expected: str, given: Any) -> _native.Value:
    if given is None or isinstance(given, Mapping):
        raise TypeError(f"found {type(given).__name__}, but expected an array")
    # Python's own values have no element type to disagree with, so they take the model's.
    is_literal = isinstance(given, _LITERALS) and expected != "unknown"
    array = np.asarray(given, dtype_named(expected) if is_literal else None)
    found = element_type_name(array.dtype)
    if expected not in (found, "unknown"):
        raise TypeError(
            f"found {array.dtype.name} elements, but expected {expected}; "
            f"convert the array with .astype({_spelling(expected)})"
        )
    if found == "string":
        return _native.strings(array.shape, tuple(map(_encode, array.ravel().tolist())))
    return plain_tensor(array)


def _spelling(element_type: str) -> str:
    if element_type == "string":
        return "str"
    scalar = dtype_named(element_type).type
    return f"{scalar.__module__}.{scalar.__name__}"


def _encode(element: object) -> bytes:
    if isinstance(element, bytes):
        return element
    if isinstance(element, list | tuple | np.ndarray):
        raise ValueError("its rows differ in length")
    return str(element).encode(errors="surrogateescape")
