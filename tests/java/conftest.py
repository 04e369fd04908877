"""These tests take the jars that scripts/java.sh has built, or the lichen.jar at LICHEN_JAR."""

import os
from pathlib import Path

import pytest

from . import jvm


@pytest.fixture(scope="session")
def jar():
    path = Path(os.environ.get("LICHEN_JAR") or jvm.BUILD / "core" / "lichen.jar").resolve()
    assert path.is_file(), f"{path} is missing: run scripts/java.sh"
    return path


@pytest.fixture(scope="session")
def compile_java(jar, tmp_path_factory):
    """Compiles source files against lichen.jar and any other jars, into a new folder."""

    def compile_sources(*sources, libraries=()):
        return jvm.compile_java(sources, [jar, *libraries], tmp_path_factory.mktemp("classes"))

    return compile_sources


@pytest.fixture
def java(tmp_path):
    """Runs a JVM, which must succeed, in the test's folder and with its cache there."""

    def run(*arguments, **settings):
        command = ["java", *jvm.QUICK, f"-Dlichen.cache={tmp_path / 'cache'}", *arguments]
        return jvm.output_of(*command, **{"cwd": tmp_path, **settings})

    return run
