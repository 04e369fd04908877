"""lichen.jar in an application server."""

import re
import zipfile

import pytest

from . import jvm

WARM_UP = 10


@pytest.fixture
def serve(jar, clients, java, doubler):
    def run(mode, *options):
        # lichen is not on the server's own class path.
        return java(*options, "-cp", clients, "Server", mode, doubler, jar, clients)

    return run


def test_two_class_loaders_use_the_jar_at_once(serve, tmp_path):
    assert serve("together").split() == ["toured"] * 4
    assert len(list(tmp_path.rglob("*lichen_jni*"))) == 1


def test_two_class_loaders_use_a_named_library(jar, serve, tmp_path):
    archive = zipfile.ZipFile(jar)
    library = archive.extract(min(filter(jvm.is_native_of_host, archive.namelist())), tmp_path)
    assert serve("together", f"-Dlichen.library={library}").split() == ["toured"] * 4


def test_fifty_redeploys_leave_nothing_behind(serve, tmp_path):
    # With a heap of one size, only a leak makes the process grow.
    report = serve("redeploy", "-Xms16m", "-Xmx16m", "-XX:+AlwaysPreTouch")
    threads = [int(count) for count in re.findall(r"Threads:\s+(\d+)", report)]
    kilobytes = [int(count) for count in re.findall(r"VmRSS:\s+(\d+)", report)]
    assert report.count("toured") == len(threads) == 50
    assert min(threads[-WARM_UP:]) <= max(threads[:WARM_UP])
    # Leaking the model's bytes alone would add 20 MB.
    assert kilobytes[-1] - kilobytes[WARM_UP] < 8000
    assert len(list(tmp_path.rglob("*lichen_jni*"))) == 1


def test_classes_look_nothing_up_by_name(jar):
    archive = zipfile.ZipFile(jar)
    classes = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".class"))

    def is_constant(name):
        return len(name).to_bytes(2) + name.encode() in classes

    assert is_constant("getResourceAsStream")
    forbidden = ["java/util/ServiceLoader", "forName", "loadClass", "getContextClassLoader"]
    forbidden += ["getMethod", "getDeclaredMethod", "getField", "getDeclaredField"]
    forbidden += ["findStatic", "findVirtual", "newUpdater"]
    assert list(filter(is_constant, forbidden)) == []
