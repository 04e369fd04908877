"""Execution providers, which is what ONNX Runtime calls devices."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from lichen._errors import ArgumentError

Provider: TypeAlias = str | tuple[str, Mapping[Any, Any]]

_CPU = "CPUExecutionProvider"


def get_available_providers() -> list[str]:
    """The providers that a session can use."""
    return [_CPU]


def get_device() -> str:
    """The kind of device that models run on by default."""
    return "CPU"


def choose_providers(
    providers: Sequence[Provider] | None, options: Sequence[Mapping[Any, Any]] | None
) -> list[str]:
    """The providers that a session will use, with a warning for each that it cannot."""
    wanted = [providers] if isinstance(providers, str) else list(providers or [])
    if wanted and options and len(options) != len(wanted):
        raise ArgumentError(
            f"there are {len(wanted)} providers, but {len(options)} provider_options"
        )
    available = get_available_providers()
    for provider in wanted:
        name = provider if isinstance(provider, str) else provider[0]
        if name not in available:
            warnings.warn(
                f"the provider {name!r} is not available, so {_CPU} runs the model", stacklevel=3
            )
    return available
