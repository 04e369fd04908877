"""Odd paths, and the many names of a platform."""

import os
import shutil
import zipfile
from functools import partial

import pytest

from . import jvm
from .formats import check_formats, values_of

ODD = "a b é 数字 Ж"


def in_locale(name):
    environment = {key: value for key, value in os.environ.items() if key != "XDG_CACHE_HOME"}
    return {**environment, "LC_ALL": name}


def test_jar_and_cache_have_odd_paths(jar, clients, java, tmp_path):
    folder = tmp_path / ODD
    folder.mkdir()
    class_path = jvm.class_path(shutil.copy(jar, folder / f"{ODD}.jar"), clients)
    arguments = [f"-Dlichen.cache={folder}", "-cp", class_path, "Run"]
    run = partial(java, *arguments, cwd=folder, env=in_locale("C.UTF-8"))
    (library,) = values_of("library", check_formats(run, folder, stem=ODD))
    assert library.startswith(str(folder))


def test_odd_paths_that_the_locale_cannot_spell(client, tmp_path):
    """Java itself cannot then name the first three folders, but a model's path still serves."""
    folder = tmp_path / ODD
    folder.mkdir()
    properties = [f"-D{name}={folder}" for name in ["lichen.cache", "user.home", "java.io.tmpdir"]]
    run = partial(client, *properties, "Run", env=in_locale("C"))
    (library,) = values_of("library", check_formats(run, tmp_path, stem=f"{ODD}/{ODD}"))
    assert library.startswith(str(tmp_path / ".lichen-"))


def with_native_as(jar, path, copy):
    """Copies the jar, with this machine's library at the path and no other."""
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            if jvm.is_native_of_host(name):
                target.writestr(f"lichen-natives/{jvm.version()}/{path}", source.read(name))
            elif name.endswith(".class"):
                target.writestr(name, source.read(name))
    return copy


@pytest.mark.parametrize(
    ("system", "architecture", "path"),
    [
        ("Linux", "amd64", "linux-x86_64/liblichen_jni.so"),
        ("Linux", "x86_64", "linux-x86_64/liblichen_jni.so"),
        ("Linux", "arm64", "linux-aarch64/liblichen_jni.so"),
        ("Linux", "aarch64", "linux-aarch64/liblichen_jni.so"),
        ("Mac OS X", "x86_64", "macos-x86_64/liblichen_jni.dylib"),
        ("Mac OS X", "aarch64", "macos-aarch64/liblichen_jni.dylib"),
        ("Windows 11", "amd64", "windows-x86_64/lichen_jni.dll"),
    ],
)
def test_platform_spellings(jar, clients, java, tmp_path, system, architecture, path):
    class_path = jvm.class_path(with_native_as(jar, path, tmp_path / "only.jar"), clients)
    library = java(f"-Dos.name={system}", f"-Dos.arch={architecture}", "-cp", class_path, "Start")
    assert library.strip().endswith(os.path.splitext(path)[1])


def test_unknown_platform_is_named(jar, java):
    message = java("-Dos.arch=riscv64", "-jar", jar, status=1, with_errors=True)
    assert "no library for linux-riscv64" in message
    assert "-Dlichen.library" in message
