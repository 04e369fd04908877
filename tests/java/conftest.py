"""These tests take the jars that scripts/java.sh has built, or the lichen.jar at LICHEN_JAR."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import onnx.parser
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
        command = [*jvm.JAVA, *jvm.QUICK, f"-Dlichen.cache={tmp_path / 'cache'}", *arguments]
        return jvm.output_of(*command, **{"cwd": tmp_path, **settings})

    return run


@pytest.fixture(scope="session")
def clients(compile_java):
    return compile_java(*jvm.CLIENTS.glob("*.java"))


@pytest.fixture
def client(jar, clients, java):
    """Runs one of the programs in clients/."""
    separator = ";" if jvm.JAVA[-1].endswith(".exe") else ":"
    return partial(java, "-cp", f"{jar}{separator}{clients}")


@pytest.fixture(scope="session")
def doubler(tmp_path_factory):
    """The model that Tour.java takes. It is large enough to be shared among threads."""
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        doubler (float[128, 256] x) => (float[128, 256] y) {
            quadrupled = MatMul(x, four)
            positive = Relu(quadrupled)
            y = MatMul(positive, half)
        }
    """)
    for name, factor in [("four", 4), ("half", 0.5)]:
        weights = factor * np.eye(256, dtype=np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    path = tmp_path_factory.mktemp("doubler") / "doubler.onnx"
    onnx.save(model, path)
    return path
