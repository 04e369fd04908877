"""What each archive holds, and what its binaries ask of their system."""

import re

import pytest

from ..support import ROOT, output_of
from .programs import needed

LINUX = ["linux-x86_64", "linux-aarch64"]
ANDROID = ["android-arm64", "android-x86_64"]
TARGETS = [*LINUX, *ANDROID, "windows-x64", "macos-universal"]
DROP_INS = {"tflite": "tensorflowlite_c", "onnxruntime": "onnxruntime"}
LIBRARIES = ["lichen"] + [
    name for part, name in DROP_INS.items() if (ROOT / "compat" / part).exists()
]


def libraries(tree, target):
    patterns = {"windows-x64": "bin/{}.dll", "macos-universal": "lib/lib{}.dylib"}
    return [tree / patterns.get(target, "lib/lib{}.so").format(name) for name in LIBRARIES]


def public_functions():
    headers = "".join(header.read_text() for header in (ROOT / "include").glob("*.h"))
    return set(re.findall(r"^LICHEN_API[^(]*\b(lichen_\w+)\(", headers, re.MULTILINE))


def test_checksums_cover_every_file(releases):
    report = output_of("sha256sum", "--check", "SHA256SUMS", cwd=releases)
    files = {str(path.relative_to(releases)) for path in releases.rglob("*") if path.is_file()}
    assert {line.removesuffix(": OK") for line in report.splitlines()} == files - {"SHA256SUMS"}


@pytest.mark.parametrize("target", TARGETS)
def test_is_complete_and_names_no_build_folder(unpack, target):
    tree = unpack(target)
    wanted = ["lib/liblichen_static.a", "share/doc/lichen/LICENSE"]
    wanted += [f"include/{header.name}" for header in (ROOT / "include").glob("lichen*")]
    files = [*libraries(tree, target), *(tree / name for name in wanted)]
    assert [file for file in files if not file.is_file()] == []
    descriptions = [
        tree / "lib/cmake/lichen/lichen-targets.cmake",
        tree / "lib/pkgconfig/lichen.pc",
    ]
    assert not any(str(ROOT) in description.read_text() for description in descriptions)


@pytest.mark.parametrize(("target", "newest"), [("linux-x86_64", 12), ("linux-aarch64", 35)])
def test_linux_needs_only_glibc(unpack, target, newest):
    tree = unpack(target)
    for binary in [*libraries(tree, target), tree / "bin/lichen"]:
        allowed = r"lib(c|m|pthread|rt|dl)\.so\.\d|ld-linux.*|liblichen\.so"
        assert [name for name in needed(binary) if not re.fullmatch(allowed, name)] == []
        versions = re.findall(r"GLIBC_2\.(\d+)", output_of("readelf", "--version-info", binary))
        assert max(map(int, versions)) <= newest


@pytest.mark.parametrize("target", LINUX + ANDROID)
def test_no_stack_is_executable(unpack, target):
    tree = unpack(target)
    for binary in [*libraries(tree, target), *tree.glob("bin/*")]:
        segments = output_of("readelf", "--segments", "--wide", binary)
        assert re.search(r"GNU_STACK( +0x\w+){5} RW +0", segments)


@pytest.mark.parametrize(("target", "machine"), [(ANDROID[0], "AArch64"), (ANDROID[1], "X86-64")])
def test_android_needs_only_bionic_and_allows_large_pages(unpack, target, machine):
    for library in libraries(unpack(target), target):
        headers = output_of("readelf", "--headers", "--dynamic", "--wide", library)
        assert machine in headers
        assert f"soname: [{library.name}]" in headers
        assert "TEXTREL" not in headers
        assert set(re.findall(r"^  LOAD .* (0x\w+)$", headers, re.MULTILINE)) == {"0x4000"}
        assert {"libc.so"} <= needed(library) <= {"libc.so", "libm.so", "libdl.so"}


@pytest.mark.parametrize("target", ANDROID)
def test_android_exports_the_public_functions(unpack, target):
    library = unpack(target) / "lib/liblichen.so"
    symbols = output_of("llvm-nm-15", "--dynamic", "--defined-only", "-j", library)
    assert set(symbols.split()) == public_functions()


@pytest.mark.parametrize("architecture", ["arm64", "x86_64"])
def test_macos_needs_only_libsystem(unpack, architecture):
    tree = unpack("macos-universal")
    for library in libraries(tree, "macos-universal"):
        used = output_of("llvm-objdump-15", "-m", "--dylibs-used", "--arch", architecture, library)
        names = re.findall(r"^\t(\S+)", used, re.MULTILINE)
        assert names == [f"@rpath/{library.name}", "/usr/lib/libSystem.B.dylib"]
    trie = output_of(
        "llvm-objdump-15",
        "-m",
        "--exports-trie",
        "--arch",
        architecture,
        tree / "lib/liblichen.dylib",
    )
    exports = set(re.findall(r"^0x\w+ +_(\w+)", trie, re.MULTILINE))
    assert exports - {"_mh_dylib_header", "__dso_handle"} == public_functions()
    for file in ["bin/lichen", "lib/liblichen_static.a"]:
        assert architecture in output_of("llvm-lipo-15", "-archs", tree / file).split()


def test_windows_imports_only_the_system(unpack):
    tree = unpack("windows-x64")

    def imports(binary):
        return set(
            re.findall(r"Name: (\S+)", output_of("llvm-readobj-15", "--coff-imports", binary))
        )

    for library in libraries(tree, "windows-x64"):
        assert imports(library) == {"KERNEL32.dll", "msvcrt.dll"}
        assert (tree / f"lib/{library.stem}.lib").is_file()
    system = {"KERNEL32.dll", "msvcrt.dll", "SHELL32.dll", "USER32.dll"}
    assert imports(tree / "bin/lichen.exe") - system == {"lichen.dll"}
    exports = (tree / "lib/lichen.def").read_text().split("EXPORTS")[1]
    assert set(exports.split()) == public_functions()
