"""`java -jar lichen.jar`."""

import re
from pathlib import Path

from ..support import ROOT
from . import jvm


def test_jar_names_its_library_and_tests_each_device(jar, java, tmp_path):
    release, library, cpu, *_ = java("-jar", jar).splitlines()
    assert release.startswith(f"lichen {jvm.version()} ")
    loaded = Path(library.removeprefix("library: "))
    assert loaded.is_file()
    assert loaded.is_relative_to(tmp_path / "cache")
    assert re.match("cpu.*self-test passed", cpu)


def test_benchmarks_client_compiles_without_warnings(compile_java):
    assert (compile_java(ROOT / "bench" / "java" / "Calls.java") / "Calls.class").is_file()
