"""What a session reports about its model and its runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from lichen._native import _Description

# ONNX's names for element types, where they differ from NumPy's by more than underscores.
_ONNX_NAMES = {
    "float32": "float",
    "float64": "double",
    "float4_e2m1fn": "float4e2m1",
    "float8_e8m0fnu": "float8e8m0",
    "unknown": "undefined",
}

# What ONNX Runtime reports for a model that states no version.
_NO_VERSION = 2**63 - 1


class Declaration(NamedTuple):
    """A lichen_value_info."""

    name: str
    kind: str
    element_type: str
    shape: list[int | str | None] | None
    item: "Declaration | None"
    scale: float = 0.0
    zero_point: int = 0
    alias: str | None = None
    saved_shape: tuple[int, ...] | None = None

    @classmethod
    def from_native(cls, fields: "_Description") -> Self:
        item = fields[4]
        return cls(*fields[:4], cls.from_native(item) if item else None, *fields[5:])

    def onnx_type(self) -> str:
        element = _ONNX_NAMES.get(self.element_type, self.element_type.replace("_", ""))
        item = self.item.onnx_type() if self.item else "undefined"
        match self.kind:
            case "sequence":
                return f"seq({item})"
            case "map":
                return f"map({element},{item})"
            case "optional":
                return f"optional({item})"
            case _:
                return f"tensor({element})"


class NodeArg:
    """An input or an output, as the model declares it."""

    __slots__ = ("_declaration",)

    def __init__(self, declaration: Declaration) -> None:
        self._declaration = declaration

    @property
    def name(self) -> str:
        return self._declaration.name

    @property
    def type(self) -> str:
        """Such as "tensor(float)" or "seq(map(string,tensor(float)))"."""
        return self._declaration.onnx_type()

    @property
    def shape(self) -> list[int | str | None]:
        """A number, a name or None for each dimension; empty if the rank is unknown."""
        declaration = self._declaration
        if declaration.kind == "optional" and declaration.item:
            declaration = declaration.item
        return list(declaration.shape or [])

    @property
    def scale(self) -> float:
        """Quantised elements stand for (element - zero_point) * scale. For others, both are 0."""
        return self._declaration.scale

    @property
    def zero_point(self) -> int:
        return self._declaration.zero_point

    @property
    def alias(self) -> str | None:
        """Another name that it answers to: the tensor's own, where a signature renames it."""
        return self._declaration.alias

    @property
    def saved_shape(self) -> list[int] | None:
        """The sizes that a TensorFlow Lite model was saved with, even where `shape` has None."""
        saved = self._declaration.saved_shape
        return None if saved is None else list(saved)

    def __repr__(self) -> str:
        fields = f"name={self.name!r}, type={self.type!r}, shape={self.shape!r}"
        if self.scale:
            fields += f", scale={self.scale!r}, zero_point={self.zero_point}"
        return f"NodeArg({fields})"


@dataclass(frozen=True, kw_only=True)
class ModelMetadata:
    """What the model says about itself."""

    producer_name: str
    graph_name: str
    graph_description: str
    domain: str
    description: str
    version: int
    custom_metadata_map: dict[str, str]

    format: str
    """One of "onnx", "tflite" and "dl4j"."""

    format_metadata_map: dict[str, str]
    """The fields that the format defines, such as "opset" or "normalizer"."""


def read_metadata(file_format: str, entries: list[tuple[str, str, bool]]) -> ModelMetadata:
    fields = {key: value for key, value, is_custom in entries if not is_custom}
    return ModelMetadata(
        producer_name=fields.get("producer_name", ""),
        graph_name=fields.get("graph_name", ""),
        graph_description=fields.get("graph_description", ""),
        domain=fields.get("domain", ""),
        description=fields.get("description", ""),
        version=int(fields.get("model_version", _NO_VERSION)),
        custom_metadata_map={key: value for key, value, is_custom in entries if is_custom},
        format=file_format,
        format_metadata_map=fields,
    )


@dataclass(frozen=True)
class Step:
    """One kernel's part in a profiled run. Times and operations are totals over its calls."""

    name: str
    kernel: str
    device: str
    detail: str
    calls: int
    seconds: float
    flops: float

    reason: str | None = None
    """Why it stays on the CPU, where the session has another device."""
