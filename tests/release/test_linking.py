"""Programs outside the tree link the releases in each way that docs/platforms.md describes."""

import os
import shlex
import subprocess

import pytest

from ..support import output_of
from .programs import CONSUMERS, EXAMPLES, assert_reads_seven, build


def build_with_package(folder, tree, library, *options):
    settings = [f"-DCMAKE_PREFIX_PATH={tree}", f"-DEXAMPLES={EXAMPLES}", f"-DLIBRARY={library}"]
    build(CONSUMERS / "package", folder, *settings, *options)


@pytest.mark.parametrize(
    ("library", "options"),
    [
        ("lichen::lichen", ["-DCMAKE_BUILD_TYPE=Release"]),
        ("lichen::lichen", ["-DCMAKE_BUILD_TYPE=Debug"]),
        ("lichen::static", ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_MAP_IMPORTED_CONFIG_DEBUG=Debug"]),
    ],
)
def test_cmake_package(unpack, tmp_path, library, options):
    build_with_package(tmp_path, unpack("linux-x86_64"), library, *options)
    assert_reads_seven(tmp_path / "classify")
    is_shared = "liblichen" in output_of("readelf", "--dynamic", tmp_path / "classify")
    assert is_shared == (library == "lichen::lichen")


@pytest.mark.parametrize("package", ["lichen", "lichen-static"])
def test_pkg_config(unpack, tmp_path, package):
    folder = unpack("linux-x86_64") / "lib"
    environment = {**os.environ, "PKG_CONFIG_PATH": str(folder / "pkgconfig")}
    flags = shlex.split(output_of("pkg-config", "--cflags", "--libs", package, env=environment))
    output_of("gcc", EXAMPLES / "classify.c", *flags, "-o", tmp_path / "classify")
    search = {"LD_LIBRARY_PATH": str(folder)} if package == "lichen" else {}
    assert_reads_seven(tmp_path / "classify", env=search)


def test_command_finds_its_library(unpack):
    report = output_of(unpack("linux-x86_64") / "bin/lichen", "--version", env={})
    assert "pictures: PNG, JPEG, EXIF rotation\nimages: TIFF" in report


@pytest.fixture
def windows(unpack, monkeypatch):
    tree = unpack("windows-x64")
    monkeypatch.setenv("WINEPATH", str(tree / "bin"))
    return tree


@pytest.mark.parametrize("library", ["lichen::lichen", "lichen::static"])
def test_mingw(windows, tmp_path, library):
    options = [
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-win32",
        "-DCMAKE_BUILD_TYPE=Debug",
    ]
    build_with_package(tmp_path, windows, library, *options)
    assert_reads_seven("wine", tmp_path / "classify.exe")


@pytest.mark.parametrize(("compiling", "linking"), [("/Od", "/debug"), ("/O2", "/opt:ref,icf")])
def test_microsoft_style_tools(windows, tmp_path, compiling, linking):
    (tmp_path / "kernel32.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nExitProcess\n")
    compiler = ["clang-15", "--driver-mode=cl", "/c", "/W4", "/WX", "/GS-", "/Zl", compiling]
    linker = ["lld-link-15", "/entry:start", "/subsystem:console", "/nodefaultlib", linking]
    for command in (
        ["llvm-dlltool-15", "-m", "i386:x86-64", "-d", "kernel32.def", "-l", "kernel32.lib"],
        [*compiler, f"/I{windows}/include", "--", CONSUMERS / "windows_msvc.c"],
        [*linker, "windows_msvc.obj", "kernel32.lib", f"/libpath:{windows}/lib", "lichen.lib"],
    ):
        output_of(*command, cwd=tmp_path)
    done = subprocess.run(
        ["wine", tmp_path / "windows_msvc.exe"], cwd=EXAMPLES / "digits", check=False
    )
    assert done.returncode == 7
