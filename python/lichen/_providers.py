"""Execution providers, which is what ONNX Runtime calls devices."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from lichen._devices import devices
from lichen._errors import ArgumentError

Provider: TypeAlias = str | tuple[str, Mapping[Any, Any]]

_CPU = "CPUExecutionProvider"
_OPENCL = "OpenCLExecutionProvider"
_GPU_KINDS = {"discrete-gpu", "integrated-gpu"}


class DeviceRequest(NamedTuple):
    name: str
    falls_back: bool = False


def get_available_providers() -> list[str]:
    """The providers that work here, the fastest first. It loads OpenCL to find out."""
    kinds = {device.kind for device in devices()[1:]}
    if not kinds:
        return [_CPU]
    return [_OPENCL, _CPU] if kinds & _GPU_KINDS else [_CPU, _OPENCL]


def get_all_providers() -> list[str]:
    """The providers that lichen has, whether or not they work here."""
    return [_OPENCL, _CPU]


def get_device() -> str:
    """The kind of device that models run on by default."""
    return "CPU"


def request_for(
    providers: Sequence[Provider] | None, options: Sequence[Mapping[Any, Any]] | None
) -> DeviceRequest:
    """The first provider that lichen has decides. Each that it lacks gives a warning."""
    wanted = [providers] if isinstance(providers, str) else list(providers or [])
    if wanted and options and len(options) != len(wanted):
        raise ArgumentError(
            f"there are {len(wanted)} providers, but {len(options)} provider_options"
        )
    known: dict[str, Mapping[Any, Any]] = {}
    for index, provider in enumerate(wanted):
        name, settings = (provider, {}) if isinstance(provider, str) else provider
        if name in (_CPU, _OPENCL):
            known.setdefault(name, options[index] if options else settings)
        else:
            message = f"the provider {name!r} is left out; lichen has {_OPENCL} and {_CPU}"
            warnings.warn(message, stacklevel=3)
    if next(iter(known), _CPU) == _CPU:
        return DeviceRequest("cpu")
    return DeviceRequest(_opencl_name(known[_OPENCL]), falls_back=_CPU in known)


def providers_of(device: str) -> dict[str, dict[str, str]]:
    """The providers of a session on that device, with their options."""
    if device == "cpu":
        return {_CPU: {}}
    return {_OPENCL: {"device_id": device.removeprefix("opencl:")}, _CPU: {}}


def _opencl_name(settings: Mapping[Any, Any]) -> str:
    for key in settings:
        if key != "device_id":
            raise ArgumentError(f"{_OPENCL} has no option {key!r}; expected 'device_id'")
    if not settings:
        return "opencl"
    number = str(settings["device_id"])
    if not (number.isascii() and number.isdigit()):
        raise ArgumentError(f"device_id is {settings['device_id']!r}; expected a number from 0")
    return f"opencl:{number}"
