"""C++ programs, and a published Go binding, on the TensorFlow Lite drop-in."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from ..tflite.flows import BANK_PATH, Flow
from ..tflite.graphs import LiteRT, describe, pack, result
from .tflite_models import CLIENTS, assert_scores_are_literts, save_convolution, words

HEADERS = Path(__file__).parents[2] / "compat" / "tflite" / "include"
WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]


def run(*command, **others):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **others)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def library():
    return Path(os.environ["LICHEN_LIBRARY"]).with_name("libtensorflowlite_c.so")


def build(source, standard, library, folder):
    program = folder / "program"
    link = [library, f"-Wl,-rpath,{library.parent}"]
    run("g++", f"-std={standard}", *WARNINGS, "-I", HEADERS, source, *link, "-o", program)
    return program


@pytest.fixture(scope="module")
def app(library, tmp_path_factory):
    return build(CLIENTS / "app" / "main.cpp", "c++11", library, tmp_path_factory.mktemp("app"))


@pytest.fixture
def words_path(tmp_path):
    path = tmp_path / "words.tflite"
    path.write_bytes(words())
    return path


def literts_words():
    (picked,) = LiteRT(words()).run(np.array([b"moss", b"", b"fern"]))
    return "".join(f"[{word.decode()}]" for word in picked)


def test_the_structs_lie_as_tensorflows():
    run("gcc", "-std=c11", *WARNINGS, "-fsyntax-only", "-I", HEADERS, CLIENTS / "layout.c")


def test_the_exports_are_what_the_headers_declare(library):
    text = "".join(header.read_text() for header in HEADERS.rglob("*.h"))
    declared = set(re.findall(r"^TFL_CAPI_EXPORT [\w\s*]*?(TfLite\w+)\(", text, re.MULTILINE))
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    assert set(exported) == declared


def test_every_header_compiles():
    source = "".join(f'#include "{header}"\n' for header in sorted(HEADERS.rglob("*.h")))
    run("g++", "-std=c++11", "-fsyntax-only", "-I", HEADERS, "-xc++", "-", input=source)


@pytest.mark.parametrize(
    ("flags", "variables", "device"),
    [([], {}, "cpu"), (["gpu"], {}, "opencl:"), (["gpu"], {"OCL_ICD_VENDORS": os.devnull}, "cpu")],
    ids=["cpu", "gpu", "gpu without a driver"],
)
def test_a_usual_program(app, tmp_path, flags, variables, device):
    paths = save_convolution(tmp_path)
    assert f"Device: {device}" in run(app, *paths, *flags, env=os.environ | variables).stdout
    assert_scores_are_literts(paths[2])


def test_the_default_reporter_names_a_missing_file(app, tmp_path):
    command = [app, tmp_path / "absent%s.tflite", "in", "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "absent%s.tflite" in done.stderr


@pytest.mark.parametrize("input_type", [np.float32, "resource"])
def test_odd_names_are_printed_as_text(app, tmp_path, input_type):
    main = Flow(result(input_type, (1,)))
    model = describe(main.give(main.inputs[0]))
    model.subgraphs[0].tensors[0].name = "\x1b[2J%n\x9b\u202e"
    (tmp_path / "model").write_bytes(pack(model))
    (tmp_path / "in").write_bytes(bytes(4))
    command = [app, "model", "in", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    printed = done.stdout if input_type is np.float32 else done.stderr
    assert "?[2J%n?" in printed and printed.replace("\n", "").isprintable()


def test_signatures_and_strings_in_cpp(library, tmp_path, words_path):
    program = build(CLIENTS / "features.cpp", "c++17", library, tmp_path)
    *balances, refusal, picked = run(program, BANK_PATH, words_path).stdout.splitlines()
    litert = LiteRT(BANK_PATH.read_bytes()).interpreter
    calls = {"deposit": {"amount": np.float32([3, 3])}, "interest": {"rate": np.float32(3)[...]}}
    assert balances == [
        f"{key} {name} {value[1]:g}"
        for key, inputs in calls.items()
        for name, value in litert.get_signature_runner(key)(**inputs).items()
    ]
    assert "strict resize" in refusal
    assert picked == literts_words()


def test_a_published_go_binding(library, tmp_path, words_path):
    variables = os.environ | {
        "CGO_ENABLED": "1",
        "CGO_CFLAGS": f"-I{HEADERS}",
        "CGO_LDFLAGS": f"-L{library.parent}",
        "LD_LIBRARY_PATH": str(library.parent),
    }
    client = tmp_path / "client"
    flags = ["-buildvcs=false", "-tags=xnnpack_builtin", "-o", client]
    run("go", "build", *flags, cwd=CLIENTS / "go", env=variables)
    paths = save_convolution(tmp_path)
    done = run(client, *paths, words_path, env=variables)
    assert_scores_are_literts(paths[2])
    assert done.stdout == literts_words()
    assert done.stderr == "the model has no signature named '100%s'\n"
