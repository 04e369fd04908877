"""NumPy's types for the library's element types."""

import importlib
from typing import Any

import numpy as np

from lichen._errors import UnsupportedError

_NUMPY_TYPES = frozenset(
    [
        "bool",
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
        *(f"float{bits}" for bits in (16, 32, 64)),
        *(f"complex{bits}" for bits in (64, 128)),
    ]
)


def dtype_named(name: str) -> np.dtype[Any]:
    if name == "string":
        return np.dtype(object)
    if name in _NUMPY_TYPES:
        return np.dtype(name)
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError) as error:
        raise UnsupportedError(
            f"NumPy has no {name} type; add it with `pip install --upgrade ml_dtypes`"
        ) from error
    return dtype
