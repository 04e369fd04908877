"""Includes point one way, down the table of layers in docs/architecture.md."""

import re
from pathlib import Path

import pytest

from .support import ROOT

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
FORMATS = {"onnx", "tflite", "dl4j"}
DEVICES = {"cpu", "opencl"}
# What the table says that a folder does not know, though it lies below.
UNKNOWN = {
    "tiler": DEVICES | FORMATS,
    "runtime": DEVICES,
    "cpu": {"opencl"},
    "filters": FORMATS,
    **dict.fromkeys(FORMATS, DEVICES),
}
# Outside src/os/, only C's own headers and the compilers' may be included.
PORTABLE = re.compile(
    r"(float|inttypes|limits|math|setjmp|std\w+|string|\w+intrin|arm_neon)\.h|(sanitizer|simde)/.*"
)


def read_rows():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    section = page.split("## Layers")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.+?) \|", section, re.MULTILINE)
    return [re.findall(r"`(?:src/)?(\w+)/`", cell) for cell in cells]


FRONT_ENDS, *LAYERS = read_rows()
DEPTHS = {folder: depth for depth, row in enumerate(LAYERS) for folder in row}


def includes_in(folder):
    paths = [path for path in folder.rglob("*") if path.suffix in {".c", ".h", ".inc"}]
    assert paths
    return [
        (path.relative_to(ROOT).as_posix(), name)
        for path in paths
        for name in INCLUDE.findall(path.read_text(encoding="utf-8"))
    ]


def may_include(folder, name):
    other = name.split("/")[0]
    if ".." in name:
        return False
    if other not in DEPTHS:
        return folder == "os" or (ROOT / "include" / name).exists() or PORTABLE.fullmatch(name)
    is_below = DEPTHS[other] > DEPTHS[folder]
    return other == folder or (is_below and other not in UNKNOWN.get(folder, ()))


def test_layers_are_the_folders_of_src():
    assert set(DEPTHS) == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}


@pytest.mark.parametrize("folder", DEPTHS)
def test_layers_include_only_those_below(folder):
    includes = includes_in(ROOT / "src" / folder)
    assert [(path, name) for path, name in includes if not may_include(folder, name)] == []


@pytest.mark.parametrize("folder", FRONT_ENDS)
def test_layers_are_hidden_from_the_front_ends(folder):
    def is_internal(name):
        return ".." in Path(name).parts or (
            (ROOT / "src" / name).exists() and not (ROOT / folder / name).exists()
        )

    assert [(path, name) for path, name in includes_in(ROOT / folder) if is_internal(name)] == []
