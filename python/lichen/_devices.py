"""The devices that a model can run on."""

from dataclasses import dataclass

from lichen import _native


@dataclass(frozen=True, kw_only=True)
class Device:
    """What does not apply to a device is empty, or 0."""

    name: str
    """As `SessionOptions.device` takes it: "cpu" or "opencl:N"."""

    kind: str
    """One of "discrete-gpu", "integrated-gpu", "cpu", "accelerator" and "software"."""

    product: str
    vendor: str
    driver: str
    version: str
    instruction_set: str
    threads: int
    has_double: bool
    has_half: bool
    compute_units: int
    megahertz: int
    memory_bytes: int
    largest_allocation: int
    local_bytes: int
    largest_group: int


def devices() -> list[Device]:
    """The CPU, and then the OpenCL devices from the best down.

    It starts their drivers, which a child that is forked afterwards cannot use.
    """
    return [Device(**fields) for fields in _native.devices()]
