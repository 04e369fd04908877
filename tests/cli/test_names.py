"""A model's names stay text in all that the command prints."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

# It would clear a terminal, write to memory as a format, end a string or a comment in JSON and in
# OpenCL C, and turn the rest of its line round.
ODD_NAME = '\x1b[2J%s%n "\\\n\x9b木*/\n#error\u202e\u2066\u2028'
SHOWN = '?[2J%s%n "\\?木*/?#error?'


def assert_shown_as_text(text):
    assert SHOWN in re.sub(r"\?+", "?", text)
    assert all(line.isprintable() for line in text.split("\n"))


@pytest.fixture
def odd_model(save_model):
    output = f"{ODD_NAME}y"
    nodes = [helper.make_node("Neg", [ODD_NAME], [output], name=ODD_NAME)]
    inputs = {ODD_NAME: (np.float32, [ODD_NAME])}
    model = save_model(nodes, inputs, [output], metadata={ODD_NAME: ODD_NAME})
    np.save(Path(model).with_name("x.npy"), np.float32([1, 2]))
    return model


def test_odd_names_for_people(lichen, odd_model):
    Path("labels.txt").write_text(ODD_NAME.replace("\n", "\a") + "\nplain", encoding="utf-8")
    for words in (
        ["info"],
        ["run", "-i", "x.npy", "--labels", "labels.txt"],
        ["run", "-i", "x.npy", "-o", "out"],
        ["bench", "--runs", 1, "--profile"],
    ):
        assert_shown_as_text("".join(lichen.succeed(*words, odd_model)))


def test_odd_names_in_json(lichen, odd_model):
    info = lichen.json("info", odd_model)
    assert info["inputs"][0]["name"] == info["inputs"][0]["shape"][0] == ODD_NAME
    assert info["custom_metadata"] == {ODD_NAME: ODD_NAME}
    assert lichen.json("run", odd_model, "-i", "x.npy")["outputs"][0]["name"] == f"{ODD_NAME}y"
    assert lichen.succeed("info", odd_model, "--json")[0].replace("\n", "").isprintable()


def test_odd_names_in_errors(lichen, odd_model, save_model):
    assert_shown_as_text(lichen.fail("run", odd_model))
    nodes = [helper.make_node(ODD_NAME, ["x"], ["y"], domain="com.example")]
    assert_shown_as_text(lichen.fail("run", save_model(nodes, {"x": (np.float32, [1])}, ["y"])))


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_odd_names_reach_a_profile_but_no_kernel(lichen, odd_model, device):
    report = lichen.json("bench", odd_model, "--runs", 1, "--profile", "--device", device)
    steps = [step for step in report["steps"] if step["name"] == ODD_NAME]
    assert any(step["device"].startswith(device) for step in steps)


def test_invalid_utf8_gives_valid_json_and_file_names(lichen, identity):
    model = Path(identity(outputs=["na@@me"]))
    model.write_bytes(model.read_bytes().replace(b"@@", b"\xff\xc3"))
    assert lichen.json("info", model)["outputs"][0]["name"] == "na\ufffd\ufffdme"
    np.save("x.npy", np.float32(3))
    lichen.succeed("run", model, "-i", "x.npy", "-o", "out")
    assert np.load("out/na__me.npy") == 3


@pytest.mark.parametrize("name", ["model", "model.zip", "MODEL.TFLITE", "model.onnx", "a b.1.npy"])
@pytest.mark.parametrize(
    ("source", "format_name"),
    [
        ("examples/digits/digits.onnx", "onnx"),
        ("tests/c/bank.tflite", "tflite"),
        ("tests/dl4j/fixtures/0.9.1/dense.zip", "dl4j"),
    ],
)
def test_a_model_under_any_name(lichen, source, format_name, name):
    shutil.copy(Path(__file__).parents[2] / source, name)
    assert lichen.json("info", name)["format"] == format_name
