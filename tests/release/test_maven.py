"""The Maven repository: what it holds, and an outside project that is built from it."""

import hashlib
import re
import shutil
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from ..support import ROOT, output_of
from .programs import CONSUMERS, EXAMPLES, needed

VERSION = re.search(r'LICHEN_VERSION "(.+)"', (ROOT / "include" / "lichen.h").read_text())[1]
JAVA_8 = 52
LIBRARIES = {
    "linux-x86_64": "liblichen_jni.so",
    "linux-aarch64": "liblichen_jni.so",
    "windows-x86_64": "lichen_jni.dll",
    "macos-x86_64": "liblichen_jni.dylib",
    "macos-aarch64": "liblichen_jni.dylib",
}


def modules():
    """Each module's artifact, from the sources."""
    for module in ElementTree.parse(ROOT / "java" / "pom.xml").findall("{*}modules/{*}module"):
        pom = ElementTree.parse(ROOT / "java" / module.text / "pom.xml")
        yield pom.findtext("{*}artifactId")


def exports(library):
    return output_of("llvm-nm-15", "--dynamic", "--defined-only", "-j", library).split()


@pytest.fixture(scope="module")
def artifact(releases):
    def path_of(name, ending=".jar"):
        return releases / "maven" / "dev" / "lichen" / name / VERSION / f"{name}-{VERSION}{ending}"

    return path_of


@pytest.fixture(scope="module")
def natives(artifact, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jar")
    zipfile.ZipFile(artifact("lichen")).extractall(folder)
    found = (folder / "lichen-natives" / VERSION).glob("*/*")
    return {library.parent.name: library for library in found}


@pytest.mark.parametrize("name", list(modules()))
def test_module_has_java_8_classes_sources_and_javadoc(artifact, tmp_path, name):
    if name == "lichen-android":
        archive = zipfile.ZipFile(artifact(name, ".aar"))
        classes = zipfile.ZipFile(archive.extract("classes.jar", tmp_path))
    else:
        classes = zipfile.ZipFile(artifact(name))
    own = [entry for entry in classes.namelist() if re.fullmatch(r"dev/lichen/.*\.class", entry)]
    assert {int.from_bytes(classes.read(entry)[6:8]) for entry in own} == {JAVA_8}
    sources = zipfile.ZipFile(artifact(name, "-sources.jar")).namelist()
    assert any(entry.endswith(".java") for entry in sources)
    assert "index.html" in zipfile.ZipFile(artifact(name, "-javadoc.jar")).namelist()


def test_jar_holds_five_libraries_in_under_8_mb(artifact, natives):
    """A draft is the harder case: its macOS libraries are unoptimised, and twice the size."""
    assert {platform: library.name for platform, library in natives.items()} == LIBRARIES
    assert artifact("lichen").stat().st_size < 8_000_000


@pytest.mark.parametrize(
    ("platform", "machine", "newest"),
    [("linux-x86_64", "X86-64", 12), ("linux-aarch64", "AArch64", 35)],
)
def test_linux_library_needs_only_glibc(natives, platform, machine, newest):
    library = natives[platform]
    allowed = r"lib(c|m|pthread|rt|dl)\.so\.\d|ld-linux.*"
    assert [name for name in needed(library) if not re.fullmatch(allowed, name)] == []
    headers = output_of("readelf", "--headers", "--dynamic", "--version-info", "--wide", library)
    assert machine in headers
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= newest
    assert re.search(r"GNU_STACK( +0x\w+){5} RW +0", headers)
    assert "NODELETE" in headers
    assert ".symtab" not in headers
    assert exports(library) == ["JNI_OnLoad"]


def test_windows_library_imports_only_the_system(natives):
    def names(table):
        listing = output_of("llvm-readobj-15", f"--coff-{table}", natives["windows-x86_64"])
        return set(re.findall(r"Name: (\S+)", listing))

    assert names("imports") == {"KERNEL32.dll", "msvcrt.dll"}
    assert names("exports") == {"JNI_OnLoad"}


@pytest.mark.parametrize(("processor", "architecture"), [("x86_64",) * 2, ("aarch64", "arm64")])
def test_macos_library_needs_only_libsystem(natives, processor, architecture):
    library = natives[f"macos-{processor}"]
    assert output_of("llvm-lipo-15", "-archs", library).split() == [architecture]
    listing = output_of("llvm-objdump-15", "-m", "--dylibs-used", "--exports-trie", library)
    assert re.findall(r"^\t(\S+)", listing, re.MULTILINE)[1:] == ["/usr/lib/libSystem.B.dylib"]
    assert re.findall(r"^0x\w+ +_(\w+)", listing, re.MULTILINE) == ["JNI_OnLoad"]


def test_signature_for_apple_silicon_survives_stripping(natives):
    """macOS kills a process that maps a page whose hash is not in the library's signature."""
    library = natives["macos-aarch64"]
    commands = output_of("llvm-objdump-15", "-m", "--private-headers", library)
    start = int(re.search(r"LC_CODE_SIGNATURE\s+cmdsize \d+\s+dataoff (\d+)", commands)[1])
    code, signature = library.read_bytes()[:start], library.read_bytes()[start:]
    pages = (code[at : at + 4096] for at in range(0, start, 4096))
    assert b"".join(hashlib.sha256(page).digest() for page in pages) in signature


@pytest.mark.parametrize(("abi", "machine"), [("arm64-v8a", "AArch64"), ("x86_64", "X86-64")])
def test_android_library_needs_only_bionic(artifact, tmp_path, abi, machine):
    archive = zipfile.ZipFile(artifact("lichen-android", ".aar"))
    library = archive.extract(f"jni/{abi}/liblichen_jni.so", tmp_path)
    headers = output_of("readelf", "--headers", "--wide", library)
    assert machine in headers
    assert set(re.findall(r"^  LOAD .* (0x\w+)$", headers, re.MULTILINE)) == {"0x4000"}
    assert {"libc.so"} <= needed(library) <= {"libc.so", "libm.so", "libdl.so"}
    assert exports(library) == ["JNI_OnLoad"]


def test_outside_project_gets_one_jar_that_classifies(releases, artifact, tmp_path):
    project = shutil.copytree(CONSUMERS / "maven", tmp_path / "project")
    shutil.copytree(EXAMPLES / "java", project / "src" / "main" / "java")
    # Maven's plugins are shared with the user's repository, but nothing of lichen is.
    local = tmp_path / "repository"
    local.mkdir()
    for group in (Path.home() / ".m2" / "repository").iterdir():
        if group.name != "dev":
            (local / group.name).symlink_to(group)
    properties = [f"-Dmaven.repo.local={local}", f"-Dlichen.version={VERSION}"]
    properties += [f"-Dlichen.repository={(releases / 'maven').as_uri()}"]
    output_of("mvn", "--batch-mode", *properties, cwd=project)

    (jar,) = (project / "target" / "class-path.txt").read_text().split(":")
    assert Path(jar).read_bytes() == artifact("lichen").read_bytes()
    java = ["java", f"-Dlichen.cache={tmp_path}"]
    # The library refuses a jar whose classes are of another release than lichen.h.
    assert output_of(*java, "-jar", jar).startswith(f"lichen {VERSION} ")
    digit = [EXAMPLES / "digits" / name for name in ["digits.onnx", "seven.png"]]
    answer = output_of(*java, "-cp", f"{jar}:target/classes", "Classify", *digit, cwd=project)
    assert re.findall(r"\d+", answer)[0] == "7"
