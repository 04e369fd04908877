"""A wrong model or input gets one line that says what was found and what was expected."""

import os
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 102400\n"


def assert_mentions(message, *causes):
    assert [cause for cause in causes if cause not in message] == [], message


@pytest.mark.parametrize("verb", ["info", "run", "bench"])
def test_bad_model_files(lichen, dense, verb):
    whole = Path(dense).read_bytes()
    Path("cut.onnx").write_bytes(whole[: len(whole) // 2])
    Path("pointer.onnx").write_bytes(LFS_POINTER)
    Path("empty.onnx").touch()
    os.mkdir("folder")
    for path, cause in [
        ("absent.onnx", "No such file"),
        ("folder", "directory"),
        ("cut.onnx", "truncated"),
        ("pointer.onnx", "git lfs pull"),
        ("empty.onnx", "empty"),
        ("x.npy", "NumPy"),
    ]:
        assert_mentions(lichen.fail(verb, path), path, cause)


@pytest.mark.parametrize("verb", ["run", "bench"])
def test_unsupported_operators_are_all_named(lichen, save_model, verb):
    nodes = [
        helper.make_node("Juggle", ["x"], ["h"], domain="com.example"),
        helper.make_node("Tumble", ["h"], ["y"], domain="com.example"),
    ]
    model = save_model(nodes, {"x": (np.float32, [1])}, ["y"])
    assert_mentions(lichen.fail(verb, model), "Juggle", "Tumble")


@pytest.mark.parametrize(
    ("argument", "causes"),
    [
        ("z=x.npy", ["'z'", "'x'"]),
        ("double.npy", ["float64", "astype(numpy.float32)"]),
        ("wide.npy", ["[2, 5]", "[batch, 4]"]),
        ("flat.npy", ["[4]", "[batch, 4]"]),
        ("keys.npz", ["'p'", "'x'"]),
        ("x=keys.npz", ["'p', 'q'", "'x'"]),
        ("absent.npy", ["'absent.npy'", "No such file"]),
        ("x=absent.npy", ["'absent.npy'", "No such file"]),
        ("pointer.npy", ["pointer.npy", "git lfs pull"]),
        ("text.csv", ["text.csv", "expected a NumPy"]),
        ("model.onnx", ["model.onnx", "expected a NumPy"]),
        (".", ["directory"]),
    ],
)
def test_bad_inputs(lichen, dense, argument, causes):
    np.save("double.npy", np.zeros((2, 4)))
    np.save("wide.npy", np.zeros((2, 5), np.float32))
    np.save("flat.npy", np.zeros(4, np.float32))
    np.savez("keys.npz", p=1, q=2)
    Path("pointer.npy").write_bytes(LFS_POINTER)
    Path("text.csv").write_text("1,2,3,4\n")
    assert_mentions(lichen.fail("run", dense, "-i", argument, "-o", "out"), *causes)
    assert not os.path.exists("out")


def test_inputs_that_are_missing_unnamed_or_repeated(lichen, difference):
    np.save("a.npy", np.zeros((1, 1), np.float32))
    assert_mentions(lichen.fail("run", difference, "-i", "a=a.npy"), "'b'")
    assert_mentions(lichen.fail("run", difference, "-i", "a.npy"), "NAME=FILE", "'a', 'b'")
    assert_mentions(lichen.fail("run", difference, "-i", "a=a.npy", "a=a.npy"), "'a'", "already")


def test_unknown_selection(lichen, dense):
    assert_mentions(lichen.fail("run", dense, "-i", "x.npy", "--select", "nowhere"), "'nowhere'")
