"""ONNX Runtime's functions for the whole process."""

from lichen import _native
from lichen._errors import ArgumentError

_SEVERITY_WARNING = 2
_SEVERITY_FATAL = 4


class Defaults:
    """What a session takes where its options leave the choice open."""

    severity = _SEVERITY_WARNING
    seed = 0


def shows_warnings(severity: int) -> bool:
    return (Defaults.severity if severity < 0 else severity) <= _SEVERITY_WARNING


def set_default_logger_severity(severity: int) -> None:
    """3 or 4 silences the warnings about a model, unless its options set a level of their own."""
    if not 0 <= severity <= _SEVERITY_FATAL:
        raise ArgumentError(f"the severity is {severity}; expected 0 to {_SEVERITY_FATAL}")
    Defaults.severity = severity


def set_seed(seed: int) -> None:
    """The seed of the sessions that are opened from now on without one of their own."""
    # ONNX Runtime takes 0 as a seed like any other, while to lichen it means none.
    Defaults.seed = seed or -(2**63)


def get_version_string() -> str:
    """The version of lichen."""
    return _native.VERSION


def set_default_logger_verbosity(level: int) -> None:
    """Does nothing, since lichen keeps no log."""


def disable_telemetry_events() -> None:
    """Does nothing, since lichen sends none."""


def enable_telemetry_events() -> None:
    """Does nothing, since lichen sends none."""


def preload_dlls(
    cuda: bool = True, cudnn: bool = True, msvc: bool = True, directory: str | None = None
) -> None:
    """Does nothing, since lichen needs none of them."""
