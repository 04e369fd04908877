"""The library at LICHEN_LIBRARY needs only the C runtime, and exports exactly the public API."""

import os
import re
from pathlib import Path

import pytest

from ..support import ROOT, output_of

INCLUDE = ROOT / "include"
C_RUNTIME = re.compile(r"lib(c|m|pthread|rt|dl)\.so\.\d|ld-linux.*|KERNEL32\.dll|msvcrt\.dll")


@pytest.fixture
def library():
    return Path(os.environ["LICHEN_LIBRARY"])


def dll_headers(library):
    return output_of("x86_64-w64-mingw32-objdump", "--private-headers", library)


def dependencies(library):
    if library.suffix == ".dll":
        return re.findall(r"DLL Name: (\S+)", dll_headers(library))
    return re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", library))


def exports(library):
    if library.suffix == ".dll":
        table = dll_headers(library).split("[Ordinal/Name Pointer] Table")[-1].split("\n\n")[0]
        return set(re.findall(r"^\t\[ *\d+\].* (\S+)$", table, re.MULTILINE))
    symbols = output_of("nm", "--dynamic", "--defined-only", "--extern-only", library)
    return {line.split()[-1] for line in symbols.splitlines()}


def test_needs_only_the_c_runtime(library):
    needed = dependencies(library)
    assert needed
    assert [name for name in needed if not C_RUNTIME.fullmatch(name)] == []


def test_exports_what_the_headers_declare_and_nothing_else(library):
    headers = "".join(header.read_text() for header in INCLUDE.glob("*.h"))
    declared = set(re.findall(r"^LICHEN_API[^(]*\b(lichen_\w+)\(", headers, re.MULTILINE))
    assert declared
    assert exports(library) == declared


def test_asks_for_no_executable_stack(library):
    if library.suffix == ".dll":
        assert "NX_COMPAT" in dll_headers(library)
    else:
        segments = output_of("readelf", "--segments", "--wide", library)
        assert re.search(r"GNU_STACK( +0x\w+){5} RW +0", segments)
