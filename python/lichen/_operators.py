"""Custom operators, written as Python functions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lichen import _native
from lichen._inputs import element_type_name, tensor_from

Fields: TypeAlias = tuple[str, int, int, list[tuple[str, NDArray[Any]]]]

# As models store single numbers and strings. Python's own do not widen an array that they meet.
_PLAIN_TYPES = (np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64), np.dtype(object))


@dataclass(frozen=True, slots=True)
class Node:
    """One use of a custom operator in a model."""

    name: str
    version: int
    """In ONNX, the opset of the operator's domain."""

    output_count: int
    attributes: Mapping[str, Any]
    """A single value is a float, int or str. Lists and tensors are arrays."""


@dataclass(frozen=True, slots=True, init=False)
class TensorType:
    """What a shape function knows of an input, and says of an output."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    def __init__(self, dtype: DTypeLike, shape: tuple[int, ...]) -> None:
        object.__setattr__(self, "dtype", np.dtype(dtype))
        object.__setattr__(self, "shape", tuple(shape))


@dataclass(frozen=True)
class Operator:
    """Stands between the extension and the caller's functions."""

    domain: str
    name: str
    kernel: Callable[..., Any]
    shape: Callable[..., Any] | None
    count_parameters: Callable[[Node], int] | None

    def count(self, fields: Fields) -> int:
        assert self.count_parameters is not None
        with self._calling(fields) as node:
            return index(self.count_parameters(node))

    def declare(
        self, fields: Fields, inputs: list[tuple[np.dtype[Any], tuple[int, ...]] | None]
    ) -> list[tuple[str, tuple[int, ...]] | None]:
        assert self.shape is not None
        types = [None if given is None else TensorType(*given) for given in inputs]
        return self._call(self.shape, fields, types, _spell_type)

    def compute(
        self, fields: Fields, inputs: list[NDArray[Any] | None]
    ) -> list[_native.Value | None]:
        return self._call(self.kernel, fields, inputs, tensor_from)

    def _call(
        self,
        function: Callable[..., Any],
        fields: Fields,
        inputs: list[Any],
        convert: Callable[[Any], Any],
    ) -> list[Any]:
        with self._calling(fields) as node:
            returned = function(node, *inputs)
            if returned is None:
                raise TypeError("a custom operator's function returned None, not its outputs")
            outputs = returned if isinstance(returned, tuple | list) else [returned]
            return [None if output is None else convert(output) for output in outputs]

    @contextmanager
    def _calling(self, fields: Fields) -> Iterator[Node]:
        name, version, output_count, attributes = fields
        try:
            yield Node(
                name, version, output_count, {key: _plain(value) for key, value in attributes}
            )
        except Exception as error:
            error.add_note(f"in the custom operator {self.name}, at node {name!r}")
            raise


def _plain(attribute: NDArray[Any]) -> Any:
    return (
        attribute.item() if attribute.ndim == 0 and attribute.dtype in _PLAIN_TYPES else attribute
    )


def _spell_type(declared: object) -> tuple[str, tuple[int, ...]]:
    if not isinstance(declared, TensorType):
        raise TypeError(f"a shape function returned {declared!r}; expected a lichen.TensorType")
    return element_type_name(declared.dtype), declared.shape
