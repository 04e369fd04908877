"""OrtValue and IOBinding: ONNX Runtime's way to pass tensors that stay where they are.

Here each is an array in the host's memory.
"""

import ctypes
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lichen._descriptions import Declaration
from lichen._errors import ArgumentError, InputError
from lichen._inputs import element_type_name

if TYPE_CHECKING:
    from lichen._options import RunOptions
    from lichen._runner import Runner


class OrtValue:
    """A tensor, which shares the memory of the array that it was made from."""

    __slots__ = ("_array",)

    def __init__(self, array: NDArray[Any]) -> None:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"an OrtValue holds an array, not a {type(array).__name__}")
        self._array = np.asarray(array, order="C")

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: NDArray[Any], device_type: str = "cpu", device_id: int = 0
    ) -> Self:
        _require_host(device_type)
        return cls(numpy_obj)

    @classmethod
    def ortvalue_from_shape_and_type(
        cls,
        shape: Sequence[int],
        element_type: DTypeLike,
        device_type: str = "cpu",
        device_id: int = 0,
    ) -> Self:
        _require_host(device_type)
        return cls(np.zeros(shape, element_type))

    def numpy(self) -> NDArray[Any]:
        return self._array

    def shape(self) -> list[int]:
        return list(self._array.shape)

    def data_type(self) -> str:
        """Such as "tensor(float)"."""
        element_type = element_type_name(self._array.dtype)
        return Declaration("", "tensor", element_type, None, None).onnx_type()

    def data_ptr(self) -> int:
        return self._array.ctypes.data

    def device_name(self) -> str:
        return "cpu"

    def is_tensor(self) -> bool:
        return True

    def has_value(self) -> bool:
        return True

    def update_inplace(self, data: NDArray[Any]) -> None:
        """Overwrites the elements with those of an array of the same type and shape."""
        _copy_into(self._array, data, "the OrtValue")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)


class IOBinding:
    """The inputs of a run, and where its outputs go."""

    def __init__(self, session: "Runner") -> None:
        self._inputs: dict[str, NDArray[Any]] = {}
        self._targets: dict[str, OrtValue | None] = {}  # With None, the run allocates it.
        self._results: list[OrtValue] = []

    def bind_cpu_input(self, name: str, arr_on_cpu: NDArray[Any]) -> None:
        self._inputs[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self._inputs[name] = ortvalue.numpy()

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: DTypeLike,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        """Binds memory that the caller keeps alive."""
        _require_host(device_type)
        self._inputs[name] = _array_at(buffer_ptr, element_type, shape)

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._targets[name] = ortvalue

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: DTypeLike | None = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Asks for an output and, with `buffer_ptr`, says where to put it."""
        _require_host(device_type)
        if buffer_ptr is None:
            self._targets[name] = None
        elif element_type is None or shape is None:
            raise ArgumentError(f"output {name!r} has a buffer_ptr, but no element_type or shape")
        else:
            self._targets[name] = OrtValue(_array_at(buffer_ptr, element_type, shape))

    def get_outputs(self) -> list[OrtValue]:
        """The last run's outputs, in the order that they were bound."""
        return list(self._results)

    def copy_outputs_to_cpu(self) -> list[NDArray[Any]]:
        return [result.numpy().copy() for result in self._results]

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._targets.clear()
        self._results = []

    def synchronize_inputs(self) -> None:
        """Does nothing, since no copy is ever under way."""

    def synchronize_outputs(self) -> None:
        """Does nothing, since a run has ended when it returns."""

    def _run(self, runner: "Runner", run_options: "RunOptions | None") -> None:
        if not self._targets:
            raise InputError("no output is bound; call bind_output first")
        arrays = runner.run(self._targets, self._inputs, run_options)
        results = []
        for (name, target), array in zip(self._targets.items(), arrays, strict=True):
            if target is not None:
                _copy_into(target.numpy(), array, f"the buffer for output {name!r}")
            results.append(target or OrtValue(array))
        self._results = results


def _require_host(device_type: str) -> None:
    if device_type != "cpu":
        raise ArgumentError(f"the device_type is {device_type!r}; lichen binds only 'cpu' memory")


def _array_at(address: int, element_type: DTypeLike, shape: Sequence[int]) -> NDArray[Any]:
    dtype = np.dtype(element_type)
    size = math.prod(shape) * dtype.itemsize
    if address == 0 and size > 0:
        raise ArgumentError("the buffer_ptr is null")
    memory = (ctypes.c_char * size).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).reshape(shape)


def _copy_into(target: NDArray[Any], source: NDArray[Any], what: str) -> None:
    if (target.dtype, target.shape) != (source.dtype, source.shape):
        raise InputError(
            f"{what} is {target.dtype} {list(target.shape)}, "
            f"but is given {source.dtype} {list(source.shape)}"
        )
    target[...] = source
