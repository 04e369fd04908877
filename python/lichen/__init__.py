"""Runs trained models anywhere, through the interface of ONNX Runtime's Python package."""

from importlib import import_module
from types import ModuleType

from lichen import _native
from lichen._binding import IOBinding, OrtValue
from lichen._descriptions import ModelMetadata, NodeArg, Step
from lichen._devices import Device, devices
from lichen._errors import (
    ArgumentError,
    CancelledError,
    DeviceError,
    DeviceWarning,
    Error,
    FileError,
    FormatError,
    ImageWarning,
    InputError,
    LimitError,
    ModelNotFoundError,
    ModelWarning,
    OutOfMemoryError,
    UnsupportedError,
)
from lichen._native import instruction_set
from lichen._operators import Node, TensorType
from lichen._options import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
)
from lichen._pictures import picture_to_tensor
from lichen._process import (
    disable_telemetry_events,
    enable_telemetry_events,
    get_version_string,
    preload_dlls,
    set_default_logger_severity,
    set_default_logger_verbosity,
    set_seed,
)
from lichen._providers import get_all_providers, get_available_providers, get_device
from lichen._runner import SignatureRunner
from lichen._session import InferenceSession

__version__ = _native.VERSION

__all__ = [
    "ArgumentError",
    "CancelledError",
    "Device",
    "DeviceError",
    "DeviceWarning",
    "Error",
    "ExecutionMode",
    "ExecutionOrder",
    "FileError",
    "FormatError",
    "GraphOptimizationLevel",
    "IOBinding",
    "ImageWarning",
    "InferenceSession",
    "InputError",
    "LimitError",
    "ModelMetadata",
    "ModelNotFoundError",
    "ModelWarning",
    "Node",
    "NodeArg",
    "OrtValue",
    "OutOfMemoryError",
    "RunOptions",
    "SessionOptions",
    "SignatureRunner",
    "Step",
    "TensorType",
    "UnsupportedError",
    "devices",
    "disable_telemetry_events",
    "enable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_device",
    "get_version_string",
    "instruction_set",
    "picture_to_tensor",
    "preload_dlls",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
    "set_seed",
]

# Tracebacks and pickles then hold the public names, which outlast the private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__


def __getattr__(name: str) -> ModuleType:
    """Imports a subpackage when it is first used, so that running a model does not wait for it."""
    if name not in ("capi", "image"):
        raise AttributeError(f"module 'lichen' has no attribute {name!r}")
    return import_module(f"lichen.{name}")
