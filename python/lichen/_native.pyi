"""The extension module: lichen.h, with types and kinds spelt as names such as "float32"."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, final

from numpy.typing import NDArray

VERSION: str

# The fields of a Declaration.
_Description: TypeAlias = tuple[
    str,
    str,
    str,
    list[int | str | None] | None,
    _Description | None,
    float,
    int,
    str | None,
    tuple[int, ...] | None,
]

# A name, the inputs and the outputs.
_Name = TypeVar("_Name")
_Signature: TypeAlias = tuple[_Name, list[_Description], list[_Description]]

@final
class Value:
    """An input, which keeps alive the arrays that it borrows."""

@final
class Memory:
    """The base of an array whose elements the library allocated."""

@final
class Model:
    def __new__(
        cls,
        source: bytes,
        is_path: bool,
        threads: int,
        rewrites: bool,
        map_files: bool,
        winograd: bool,
        seed: int,
        normalize: bool,
        stream: bool,
        dl4j_version: str | None,
        device: str,
        falls_back: bool,
        memory_limit: int,
        inflation_limit: int,
        expansion_limit: int,
        operators: tuple[tuple[str, str, bool, bool, object], ...],
    ) -> Model:
        """An operator is a domain, a name, whether it has a shape function, and an Operator."""

    def format(self) -> str: ...
    def inputs(self) -> list[_Description]: ...
    def default_inputs(self) -> list[_Description]: ...
    def outputs(self) -> list[_Description]: ...
    def signatures(self) -> list[_Signature[str]]: ...
    def variable_count(self) -> int: ...
    def metadata(self) -> list[tuple[str, str, bool]]: ...
    def warnings(self) -> list[str]: ...
    def held_bytes(self) -> int: ...

@final
class Session:
    """For one thread at a time, apart from `stop`. No other thread may change a feed."""

    def __new__(cls, model: Model) -> Session: ...
    def select(
        self,
        signature: str | None,
        outputs: tuple[str, ...],
        convert: Callable[[str, Any], Value],
        /,
    ) -> None:
        """Must succeed before a run. `convert` is given each input that is not a plain array."""

    def run(self, feed: dict[str, Any], /) -> list[Any]: ...
    def profile(
        self, feed: dict[str, Any], /
    ) -> list[tuple[str, str, str, str, int, float, float, str | None]]: ...
    def device(self) -> tuple[str, str | None]:
        """Its name, and the note."""

    def obey(self, master: object, /) -> None:
        """Says who may stop the session from now on, and undoes any earlier stop."""

    def stop(self, master: object, /) -> None:
        """Cancels the run in progress and every later one, if `master` is still the one obeyed."""

    def reset_state(self) -> None: ...
    def held_bytes(self) -> int: ...

# A type, (slices, height, width, bands), the no-data value, and the pixels: an array of that shape
# whose rows are contiguous, or a function that takes a corner and an array to fill or to store.
_Shape: TypeAlias = tuple[int, int, int, int]
_Corner: TypeAlias = tuple[int, int, int]
_Image: TypeAlias = tuple[
    str, _Shape, float | None, NDArray[Any] | Callable[[_Corner, NDArray[Any]], None]
]
_Lent: TypeAlias = tuple[_Corner, NDArray[Any]]

@final
class Chain:
    """For one thread at a time. The arrays that it lends a function end with that call."""

    def __new__(cls, threads: int, device: str, /) -> Chain: ...
    def add_filter(self, name: str, /) -> None: ...
    def add_model(self, model: Model, /) -> None: ...
    def add_function(
        self, compute: Callable[[_Lent, _Lent], None], halo: int, element_type: str, bands: int, /
    ) -> None: ...
    def set_text(self, name: str, text: str, /) -> None:
        """This and the next are for the latest stage."""

    def set_value(self, name: str, role: str, value: Value, /) -> None:
        """The role is "numbers", which are float64, or "tensor" or "parameter"."""

    def set_option(self, option: int, value: int, /) -> None: ...
    def plan(self, image: _Image, /) -> tuple[str, _Shape, float | None]: ...
    def run(
        self, image: _Image, output: _Image, progress: Callable[[float], object] | None, /
    ) -> None: ...
    def report(self) -> tuple[tuple[_Corner, int, int, int, bool, str], list[str]]:
        """The fields of a Tiling, and the warnings."""

_Result = TypeVar("_Result")

@final
class Turn:
    """Lets threads in one at a time, in the order that they came."""

    def call(self, work: Callable[..., _Result], /, *arguments: object) -> _Result:
        """Waits for the turn, and holds it for one call with up to three arguments."""

    def hold(self) -> bool:
        """Takes the turn until `release`, unless this thread has it already."""

    def release(self) -> None: ...
    def forget_line(self) -> None:
        """For a forked child, which lacks the threads that were waiting."""

def instruction_set() -> str:
    """The instruction set that models opened now would use, such as "avx2"."""

def devices() -> list[dict[str, Any]]:
    """The fields of each lichen_device_info, by name."""

def tensor(element_type: str, array: NDArray[Any], /) -> Value:
    """Borrows an array that is contiguous, aligned and in the machine's byte order."""

def strings(shape: tuple[int, ...], elements: tuple[bytes, ...], /) -> Value:
    """Copies the elements, which must be as many as the shape holds."""

def container(kind: str, items: tuple[Value, ...], /) -> Value: ...
def picture_to_tensor(
    pixels: Value,
    channels: int,
    input: tuple[str, str, str, tuple[int, ...] | None, float, int] | None,
    preset: str | None,
    /,
    **recipe: object,
) -> NDArray[Any]:
    """Takes pixels of shape (height, width, channels), and fields of lichen_picture_recipe."""
