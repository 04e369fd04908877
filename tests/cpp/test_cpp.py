"""Programs written against lichen.hpp compile without warnings, and run on LICHEN_LIBRARY."""

import os
import subprocess
from pathlib import Path

from ..support import DIGITS, ROOT

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]


def build(source, folder, *options):
    library = Path(os.environ["LICHEN_LIBRARY"]).resolve()
    program = folder / "program"
    link = [library, f"-Wl,-rpath,{library.parent}", "-o", program]
    command = ["c++", *WARNINGS, *options, "-I", ROOT / "include", ROOT / source, *link]
    subprocess.run(command, check=True)
    return program


def test_the_wrapper_in_cpp11_without_leaks(tmp_path):
    program = build("tests/cpp/wrapper.cpp", tmp_path, "-std=c++11", "-fsanitize=address")
    subprocess.run([program], cwd=DIGITS, check=True)


def test_the_example_in_cpp20(tmp_path):
    program = build("examples/classify.cpp", tmp_path, "-std=c++20")
    assert subprocess.check_output([program, "digits.onnx", "input.npy"], cwd=DIGITS) == b"7\n"

    failure = subprocess.run([program, "absent.onnx", "input.npy"], capture_output=True, text=True)
    assert failure.returncode == 1
    assert "absent.onnx" in failure.stderr
