"""lichen info."""

from pathlib import Path

import numpy as np
from onnx import helper

ODD_NAME = '\x1b[2J%s%n "\\\n\x9b木'


def test_describes_a_model(lichen, dense):
    info = lichen.json("info", dense)
    assert info["format"] == "onnx"
    assert info["file_bytes"] == Path(dense).stat().st_size
    assert info["parameters"] == 24
    assert info["inputs"] == [
        {"name": "x", "kind": "tensor", "type": "float32", "shape": ["batch", 4]}
    ]
    assert [output["name"] for output in info["outputs"]] == ["y"]
    assert [(use["name"], use["count"]) for use in info["operators"]] == [
        ("MatMul", 1),
        ("Softmax", 1),
    ]
    text, _ = lichen.succeed("info", dense)
    assert "x  float32 [batch, 4]" in text
    assert "Unsupported" not in text


def test_lists_unsupported_operators(lichen, save_model):
    nodes = [
        helper.make_node("Relu", ["x"], ["h"]),
        helper.make_node("Juggle", ["h"], ["y"], domain="com.example"),
    ]
    model = save_model(nodes, {"x": (np.float32, [None])}, ["y"])
    supported = {use["name"]: use["supported"] for use in lichen.json("info", model)["operators"]}
    assert supported == {"Relu": True, "Juggle": False}
    text, _ = lichen.succeed("info", model)
    assert text.split("Unsupported operators:")[1].split() == ["com.example.Juggle", "1"]


def test_odd_names_stay_text(lichen, save_model):
    nodes = [helper.make_node("Identity", [ODD_NAME], ["y"])]
    inputs = {ODD_NAME: (np.float32, [ODD_NAME])}
    model = save_model(nodes, inputs, ["y"], metadata={ODD_NAME: ODD_NAME})
    info = lichen.json("info", model)
    assert info["inputs"][0]["name"] == info["inputs"][0]["shape"][0] == ODD_NAME
    assert info["custom_metadata"] == {ODD_NAME: ODD_NAME}
    for text in lichen.succeed("info", model)[0], *lichen.succeed("bench", model, "--runs", 1):
        assert '?[2J%s%n "\\??木' in text
        assert all(line.isprintable() for line in text.split("\n"))


def test_invalid_utf8_gives_valid_json(lichen, identity):
    model = Path(identity(outputs=["na@@me"]))
    model.write_bytes(model.read_bytes().replace(b"@@", b"\xff\xc3"))
    assert lichen.json("info", model)["outputs"][0]["name"] == "na\ufffd\ufffdme"
