"""What was built and installed."""

import sys
from importlib import metadata
from pathlib import Path
from subprocess import check_output

import lichen
import pytest


def test_the_wheel_is_abi3():
    assert "Tag: cp311-abi3-" in metadata.distribution("lichen").read_text("WHEEL")


def test_the_version_is_the_librarys():
    assert metadata.version("lichen") == lichen.__version__


def test_numpy_is_the_only_dependency():
    assert metadata.requires("lichen") == ["numpy>=1.23"]


def test_the_types_are_installed():
    folder = Path(lichen.__file__).parent
    assert (folder / "py.typed").exists()
    assert (folder / "_native.pyi").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads an ELF file")
def test_the_extension_exports_only_its_init_function():
    extension = Path(lichen.__file__).with_name("_native.abi3.so")
    command = ["nm", "--dynamic", "--defined-only", "--format=posix", extension]
    symbols = [line.split()[0] for line in check_output(command, text=True).splitlines()]
    assert symbols == ["PyInit__native"]
